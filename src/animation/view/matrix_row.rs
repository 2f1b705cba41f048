//! The quickest way out for matrices: whole ones, straight from the lanes that multiplied them.

use crate::Vec3;
use crate::animation::kernel::affine::{Affine, affine};
use crate::simd::{Flat, Shuffles, lane_starts, prefetch};
use core::marker::PhantomData;

/// A row of the caller's 4x4 matrices, each 16 adjacent floats by columns.
#[derive(Clone, Copy)]
pub struct MatrixRow<'a> {
    start: *mut u8,
    stride: usize,
    len: usize,
    /// The bytes to the row that is written next.
    ahead: usize,
    /// The origin, and −0 elsewhere, since adding that changes nothing.
    shift: Affine,
    memory: PhantomData<&'a ()>,
}

impl MatrixRow<'_> {
    /// # Safety
    /// `len` matrices are writable from `start`, `stride` bytes apart, for the row's lifetime.
    #[inline(always)]
    pub unsafe fn new(
        start: *mut u8,
        stride: usize,
        len: usize,
        ahead: usize,
        origin: Vec3,
    ) -> Self {
        let shift = affine(|c| if c < 9 { -0.0 } else { origin.to_array()[c - 9] });
        Self { start, stride, len, ahead, shift, memory: PhantomData }
    }

    /// Writes a matrix, moved by the origin.
    #[inline(always)]
    pub fn store<L: Shuffles>(&self, index: usize, matrix: &Affine) {
        assert!(index < self.len);
        let place = self.start.wrapping_add(index * self.stride);
        prefetch(place.wrapping_add(self.ahead));
        let (top, bottom) = ([f32::from_bits(u32::MAX); 3], affine(|_| 0.0));
        for first in lane_starts::<L>(16) {
            let mut value = L::load(&matrix.flat()[first..]);
            if first + L::WIDTH > 12 {
                value = value + L::load(&self.shift.flat()[first..]);
            }
            let value = value.and_bits(L::load_cycled(&[top[0], top[1], top[2], 0.0], first));
            let value = value.or_bits(L::load(&bottom.flat()[first..]));
            // SAFETY: these are floats of a matrix of the row.
            unsafe { value.write(place.cast::<f32>().add(first)) };
        }
    }
}
