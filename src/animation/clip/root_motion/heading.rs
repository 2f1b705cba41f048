//! The part of the root joint's rotation that turns the character.
//!
//! For motion over the ground, that part is the twist about the up axis. A body that is upside down
//! has no defined twist, and near that pose the twist swings through a full turn. So the clip is
//! searched once for the stretches of time in which the root leans too far. Each gets a *bridge*,
//! over which the heading turns at a steady rate from the last trusted twist to the next.

use crate::animation::clip::storage::bytes::Bytes;
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::{mirrored, mirrored_axis};
use crate::kernel::geometry::swing_twist;
use crate::kernel::{Quaternion, Vector};
use crate::simd::FloatLanes;
use crate::track::Span;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::types::{sort_by, try_extend};
use crate::{Ends, Result, math};
use alloc::vec::Vec;
use core::f32::consts::TAU;

type Rotation = Quaternion<f32>;

/// The root joint's rotation in model space, at a time.
pub type RootRotation<'a> = &'a dyn Fn(f64) -> Result<Rotation>;

/// cos² of half the greatest lean at which the twist is trusted, which is 120°.
const LEAST_UPRIGHT: f32 = 0.25;
/// Two keys whose dot product is below this are over 16° apart, so the times between them are
/// searched too.
const NEAR_KEYS: f32 = 0.99;
const PIECES_BETWEEN_FAR_KEYS: u32 = 16;

/// How much of the root joint's rotation goes to the character.
#[derive(Clone)]
pub enum Turning {
    /// The pose keeps the whole rotation.
    Nothing,
    /// The character takes all that differs from the reference.
    Everything { reference: Option<Rotation> },
    /// The character takes the twist about the up axis.
    Twist(Twist),
}

#[derive(Clone)]
pub struct Twist {
    pub up: Vector<f32>,
    pub reference: Option<Rotation>,
    /// The bridges in order of time, as a cooked clip's file has them.
    pub bridges: Bytes,
}

pub const BRIDGE_BYTES: usize = 24;

/// A stretch of time over which the heading turns steadily from `angle` by `turn`.
#[derive(Clone, Copy)]
struct Bridge {
    from: f64,
    to: f64,
    angle: f32,
    turn: f32,
}

impl Bridge {
    fn read(bytes: &[u8; BRIDGE_BYTES]) -> Self {
        let [from, to] = core::array::from_fn(|i| f64::from_le_bytes(bytes.as_chunks().0[i]));
        let [angle, turn] =
            core::array::from_fn(|i| f32::from_le_bytes(bytes.as_chunks().0[4 + i]));
        Self { from, to, angle, turn }
    }

    fn write(self, out: &mut Vec<u8>) -> Result<()> {
        try_extend(out, [self.from, self.to].map(f64::to_le_bytes).as_flattened().iter().copied())?;
        try_extend(
            out,
            [self.angle, self.turn].map(f32::to_le_bytes).as_flattened().iter().copied(),
        )
    }

    /// The bridge that turns the short way between two pairs of a time and a heading.
    fn between((from, angle): (f64, f32), (to, end): (f64, f32)) -> Self {
        let turn = end - angle;
        Self { from, to, angle, turn: turn - TAU * (turn / TAU).round() }
    }
}

/// The rotation by `angle` about a unit axis.
#[inline(always)]
pub fn about<L: FloatLanes>(axis: Vector<L>, angle: L) -> Quaternion<L> {
    let (sin, cos) = math::sin_cos(angle * 0.5);
    Quaternion::new(axis * sin, cos)
}

/// The angle of the twist about a unit axis, the short way.
pub fn twist_angle(rotation: Rotation, axis: Vector<f32>) -> f32 {
    let rotation = rotation.positive();
    2.0 * math::atan2(rotation.v.dot(axis), rotation.w)
}

fn relative(rotation: Rotation, reference: Option<Rotation>) -> Rotation {
    reference.map_or(rotation, |reference| rotation.mul_conjugate(reference))
}

impl Twist {
    /// Finds the bridges of a clip. `key_times` rise from the start of the span to its end.
    pub fn new(
        up: Vector<f32>,
        reference: Option<Rotation>,
        span: &Span,
        key_times: &[f64],
        root: RootRotation<'_>,
    ) -> Result<Self> {
        let mut twist = Self { up, reference, bridges: Bytes::default() };
        // If the root is never upright, as with a bone that points down, measure from its first
        // frame instead.
        if !twist.find_bridges(span, key_times, root)? {
            twist.reference = Some(root(span.start)?);
            twist.find_bridges(span, key_times, root)?;
        }
        Ok(twist)
    }

    /// Fills `bridges`. Returns false if the root leans too far at every time.
    fn find_bridges(
        &mut self,
        span: &Span,
        key_times: &[f64],
        root: RootRotation<'_>,
    ) -> Result<bool> {
        let (mut first, mut last, mut lost, mut bridges) = (None, None, false, Vec::new());
        search(key_times, root, &mut |time, rotation| {
            let rotation = relative(rotation, self.reference);
            let along = rotation.v.dot(self.up);
            let trusted = rotation.w * rotation.w + along * along > LEAST_UPRIGHT;
            if trusted {
                let here = (time, twist_angle(rotation, self.up));
                if let Some(before) = last.replace(here).filter(|_| lost) {
                    try_extend(&mut bridges, [Bridge::between(before, here)].into_iter())?;
                }
                first.get_or_insert(here);
            }
            lost = !trusted;
            Ok(())
        })?;
        let (Some(first), Some(last)) = (first, last) else { return Ok(false) };

        // A loop is bridged over its seam. A clamped clip holds the nearest trusted heading.
        let (before, after) = if span.ends == Ends::Loop {
            let period = span.end - span.start;
            let lap = twist_angle(root(span.end)?.mul_conjugate(root(span.start)?), self.up);
            ((last.0 - period, last.1 - lap), (first.0 + period, first.1 + lap))
        } else {
            ((span.start, first.1), (span.end, last.1))
        };
        let ends = [(first.0 > span.start, before, first), (last.0 < span.end, last, after)];
        for (_, from, to) in ends.into_iter().filter(|&(needed, ..)| needed) {
            try_extend(&mut bridges, [Bridge::between(from, to)].into_iter())?;
        }
        sort_by(&mut bridges, |a, b| a.from.total_cmp(&b.from))?;
        let mut stored = Vec::new();
        bridges.into_iter().try_for_each(|bridge| bridge.write(&mut stored))?;
        self.bridges = stored.into();
        Ok(true)
    }

    /// The same twist for rotations that are relative to a `parent` which never moves, and not to
    /// model space.
    pub fn seen_from(self, parent: Option<Placement<f32>>) -> Self {
        let Some(Placement { rotation, scale, .. }) = parent else { return self };
        let reference = rotation.conjugate_mul(self.reference.unwrap_or(Quaternion::identity()));
        let up = mirrored_axis(rotation.conjugate().rotate(self.up), scale);
        Self { up, reference: Some(mirrored(reference, scale)), ..self }
    }

    #[inline]
    fn bridge_at(&self, time: f64) -> Option<Bridge> {
        let bridges = self.bridges.as_chunks().0;
        let next = bridges.partition_point(|bridge| Bridge::read(bridge).to < time);
        bridges.get(next).map(Bridge::read).filter(|bridge| bridge.from <= time)
    }

    fn heading(&self, rotation: Rotation, time: f64) -> Rotation {
        match self.bridge_at(time) {
            None => swing_twist(relative(rotation, self.reference), self.up).1,
            Some(Bridge { from, to, angle, turn }) => {
                about(self.up, angle + turn * ((time - from) / (to - from)) as f32).positive()
            }
        }
    }
}

/// Visits the root at each key time, and between keys that are far apart.
fn search(
    key_times: &[f64],
    root: RootRotation<'_>,
    visit: &mut dyn FnMut(f64, Rotation) -> Result<()>,
) -> Result<()> {
    let mut previous: Option<(f64, Rotation)> = None;
    for &time in key_times {
        let rotation = root(time)?;
        let far = |(_, before): &(f64, Rotation)| before.dot(rotation).abs() < NEAR_KEYS;
        if let Some((since, _)) = previous.replace((time, rotation)).filter(far) {
            for piece in 1..PIECES_BETWEEN_FAR_KEYS {
                let share = f64::from(piece) / f64::from(PIECES_BETWEEN_FAR_KEYS);
                let time = since + (time - since) * share;
                visit(time, root(time)?)?;
            }
        }
        visit(time, rotation)?;
    }
    Ok(())
}

impl Turning {
    /// The root joint's rotation relative to the reference. For `Twist`, the heading is the twist
    /// of this rotation, and otherwise it is this rotation itself.
    pub fn whole(&self, rotation: Rotation) -> Rotation {
        match self {
            Self::Nothing => Quaternion::identity(),
            Self::Everything { reference } | Self::Twist(Twist { reference, .. }) => {
                relative(rotation, *reference)
            }
        }
    }

    /// Whether a time is on a bridge, where the heading does not follow from
    /// [`whole`](Self::whole).
    #[inline]
    pub fn is_bridged(&self, time: f64) -> bool {
        matches!(self, Self::Twist(twist) if twist.bridge_at(time).is_some())
    }

    /// The character's heading, and the rotation that is left to the root joint.
    pub fn split(&self, rotation: Rotation, time: f64) -> (Rotation, Rotation) {
        match self {
            Self::Nothing => (self.whole(rotation), rotation),
            &Self::Everything { reference } => {
                (self.whole(rotation), reference.unwrap_or(Quaternion::identity()))
            }
            Self::Twist(twist) => {
                let heading = twist.heading(rotation, time);
                (heading, heading.conjugate_mul(rotation))
            }
        }
    }

    /// The angular velocity that the pose keeps. `spin` is the root joint's angular velocity in the
    /// character's frame, and `left` is the rotation that the pose keeps.
    pub fn spin_left(
        &self,
        spin: Vector<f32>,
        left: Rotation,
        time: f64,
        moving: bool,
    ) -> Vector<f32> {
        let twist = match self {
            Self::Nothing => return spin,
            Self::Everything { .. } => return Vector::zero(),
            Self::Twist(twist) => twist,
        };
        let (up, lean) = (twist.up, relative(left, twist.reference));
        let heading_rate = match twist.bridge_at(time) {
            Some(bridge) if moving => bridge.turn / (bridge.to - bridge.from) as f32,
            // The lean has no twist about `up`, and this is the rate of heading that keeps it so.
            None if lean.w.abs() > 1e-6 => up.dot(spin) + up.dot(spin.cross(lean.v)) / lean.w,
            _ => up.dot(spin),
        };
        spin - up * heading_rate
    }
}
