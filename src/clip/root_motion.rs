//! Root motion: the part of the root joint's motion that moves the character instead.

use super::{Clip, Cue};
use crate::kernel::geometry::swing_twist;
use crate::kernel::{Placement, Quaternion, Vector};
use crate::pose::{GROUP_BLOCKS, PoseBlocks, PoseBlocksMut};
use crate::simd::BLOCK;
use crate::track::{Playhead, Span};
use crate::types::Transform;
use crate::view::{Block, Components};
use crate::{ErrorKind, Kernels, Result, Vec3};

/// The part of the root joint's motion that is taken out of sampled poses, so that a clip plays
/// on the spot, and comes out of [`root_motion`](crate::Kernels::root_motion) instead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum RootMotion {
    /// Nothing.
    #[default]
    None,
    /// All of its rotation and translation.
    Full,
    /// Its travel over the ground and its turning about this up axis. Height and lean stay.
    Ground(Vec3),
}

#[derive(Clone)]
pub struct Travel {
    /// The root joint alone.
    root: Clip,
    pub joint: usize,
    /// A unit vector; `None` takes everything.
    up: Option<Vec3>,
}

impl Travel {
    pub fn new(root: Clip, joint: usize, motion: RootMotion) -> Result<Self> {
        let RootMotion::Ground(up) = motion else { return Ok(Self { root, joint, up: None }) };
        ErrorKind::InvalidOption.unless(up.all_finite() && up != Vec3::ZERO)?;
        Ok(Self { root, joint, up: Some(up.broadcast::<f32>().rescale().unit().into()) })
    }

    /// The rigid transform that carries the character, and the root joint's relative to it.
    fn split(&self, root: Placement<f32>) -> (Placement<f32>, Placement<f32>) {
        let (heading, height) = match self.up.map(Vec3::broadcast::<f32>) {
            Some(up) => (swing_twist(root.rotation, up).1, up * up.dot(root.translation)),
            None => (root.rotation, Vector::zero()),
        };
        let lean = if self.up.is_some() {
            heading.conjugate_mul(root.rotation)
        } else {
            Quaternion::identity()
        };
        (
            Placement::rigid(heading, root.translation - height),
            Placement { rotation: lean, translation: height, ..root },
        )
    }

    /// Leaves the root joint of a pose on the spot, and its velocities to match.
    pub fn remove_from(&self, pose: &mut [Block], velocities: Option<&mut [Block]>) {
        let (mut pose, group, lane) =
            (PoseBlocksMut::new(pose), self.joint / BLOCK, self.joint % BLOCK);
        let (carrier, rest) = self.split(pose.read().load(group, lane));
        pose.store(group, lane, rest);
        let Some(velocities) = velocities else { return };
        let mut velocities = PoseBlocksMut::new(velocities);
        let mut rates = velocities.read().load::<f32>(group, lane);
        (rates.rotation.v, rates.translation) = match self.up.map(Vec3::broadcast::<f32>) {
            None => (Vector::zero(), Vector::zero()),
            Some(up) => {
                // The lean has no part along `up`, and the heading turns so as to keep it so.
                let (spin, lean) =
                    (carrier.rotation.conjugate().rotate(rates.rotation.v), rest.rotation);
                let drift =
                    if lean.w.abs() > 1e-6 { up.dot(spin.cross(lean.v)) / lean.w } else { 0.0 };
                (spin - up * (up.dot(spin) + drift), up * up.dot(rates.translation))
            }
        };
        velocities.store(group, lane, rates);
    }

    /// Where the character is at a time within the clip.
    pub fn carrier(&self, kernels: Kernels, time: f64) -> Result<Placement<f32>> {
        let mut pose = [Block::ZERO; GROUP_BLOCKS];
        Cue::new(&self.root, Playhead::within(time)).sample(kernels, &mut pose, None)?;
        Ok(self.split(PoseBlocks::new(&pose).load(0, 0)).0)
    }
}

/// Where the character is at `to`, seen from where it is at `from`. `carrier` gives its place at
/// a time within the span.
pub fn increment(
    [from, to]: [Playhead; 2],
    span: &Span,
    carrier: &dyn Fn(f64) -> Result<Placement<f32>>,
) -> Result<Transform> {
    let (start, end) = (carrier(from.time)?, carrier(to.time)?);
    let laps = (to.laps - from.laps) as i64;
    let mut step = start.child_giving(end);
    if laps != 0 {
        let (mut entry, mut exit) = (carrier(span.start)?, carrier(span.end)?);
        if laps < 0 {
            (entry, exit) = (exit, entry);
        }
        let whole_laps = repeated(entry.child_giving(exit), laps.unsigned_abs() - 1);
        step = start.child_giving(exit).compose(whole_laps).compose(entry.child_giving(end));
    }
    Ok(Transform::from_first(Placement { rotation: step.rotation.normalize().positive(), ..step }))
}

fn repeated(mut step: Placement<f32>, mut times: u64) -> Placement<f32> {
    let mut total = Placement::identity();
    while times > 0 {
        if times % 2 == 1 {
            total = total.compose(step);
        }
        step = step.compose(step);
        step.rotation = step.rotation.normalize();
        times /= 2;
    }
    total
}
