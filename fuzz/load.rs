//! Loads and plays any bytes. docs/cooking.md says how to run it.
#![no_main]

#[path = "../tests/cooked/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::exercise(bytes);
});
