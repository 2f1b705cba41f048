//! Every kernel on every back end, beside the peers that have it.
//!
//! In `benches/`, `cargo bench --bench kernels -- /512` runs one size.
//! `tools/bench.py` prints the ratios.

// The builds without peers or C leave part of the inputs and of the check unused.
#![cfg_attr(not(all(feature = "peers", feature = "capi")), allow(dead_code))]

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_arch = "x86_64")]
mod bare;
#[cfg(feature = "peers")]
mod blend_peers;
mod blends;
mod data;
mod doubles;
mod logs;
mod ours;
#[cfg(feature = "peers")]
mod peer_types;
#[cfg(feature = "peers")]
mod peers;
#[cfg(feature = "capi")]
mod through_c;
#[cfg(feature = "peers")]
mod widest_peers;
mod work;

const SIZES: [usize; 3] = [64, 512, 1 << 22];
/// Lengths that end inside a block, and the next multiples of eight.
const SHORT_SIZES: [usize; 4] = [7, 8, 31, 32];
/// The joints of one character.
const JOINTS: usize = 31;
/// Half a second and a minute at 1 kHz.
const LOG_SIZES: [usize; 2] = [512, 60_000];

fn main() {
    let bench = &mut support::Bench::from_arguments();
    let (element_wise, blends) = (ours::rows(), blends::rows());
    for count in SHORT_SIZES {
        element_wise.iter().for_each(|row| row.time(bench, count));
    }
    let rows: Vec<_> = element_wise.into_iter().chain(blends).collect();
    for count in SIZES {
        rows.iter().for_each(|row| row.time(bench, count));
    }

    let race = &mut work::Race { bench, rows: &rows };
    for count in SIZES {
        #[cfg(feature = "peers")]
        {
            peers::run(race, count);
            blend_peers::run(race, count);
            widest_peers::run(race, count);
        }
        doubles::run(race, count);
        #[cfg(feature = "capi")]
        through_c::run(race, count);
        #[cfg(target_arch = "x86_64")]
        bare::run(race, count);
    }
    #[cfg(feature = "peers")]
    peers::glam_rows(race, JOINTS);
    #[cfg(feature = "capi")]
    through_c::ragged(race);

    let rows = logs::rows();
    for count in LOG_SIZES {
        rows.iter().for_each(|row| row.time(bench, count));
        #[cfg(feature = "peers")]
        logs::peers::run(&mut work::Race { bench, rows: &rows }, count);
    }
}
