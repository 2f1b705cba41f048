//! Structs and arrays that calls take by pointer.

use crate::ffi::*;
use crate::simd::cold_path;
use alloc::vec::Vec;

/// Reads a struct that every frame passes. One of the library's own version is borrowed where it
/// lies, and any other is converted into `copy`.
///
/// # Safety
/// `pointer` keeps the [pointer contract](crate::ffi). No output is written while the reference is
/// held, since an output could overlap the struct.
#[inline(always)]
pub unsafe fn borrow_struct<T: Growable>(pointer: *const T, copy: &mut Option<T>) -> Result<&T> {
    // SAFETY: the caller's struct starts with its size and is that long; any bits are valid.
    unsafe {
        if *required(pointer.cast::<u32>())? as usize == size_of::<T>() && pointer.is_aligned() {
            return Ok(&*pointer);
        }
        cold_path();
        Ok(copy.insert(read_options(pointer)?))
    }
}

/// A copy of a struct that may grow, and must not be null.
///
/// # Safety
/// `pointer` keeps the [pointer contract](crate::ffi): it is null, or readable for as many bytes as
/// its size field says.
#[inline]
pub unsafe fn read_struct<T: Growable>(pointer: *const T) -> Result<T> {
    let copy = &mut None;
    // SAFETY: the struct keeps the pointer contract, and is copied before any output is written.
    unsafe { borrow_struct(pointer, copy) }.copied()
}

/// The address of item `index` in an array of structs that may grow. The first one's size field
/// gives the stride, and the item's must equal it.
///
/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for more than `index` structs.
#[inline(always)]
pub unsafe fn item<T: Growable>(first: *const T, index: usize) -> Result<*const T> {
    // SAFETY: by the pointer contract the array has this item, and each starts with its size.
    unsafe {
        let size = *required(first.cast::<u32>())?;
        let item = first
            .wrapping_byte_add(index.checked_mul(size as usize).ok_or(ErrorKind::SizeOverflow)?);
        ErrorKind::StructSize.unless(*required(item.cast::<u32>())? == size)?;
        Ok(item)
    }
}

/// The address of item `index` among structs that may grow, and are `stride` bytes apart.
///
/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for more than `index` such structs.
#[inline(always)]
pub unsafe fn spaced_item<T: Growable>(
    first: *const T,
    stride: usize,
    index: usize,
) -> Result<*const T> {
    // SAFETY: by the pointer contract, the first struct is null or starts with its size.
    let size = unsafe { *required(first.cast::<u32>())? };
    ErrorKind::StructSize.unless(size as usize <= stride)?;
    Ok(first.wrapping_byte_add(index.checked_mul(stride).ok_or(ErrorKind::SizeOverflow)?))
}

/// A copy of item `index` in an array of structs that may grow.
///
/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for more than `index` structs.
pub unsafe fn read_item<T: Growable>(first: *const T, index: usize) -> Result<T> {
    // SAFETY: by the pointer contract, the array has an item at `index`.
    unsafe { read_options(item(first, index)?) }
}

/// Reads an array of structs that may grow, and converts each. An error names the item's index.
///
/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for `count` structs.
pub unsafe fn convert_items<T: Growable, U>(
    first: *const T,
    count: usize,
    convert: impl Fn(T) -> Result<U>,
) -> Result<Vec<U>> {
    let mut converted = Vec::new();
    converted.try_reserve_exact(count).map_err(|_| ErrorKind::OutOfMemory)?;
    for index in 0..count {
        // SAFETY: by the pointer contract, the array has an item at `index`.
        let item = unsafe { read_item(first, index) }.and_then(&convert);
        converted.push(item.map_err(|error| error.kind().at(index))?);
    }
    Ok(converted)
}

/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) of an output of `len` values for `'a`. Nothing
/// else uses that memory while the slice is held.
#[inline]
pub unsafe fn slice_mut<'a, T>(first: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_slice(first, len)?;
    // SAFETY: the pointer and the size were checked, and by the pointer contract they are valid.
    Ok(unsafe { core::slice::from_raw_parts_mut(first, len) })
}
