//! The checks that only the parameters of learned models need.

use crate::animation::limits::parameters::{Parser, valid};
use crate::{Quat, Result};

/// How far from 1 the squared length of a stored rotation may be.
const UNIT_TOLERANCE: f32 = 1e-4;

impl<'a> Parser<'a> {
    /// The next `count` floats, whose magnitudes must be at most `largest`.
    pub fn bounded(&mut self, count: usize, largest: f32) -> Result<&'a [f32]> {
        let taken = self.take(count)?;
        valid(taken.iter().all(|value| value.abs() <= largest)).map(|()| taken)
    }

    /// The next `count` quaternions, which must have unit length.
    pub fn rotations(&mut self, count: usize) -> Result<&'a [Quat]> {
        let rotations: &[Quat] = bytemuck::cast_slice(self.take(4 * count)?);
        let square = |q: &Quat| q.to_array().iter().map(|c| c * c).sum::<f32>();
        valid(rotations.iter().all(|q| (square(q) - 1.0).abs() <= UNIT_TOLERANCE))?;
        Ok(rotations)
    }

    /// Checks that nothing is left over.
    pub fn finish(self) -> Result<()> {
        valid(self.0.is_empty())
    }
}
