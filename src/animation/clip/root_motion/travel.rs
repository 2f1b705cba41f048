//! The root motion of a clip that is not cooked: the keys that it comes from, and how to split them.

use super::heading::{self, Turning, Twist};
use super::lone::LoneJoint;
use super::segment::{CarrierKey, CarrierSegment};
use super::split::Split;
use crate::animation::clip::cooked::stream::FrameGrid;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::{ClipOptions, Heading, RootMotion};
use crate::animation::kernel::Placement;
use crate::kernel::{Quaternion, Vector};
use crate::math::rate;
use crate::track::{EvenKeys, Moment, Playhead, Span};
use crate::types::try_extend;
use crate::view::{Block, Components};
use crate::{Ends, ErrorKind, Interpolation, Kernels, Result, Vec3};
use alloc::vec::Vec;

/// The root motion of a clip that is not cooked.
#[derive(Clone)]
pub struct Travel {
    /// The root joint: the joint that the motion is taken from.
    pub joint: usize,
    /// The root joint's ancestors from the top down, and then the root joint itself.
    pub path: Vec<LoneJoint>,
    pub split: Split,
    /// The carrier at each frame, if interpolating those gives the carrier between frames.
    keys: Option<(EvenKeys, Vec<CarrierKey>)>,
}

impl Travel {
    /// `rest` is the root joint's rest rotation in model space, if there is a skeleton. `key_times`
    /// are the times of the rotation keys of the joints on the path, in rising order, with both
    /// ends of the span.
    pub fn new(
        path: Vec<LoneJoint>,
        rest: Option<Quaternion<f32>>,
        span: &Span,
        key_times: &[f64],
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let up = match options.root_motion {
            RootMotion::Ground(up) => {
                ErrorKind::InvalidOption.unless(up.all_finite() && up != Vec3::ZERO)?;
                Some(Vector::from_array(up.broadcast::<f32>().rescale().unit()))
            }
            _ => None,
        };
        let (joint, kernels) = (options.root_joint, Kernels::reproducible());
        let turns_in_steps =
            path.iter().all(|lone| lone.turns_by.is_none_or(|by| by == Interpolation::Step));
        let split = Split {
            up,
            fixed_height: None,
            turning: Turning::Nothing,
            turns_in_steps,
            closing_rate: 0.0,
            span: [span.start, span.end],
        };
        let mut travel = Self { joint, path, split, keys: None };
        let root = |time| Ok(travel.root(kernels, Playhead::within(time))?.rotation);
        let reference = match options.heading {
            Heading::Automatic => rest,
            Heading::FromRest => Some(rest.ok_or(ErrorKind::NeedsSkeleton)?),
            Heading::FromFirstFrame => Some(root(span.start)?),
            Heading::Absolute | Heading::None => None,
        };
        // A clip that is closed needs its heading bridged over the seam, even if it is clamped.
        let lap = &Span { ends: if options.close_loop { Ends::Loop } else { span.ends }, ..*span };
        travel.split.turning = match up {
            _ if options.heading == Heading::None => Turning::Nothing,
            Some(up) => Turning::Twist(Twist::new(up, reference, lap, key_times, &root)?),
            None => Turning::Everything { reference },
        };
        let [start, end] = [span.start, span.end].map(Playhead::within);
        if let Some(up) = up.filter(|_| options.vertical_travel) {
            let [_, root] = travel.precise_root(kernels, start)?;
            travel.split.fixed_height = Some(root.translation.dot(Vec3::from_first(up).into()));
        }
        if options.close_heading {
            let up = up.ok_or(ErrorKind::InvalidOption)?;
            let [entry, exit] = [travel.carrier(kernels, start)?, travel.carrier(kernels, end)?];
            let drift = heading::twist_angle(exit.rotation.mul_conjugate(entry.rotation), up);
            let duration = travel.heading_time(end) - span.start;
            travel.split.closing_rate = -f64::from(drift) * rate(duration);
        }
        travel.keys = travel.carrier_keys(kernels)?;
        Ok(travel)
    }

    /// The carrier at each frame, if the root joint has linear frames in floats and its parents
    /// never move. Interpolating in model space is then the same as interpolating the root joint.
    fn carrier_keys(&self, kernels: Kernels) -> Result<Option<(EvenKeys, Vec<CarrierKey>)>> {
        let Some(Motion::Frames(frames)) = self.path.last().map(|root| &root.motion) else {
            return Ok(None);
        };
        if !frames.is_linear()
            || !self.ancestors().iter().all(LoneJoint::is_still)
            || self.is_precise()
        {
            return Ok(None);
        }
        let grid = FrameGrid { origin: 0.0, keys: frames.timing().0, steps: false };
        let mut keys = Vec::new();
        for time in (0..grid.keys.count).map(|frame| grid.time(frame as f64)) {
            let root = self.root(kernels, Playhead::within(time))?;
            let rotation = self.split.turning.whole(root.rotation);
            let key = Placement { rotation, ..self.split.apply(root, time).0 };
            try_extend(&mut keys, [key.into()].into_iter())?;
        }
        Ok(Some((grid.keys, keys)))
    }

    /// The keys from which a SIMD lane can interpolate the [`carrier`](Self::carrier). It is `None`
    /// if the clip has no such keys, or if the heading is bridged at the playhead.
    #[inline(always)]
    pub fn segment(&self, playhead: Playhead) -> Option<CarrierSegment<'_>> {
        let (timing, keys) = self.keys.as_ref()?;
        let Moment { key, t, .. } = timing.locate(playhead, false);
        let keys = keys.get(key..)?.first_chunk()?;
        let twist_axis = self.split.up.filter(|_| matches!(self.split.turning, Turning::Twist(_)));
        let closing = self.split.closing_angle(playhead.time);
        (!self.split.turning.is_bridged(playhead.time)).then_some(CarrierSegment {
            keys,
            t,
            twist_axis,
            closing,
        })
    }

    /// The bytes of heap memory that root motion takes, leaving out the few that bridge a heading.
    pub fn size(&self) -> usize {
        let keys = self.keys.as_ref().map_or(0, |(_, keys)| size_of_val(&keys[..]));
        size_of::<Self>() + keys + self.path.iter().map(LoneJoint::size).sum::<usize>()
    }

    /// Whether the carrier depends on a joint.
    pub fn follows(&self, joint: usize) -> bool {
        self.path.binary_search_by_key(&joint, |lone| lone.joint).is_ok()
    }

    fn ancestors(&self) -> &[LoneJoint] {
        &self.path[..self.path.len() - 1]
    }

    fn heading_time(&self, playhead: Playhead) -> f64 {
        let last_steps = self.path.iter().filter_map(|lone| lone.last_step(playhead));
        self.split.heading_time(playhead, last_steps)
    }

    /// Takes the root motion out of a sampled pose and its velocities, so that the clip plays on
    /// the spot.
    pub fn remove_from(
        &self,
        playhead: Playhead,
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) {
        let path = (self.ancestors().iter().map(|lone| lone.joint), self.joint);
        let at = (self.heading_time(playhead), playhead.moving);
        self.split.remove_from(path, at, pose, velocities);
    }

    /// The root joint in model space.
    pub fn root(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f32>> {
        let mut root = self.path[0].sample(kernels, playhead)?;
        for below in &self.path[1..] {
            root = root.compose(below.sample(kernels, playhead)?);
        }
        Ok(root)
    }

    /// The carrier at a playhead: where the character is, and which way it faces.
    pub fn carrier(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f32>> {
        Ok(self.split.carrier_of(self.root(kernels, playhead)?, self.heading_time(playhead)))
    }

    /// Whether the root joint or any of its ancestors has translations that were given as doubles.
    pub fn is_precise(&self) -> bool {
        self.path.iter().any(|lone| !lone.positions.is_empty())
    }

    /// The root joint's parent and the root joint, in model space and in doubles.
    fn precise_root(&self, kernels: Kernels, playhead: Playhead) -> Result<[Placement<f64>; 2]> {
        self.path.iter().try_fold([Placement::identity(); 2], |[_, above], lone| {
            let mut local = Placement::from(lone.sample(kernels, playhead)?);
            if let Some((_, [position, _])) = lone.positions.at(&lone.span, playhead).next() {
                local.translation = position;
            }
            Ok([above, above.compose(local)])
        })
    }

    /// The part of the root joint's position in model space that the pose keeps.
    fn precise_height(&self, position: Vector<f64>) -> Vector<f64> {
        let up = self.split.up.map_or(Vector::zero(), |up| Vec3::from_first(up).into());
        let height = self.split.fixed_height.unwrap_or(up.dot(position));
        up * (height * rate(up.dot(up)))
    }

    /// [`carrier`](Self::carrier), with its position in `f64`.
    pub fn precise_carrier(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f64>> {
        let [_, root] = self.precise_root(kernels, playhead)?;
        let turned = Placement::rigid(root.narrowed().rotation, Vector::zero());
        let heading = self.split.carrier_of(turned, self.heading_time(playhead));
        let translation = root.translation - self.precise_height(root.translation);
        Ok(Placement { translation, ..heading.into() })
    }

    /// The translation that [`remove_from`](Self::remove_from) leaves, in `f64`.
    pub fn precise_translation(&self, kernels: Kernels, playhead: Playhead) -> Result<Vector<f64>> {
        let [parent, root] = self.precise_root(kernels, playhead)?;
        let left = Placement { translation: self.precise_height(root.translation), ..root };
        Ok(parent.child_giving(left).translation)
    }
}
