//! The keys of one track: made ready once, and evaluated eight tracks at a time.

use crate::kernel::Quaternion;
use crate::kernel::rig::curve::{self, Channel, Segment};
use crate::kernel::spline::Place;
use crate::layout::{Block, Components};
use crate::simd::{BLOCK, Isa, Lanes, dispatch};
use crate::skeleton::packed::{self, CHANNELS};
use crate::{ErrorKind, Interpolation, Quat, Result, Vec3};

/// A rotation, or a vector and a zero.
pub type Key = [f32; 4];

/// What a track animates, and how.
#[derive(Clone, Copy, PartialEq)]
pub struct Curve {
    pub channel: Channel,
    pub interpolation: Interpolation,
}

/// The entries per key: the value, then the tangent that arrives and the one that leaves, which
/// for Catmull-Rom are one.
pub fn parts(interpolation: Interpolation) -> Result<usize> {
    match interpolation {
        Interpolation::Step | Interpolation::Linear => Ok(1),
        Interpolation::CatmullRom => Ok(2),
        Interpolation::GltfCubic => Ok(3),
        _ => Err(ErrorKind::InvalidOption.into()),
    }
}

/// Where the parts of a [`Staged`] segment are, in entries from the value of its first key.
#[inline(always)]
pub fn segment_entries(parts: usize, has_next: bool) -> [usize; 4] {
    let next = if has_next { parts } else { 0 };
    [0, next, parts - 1, next + usize::from(parts > 1)]
}

pub fn padded(v: Vec3) -> Key {
    [v.x, v.y, v.z, 0.0]
}

/// The blocks that a group of 8 joints has for a channel.
#[inline(always)]
pub fn width(channel: Channel) -> usize {
    if channel == Channel::Rotation { 4 } else { 3 }
}

/// The first of those in a packed pose of `len` blocks.
#[inline(always)]
pub fn first_block(channel: Channel, group: usize, len: usize) -> usize {
    packed::starts(len / CHANNELS)[channel as usize] + group * width(channel)
}

/// Normalises and unrolls rotations, and finds Catmull-Rom's velocities. `duration` gives that
/// of the segment after a key. With `wraps`, the curve is smooth from the last key to the first.
pub fn prepare(
    curve: Curve,
    entries: &mut [Key],
    duration: &dyn Fn(usize) -> f64,
    wraps: bool,
) -> Result<()> {
    let parts = parts(curve.interpolation)?;
    ErrorKind::NonFinite.unless(packed::is_finite(entries.as_flattened()))?;
    if curve.channel == Channel::Rotation && curve.interpolation != Interpolation::GltfCubic {
        let mut previous = Quaternion::from_array(entries[0]);
        for key in entries.iter_mut().step_by(parts) {
            previous = packed::unit((*key).into()).broadcast::<f32>().aligned_to(previous);
            *key = previous.to_array();
        }
    }
    let last = entries.len() / parts - 1;
    if curve.interpolation != Interpolation::CatmullRom || last == 0 {
        return Ok(());
    }
    for key in 0..=last {
        let value = |key: usize| Quaternion::from_array(entries[parts * key]);
        // The step from one key to another, taken from this key instead.
        let repeated = |from: usize, to: usize| match curve.channel {
            Channel::Rotation => value(to).mul_conjugate(value(from)) * value(key),
            _ => value(to) - value(from) + value(key),
        };
        let before = match key.checked_sub(1) {
            Some(previous) => Some((value(previous), duration(previous) as f32)),
            None => wraps.then(|| (repeated(last, last - 1), duration(last - 1) as f32)),
        };
        let after = match key < last {
            true => Some((value(key + 1), duration(key) as f32)),
            false => wraps.then(|| (repeated(0, 1), duration(0) as f32)),
        };
        let estimate = |from: Option<(Quaternion<f32>, f32)>,
                        to: Option<(Quaternion<f32>, f32)>| {
            let [from, to] = [from, to].map(|side| side.unwrap_or((value(key), 0.0)));
            curve::key_velocity(curve.channel, [from.0, value(key), to.0], [from.1, to.1])
        };
        let velocity =
            if after.is_some() { estimate(before, after) } else { -estimate(None, before) };
        entries[parts * key + 1] = padded(Vec3::from_first(velocity));
    }
    ErrorKind::NonFinite.unless(packed::is_finite(entries.as_flattened()))
}

/// A segment of each of eight tracks, and what [`Self::evaluate`] finds on it.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Staged {
    /// The two keys, the tangent that leaves the first, and the one that arrives at the second.
    pub entries: [[Block; 4]; 4],
    pub t: Block,
    /// 0 where the track rests.
    pub duration: Block,
    pub value: [Block; 4],
    pub velocity: [Block; 3],
}

impl Staged {
    pub fn evaluate(&mut self, isa: Isa, curve: Curve, wants_velocity: bool) {
        dispatch!(isa, L => self.evaluate_lanes::<L>(curve, wants_velocity));
    }

    #[inline(always)]
    fn evaluate_lanes<L: Lanes>(&mut self, curve: Curve, wants_velocity: bool) {
        for part in 0..BLOCK / L::WIDTH {
            let lane = part * L::WIDTH;
            let [a, b, start, end] =
                crate::simd::each!(4, |i| Block::load::<Quat, L>(&self.entries[i], lane));
            let (t, duration) = (L::load(&self.t.0[lane..]), L::load(&self.duration.0[lane..]));
            let (value, velocity) = curve::evaluate(
                curve.channel,
                curve.interpolation,
                Segment { keys: [a, b], tangents: [start, end] },
                Place { t, duration, wants_velocity },
            );
            Block::store::<Quat, L>(&mut self.value, lane, value);
            Block::store::<Vec3, L>(&mut self.velocity, lane, velocity);
        }
    }
}
