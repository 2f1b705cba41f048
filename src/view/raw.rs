//! Where the elements of a view are, without a lifetime.

use super::{Block, Value};
use crate::simd::BLOCK;
use crate::{ErrorKind, Result};

/// The length of a view that holds one value for any number of elements.
pub const ANY: usize = usize::MAX;

pub const FLOAT: usize = size_of::<f32>();

/// The length that two arguments share, either of which may be [`ANY`].
#[inline]
pub fn agreed_len(a: usize, b: usize) -> Result<usize> {
    if a != ANY {
        ErrorKind::LengthMismatch.unless_fits(a, b)?;
    }
    Ok(a.min(b))
}

/// Where a quaternion's component is stored if the real part comes first.
#[inline(always)]
pub fn real_part_first(component: usize) -> usize {
    (component + 1) % 4
}

impl ErrorKind {
    /// Fails with this error and both lengths, unless `found` equals `wanted` or is [`ANY`].
    #[inline(always)]
    pub(crate) fn unless_fits(self, wanted: usize, found: usize) -> Result<()> {
        if found == ANY { Ok(()) } else { self.unless_equal(wanted, found) }
    }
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

    /// The block that an element is in, and its lane there. The common lane counts avoid a division.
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
        if self.lanes == 1 {
            return index.wrapping_mul(self.stride);
        }
        let (block, lane) = self.locate(index);
        block.wrapping_mul(self.stride).wrapping_add(lane * self.size())
    }

    /// Bytes from one group of eight elements to the next, if the form is planar or packed.
    #[inline(always)]
    pub fn group_step(self) -> usize {
        if self.lanes == 1 { self.stride.wrapping_mul(BLOCK) } else { self.stride }
    }

    /// Rewrites blocks that are back to back as one plain array, which can then be sliced anywhere.
    #[inline(always)]
    pub fn simplified(self) -> Self {
        let touching = self.lanes.checked_mul(self.size()) == Some(self.stride);
        if touching { Self { stride: self.size(), lanes: 1, ..self } } else { self }
    }
}

/// The layouts that have specialised loops or copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// A whole word, because a smaller tag would leave padding and make `Layout` copy in pieces.
#[repr(usize)]
pub enum Form {
    /// One plain array of `f32`.
    Numbers,
    /// A plain array of `f32` for each of several components.
    Arrays,
    /// Blocks of eight `f32`s for several components, each after the one before.
    Blocks,
    /// Any other blocks of eight `f32`s.
    OtherBlocks,
    /// Vectors or quaternions of `f32`, in order and back to back.
    Packed,
    /// Any other elements whose components are adjacent `f32`s in order, as in a field of a struct.
    Records,
    /// Elements whose components are adjacent `f64`s in order.
    DoubleRecords,
    /// Quaternions of four adjacent `f32`s, with the real part first.
    RealFirst,
    /// Single `f32`s that are evenly spaced, as in a field of a struct.
    SpacedNumbers,
    /// One value for all elements.
    Shared,
    /// An optional output that was left out. It has no memory.
    Discarded,
    Other,
}

impl Form {
    /// Whether each component of a group is eight adjacent `f32`s.
    #[inline(always)]
    pub fn is_planar(self) -> bool {
        matches!(self, Self::Numbers | Self::Arrays | Self::Blocks | Self::OtherBlocks)
    }
}

/// Everything about a view except its pointers.
#[derive(Clone, Copy)]
pub struct Layout {
    pub spacing: Spacing,
    pub len: usize,
    pub form: Form,
}

/// A view without a lifetime. For each component `c` and each `i < len`, `pointers[c] +
/// spacing.offset(i)` is an aligned float. The entries of a matrix are evenly spaced down its
/// columns and along its rows. The type that holds the `Raw` says who may read or write that
/// memory, and for how long.
#[derive(Clone, Copy)]
// The tile loop relies on the pointers coming last.
#[repr(C)]
pub struct Raw<T: Value> {
    pub layout: Layout,
    pub pointers: T::Array<*mut u8>,
}

impl<T: Value> Raw<T> {
    #[inline(always)]
    pub fn new(pointers: T::Array<*mut u8>, spacing: Spacing, len: usize) -> Self {
        let spacing = spacing.simplified();
        let Spacing { stride, lanes, double } = spacing;
        // With an early exit, the pointers would be kept in memory.
        let mut in_order = true;
        for c in 1..T::COUNT {
            in_order &=
                pointers[c] == pointers[0].wrapping_add((c * spacing.size()).wrapping_mul(lanes));
        }
        let mut real_first = T::COUNT == 4;
        for c in 0..T::COUNT - 1 {
            real_first &= pointers[c] == pointers[T::COUNT - 1].wrapping_add((c + 1) * FLOAT);
        }
        // Components that only happen to be adjacent may have been borrowed apart.
        let holds_a_record = stride >= T::COUNT * spacing.size();
        let form = match (lanes, double) {
            (BLOCK, false) if in_order && T::COUNT > 1 => Form::Blocks,
            (BLOCK, false) => Form::OtherBlocks,
            (1, false) if stride == FLOAT => {
                if T::COUNT == 1 {
                    Form::Numbers
                } else {
                    Form::Arrays
                }
            }
            (1, _) if stride == 0 && len > 0 => Form::Shared,
            (1, false) if in_order && T::COUNT <= 4 && stride == T::COUNT * FLOAT => Form::Packed,
            (1, false) if T::COUNT == 1 => Form::SpacedNumbers,
            (1, _) if !holds_a_record => Form::Other,
            (1, false) if in_order => Form::Records,
            (1, true) if in_order && T::COUNT > 1 => Form::DoubleRecords,
            (1, false) if real_first => Form::RealFirst,
            _ => Form::Other,
        };
        Self { pointers, layout: Layout { spacing, len, form } }
    }

    /// Describes `len` values in groups of blocks. The first group starts at `first`, and each of the
    /// others `blocks_apart` blocks after the one before.
    #[inline(always)]
    pub fn over_blocks(first: *const Block, blocks_apart: usize, len: usize) -> Self {
        let mut pointers = T::repeat(core::ptr::null_mut());
        for c in 0..T::COUNT {
            pointers[c] = first.wrapping_add(c).cast_mut().cast();
        }
        let stride = blocks_apart * size_of::<Block>();
        Self::new(pointers, Spacing { stride, lanes: BLOCK, double: false }, len)
    }

    #[inline(always)]
    pub fn empty() -> Self {
        let spacing = Spacing { stride: FLOAT, lanes: 1, double: false };
        Self::new(T::repeat(core::ptr::null_mut()), spacing, 0)
    }

    /// `*self = other`, but field by field. Copying the whole would load its padding too, and that load
    /// stalls until the stores of the fields have finished.
    #[inline(always)]
    pub fn assign(&mut self, Self { layout, pointers }: Self) {
        let Layout { spacing: Spacing { stride, lanes, double }, len, form } = layout;
        let own = &mut self.layout;
        (own.spacing.stride, own.spacing.lanes, own.spacing.double) = (stride, lanes, double);
        (own.len, own.form, self.pointers) = (len, form, pointers);
    }

    #[inline(always)]
    pub fn with_len(self, len: usize) -> Self {
        Self { layout: Layout { len, ..self.layout }, ..self }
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
    pub fn picked<U: Value>(self, source: impl Fn(usize) -> usize) -> Raw<U> {
        let mut pointers = U::repeat(self.pointers[0]);
        for c in 0..U::COUNT {
            pointers[c] = self.pointers[source(c)];
        }
        Raw::new(pointers, self.layout.spacing, self.layout.len)
    }

    #[inline]
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        let Layout { spacing, len, form } = self.layout;
        if len == ANY {
            return Ok(self);
        }
        ErrorKind::IndexOutOfRange.unless(first <= len && count <= len - first)?;
        ErrorKind::InsideBlock.unless(spacing.locate(first).1 == 0)?;
        let layout =
            Layout { spacing, len: count, form: if count == 0 { Form::Other } else { form } };
        Ok(Self { layout, ..self.shifted(spacing.offset(first)) })
    }

    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        index < self.layout.len && self.layout.form != Form::Discarded
    }

    /// # Safety
    /// `self.has(index)` must be true, and every component of that element must be readable and not
    /// written by another thread.
    #[inline(always)]
    pub unsafe fn read(&self, index: usize) -> T::Array<f64> {
        debug_assert!(self.has(index));
        let (offset, mut value) = (self.layout.spacing.offset(index), T::repeat(0.0));
        for c in 0..T::COUNT {
            // SAFETY: the type's invariant puts an aligned float of this width there.
            value[c] =
                unsafe { read_float(self.pointers[c].add(offset), self.layout.spacing.double) };
        }
        value
    }

    /// # Safety
    /// `self.has(index)` must be true, and every component of that element must be writable and not
    /// used by another thread.
    #[inline(always)]
    pub unsafe fn write(&self, index: usize, value: T::Array<f64>) {
        debug_assert!(self.has(index));
        let offset = self.layout.spacing.offset(index);
        for c in 0..T::COUNT {
            // SAFETY: the type's invariant puts an aligned float of this width there.
            unsafe {
                write_float(self.pointers[c].add(offset), self.layout.spacing.double, value[c])
            };
        }
    }
}

/// # Safety
/// `from` must point to an aligned, readable `f64` if `double`, or else to such an `f32`.
#[inline(always)]
pub unsafe fn read_float(from: *const u8, double: bool) -> f64 {
    // SAFETY: the caller guarantees a valid pointer of the type that `double` selects.
    unsafe { if double { from.cast::<f64>().read() } else { from.cast::<f32>().read().into() } }
}

/// # Safety
/// `to` must point to an aligned, writable `f64` if `double`, or else to such an `f32`.
#[inline(always)]
pub unsafe fn write_float(to: *mut u8, double: bool, value: f64) {
    // SAFETY: the caller guarantees a valid pointer of the type that `double` selects.
    unsafe {
        if double { to.cast::<f64>().write(value) } else { to.cast::<f32>().write(value as f32) }
    }
}
