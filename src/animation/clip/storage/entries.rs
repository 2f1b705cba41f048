//! How a clip stores a track's keys. Each key has one to three *entries*: its value, and any
//! tangents. They are prepared once, when the clip is built.

use crate::animation::pose::{Channel, unit};
use crate::kernel::cubic::{Neighbours, Place};
use crate::kernel::interpolate::slerp;
use crate::kernel::spline;
use crate::kernel::{Quaternion, Vector};
use crate::track::{Around, Curve, Key, Quantity, Stencil, as_key};
use crate::view::Components;
use crate::{ErrorKind, Interpolation, Quat, Result, SplineForm, Vec3, VectorSpace};

/// The kind of entries that a track has.
#[derive(Clone, Copy, PartialEq)]
pub struct Entries {
    pub channel: Channel,
    pub interpolation: Interpolation,
    /// The number of entries for each key. With 1 there is only the value. With 2, a velocity that
    /// was estimated from the keys follows it. With 3, the tangent that arrives and the one that
    /// leaves follow it.
    pub per_key: usize,
}

pub fn per_key(interpolation: Interpolation) -> Result<usize> {
    match interpolation {
        Interpolation::Step | Interpolation::Linear => Ok(1),
        Interpolation::CatmullRom | Interpolation::Monotone => Ok(2),
        Interpolation::GltfCubic => Ok(3),
        _ => Err(ErrorKind::InvalidOption.into()),
    }
}

/// Whether a rotation is the four zeros that trackers write when they have lost a joint.
pub fn is_lost(rotation: Key) -> bool {
    rotation.floats() == [0.0; 4]
}

impl Entries {
    /// Whether the velocity at each key is estimated from the keys, and stored beside it.
    #[inline]
    fn estimates_velocities(self) -> bool {
        matches!(self.interpolation, Interpolation::CatmullRom | Interpolation::Monotone)
    }

    /// The kind of curve that interpolates the prepared entries.
    #[inline]
    pub fn curve(self) -> Curve {
        let quantity = match self.channel {
            Channel::Rotation => Quantity::Rotation(SplineForm::Exact),
            Channel::Translation => Quantity::Vector(VectorSpace::Position),
            Channel::Scale => Quantity::Scale,
        };
        let has_velocities = self.estimates_velocities();
        Curve {
            quantity,
            interpolation: if has_velocities { Interpolation::Hermite } else { self.interpolation },
        }
    }

    /// The four entries that a segment needs, counted from its first key's value: the tangent that
    /// leaves the first key, the first key, the second key, and the tangent that arrives there.
    #[inline(always)]
    pub fn of_segment(self, has_next: bool) -> [usize; 4] {
        let next = if has_next { self.per_key } else { 0 };
        [self.per_key - 1, 0, next, next + usize::from(self.per_key > 1)]
    }

    /// Prepares a track's entries for playing. It fills in lost rotations, normalises rotations,
    /// gives each the sign nearest the one before, and estimates velocities. `duration(key)` is the
    /// length of the segment after a key. If the track `loops`, the curve is smooth from its last
    /// key to its first.
    pub fn prepare(
        self,
        entries: &mut [Key],
        duration: &dyn Fn(usize) -> f64,
        loops: bool,
    ) -> Result<()> {
        let (per_key, last) = (self.per_key, entries.len() / self.per_key - 1);
        ErrorKind::NonFinite.unless(entries.iter().all(Key::all_finite))?;
        if self.channel == Channel::Rotation {
            self.fill_lost_rotations(entries, duration)?;
        }
        if self.channel == Channel::Rotation && self.interpolation != Interpolation::GltfCubic {
            let mut previous: Quaternion<f32> = entries[0].broadcast();
            for key in entries.iter_mut().step_by(per_key) {
                previous = unit(*key).broadcast::<f32>().aligned_to(previous);
                *key = Quat::from_first(previous);
            }
        }
        let quantity = self.curve().quantity;
        for at in 0..if self.estimates_velocities() { last } else { 0 } {
            let around = quantity
                .around(&Stencil::new(at, last, loops, duration), |key| entries[per_key * key]);
            let velocities = match self.interpolation {
                Interpolation::Monotone => monotone_velocities(self.channel, around),
                _ => quantity.velocities(around),
            };
            [entries[per_key * at + 1], entries[per_key * (at + 1) + 1]] = velocities.map(as_key);
        }
        ErrorKind::NonFinite.unless(entries.iter().all(Key::all_finite))
    }

    /// Puts each lost key on the steady turn between the good keys around it. Steps, and lost keys
    /// at either end of the track, hold a good key instead.
    fn fill_lost_rotations(
        self,
        entries: &mut [Key],
        duration: &dyn Fn(usize) -> f64,
    ) -> Result<()> {
        let (per_key, count, mut first) = (self.per_key, entries.len() / self.per_key, 0);
        while first < count {
            // The keys in first..next are lost.
            let next =
                (first..count).find(|&key| !is_lost(entries[per_key * key])).unwrap_or(count);
            let ends = [first.checked_sub(1), (next < count).then_some(next)];
            let [before, after] = ends.map(|key| key.map(|key| entries[per_key * key]));
            let held = before.or(after).ok_or(ErrorKind::NoValidKeys)?;
            let turns = first < next && self.interpolation != Interpolation::Step;
            if let Some((before, after)) = before.zip(after).filter(|_| turns) {
                let [before, after] = [before, after].map(|key| unit(key).broadcast::<f32>());
                let (whole, mut elapsed) = ((first - 1..next).map(duration).sum::<f64>(), 0.0);
                for key in first..next {
                    elapsed += duration(key - 1);
                    let between = slerp(before, after, (elapsed / whole) as f32);
                    entries[per_key * key] = Quat::from_first(between);
                }
            } else {
                (first..next).for_each(|key| entries[per_key * key] = held);
            }
            first = next + 1;
        }
        Ok(())
    }
}

/// The velocities at a segment's two keys that make a Hermite segment equal to the monotone cubic.
fn monotone_velocities(channel: Channel, Around { keys, durations }: Around) -> [Vec3; 2] {
    let ([since, duration, until], keys) = (durations, keys.map(Quat::broadcast::<f32>));
    let neighbours = Neighbours::uneven(since, duration, until);
    if channel == Channel::Rotation {
        let (start, end) = spline::monotone_velocities(keys, neighbours, duration);
        return [start, end].map(Vec3::from_first);
    }
    let keys = keys.map(|key| key.v);
    [0, 1].map(|end| {
        let place = Place { t: end as f32, duration, wants_velocity: true };
        let velocity = |space| spline::monotone_vector(keys, neighbours, place, space).1.to_array();
        let (key, mut rates) = (keys[1 + end].to_array(), velocity(VectorSpace::Position));
        if channel == Channel::Scale {
            // The curve of a scale gives its rate relative to the scale. Next to a key of 0 there
            // is no relative rate, and the curve is that of a position.
            let relative = velocity(VectorSpace::Scale);
            for axis in (0..3).filter(|&axis| key[axis] != 0.0) {
                rates[axis] = relative[axis] * key[axis];
            }
        }
        Vec3::from_first(Vector::from_array(rates))
    })
}
