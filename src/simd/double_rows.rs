//! Moving records of doubles between memory and lanes of any width.

use super::Lanes;

/// What the element loop needs of lanes of doubles, beyond arithmetic. Each method moves `WIDTH`
/// records, which start at `first` and are `stride` bytes apart. Record `i` is in lane `i`.
pub trait DoubleRows: Lanes<Scalar = f64> {
    /// # Safety
    /// The first two doubles of each record are aligned and readable.
    unsafe fn read_pairs(first: *const f64, stride: usize) -> [Self; 2];

    /// # Safety
    /// The first two doubles of each record are aligned and writable.
    unsafe fn write_pairs(columns: [Self; 2], first: *mut f64, stride: usize);

    /// # Safety
    /// The first four doubles of each record are aligned and readable.
    #[inline(always)]
    unsafe fn read_quads(first: *const f64, stride: usize) -> [Self; 4] {
        // SAFETY: these are the two halves of the four doubles that the caller guarantees.
        let ([a, b], [c, d]) =
            unsafe { (Self::read_pairs(first, stride), Self::read_pairs(first.add(2), stride)) };
        [a, b, c, d]
    }

    /// # Safety
    /// The first four doubles of each record are aligned and writable.
    #[inline(always)]
    unsafe fn write_quads([a, b, c, d]: [Self; 4], first: *mut f64, stride: usize) {
        // SAFETY: these are the two halves of the four doubles that the caller guarantees.
        unsafe {
            Self::write_pairs([a, b], first, stride);
            Self::write_pairs([c, d], first.add(2), stride);
        }
    }

    /// # Safety
    /// The first three doubles of each record are aligned and readable.
    #[inline(always)]
    unsafe fn read_triples(first: *const f64, stride: usize) -> [Self; 3] {
        // SAFETY: the two pairs overlap in the middle one of the three doubles.
        let ([x, y], [_, z]) =
            unsafe { (Self::read_pairs(first, stride), Self::read_pairs(first.add(1), stride)) };
        [x, y, z]
    }

    /// # Safety
    /// The first three doubles of each record are aligned and writable.
    #[inline(always)]
    unsafe fn write_triples([x, y, z]: [Self; 3], first: *mut f64, stride: usize) {
        // SAFETY: the two pairs overlap in the middle one of the three doubles.
        unsafe {
            Self::write_pairs([x, y], first, stride);
            Self::write_pairs([y, z], first.add(1), stride);
        }
    }

    /// [`Self::read_quads`] for records that are back to back.
    ///
    /// # Safety
    /// `4 * WIDTH` doubles are aligned and readable.
    #[inline(always)]
    unsafe fn read_packed_quads(first: *const f64) -> [Self; 4] {
        // SAFETY: these are the doubles that the caller guarantees.
        unsafe { Self::read_quads(first, size_of::<[f64; 4]>()) }
    }

    /// # Safety
    /// `4 * WIDTH` doubles are aligned and writable.
    #[inline(always)]
    unsafe fn write_packed_quads(columns: [Self; 4], first: *mut f64) {
        // SAFETY: these are the doubles that the caller guarantees.
        unsafe { Self::write_quads(columns, first, size_of::<[f64; 4]>()) }
    }

    /// [`Self::read_triples`] for records that are back to back.
    ///
    /// # Safety
    /// `3 * WIDTH` doubles are aligned and readable.
    #[inline(always)]
    unsafe fn read_packed_triples(first: *const f64) -> [Self; 3] {
        // SAFETY: these are the doubles that the caller guarantees.
        unsafe { Self::read_triples(first, size_of::<[f64; 3]>()) }
    }

    /// # Safety
    /// `3 * WIDTH` doubles are aligned and writable.
    #[inline(always)]
    unsafe fn write_packed_triples(columns: [Self; 3], first: *mut f64) {
        // SAFETY: these are the doubles that the caller guarantees.
        unsafe { Self::write_triples(columns, first, size_of::<[f64; 3]>()) }
    }
}

/// The address of one of the records that start at `first`.
#[inline(always)]
pub(super) fn row(first: *const f64, stride: usize, index: usize) -> *mut f64 {
    first.wrapping_byte_add(index.wrapping_mul(stride)).cast_mut()
}
