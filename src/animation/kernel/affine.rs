//! Affine matrices stored as 16 adjacent floats, and multiplied with a matrix entry in each lane.

use crate::simd::{Flat, MatrixLanes, each};

/// Four columns of four rows. The last row is unspecified.
pub type Affine = [[f32; 4]; 4];

/// `(a & KEEP) | NOTHING` keeps the last column of `a`, and turns the other columns into −0, since
/// adding −0 changes nothing.
const KEEP: Affine = [[0.0; 4], [0.0; 4], [0.0; 4], [f32::from_bits(u32::MAX); 4]];
const NOTHING: Affine = [[-0.0; 4], [-0.0; 4], [-0.0; 4], [0.0; 4]];

/// Builds a matrix from its top three rows. `entry` gets the index `3 * column + row`.
#[inline(always)]
pub fn affine(entry: impl Fn(usize) -> f32) -> Affine {
    each!(4, |c| [entry(3 * c), entry(3 * c + 1), entry(3 * c + 2), f32::from(c == 3)])
}

/// The first entry of each run of `L::WIDTH` in a matrix.
#[inline(always)]
pub fn entry_starts<L: MatrixLanes>() -> impl Iterator<Item = usize> {
    (0..16 / L::WIDTH).map(|run| run * L::WIDTH)
}

/// The entries from `first` of a matrix, with all but those of its last column turned into −0.
#[inline(always)]
pub fn last_column<L: MatrixLanes>(entries: L, first: usize) -> L {
    entries.and_bits(L::load(&KEEP.flat()[first..])).or_bits(L::load(&NOTHING.flat()[first..]))
}

/// `a·b`. The last rows are taken to be (0, 0, 0, 1), and that of the result is unspecified.
#[inline(always)]
pub fn product<L: MatrixLanes>(a: &Affine, b: &Affine) -> Affine {
    let mut out = [[0.0; 4]; 4];
    for first in entry_starts::<L>() {
        let (x, weight) = (L::load_cycled(&a[0], first), L::load_spread::<0>(b, first));
        let mut sum = x * weight;
        if first + L::WIDTH > 12 {
            sum = x.mul_add(weight, last_column(L::load(&a.flat()[first..]), first));
        }
        sum = L::load_cycled(&a[1], first).mul_add(L::load_spread::<1>(b, first), sum);
        sum = L::load_cycled(&a[2], first).mul_add(L::load_spread::<2>(b, first), sum);
        sum.store(&mut out.flat_mut()[first..]);
    }
    out
}
