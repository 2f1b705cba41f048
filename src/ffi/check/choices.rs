//! Enumerations, which cross the boundary as integers.

use crate::ffi::*;

/// An enumeration whose C constants count up from 0.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];
}

pub fn choice<T: Choice>(value: u32) -> Result<T> {
    choose(value, T::ALL)
}

/// The entry that a C constant stands for.
pub fn choose<T: Copy>(value: u32, choices: &[T]) -> Result<T> {
    choices.get(value as usize).copied().ok_or(ErrorKind::UnknownChoice.into())
}

#[inline]
pub fn with(backend: qk_backend) -> Result<Kernels> {
    Ok(Kernels::new(choice(backend).map_err(|_| ErrorKind::UnknownBackend)?))
}
