//! The formula that splits the root joint's transform into the carrier and what the pose keeps.

use super::heading::{self, Turning};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored;
use crate::animation::pose::{PoseBlocks, PoseBlocksMut};
use crate::kernel::{Quaternion, Vector};
use crate::simd::BLOCK;
use crate::track::Playhead;
use crate::view::Block;

/// How one clip's root joint is split.
#[derive(Clone)]
pub struct Split {
    /// The unit up axis of `RootMotion::Ground`. Without one, the pose keeps none of the
    /// translation.
    pub up: Option<Vector<f32>>,
    /// The height that the pose keeps, if the character travels vertically.
    pub fixed_height: Option<f64>,
    pub turning: Turning,
    /// Whether every rotation on the path holds from one key to the next.
    pub turns_in_steps: bool,
    /// The rate, in radians per second, that `close_heading` adds to the carrier so that it ends on
    /// the heading that it began with.
    pub closing_rate: f64,
    /// The start and the end of the joints' motion.
    pub span: [f64; 2],
}

impl Split {
    /// The time at which bridges and `close_heading` are evaluated. If the rotations step, this
    /// time steps with them, so that the heading does not drift between keys. `last_steps` has the
    /// time at which each rotation on the path last stepped.
    pub fn heading_time(&self, playhead: Playhead, last_steps: impl Iterator<Item = f64>) -> f64 {
        if self.turns_in_steps { last_steps.fold(self.span[0], f64::max) } else { playhead.time }
    }

    /// Splits the root joint's transform in model space into the carrier, and the root joint
    /// relative to the carrier. `time` is a [`heading_time`](Self::heading_time).
    pub fn apply(&self, root: Placement<f32>, time: f64) -> (Placement<f32>, Placement<f32>) {
        // Cooking looks beyond the ends, where there are no bridges.
        let within = time.clamp(self.span[0], self.span[1]);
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
    /// the spot. The root joint's `ancestors` come from the top down. `time` is a
    /// [`heading_time`](Self::heading_time).
    pub fn remove_from(
        &self,
        (ancestors, joint): (impl Iterator<Item = usize> + Clone, usize),
        (time, is_moving): (f64, bool),
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) {
        let mut pose = PoseBlocksMut::new(pose);
        let (group, lane) = (joint / BLOCK, joint % BLOCK);
        if group >= pose.rotations.len() {
            return;
        }
        let local = pose.read().load(group, lane);
        let parent = ancestors.clone().map(|above| load(pose.read(), above));
        let parent = parent.reduce(Placement::compose);
        let (carrier, left) =
            self.apply(parent.map_or(local, |parent| parent.compose(local)), time);
        let kept = parent
            .map_or(left, |parent| Placement { scale: local.scale, ..parent.child_giving(left) });
        pose.store(group, lane, kept);

        let Some(velocities) = velocities else { return };
        let mut velocities = PoseBlocksMut::new(velocities);
        let moving = |joint, place| Moving { place, rates: load(velocities.read(), joint) };
        let parent = ancestors.map(|above| moving(above, load(pose.read(), above)));
        let (parent, own) = (parent.reduce(Moving::compose), moving(joint, local));
        let mut rates = parent.map_or(own, |parent| parent.compose(own)).rates;
        let spin = carrier.rotation.conjugate().rotate(rates.rotation.v);
        let turns = is_moving && !self.turns_in_steps;
        rates.rotation.v = self.turning.spin_left(spin, left.rotation, time, turns);
        rates.translation = match (self.up, self.fixed_height) {
            (Some(up), None) => up * up.dot(rates.translation),
            _ => Vector::zero(),
        };
        let rates = parent.map_or(rates, |parent| parent.child_rates_giving(kept, rates));
        velocities.store(group, lane, Placement { scale: own.rates.scale, ..rates });
    }

    /// The carrier of the root joint's transform in model space, with any heading that
    /// `close_heading` adds. `time` is a [`heading_time`](Self::heading_time).
    pub fn carrier_of(&self, root: Placement<f32>, time: f64) -> Placement<f32> {
        let mut carrier = self.apply(root, time).0;
        if let Some(up) = self.up.filter(|_| self.closing_rate != 0.0) {
            carrier.rotation = heading::about(up, self.closing_angle(time)) * carrier.rotation;
        }
        carrier
    }

    #[inline(always)]
    pub fn closing_angle(&self, time: f64) -> f32 {
        (self.closing_rate * (time - self.span[0])) as f32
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
