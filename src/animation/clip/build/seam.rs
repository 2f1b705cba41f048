//! Closing a loop: each channel's difference from its end to its start is spread over its keys.

use crate::animation::clip::{Clip, ClipCursor};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, Channel, PoseBlocks};
use crate::animation::skeleton::Skeleton;
use crate::kernel::exponential::{exp, log_between};
use crate::kernel::{Quaternion, Vector};
use crate::math::rate;
use crate::simd::BLOCK;
use crate::track::{Key, Playhead, as_key};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{try_collect, try_filled};
use crate::view::{Block, Components};
use crate::{Kernels, Quat, Result, Vec3};
use alloc::vec::Vec;

/// The change that takes one joint from its transform at the end of a clip to that at the start.
#[derive(Clone, Copy, Default)]
pub struct Seam {
    /// The change of rotation, as a half-angle vector in the joint's own frame.
    turn: Vec3,
    /// The change of translation.
    shift: Vector<f64>,
    /// The change of scale.
    growth: Vector<f64>,
    /// How wide the seam is: the length of `turn`, and the length of `growth` as a share of the
    /// scale.
    pub gaps: [f64; 2],
}

/// How far through its track a key is, as a share from 0 to 1, and how quickly that share grows.
#[derive(Clone, Copy)]
pub struct Progress {
    share: f64,
    per_second: f64,
}

impl Progress {
    pub fn new(time: f64, start: f64, end: f64) -> Self {
        let per_second = rate((end - start).max(0.0));
        Self { share: (time - start) * per_second, per_second }
    }
}

impl Seam {
    /// The seam of each joint. Seams are measured on the poses as they play, with root motion taken
    /// out, so closing them leaves the root motion alone.
    pub fn of_each_joint(clip: &Clip, skeleton: Option<&Skeleton>) -> Result<Vec<Self>> {
        let kernels = Kernels::reproducible();
        let sample = |time| -> Result<_> {
            let mut pose = try_filled(Block::ZERO, pose::block_count(clip.joints))?;
            let (cursor, mut doubles) =
                (ClipCursor::new(clip, Playhead::within(time)), try_filled(None, clip.joints)?);
            cursor.sample(kernels, &mut pose, None)?;
            cursor.precise_translations(kernels, &mut |joint, position, _| {
                doubles[joint] = Some(position);
                Ok(())
            })?;
            Ok((pose, doubles))
        };
        let ends = [sample(clip.span.start)?, sample(clip.span.end)?];
        let local = |end: usize, joint: usize| -> Placement<f32> {
            PoseBlocks::new(&ends[end].0).load(joint / BLOCK, joint % BLOCK)
        };
        let point = |vector| Vector::from(Vec3::from_first(vector));
        let position = |end: usize, joint: usize| {
            ends[end].1[joint].unwrap_or_else(|| point(local(end, joint).translation))
        };
        try_collect((0..clip.joints).map(|joint| {
            let (start, end) = (local(0, joint), local(1, joint));
            let mut goal = start;
            if let Some(travel) = clip.travel.as_ref().filter(|travel| travel.follows(joint)) {
                // The root joint's parents may hold part of the root motion, so they are not
                // changed. The root joint's own seam makes up for theirs.
                if travel.joint != joint {
                    return Self::default();
                }
                let parents =
                    || core::iter::successors(Some(joint), |&own| skeleton?.parent(own)).skip(1);
                let stored = |end: usize, joint| PoseBlocks::new(&ends[end].0).get(joint);
                if parents().any(|parent| stored(0, parent) != stored(1, parent)) {
                    goal = parents().fold(goal, |below, parent| local(0, parent).compose(below));
                    let above = parents().map(|parent| local(1, parent));
                    let above = above.reduce(|below, parent| parent.compose(below));
                    goal = above.map_or(goal, |above| above.child_giving(goal));
                }
            }
            let turns = goal.rotation.to_array() != end.rotation.to_array();
            let turn = turns.then(|| Vec3::from_first(log_between(end.rotation, goal.rotation)));
            let (turn, growth) = (turn.unwrap_or(Vec3::ZERO), point(start.scale - end.scale));
            let length = |vector: Vector<f64>| vector.dot(vector).sqrt();
            let size = length(point(start.scale)).max(length(point(end.scale)));
            Self {
                turn,
                shift: position(0, joint) - position(1, joint)
                    + point(goal.translation - start.translation),
                growth,
                gaps: [length(turn.into()), length(growth) * rate(size)],
            }
        }))
    }

    /// A part of a key, with its share of the seam applied. Part 0 is the value, and parts 1 and 2
    /// are glTF's tangents. `given(part)` is the part as the caller gave it.
    pub fn key(
        &self,
        channel: Channel,
        at: Progress,
        part: usize,
        given: &dyn Fn(usize) -> Key,
    ) -> Key {
        let own = given(part);
        if channel != Channel::Rotation {
            let moved = self.point(channel, at, part, Vec3::new(own.x, own.y, own.z).into());
            return as_key(moved.narrowed());
        }
        if self.turn == Vec3::ZERO {
            return own;
        }
        let (turn, mut rotation) = (self.turn.broadcast::<f32>(), own.broadcast::<f32>());
        if part > 0 {
            let spin = Quaternion::new(turn * at.per_second as f32, 0.0);
            rotation = (given(0).broadcast::<f32>() * spin).mul_add(1.0, rotation);
        }
        Quat::from_first(rotation * exp(turn * at.share as f32))
    }

    /// A part of a key of a translation or a scale, in doubles, with its share of the seam added.
    pub fn point(
        &self,
        channel: Channel,
        at: Progress,
        part: usize,
        given: Vector<f64>,
    ) -> Vector<f64> {
        let difference = if channel == Channel::Scale { self.growth } else { self.shift };
        given + difference * if part == 0 { at.share } else { at.per_second }
    }
}
