//! Loads any bytes as a rig, and uses it. docs/rigs.md says how to run it.
#![no_main]

#[path = "../tests/rigs/stored/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::exercise(bytes);
});
