//! Stores that go around the cache. An output far larger than the cache would be evicted before
//! anyone read it, and an ordinary store first reads each line that it overwrites.

use super::Block;

/// Outputs of this many bytes outgrow any last-level cache that one thread can count on.
pub const LEAST_BYTES: usize = if cfg!(target_arch = "x86_64") { 32 << 20 } else { usize::MAX };
pub const ALIGNMENT: usize = 16;

/// # Safety
/// `count` blocks are readable at `from` and writable at `to`, which has [`ALIGNMENT`]. Nothing
/// else touches them before [`finish`].
#[inline(always)]
pub unsafe fn copy(from: *const Block, to: *mut u8, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for quad in 0..2 * count {
        use core::arch::x86_64::{__m128, _mm_stream_ps};
        // SAFETY: the caller vouches for the memory, and every x86-64 has the instruction.
        unsafe {
            _mm_stream_ps(to.cast::<f32>().add(4 * quad), from.cast::<__m128>().add(quad).read())
        };
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller vouches for the memory.
    unsafe {
        to.copy_from_nonoverlapping(from.cast(), count * size_of::<Block>());
    }
}

/// Orders the copies before any later access.
#[inline(always)]
pub fn finish() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction.
    unsafe {
        core::arch::x86_64::_mm_sfence();
    }
}
