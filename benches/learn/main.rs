//! Learned models and chain IK, beside the same formulas as plain glam loops.

#[path = "../support/mod.rs"]
mod support;

mod peer;

use glam::Vec3A;
use quatkern::ik::{Chain, ChainBuildOptions, ChainOptions};
use quatkern::model::{
    BlendSpace, BlendSpaceMethod, EigenpostureFitOptions, Eigenpostures, JointModel, JointModels,
    LimitOptions, Projection,
};
use quatkern::skeleton::{Poses, Skeleton, Transform};
use quatkern::{Grid, GridMut, Kernels, Quat, Result, SoaGrid, Vec3};
use std::hint::black_box;
use support::random::Random;
use support::{Bench, backends};

/// As in the CMU skeleton. It does not fill its last block.
const JOINTS: usize = 31;
const POSES: usize = 64;
const CHARACTERS: usize = 512;

/// Rotations up to `spread` from a centre for each joint.
fn poses(count: usize, spread: f64) -> Vec<Quat> {
    let mut random = Random(1);
    let centres = [(); JOINTS].map(|()| random.rotation());
    (0..count * JOINTS)
        .map(|i| random.near(centres[i % JOINTS], spread).as_quat().to_array().into())
        .collect()
}

fn for_glam(rotations: &[Quat]) -> Vec<glam::Quat> {
    rotations.iter().map(|q| glam::Quat::from_array(q.to_array())).collect()
}

fn assert_agree(ours: &[Quat], theirs: &[glam::Quat]) {
    assert!(for_glam(ours).iter().zip(theirs).all(|(a, b)| a.dot(*b).abs() > 0.999_99));
}

/// Times `call` from poses to poses: packed, and on each back end in blocks.
fn in_each_layout<T: quatkern::Value + quatkern::Stored<T>>(
    bench: &mut Bench,
    operation: &str,
    input: &[Quat],
    call: impl Fn(Kernels, GridMut<'_, T>, Grid<'_, Quat>) -> Result<()>,
) -> Result<Vec<T>> {
    let (packed, mut blocks) = (Grid::new(input, JOINTS)?, SoaGrid::new(POSES, JOINTS)?);
    for row in 0..POSES {
        Kernels::fastest().copy(blocks.grid_mut().row(row)?, packed.row(row)?)?;
    }
    let (mut result, mut out_blocks) =
        (vec![T::default(); input.len()], SoaGrid::new(POSES, JOINTS)?);
    let out = GridMut::new(&mut result, JOINTS)?;
    call(Kernels::fastest(), out, packed)?;
    let in_blocks = backends().map(|(name, kernels)| (name, kernels, None));
    for (name, kernels, layout) in
        in_blocks.into_iter().chain([("packed", Kernels::fastest(), Some((out, packed)))])
    {
        let (out, input) = layout.unwrap_or((out_blocks.grid_mut(), blocks.grid()));
        bench.case(operation, name, POSES * JOINTS, || {
            || call(kernels, black_box(out), black_box(input)).unwrap()
        });
    }
    Ok(result)
}

/// About half of the rotations are outside their limits.
fn limits(bench: &mut Bench) -> Result<()> {
    let models = JointModels::fit(Grid::new(&poses(200, 0.7), JOINTS)?, &Default::default())?;
    let (input, limits) = (poses(POSES, 1.6), peer::limits(&models));
    let (theirs, mut flags) = (for_glam(&input), vec![false; input.len()]);
    let mut projected = theirs.clone();

    let ours = in_each_layout(bench, "limit_test", &input, |k, out, poses| {
        k.within_limits(out, &models, poses)
    })?;
    peer::test(&mut flags, &limits, &theirs);
    assert!(ours.iter().zip(&flags).all(|(&a, &b)| (a == 1.0) == b));
    bench.case("limit_test", "glam", input.len(), || {
        || peer::test(black_box(&mut flags), &limits, black_box(&theirs))
    });

    let project = |bench: &mut Bench, operation, projection| {
        let mut options = LimitOptions::default();
        options.projection = projection;
        in_each_layout(bench, operation, &input, |k, out, poses| {
            k.project_to_limits(out, &models, poses, &options)
        })
    };
    project(bench, "limit_nearest", Projection::Nearest)?;
    peer::project(&mut projected, &limits, &theirs);
    assert_agree(&project(bench, "limit_radial", Projection::Radial)?, &projected);
    bench.case("limit_radial", "glam", input.len(), || {
        || peer::project(black_box(&mut projected), &limits, black_box(&theirs))
    });
    in_each_layout(bench, "random_poses", &input, |k, out, _| k.random_poses(out, &models, 1, 0))
        .map(drop)
}

/// A 5x5 grid of examples.
fn blend_space(bench: &mut Bench) -> Result<()> {
    let (points, mut random): (Vec<f32>, _) =
        ((0..25).flat_map(|i| [(i % 5) as f32, (i / 5) as f32]).collect(), Random(2));
    let space = BlendSpace::fit(
        Grid::new(&points, 2)?.into(),
        Grid::new(&poses(25, 0.7), JOINTS)?,
        &Default::default(),
    )?;
    let queries = [(); POSES].map(|()| [(); 2].map(|()| random.uniform(0.0, 4.0) as f32));
    let (inputs, unused) = (Grid::new(queries.as_flattened(), 2)?.into(), poses(POSES, 0.0));
    let blend = |bench: &mut Bench, operation, method: BlendSpaceMethod| {
        in_each_layout(bench, operation, &unused, |k, out, _| {
            k.blend_space_poses(out, None, &space, inputs, &method.into())
        })
    };
    let (theirs, mut out) = (peer::Space::new(&space), for_glam(&unused));
    theirs.slime(&mut out, &queries);
    assert_agree(&blend(bench, "blend_space_slime", BlendSpaceMethod::Slime)?, &out);
    bench.case("blend_space_slime", "glam", unused.len(), || {
        || theirs.slime(black_box(&mut out), black_box(&queries))
    });
    blend(bench, "blend_space_sasquatch", BlendSpaceMethod::Sasquatch).map(drop)
}

fn eigenpostures(bench: &mut Bench) -> Result<()> {
    let (input, mut options) = (poses(POSES, 0.7), EigenpostureFitOptions::default());
    options.max_components = 16;
    let postures = Eigenpostures::fit(Grid::new(&input, JOINTS)?, &options)?;
    in_each_layout(bench, "project_postures", &input, |k, out, poses| {
        k.project_postures(out, &postures, poses)
    })
    .map(drop)
}

/// From the mean pose to goals that the limits allow. Neither side restarts.
fn chains(bench: &mut Bench) -> Result<()> {
    let ball = |deviations| JointModel::new(Quat::IDENTITY, Quat::IDENTITY, deviations, 2.0);
    let elbow = JointModel::hinge(Quat::IDENTITY, Vec3::new(0.0, 0.0, 1.0), 0.0, 2.5);
    let list = [ball([0.2, 0.4, 0.3]), elbow, ball([0.3, 0.1, 0.15]), ball([0.1, 0.1, 0.2])];
    let (models, bone) = (JointModels::new(&list)?, Vec3::new(0.25, 0.0, 0.0));
    let rest = [Vec3::ZERO, bone, bone, bone].map(|offset| Transform::new(Quat::IDENTITY, offset));
    let (skeleton, mut settings) =
        (Skeleton::new(&[None, Some(0), Some(1), Some(2)], &rest)?, ChainBuildOptions::default());
    settings.effector = bone;
    let chain = Chain::new(&skeleton, 0, 3, &settings)?;

    let (mut rotations, mut goals) =
        (vec![Quat::IDENTITY; 4 * CHARACTERS], vec![Vec3::ZERO; CHARACTERS]);
    let (out, start) =
        (GridMut::new(&mut rotations, 4)?, list.map(|model| model.mean).repeat(CHARACTERS));
    Kernels::fastest().random_poses(out, &models, 3, 0)?;
    Kernels::fastest().chain_effectors(
        &mut goals,
        &chain,
        Poses { rotations: out.into(), ..Poses::shared(&rest) },
    )?;
    let poses = Poses { rotations: Grid::new(&start, 4)?, ..Poses::shared(&rest) };
    let (their_start, limits) = (for_glam(&start), peer::limits(&models));
    let their_goals: Vec<Vec3A> = goals.iter().map(|goal| goal.to_array().into()).collect();

    for (operation, mut options) in
        [("chain", ChainOptions::default()), ("chain_limited", (&models).into())]
    {
        (options.projection, options.restarts) = (Projection::Radial, 0);
        let (mut ours, mut theirs, mut solved) =
            (vec![0.0f32; CHARACTERS], vec![0.0; CHARACTERS], their_start.clone());
        let solve = |kernels: Kernels, residuals: &mut Vec<f32>| {
            kernels
                .solve_chain(
                    black_box(out),
                    Some(residuals.into()),
                    None,
                    &chain,
                    poses,
                    (&goals).into(),
                    &options,
                )
                .unwrap();
        };
        let arm = peer::Arm {
            bones: [bone.to_array().into(); 4],
            limits: options.models.map(|_| &limits[..]),
        };
        solve(Kernels::fastest(), &mut ours);
        arm.solve(&mut solved, &mut theirs, &their_start, &their_goals);
        let reached = [&ours, &theirs]
            .map(|residuals| residuals.iter().filter(|&&miss| miss <= 1e-3).count());
        assert!(reached[0].abs_diff(reached[1]) <= CHARACTERS / 100, "{reached:?}");
        for (name, kernels) in backends() {
            bench.case(operation, name, CHARACTERS, || || solve(kernels, &mut ours));
        }
        bench.case(operation, "glam", CHARACTERS, || {
            || arm.solve(black_box(&mut solved), &mut theirs, &their_start, black_box(&their_goals))
        });
    }
    Ok(())
}

/// The elements are frames.
fn fits(bench: &mut Bench) {
    type Fit = fn(Grid<'_, Quat>) -> usize;
    let fits: [(&str, Fit); 2] = [
        ("fit_joint_models", |poses| {
            JointModels::fit(poses, &Default::default()).unwrap().joint_count()
        }),
        ("fit_eigenpostures", |poses| {
            Eigenpostures::fit(poses, &Default::default()).unwrap().joint_count()
        }),
    ];
    for (operation, fit) in fits {
        for frames in [10_000, 100_000] {
            bench.case(operation, "f64", frames, || {
                let input = poses(frames, 0.7);
                move || assert_eq!(fit(Grid::new(&input, JOINTS).unwrap()), JOINTS)
            });
        }
    }
}

fn main() -> Result<()> {
    let bench = &mut Bench::from_arguments();
    limits(bench)?;
    blend_space(bench)?;
    eigenpostures(bench)?;
    chains(bench)?;
    fits(bench);
    Ok(())
}
