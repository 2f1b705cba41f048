//! Structs that may grow.
//!
//! Options and info structs start with their own size, so that a later version can append fields.
//! A caller that was compiled against an older header passes a shorter struct, and one compiled
//! against a newer header passes a longer one. Only the bytes that both sides know are copied.

use super::pointers::{required, slice};
use crate::{ErrorKind, Result};

/// An option or info struct, to which later versions may append fields. Only the bytes that the
/// caller's version has are read or written, so it must not end in padding.
///
/// # Safety
/// The type is `repr(C)`, starts with a `u32` that holds its size, and is valid with any bits.
pub unsafe trait Growable: Copy + Default {}

const SIZE_FIELD: usize = size_of::<u32>();
/// No version's struct is larger, so a larger size is one that was never set.
const MAX_SIZE: u32 = 4096;

/// The number of bytes after the size field that both the caller and the library know. A size must
/// be a multiple of the struct's alignment, so that it cannot end inside a pointer.
#[inline]
fn shared_bytes<T: Growable>(size: u32) -> Result<usize> {
    ErrorKind::StructSize.unless(
        (1..=MAX_SIZE).contains(&size) && (size as usize).is_multiple_of(align_of::<T>()),
    )?;
    Ok((size as usize).min(size_of::<T>()) - SIZE_FIELD)
}

/// A copy of the caller's options. A null pointer gives the defaults, and so do fields that the
/// caller's version lacks. Fields that the library does not know must be zero, since it would
/// otherwise ignore a request.
///
/// # Safety
/// `pointer` keeps the [pointer contract](crate::ffi): it is null, or readable for as many bytes as
/// its size field says.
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

/// The body of every `qk_*_options_init`.
///
/// # Safety
/// `pointer` is null, or is writable for `size` bytes.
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

/// Where to write an info struct, which may be null. It is checked before the call does anything,
/// so that a bad pointer is reported before any output is written.
pub struct Report<T> {
    pointer: *mut T,
    bytes: usize,
}

impl<T: Growable> Report<T> {
    /// # Safety
    /// `pointer` keeps the [pointer contract](crate::ffi): it is null, or writable for as many
    /// bytes as its size field says, until the report is written.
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

/// Declares structs to be [`Growable`].
macro_rules! growable {
    ($($name:ty),*) => {$(
        // SAFETY: each such struct is `repr(C)`, starts with its size, and holds only numbers and
        // raw pointers.
        unsafe impl Growable for $name {}
    )*};
}
pub(crate) use growable;
