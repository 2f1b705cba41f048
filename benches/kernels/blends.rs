//! Sums over sets, and whole tracks. An element is one result, except in a single large set.

use crate::data::*;
use crate::ours::contenders;
use crate::support::Bench;
use quatkern::{AverageMethod, AverageOptions, Grid, Interpolation, MeanAccumulator, Quat, Soa};
use std::hint::black_box;

pub const WEIGHTS: [f32; 8] = [0.4, 0.3, 0.2, 0.1, 0.25, 0.15, 0.35, 0.05];

/// One pose after another. Plain N-lerp is timed on them too, though their signs are mixed.
pub fn poses(rows: usize, count: usize) -> Vec<Quat> {
    (0..rows as u64).flat_map(|seed| nearby(count, seed)).collect()
}

pub fn run(bench: &mut Bench, count: usize) {
    use AverageMethod::*;
    let methods = [
        ("blend_nlerp", Nlerp, 4),
        ("blend_flerp", Flerp, 4),
        ("blend_linear", Linear, 4),
        ("blend_logarithmic", Logarithmic, 4),
        ("blend_slime", Slime, 4),
        ("blend_sasquatch", Sasquatch, 4),
        ("blend_circular", Circular, 4),
        ("blend_eigenvector", Eigenvector, 4),
        ("means_of_8", Eigenvector, 8),
    ];
    for (contender, kernels, layout) in contenders(&[Layout::Packed]) {
        for (name, method, rows) in methods {
            bench.case(name, contender, count, || {
                let [poses, reference, mut out] =
                    [poses(rows, count), rotations(count, 0), rotations(count, 0)]
                        .map(|values| Stored::new(layout, values));
                move || {
                    let mut options = AverageOptions::from(method);
                    options.reference = matches!(method, Linear | Logarithmic | Slime | Sasquatch)
                        .then(|| reference.input());
                    let (poses, weights) =
                        (Grid::new(poses.input(), count), Grid::per_row(&WEIGHTS[..rows]));
                    kernels
                        .average_poses(
                            black_box(&mut out).output(),
                            None,
                            poses.unwrap(),
                            weights.unwrap(),
                            &options,
                        )
                        .unwrap();
                }
            });
        }
        bench.case("accumulate", contender, count, || {
            let (q, weights) = (Stored::new(layout, rotations(count, 0)), fractions(count, 1));
            let mut sum = MeanAccumulator::default();
            move || kernels.accumulate(black_box(&mut sum), q.input(), &weights).unwrap()
        });
    }
    for (contender, kernels, _) in contenders(&[]) {
        bench.case("blend_slime_from_logs", contender, count, || {
            let (logs, reference) =
                (Soa::from_iter(vectors(4 * count, 1)), Soa::from_iter(rotations(count, 0)));
            let mut out = reference.clone();
            let weights = Grid::per_row(&WEIGHTS[..4]).unwrap();
            move || {
                kernels
                    .slime_poses_from_logs(
                        black_box(&mut out),
                        Grid::new(&logs, count).unwrap(),
                        weights,
                        &reference,
                    )
                    .unwrap()
            }
        });
    }
    bench.case("resample", "fastest", count, || {
        let (keys, mut out) = (rotations(count / 4, 0), rotations(count, 0));
        let key_times: Vec<f64> = (0..keys.len()).map(|key| key as f64).collect();
        let times: Vec<f64> = (0..count).map(|i| i as f64 / 4.0).collect();
        let (kernels, options) = (quatkern::Kernels::fastest(), Interpolation::CatmullRom.into());
        move || {
            kernels
                .resample(black_box(&mut out), None, &key_times, &keys, &times, &options)
                .unwrap()
        }
    });
}
