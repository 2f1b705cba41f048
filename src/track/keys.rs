//! Reading a track's keys from the caller's memory. They may be off unit length, or lost.

use super::Key;
use crate::kernel::curve::unit_key;
use crate::view::Components;
use crate::{Quat, Value, View};

/// A key of a track, which is not finite if it is lost. A rotation comes back at unit length.
#[inline(always)]
pub fn read_key<T: Value>(keys: &View<'_, T>, index: usize) -> Key {
    let (key, is_rotation) = (key_of(keys, index), T::COUNT == 4);
    if is_rotation { Quat::from_first(unit_key(key.broadcast::<f32>())) } else { key }
}

#[inline]
pub fn is_lost<T: Value>(keys: &View<'_, T>, index: usize) -> bool {
    !read_key(keys, index).all_finite()
}

/// An element as it is stored, padded with zeros to four components. An index out of range gives
/// all zeros.
#[inline(always)]
pub fn key_of<T: Value>(values: &View<'_, T>, index: usize) -> Key {
    let mut key = [0.0; 4];
    if let Some(value) = values.get(index) {
        #[allow(clippy::manual_memcpy, reason = "`copy_from_slice` would be a call")]
        for c in 0..T::COUNT {
            key[c] = value.floats()[c];
        }
    }
    key.into()
}
