//! Every kernel on every back end, beside glam, ultraviolet and nalgebra where they have it.
//!
//! In `benches/`, `cargo bench --bench kernels -- /512` runs one size.
//! `tools/bench.py` prints the ratios.

#[path = "../support/mod.rs"]
mod support;

mod blend_peers;
mod blends;
mod data;
mod ours;
mod peers;

const SIZES: [usize; 3] = [64, 512, 1 << 22];

fn main() {
    let mut bench = support::Bench::from_arguments();
    for count in SIZES {
        ours::run(&mut bench, count);
        peers::run(&mut bench, count);
        blends::run(&mut bench, count);
        blend_peers::run(&mut bench, count);
    }
}
