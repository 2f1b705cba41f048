//! An arm of three joints, a unit apart along x: `skeleton`, `clip`, `crowd` and `ik`.

use super::*;
use quatkern::clip::{Clip, ClipOptions, Indices, Keys, Playback, RootMotion, Track, Velocities};
use quatkern::crowd::{
    AnimateOptions, BlendOptions, Layer, LayerMode, Outputs, Source, scratch_size,
};
use quatkern::ik::{
    Chain, ChainBuildOptions, ChainGoals, ChainOptions, ExpressiveOptions, Limb, Sweep,
    TwoBoneGoals,
};
use quatkern::model::{JointModel, JointModels, Projection};
use quatkern::skeleton::{
    AffineGrid, AffineGridMut, KinematicsOptions, PoseBuffer, Poses, PosesMut, Skeleton, Transform,
    Transforms, TransformsMut,
};
use quatkern::skin::Skin;
use quatkern::{AverageMethod, Ends, ErrorKind, Frame, Grid, GridMut, Interpolation, Mat3x4, Mat4};
use std::f32::consts::FRAC_PI_2;

type Pose = [Transform; 3];

const BONE: Transform = Transform::new(Quat::IDENTITY, Vec3::new(1.0, 0.0, 0.0));
const REST: Pose = [Transform::IDENTITY, BONE, BONE];
const RAISED: Transform = Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.0, 5.0));
const TARGET: Vec3 = Vec3::new(0.5, 1.0, 0.5);

fn skeleton() -> Skeleton {
    Skeleton::new(&[None, Some(0), Some(1)], &REST).unwrap()
}

fn bent(elbow: f32) -> Pose {
    [REST[0], Transform { rotation: turn(elbow), ..BONE }, BONE]
}

fn scratch() -> Vec<u8> {
    const BYTES: usize = scratch_size(3, 4);
    vec![0; BYTES]
}

#[track_caller]
fn pose_from(call: impl FnOnce(PosesMut<'_>) -> Result<()>) -> Pose {
    let mut pose = REST;
    call(PosesMut::new(&mut pose, 3).unwrap()).unwrap();
    pose
}

fn hand_of(local: &Pose) -> Vec3 {
    let (local, options) = (Poses::shared(local), KinematicsOptions::default());
    let model = pose_from(|out| {
        kernels().local_to_model(out, &skeleton(), local, &options, &mut scratch())
    });
    model[2].translation
}

#[test]
fn skeletons_and_views_of_poses() -> Result<()> {
    let arm = skeleton();
    assert_eq!((arm.joint_count(), arm.parent(2), arm.rest().get(1)), (3, Some(1), Some(BONE)));
    const { assert!(Skeleton::MAX_JOINTS >= 32_768) };
    let error = Skeleton::new(&[None, Some(7)], &BONE).unwrap_err();
    assert_eq!((error.kind(), error.index()), (ErrorKind::ParentOutOfRange, Some(1)));

    let mut buffer = PoseBuffer::new(2, 3)?;
    let PosesMut { rotations, translations, scales } = buffer.poses_mut().slice_rows(1, 1)?;
    let row = PosesMut { rotations, translations, scales }.row(0)?;
    let TransformsMut { rotations, translations, scales } = row.slice(0, 1)?;
    TransformsMut { rotations, translations, scales }.set(0, RAISED)?;
    assert_eq!(Poses::from(PosesMut::from(row)).row(0)?.get(0), Some(RAISED));

    let Poses { rotations, translations, scales } = buffer.poses().slice_rows(1, 1)?;
    let Transforms { rotations, translations, scales } =
        Poses { rotations, translations, scales }.row(0)?;
    assert_eq!(Transforms { rotations, translations, scales }.slice(0, 1)?.get(0), Some(RAISED));
    assert_eq!(Transforms::new(rotations, translations).get(0), Some(RAISED));
    Ok(())
}

#[test]
fn algebra_of_poses() -> Result<()> {
    let (k, pose) = (kernels(), bent(FRAC_PI_2));
    let (mut rotation, mut position) = ([Quat::IDENTITY], [Vec3::ZERO]);
    let out = TransformsMut::new(&mut rotation, &mut position);
    k.compose_transforms(out, &pose[1], &BONE)?;
    k.invert_transforms(out, out)?;
    assert_rotation(rotation[0], turn(-FRAC_PI_2));
    assert_vector(position[0], [-1.0, 1.0, 0.0]);

    let mut matrices = [Mat3x4::ZERO; 3];
    k.transforms_to_matrices(GridMut::<Mat3x4>::new(&mut matrices, 3)?, Poses::new(&pose, 3)?)?;
    assert_vector(matrices[1].columns[0].into(), [0.0, 1.0, 0.0]);

    let (far, close) = (bent(1.0), bent(0.25));
    let (poses, reference) = (Poses::shared(&far), Poses::shared(&close));
    let change = pose_from(|out| k.make_additive(out, poses, reference, Frame::Body));
    assert_rotation(change[1].rotation, turn(0.75));
    let many = Poses::new(&close, 3)?.rotations;
    assert_number(one(|out| k.posture_distances(out, far.map(|t| t.rotation), many, 4.0)), 0.75);
    Ok(())
}

#[test]
fn kinematics() -> Result<()> {
    let (k, arm, local, scratch) = (kernels(), skeleton(), bent(FRAC_PI_2), &mut scratch());
    let mut options = KinematicsOptions::default().with_roots(&RAISED);
    let poses = Poses::shared(&local);
    let model = pose_from(|out| k.local_to_model(out, &arm, poses, &options, scratch));
    assert_vector(model[2].translation, [1.0, 1.0, 5.0]);
    let back =
        pose_from(|out| k.model_to_local(out, &arm, Poses::shared(&model), &options, scratch));
    assert_vector(back[2].translation, BONE.translation);

    (options.roots, options.subtree) = (None, Some(2));
    let (mut matrices, mut skinning) = ([Mat4::ZERO; 3], [Mat4::ZERO]);
    let out = AffineGridMut::from(GridMut::<Mat4>::new(&mut matrices, 3)?);
    k.local_to_matrices(out, &arm, poses, &options, scratch)?;
    let mut skin = Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY));
    skin.inverse_binds = AffineGrid::from(Grid::<Mat3x4>::shared(&Mat3x4::IDENTITY));
    skin.joints = Some((&[2u16]).into());
    k.skinning_matrices(GridMut::<Mat4>::new(&mut skinning, 1)?, out, &skin, scratch)?;
    assert!(near(&skinning[0].columns[3], &[1.0, 1.0, 0.0, 1.0], 1e-5));
    assert_eq!(matrices[1], Mat4::ZERO);
    Ok(())
}

#[test]
fn clips_from_frames() -> Result<()> {
    let (k, mut frames) = (kernels(), [REST, bent(1.0)].concat());
    frames[3].translation.z = 4.0;
    for motion in [RootMotion::Full, RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0))] {
        let mut options = ClipOptions::from(Ends::Loop);
        (options.root_motion, options.root_joint) = (motion, 0);
        (options.arriving_tangents, options.leaving_tangents) = (None, None);
        options.interpolation = Interpolation::Linear;
        let clips = [Clip::from_frames(Poses::new(&frames, 3)?, 2.0, &options)?];
        assert_eq!((clips[0].joint_count(), clips[0].duration()), (3, 0.5));

        let playback = Playback::new(&clips, 0, 0.625);
        let ([mut angular, mut linear, mut scale], mut rates) =
            ([[Vec3::ONE; 3]; 3], Velocities::default());
        rates.angular = Some(GridMut::new(&mut angular, 3)?);
        rates.linear = Some(GridMut::new(&mut linear, 3)?);
        rates.scale = Some(GridMut::new(&mut scale, 3)?);
        let pose = pose_from(|out| k.sample(out, Some(&rates), playback, &mut scratch()));
        assert_rotation(pose[1].rotation, turn(0.25));
        assert_vector(pose[0].translation, Vec3::ZERO);
        assert_vector(angular[1], along_z(2.0));
        assert_eq!([linear[1], scale[1]], [Vec3::ZERO; 2]);

        let mut step = [Transform::IDENTITY];
        k.root_motion(&mut step, playback, 0.875)?;
        assert_vector(step[0].translation, along_z(2.0));
    }
    Ok(())
}

#[test]
fn clips_from_tracks() -> Result<()> {
    let (times, turns) = ([0.0f32, 2.0], [turn(0.0), turn(1.0)]);
    let sizes = [Vec3::ONE, Vec3::new(3.0, 3.0, 3.0)];
    let mut tracks = [
        Keys::Rotations((&turns).into()),
        Keys::Translations((&sizes).into()),
        Keys::Scales((&sizes).into()),
    ]
    .map(|keys| Track::new(1, &times, keys, Interpolation::Linear));
    (tracks[2].joint, tracks[2].interpolation) = (2, Interpolation::Step);
    (tracks[2].times, tracks[2].keys) = (tracks[1].times, Keys::Scales((&sizes).into()));
    let mut options = ClipOptions::default();
    (options.ends, options.root_motion, options.duration) =
        (Ends::Clamp, RootMotion::None, Some(3.0));
    let clips = [&Clip::from_tracks(&skeleton(), &tracks, &options)?];

    let playback = Playback::new(&clips, Indices::field(&[("idle", 0)], |actor| actor.1), 1.0);
    let pose = pose_from(|out| kernels().sample(out, None, playback, &mut scratch()));
    assert_rotation(pose[1].rotation, turn(0.5));
    assert_vector(pose[1].translation, [2.0; 3]);
    assert_eq!((pose[2], clips[0].duration()), (BONE, 3.0));
    Ok(())
}

#[test]
fn layers() {
    let (poses, mut change) = ([0.2, 0.6, 1.2].map(bent), [Transform::IDENTITY; 3]);
    change[1].rotation = turn(0.2);
    let layer = |i: usize| Layer::new(Poses::shared(&poses[i]));
    let mut added = layer(0);
    (added.source, added.mode) =
        (Source::Poses(Poses::shared(&change)), LayerMode::Additive(Frame::World));
    (added.weights, added.masks) = ((&0.5).into(), None);
    let layers = [
        layer(0).with_mode(LayerMode::Blend),
        layer(1).with_weights(&3.0),
        layer(2).with_mode(LayerMode::Override).with_mask(&[0.0f32, 0.5, 0.0]),
        added,
    ];
    let mut options = BlendOptions::from(AverageMethod::Sasquatch);
    (options.rest_threshold, options.average.max_steps) = (0.1, 20);
    let pose =
        pose_from(|out| kernels().blend(out, &skeleton(), &layers, &options, &mut scratch()));
    assert_rotation(pose[1].rotation, turn(0.95));
}

#[test]
fn a_whole_frame() -> Result<()> {
    let frames = [REST, bent(1.0)].concat();
    let clips = [Clip::from_frames(Poses::new(&frames, 3)?, 1.0, &Default::default())?];
    let layers = [Layer::new(Source::Clips(Playback::new(&clips, &[0u8], 0.5)))];
    let target = Vec3 { z: 5.5, ..TARGET };
    let limbs = [Limb::new([0, 1, 2], TwoBoneGoals::new(&target))];
    let skin = Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY));
    let options = AnimateOptions::default().with_limbs(&limbs).with_roots(&RAISED).with_skin(skin);
    let AnimateOptions { blend, limbs, kinematics, skin, .. } = options;
    assert!(blend.rest_threshold == 0.0 && limbs.len() == 1);
    assert!(kinematics.roots.is_some() && skin.is_some());

    let ([mut matrices, mut skinning], [mut local, mut model]) = ([[Mat4::ZERO; 3]; 2], [REST; 2]);
    let mut out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 3)?);
    out.local = Some(PosesMut::new(&mut local, 3)?);
    out.model = Some(PosesMut::new(&mut model, 3)?);
    out.skinning = Some(GridMut::<Mat4>::new(&mut skinning, 3)?.into());
    assert!(out.matrices.is_some());
    kernels().animate(&out, &skeleton(), &layers, &options, &mut scratch())?;
    assert_vector(hand_of(&local), TARGET);
    assert_vector(model[2].translation, target);
    for matrix in [matrices[2], skinning[2]] {
        assert!(near(&matrix.columns[3][..3], &target.to_array(), 1e-5));
    }
    Ok(())
}

#[test]
fn two_bones() -> Result<()> {
    let (k, mut reached, pole) = (kernels(), [0.0f32], along_z(1.0));
    let mut goals = TwoBoneGoals::new(&TARGET).with_poles(&pole);
    assert_eq!((goals.targets.get(0), goals.poles.get(0)), (Some(TARGET), Some(pole)));
    (goals.weights, goals.softening, goals.reached) =
        ((&1.0).into(), 0.0, Some((&mut reached).into()));
    let mut limb = Limb::new([0, 1, 2], goals);
    (limb.hinge, limb.keep_end_rotation) = (pole, true);
    assert_eq!((limb.joints, limb.goals.softening), ([0, 1, 2], 0.0));
    assert_vector(
        hand_of(&pose_from(|pose| k.two_bone_ik(pose, &skeleton(), &limb, None))),
        TARGET,
    );
    assert_eq!(reached, [1.0]);

    let (elbow, hand) = (BONE.translation, Vec3::new(1.0, 1.0, 0.0));
    let (goals, mut lower) = (TwoBoneGoals::new(&[[-1.0f32, 1.0, 0.0]]), [Quat::IDENTITY]);
    let upper = one(|out| k.two_bone_turns(out, &mut lower, Vec3::ZERO, elbow, hand, pole, &goals));
    assert_rotation(upper, turn(FRAC_PI_2));
    assert_rotation(lower[0], turn(FRAC_PI_2));
    Ok(())
}

#[test]
fn chains() -> Result<()> {
    let mut build = ChainBuildOptions::default();
    (build.effector, build.stiffness) = (Vec3::ZERO, &[0.1, 0.0, 0.0]);
    let (k, chain) = (kernels(), Chain::new(&skeleton(), 0, 2, &build)?);
    assert_eq!(chain.joints(), [0, 1, 2]);
    const { assert!(Chain::MAX_JOINTS >= 32) };
    let (start, mut miss) = (bent(FRAC_PI_2), [1.0f32]);
    let poses = Poses::new(&start, 3)?;
    assert_vector(one(|out| k.chain_effectors(out, &chain, poses)), [1.0, 1.0, 0.0]);

    let models = JointModels::new(&[JointModel::default(); 3])?;
    let mut options = ChainOptions::from(&models);
    assert!(options.models.is_some() && options.sweep == Sweep::BaseToTip);
    (options.limits, options.projection, options.pull) = (true, Projection::Radial, 0.0);
    (options.sweep, options.max_sweeps, options.tolerance) = (Sweep::TipToBase, 400, 1e-4);
    (options.momentum, options.restarts) = (0.0, 0);
    let goals = ChainGoals::from(&TARGET);
    let solved = pose_from(|out| {
        k.solve_chain(out.rotations, Some((&mut miss).into()), None, &chain, poses, goals, &options)
    });
    assert!(miss[0] < 1e-3 && near(&hand_of(&solved).to_array(), &TARGET.to_array(), 1e-3));

    let mut style = ExpressiveOptions::from(options);
    (style.blend_space, style.postures, style.posture_pull, style.rounds) = (None, None, 0.5, 1);
    let goals = ChainGoals::from(goals.targets).with_orientations(&Quat::IDENTITY);
    assert!(goals.orientations.is_some() && style.chain.limits);
    let solved = pose_from(|out| {
        k.solve_expressive(out.rotations, None, None, &chain, poses, goals, &style)
    });
    assert!(near(&hand_of(&solved).to_array(), &TARGET.to_array(), 1e-3));
    Ok(())
}
