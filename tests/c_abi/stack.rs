//! Every call that a frame might make fits a 32 KB fiber stack, with 8 KB to spare.
#![allow(dead_code, reason = "other builds do not run it")]

use crate::workload::case::{Handles, Mood, TOP_OF_CALLS};
use crate::workload::every_entry;
use quatkern::ffi::*;
use std::hint::black_box;

const BUDGET: usize = 24 * 1024;
const PAINTED: usize = 256 * 1024;
const PAINT: u8 = 0xa5;

/// Fills the stack below its caller with a pattern, and returns the lowest address.
#[inline(never)]
fn paint() -> usize {
    black_box(&mut [PAINT; PAINTED]).as_ptr().expose_provenance()
}

/// The bytes of stack that the library's calls in `work` reach, or more if other code in
/// `work` goes deeper.
#[inline(never)]
fn depth_of(work: &dyn Fn()) -> usize {
    let (lowest, mut untouched) = (paint(), 0);
    TOP_OF_CALLS.set(0);
    black_box(work)();
    // SAFETY: it is this thread's stack, which stays mapped. Only a test would read it unowned.
    while unsafe { std::ptr::with_exposed_provenance::<u8>(lowest + untouched).read_volatile() }
        == PAINT
    {
        untouched += 1;
    }
    TOP_OF_CALLS.get().saturating_sub(lowest + untouched)
}

// The figure is of a release build: `cargo test --release --test c_abi stack`.
#[cfg_attr(all(not(debug_assertions), target_arch = "x86_64"), test)]
fn calls_fit_a_small_stack() {
    let builds = |name: &str| {
        name.ends_with("_fit") || ["_create", "_cook", "_set_"].iter().any(|own| name.contains(own))
    };
    let mut depths = Vec::new();
    for entry in every_entry().filter(|entry| !builds(entry.name)) {
        let handles = Handles::default();
        let depth = |cases, backend| {
            let work = || drop(entry.run(cases, Mood::Tame, backend, &handles));
            // The first run builds the handles.
            work();
            depth_of(&work)
        };
        // Only a call that comes near the budget is searched for its deepest path.
        let cases = if depth(6, QK_FASTEST) > BUDGET / 2 { 40 } else { 2 };
        let deepest = [QK_FASTEST16, QK_FASTEST8, QK_REPRODUCIBLE, QK_SCALAR, QK_SIMD4]
            .map(|own| depth(cases, own));
        depths.push((deepest.into_iter().max().unwrap(), entry.name));
    }
    depths.sort_by(|a, b| b.cmp(a));
    println!("the deepest, in bytes: {:?}", &depths[..12]);
    assert!(depths[0].0 <= BUDGET && depths[0].0 > 4096);
}
