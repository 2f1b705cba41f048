//! What every evaluation promises: the same bits in any layout and on any reproducible back end,
//! no allocation, and models that are their parameters.

use crate::blend::{METHODS, random_poses};
use crate::chain::Rig;
use crate::joint::PROJECTIONS;
use crate::support::random::Random;
use crate::support::reference::narrow;
use crate::support::{allocations, bits, every_backend, is_brief, reproducible_backends};
use crate::{blend, failure, grid, is_nan, joint, posture, written};
use quatkern::ik::{ChainOptions, ExpressiveOptions};
use quatkern::model::{BlendSpace, Eigenpostures, JointModels, LimitOptions};
use quatkern::skeleton::Poses;
use quatkern::{ErrorKind, Grid, GridMut, Kernels, Quat, Result, SoaGrid, Vec3};

const ROWS: usize = 21;

struct Learned {
    joints: usize,
    poses: Vec<Quat>,
    points: Vec<[f32; 3]>,
    rig: Rig,
    models: JointModels,
    space: BlendSpace,
    postures: Eigenpostures,
}

/// A call from poses to poses.
type Call<'a> = Box<dyn Fn(Kernels, GridMut<'_, Quat>, Grid<'_, Quat>) -> Result<()> + 'a>;

impl Learned {
    fn new(joints: usize) -> Self {
        let mut random = Random(22);
        let poses = random_poses(&mut random, ROWS, joints, 1.0);
        let mut points: Vec<_> =
            (0..ROWS).map(|_| random.direction().as_vec3().to_array()).collect();
        let space = blend::fit(grid(points.as_flattened(), 3).into(), &poses, joints);
        points.as_flattened_mut().iter_mut().for_each(|x| *x *= 1.2);
        let models = joint::fit(&poses[..6 * joints], joints);
        let postures = posture::fit(&poses, joints, |options| options.max_components = 2);
        Self { joints, poses, points, rig: Rig::straight(joints, &[]), models, space, postures }
    }

    fn calls(&self) -> Vec<Call<'_>> {
        let Self { models, space, postures, points, rig, .. } = self;
        let mut calls: Vec<Call<'_>> = vec![
            Box::new(|k, out, poses| {
                k.pull_to_means(out, models, poses, Grid::per_row(&points.as_flattened()[..ROWS])?)
            }),
            Box::new(|k, out, _| k.random_poses(out, models, 1, 2)),
            Box::new(|k, out, _| {
                k.random_motion(out, models, Quat::IDENTITY, &points.as_flattened()[..ROWS], 3)
            }),
            Box::new(|k, out, poses| k.project_postures(out, postures, poses)),
            Box::new(move |k, out, rotations| {
                let mut options = ExpressiveOptions::from(ChainOptions::from(models));
                (options.blend_space, options.postures) = (Some(space), Some(postures));
                let poses = Poses { rotations, ..Poses::shared(rig.skeleton.rest()) };
                k.solve_expressive(out, None, None, &rig.chain, poses, points.into(), &options)
            }),
        ];
        for projection in PROJECTIONS {
            let mut options = LimitOptions::default();
            options.projection = projection;
            calls.push(Box::new(move |k, out, poses| {
                k.project_to_limits(out, models, poses, &options)
            }));
        }
        for method in METHODS {
            let queries = grid(points.as_flattened(), 3).into();
            calls.push(Box::new(move |k, out, _| {
                k.blend_space_poses(out, None, space, queries, &method.into())
            }));
        }
        calls
    }

    fn results(&self, kernels: Kernels) -> Vec<Vec<u32>> {
        let (poses, models) = (grid(&self.poses, self.joints), &self.models);
        let run =
            |call: &Call<'_>| bits(&written(ROWS, self.joints, |out| call(kernels, out, poses)));
        let mut results: Vec<_> = self.calls().iter().map(run).collect();
        results.push(bits(&written(ROWS, self.joints, |out| {
            kernels.joint_density(out, models, poses)
        })));
        results.push(bits(&written::<Vec3>(ROWS, self.joints, |out| {
            kernels.to_scaled_tangents(out, models, poses)
        })));
        results.push(bits(&written(ROWS, 2, |out| {
            kernels.encode_postures(out, &self.postures, poses)
        })));
        results
    }
}

fn copy_rows(out: GridMut<'_, Quat>, input: Grid<'_, Quat>) {
    for row in 0..ROWS {
        Kernels::fastest().copy(out.row(row).unwrap(), input.row(row).unwrap()).unwrap();
    }
}

#[test]
fn reproducible_back_ends_agree_bit_for_bit() {
    for learned in [1, 3, 8, 19].map(Learned::new) {
        let all = reproducible_backends().map(|kernels| learned.results(kernels));
        assert!(all.iter().all(|results| *results == all[0]), "{} joints", learned.joints);
    }
}

#[test]
fn layouts_and_working_in_place_change_no_bit_and_nothing_allocates() {
    for learned in [1, 3, 8, 19].map(Learned::new) {
        let (joints, poses) = (learned.joints, grid(&learned.poses, learned.joints));
        for (index, call) in learned.calls().iter().enumerate() {
            for kernels in every_backend() {
                let expected = bits(&written(ROWS, joints, |out| call(kernels, out, poses)));
                let mut blocks = SoaGrid::<Quat>::new(ROWS, joints).unwrap();
                let mut doubles = vec![[0.0f64; 4]; ROWS * joints];
                let by_joint = GridMut::new(&mut doubles, ROWS).unwrap().transposed().unwrap();
                for layout in [blocks.grid_mut(), by_joint] {
                    copy_rows(layout, poses);
                    assert_eq!(
                        allocations::during(|| call(kernels, layout, layout.into()).unwrap()),
                        0
                    );
                    let found = written(ROWS, joints, |out| {
                        copy_rows(out, layout.into());
                        Ok(())
                    });
                    assert!(bits(&found) == expected, "call {index}, {joints} joints, {kernels:?}");
                }
            }
        }
    }
}

#[test]
fn a_fault_stays_in_its_own_element() {
    let Learned { models, poses, .. } = Learned::new(11);
    for (kernels, fault) in
        every_backend().into_iter().flat_map(|k| [f32::NAN, f32::INFINITY].map(|f| (k, f)))
    {
        let mut faulty = poses.clone();
        faulty[14].y = fault;
        for projection in PROJECTIONS {
            let [good, mut bad] = [&poses, &faulty]
                .map(|poses| joint::project(kernels, &models, poses, projection, 0.0));
            assert!(is_nan(std::mem::replace(&mut bad[14], good[14])));
            assert_eq!(bits(&bad), bits(&good));
        }
        assert_eq!(joint::inside(kernels, &models, &faulty)[14], 0.0);
        assert!(
            written(ROWS, 11, |out| kernels.joint_density(out, &models, grid(&faulty, 11)))[14]
                .is_nan()
        );
    }
}

#[test]
fn the_wrong_number_of_joints_is_an_error_and_writes_nothing() {
    let learned = Learned::new(3);
    for call in learned.calls() {
        let mut out = vec![Quat::IDENTITY; ROWS * 4];
        let result = call(
            Kernels::fastest(),
            GridMut::new(&mut out, 4).unwrap(),
            Grid::shared(&[Quat::IDENTITY; 4]),
        );
        assert_eq!(failure(result).0, ErrorKind::JointCountMismatch);
        assert!(out.iter().all(|&q| q == Quat::IDENTITY));
    }
}

#[test]
fn models_are_rebuilt_bit_for_bit_from_their_parameters() {
    let original = Learned::new(11);
    let rebuilt = Learned {
        models: JointModels::from_parameters(original.models.parameters()).unwrap(),
        space: BlendSpace::from_parameters(original.space.parameters()).unwrap(),
        postures: Eigenpostures::from_parameters(original.postures.parameters()).unwrap(),
        ..Learned::new(11)
    };
    assert_eq!(bits(rebuilt.models.parameters()), bits(original.models.parameters()));
    assert_eq!(bits(rebuilt.space.parameters()), bits(original.space.parameters()));
    assert_eq!(bits(rebuilt.postures.parameters()), bits(original.postures.parameters()));
    assert!(rebuilt.results(Kernels::fastest()) == original.results(Kernels::fastest()));
}

#[test]
fn parameters_written_from_the_documented_layouts_are_read() {
    let (kernels, turn) = (Kernels::fastest(), |half_angle: f32| {
        [Quat::new(half_angle.sin(), 0.0, 0.0, half_angle.cos())]
    });
    let close = |found: Vec<Quat>, half_angle| {
        assert!(crate::worst_angle(&found, &turn(half_angle)) < 1e-5)
    };
    let identity = &Quat::IDENTITY.to_array()[..];

    let hinge = [&[1.0, 1.0, 1.0], identity, identity, &[0.1, 0.0, 0.0, 2.0, 1e-4, 1e-4]].concat();
    close(
        joint::project(
            kernels,
            &JointModels::from_parameters(&hinge).unwrap(),
            &turn(0.5),
            PROJECTIONS[0],
            0.0,
        ),
        0.2,
    );

    let head = [2.0, 1.0, 1.0, 1.0, 1.0, 0.0, 5.0, 2.0, 1.0];
    let space = BlendSpace::from_parameters(
        &[&head, identity, &turn(0.3)[0].to_array(), &[0.3, 0.0, 0.0]].concat(),
    )
    .unwrap();
    let query = Grid::shared(&7.0f32).into();
    close(
        written(1, 1, |out| {
            kernels.blend_space_poses(out, None, &space, query, &Default::default())
        }),
        0.3 * (-0.5f32).exp(),
    );

    let vectors = [0.1, 0.0, 0.0, 1.0, 0.0, 0.0];
    let postures = Eigenpostures::from_parameters(
        &[&[3.0, 1.0, 1.0, 1.0, 1.0], identity, &vectors, &[0.0; 4]].concat(),
    )
    .unwrap();
    close(
        written(1, 1, |out| kernels.decode_postures(out, &postures, Grid::shared(&0.25f32))),
        0.35,
    );
}

#[test]
fn damaged_parameters_are_refused() {
    let Learned { models, space, postures, .. } = Learned::new(2);
    let arrays = [models.parameters(), space.parameters(), postures.parameters()];
    let readers: [fn(&[f32]) -> bool; 3] = [
        |array| JointModels::from_parameters(array).is_ok(),
        |array| BlendSpace::from_parameters(array).is_ok(),
        |array| Eigenpostures::from_parameters(array).is_ok(),
    ];
    for (kind, (array, accepts)) in arrays.into_iter().zip(readers).enumerate() {
        assert_eq!(arrays.map(accepts), [0, 1, 2].map(|other| other == kind));
        assert!(!accepts(&[array, &[0.0]].concat()));
        for index in 0..array.len() {
            assert!(!accepts(&array[..index]));
            let headers = [-1.0, 0.5, 4.0, 1e9, 1e30].into_iter().filter(|_| index < 3);
            for damage in headers.chain([f32::NAN]) {
                let mut damaged = array.to_vec();
                damaged[index] = damage;
                assert!(!accepts(&damaged), "kind {kind}, float {index}: {damage}");
            }
        }
    }
}

#[test]
fn a_fit_that_runs_out_of_memory_says_so() {
    let (count, joints, mut random) = (100, 32, Random(9));
    let poses: Vec<_> =
        (0..count * joints).map(|_| narrow(random.near(glam::DQuat::IDENTITY, 0.5))).collect();
    let points: Vec<f32> = (0..count).flat_map(|i| [(i % 10) as f32, (i / 10) as f32]).collect();
    let (poses, points) = (Grid::new(&poses, joints).unwrap(), Grid::new(&points, 2).unwrap());
    let fits: [&dyn Fn() -> Result<()>; 2] =
        [&|| Eigenpostures::fit(poses, &Default::default()).map(drop), &|| {
            BlendSpace::fit(points.into(), poses, &Default::default()).map(drop)
        }];
    for fit in fits {
        let rooms = (0..100).step_by(if is_brief() { 3 } else { 1 }).map(|step| step << 15);
        let failures = rooms.map_while(|room| allocations::with_room(room, fit).err());
        let kinds: Vec<_> = failures.map(|error| error.kind()).collect();
        assert!(kinds.len() > 2 && kinds.iter().all(|&kind| kind == ErrorKind::OutOfMemory));
        assert_eq!(allocations::with_room(100 << 15, fit), Ok(()));
    }
}
