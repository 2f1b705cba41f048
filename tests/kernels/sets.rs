//! Sums over sets in every shape, layout and size: accuracy, identical bits, and no allocation.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::formulas;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{allocations, assert_within, bits, every_backend};
use glam::DQuat;
use quatkern::ffi::*;
use quatkern::{AverageMethod, AverageOptions, Grid, GridMut, Kernels, Quat, Vec3};
use std::ptr::null_mut;

/// In the order of their C constants.
pub const METHODS: [AverageMethod; 11] = {
    use AverageMethod::*;
    [
        Eigenvector,
        Nlerp,
        NlerpPositive,
        Flerp,
        Linear,
        Logarithmic,
        Slime,
        Sasquatch,
        Circular,
        SmoothedCircular,
        Median,
    ]
};

/// Rows of rotations within 45° of a centre per column, with weights that add up to about 1.
struct Poses {
    rows: usize,
    columns: usize,
    centres: Vec<Quat>,
    rotations: Vec<Quat>,
    weights: Vec<f32>,
}

impl Poses {
    fn new(method: AverageMethod, rows: usize, columns: usize) -> Self {
        use AverageMethod::*;
        let mut random = Random((rows * 1000 + columns) as u64);
        // These methods jump far from the identity.
        let reach =
            if matches!(method, NlerpPositive | Circular | SmoothedCircular) { 0.3 } else { 6.0 };
        let centres: Vec<_> = (0..columns).map(|_| random.near(DQuat::IDENTITY, reach)).collect();
        let mut draw = |i: usize| {
            let sign = if method == Nlerp { 1.0 } else { random.sign() };
            (
                narrow(random.near(centres[i % columns], 0.78) * sign),
                (random.uniform(0.1, 1.9) / rows as f64) as f32,
            )
        };
        let (rotations, weights) = (0..rows * columns).map(&mut draw).unzip();
        Self {
            rows,
            columns,
            centres: centres.into_iter().map(narrow).collect(),
            rotations,
            weights,
        }
    }

    fn error(&self, method: AverageMethod, column: usize, found: DQuat) -> f64 {
        let members = self.rotations.iter().zip(&self.weights).skip(column).step_by(self.columns);
        let set: Vec<_> = members.map(|(&q, &w)| (wide(q), f64::from(w))).collect();
        formulas::average_error(method, &set, wide(self.centres[column]), found)
    }

    fn buffer<T: bytemuck::Pod>(layout: Layout, rows: usize, values: &[T]) -> Buffer {
        let components = size_of::<T>() / 4;
        Buffer::with_rows(layout, components, rows, values.len() / rows)
            .filled(bytemuck::cast_slice(values).chunks(components))
    }

    /// The rotations and then the doubts.
    fn blend(&self, backend: u32, method: u32, layout: Layout) -> Vec<f32> {
        let (poses, weights) = (
            Self::buffer(layout, self.rows, &self.rotations),
            Self::buffer(layout, self.rows, &self.weights),
        );
        // An output of doubles would be computed in doubles.
        let out_layout = if layout.is_always_doubles() { Layout::Packed } else { layout };
        let [out, doubt] = [4, 1].map(|size| Buffer::new(out_layout, size, self.columns));
        let reference = Self::buffer(layout, 1, &self.centres);
        let options =
            qk_average_options { method, reference: (&reference).into(), ..Default::default() };
        let allocated = allocations::during(|| {
            // SAFETY: the buffers have the shapes that are passed.
            let status = unsafe {
                qk_average_poses(
                    backend,
                    self.rows,
                    self.columns,
                    (&out).into(),
                    (&doubt).into(),
                    (&poses).into(),
                    (&weights).into(),
                    &options,
                )
            };
            assert_eq!(status, QK_OK);
        });
        assert!(allocated == 0 && out.guards_are_intact() && doubt.guards_are_intact());
        [out.values(), doubt.values()].concat()
    }

    /// Of a single column.
    fn average(&self, backend: u32, method: u32, layout: Layout) -> Vec<f32> {
        let (q, weights) =
            (Self::buffer(layout, 1, &self.rotations), Self::buffer(layout, 1, &self.weights));
        let reference = Self::buffer(layout, 1, &self.centres);
        let options =
            qk_average_options { method, reference: (&reference).into(), ..Default::default() };
        let mut out = vec![0.0; 4];
        let allocated = allocations::during(|| {
            // SAFETY: the buffers have the lengths that are passed.
            let status = unsafe {
                qk_average(
                    backend,
                    self.rows,
                    out.as_mut_ptr(),
                    (&q).into(),
                    (&weights).into(),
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

fn check_everywhere(poses: &Poses, method: AverageMethod, run: impl Fn(u32, Layout) -> Vec<f32>) {
    let label = (method, poses.rows, poses.columns);
    let [fastest, scalar] = [QK_FASTEST, QK_SCALAR].map(|backend| run(backend, Layout::Arrays));
    for column in 0..poses.columns {
        for found in [&fastest, &scalar] {
            let found = DQuat::from_array([0, 1, 2, 3].map(|c| found[4 * column + c].into()));
            assert_within(poses.error(method, column, found), 2e-6, label);
        }
    }
    for layout in LAYOUTS {
        assert_eq!(bits(&run(QK_FASTEST, layout)), bits(&fastest), "{label:?} {layout:?}");
        for backend in [QK_SCALAR, QK_SIMD4, QK_SIMD8] {
            assert_eq!(
                bits(&run(backend, layout)),
                bits(&scalar),
                "{label:?} {layout:?} {backend}"
            );
        }
    }
}

#[test]
fn many_small_sets_match_their_formulas_everywhere() {
    for (code, method) in (0..).zip(METHODS) {
        for (rows, columns) in
            [(1, 1), (2, 7), (3, 8), (3, 91), (4, 133), (31, 9), (32, 16), (33, 17), (100, 3)]
        {
            let poses = Poses::new(method, rows, columns);
            check_everywhere(&poses, method, |backend, layout| poses.blend(backend, code, layout));
        }
    }
}

#[test]
fn one_set_matches_its_formula_everywhere() {
    for (code, method) in (0..).zip(METHODS) {
        for len in [1, 2, 7, 8, 9, 33, 255, 256, 257, 520] {
            let poses = Poses::new(method, len, 1);
            check_everywhere(&poses, method, |backend, layout| {
                poses.average(backend, code, layout)
            });
        }
    }
}

#[test]
fn long_sums_stay_accurate_in_both_shapes() {
    let count = crate::support::long_run(200_000);
    let q = narrow(Random(1).near(DQuat::IDENTITY, 1.0));
    let (set, kernels) = (vec![q; count], Kernels::fastest());
    for method in METHODS.into_iter().filter(|&method| method != AverageMethod::SmoothedCircular) {
        let (weight, options, mut out) = (1.0 / count as f32, method.into(), [Quat::IDENTITY]);
        kernels
            .average_poses(
                &mut out,
                None,
                Grid::new(&set, 1).unwrap(),
                Grid::shared(&weight),
                &options,
            )
            .unwrap();
        for found in [out[0], kernels.average(&set, weight, &options).unwrap().rotation] {
            assert_within(angle(wide(found), wide(q)), 2e-6, method);
        }
    }
}

#[test]
fn every_way_to_give_weights_and_poses_agrees() {
    [1, 2, 3, 4, 5, 33].into_iter().for_each(compare_ways);
}

fn compare_ways(rows: usize) {
    let poses = Poses::new(AverageMethod::Flerp, rows, 27);
    let per_pose = &poses.weights[..rows];
    let spelled_out: Vec<f32> = per_pose.iter().flat_map(|&w| [w; 27]).collect();
    let by_joint: Vec<Quat> =
        (0..27 * rows).map(|i| poses.rotations[i % rows * 27 + i / rows]).collect();
    for (kernels, method) in every_backend().into_iter().flat_map(|k| METHODS.map(|m| (k, m))) {
        let options = AverageOptions::from(method).with_reference(&poses.centres);
        let blend = |poses: Grid<Quat>, weights: Grid<f32>| {
            let mut out = vec![Quat::IDENTITY; poses.columns().unwrap()];
            kernels.average_poses(&mut out, None, poses, weights, &options).unwrap();
            bits(&out)
        };
        let (grid, weights) =
            (Grid::new(&poses.rotations, 27).unwrap(), Grid::per_row(per_pose).unwrap());
        let expected = blend(grid, Grid::new(&spelled_out, 27).unwrap());
        assert_eq!(blend(grid, weights), expected);
        assert_eq!(
            blend(Grid::new(&by_joint, rows).unwrap().transposed().unwrap(), weights),
            expected
        );

        let mut copy = poses.rotations.clone();
        let in_place = GridMut::<Quat>::new(&mut copy, 27).unwrap();
        kernels
            .average_poses(
                in_place.row(rows - 1).unwrap(),
                None,
                in_place.into(),
                weights,
                &options,
            )
            .unwrap();
        assert_eq!(bits(&copy[27 * (rows - 1)..]), expected);
    }
}

#[test]
fn an_unusable_set_spoils_its_own_column_alone() {
    let clean = Poses::new(AverageMethod::Nlerp, 3, 11);
    for (code, method) in (0..).zip(METHODS) {
        let mut spoiled = Poses::new(AverageMethod::Nlerp, 3, 11);
        spoiled.rotations[11].y = f32::NAN;
        spoiled.rotations[22 + 1].w = f32::INFINITY;
        spoiled.weights[2] = f32::INFINITY;
        spoiled.weights[3] = f32::NAN;
        (0..3).for_each(|row| spoiled.weights[11 * row + 4] = 0.0);
        spoiled.weights[5] = -9.0;
        for backend in crate::support::DISTINCT_BACKENDS {
            let [expected, found] =
                [&clean, &spoiled].map(|poses| poses.blend(backend, code, Layout::Blocks));
            let unusable = if method == AverageMethod::Slime { 4 } else { 6 };
            assert!(found[..4 * unusable].iter().all(|c| c.is_nan()), "{method:?} {found:?}");
            assert_eq!(bits(&found[24..44]), bits(&expected[24..44]), "{method:?}");
        }
    }
}

#[test]
fn slime_from_stored_logs_is_slime() {
    let poses = Poses::new(AverageMethod::Slime, 4, 19);
    let weights = Grid::per_row(&[1.5f32, -0.5, 0.0, 0.7]).unwrap();
    for kernels in every_backend() {
        let mut logs = vec![Vec3::ZERO; 4 * 19];
        kernels.log_between(&mut logs, poses.centres.repeat(4), &poses.rotations).unwrap();
        let [mut direct, mut stored] = [[Quat::IDENTITY; 19]; 2];
        let options = AverageOptions::from(AverageMethod::Slime).with_reference(&poses.centres);
        kernels
            .average_poses(
                &mut direct,
                None,
                Grid::new(&poses.rotations, 19).unwrap(),
                weights,
                &options,
            )
            .unwrap();
        kernels
            .slime_poses_from_logs(
                &mut stored,
                Grid::new(&logs, 19).unwrap(),
                weights,
                &poses.centres,
            )
            .unwrap();
        assert_eq!(direct, stored);
    }
}

#[test]
fn circular_means_of_angles_match_their_formula_in_both_shapes() {
    let mut random = Random(2);
    let angles: Vec<f32> = (0..40 * 13).map(|_| random.uniform(-100.0, 100.0) as f32).collect();
    let weights: Vec<f32> = (0..40).map(|_| random.uniform(0.0, 5.0) as f32).collect();
    for (kernels, smoothing) in
        every_backend().into_iter().flat_map(|k| [0.0, 0.25, -1.0].map(|s| (k, s)))
    {
        let ([mut out, mut doubt], grid) = ([[0.0f32; 13]; 2], Grid::new(&angles, 13).unwrap());
        kernels
            .average_angle_poses(
                &mut out,
                Some((&mut doubt).into()),
                grid,
                Grid::per_row(&weights).unwrap(),
                smoothing,
            )
            .unwrap();
        for column in 0..13 {
            let set: Vec<f32> = angles.iter().copied().skip(column).step_by(13).collect();
            let truth = formulas::circular_mean(
                set.iter().zip(&weights).map(|(&a, &w)| (a.into(), w.into())),
                smoothing.into(),
            );
            let one = kernels.average_angle(&set, &weights, smoothing).unwrap();
            for (found, doubt) in [(out[column], doubt[column]), (one.angle, one.doubt)] {
                assert_within(
                    (f64::from(found) - truth).abs(),
                    1e-6 / f64::from(1.0 - doubt),
                    smoothing,
                );
            }
        }
    }
}
