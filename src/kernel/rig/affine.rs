//! The product of two affine matrices, with their entries in the lanes.

use crate::simd::Lanes;

/// Four columns of four rows. The last row is unspecified.
pub type Affine = [[f32; 4]; 4];

/// Masks that keep the last column and turn the others into −0, since adding that changes nothing.
const KEEP: Affine = [[0.0; 4], [0.0; 4], [0.0; 4], [f32::from_bits(u32::MAX); 4]];
const NOTHING: Affine = [[-0.0; 4], [-0.0; 4], [-0.0; 4], [0.0; 4]];

/// `a·b`. The last rows are taken to be (0, 0, 0, 1), and that of the result is unspecified.
#[inline(always)]
pub fn product<L: Lanes>(a: &Affine, b: &Affine) -> Affine {
    let mut out = [[0.0; 4]; 4];
    for part in 0..16 / L::WIDTH {
        let first = part * L::WIDTH;
        let (x, weight) = (L::load_cycled(&a[0], first), L::load_spread::<0>(b, first));
        let mut sum = x * weight;
        if first + L::WIDTH > 12 {
            let start = L::load(&a.as_flattened()[first..])
                .and_bits(L::load(&KEEP.as_flattened()[first..]))
                .or_bits(L::load(&NOTHING.as_flattened()[first..]));
            sum = x.mul_add(weight, start);
        }
        sum = L::load_cycled(&a[1], first).mul_add(L::load_spread::<1>(b, first), sum);
        sum = L::load_cycled(&a[2], first).mul_add(L::load_spread::<2>(b, first), sum);
        sum.store(&mut out.as_flattened_mut()[first..]);
    }
    out
}
