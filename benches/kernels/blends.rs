//! Sums over sets, and whole tracks. An element is one result, except in a single large set.

use crate::data::*;
use crate::work::{Results, Row, floats, work};
use quatkern::{AverageMethod, AverageOptions, Grid, MeanAccumulator, Quat};

pub const WEIGHTS: [f32; 8] = [0.4, 0.3, 0.2, 0.1, 0.25, 0.15, 0.35, 0.05];

/// One pose after another. Plain N-lerp is timed on them too, though their signs are mixed.
fn poses(rows: usize, count: usize) -> Vec<Quat> {
    (0..rows as u64).flat_map(|seed| nearby(count, seed)).collect()
}

impl Results for Quat {
    fn elements(&self) -> Vec<Vec<f32>> {
        vec![floats(self)]
    }
}

impl Results for MeanAccumulator {
    fn elements(&self) -> Vec<Vec<f32>> {
        vec![self.matrix().as_flattened().iter().map(|&sum| sum as f32).collect()]
    }
}

fn average(name: &'static str, method: AverageMethod, rows: usize) -> Row {
    use AverageMethod::*;
    Row::new(name, &[Layout::Packed], move |kernels, layout, count| {
        let [poses, reference, out] =
            [poses(rows, count), rotations(count, 0), rotations(count, 0)]
                .map(|values| Stored::new(layout, values));
        work(out, move |out| {
            let mut options = AverageOptions::from(method);
            options.reference = matches!(method, Linear | Logarithmic | Slime | Sasquatch)
                .then(|| reference.input());
            let poses = Grid::new(poses.input(), count).unwrap();
            let weights = Grid::per_row(&WEIGHTS[..rows]).unwrap();
            kernels.average_poses(out.output(), None, poses, weights, &options).unwrap();
        })
    })
}

pub fn rows() -> Vec<Row> {
    use AverageMethod::*;
    vec![
        average("blend_nlerp", Nlerp, 4),
        average("blend_flerp", Flerp, 4),
        average("blend_linear", Linear, 4),
        average("blend_logarithmic", Logarithmic, 4),
        average("blend_slime", Slime, 4),
        average("blend_sasquatch", Sasquatch, 4),
        average("blend_median", Median, 4),
        average("blend_circular", Circular, 4),
        average("blend_eigenvector", Eigenvector, 4),
        average("means_of_8", Eigenvector, 8),
        Row::new("accumulate", &[Layout::Packed], |kernels, layout, count| {
            let (q, weights) = (Stored::new(layout, rotations(count, 0)), fractions(count, 1));
            work(MeanAccumulator::default(), move |sum| {
                kernels.accumulate(sum, q.input(), &weights).unwrap()
            })
        }),
        Row::new("mean", &[Layout::Packed], |kernels, layout, count| {
            let q = Stored::new(layout, clustered(count, 0));
            work(Quat::IDENTITY, move |out| *out = kernels.mean(q.input(), 1.0).unwrap().rotation)
        }),
        Row::new("blend_slime_from_logs", &[], |kernels, layout, count| {
            let logs = Stored::new(layout, vectors(4 * count, 1));
            let [reference, out] = [0, 1].map(|seed| Stored::new(layout, rotations(count, seed)));
            let weights = Grid::per_row(&WEIGHTS[..4]).unwrap();
            work(out, move |out| {
                let logs = Grid::new(logs.input(), count).unwrap();
                kernels
                    .slime_poses_from_logs(out.output(), logs, weights, reference.input())
                    .unwrap()
            })
        }),
        Row::new("resample", &[], |kernels, _, count| {
            let keys = rotations(count / 4, 0);
            let key_times: Vec<f64> = (0..keys.len()).map(|key| key as f64).collect();
            let times: Vec<f64> = (0..count).map(|i| i as f64 / 4.0).collect();
            work(Stored::new(Layout::Packed, rotations(count, 0)), move |out| {
                let options = Default::default();
                kernels.resample(out.output(), None, &key_times, &keys, &times, &options).unwrap()
            })
        }),
    ]
}
