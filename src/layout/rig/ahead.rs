//! Fetching memory that will soon be needed, a little at each step of a busy loop.

use crate::layout::Block;

const LINE: usize = 64;
const RUNS: usize = 3;

/// A few runs of memory. They are only hints, and are never read.
#[derive(Clone, Copy, Default)]
pub struct Ahead {
    runs: [(*const u8, usize); RUNS],
    len: usize,
}

impl Ahead {
    /// Runs beyond the first few are left to the hardware.
    #[inline]
    pub(super) fn add_bytes(&mut self, start: *const u8, bytes: usize) {
        if bytes > 0 && self.len < RUNS {
            self.runs[self.len] = (start, bytes);
            self.len += 1;
        }
    }

    #[inline]
    pub fn add(&mut self, blocks: &[Block]) {
        self.add_bytes(blocks.as_ptr().cast(), size_of_val(blocks));
    }

    /// Line `step` of each run.
    #[inline(always)]
    pub fn fetch(&self, step: usize) {
        for (start, bytes) in self.runs {
            if step * LINE < bytes {
                prefetch(start.wrapping_add(step * LINE));
            }
        }
    }
}

#[inline(always)]
fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
}
