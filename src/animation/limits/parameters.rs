//! The arrays of floats that models are stored as.

use crate::types::try_filled;
use crate::{ErrorKind, Quat, Result};

/// The first float of an array.
#[derive(Clone, Copy)]
pub enum Kind {
    JointModels = 1,
    BlendSpace = 2,
    Eigenpostures = 3,
}

impl Kind {
    /// The second float of a new array. Layouts count from 1, and every one is read.
    pub fn latest_layout(self) -> usize {
        match self {
            Self::JointModels => 2,
            Self::BlendSpace | Self::Eigenpostures => 1,
        }
    }
}

/// How far from 1 the squared length of a stored rotation may be.
const UNIT_TOLERANCE: f32 = 1e-4;

/// Starts an array with its kind, layout and `counts`, with room for `floats` more.
pub fn begin(kind: Kind, counts: &[usize], floats: usize) -> Result<Vec<f32>> {
    let mut parameters = try_filled(0.0, 2 + counts.len() + floats)?;
    parameters.clear();
    parameters.extend([f32::from(kind as u8), kind.latest_layout() as f32]);
    parameters.extend(counts.iter().map(|&count| count as f32));
    Ok(parameters)
}

pub fn copied(parameters: &[f32]) -> Result<Vec<f32>> {
    let mut copy = try_filled(0.0, parameters.len())?;
    copy.copy_from_slice(parameters);
    Ok(copy)
}

pub fn valid(holds: bool) -> Result<()> {
    ErrorKind::InvalidParameters.unless(holds)
}

/// Reads an array from the front, with checks.
pub struct Parser<'a>(&'a [f32]);

impl<'a> Parser<'a> {
    pub fn new(kind: Kind, parameters: &'a [f32]) -> Result<Self> {
        let mut parser = Self(parameters);
        let header = parser.take(2)?;
        let is_known = (1..=kind.latest_layout()).any(|layout| header[1] == layout as f32);
        valid(header[0] == f32::from(kind as u8) && is_known)?;
        Ok(parser)
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [f32]> {
        let (taken, rest) = self.0.split_at_checked(count).ok_or(ErrorKind::InvalidParameters)?;
        self.0 = rest;
        ErrorKind::NonFinite.unless(taken.iter().all(|value| value.is_finite()))?;
        Ok(taken)
    }

    /// As [`Self::take`], for values that are at most `largest` in size.
    pub fn bounded(&mut self, count: usize, largest: f32) -> Result<&'a [f32]> {
        let taken = self.take(count)?;
        valid(taken.iter().all(|value| value.abs() <= largest)).map(|()| taken)
    }

    /// A whole number, which the caller compares with its limit.
    pub fn count(&mut self) -> Result<usize> {
        let value = self.take(1)?[0];
        valid(value == value as u32 as f32).map(|()| value as usize)
    }

    pub fn rotations(&mut self, count: usize) -> Result<&'a [Quat]> {
        let rotations: &[Quat] = bytemuck::cast_slice(self.take(4 * count)?);
        let square = |q: &Quat| q.to_array().iter().map(|c| c * c).sum::<f32>();
        valid(rotations.iter().all(|q| (square(q) - 1.0).abs() <= UNIT_TOLERANCE))?;
        Ok(rotations)
    }

    pub fn finish(self) -> Result<()> {
        valid(self.0.is_empty())
    }
}
