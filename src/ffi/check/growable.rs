//! Structs that may grow.

use super::pointers::{required, slice};
use crate::simd::cold_path;
use crate::{ErrorKind, Result};

/// An option or info struct, to which later versions may append fields. Only the bytes that the
/// caller's version has are read or written, so it must not end in padding.
///
/// # Safety
/// It is `repr(C)`, starts with a `u32` that holds its size, and is valid with any bits.
pub unsafe trait Growable: Copy + Default {}

const SIZE_FIELD: usize = size_of::<u32>();
/// No version's struct is larger, so a larger size is one that was never set.
const MAX_SIZE: u32 = 4096;

/// The bytes after the size field that both the caller and the library know. No pointer is cut.
#[inline]
fn shared_bytes<T: Growable>(size: u32) -> Result<usize> {
    ErrorKind::StructSize.unless(
        (1..=MAX_SIZE).contains(&size) && (size as usize).is_multiple_of(align_of::<T>()),
    )?;
    Ok((size as usize).min(size_of::<T>()) - SIZE_FIELD)
}

/// The caller's options, with defaults for null and for the fields that it does not know. Fields
/// that the library does not know must be zero, since it would otherwise ignore a request.
#[inline(never)]
pub unsafe fn read_options<T: Growable>(pointer: *const T) -> Result<T> {
    let mut options = T::default();
    if !pointer.is_null() {
        // SAFETY: the caller's struct starts with its size and is that long; any bits are valid.
        unsafe {
            let size = *required(pointer.cast::<u32>())?;
            let bytes = shared_bytes::<T>(size)?;
            let known = SIZE_FIELD + bytes;
            let unknown = slice(pointer.cast::<u8>().add(known), size as usize - known)?;
            ErrorKind::StructSize.unless(unknown.iter().all(|&byte| byte == 0))?;
            let fields = (&raw mut options).cast::<u8>().add(SIZE_FIELD);
            fields.copy_from_nonoverlapping(pointer.cast::<u8>().add(SIZE_FIELD), bytes);
        }
    }
    Ok(options)
}

/// [`read_struct`] for what every frame passes: a struct of this version is not copied. The
/// reference must not be held while an output is written.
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

/// The body of every `qk_*_options_init`.
pub unsafe fn init_options<T: Growable>(pointer: *mut T, size: u32) -> Result<()> {
    shared_bytes::<T>(size)?;
    // SAFETY: the caller's struct starts with its size, and is that long.
    unsafe {
        required(pointer.cast::<u32>())?;
        pointer.cast::<u8>().write_bytes(0, size as usize);
        pointer.cast::<u32>().write(size);
        Report::new(pointer)?.write(T::default());
    }
    Ok(())
}

/// An info struct that may be null, checked before the call does anything.
pub struct Report<T> {
    pointer: *mut T,
    bytes: usize,
}

impl<T: Growable> Report<T> {
    #[inline(always)]
    pub unsafe fn new(pointer: *mut T) -> Result<Self> {
        if pointer.is_null() {
            return Ok(Self { pointer, bytes: 0 });
        }
        // SAFETY: the caller's struct starts with its size.
        let size = unsafe { *required(pointer.cast::<u32>())? };
        Ok(Self { pointer, bytes: shared_bytes::<T>(size)? })
    }

    /// Writes all but the size field.
    #[inline(always)]
    pub fn write(self, info: T) {
        if self.bytes > 0 {
            // SAFETY: both structs have this many bytes after the size, as `new` found.
            unsafe {
                let fields = (&raw const info).cast::<u8>().add(SIZE_FIELD);
                self.pointer
                    .cast::<u8>()
                    .add(SIZE_FIELD)
                    .copy_from_nonoverlapping(fields, self.bytes);
            }
        }
    }
}

/// A struct that may grow, and is not optional.
#[inline]
pub unsafe fn read_struct<T: Growable>(pointer: *const T) -> Result<T> {
    let copy = &mut None;
    // SAFETY: the caller vouches for the struct.
    unsafe { borrow_struct(pointer, copy) }.copied()
}

/// Item `index` of an array of structs that may grow: their size is the first one's size field.
#[inline(always)]
pub unsafe fn item<T: Growable>(first: *const T, index: usize) -> Result<*const T> {
    // SAFETY: the caller vouches for that many structs, each of which starts with its size.
    unsafe {
        let size = *required(first.cast::<u32>())?;
        let item = first
            .wrapping_byte_add(index.checked_mul(size as usize).ok_or(ErrorKind::SizeOverflow)?);
        ErrorKind::StructSize.unless(*required(item.cast::<u32>())? == size)?;
        Ok(item)
    }
}

pub unsafe fn read_item<T: Growable>(first: *const T, index: usize) -> Result<T> {
    // SAFETY: the caller vouches for that many structs.
    unsafe { read_options(item(first, index)?) }
}

/// Declares structs to be [`Growable`].
macro_rules! growable {
    ($($name:ty),*) => {$(
        // SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
        unsafe impl Growable for $name {}
    )*};
}
pub(crate) use growable;
