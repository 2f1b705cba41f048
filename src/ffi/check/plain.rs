//! From plain pointers to views. The layout is a constant here, so the checks that follow, and the
//! choice of a loop, cost next to nothing.

use super::bounds::{self, Extent};
use crate::simd::{BLOCK, cold_path};
use crate::view::{FLOAT, Raw, Spacing};
use crate::{Result, Value, View, ViewMut};

/// The memory behind a plain-pointer argument, before it is checked.
pub(crate) struct Plain<T: Value> {
    pointers: T::Array<*mut u8>,
    spacing: Spacing,
    /// Whether each component has a pointer of its own, which has to be checked too.
    is_arrays: bool,
}

impl<T: Value> Plain<T> {
    /// Values that are back to back.
    #[inline(always)]
    pub(crate) fn packed(first: *const f32) -> Self {
        Self::in_blocks_of(1, first)
    }

    /// Blocks of eight values that are back to back.
    #[inline(always)]
    pub(crate) fn blocks(first: *const f32) -> Self {
        Self::in_blocks_of(BLOCK, first)
    }

    #[inline(always)]
    fn in_blocks_of(lanes: usize, first: *const f32) -> Self {
        let mut pointers = T::repeat(core::ptr::null_mut());
        for c in 0..T::COUNT {
            pointers[c] = first.wrapping_add(c * lanes).cast_mut().cast();
        }
        let spacing = Spacing { stride: T::COUNT * lanes * FLOAT, lanes, double: false };
        Self { pointers, spacing, is_arrays: false }
    }

    /// An array for each component. A null list gives null arrays, which are refused later.
    ///
    /// # Safety
    /// `arrays` is null, or is readable for a pointer for each component.
    #[inline(always)]
    pub(crate) unsafe fn arrays(arrays: *const *const f32) -> Self {
        let mut pointers = T::repeat(core::ptr::null_mut());
        if !arrays.is_null() {
            for c in 0..T::COUNT {
                // SAFETY: the list is not null, so the caller guarantees this pointer of it.
                pointers[c] = unsafe { arrays.add(c).read_unaligned() }.cast_mut().cast();
            }
        }
        Self {
            pointers,
            spacing: Spacing { stride: FLOAT, lanes: 1, double: false },
            is_arrays: true,
        }
    }

    /// A quick test passes the usual arguments. The full one then finds what is wrong with any other.
    #[inline(always)]
    fn checked(self, count: usize, is_output: bool) -> Result<Raw<T>> {
        let Self { pointers, spacing, is_arrays } = self;
        let extent = Extent { rows: 1, columns: count, outer_stride: 0 };
        let is_usual = bounds::is_modest(pointers[0], spacing.stride, extent)
            && (!is_arrays || bounds::are_arrays(pointers.as_ref(), extent, is_output));
        if !is_usual {
            cold_path();
            check_fully({ pointers }.as_ref(), spacing.stride, spacing.lanes, count, is_output)?;
        }
        Ok(Raw::new(pointers, spacing, count))
    }

    /// # Safety
    /// The memory is readable for `count` values, at least one, during the call.
    #[inline(always)]
    pub(crate) unsafe fn view<'a>(self, count: usize) -> Result<View<'a, T>> {
        // SAFETY: the caller guarantees the memory, and its alignment and size were checked.
        Ok(unsafe { View::from_raw(self.checked(count, false)?) })
    }

    /// # Safety
    /// The memory is writable for `count` values, at least one, during the call.
    #[inline(always)]
    pub(crate) unsafe fn view_mut<'a>(self, count: usize) -> Result<ViewMut<'a, T>> {
        // SAFETY: the caller guarantees the memory, and its alignment, size and overlap were checked.
        Ok(unsafe { ViewMut::from_raw(self.checked(count, true)?) })
    }
}

#[inline(never)]
fn check_fully(
    pointers: &[*mut u8],
    stride: usize,
    lanes: usize,
    count: usize,
    is_output: bool,
) -> Result<()> {
    let extent = Extent { rows: 1, columns: count, outer_stride: 0 };
    bounds::check(pointers, Spacing { stride, lanes, double: false }, extent, is_output)
}
