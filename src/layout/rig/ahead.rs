//! Fetching memory that will soon be needed. The addresses are only hints, and are never read.

use crate::layout::Block;

/// Lines `first..first + count` from the start of `blocks`, which they may overrun.
#[inline(always)]
pub fn fetch_lines(blocks: &[Block], first: usize, count: usize) {
    for line in first..first + count {
        prefetch(blocks.as_ptr().wrapping_add(2 * line).cast());
    }
}

#[inline(always)]
pub(super) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
