//! Scratch memory.
//!
//! A C call needs more of it than its Rust method does. The extra bytes, at the front, hold the
//! layers, aims and limbs after they are converted to their Rust types.

use crate::crowd::{Layer, scratch_size};
use crate::ffi::*;
use crate::ik::{Aim, Limb};
use core::mem::MaybeUninit;

/// The most limbs in one call of qk_animate.
pub const QK_MAX_LIMBS: u32 = 32;
/// The most aims in one call of qk_animate.
pub const QK_MAX_AIMS: u32 = 6;
/// The most limbs in a qk_legs. They do not count towards QK_MAX_LIMBS.
pub const QK_MAX_LEGS: u32 = 8;

/// The bytes for `count` values, with slack to align the first.
#[inline]
const fn room_for<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>()).saturating_add(align_of::<T>())
}

/// The bytes for the most legs that a call can have, once they are converted.
pub(crate) const ROOM_FOR_LEGS: usize = room_for::<Limb<'_>>(QK_MAX_LEGS as usize);

/// The bytes for this many converted layers, and for the most aims, limbs and legs that a call can
/// have.
#[inline]
pub(crate) const fn conversion_size(layers: usize) -> usize {
    let aims = room_for::<Aim<'_>>(QK_MAX_AIMS as usize);
    let limbs = room_for::<Limb<'_>>(QK_MAX_LIMBS as usize);
    room_for::<Layer<'_>>(layers).saturating_add(aims + limbs + ROOM_FOR_LEGS)
}

/// The bytes of scratch memory that any call needs for this many joints and layers, however many
/// characters there are. Pass 0 layers for a call that takes none. The memory may have any
/// alignment and contents. Calls that run at the same time each need their own.
#[unsafe(no_mangle)]
pub extern "C" fn qk_scratch_size(joint_count: usize, layer_count: usize) -> usize {
    whole_size(joint_count, layer_count)
}

/// What [`qk_scratch_size`] returns. An export is never inlined, and every frame needs this.
#[inline(always)]
const fn whole_size(joints: usize, layers: usize) -> usize {
    scratch_size(joints, layers).saturating_add(conversion_size(layers))
}

/// # Safety
/// `scratch` keeps the [pointer contract](crate::ffi) of an output of `size` bytes for `'a`, and no
/// other argument overlaps it.
#[inline]
pub(crate) unsafe fn checked_scratch<'a>(
    scratch: *mut c_void,
    size: usize,
    joints: usize,
    layers: usize,
) -> Result<&'a mut [u8]> {
    ErrorKind::ScratchTooSmall.unless(size >= whole_size(joints, layers))?;
    // SAFETY: by the pointer contract, the memory is writable and this call's alone.
    unsafe { slice_mut(scratch.cast(), size) }
}

/// Takes room for `count` values from the front of `scratch`, and has `convert` build each in place.
///
/// `convert` returns the reference that [`MaybeUninit::write`] gave it. Safe code can only get a
/// `&mut T` to a slot by initialising it, so comparing the addresses proves that it did.
///
/// # Safety
/// The bytes that are taken are not read as `u8` again until they have been overwritten, because
/// the padding of a `T` leaves some of them uninitialised.
#[inline(always)]
pub(crate) unsafe fn convert_into<'a, T: Copy>(
    scratch: &mut &'a mut [u8],
    count: usize,
    convert: impl Fn(usize, &mut MaybeUninit<T>) -> Result<&mut T>,
) -> Result<&'a [T]> {
    let room = scratch.split_off_mut(..room_for::<T>(count)).ok_or(ErrorKind::ScratchTooSmall)?;
    let skip = room.as_ptr().addr().wrapping_neg() % align_of::<T>();
    let first = room[skip..].as_mut_ptr().cast::<T>();
    for index in 0..count {
        let slot = first.wrapping_add(index);
        // SAFETY: the room is aligned for `T`, holds `count` of them, and is borrowed exclusively.
        let written = convert(index, unsafe { &mut *slot.cast() })?;
        ErrorKind::Internal.unless(core::ptr::eq(written, slot))?;
    }
    // SAFETY: every slot was initialised above, and nothing else can reach the room during `'a`.
    Ok(unsafe { core::slice::from_raw_parts(first, count) })
}
