//! Reading a track's keys from the caller's memory. They may be off unit length, or lost.

use super::precision::Precision;
use crate::kernel::curve::unit_key;
use crate::{Value, View};

/// A key of a track, which is not finite if it is lost. A rotation comes back at unit length.
#[inline(always)]
pub fn read_key<S: Precision, T: Value>(keys: &View<'_, T>, index: usize) -> S::Key {
    let (key, is_rotation) = (key_of::<S, T>(keys, index), T::COUNT == 4);
    if is_rotation { S::key(unit_key(S::quaternion(key))) } else { key }
}

#[inline]
pub fn is_lost<S: Precision, T: Value>(keys: &View<'_, T>, index: usize) -> bool {
    !S::is_finite_key(read_key::<S, T>(keys, index))
}

/// An element as it is stored, padded with zeros to four components. An index out of range gives
/// all zeros.
#[inline(always)]
pub fn key_of<S: Precision, T: Value>(values: &View<'_, T>, index: usize) -> S::Key {
    let mut key = [S::zero(); 4];
    if let Some(value) = values.get_f64(index) {
        for c in 0..T::COUNT {
            key[c] = S::nearest(value[c]);
        }
    }
    key.into()
}
