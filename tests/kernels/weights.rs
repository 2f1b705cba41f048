//! What weights mean in every sum: 0 leaves a member out, and their scale does not matter.

use crate::formulas;
use crate::sets::METHODS;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, bits, every_backend, reproducible_backends};
use glam::DQuat;
use quatkern::{AverageMethod, Grid, Kernels, Mat4, MeanAccumulator, Quat, Soa, Vec3};

const POISONS: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38];

/// With weights of 1 to 3, these reach from the least subnormal number to the largest float.
const SCALES: [f32; 7] = [1e-45, 1e-41, 1e-31, 1e-24, 1e23, 1e31, 1e38];

/// Rows of rotations with whole weights, of which the first row and a third of the rest are 0.
#[derive(Clone)]
struct Sets {
    columns: usize,
    rotations: Vec<Quat>,
    weights: Vec<f32>,
}

impl Sets {
    fn new(rows: usize, columns: usize) -> Self {
        let mut random = Random((rows * 100 + columns) as u64);
        let draw = |i: usize| {
            let is_left_out = i < columns || (i >= 2 * columns && random.below(3) == 0);
            let weight = if is_left_out { 0.0 } else { 1.0 + random.below(3) as f32 };
            (narrow(random.near(rx(20.0), 0.6)), weight)
        };
        let (rotations, weights) = (0..rows * columns).map(draw).unzip();
        Self { columns, rotations, weights }
    }

    /// With the same weight throughout each row.
    fn per_row(mut self) -> Self {
        self.weights = self.row_weights().iter().flat_map(|&w| vec![w; self.columns]).collect();
        self
    }

    fn row_weights(&self) -> Vec<f32> {
        self.weights.iter().copied().step_by(self.columns).collect()
    }

    /// With one bad component in each member of no weight, and half of those weights −0.
    fn poisoned(&self) -> Self {
        let mut sets = self.clone();
        for (i, (q, weight)) in sets.rotations.iter_mut().zip(&mut sets.weights).enumerate() {
            if *weight == 0.0 {
                let mut components = q.to_array();
                components[i / 4 % 4] = POISONS[i % 4];
                (*q, *weight) = (components.into(), if i % 2 == 0 { 0.0 } else { -0.0 });
            }
        }
        sets
    }

    fn scaled(&self, scale_of_column: impl Fn(usize) -> f32) -> Self {
        let scaled =
            self.weights.iter().zip(0..).map(|(w, i)| w * scale_of_column(i % self.columns));
        Self { weights: scaled.collect(), ..self.clone() }
    }

    /// Not finite wherever a rotation is not.
    fn angles(&self) -> Vec<f32> {
        self.rotations.iter().map(|q| q.x + q.y + q.z + q.w).collect()
    }

    fn column<'a, T: Copy>(&self, values: &'a [T], column: usize) -> impl Iterator<Item = T> + 'a {
        values.iter().copied().skip(column).step_by(self.columns)
    }

    fn error(&self, method: AverageMethod, column: usize, found: Quat) -> f64 {
        let set = self.column(&self.rotations, column).zip(self.column(&self.weights, column));
        let set: Vec<_> = set.map(|(q, weight)| (wide(q), f64::from(weight))).collect();
        formulas::average_error(method, &set, DQuat::IDENTITY, wide(found))
    }

    fn grid<'a, T: quatkern::Value>(
        &self,
        values: impl Into<quatkern::View<'a, T>>,
    ) -> Grid<'a, T> {
        Grid::new(values, self.columns).unwrap()
    }

    fn averages(&self, kernels: Kernels, method: AverageMethod, weights: Grid<f32>) -> Vec<Quat> {
        let (mut out, poses) = (vec![Quat::IDENTITY; self.columns], self.grid(&self.rotations));
        kernels.average_poses(&mut out, None, poses, weights, &method.into()).unwrap();
        out
    }

    fn each_average(&self, kernels: Kernels, method: AverageMethod) -> Vec<Quat> {
        self.averages(kernels, method, self.grid(&self.weights))
    }

    fn mean_angles(&self, kernels: Kernels) -> Vec<f32> {
        let (mut out, angles) = (vec![0.0; self.columns], self.angles());
        let (angles, weights) = (self.grid(&angles), self.grid(&self.weights));
        kernels.average_angle_poses(&mut out, None, angles, weights, 0.25).unwrap();
        out
    }

    fn assert_averages(&self, method: AverageMethod, found: &[Quat], label: impl std::fmt::Debug) {
        for (column, &found) in found.iter().enumerate() {
            let error = self.error(method, column, found);
            assert_within(error, 2e-6, (method, self.rotations.len(), column, &label));
        }
    }

    /// Slime's weights are taken as they are, so they must not add up to much.
    fn suiting(&self, method: AverageMethod) -> Self {
        let share = 0.5 * self.columns as f32 / self.weights.len() as f32;
        self.scaled(|_| if method == AverageMethod::Slime { share } else { 1.0 })
    }
}

fn every_method() -> impl Iterator<Item = (Kernels, AverageMethod)> {
    every_backend().into_iter().flat_map(|kernels| METHODS.map(|method| (kernels, method)))
}

fn methods_of_ratios() -> impl Iterator<Item = (Kernels, AverageMethod)> {
    every_method().filter(|&(_, method)| method != AverageMethod::Slime)
}

#[test]
fn one_set_leaves_out_members_of_no_weight() {
    for len in [2, 8, 13, 256, 1100] {
        for (kernels, method) in every_method() {
            let clean = Sets::new(len, 1).suiting(method);
            let (dirty, options) = (clean.poisoned(), method.into());
            let expected = kernels.average(&clean.rotations, &clean.weights, &options).unwrap();
            clean.assert_averages(method, &[expected.rotation], kernels);
            let blocks: Soa<Quat> = dirty.rotations.iter().copied().collect();
            assert_eq!(kernels.average(&blocks, &dirty.weights, &options), Ok(expected));
            assert_eq!(kernels.average(&dirty.rotations, &dirty.weights, &options), Ok(expected));
        }
        for kernels in every_backend() {
            let clean = Sets::new(len, 1);
            let [expected, found] = [&clean, &clean.poisoned()].map(|set| {
                let (mut sum, mut flipped) = (MeanAccumulator::default(), set.rotations.clone());
                kernels.accumulate(&mut sum, &set.rotations, &set.weights).unwrap();
                let mean = kernels.hemispherize(&mut flipped, &set.rotations, &set.weights);
                let angle = kernels.average_angle(set.angles(), &set.weights, 0.0);
                (sum, mean.unwrap(), flipped[1], angle.unwrap())
            });
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn many_sets_leave_out_members_of_no_weight() {
    for (rows, columns) in [(2, 11), (4, 16), (7, 41), (70, 9)] {
        for (kernels, method) in every_method() {
            let clean = Sets::new(rows, columns).suiting(method);
            let found = clean.poisoned().each_average(kernels, method);
            clean.assert_averages(method, &found, kernels);
            assert_eq!(bits(&found), bits(&clean.each_average(kernels, method)));

            let clean = clean.per_row();
            let weights = clean.row_weights();
            let found =
                clean.poisoned().averages(kernels, method, Grid::per_row(&weights).unwrap());
            assert_eq!(bits(&found), bits(&clean.each_average(kernels, method)), "{method:?}");
        }
        for kernels in every_backend() {
            let clean = Sets::new(rows, columns).suiting(AverageMethod::Slime);
            let [expected, found] = [&clean, &clean.poisoned()].map(|sets| {
                let logs = sets.rotations.iter().map(|q| Vec3::new(q.x, q.y, q.z - q.w));
                let (logs, mut out) = (logs.collect::<Vec<_>>(), vec![Quat::IDENTITY; columns]);
                let (logs, weights) = (sets.grid(&logs), sets.grid(&sets.weights));
                kernels.slime_poses_from_logs(&mut out, logs, weights, Quat::IDENTITY).unwrap();
                (out, sets.mean_angles(kernels))
            });
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn a_shared_weight_of_zero_adds_nothing() {
    for (kernels, poison) in every_backend().into_iter().flat_map(|k| POISONS.map(|p| (k, p))) {
        let (bad, mut sum) = (Quat::from([poison; 4]), MeanAccumulator::default());
        kernels.accumulate(&mut sum, [bad; 9], 0.0).unwrap();
        assert_eq!((sum.matrix(), sum.weight()), ([[0.0; 4]; 4], 0.0));

        let mut sums = [Mat4::ZERO; 2];
        kernels.add_outer_product(&mut sums, Mat4::IDENTITY, bad, [0.0, -0.0]).unwrap();
        assert_eq!(sums, [Mat4::IDENTITY; 2]);

        let slime = kernels.average([bad; 3], 0.0, &AverageMethod::Slime.into());
        assert_eq!(slime.unwrap().rotation, Quat::IDENTITY);
    }
}

#[test]
#[cfg(feature = "animation")]
fn a_distance_leaves_out_joints_of_no_weight() {
    let (clean, other) = (Sets::new(75, 1), vec![narrow(ry(30.0)); 75]);
    let terms = clean.rotations.iter().zip(&clean.weights);
    let square: f64 = terms.map(|(&q, &w)| f64::from(w) * angle(wide(q), ry(30.0)).powi(2)).sum();
    let dirty = clean.poisoned().rotations;
    for kernels in every_backend() {
        for (one, many) in [(&dirty, &other), (&other, &dirty)] {
            let (mut out, many) = ([0.0f32], Grid::new(many, 75).unwrap());
            kernels.posture_distances(&mut out, one, many, &clean.weights).unwrap();
            assert_within((2.0 * f64::from(out[0]) / square.sqrt() - 1.0).abs(), 1e-6, kernels);
        }
    }
}

#[test]
fn only_ratios_matter_in_one_set() {
    for (len, scale) in [3, 21, 600].into_iter().flat_map(|len| SCALES.map(|scale| (len, scale))) {
        let plain = Sets::new(len, 1);
        let (scaled, equal) = (plain.scaled(|_| scale), vec![1.0; len]);
        let (dirty, equal) = (scaled.poisoned(), Sets { weights: equal, ..plain.clone() });
        for (kernels, method) in methods_of_ratios() {
            let found = kernels.average(&dirty.rotations, &dirty.weights, &method.into());
            plain.assert_averages(method, &[found.unwrap().rotation], (kernels, scale));
            let found = kernels.average(&plain.rotations, 3.0 * scale, &method.into());
            equal.assert_averages(method, &[found.unwrap().rotation], (kernels, scale));
        }
        for kernels in every_backend() {
            let [expected, found] = [&plain, &scaled].map(|set| {
                let mut sum = MeanAccumulator::default();
                kernels.accumulate(&mut sum, &set.rotations, &set.weights).unwrap();
                let weight: f64 = set.weights.iter().map(|&weight| f64::from(weight)).sum();
                assert_within((sum.weight() / weight - 1.0).abs(), 1e-6, scale);
                let angle = kernels.average_angle(set.angles(), &set.weights, 0.25).unwrap();
                let (share, gap) = (sum.matrix()[3][3] / weight, kernels.accumulated_mean(&sum));
                [share, gap.unwrap().gap.into(), angle.angle.into(), angle.doubt.into()]
            });
            for (found, expected) in found.into_iter().zip(expected) {
                assert_within((found - expected).abs(), 2e-6, (kernels, scale));
            }
        }
    }
}

#[test]
fn only_ratios_matter_in_each_of_many_sets() {
    let scale_of = |column: usize| SCALES.get(column % 9).copied().unwrap_or(1.0);
    for rows in [3, 6, 40] {
        let plain = Sets::new(rows, 19);
        let scaled = plain.scaled(scale_of).poisoned();
        for (kernels, method) in methods_of_ratios() {
            let found = scaled.each_average(kernels, method);
            plain.assert_averages(method, &found, kernels);
            assert_eq!(found[7..9], plain.each_average(kernels, method)[7..9], "its neighbours");
        }
        for method in METHODS {
            let found = reproducible_backends().map(|k| bits(&scaled.each_average(k, method)));
            assert!(found.iter().all(|bits| *bits == found[0]), "{method:?}");
        }
        for kernels in every_backend() {
            for (found, expected) in
                scaled.mean_angles(kernels).iter().zip(plain.mean_angles(kernels))
            {
                assert_within((found - expected).abs().into(), 1e-6, kernels);
            }
        }
    }
}

#[test]
fn only_ratios_matter_with_a_weight_per_pose() {
    for (rows, scale) in [4, 6].into_iter().flat_map(|rows| SCALES.map(|scale| (rows, scale))) {
        let plain = Sets::new(rows, 9).per_row();
        let weights = plain.scaled(|_| scale).row_weights();
        for (kernels, method) in methods_of_ratios() {
            let found = plain.averages(kernels, method, Grid::per_row(&weights).unwrap());
            plain.assert_averages(method, &found, (kernels, scale));
        }
    }
}
