//! Shuffles of up to eight lanes, for tiles and poses.

use super::{BLOCK, MatrixLanes, each};

/// What the code that works a block at a time needs of a back end, beyond the [`Moves`](super::Moves) of the element
/// loop. It is for up to eight lanes. Closures must be `#[inline(always)]`.
pub trait Shuffles: MatrixLanes {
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
}
