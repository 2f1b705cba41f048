//! What the test binaries share. Include it with `#[path = "../support/mod.rs"] mod support;`.

// Each binary uses its own part.
#![allow(dead_code)]

pub mod allocations;
pub mod exact;
pub mod random;
pub mod reference;

use quatkern::{Backend, Kernels};

/// In the order of their C constants.
pub const BACKENDS: [Backend; 5] =
    [Backend::Fastest, Backend::Reproducible, Backend::Scalar, Backend::Simd4, Backend::Simd8];

/// The C constants of the back ends that each run code of their own: both fused widths, one lane, four
/// and eight.
pub const DISTINCT_BACKENDS: [u32; 5] = [
    Backend::Fastest16 as u32,
    Backend::Fastest8 as u32,
    Backend::Scalar as u32,
    Backend::Simd4 as u32,
    Backend::Simd8 as u32,
];

/// The back end whose bits this one must give: the scalar one, unless it fuses multiply-adds.
pub fn with_same_bits(backend: u32) -> u32 {
    let fused = [Backend::Fastest, Backend::Fastest8, Backend::Fastest16].map(|fused| fused as u32);
    if fused.contains(&backend) { backend } else { Backend::Scalar as u32 }
}

pub fn every_backend() -> [Kernels; 5] {
    BACKENDS.map(Kernels::new)
}

/// The back ends that promise identical bits.
pub fn reproducible_backends() -> [Kernels; 4] {
    let [_, rest @ ..] = every_backend();
    rest
}

/// The bits of floats, with every NaN alike.
pub fn bits<T: bytemuck::Pod>(values: &[T]) -> Vec<u32> {
    let floats: &[f32] = bytemuck::cast_slice(values);
    floats.iter().map(|x| if x.is_nan() { f32::NAN } else { *x }.to_bits()).collect()
}

/// The bits of doubles, with every NaN alike.
pub fn double_bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|x| if x.is_nan() { f64::NAN } else { *x }.to_bits()).collect()
}

/// The largest of some errors. Unlike `f64::max`, it lets a NaN win.
pub fn worst(errors: impl IntoIterator<Item = f64>) -> f64 {
    errors.into_iter().fold(0.0, |most, e| if e > most || e.is_nan() { e } else { most })
}

/// Asserts that an error is at most a bound, and so not NaN.
#[track_caller]
pub fn assert_within(error: f64, bound: f64, what: impl std::fmt::Debug) {
    assert!(error <= bound, "{what:?}: error {error:.3e} exceeds {bound:.3e}");
}

/// Whether `QUATKERN_BRIEF` is set, as it is for emulators.
pub fn is_brief() -> bool {
    std::env::var_os("QUATKERN_BRIEF").is_some()
}

/// The size of a long run: a tenth of it in a brief one.
pub fn long_run(count: usize) -> usize {
    if is_brief() { count / 10 } else { count }
}

/// Seeded, and with no files written on failure.
pub fn property_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x5eed);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
