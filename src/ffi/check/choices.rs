//! Enumerations, which cross the boundary as integers.

use crate::{ErrorKind, Result};

/// An enumeration whose C constants count up from 0.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];
}

/// The variant that a C constant stands for.
#[inline(always)]
pub fn choice<T: Choice>(value: u32) -> Result<T> {
    choose(value, T::ALL)
}

/// The entry of `choices` at the index `value`, which is a C constant.
#[inline(always)]
pub fn choose<T: Copy>(value: u32, choices: &[T]) -> Result<T> {
    choices.get(value as usize).copied().ok_or(ErrorKind::UnknownChoice.into())
}
