//! Plain pointers, and structs that may grow. The unsafe functions here need the contract of
//! every export.

use crate::{ErrorKind, Output, Result, Value, ViewMut};

fn check<T>(pointer: *const T) -> Result<()> {
    ErrorKind::NullPointer.unless(!pointer.is_null())?;
    ErrorKind::Misaligned.unless(pointer.is_aligned())
}

fn check_slice<T>(first: *const T, len: usize) -> Result<()> {
    check(first)?;
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    ErrorKind::SizeOverflow
        .unless(bytes.and_then(|bytes| first.addr().checked_add(bytes)).is_some())
}

pub unsafe fn required<'a, T>(pointer: *const T) -> Result<&'a T> {
    check(pointer)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { &*pointer })
}

/// The reference must not be held while a view that could overlap it is used.
pub unsafe fn required_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T> {
    check(pointer)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { &mut *pointer })
}

pub unsafe fn slice<'a, T>(first: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_slice(first, len)?;
    // SAFETY: pointer and size were checked, and the caller vouches for the rest.
    Ok(unsafe { core::slice::from_raw_parts(first, len) })
}

pub unsafe fn slice_mut<'a, T>(first: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_slice(first, len)?;
    // SAFETY: pointer and size were checked, and the caller vouches for the rest.
    Ok(unsafe { core::slice::from_raw_parts_mut(first, len) })
}

/// An optional output as the Rust API takes it.
pub fn optional<'a, T: Value>(
    view: &'a mut Option<ViewMut<'_, T>>,
) -> Option<&'a mut dyn Output<T>> {
    view.as_mut().map(|view| view as &mut dyn Output<T>)
}

/// An option or info struct, to which later versions may append fields. Only the bytes that the
/// caller's version has are read or written, so it must not end in padding.
///
/// # Safety
/// It is `repr(C)`, starts with a `u32` that holds its size, and is valid with any bits.
pub unsafe trait Growable: Copy + Default {}

const SIZE_FIELD: usize = size_of::<u32>();

/// The bytes after the size field that both the caller and the library know.
fn shared_bytes<T: Growable>(size: u32) -> Result<usize> {
    ErrorKind::StructSize.unless(size > 0 && size.is_multiple_of(4))?;
    Ok((size as usize).min(size_of::<T>()) - SIZE_FIELD)
}

/// The caller's options, with defaults for null and for the fields that it does not know.
pub unsafe fn read_options<T: Growable>(pointer: *const T) -> Result<T> {
    let mut options = T::default();
    if !pointer.is_null() {
        // SAFETY: the caller's struct starts with its size and is that long; any bits are valid.
        unsafe {
            let bytes = shared_bytes::<T>(*required(pointer.cast::<u32>())?)?;
            let fields = (&raw mut options).cast::<u8>().add(SIZE_FIELD);
            fields.copy_from_nonoverlapping(pointer.cast::<u8>().add(SIZE_FIELD), bytes);
        }
    }
    Ok(options)
}

/// The body of every `qk_*_options_init`.
pub unsafe fn init_options<T: Growable>(pointer: *mut T, size: u32) -> Result<()> {
    shared_bytes::<T>(size)?;
    // SAFETY: the caller's struct starts with its size, and is that long.
    unsafe {
        *required_mut(pointer.cast::<u32>())? = size;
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
    pub unsafe fn new(pointer: *mut T) -> Result<Self> {
        if pointer.is_null() {
            return Ok(Self { pointer, bytes: 0 });
        }
        // SAFETY: the caller's struct starts with its size.
        let size = unsafe { *required(pointer.cast::<u32>())? };
        Ok(Self { pointer, bytes: shared_bytes::<T>(size)? })
    }

    /// Writes all but the size field.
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
