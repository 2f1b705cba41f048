//! Tracks of positions that are given and wanted as doubles.

use super::Moment;
use crate::Interpolation;
use crate::kernel::precise::{self, Point};

/// At least one key, with checked times.
pub struct PreciseTrack<'a> {
    pub interpolation: Interpolation,
    pub count: usize,
    /// Whether the curve is smooth from the last key to the first.
    pub loops: bool,
    pub time: &'a dyn Fn(usize) -> f64,
    pub key: &'a dyn Fn(usize) -> Point,
    /// For the cubics that are given them: the velocity that leaves a key, and the one that
    /// arrives at the next.
    pub velocities: &'a dyn Fn(usize) -> [Point; 2],
}

impl PreciseTrack<'_> {
    /// The position and the velocity at a time, whose moment has been found.
    pub fn at(&self, time: f64, Moment { key: at, t: rough_t, moving }: Moment) -> [Point; 2] {
        let key = self.key;
        if rough_t.is_nan() {
            return [Point([f64::NAN; 3]); 2];
        } else if self.count == 1 || self.interpolation == Interpolation::Step {
            return [key((at + rough_t as usize).min(self.count - 1)), Point::ZERO];
        }
        let (keys, duration) = ([key(at), key(at + 1)], self.duration(at));
        let t = ((time - (self.time)(at)) / duration).clamp(0.0, 1.0);
        let [value, velocity] = match self.interpolation {
            Interpolation::Linear => {
                let step = keys[1] - keys[0];
                [keys[0] + step * t, step * precise::rate(duration)]
            }
            Interpolation::Hermite | Interpolation::GltfCubic => {
                precise::hermite(keys, (self.velocities)(at), t, duration)
            }
            _ => {
                let [(before, since), (after, until)] =
                    [false, true].map(|next| self.beside(at, next));
                let around = [keys[0] - before, keys[0], keys[1], keys[1] + after];
                precise::catmull_rom(around, [since, duration, until], t)
            }
        };
        let value = if t == 0.0 || t == 1.0 { keys[t as usize] } else { value };
        [value, if moving { velocity } else { Point::ZERO }]
    }

    fn duration(&self, key: usize) -> f64 {
        (self.time)(key + 1) - (self.time)(key)
    }

    /// The step and the duration of the segment before or after one: zeros if there is none.
    fn beside(&self, at: usize, after: bool) -> (Point, f64) {
        let segments = self.count - 1;
        let other = (at + if after { 1 } else { segments - 1 }) % segments;
        if self.loops || (other != at && (other > at) == after) {
            ((self.key)(other + 1) - (self.key)(other), self.duration(other))
        } else {
            (Point::ZERO, 0.0)
        }
    }
}
