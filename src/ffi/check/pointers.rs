//! From C pointers to references and slices.

use crate::{ErrorKind, Result};

#[inline]
fn check<T>(pointer: *const T) -> Result<()> {
    ErrorKind::NullPointer.unless(!pointer.is_null())?;
    ErrorKind::Misaligned.unless(pointer.is_aligned())
}

#[inline]
pub fn check_slice<T>(first: *const T, len: usize) -> Result<()> {
    check(first)?;
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    ErrorKind::SizeOverflow
        .unless(bytes.and_then(|bytes| first.addr().checked_add(bytes)).is_some())
}

/// # Safety
/// `pointer` keeps the [pointer contract](crate::ffi) for `'a`.
#[inline]
pub unsafe fn required<'a, T>(pointer: *const T) -> Result<&'a T> {
    check(pointer)?;
    // SAFETY: the pointer is aligned and not null, and by the pointer contract it is valid.
    Ok(unsafe { &*pointer })
}

/// # Safety
/// `pointer` keeps the [pointer contract](crate::ffi) of an output for `'a`. No view that could
/// overlap it is used while the reference is held.
#[inline]
pub unsafe fn required_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T> {
    check(pointer)?;
    // SAFETY: the pointer is aligned and not null, and by the pointer contract it is valid.
    Ok(unsafe { &mut *pointer })
}

/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for `len` values and for `'a`.
#[inline]
pub unsafe fn slice<'a, T>(first: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_slice(first, len)?;
    // SAFETY: the pointer and the size were checked, and by the pointer contract they are valid.
    Ok(unsafe { core::slice::from_raw_parts(first, len) })
}
