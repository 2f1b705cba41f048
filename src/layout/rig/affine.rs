//! Affine matrices in one piece each, with their entries in the lanes.

use super::ahead::prefetch;
use crate::Vec3;
use crate::kernel::Vector;
use crate::kernel::rig::affine::Affine;
use crate::simd::{BLOCK, Lanes, each};
use core::marker::PhantomData;

/// From entry `3 * column + row` of the top rows.
#[inline(always)]
pub fn affine(entry: impl Fn(usize) -> f32) -> Affine {
    each!(4, |c| [entry(3 * c), entry(3 * c + 1), entry(3 * c + 2), f32::from(c == 3)])
}

/// To matrices `lane..lane + L::WIDTH`.
#[inline(always)]
pub fn store_affines<L: Lanes>(out: &mut [Affine; BLOCK], lane: usize, columns: [Vector<L>; 4]) {
    let first = out[lane..][..L::WIDTH].as_mut_ptr().cast::<f32>();
    for half in 0..2 {
        let pair = each!(2, |c| columns[2 * half + c].to_array());
        // SAFETY: each row is one half of one of those matrices.
        unsafe { L::write_padded_triples(pair, first.add(8 * half), size_of::<Affine>()) };
    }
}

/// A row of the caller's 4x4 matrices, each 16 adjacent floats by columns.
#[derive(Clone, Copy)]
pub struct PlainRow<'a> {
    start: *mut u8,
    stride: usize,
    len: usize,
    /// The bytes to the row that is written next.
    ahead: usize,
    /// The origin, and −0 elsewhere, since adding that changes nothing.
    shift: Affine,
    memory: PhantomData<&'a ()>,
}

impl PlainRow<'_> {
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
    pub fn store<L: Lanes>(&self, index: usize, matrix: &Affine) {
        assert!(index < self.len);
        let place = self.start.wrapping_add(index * self.stride);
        prefetch(place.wrapping_add(self.ahead));
        let (top, bottom) = ([f32::from_bits(u32::MAX); 3], affine(|_| 0.0));
        for part in 0..16 / L::WIDTH {
            let first = part * L::WIDTH;
            let mut value = L::load(&matrix.as_flattened()[first..]);
            if first + L::WIDTH > 12 {
                value = value + L::load(&self.shift.as_flattened()[first..]);
            }
            let value = value.and_bits(L::load_cycled(&[top[0], top[1], top[2], 0.0], first));
            let value = value.or_bits(L::load(&bottom.as_flattened()[first..]));
            // SAFETY: these are floats of a matrix of the row.
            unsafe { value.write(place.cast::<f32>().add(first)) };
        }
    }
}
