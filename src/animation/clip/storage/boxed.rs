//! A box whose allocation fails with an error, where the standard library's would abort.

use crate::{ErrorKind, Result};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Deref;

#[derive(Clone)]
pub struct Boxed<T>(Box<[T; 1]>);

impl<T> Boxed<T> {
    pub fn new(value: T) -> Result<Self> {
        let mut one = Vec::new();
        one.try_reserve_exact(1).map_err(|_| ErrorKind::OutOfMemory)?;
        one.push(value);
        Ok(Self(one.try_into().map_err(|_| ErrorKind::Internal)?))
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0[0]
    }
}
