//! Where the elements of a view are, without a lifetime.

use super::Value;
use crate::simd::BLOCK;
use crate::{ErrorKind, Result};

/// The length of a view that holds one value for any number of elements.
pub const ANY: usize = usize::MAX;

pub const FLOAT: usize = size_of::<f32>();

/// The length that two arguments share, either of which may be [`ANY`].
#[inline]
pub fn agreed_len(a: usize, b: usize) -> Result<usize> {
    ErrorKind::LengthMismatch.unless(a == b || a == ANY || b == ANY)?;
    Ok(a.min(b))
}

/// Element `i` is `(i / lanes) * stride + (i % lanes) * size` bytes after element 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spacing {
    pub stride: usize,
    pub lanes: usize,
    pub double: bool,
}

impl Spacing {
    #[inline(always)]
    pub fn size(self) -> usize {
        if self.double { size_of::<f64>() } else { FLOAT }
    }

    /// (block, lane). The common lane counts avoid a division.
    #[inline(always)]
    pub fn locate(self, index: usize) -> (usize, usize) {
        if self.lanes & (self.lanes - 1) == 0 {
            (index >> self.lanes.trailing_zeros(), index & (self.lanes - 1))
        } else {
            (index / self.lanes, index % self.lanes)
        }
    }

    #[inline(always)]
    pub fn offset(self, index: usize) -> usize {
        let (block, lane) = self.locate(index);
        block.wrapping_mul(self.stride).wrapping_add(lane * self.size())
    }

    /// Bytes from one group of eight elements to the next, if the form is planar or packed.
    #[inline(always)]
    pub fn group_step(self) -> usize {
        if self.lanes == 1 { self.stride.wrapping_mul(BLOCK) } else { self.stride }
    }

    /// Blocks that touch are one plain array, which can be cut anywhere.
    #[inline(always)]
    pub fn simplified(self) -> Self {
        let touching = self.lanes.checked_mul(self.size()) == Some(self.stride);
        if touching { Self { stride: self.size(), lanes: 1, ..self } } else { self }
    }
}

/// Which loops can use a view in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Each component has runs of eight `f32`s: separate arrays, or blocks of 8.
    Planar,
    /// Vectors or quaternions of `f32`, in order and back to back.
    Packed,
    /// One value for all elements.
    Shared,
    /// An optional output that was left out. It has no memory.
    Discarded,
    Other,
}

/// For each component `c` and each `i < len`, `pointers[c] + spacing.offset(i)` is an aligned
/// float. Who may read or write it, and for how long, is for the holder of the `Raw` to say.
#[derive(Clone, Copy)]
pub struct Raw<T: Value> {
    pub pointers: T::Array<*mut u8>,
    pub spacing: Spacing,
    pub len: usize,
    pub form: Form,
}

impl<T: Value> Raw<T> {
    #[inline(always)]
    pub fn new(pointers: T::Array<*mut u8>, spacing: Spacing, len: usize) -> Self {
        let spacing = spacing.simplified();
        let Spacing { stride, lanes, double } = spacing;
        let form = if !double && (lanes == BLOCK || (lanes == 1 && stride == FLOAT)) {
            Form::Planar
        } else if lanes == 1 && stride == 0 && len > 0 {
            Form::Shared
        } else if !double && lanes == 1 && Self::is_packed(&pointers, stride) {
            Form::Packed
        } else {
            Form::Other
        };
        Self { pointers, spacing, len, form }
    }

    #[inline(always)]
    fn is_packed(pointers: &T::Array<*mut u8>, stride: usize) -> bool {
        // With an early exit, the pointers would be kept in memory.
        let mut packed = matches!(T::COUNT, 3 | 4) && stride == T::COUNT * FLOAT;
        for c in 1..T::COUNT {
            packed &= pointers[c] == pointers[0].wrapping_add(c * FLOAT);
        }
        packed
    }

    #[inline(always)]
    pub fn empty() -> Self {
        let spacing = Spacing { stride: FLOAT, lanes: 1, double: false };
        Self::new(T::repeat(core::ptr::null_mut()), spacing, 0)
    }

    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.form == Form::Shared
    }

    #[inline(always)]
    pub fn group_step(&self) -> usize {
        self.spacing.group_step()
    }

    #[inline(always)]
    pub fn shifted(mut self, bytes: usize) -> Self {
        for c in 0..T::COUNT {
            self.pointers[c] = self.pointers[c].wrapping_add(bytes);
        }
        self
    }

    /// Component `c` of the result is component `source(c)` of `self`.
    #[inline(always)]
    pub fn reordered(self, source: impl Fn(usize) -> usize) -> Self {
        let mut pointers = self.pointers;
        for c in 0..T::COUNT {
            pointers[c] = self.pointers[source(c)];
        }
        Self::new(pointers, self.spacing, self.len)
    }

    #[inline]
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        if self.len == ANY {
            return Ok(self);
        }
        ErrorKind::IndexOutOfRange.unless(first <= self.len && count <= self.len - first)?;
        ErrorKind::InsideBlock.unless(self.spacing.locate(first).1 == 0)?;
        let form = if count == 0 { Form::Other } else { self.form };
        Ok(Self { len: count, form, ..self.shifted(self.spacing.offset(first)) })
    }

    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        index < self.len && self.form != Form::Discarded
    }

    /// # Safety
    /// `self.has(index)`, and the memory is readable.
    #[inline(always)]
    pub unsafe fn read(&self, index: usize) -> T::Array<f64> {
        let (offset, mut value) = (self.spacing.offset(index), T::repeat(0.0));
        for c in 0..T::COUNT {
            // SAFETY: the type's invariant puts an aligned float of this width there.
            value[c] = unsafe { read_float(self.pointers[c].add(offset), self.spacing.double) };
        }
        value
    }

    /// # Safety
    /// `self.has(index)`, and the memory is writable.
    #[inline(always)]
    pub unsafe fn write(&self, index: usize, value: T::Array<f64>) {
        let offset = self.spacing.offset(index);
        for c in 0..T::COUNT {
            // SAFETY: the type's invariant puts an aligned float of this width there.
            unsafe { write_float(self.pointers[c].add(offset), self.spacing.double, value[c]) };
        }
    }
}

/// # Safety
/// `from` is a readable `f64` if `double`, else a readable `f32`.
#[inline(always)]
pub unsafe fn read_float(from: *const u8, double: bool) -> f64 {
    // SAFETY: the caller vouches for the type.
    unsafe { if double { from.cast::<f64>().read() } else { from.cast::<f32>().read().into() } }
}

/// # Safety
/// `to` is a writable `f64` if `double`, else a writable `f32`.
#[inline(always)]
pub unsafe fn write_float(to: *mut u8, double: bool, value: f64) {
    // SAFETY: the caller vouches for the type.
    unsafe {
        if double { to.cast::<f64>().write(value) } else { to.cast::<f32>().write(value as f32) }
    }
}
