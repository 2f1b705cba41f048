//! Shuffles of up to eight lanes, for tiles, poses and matrices.

use super::{BLOCK, Moves, Quad, each};

/// What the code that works a block at a time needs of a back end, beyond the [`Moves`] of the element
/// loop. It is for up to eight lanes. Closures must be `#[inline(always)]`.
pub trait Shuffles: Moves {
    /// Whether [`Self::read_picked`] makes a whole block in a few instructions.
    const HAS_QUICK_PICKS: bool = false;

    /// Permutes the block at `from`: lane `i` takes float `lanes[i] % 8`. A float whose entry in
    /// `wanted` is not negative is not read, and gives 0.
    ///
    /// # Safety
    /// The wanted floats are readable.
    #[inline(always)]
    unsafe fn read_picked(from: *const f32, wanted: &[i32; BLOCK], lanes: &[u32; BLOCK]) -> Self {
        Self::load(&each!(BLOCK, |lane| {
            let float = lanes[lane] as usize % BLOCK;
            // SAFETY: only a wanted float is read, and the caller guarantees those.
            if wanted[float] < 0 { unsafe { from.add(float).read() } } else { 0.0 }
        }))
    }

    /// Transposes two vectors to a row of two quads for each lane, whose fourth floats are
    /// unspecified.
    #[inline(always)]
    fn to_row_pairs(vectors: [[Self; 3]; 2], mut put: impl FnMut(usize, [f32; 8])) {
        let mut rows = [[Quad::ZERO; 2]; BLOCK];
        for half in 0..2 {
            let [x, y, z] = vectors[half];
            Self::to_rows(
                [x, y, z, z],
                #[inline(always)]
                |lane, row| rows[lane][half] = row,
            );
        }
        for lane in 0..Self::WIDTH {
            put(lane, bytemuck::cast(rows[lane]));
        }
    }

    /// `count` floats, with the last repeated through the other lanes.
    ///
    /// # Safety
    /// `from` is readable for `count` floats, which is from 1 to `WIDTH`.
    #[inline(always)]
    unsafe fn read_part(from: *const f32, count: usize) -> Self {
        debug_assert!((1..=Self::WIDTH).contains(&count));
        // SAFETY: the index is below `count`, and the caller guarantees that many floats.
        Self::load(&each!(BLOCK, |lane| unsafe { from.add(lane.min(count - 1)).read() }))
    }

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
}
