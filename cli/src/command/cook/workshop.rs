//! Making the clip that an order describes, up to the point where it is cooked.
//!
//! The steps come in this order: trimming, moving onto the rig, mirroring, finding footfalls,
//! subtracting the additive reference, and then closing the loop and taking out root motion.

use super::additive::Reference;
use super::keys;
use super::mirroring::mirrored;
use super::plan::{Catalogue, Order, Take};
use super::settings::{AdditiveFrame, Heading, RootMotion, Settings};
use super::target::Target;
use super::transfer::Transfer;
use anyhow::{Context, Result, ensure};
use quatkern::clip::{self, Clip, ClipOptions, Marker};
use quatkern::{Ends, Frame};
use quatkern_tool::body::poses;
use quatkern_tool::import::Animation;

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
        let root_joint = self.set_root_motion(&mut options, &animation, settings)?;
        if let Some(root) = root_joint {
            warnings.extend(self.travel_left_in_pose(&animation, root)?);
        }
        let mut clip = self.build(animation, &options)?;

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

    /// Root motion measures its heading from the rest pose. A model may rest in any frame of an
    /// animation, so here it is measured from the standing pose instead.
    fn build(&self, mut animation: Animation, options: &ClipOptions<'_>) -> Result<Clip> {
        let Target { model, body, .. } = &self.target;
        if options.root_motion == clip::RootMotion::None {
            return Ok(model.clip(&body.skeleton, &animation, options)?);
        }
        animation.hold(&model.rest(), &body.standing);
        Ok(model.clip(&body.standing_skeleton()?, &animation, options)?)
    }

    /// A warning if the hips travel but the root joint does not, so that root motion misses it.
    fn travel_left_in_pose(&self, animation: &Animation, root: usize) -> Result<Option<String>> {
        let (Target { model, body, .. }, hips) = (&self.target, self.target.body.hips());
        if root == hips {
            return Ok(None);
        }
        let clip = model.clip(&body.skeleton, animation, &Default::default())?;
        let ends = poses::matrices(&body.skeleton, &poses::local(&clip, &animation.span())?)?;
        let travel = |joint: usize| {
            let way = ends[model.joints.len() + joint].w_axis - ends[joint].w_axis;
            way.truncate().reject_from_normalized(body.up).length()
        };
        let [root_name, hips_name] = [root, hips].map(|joint| &model.joints[joint].name);
        Ok((travel(hips) - travel(root) > 0.2 * body.size).then(|| {
format!("{hips_name:?} travels, but the root joint {root_name:?} does not; --root-joint chooses another")
}))
    }

    /// An animation of `take`'s file as one of the rig, mirrored if the order is for that.
    fn on_rig(&mut self, order: &Order, take: Take, animation: &Animation) -> Result<Animation> {
        let moved = match &self.transfers[take.0] {
            None => animation.clone(),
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
            "rest" => Reference::new(&self.target, &Animation::default(), 0.0),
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

    /// Gives the root joint, if the clip has root motion.
    fn set_root_motion(
        &self,
        options: &mut ClipOptions<'_>,
        animation: &Animation,
        settings: &Settings,
    ) -> Result<Option<usize>> {
        let body = &self.target.body;
        options.root_motion = match settings.root_motion {
            None | Some(RootMotion::None) => return Ok(None),
            Some(RootMotion::Ground) => clip::RootMotion::Ground(body.up.to_array().into()),
            Some(RootMotion::Full) => clip::RootMotion::Full,
        };
        ensure!(
            !options.additive,
            "an additive clip cannot have root motion; set root-motion to none for it"
        );
        options.root_joint = match &settings.root_joint {
            Some(name) => self.target.find_joint(name)?,
            None => body.root_joint(animation),
        };
        options.heading = match settings.heading {
            None | Some(Heading::Rest) => clip::Heading::FromRest,
            Some(Heading::FirstFrame) => clip::Heading::FromFirstFrame,
            Some(Heading::Absolute) => clip::Heading::Absolute,
            Some(Heading::None) => clip::Heading::None,
        };
        if settings.root_motion == Some(RootMotion::Ground) {
            options.vertical_travel = settings.vertical_travel == Some(true);
            options.close_heading = settings.close_heading == Some(true);
        }
        Ok(Some(options.root_joint))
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
