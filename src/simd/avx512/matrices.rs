//! A whole 4x4 matrix in one register.

use super::floats::F32x16;
use super::intrinsics::*;
use super::moves::{Picks, picks};
use super::proof::proven;
use crate::simd::{Flat, Lanes, MatrixLanes, each};
use bytemuck::cast;

/// From two registers whose quarters are first rows and second rows, takes both rows of the two
/// matrices from `first_quarter`.
const fn two_rows(first_quarter: usize) -> Picks {
    picks!(|lane| 16 * (lane / 4 % 2) + 4 * (first_quarter + lane / 8) + lane % 4)
}

/// From the result of [`two_rows`] and a register of third rows, takes the columns of the matrix in
/// this quarter.
const fn by_columns(quarter: usize) -> Picks {
    picks!(|lane| match (lane % 4, lane / 4) {
        (row @ 0..2, column) => 8 * (quarter % 2) + 4 * row + column,
        (_, column) => 16 + 4 * quarter + column,
    })
}

impl MatrixLanes for F32x16 {
    #[inline(always)]
    fn load_cycled(quad: &[f32; 4], _first: usize) -> Self {
        Self(proven!(_mm512_broadcast_f32x4(cast(*quad))))
    }

    #[inline(always)]
    fn load_spread<const K: usize>(quads: &[[f32; 4]], first: usize) -> Self {
        let Self(all) = Self::load(&quads.flat()[first..]);
        Self(proven!(match K {
            0 => _mm512_shuffle_ps::<0x00>(all, all),
            1 => _mm512_shuffle_ps::<0x55>(all, all),
            2 => _mm512_shuffle_ps::<0xaa>(all, all),
            _ => _mm512_shuffle_ps::<0xff>(all, all),
        }))
    }

    #[inline(always)]
    fn store_matrices(columns: [[Self; 3]; 4], out: &mut [[[f32; 4]; 4]]) {
        const TWO_ROWS: [Picks; 2] = [two_rows(0), two_rows(2)];
        const COLUMNS: [Picks; 4] = [by_columns(0), by_columns(1), by_columns(2), by_columns(3)];
        let out = &mut out[..Self::WIDTH];
        // Quarter `q` of `rows[row][i]` is that row of matrix `4q + i`.
        let rows = each!(3, |row| Self::transpose_quarters(each!(4, |c| columns[c][row])));
        for i in 0..4 {
            let upper = each!(2, |half| rows[0][i].picked(rows[1][i], TWO_ROWS[half]));
            for quarter in 0..4 {
                let matrix = upper[quarter / 2].picked(rows[2][i], COLUMNS[quarter]);
                matrix.store(out[4 * quarter + i].flat_mut());
            }
        }
    }
}
