//! Segments of single floats. Each lane has its own time and its own kind of curve.

use crate::VectorSpace;
use crate::kernel::Vector;
use crate::kernel::cubic::Place;
use crate::kernel::spline;
use crate::simd::{BLOCK, FloatLanes, Mask};
use core::ops::Range;

/// The number of segments in a batch, each in a *cell*. This bounds the stack.
pub const CELLS: usize = 16 * BLOCK;

/// A float for each segment of a batch.
pub type Cells = [f32; CELLS];

/// Neighbouring floats of a key, as they are stored: little-endian, at any alignment.
pub type StoredFloats<'a> = &'a [[u8; 4]];

/// Segments that are collected a run at a time, and then evaluated together.
#[repr(align(32))]
pub struct FloatSegments {
    keys: [Cells; 2],
    /// The slopes that leave the first key and that arrive at the second. Only a cubic uses them.
    slopes: [Cells; 2],
    t: Cells,
    /// The duration of a cubic segment in seconds, or 0 for a straight one.
    durations: Cells,
}

impl FloatSegments {
    pub fn new() -> Self {
        let zeros = [0.0; CELLS];
        Self { keys: [zeros; 2], slopes: [zeros; 2], t: zeros, durations: zeros }
    }

    /// Makes the first `values.len()` segments constant, with these values.
    #[inline]
    pub fn hold(&mut self, values: &[f32]) {
        self.keys.iter_mut().for_each(|keys| keys[..values.len()].copy_from_slice(values));
        self.durations[..values.len()].fill(0.0);
    }

    /// Sets a run of straight segments. Equal keys give exactly their value.
    #[inline]
    pub fn set(&mut self, cells: Range<usize>, keys: [StoredFloats<'_>; 2], t: f32) {
        read_pair(&mut self.keys, &cells, keys);
        self.t[cells].fill(t);
    }

    /// Makes cubics of a run that has been [set](Self::set).
    #[inline]
    pub fn bend(&mut self, cells: Range<usize>, slopes: [StoredFloats<'_>; 2], duration: f32) {
        read_pair(&mut self.slopes, &cells, slopes);
        self.durations[cells].fill(duration);
    }

    /// The values of the segments from `cell` on.
    #[inline(always)]
    pub fn values<L: FloatLanes>(&self, cell: usize) -> L {
        let (t, duration) = (L::load(&self.t[cell..]), L::load(&self.durations[cell..]));
        let (keys, place) =
            (load_pair(&self.keys, cell), Place { t, duration, wants_velocity: false });
        let straight = spline::linear_vector(keys, place, VectorSpace::Position).0.x;
        let is_cubic = duration.gt(L::zero());
        if !is_cubic.any() {
            return straight;
        }
        let slopes = load_pair(&self.slopes, cell);
        let cubic = spline::hermite_vector(keys, slopes, place, VectorSpace::Position).0.x;
        L::select(is_cubic, cubic, straight)
    }
}

#[inline(always)]
fn read_pair(pair: &mut [Cells; 2], cells: &Range<usize>, stored: [StoredFloats<'_>; 2]) {
    for (floats, stored) in pair.iter_mut().zip(stored) {
        for (float, bytes) in floats[cells.clone()].iter_mut().zip(stored) {
            *float = f32::from_le_bytes(*bytes);
        }
    }
}

/// Loads a pair of floats as vectors, so that the formulas for vector curves can be used. The
/// compiler drops the two axes that are not read.
#[inline(always)]
fn load_pair<L: FloatLanes>([a, b]: &[Cells; 2], cell: usize) -> [Vector<L>; 2] {
    [Vector::from_array([L::load(&a[cell..]); 3]), Vector::from_array([L::load(&b[cell..]); 3])]
}
