//! What the benchmark binaries share. Include it with `#[path = "…/support/mod.rs"] mod support;`.
//!
//! A case is named `operation/contender/elements`. `tools/bench.py` compares cases by those names,
//! as `benches/comparisons/` tells it to.

// Each binary uses its own part.
#![allow(dead_code)]

#[path = "../../tests/support/random.rs"]
pub mod random;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use quatkern::{Backend, Kernels};
use std::time::Duration;

/// Each back end under its name as a contender.
pub fn backends() -> [(&'static str, Kernels); 4] {
    [
        ("scalar", Kernels::new(Backend::Scalar)),
        ("simd4", Kernels::new(Backend::Simd4)),
        ("simd8", Kernels::new(Backend::Simd8)),
        ("fastest", Kernels::fastest()),
    ]
}

/// Criterion with short runs, since there are many cases.
pub struct Bench(Criterion);

impl Bench {
    pub fn from_arguments() -> Self {
        let criterion = Criterion::default()
            .warm_up_time(Duration::from_millis(5))
            .measurement_time(Duration::from_millis(50))
            .nresamples(1001)
            .without_plots();
        Self(criterion.configure_from_args())
    }

    /// Times the closure that `prepare` returns, which does `operation` on `elements` elements.
    /// Nothing is prepared for a case that the command line filters out.
    pub fn case<Work: FnMut()>(
        &mut self,
        operation: &str,
        contender: &str,
        elements: usize,
        prepare: impl FnOnce() -> Work,
    ) {
        let mut group = self.0.benchmark_group(operation);
        group.throughput(Throughput::Elements(elements as u64)).sampling_mode(SamplingMode::Flat);
        // Many short samples give the best chance that one runs undisturbed.
        group.sample_size(if elements >= 10_000 { 10 } else { 50 });
        let (mut prepare, mut work) = (Some(prepare), None);
        group.bench_function(BenchmarkId::new(contender, elements), |bencher| {
            if let Some(prepare) = prepare.take() {
                work = Some(prepare());
            }
            bencher.iter(work.as_mut().expect("prepared above"));
        });
    }
}
