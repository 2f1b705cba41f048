//! Counts each thread's allocations, and can limit its memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });
thread_local!(static ROOM: Cell<isize> = const { Cell::new(isize::MAX / 2) });

/// Smaller allocations always succeed.
const LARGE: usize = 64 << 10;

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged, or fails.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        if layout.size() >= LARGE {
            if layout.size() as isize > ROOM.get() {
                return std::ptr::null_mut();
            }
            ROOM.set(ROOM.get() - layout.size() as isize);
        }
        // SAFETY: the contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if layout.size() >= LARGE {
            ROOM.set(ROOM.get() + layout.size() as isize);
        }
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How often `work` allocated.
pub fn during(work: impl FnOnce()) -> usize {
    let before = COUNT.get();
    work();
    COUNT.get() - before
}

/// Runs `work` with this many bytes for large allocations.
pub fn with_room<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    let before = ROOM.replace(bytes as isize);
    let result = work();
    ROOM.set(before);
    result
}
