//! Tracks of positions that are given and wanted as doubles.

use super::Moment;
use super::stencil::{Neighbour, Stencil};
use crate::Interpolation;
use crate::kernel::precise::{self, Point};

/// A segment of such a track.
pub struct PreciseSegment<'a> {
    pub interpolation: Interpolation,
    pub stencil: &'a Stencil,
    pub key: &'a dyn Fn(usize) -> Point,
    /// For the cubics that are given them: the velocity that leaves the first of two keys, and
    /// the one that arrives at the second.
    pub velocities: &'a dyn Fn([usize; 2]) -> [Point; 2],
}

impl PreciseSegment<'_> {
    /// The position and the velocity at a moment, which is `elapsed` after the segment starts.
    pub fn at(&self, Moment { t: rough_t, moving, .. }: Moment, elapsed: f64) -> [Point; 2] {
        let &Stencil { before, own, after } = self.stencil;
        let [a, b] = own.keys.map(self.key);
        if rough_t.is_nan() {
            return [Point([f64::NAN; 3]); 2];
        } else if own.duration == 0.0 || self.interpolation == Interpolation::Step {
            return [if rough_t < 1.0 { a } else { b }, Point::ZERO];
        }
        let t = (elapsed / own.duration).clamp(0.0, 1.0);
        let [value, velocity] = match self.interpolation {
            Interpolation::Linear => [a + (b - a) * t, (b - a) * precise::rate(own.duration)],
            Interpolation::Hermite | Interpolation::GltfCubic => {
                precise::hermite([a, b], (self.velocities)(own.keys), t, own.duration)
            }
            _ => {
                let (steps, durations) =
                    ([self.step(before), b - a, self.step(after)], self.stencil.durations());
                precise::catmull_rom(
                    a,
                    steps,
                    durations,
                    t,
                    self.interpolation == Interpolation::Monotone,
                )
            }
        };
        let value = if t == 0.0 || t == 1.0 { [a, b][t as usize] } else { value };
        [value, if moving { velocity } else { Point::ZERO }]
    }

    fn step(&self, neighbour: Option<Neighbour>) -> Point {
        neighbour.map_or(Point::ZERO, |Neighbour { segment, .. }| {
            let [from, to] = segment.keys.map(self.key);
            to - from
        })
    }
}
