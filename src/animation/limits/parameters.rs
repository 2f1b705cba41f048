//! The arrays of floats that models are stored as.

use crate::types::{try_collect, try_filled};
use crate::{ErrorKind, Result};
use alloc::vec::Vec;

/// Which model an array holds.
#[derive(Clone, Copy)]
pub struct Kind {
    /// The first float of the array: 1 for joint models, 2 for a blend space, 3 for eigenpostures.
    pub tag: u8,
    /// The second float of a new array. Layouts count from 1, and all earlier ones can be read.
    pub latest_layout: u8,
}

/// Starts an array with its kind, layout and `counts`, with room for `floats` more.
pub fn begin(kind: Kind, counts: &[usize], floats: usize) -> Result<Vec<f32>> {
    let mut parameters = try_filled(0.0, 2 + counts.len() + floats)?;
    parameters.clear();
    parameters.extend([f32::from(kind.tag), f32::from(kind.latest_layout)]);
    parameters.extend(counts.iter().map(|&count| count as f32));
    Ok(parameters)
}

pub fn copied(parameters: &[f32]) -> Result<Vec<f32>> {
    try_collect(parameters.iter().copied())
}

pub fn valid(holds: bool) -> Result<()> {
    ErrorKind::InvalidParameters.unless(holds)
}

/// Reads an array from the front, and checks what it reads. The field is the part not yet read.
pub struct Parser<'a>(pub &'a [f32]);

impl<'a> Parser<'a> {
    /// Checks that the array has this kind and a known layout.
    pub fn new(kind: Kind, parameters: &'a [f32]) -> Result<Self> {
        let mut parser = Self(parameters);
        let header = parser.take(2)?;
        let is_known = (1..=kind.latest_layout).any(|layout| header[1] == f32::from(layout));
        valid(header[0] == f32::from(kind.tag) && is_known)?;
        Ok(parser)
    }

    /// The next `count` floats, which must be finite.
    pub fn take(&mut self, count: usize) -> Result<&'a [f32]> {
        let (taken, rest) = self.0.split_at_checked(count).ok_or(ErrorKind::InvalidParameters)?;
        self.0 = rest;
        ErrorKind::NonFinite.unless(taken.iter().all(|value| value.is_finite()))?;
        Ok(taken)
    }

    /// The next float as a whole number. The caller must still compare it with its limit.
    pub fn count(&mut self) -> Result<usize> {
        let value = self.take(1)?[0];
        valid(value == value as u32 as f32).map(|()| value as usize)
    }
}
