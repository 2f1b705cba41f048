//! Making the clip that an order describes, up to the point where it is cooked.
//!
//! The steps come in this order: trimming, moving onto the rig, mirroring, finding footfalls,
//! subtracting the additive reference, and then closing the loop and taking out root motion.

use super::additive::Reference;
use super::keys;
use super::mirroring::mirrored;
use super::plan::{Catalogue, Order, Take};
use super::root_motion::Extraction;
use super::settings::{AdditiveFrame, Settings};
use super::target::Target;
use super::transfer::Transfer;
use anyhow::{Context, Result, ensure};
use quatkern::clip::{Clip, ClipOptions, Marker};
use quatkern::{Ends, Frame};
use quatkern_tool::import::{Animation, Format};

pub struct Workshop<'a> {
    pub target: Target,
    pub catalogue: &'a Catalogue<'a>,
    /// For each source, how its animations reach the rig, or why they cannot. It is `None` for the
    /// rig's own file.
    pub transfers: Vec<Option<Result<Transfer<'a>, String>>>,
}

/// A clip that is ready to be cooked.
pub struct Prepared {
    pub clip: Clip,
    pub root_joint: Option<usize>,
    pub warnings: Vec<String>,
}

impl Workshop<'_> {
    pub fn prepare(&mut self, order: &Order) -> Result<Prepared> {
        let (settings, whole) = (&order.settings, self.catalogue.animation(order.take));
        let mut options =
            ClipOptions::from(if settings.loops() { Ends::Loop } else { Ends::Clamp });
        let (range, mut warnings) = (trimmed_range(whole, settings)?, Vec::new());
        let mut animation = match range {
            Some(range @ [start, end]) => {
                (options.start, options.duration) = (Some(0.0), Some(end - start));
                self.on_rig(order, order.take, &keys::cut(whole, range))?
            }
            None => self.on_rig(order, order.take, whole)?,
        };

        let mut markers = Vec::new();
        if settings.marks_footfalls() {
            markers = self.footfalls(&animation, &options, settings)?;
            warnings.extend(
                markers
                    .is_empty()
                    .then(|| "no foot lands in it, so it has no footfalls".to_owned()),
            );
        }
        if let Some(reference) = &settings.additive {
            let frame = match settings.additive_frame {
                None | Some(AdditiveFrame::Body) => Frame::Body,
                Some(AdditiveFrame::World) => Frame::World,
            };
            let first_time = options.start.unwrap_or(animation.span()[0]);
            let reference = self.reference(order, reference, (&animation, first_time))?;
            (animation, options.additive) =
                (reference.differences(&self.target, &animation, frame)?, true);
        }
        options.close_loop = settings.loops() && settings.close_loop == Some(true);
        let extraction = Extraction {
            target: &self.target,
            settings,
            span: range.map_or(animation.span(), |[start, end]| [0.0, end - start]),
            is_recorded: self.catalogue.format(order.take) == Format::Bvh,
        };
        let root_joint = extraction.set_up(&mut animation, &mut options, &mut warnings)?;
        let mut clip = self.target.model.clip(&self.target.body.skeleton, &animation, &options)?;

        let offset = range.map_or(0.0, |[start, _]| start);
        for marker in settings.markers.iter().flatten() {
            let (name, time) = (&marker.name, marker.time.0);
            let inside = time.clamp(offset + clip.start(), offset + clip.duration());
            // The ends may have moved a little to lie on keys, and a marker there goes with them.
            ensure!(
                (time - inside).abs() <= keys::SNAP_SECONDS,
                "the marker {name:?} at {time} s is outside the clip"
            );
            let time = (inside - offset).clamp(clip.start(), clip.duration());
            markers.push(Marker::new(time, self.target.marker_id(name)));
        }
        clip.set_markers(&markers)?;
        Ok(Prepared { clip, root_joint, warnings })
    }

    /// An animation of `take`'s file as one of the rig, mirrored if the order is for that.
    fn on_rig(&mut self, order: &Order, take: Take, animation: &Animation) -> Result<Animation> {
        let moved = match &self.transfers[take.0] {
            None => self.target.own_animation(animation),
            Some(Ok(transfer)) => transfer.apply(&mut self.target, animation)?,
            Some(Err(cause)) => anyhow::bail!("{cause}"),
        };
        if order.is_mirrored { mirrored(&self.target, &moved) } else { Ok(moved) }
    }

    fn footfalls(
        &mut self,
        animation: &Animation,
        options: &ClipOptions<'_>,
        settings: &Settings,
    ) -> Result<Vec<Marker>> {
        let target = &mut self.target;
        let feet = match &settings.feet {
            Some(names) => {
                names.iter().map(|name| target.find_joint(name)).collect::<Result<_>>()?
            }
            None => target.body.feet(),
        };
        let mut id_of = |&foot: &usize| target.marker_id(&target.model.joints[foot].name.clone());
        let ids: Vec<_> = feet.iter().map(&mut id_of).collect();
        let clip = target.model.clip(&target.body.skeleton, animation, options)?;
        let steps = target.body.steps(&clip, &feet, settings.loops())?;
        Ok(steps.footfalls.iter().map(|own| Marker::new(own.time, ids[own.foot])).collect())
    }

    /// `own` is the clip's own animation, with the time of its first frame.
    fn reference(
        &mut self,
        order: &Order,
        name: &str,
        own: (&Animation, f64),
    ) -> Result<Reference> {
        match name {
            "rest" => {
                let at_rest = self.on_rig(order, order.take, &Animation::default())?;
                Reference::new(&self.target, &at_rest, 0.0)
            }
            "first-frame" => Reference::new(&self.target, own.0, own.1),
            _ => {
                let take = self
                    .catalogue
                    .find(name)
                    .context("an additive reference is `rest`, `first-frame` or an animation")?;
                let animation = self.on_rig(order, take, self.catalogue.animation(take))?;
                let ([start, end], given) = (animation.span(), order.settings.additive_time);
                let time = given.map_or(start, |time| time.0);
                ensure!(
                    time <= end + keys::SNAP_SECONDS,
                    "the additive reference ends at {end:.3} s, before {time} s"
                );
                Reference::new(&self.target, &animation, time)
            }
        }
    }
}

/// The times that the clip is cut to, or `None` if it is not trimmed.
fn trimmed_range(animation: &Animation, settings: &Settings) -> Result<Option<[f64; 2]>> {
    if settings.start.is_none() && settings.end.is_none() {
        return Ok(None);
    }
    let [first, last] = animation.span();
    let start = settings.start.map_or(first, |start| keys::snapped(animation, start.0));
    let end = settings.end.map_or(last, |end| keys::snapped(animation, end.0).min(last));
    ensure!(
        first.min(0.0) <= start && start <= end,
        "it cannot be cut to run from {start:.3} s to {end:.3} s, since its keys run from {first:.3} s to {last:.3} s"
    );
    Ok(Some([start, end]))
}
