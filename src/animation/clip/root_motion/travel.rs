//! Splits the root joint of one clip into the carrier and what the pose keeps.

use super::heading::{self, Turning, Twist};
use super::lone::LoneJoint;
use super::segment::{CarrierKey, CarrierSegment};
use crate::animation::clip::cooked::stream::FrameGrid;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::{ClipOptions, Heading, RootMotion};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored;
use crate::animation::pose::{PoseBlocks, PoseBlocksMut};
use crate::kernel::{Quaternion, Vector};
use crate::math::rate;
use crate::simd::BLOCK;
use crate::track::{EvenKeys, Moment, Playhead, Span};
use crate::types::try_extend;
use crate::view::{Block, Components};
use crate::{Ends, ErrorKind, Interpolation, Kernels, Result, Vec3};

/// The root motion of a clip that is not cooked.
#[derive(Clone)]
pub struct Travel {
    /// The root joint: the joint that the motion is taken from.
    pub joint: usize,
    /// The root joint's ancestors from the top down, and then the root joint itself.
    path: Vec<LoneJoint>,
    /// The unit up axis of `RootMotion::Ground`. Without one, the pose keeps none of the
    /// translation.
    up: Option<Vector<f32>>,
    /// The height that the pose keeps, if the character travels vertically.
    fixed_height: Option<f64>,
    turning: Turning,
    /// Whether every rotation on the path holds from one key to the next.
    turns_in_steps: bool,
    /// The rate, in radians per second, that `close_heading` adds to the carrier so that it ends on
    /// the heading that it began with.
    closing_rate: f64,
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
        let mut travel = Self {
            joint,
            path,
            up,
            fixed_height: None,
            turning: Turning::Nothing,
            turns_in_steps,
            closing_rate: 0.0,
            keys: None,
        };
        let root = |time| Ok(travel.root(kernels, Playhead::within(time))?.rotation);
        let reference = match options.heading {
            Heading::Automatic => rest,
            Heading::FromRest => Some(rest.ok_or(ErrorKind::NeedsSkeleton)?),
            Heading::FromFirstFrame => Some(root(span.start)?),
            Heading::Absolute | Heading::None => None,
        };
        // A clip that is closed needs its heading bridged over the seam, even if it is clamped.
        let lap = &Span { ends: if options.close_loop { Ends::Loop } else { span.ends }, ..*span };
        travel.turning = match up {
            _ if options.heading == Heading::None => Turning::Nothing,
            Some(up) => Turning::Twist(Twist::new(up, reference, lap, key_times, &root)?),
            None => Turning::Everything { reference },
        };
        let [start, end] = [span.start, span.end].map(Playhead::within);
        if let Some(up) = up.filter(|_| options.vertical_travel) {
            let [_, root] = travel.precise_root(kernels, start)?;
            travel.fixed_height = Some(root.translation.dot(Vec3::from_first(up).into()));
        }
        if options.close_heading {
            let up = up.ok_or(ErrorKind::InvalidOption)?;
            let [entry, exit] = [travel.carrier(kernels, start)?, travel.carrier(kernels, end)?];
            let drift = heading::twist_angle(exit.rotation.mul_conjugate(entry.rotation), up);
            let duration = travel.heading_time(end) - span.start;
            travel.closing_rate = -f64::from(drift) * rate(duration);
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
            let rotation = self.turning.whole(root.rotation);
            let key = Placement { rotation, ..self.split(root, time).0 };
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
        let twist_axis = self.up.filter(|_| matches!(self.turning, Turning::Twist(_)));
        let closing = self.closing_angle(playhead.time);
        (!self.turning.is_bridged(playhead.time)).then_some(CarrierSegment {
            keys,
            t,
            twist_axis,
            closing,
        })
    }

    /// The bytes of heap memory that root motion takes, leaving out the few that bridge a heading.
    pub fn size(&self) -> usize {
        let keys = self.keys.as_ref().map_or(0, |(_, keys)| size_of_val(&keys[..]));
        keys + self.path.iter().map(LoneJoint::size).sum::<usize>()
    }

    /// Whether the carrier depends on a joint.
    pub fn follows(&self, joint: usize) -> bool {
        self.path.iter().any(|lone| lone.joint == joint)
    }

    fn ancestors(&self) -> &[LoneJoint] {
        &self.path[..self.path.len() - 1]
    }

    fn span(&self) -> &Span {
        &self.path[0].span
    }

    /// The time at which bridges and `close_heading` are evaluated. If the rotations step, this
    /// time steps with them, so that the heading does not drift between keys.
    fn heading_time(&self, playhead: Playhead) -> f64 {
        if !self.turns_in_steps {
            return playhead.time;
        }
        self.path
            .iter()
            .filter_map(|lone| lone.last_step(playhead))
            .fold(self.span().start, f64::max)
    }

    /// Splits the root joint's transform in model space into the carrier, and the root joint
    /// relative to the carrier. `time` is a [`heading_time`](Self::heading_time).
    fn split(&self, root: Placement<f32>, time: f64) -> (Placement<f32>, Placement<f32>) {
        // Cooking looks beyond the ends, where there are no bridges.
        let within = time.clamp(self.span().start, self.span().end);
        let (heading, rotation) = self.turning.split(root.rotation, within);
        let translation = self.up.map_or(Vector::zero(), |up| {
            up * self.fixed_height.map_or(up.dot(root.translation), |height| height as f32)
        });
        (
            Placement::rigid(heading, root.translation - translation),
            Placement { rotation, translation, ..root },
        )
    }

    /// Takes the root motion out of a sampled pose and its velocities, so that the clip plays on
    /// the spot.
    pub fn remove_from(
        &self,
        playhead: Playhead,
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) {
        let mut pose = PoseBlocksMut::new(pose);
        let (group, lane) = (self.joint / BLOCK, self.joint % BLOCK);
        if group >= pose.rotations.len() {
            return;
        }
        let local = pose.read().load(group, lane);
        let parent = self.ancestors().iter().map(|above| load(pose.read(), above.joint));
        let parent = parent.reduce(Placement::compose);
        let time = self.heading_time(playhead);
        let (carrier, left) =
            self.split(parent.map_or(local, |parent| parent.compose(local)), time);
        let kept = parent
            .map_or(left, |parent| Placement { scale: local.scale, ..parent.child_giving(left) });
        pose.store(group, lane, kept);

        let Some(velocities) = velocities else { return };
        let mut velocities = PoseBlocksMut::new(velocities);
        let moving = |joint, place| Moving { place, rates: load(velocities.read(), joint) };
        let parent = self
            .ancestors()
            .iter()
            .map(|above| moving(above.joint, load(pose.read(), above.joint)));
        let (parent, own) = (parent.reduce(Moving::compose), moving(self.joint, local));
        let mut rates = parent.map_or(own, |parent| parent.compose(own)).rates;
        let spin = carrier.rotation.conjugate().rotate(rates.rotation.v);
        let turns = playhead.moving && !self.turns_in_steps;
        rates.rotation.v = self.turning.spin_left(spin, left.rotation, time, turns);
        rates.translation = match (self.up, self.fixed_height) {
            (Some(up), None) => up * up.dot(rates.translation),
            _ => Vector::zero(),
        };
        let rates = parent.map_or(rates, |parent| parent.child_rates_giving(kept, rates));
        velocities.store(group, lane, Placement { scale: own.rates.scale, ..rates });
    }

    /// The root joint in model space.
    fn root(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f32>> {
        let mut root = self.path[0].sample(kernels, playhead)?;
        for below in &self.path[1..] {
            root = root.compose(below.sample(kernels, playhead)?);
        }
        Ok(root)
    }

    /// The carrier at a playhead: where the character is, and which way it faces.
    pub fn carrier(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f32>> {
        Ok(self.carrier_of(self.root(kernels, playhead)?, playhead))
    }

    fn carrier_of(&self, root: Placement<f32>, playhead: Playhead) -> Placement<f32> {
        let time = self.heading_time(playhead);
        let mut carrier = self.split(root, time).0;
        if let Some(up) = self.up.filter(|_| self.closing_rate != 0.0) {
            carrier.rotation = heading::about(up, self.closing_angle(time)) * carrier.rotation;
        }
        carrier
    }

    #[inline(always)]
    fn closing_angle(&self, time: f64) -> f32 {
        (self.closing_rate * (time - self.span().start)) as f32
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
        let up = self.up.map_or(Vector::zero(), |up| Vec3::from_first(up).into());
        let height = self.fixed_height.unwrap_or(up.dot(position));
        up * (height * rate(up.dot(up)))
    }

    /// [`carrier`](Self::carrier), with its position in `f64`.
    pub fn precise_carrier(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f64>> {
        let [_, root] = self.precise_root(kernels, playhead)?;
        let turned = Placement::rigid(root.narrowed().rotation, Vector::zero());
        let heading = self.carrier_of(turned, playhead);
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

fn load(pose: PoseBlocks<'_>, joint: usize) -> Placement<f32> {
    pose.load(joint / BLOCK, joint % BLOCK)
}

/// A transform, and the rate of each channel in its parent's frame.
#[derive(Clone, Copy)]
struct Moving {
    place: Placement<f32>,
    rates: Placement<f32>,
}

impl Moving {
    /// The velocity, in the parent's frame, of a point that is fixed in this transform's frame.
    fn velocity_of_point(self, point: Vector<f32>) -> Vector<f32> {
        let Self { place, rates } = self;
        let growing = place.rotation.rotate(rates.scale.scaled_by(point));
        rates.rotation.v.cross(place.offset_of(point)) + growing + rates.translation
    }

    fn compose(self, child: Self) -> Self {
        let Self { place, rates } = self;
        let spin = place.rotation.rotate(mirrored(child.rates.rotation, place.scale).v);
        let rates = Placement {
            rotation: Quaternion::new(rates.rotation.v + spin, 0.0),
            translation: self.velocity_of_point(child.place.translation)
                + place.offset_of(child.rates.translation),
            scale: rates.scale.scaled_by(child.place.scale)
                + place.scale.scaled_by(child.rates.scale),
        };
        Self { place: place.compose(child.place), rates }
    }

    /// The inverse of [`Self::compose`] for rates: the angular and linear rates that `child` must
    /// have for the composed transform to have the rates `whole`.
    fn child_rates_giving(self, child: Placement<f32>, whole: Placement<f32>) -> Placement<f32> {
        let spin = self.place.rotation.conjugate().rotate(whole.rotation.v - self.rates.rotation.v);
        let axes =
            Placement { translation: self.velocity_of_point(child.translation), ..self.place };
        Placement {
            rotation: mirrored(Quaternion::new(spin, 0.0), self.place.scale),
            ..axes.child_giving(whole)
        }
    }
}
