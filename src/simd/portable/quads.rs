//! Four lanes as one quad.

use super::X4;
use crate::simd::{Lanes, Moves, Quads, each};

impl<const FUSED: bool> Quads for X4<FUSED> {
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_triples(from: impl Fn(usize) -> *const f32) -> Self {
        // SAFETY: the caller guarantees three readable floats.
        Self::load(&unsafe { Self::read_triple(from(0)) }.to_array())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self {
        let both = [self.to_array(), other.to_array()];
        Self::load(&each!(4, |lane| both[lane / 2][(PICKS as usize >> (2 * lane)) % 4]))
    }

    #[inline(always)]
    fn repeated(quad: [f32; 4]) -> Self {
        Self::load(&quad)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_by_quads(registers: [Self; 6], to: *mut f32) {
        for i in 0..6 {
            // SAFETY: these are the 24 floats that the caller guarantees.
            unsafe { registers[i].write(to.add(4 * i)) };
        }
    }

    #[inline(always)]
    fn by_columns(matrix: [Self; 4]) -> [Self; 4] {
        matrix
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn transpose_quads(rows: [Self; 4]) -> [Self; 4] {
        Self::from_rows(
            #[inline(always)]
            |row| bytemuck::cast::<_, [_; 2]>(rows[row].to_array())[0],
        )
    }
}
