//! The quickest way to write matrices: whole, straight from the registers in which they were
//! multiplied.

use crate::Vec3;
use crate::animation::kernel::affine::{Affine, affine, entry_starts, last_column};
use crate::simd::{Flat, MatrixLanes, Quad, prefetch};
use core::marker::PhantomData;

/// A row of the caller's 4x4 matrices, each 16 adjacent floats by columns.
#[derive(Clone, Copy)]
pub struct MatrixRow<'a> {
    start: *mut u8,
    stride: usize,
    len: usize,
    /// The distance in bytes to the row that will be written next, which is prefetched.
    ahead: usize,
    /// What is added to each translation.
    origin: Quad,
    memory: PhantomData<&'a ()>,
}

impl MatrixRow<'_> {
    /// # Safety
    /// `start` must be aligned for floats. For each index below `len`, 16 floats must be writable
    /// at `start + index * stride` bytes, for as long as the row lives.
    #[inline(always)]
    pub unsafe fn new(
        start: *mut u8,
        stride: usize,
        len: usize,
        ahead: usize,
        origin: Vec3,
    ) -> Self {
        debug_assert!(len == 0 || start.cast::<f32>().is_aligned());
        debug_assert!(len <= 1 || stride >= size_of::<Affine>());
        let origin = [origin.x, origin.y, origin.z, 0.0].into();
        Self { start, stride, len, ahead, origin, memory: PhantomData }
    }

    /// Writes a matrix, moved by the origin.
    #[inline(always)]
    pub fn store<L: MatrixLanes>(&self, index: usize, matrix: &Affine) {
        assert!(index < self.len);
        let place = self.start.wrapping_add(index * self.stride);
        prefetch(place.wrapping_add(self.ahead));
        let (top, bottom) = ([f32::from_bits(u32::MAX); 3], affine(|_| 0.0));
        for first in entry_starts::<L>() {
            let mut value = L::load(&matrix.flat()[first..]);
            if first + L::WIDTH > 12 {
                value = value + last_column(L::load_cycled(self.origin.as_array(), first), first);
            }
            let value = value.and_bits(L::load_cycled(&[top[0], top[1], top[2], 0.0], first));
            let value = value.or_bits(L::load(&bottom.flat()[first..]));
            // SAFETY: `index` is below `len`, so `new` guarantees 16 writable floats at `place`,
            // and `first + L::WIDTH` is at most 16.
            unsafe { value.write(place.cast::<f32>().add(first)) };
        }
    }
}
