//! Counts each thread's allocations, and can limit its memory or fail one of them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Debug;

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });
thread_local!(static ROOM: Cell<isize> = const { Cell::new(isize::MAX / 2) });
// How many more allocations of at least this size succeed before one fails.
thread_local!(static FAILURE: Cell<Option<(usize, usize)>> = const { Cell::new(None) });

/// Smaller allocations take no room.
const LARGE: usize = 64 << 10;

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged, or fails.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        if let Some((spared, least_size)) = FAILURE.get()
            && layout.size() >= least_size
        {
            FAILURE.set(spared.checked_sub(1).map(|spared| (spared, least_size)));
            if spared == 0 {
                return std::ptr::null_mut();
            }
        }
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

/// Runs `build` with its first allocation of at least `least_size` bytes failing, then its second,
/// and so on. Each run must give `no_memory`, until one has none left to fail and must succeed.
/// Gives what that one built. `build` should allocate nothing of its own.
#[track_caller]
pub fn fail_each<T, E: Debug + PartialEq>(
    least_size: usize,
    no_memory: E,
    mut build: impl FnMut() -> Result<T, E>,
) -> T {
    let mut spared = 0;
    loop {
        FAILURE.set(Some((spared, least_size)));
        let result = build();
        if FAILURE.take().is_some() {
            assert!(spared > 0, "nothing was allocated");
            return result.expect("no allocation failed");
        }
        assert_eq!(result.err().as_ref(), Some(&no_memory), "when allocation {spared} fails");
        spared += 1;
    }
}
