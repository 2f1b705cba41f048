//! Evaluating a clip's translations in `f64`, one joint at a time.

use crate::Interpolation;
use crate::kernel::Vector;
use crate::kernel::cubic::{self, Neighbours, Place};
use crate::track::{Moment, Neighbour, Stencil};

/// One segment of a track whose positions are doubles.
pub struct PreciseSegment<'a> {
    pub interpolation: Interpolation,
    pub stencil: &'a Stencil,
    pub key: &'a dyn Fn(usize) -> Vector<f64>,
    /// For the Hermite and glTF cubics: given the indices of two keys, the velocity that leaves the
    /// first and the one that arrives at the second.
    pub velocities: &'a dyn Fn([usize; 2]) -> [Vector<f64>; 2],
}

impl PreciseSegment<'_> {
    /// The position and the velocity at a moment, which is `elapsed` after the segment starts.
    pub fn at(&self, Moment { t: rough_t, moving, .. }: Moment, elapsed: f64) -> [Vector<f64>; 2] {
        let &Stencil { before, own, after } = self.stencil;
        let [a, b] = own.keys.map(self.key);
        if rough_t.is_nan() {
            return [Vector::from_array([f64::NAN; 3]); 2];
        } else if own.duration == 0.0 || self.interpolation == Interpolation::Step {
            return [if rough_t < 1.0 { a } else { b }, Vector::zero()];
        }
        let t = (elapsed / own.duration).clamp(0.0, 1.0);
        let place = Place { t, duration: own.duration, wants_velocity: true };
        let (value, velocity) = match self.interpolation {
            Interpolation::Linear => cubic::linear_position([a, b], place),
            Interpolation::Hermite | Interpolation::GltfCubic => {
                cubic::hermite_position([a, b], (self.velocities)(own.keys), place)
            }
            _ => {
                let steps = [self.step(before), b - a, self.step(after)];
                let [earlier, own, later] = self.stencil.durations();
                let neighbours = Neighbours::uneven(earlier, own, later);
                let shape = match self.interpolation {
                    Interpolation::Monotone => neighbours.monotone_vectors(steps),
                    _ => neighbours.vectors(steps),
                };
                cubic::position(a, shape, place)
            }
        };
        let value = if t == 0.0 || t == 1.0 { [a, b][t as usize] } else { value };
        [value, if moving { velocity } else { Vector::zero() }]
    }

    fn step(&self, neighbour: Option<Neighbour>) -> Vector<f64> {
        neighbour.map_or(Vector::zero(), |Neighbour { segment, .. }| {
            let [from, to] = segment.keys.map(self.key);
            to - from
        })
    }
}
