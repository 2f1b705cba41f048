//! Plain pointers.

use crate::{ErrorKind, Result};

#[inline]
fn check<T>(pointer: *const T) -> Result<()> {
    ErrorKind::NullPointer.unless(!pointer.is_null())?;
    ErrorKind::Misaligned.unless(pointer.is_aligned())
}

#[inline]
fn check_slice<T>(first: *const T, len: usize) -> Result<()> {
    check(first)?;
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    ErrorKind::SizeOverflow
        .unless(bytes.and_then(|bytes| first.addr().checked_add(bytes)).is_some())
}

#[inline]
pub unsafe fn required<'a, T>(pointer: *const T) -> Result<&'a T> {
    check(pointer)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { &*pointer })
}

/// The reference must not be held while a view that could overlap it is used.
#[inline]
pub unsafe fn required_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T> {
    check(pointer)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { &mut *pointer })
}

#[inline]
pub unsafe fn slice<'a, T>(first: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_slice(first, len)?;
    // SAFETY: pointer and size were checked, and the caller vouches for the rest.
    Ok(unsafe { core::slice::from_raw_parts(first, len) })
}

#[inline]
pub unsafe fn slice_mut<'a, T>(first: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_slice(first, len)?;
    // SAFETY: pointer and size were checked, and the caller vouches for the rest.
    Ok(unsafe { core::slice::from_raw_parts_mut(first, len) })
}

/// A handle that may be null.
#[inline]
pub unsafe fn optional_handle<'a, T>(handle: *const T) -> Result<Option<&'a T>> {
    // SAFETY: the caller vouches for the handle.
    if handle.is_null() { Ok(None) } else { unsafe { required(handle) }.map(Some) }
}
