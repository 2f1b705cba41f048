//! Drives every C entry point with seeded arguments, both valid and wild (NaN, huge, misaligned
//! and so on).
//!
//! Each call is checked for panics, for writes outside its outputs, and for writes on failure.

mod stack;
#[path = "workload.rs"]
mod workload;

use quatkern::ffi::*;
use std::sync::{Barrier, mpsc};
use std::time::Duration;
use workload::case::{Handles, Mood};
use workload::every_entry;

/// `QUATKERN_CASES` sets the number of cases per entry point and back end, for a longer search.
fn cases() -> u64 {
    std::env::var("QUATKERN_CASES").map_or(100, |text| text.parse().expect("a number of cases"))
}

/// Runs every back end, and compares those that promise identical bits.
fn sweep(mood: Mood, prepare_thread: fn()) {
    let mut faults = Vec::new();
    for entry in every_entry() {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            prepare_thread();
            let handles = Handles::default();
            let backends =
                [QK_FASTEST16, QK_FASTEST8, QK_REPRODUCIBLE, QK_SCALAR, QK_SIMD4, QK_SIMD8];
            sender.send(backends.map(|backend| entry.run(cases(), mood, backend, &handles))).is_ok()
        });
        // No run takes nearly this long, even on an emulator. It only turns a hang into a failure.
        match receiver.recv_timeout(Duration::from_secs(3 * cases().max(100))) {
            Ok([_, _, expected, others @ ..]) => {
                let differs = |&case: &usize| others.iter().any(|o| o[case] != expected[case]);
                if let Some(case) = (0..expected.len()).find(differs) {
                    faults.push(format!("{}: back ends differ in case {case}", entry.name));
                }
            }
            Err(error) => faults.push(format!("{}: {error}", entry.name)),
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn valid_arguments_succeed() {
    sweep(Mood::Tame, || ());
}

#[test]
fn wild_arguments_do_no_harm() {
    sweep(Mood::Wild, || ());
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn wild_arguments_do_no_harm_with_flush_to_zero() {
    use std::{arch::asm, hint::black_box};
    sweep(Mood::Wild, || {
        // SAFETY: this sets the mode of a thread made for the purpose, as a host engine would.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("ldmxcsr [{}]", in(reg) &0x9fc0_u32);
            #[cfg(target_arch = "aarch64")]
            asm!("msr fpcr, {}", in(reg) 1_u64 << 24);
        }
        assert_eq!(black_box(black_box(f32::MIN_POSITIVE) / black_box(2.0)).to_bits(), 0);
    });
}

#[test]
fn threads_that_share_handles_get_the_bits_of_one_thread() {
    for entry in every_entry() {
        let (handles, start) = (Handles::default(), Barrier::new(3));
        let run = || entry.run(cases() / 4, Mood::Tame, QK_FASTEST, &handles);
        let expected = run();
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    start.wait();
                    assert_eq!(run(), expected, "{}", entry.name);
                });
            }
        });
    }
}

/// Each `qk_` name in a text, with all that comes after it.
fn c_names(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices("qk_").map(|(start, _)| {
        let rest = &text[start..];
        rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap())
    })
}

/// The header's declarations start in the first column, and its own helpers are `static`.
fn exports() -> Vec<&'static str> {
    let lines = include_str!("../../include/quatkern.h").split_inclusive('\n');
    let declarations =
        lines.filter(|line| line.starts_with(char::is_alphabetic) && !line.starts_with("static"));
    let names = declarations.flat_map(c_names).filter(|(_, after)| after.starts_with('('));
    let is_the_engines = |name: &&str| ["qk_allocate", "qk_deallocate"].contains(name);
    let names: Vec<_> = names.map(|(name, _)| name).filter(|name| !is_the_engines(name)).collect();
    assert!(names.contains(&"qk_mul") && names.contains(&"qk_version_string"));
    names
}

#[test]
fn every_export_is_driven() {
    let mut missing = exports();
    missing.retain(|&name| !every_entry().any(|entry| entry.name == name));
    assert!(missing.is_empty(), "add a row under tests/c_abi for {missing:?}");
}

#[test]
fn every_export_is_in_the_cpp_layer() {
    let top = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("include/quatkern");
    let entries = [top.join("generated"), top].into_iter().flat_map(|at| at.read_dir().unwrap());
    let is_cpp = |path: &std::path::PathBuf| path.extension().is_some_and(|e| e != "h");
    let files = entries.map(|entry| entry.unwrap().path()).filter(is_cpp);
    let layer: String = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let mut missing = exports();
    // `qk::defaults` takes any of the `_init` calls. `blend` calls `qk_animate`, since that takes
    // the stride of the layers.
    missing.retain(|&name| !name.ends_with("_init") && name != "qk_blend");
    missing.retain(|&name| !c_names(&layer).any(|(n, _)| n == name));
    assert!(missing.is_empty(), "add a call under include/quatkern for {missing:?}");
}
