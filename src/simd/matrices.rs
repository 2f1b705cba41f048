//! Lanes that hold the entries of one 4x4 matrix, which is stored as four columns of four floats.

use super::{BLOCK, Moves, each};

/// What products of matrices need of a back end. The defaults serve up to eight lanes.
pub trait MatrixLanes: Moves {
    /// Floats `first..first + WIDTH` of `quad` repeated without end.
    #[inline(always)]
    fn load_cycled(quad: &[f32; 4], first: usize) -> Self {
        Self::load(&each!(BLOCK, |lane| quad[(first + lane) % 4]))
    }

    /// Floats `first..first + WIDTH` of `quads`, each replaced by float `K` of its quad.
    #[inline(always)]
    fn load_spread<const K: usize>(quads: &[[f32; 4]], first: usize) -> Self {
        Self::load(&each!(BLOCK, |lane| quads[(first + lane % Self::WIDTH) / 4][K]))
    }

    /// Transposes a matrix in each lane into the first `WIDTH` of `out`. Only three rows are given,
    /// and the fourth is left unspecified.
    #[inline(always)]
    fn store_matrices(columns: [[Self; 3]; 4], out: &mut [[[f32; 4]; 4]]) {
        let out = &mut out[..Self::WIDTH];
        for column in 0..4 {
            let [x, y, z] = columns[column];
            Self::to_rows(
                [x, y, z, z],
                #[inline(always)]
                |lane, quad| out[lane][column] = quad.to_array(),
            );
        }
    }
}
