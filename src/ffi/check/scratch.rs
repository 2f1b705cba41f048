//! Scratch memory.
//!
//! Here it also holds the Rust forms of the layers, aims and limbs.

use crate::crowd::{Layer, scratch_size};
use crate::ffi::*;
use crate::ik::{Aim, Limb};
use core::mem::MaybeUninit;

/// The most limbs in one call of qk_animate.
pub const QK_MAX_LIMBS: u32 = 32;
/// The most aims in one call of qk_animate.
pub const QK_MAX_AIMS: u32 = 6;

#[inline]
const fn room_for<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>()).saturating_add(align_of::<T>())
}

/// The bytes that the Rust forms of so many layers, and of any aims and limbs, take.
pub(crate) const fn conversion_size(layers: usize) -> usize {
    let aims = room_for::<Aim<'_>>(QK_MAX_AIMS as usize);
    room_for::<Layer<'_>>(layers).saturating_add(aims + room_for::<Limb<'_>>(QK_MAX_LIMBS as usize))
}

/// The bytes of scratch memory that any call needs for this many joints and layers (0 for a call
/// that takes none), however many characters there are. It may have any alignment and contents.
/// Each thread needs its own.
#[unsafe(no_mangle)]
pub extern "C" fn qk_scratch_size(joint_count: usize, layer_count: usize) -> usize {
    scratch_size(joint_count, layer_count).saturating_add(conversion_size(layer_count))
}

#[inline]
pub(crate) unsafe fn checked_scratch<'a>(
    scratch: *mut c_void,
    size: usize,
    joints: usize,
    layers: usize,
) -> Result<&'a mut [u8]> {
    ErrorKind::ScratchTooSmall.unless(size >= qk_scratch_size(joints, layers))?;
    // SAFETY: the caller vouches for the memory.
    unsafe { slice_mut(scratch.cast(), size) }
}

/// Takes room for `count` values from the front of `scratch`, and has `convert` write each.
#[inline(always)]
pub(crate) fn convert_into<'a, T: Copy>(
    scratch: &mut &'a mut [u8],
    count: usize,
    convert: impl Fn(usize, &mut MaybeUninit<T>) -> Result<&mut T>,
) -> Result<&'a [T]> {
    let room = scratch.split_off_mut(..room_for::<T>(count)).ok_or(ErrorKind::ScratchTooSmall)?;
    let skip = room.as_ptr().addr().wrapping_neg() % align_of::<T>();
    let first = room[skip..].as_mut_ptr().cast::<T>();
    for index in 0..count {
        // SAFETY: the room is aligned, and holds `count` values.
        convert(index, unsafe { &mut *first.add(index).cast() })?;
    }
    // SAFETY: all of them were just written, and nothing else has the room.
    Ok(unsafe { core::slice::from_raw_parts(first, count) })
}
