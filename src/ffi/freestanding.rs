//! What Rust's standard library would otherwise supply: an allocator, and an end to a panic.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;

unsafe extern "C" {
    fn qk_allocate(size: usize, align: usize) -> *mut c_void;
    fn qk_deallocate(memory: *mut c_void, size: usize, align: usize);
}

/// Takes all memory from the two functions that the engine defines.
struct Engine;

#[global_allocator]
static ALLOCATOR: Engine = Engine;

// SAFETY: the header requires `qk_allocate` to return null or unused memory of that size and alignment,
// on any thread, which is the contract of this trait.
unsafe impl GlobalAlloc for Engine {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size is not 0 and the alignment is a power of two, as the header promises.
        unsafe { qk_allocate(layout.size(), layout.align()).cast() }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller guarantees that `alloc` gave this memory, for the same layout.
        unsafe { qk_deallocate(memory.cast(), layout.size(), layout.align()) }
    }
}

/// Nothing should panic. If something does, the CPU traps, so that the engine's crash handler sees it.
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        // SAFETY: the instruction only raises an exception.
        unsafe {
            core::arch::asm!("ud2");
        }
        #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
        // SAFETY: the instruction only raises an exception.
        unsafe {
            core::arch::asm!("udf #0");
        }
        #[cfg(target_arch = "wasm32")]
        core::arch::wasm32::unreachable();
    }
}

/// Rust's prebuilt arithmetic helpers name this in their unwind tables. They never unwind, so nothing
/// calls it.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
