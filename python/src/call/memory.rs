//! Where the numbers of a numpy array are.

use core::ops::Range;
use numpy::npyffi::{NPY_ARRAY_WRITEABLE, NPY_TYPES};
use numpy::{PY_ARRAY_API, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods, dtype};
use pyo3::prelude::*;
use smallvec::SmallVec;

pub type Array<'py> = Bound<'py, PyUntypedArray>;
pub type Shape = SmallVec<[usize; 4]>;

/// A survey reads one component of this many values first, and looks at each only if one is unusual.
const SCREENED: usize = 128;

/// The stride is in bytes, and is 0 if there is no second entry to reach.
#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    pub len: usize,
    pub stride: usize,
}

/// The layout of an array that a view can describe. It is a copy, because Python code can give the
/// array another shape or dtype at any time. The memory lasts as long as a reference to the array.
#[derive(PartialEq)]
pub struct Memory {
    pub first: *mut u8,
    pub is_double: bool,
    pub axes: SmallVec<[Axis; 4]>,
}

// SAFETY: this is only a description. Whoever follows the pointer must know that the array is alive.
unsafe impl Send for Memory {}

impl Memory {
    /// `None` unless the array holds aligned floats or doubles in the machine's byte order, and has
    /// no axis that runs backwards.
    #[inline]
    pub fn of(array: &Array<'_>) -> Option<Self> {
        let dtype = array.dtype();
        let is_double = dtype.num() == NPY_TYPES::NPY_DOUBLE as i32;
        let is_float = is_double || dtype.num() == NPY_TYPES::NPY_FLOAT as i32;
        if !is_float || dtype.is_native_byteorder() != Some(true) {
            return None;
        }
        // SAFETY: the pointer is to a live array, and this thread is attached to Python.
        let first = unsafe { (*array.as_array_ptr()).fields.data }.cast::<u8>();
        let (is_empty, mut axes, mut bits) = (array.is_empty(), SmallVec::new(), first.addr());
        for (&len, &stride) in array.shape().iter().zip(array.strides()) {
            let stride = if is_empty || len == 1 { 0 } else { usize::try_from(stride).ok()? };
            axes.push(Axis { len, stride });
            bits |= stride;
        }
        let align = if is_double { align_of::<f64>() } else { align_of::<f32>() };
        (is_empty || bits & (align - 1) == 0).then_some(Self { first, is_double, axes })
    }

    fn number_size(&self) -> usize {
        if self.is_double { size_of::<f64>() } else { size_of::<f32>() }
    }

    /// The addresses from the first byte to the last.
    fn span(&self) -> Range<usize> {
        let reach = |axis: &Axis| axis.len.saturating_sub(1).saturating_mul(axis.stride);
        let start = self.first.addr();
        start..self.axes.iter().map(reach).fold(start + self.number_size(), usize::saturating_add)
    }

    /// If this is false, the two share no byte. Arrays that only interleave give true.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let (own, other) = (self.span(), other.span());
        own.start < other.end && other.start < own.end
    }

    /// If this is false, every index has a number of its own, because each axis steps over all that
    /// the finer ones reach.
    pub fn may_overlap_itself(&self) -> bool {
        let (mut axes, mut extent) = (self.axes.clone(), self.number_size());
        axes.sort_unstable_by_key(|axis| axis.stride);
        axes.iter().filter(|axis| axis.len > 1).any(|axis| {
            let is_too_fine = axis.stride < extent;
            extent = extent.saturating_add((axis.len - 1).saturating_mul(axis.stride));
            is_too_fine
        })
    }

    /// Looks through values that each fill the last `value_axes` axes, of which there are one or two.
    /// The error is the index of a value that is all zeros. Otherwise the result says whether any is
    /// far from unit length. Component `probe` is read first, so it should seldom be zero.
    ///
    /// # Safety
    /// The array is alive, and `probe` is an index into its last axis.
    pub unsafe fn survey(&self, value_axes: usize, probe: usize) -> Result<bool, Shape> {
        let (axes, value) = self.axes.split_at(self.axes.len() - value_axes);
        let probe = probe * value[value_axes - 1].stride;
        // SAFETY: the axes are the array's own, and the caller guarantees the array and the probe.
        unsafe {
            match self.is_double {
                true => survey::<f64>(self.first.cast(), axes, value, probe),
                false => survey::<f32>(self.first.cast(), axes, value, probe),
            }
        }
    }
}

/// # Safety
/// Every number that `axes` and then `value` reach from `first` is readable, and `probe` is the offset
/// of one within a value.
unsafe fn survey<F: Copy + Into<f64>>(
    first: *const F,
    axes: &[Axis],
    value: &[Axis],
    probe: usize,
) -> Result<bool, Shape> {
    // SAFETY: it is called only with offsets that the axes reach.
    let read = |offset: usize| unsafe { first.byte_add(offset).read() }.into();
    let (row, rows) = (value[value.len() - 1], if value.len() == 2 { value[0].len } else { 1 });
    let offsets = (0..rows)
        .flat_map(|outer| (0..row.len).map(move |i| outer * value[0].stride + i * row.stride));
    let Some((&Axis { len, stride }, inner)) = axes.split_first() else {
        if offsets.clone().all(|offset| read(offset) == 0.0) {
            return Err(Shape::new());
        }
        let largest = offsets.map(|offset| read(offset).abs()).fold(0.0, f64::max);
        return Ok(largest > 0.0 && largest.is_finite() && !are_ordinary([largest]));
    };
    // A broadcast axis has only one entry to look at.
    let (len, mut is_extreme) = (if stride == 0 { len.min(1) } else { len }, false);
    let width = rows * row.len;
    let is_packed = offsets.clone().eq((0..width).map(|i| i * size_of::<F>()));
    for start in (0..len).step_by(SCREENED) {
        let indices = start..len.min(start + SCREENED);
        let component = |offset| indices.clone().map(move |index| read(index * stride + offset));
        // An ordinary probe does not bound the other components. Packed values are read as one run,
        // which the compiler vectorises.
        let are_all_bounded = || match is_packed && stride == width * size_of::<F>() {
            true => are_bounded(
                (0..indices.len() * width).map(|i| read(start * stride + i * size_of::<F>())),
            ),
            false => offsets.clone().all(|offset| are_bounded(component(offset))),
        };
        if inner.is_empty() && are_ordinary(component(probe)) && are_all_bounded() {
            continue;
        }
        for index in indices {
            // SAFETY: the index is within this axis, so the inner axes reach readable numbers from there.
            is_extreme |=
                unsafe { survey(first.wrapping_byte_add(index * stride), inner, value, probe) }
                    .map_err(|within| [index].into_iter().chain(within).collect::<Shape>())?;
        }
    }
    Ok(is_extreme)
}

/// Whether the size of every number is from 2⁻³² up to 2³². Two quaternions of such sizes have a product
/// that floats can hold. Counted from the least, those exponents fit in six bits, so the loop needs no branch.
#[inline(always)]
fn are_ordinary(numbers: impl IntoIterator<Item = f64>) -> bool {
    // The shift drops the sign, and leaves the exponent in the top eleven bits.
    let least = (1.0 / (1u64 << 32) as f64).to_bits() << 1;
    numbers.into_iter().fold(0, |all, number| all | (number.to_bits() << 1).wrapping_sub(least))
        >> 59
        == 0
}

/// Whether the size of every number is below 2³². The sign of each difference says so without a branch.
#[inline(always)]
fn are_bounded(numbers: impl Iterator<Item = f64>) -> bool {
    let limit = ((1u64 << 32) as f64).to_bits();
    numbers.fold(u64::MAX, |all, number| all & number.abs().to_bits().wrapping_sub(limit)) >> 63
        == 1
}

/// Whether numpy allows the array to be written.
pub fn is_writable(array: &Array<'_>) -> bool {
    // SAFETY: the pointer is to a live array, and this thread is attached to Python.
    unsafe { (*array.as_array_ptr()).fields.flags & NPY_ARRAY_WRITEABLE != 0 }
}

/// `numpy.empty`. The constructors of rust-numpy would panic where this raises `MemoryError`.
pub fn empty<'py>(py: Python<'py>, shape: &mut [usize], is_double: bool) -> PyResult<Array<'py>> {
    let dtype = if is_double { dtype::<f64>(py) } else { dtype::<f32>(py) }.into_dtype_ptr();
    let (axes, lengths) = (shape.len() as i32, shape.as_mut_ptr().cast());
    // SAFETY: numpy reads and checks that many lengths, and takes over the reference to the dtype. It
    // returns a new reference to an array, or null with an exception set.
    unsafe {
        let array = PY_ARRAY_API.PyArray_Empty(py, axes, lengths, dtype, 0);
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}
