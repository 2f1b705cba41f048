//! Averages whose output is doubles, against a reference of 32 digits.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::sets::METHODS;
use crate::support::exact::{self, Quaternion, Real, averages};
use crate::support::random::Random;
use crate::support::{allocations, assert_within, double_bits, every_backend, long_run};
use glam::DQuat;
use quatkern::AverageMethod::*;
use quatkern::ffi::*;
use quatkern::{
    AverageMethod, AverageOptions, ErrorKind, Grid, GridMut, Kernels, MeanAccumulator, Quat,
};
use std::ptr::null_mut;

const BOUND: f64 = 1e-12;

/// Rows of rotations within 45° of a centre per column, with weights that add up to about 1.
#[derive(Clone)]
struct Poses {
    rows: usize,
    columns: usize,
    centres: Vec<[f64; 4]>,
    rotations: Vec<[f64; 4]>,
    weights: Vec<[f64; 1]>,
}

/// How to run a call: the back end, the layout, and whether the inputs are doubles in any layout.
type Way = (u32, Layout, bool);

impl Poses {
    fn new(method: AverageMethod, rows: usize, columns: usize) -> Self {
        let mut random = Random((rows * 1000 + columns) as u64);
        // These methods jump far from the identity.
        let reach =
            if matches!(method, NlerpPositive | Circular | SmoothedCircular) { 0.3 } else { 6.0 };
        let centres: Vec<_> = (0..columns).map(|_| random.near(DQuat::IDENTITY, reach)).collect();
        let draw = |i: usize| {
            let sign = if method == Nlerp { 1.0 } else { random.sign() };
            let q = random.near(centres[i % columns], 0.78) * sign;
            (q.to_array(), [random.uniform(0.1, 1.9) / rows as f64])
        };
        let (rotations, weights) = (0..rows * columns).map(draw).unzip();
        let centres = centres.iter().map(|centre| centre.to_array()).collect();
        Self { rows, columns, centres, rotations, weights }
    }

    /// The same sets, in numbers that floats can hold.
    fn rounded(mut self) -> Self {
        let numbers = [&mut self.centres, &mut self.rotations].map(|all| all.as_flattened_mut());
        for number in numbers.into_iter().flatten().chain(self.weights.as_flattened_mut()) {
            *number = f64::from(*number as f32);
        }
        self
    }

    /// Comparing components checks the sign and the length too.
    fn error(&self, method: AverageMethod, column: usize, found: &[f64]) -> f64 {
        let members = self.rotations.iter().zip(&self.weights).skip(column).step_by(self.columns);
        let set: Vec<_> = members.map(|(&q, &[w])| (q.into(), w)).collect();
        let found = Quaternion::from(<[f64; 4]>::try_from(found).unwrap());
        2.0 * averages::average(method, &set, self.centres[column].into(), found).distance(found)
    }

    /// The members, the weights and the references, with the first two in `rows` rows.
    fn buffers(&self, rows: usize, (_, layout, doubles): Way) -> [Buffer; 3] {
        let buffer = |rows: usize, components: usize, numbers: &[f64]| {
            Buffer::with_precision(
                layout,
                doubles,
                components,
                rows,
                numbers.len() / components / rows,
            )
            .filled_with(numbers.chunks(components))
        };
        [
            buffer(rows, 4, self.rotations.as_flattened()),
            buffer(rows, 1, self.weights.as_flattened()),
            buffer(1, 4, self.centres.as_flattened()),
        ]
    }

    /// The rotations and then the doubts.
    fn blend(&self, method: u32, way: Way) -> Vec<f64> {
        let [poses, weights, reference] = &self.buffers(self.rows, way);
        let [out, doubt] =
            &[4, 1].map(|size| Buffer::with_precision(way.1, true, size, 1, self.columns));
        let options =
            qk_average_options { method, reference: reference.into(), ..Default::default() };
        let allocated = allocations::during(|| {
            // SAFETY: the buffers have the shapes that are passed.
            let status = unsafe {
                qk_average_poses(
                    way.0,
                    self.rows,
                    self.columns,
                    out.into(),
                    doubt.into(),
                    poses.into(),
                    weights.into(),
                    &options,
                )
            };
            assert_eq!(status, QK_OK);
        });
        assert!(allocated == 0 && out.guards_are_intact() && doubt.guards_are_intact());
        [out.doubles(), doubt.doubles()].concat()
    }

    /// Of a single column.
    fn average(&self, method: u32, way: Way) -> Vec<f64> {
        let ([q, weights, reference], mut out) = (&self.buffers(1, way), vec![0.0; 4]);
        let options =
            qk_average_options { method, reference: reference.into(), ..Default::default() };
        let allocated = allocations::during(|| {
            // SAFETY: the buffers have the lengths that are passed.
            let status = unsafe {
                qk_average_f64(
                    way.0,
                    self.rows,
                    out.as_mut_ptr(),
                    q.into(),
                    weights.into(),
                    &options,
                    null_mut(),
                )
            };
            assert_eq!(status, QK_OK);
        });
        assert_eq!(allocated, 0);
        out
    }
}

fn check_everywhere(poses: &Poses, method: AverageMethod, run: impl Fn(&Poses, Way) -> Vec<f64>) {
    let (label, rounded) = ((method, poses.rows, poses.columns), poses.clone().rounded());
    for backend in [QK_FASTEST16, QK_FASTEST8, QK_SCALAR] {
        let expected = run(poses, (backend, Layout::Arrays, true));
        for column in 0..poses.columns {
            assert_within(poses.error(method, column, &expected[4 * column..][..4]), BOUND, label);
        }
        let of_floats = run(&rounded, (backend, Layout::Arrays, true));
        // Each back end takes every third layout.
        for layout in LAYOUTS.into_iter().skip((backend as usize + poses.rows) % 3).step_by(3) {
            let found =
                [run(poses, (backend, layout, true)), run(&rounded, (backend, layout, false))];
            assert_eq!(double_bits(&found[0]), double_bits(&expected), "{label:?} {layout:?}");
            assert_eq!(double_bits(&found[1]), double_bits(&of_floats), "{label:?} {layout:?}");
        }
    }
    let [scalar, four, eight] = [QK_SCALAR, QK_SIMD4, QK_SIMD8]
        .map(|backend| double_bits(&run(poses, (backend, Layout::Packed, true))));
    assert!(scalar == four && scalar == eight, "{label:?}");
}

#[test]
fn many_small_sets_match_their_formulas_everywhere() {
    for (code, method) in (0..).zip(METHODS) {
        for (rows, columns) in [(1, 1), (2, 7), (3, 8), (4, 19), (32, 2), (33, 9), (70, 1)] {
            check_everywhere(&Poses::new(method, rows, columns), method, |poses, way| {
                poses.blend(code, way)
            });
        }
    }
}

#[test]
fn one_set_matches_its_formula_everywhere() {
    for (code, method) in (0..).zip(METHODS) {
        for len in [1, 2, 7, 8, 9, 256, 263, 520] {
            check_everywhere(&Poses::new(method, len, 1), method, |poses, way| {
                poses.average(code, way)
            });
        }
    }
}

#[test]
fn the_default_limits_converge_from_the_default_start() {
    for (seed, method) in (0..long_run(60)).flat_map(|seed| [(seed, Sasquatch), (seed, Median)]) {
        let poses = Poses::new(method, 3 + seed % 6, 1 + seed / 6);
        let grid = Grid::<Quat>::new(&poses.rotations, poses.columns).unwrap();
        let weights = Grid::<f32>::new(poses.weights.as_flattened(), poses.columns).unwrap();
        let (mut out, mut doubt) = (vec![[0.0f64; 4]; poses.columns], vec![0.0f32; poses.columns]);
        every_backend()[seed % 5]
            .average_poses(&mut out, Some((&mut doubt).into()), grid, weights, &method.into())
            .unwrap();
        for column in 0..poses.columns {
            assert_within(doubt[column].into(), 1.01e-14, (method, seed, column));
            assert_within(poses.error(method, column, &out[column]), BOUND, (method, seed, column));
        }
    }
}

#[test]
fn limits_that_were_given_are_kept() {
    let (poses, mut options) = (Poses::new(Sasquatch, 5, 1), AverageOptions::from(Sasquatch));
    let find = |options: &AverageOptions| {
        Kernels::fastest().average_f64(&poses.rotations, 1.0, options).unwrap()
    };
    let thorough = find(&options);
    options.tolerance = 1e-5;
    assert!(find(&options).steps < thorough.steps && find(&options).doubt <= 1e-5);
    (options.tolerance, options.max_steps) = (0.0, 2);
    assert_eq!(find(&options).steps, 2);
}

#[test]
fn long_sums_do_not_drift() {
    let (count, q) = (long_run(100_000), Random(1).near(DQuat::IDENTITY, 1.0).to_array());
    let (set, kernels) = (vec![q; count], Kernels::fastest());
    for method in [Eigenvector, Flerp, Logarithmic] {
        let (mut out, grid) = ([[0.0f64; 4]], Grid::new(&set, 1).unwrap());
        kernels.average_poses(&mut out, None, grid, Grid::shared(&0.1), &method.into()).unwrap();
        for found in [out[0], kernels.average_f64(&set, 0.1, &method.into()).unwrap().rotation] {
            assert_within(Quaternion::from(q).distance(found), 2e-15, method);
        }
    }
}

#[test]
fn the_mean_and_the_accumulator_keep_the_digits_of_doubles() {
    let mut random = Random(2);
    for (case, kernels) in every_backend().into_iter().cycle().take(40).enumerate() {
        // Uniform rotations have small gaps.
        let set: Vec<_> = (0..5 + 9 * case).map(|_| random.rotation().to_array()).collect();
        let weights: Vec<_> = set.iter().map(|_| random.uniform(-0.1, 1.0)).collect();
        let (truth, gap) =
            exact::eigenvector_mean(set.iter().zip(&weights).map(|(&q, &w)| (q.into(), w)));
        let [mut first, mut second] = [MeanAccumulator::default(); 2];
        kernels.accumulate(&mut first, &set[..3], &weights[..3]).unwrap();
        kernels.accumulate(&mut second, &set[3..], &weights[3..]).unwrap();
        first.merge(&second);
        assert_eq!(first.count(), set.len() as u64);
        for mean in [kernels.mean_f64(&set, &weights), kernels.accumulated_mean_f64(&first)] {
            let mean = mean.unwrap();
            assert_within(2.0 * truth.distance(mean.rotation), 1e-15 + 1e-15 / gap, (case, gap));
            assert!((f64::from(mean.gap) - gap).abs() < 1e-5 && mean.doubt < 1e-12);
        }
    }
}

#[test]
fn a_small_gap_is_resolved_and_a_tie_is_reported() {
    let mut random = Random(3);
    for kernels in every_backend().into_iter().cycle().take(50) {
        let a = random.rotation();
        let set = [a, random.turned(a, std::f64::consts::PI)].map(|q| q.to_array());
        let (truth, _) = exact::eigenvector_mean([(set[0].into(), 1.0), (set[1].into(), 0.999)]);
        assert_within(
            2.0 * truth.distance(kernels.mean_f64(set, [1.0, 0.999]).unwrap().rotation),
            BOUND,
            kernels,
        );
        assert!((kernels.mean_f64(set, 1.0).unwrap().doubt - 0.5).abs() < 0.01);
    }
}

#[test]
fn only_the_ratios_of_the_weights_matter() {
    for (code, method) in (0..).zip(METHODS).filter(|&(_, method)| method != Slime) {
        for (rows, columns) in [(3, 11), (41, 1)] {
            let mut poses = Poses::new(method, rows, columns);
            // Whole numbers stay exact even as subnormal ones.
            poses.weights.iter_mut().for_each(|[w]| *w = (*w * rows as f64 * 8.0).ceil());
            for (backend, scale) in
                [(QK_FASTEST, 1e307), (QK_SCALAR, 5e-324), (QK_FASTEST8, 1e-200)]
            {
                let (mut scaled, way) = (poses.clone(), (backend, Layout::Packed, true));
                // The other columns keep their ordinary weights.
                scaled.weights.iter_mut().step_by(columns).for_each(|[w]| *w *= scale);
                let found =
                    if columns == 1 { scaled.average(code, way) } else { scaled.blend(code, way) };
                for column in 0..columns {
                    assert_within(
                        poses.error(method, column, &found[4 * column..][..4]),
                        BOUND,
                        (method, scale),
                    );
                }
            }
        }
    }
}

#[test]
fn an_unusable_set_spoils_its_own_column_alone_and_a_weight_of_zero_spoils_nothing() {
    let mut clean = Poses::new(Nlerp, 3, 11);
    clean.weights[11 + 7] = [0.0];
    let mut spoiled = clean.clone();
    spoiled.rotations[11][1] = f64::NAN;
    spoiled.rotations[22 + 1][3] = f64::INFINITY;
    (spoiled.weights[2], spoiled.weights[3], spoiled.weights[5]) =
        ([f64::INFINITY], [f64::NAN], [-9.0]);
    (0..3).for_each(|row| spoiled.weights[11 * row + 4] = [0.0]);
    spoiled.rotations[11 + 7] = [f64::NAN; 4];
    for (code, method) in (0..).zip(METHODS) {
        for backend in [QK_FASTEST16, QK_FASTEST8, QK_SCALAR] {
            let [expected, found] =
                [&clean, &spoiled].map(|poses| poses.blend(code, (backend, Layout::Blocks, true)));
            let unusable = if method == Slime { 4 } else { 6 };
            assert!(found[..4 * unusable].iter().all(|c| c.is_nan()), "{method:?} {found:?}");
            assert!(found[24..44].iter().all(|c| c.is_finite()), "{method:?}");
            assert_eq!(double_bits(&found[24..44]), double_bits(&expected[24..44]), "{method:?}");
        }
    }
}

#[test]
fn one_set_has_the_errors_of_floats() {
    let (q, lost) = ([0.0, 0.6, 0.0, 0.8], [f64::NAN; 4]);
    let cases: [(&[[f64; 4]], &[f64]); 8] = [
        (&[], &[]),
        (&[q, q], &[1.0]),
        (&[q, lost], &[1.0, 1.0]),
        (&[q, lost], &[1.0, 0.0]),
        (&[q, lost], &[0.0, 0.0]),
        (&[q, q], &[1.0, -1.0]),
        (&[q, q], &[1.0, f64::INFINITY]),
        (&[q, [0.0; 4]], &[1.0, 1.0]),
    ];
    let kind = |error: quatkern::Error| error.kind();
    for (kernels, (set, weights)) in
        every_backend().into_iter().flat_map(|k| cases.map(|case| (k, case)))
    {
        for options in METHODS.map(AverageOptions::from) {
            let expected = kernels.average(set, weights, &options).map(drop).map_err(kind);
            let found = kernels.average_f64(set, weights, &options).map(drop).map_err(kind);
            assert_eq!(found, expected, "{:?} {set:?} {weights:?}", options.method);
        }
        let angles: Vec<f64> = set.iter().map(|q| q[1]).collect();
        let expected = kernels.average_angle(&angles, weights, 0.0).map(drop).map_err(kind);
        assert_eq!(
            kernels.average_angle_f64(&angles, weights, 0.0).map(drop).map_err(kind),
            expected
        );
    }
    let mut sums = MeanAccumulator::default();
    assert_eq!(
        Kernels::fastest().accumulate(&mut sums, [q, lost], 1.0).map_err(kind),
        Err(ErrorKind::NonFinite)
    );
    assert_eq!(sums, MeanAccumulator::default());
}

#[test]
fn every_way_to_give_weights_and_poses_agrees() {
    for (rows, kernels) in [1, 4, 33, 65, 5].into_iter().zip(every_backend()) {
        let poses = Poses::new(Flerp, rows, 19);
        let per_pose = &poses.weights.as_flattened()[..rows];
        let spelled_out: Vec<f64> = per_pose.iter().flat_map(|&w| [w; 19]).collect();
        let by_joint: Vec<_> =
            (0..19 * rows).map(|i| poses.rotations[i % rows * 19 + i / rows]).collect();
        for method in [Flerp, Eigenvector, Slime] {
            let options = AverageOptions::from(method).with_reference(&poses.centres);
            let blend = |poses: Grid<Quat>, weights: Grid<f32>| {
                let mut out = [[0.0f64; 4]; 19];
                kernels.average_poses(&mut out, None, poses, weights, &options).unwrap();
                out
            };
            let (grid, weights) =
                (Grid::new(&poses.rotations, 19).unwrap(), Grid::per_row(per_pose).unwrap());
            let expected = blend(grid, Grid::new(&spelled_out, 19).unwrap());
            assert_eq!(blend(grid, weights), expected);
            assert_eq!(
                blend(Grid::new(&by_joint, rows).unwrap().transposed().unwrap(), weights),
                expected
            );
            assert_eq!(blend(grid, Grid::shared(&0.3)), blend(grid, Grid::shared(&[0.3; 19])));

            let mut copy = poses.rotations.clone();
            let in_place = GridMut::<Quat>::new(&mut copy, 19).unwrap();
            kernels
                .average_poses(
                    in_place.row(rows - 1).unwrap(),
                    None,
                    in_place.into(),
                    weights,
                    &options,
                )
                .unwrap();
            assert_eq!(copy[19 * (rows - 1)..], expected);
        }
    }
}

#[test]
fn slime_from_stored_logs_is_slime() {
    let poses = Poses::new(Slime, 4, 19);
    let weights = Grid::new(poses.weights.as_flattened(), 19).unwrap();
    for kernels in every_backend() {
        let (mut logs, mut out) = ([[0.0f64; 3]; 4 * 19], [[0.0f64; 4]; 19]);
        kernels.log_between(&mut logs, poses.centres.repeat(4), &poses.rotations).unwrap();
        kernels
            .slime_poses_from_logs(&mut out, Grid::new(&logs, 19).unwrap(), weights, &poses.centres)
            .unwrap();
        (0..19).for_each(|column| {
            assert_within(poses.error(Slime, column, &out[column]), 1e-14, kernels)
        });
    }
}

#[test]
fn circular_means_of_angles_match_their_formula_in_both_shapes() {
    let mut random = Random(4);
    let angles: Vec<f64> = (0..40 * 13).map(|_| random.uniform(-100.0, 100.0)).collect();
    let weights: Vec<f64> = (0..40).map(|_| random.uniform(0.0, 5.0)).collect();
    for (kernels, smoothing) in every_backend().into_iter().flat_map(|k| [(k, 0.0), (k, 0.25)]) {
        let (mut out, grid) = ([0.0f64; 13], Grid::new(&angles, 13).unwrap());
        kernels
            .average_angle_poses(&mut out, None, grid, Grid::per_row(&weights).unwrap(), smoothing)
            .unwrap();
        for (column, of_many) in out.into_iter().enumerate() {
            let set: Vec<f64> = angles.iter().copied().skip(column).step_by(13).collect();
            let members: Vec<_> =
                set.iter().zip(&weights).map(|(&a, &w)| (Real::from(a), w)).collect();
            let (truth, length) = averages::circular_mean(&members, smoothing.into());
            for found in
                [of_many, kernels.average_angle_f64(&set, &weights, smoothing).unwrap().angle]
            {
                assert_within(truth.distance(found), 1e-14 / length, smoothing);
            }
        }
    }
}

#[test]
fn changing_signs_keeps_every_digit() {
    let (mut random, joints) = (Random(5), 141);
    let mut smooth: Vec<_> = (0..joints).map(|_| random.rotation()).collect();
    (0..9 * joints).for_each(|i| smooth.push(random.near(smooth[i], 0.3)));
    let flip =
        |(i, &q): (usize, &DQuat)| (q * if i < joints { 1.0 } else { random.sign() }).to_array();
    let mut keys: Vec<_> = smooth.iter().enumerate().map(flip).collect();
    let mut expected: Vec<_> = smooth.iter().map(|q| q.to_array()).collect();
    (keys[4 * joints], expected[4 * joints]) = ([0.0; 4], [0.0; 4]);
    let column = |all: &[[f64; 4]], first| {
        all.iter().copied().skip(first).step_by(joints).collect::<Vec<_>>()
    };
    for kernels in every_backend() {
        let (mut clip, mut track) = (keys.clone(), [[0.0f64; 4]; 10]);
        let grid = GridMut::<Quat>::new(&mut clip, joints).unwrap();
        kernels.unroll_poses(grid, grid.into()).unwrap();
        kernels.unroll(&mut track, column(&keys, 0)).unwrap();
        assert!(clip == expected && track[..] == column(&expected, 0));

        let set = column(&keys, 1);
        let mean = kernels.hemispherize(&mut track, &set, 1.0).unwrap().rotation;
        let truth = exact::eigenvector_mean(set.iter().map(|&q| (q.into(), 1.0))).0;
        assert_within(truth.distance(mean.to_array().map(f64::from)), 1e-7, kernels);
        assert!(
            track
                .iter()
                .zip(set)
                .all(|(&found, q)| found == exact::align(q.into(), truth).rounded())
        );
    }
}
