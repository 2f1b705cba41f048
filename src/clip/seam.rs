//! Closing a loop: each channel's difference from its end to its start is spread over its keys.

use super::{Clip, Cue, Keys, Track};
use crate::kernel::exponential::{exp, log_between};
use crate::kernel::precise::{self, Point};
use crate::kernel::{Placement, Quaternion};
use crate::pose::{self, Channel, PoseBlocks};
use crate::simd::BLOCK;
use crate::skeleton::Skeleton;
use crate::track::{Key, Playhead, Span, as_key};
use crate::types::{try_collect, try_filled};
use crate::view::{Block, Components};
use crate::{Interpolation, Kernels, Quat, Result, Vec3};

/// What takes one joint from the end of a clip to its start.
#[derive(Clone, Copy, Default)]
pub struct Seam {
    /// A half-angle vector, in the joint's own frame.
    turn: Vec3,
    shift: Point,
    growth: Point,
}

/// How far through its track a key is.
#[derive(Clone, Copy)]
pub struct Progress {
    share: f64,
    per_second: f64,
}

impl Progress {
    pub fn new(time: f64, start: f64, end: f64) -> Self {
        let per_second = precise::rate((end - start).max(0.0));
        Self { share: (time - start) * per_second, per_second }
    }
}

impl Seam {
    /// That of each joint. They are found from the poses as they play, so root motion stays.
    pub fn of_each_joint(clip: &Clip, skeleton: Option<&Skeleton>) -> Result<Vec<Self>> {
        let kernels = Kernels::reproducible();
        let sample = |time| -> Result<_> {
            let mut pose = try_filled(Block::ZERO, pose::block_count(clip.joints))?;
            let (cue, mut doubles) =
                (Cue::new(clip, Playhead::within(time)), try_filled(None, clip.joints)?);
            cue.sample(kernels, &mut pose, None)?;
            cue.precise_translations(kernels, &mut |joint, position, _| {
                doubles[joint] = Some(position);
                Ok(())
            })?;
            Ok((pose, doubles))
        };
        let ends = [sample(clip.span.start)?, sample(clip.span.end)?];
        let local = |end: usize, joint: usize| -> Placement<f32> {
            PoseBlocks::new(&ends[end].0).load(joint / BLOCK, joint % BLOCK)
        };
        let point = |vector| Point::from(Vec3::from_first(vector));
        let position = |end: usize, joint: usize| {
            ends[end].1[joint].unwrap_or_else(|| point(local(end, joint).translation))
        };
        try_collect((0..clip.joints).map(|joint| {
            let (start, end) = (local(0, joint), local(1, joint));
            let mut goal = start;
            if let Some(travel) = clip.travel.as_ref().filter(|travel| travel.follows(joint)) {
                // Parents may carry the travel, so they stay, and the root joint makes up for them.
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
            Self {
                turn: turn.unwrap_or(Vec3::ZERO),
                shift: position(0, joint) - position(1, joint)
                    + point(goal.translation - start.translation),
                growth: point(start.scale - end.scale),
            }
        }))
    }

    /// How much of it a track is left to close. Translations close in one pass.
    pub fn gap(&self, track: &Track<'_>) -> f64 {
        let gap = match track.keys.channel() {
            _ if track.interpolation == Interpolation::Step || track.key_count() < 2 => Point::ZERO,
            Channel::Rotation => self.turn.into(),
            Channel::Translation => Point::ZERO,
            Channel::Scale => self.growth,
        };
        gap.dot(gap).sqrt()
    }

    /// A part of a key: its value, or for a `part` above 0 one of glTF's tangents.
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

    /// Likewise for a translation or a scale in doubles.
    pub fn point(&self, channel: Channel, at: Progress, part: usize, given: Point) -> Point {
        let difference = if channel == Channel::Scale { self.growth } else { self.shift };
        given + difference * if part == 0 { at.share } else { at.per_second }
    }

    /// The values of a checked track. It closes over the part of the span that its keys cover.
    pub fn values(&self, track: &Track<'_>, span: &Span) -> Result<ClosedValues> {
        let (channel, count) = (track.keys.channel(), track.key_count());
        let (start, end) = (track.time(0).max(span.start), track.time(count - 1).min(span.end));
        let parts = if track.interpolation == Interpolation::GltfCubic { 3 } else { 1 };
        let seam = if track.interpolation == Interpolation::Step { Self::default() } else { *self };
        let places = (0..count * parts).map(|index| {
            let (key, part) = (index / parts, if parts == 1 { 0 } else { [1, 0, 2][index % 3] });
            (key, part, Progress::new(track.time(key), start, end))
        });
        if track.keys.are_precise() {
            let point = |(key, part, at)| {
                seam.point(channel, at, part, track.keys.point(track.index(key, part))).0
            };
            return try_collect(places.map(point)).map(ClosedValues::Doubles);
        }
        let key = |(key, part, at)| {
            seam.key(channel, at, part, &|part| track.keys.get(track.index(key, part)))
        };
        try_collect(places.map(key)).map(ClosedValues::Floats)
    }
}

/// What stands in for the values of a track.
pub enum ClosedValues {
    Floats(Vec<Key>),
    Doubles(Vec<[f64; 3]>),
}

impl ClosedValues {
    pub fn keys(&self, channel: Channel) -> Keys<'_> {
        match (self, channel) {
            (Self::Doubles(points), _) => Keys::Translations(points.into()),
            (Self::Floats(keys), Channel::Rotation) => Keys::Rotations(keys.into()),
            (Self::Floats(keys), Channel::Translation) => {
                Keys::Translations(crate::Quats::from(keys).vector_parts())
            }
            (Self::Floats(keys), Channel::Scale) => {
                Keys::Scales(crate::Quats::from(keys).vector_parts())
            }
        }
    }
}
