//! Enumerations, which cross the boundary as integers.

use crate::ffi::*;

/// An enumeration whose C constants count up from 0.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];
}

#[inline(always)]
pub fn choice<T: Choice>(value: u32) -> Result<T> {
    choose(value, T::ALL)
}

/// The entry that a C constant stands for.
#[inline(always)]
pub fn choose<T: Copy>(value: u32, choices: &[T]) -> Result<T> {
    choices.get(value as usize).copied().ok_or(ErrorKind::UnknownChoice.into())
}

#[inline(always)]
pub fn with(backend: qk_backend) -> Result<Kernels> {
    /// Unlike a `Result`, this comes back in a register.
    #[inline(never)]
    fn known(backend: qk_backend) -> Option<Kernels> {
        choice(backend).ok().map(Kernels::new)
    }
    known(backend).ok_or(ErrorKind::UnknownBackend.into())
}
