//! Rows of plain structs in the caller's memory.

use crate::{ErrorKind, Result};
use core::cell::Cell;
use core::marker::PhantomData;

/// Rows of adjacent `T`s to read and write, with anything between the rows.
#[derive(Clone, Copy)]
pub struct RecordRows<'a, T> {
    first: *mut T,
    stride: usize,
    rows: usize,
    columns: usize,
    memory: PhantomData<&'a Cell<T>>,
}

impl<'a, T: Copy> RecordRows<'a, T> {
    #[inline]
    pub fn new<const N: usize>(rows: &'a mut [[T; N]]) -> Self {
        let (first, stride) = (rows.as_mut_ptr().cast(), size_of::<[T; N]>());
        Self { first, stride, rows: rows.len(), columns: N, memory: PhantomData }
    }

    /// A view of `rows` rows of `columns` values, with rows `stride` bytes apart. A null or
    /// misaligned pointer, a size that overflows, or rows that overlap are errors.
    ///
    /// # Safety
    /// Unless it returns an error, the rows must be readable and writable for `'a`, and no other
    /// thread may use them. Any bit pattern must be a valid `T`.
    pub unsafe fn strided(
        first: *mut T,
        stride: usize,
        rows: usize,
        columns: usize,
    ) -> Result<Self> {
        if rows > 0 && columns > 0 {
            ErrorKind::NullPointer.unless(!first.is_null())?;
            ErrorKind::Misaligned
                .unless((first.addr() | stride).is_multiple_of(align_of::<T>()))?;
            let row = columns.checked_mul(size_of::<T>()).ok_or(ErrorKind::SizeOverflow)?;
            let reach = (rows - 1).checked_mul(stride).and_then(|last| last.checked_add(row));
            let reach = crate::view::within_address_space(reach)?;
            ErrorKind::SizeOverflow.unless(first.addr().checked_add(reach).is_some())?;
            ErrorKind::OverlappingOutput.unless(rows == 1 || stride >= row)?;
        }
        Ok(Self { first, stride, rows, columns, memory: PhantomData })
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row, or an empty slice beyond the last.
    #[inline]
    pub fn row(&self, index: usize) -> &'a [Cell<T>] {
        if index >= self.rows || self.columns == 0 {
            return &[];
        }
        debug_assert!(self.first.wrapping_byte_add(index * self.stride).is_aligned());
        // SAFETY: `index` is below `rows`, and both constructors guarantee `columns` aligned values
        // in each row for `'a`. They are cells, so other views of the same memory may exist.
        unsafe {
            core::slice::from_raw_parts(
                self.first.byte_add(index * self.stride).cast(),
                self.columns,
            )
        }
    }
}
