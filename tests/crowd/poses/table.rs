//! One row for each operation on poses: its arguments, its call, and how far one character's
//! results are from the truth, as a share of the bound.

use super::arguments::{Argument, Element, Extent, Kind};
use super::calls::*;
use super::memory::Memory;
use super::truth::*;
use crate::fixtures::*;
use crate::support::worst;
use quatkern::ffi::*;
use std::ffi::c_void;
use std::ptr::null_mut;

/// What a call needs beside its views.
pub struct Context<'a> {
    pub backend: u32,
    pub characters: usize,
    pub joints: usize,
    pub rig: &'a Skeleton,
    /// The same skeleton as a handle.
    pub skeleton: *const qk_skeleton,
    pub scratch: *mut c_void,
    pub scratch_size: usize,
}

type Call = Box<dyn Fn(&Context<'_>, &[&Memory]) -> i32>;
type Judge = Box<dyn Fn(&Skeleton, &[Vec<Element>], &[Vec<Element>]) -> f64>;

pub struct Operation {
    pub name: String,
    pub outputs: Vec<Argument>,
    pub inputs: Vec<Argument>,
    /// Through C, with the outputs and then the inputs.
    pub call: Call,
    /// From the inputs and the outputs of one character; at most 1 if the bound holds.
    pub judge: Judge,
    /// What the scratch memory is sized for.
    pub layers: usize,
    pub least_joints: usize,
    /// Whether the call works only in place, so that its first output starts as its first input.
    pub updates_first_input: bool,
}

/// `row!(name; outputs; inputs; |context| call, |skeleton| error / bound)`
///
/// In the call an argument's name is its memory, and in the error one character's elements.
macro_rules! row {
    ($name:expr; $($output:ident: $written:expr),+; $($input:ident: $read:expr),+;
        |$context:ident| $call:expr, |$rig:pat_param| $judge:expr) => {
        Operation {
            name: $name.into(),
            outputs: vec![$($written),+],
            inputs: vec![$($read),+],
            call: Box::new(move |$context, arguments| {
                let &[$($output),+, $($input),+] = arguments else { unreachable!() };
                // SAFETY: the harness passes memory of the row's types and the context's sizes.
                unsafe { $call }
            }),
            judge: Box::new(move |$rig, inputs, outputs| {
                let ([$($input),+], [$($output),+]) = (inputs, outputs) else { unreachable!() };
                $judge
            }),
            layers: 0,
            least_joints: 1,
            updates_first_input: false,
        }
    };
}

const POSES: Argument = Argument(Kind::Transform, Extent::Grid);
const TRANSFORMS: Argument = Argument(Kind::Transform, Extent::Run);
const ROOTS: Argument = Argument(Kind::Transform, Extent::Characters);
const MATRICES: Argument = Argument(Kind::Affine4x4, Extent::Grid);
const TOP_ROWS: Argument = Argument(Kind::Affine3x4, Extent::Grid);
const POINTS: Argument = Argument(Kind::Vector, Extent::Characters);
const NUMBERS: Argument = Argument(Kind::Number, Extent::Characters);
const MASK: Argument = Argument(Kind::Number, Extent::Joints);
const FRAMES: [(u32, u32, Frame); 2] = [
    (QK_FRAME_BODY, QK_LAYER_ADDITIVE_BODY, Frame::Body),
    (QK_FRAME_WORLD, QK_LAYER_ADDITIVE_WORLD, Frame::World),
];

pub fn operations() -> Vec<Operation> {
    [algebra(), kinematics(), layers(), limbs()].into_iter().flatten().collect()
}

#[rustfmt::skip]
fn algebra() -> Vec<Operation> {
    let mut rows = vec![
        row!("compose_transforms"; out: TRANSFORMS; a: TRANSFORMS, b: TRANSFORMS;
            |c| qk_compose_transforms(c.backend, c.characters * c.joints, out.into(), a.into(), b.into()),
            |_| pose_error(out, |j| a[j].exact().compose(b[j].exact())) / 5e-7),
        row!("invert_transforms"; out: TRANSFORMS; a: TRANSFORMS;
            |c| qk_invert_transforms(c.backend, c.characters * c.joints, out.into(), a.into()),
            |_| {
                let undone = a.iter().zip(out).map(|(a, out)| transform_error(Transform::IDENTITY, a.exact().compose(out.exact())));
                worst([pose_error(out, |j| relative_to(a[j].exact(), Transform::IDENTITY.into())), worst(undone)]) / 1e-6
            }),
        row!("transforms_to_matrices"; tops: TOP_ROWS, out: MATRICES; poses: POSES;
            |c| in_both_shapes(tops, out, |out, shape| qk_transforms_to_matrices(c.backend, c.characters, c.joints, out, shape, poses.into())),
            |_| matrices_error(tops, out, |j| poses[j].exact().matrix()) / 5e-7),
        row!("decompose"; out: POSES, shear: Argument(Kind::Number, Extent::Grid); matrices: MATRICES;
            |c| qk_decompose(c.backend, c.characters, c.joints, out.into(), shear.into(), matrices.into()),
            |_| pose_error(out, |j| {
                let (scale, rotation, translation) = matrices[j].mat4().to_scale_rotation_translation();
                Exact { rotation, translation, scale }
            }).max(worst(shear.iter().map(Element::x))) / 1e-6),
        row!("posture_distances"; out: NUMBERS; one: Argument(Kind::Rotation, Extent::Joints), many: Argument(Kind::Rotation, Extent::Grid), weights: MASK;
            |c| qk_posture_distances(c.backend, c.characters, c.joints, out.into(), one.into(), many.into(), weights.into()),
            |_| {
                let square = |j: usize| weights[j].x() * log_between(one[j].q(), many[j].q()).length_squared();
                (out[0].x() - (0..one.len()).map(square).sum::<f64>().sqrt()).abs() / 2e-6
            }),
    ];
    for (code, _, frame) in FRAMES {
        rows.push(row!(format!("make_additive, {frame:?}"); out: POSES; poses: POSES, reference: POSES;
            |c| qk_make_additive(c.backend, c.characters, c.joints, out.into(), poses.into(), reference.into(), code),
            |_| pose_error(out, |j| {
                let (pose, reference) = (poses[j].exact(), reference[j].exact());
                let rotation = turned(pose.rotation, reference.rotation.inverse(), frame == Frame::Body);
                Exact { rotation, translation: pose.translation - reference.translation, scale: pose.scale / reference.scale }
            }) / 5e-7));
    }
    rows
}

#[rustfmt::skip]
fn kinematics() -> Vec<Operation> {
    vec![
        row!("local_to_model"; out: POSES; local: POSES, roots: ROOTS;
            |c| qk_local_to_model(c.backend, c.characters, out.into(), c.skeleton, local.into(), &under(roots), c.scratch, c.scratch_size),
            |rig| {
                let model = model_of(rig, &roots[0], local);
                pose_error(out, |j| model[j]) / 2e-6
            }),
        row!("model_to_local"; out: POSES; model: POSES, roots: ROOTS;
            |c| qk_model_to_local(c.backend, c.characters, out.into(), c.skeleton, model.into(), &under(roots), c.scratch, c.scratch_size),
            |rig| pose_error(out, |j| relative_to(rig.parent(j).map_or(&roots[0], |parent| &model[parent]).exact(), model[j].exact())) / 1e-6),
        row!("local_to_matrices"; tops: TOP_ROWS, out: MATRICES; local: POSES, roots: ROOTS;
            |c| in_both_shapes(tops, out, |out, shape| {
                qk_local_to_matrices(c.backend, c.characters, out, shape, c.skeleton, local.into(), &under(roots), c.scratch, c.scratch_size)
            }),
            |rig| {
                let model = accumulate(rig, roots[0].exact().matrix(), |j| local[j].exact().matrix(), |a, b| a * b);
                matrices_error(tops, out, |j| model[j]) / 2e-6
            }),
        row!("skinning_matrices"; tops: TOP_ROWS, out: MATRICES; model: MATRICES, binds: Argument(Kind::Affine4x4, Extent::Joints);
            |c| in_both_shapes(tops, out, |out, shape| {
                let palette: [usize; 128] = std::array::from_fn(|entry| joint_of(entry, c.joints));
                let joints = qk_indices { value: palette.as_ptr().cast(), stride: size_of::<usize>(), bytes: size_of::<usize>() };
                let skin = qk_skin { size: size_of::<qk_skin>() as u32, entry_count: c.joints as u32, inverse_binds: binds.into(), joints };
                qk_skinning_matrices(c.backend, c.characters, c.joints, out, shape, model.into(), &skin, c.scratch, c.scratch_size, null_mut())
            }),
            |_| matrices_error(tops, out, |entry| model[joint_of(entry, model.len())].mat4() * binds[entry].mat4()) / 5e-7),
    ]
}

#[rustfmt::skip]
fn layers() -> Vec<Operation> {
    let mut rows = vec![
        row!("blend"; out: POSES; a: POSES, b: POSES, weights: NUMBERS;
            |c| blend(c, out, [layer(a, QK_LAYER_BLEND, None, None), layer(b, QK_LAYER_BLEND, Some(weights), None)]),
            |_| pose_error(out, |j| mixed(a[j].exact(), b[j].exact(), weights[0].x())) / 1e-6),
        row!("blend, masked"; out: POSES; a: POSES, b: POSES, weights: NUMBERS, mask: MASK;
            |c| blend(c, out, [layer(a, QK_LAYER_BLEND, None, None), layer(b, QK_LAYER_BLEND, Some(weights), Some(mask))]),
            |_| pose_error(out, |j| mixed(a[j].exact(), b[j].exact(), weights[0].x() * mask[j].x())) / 1e-6),
        row!("blend, override"; out: POSES; a: POSES, b: POSES, weights: NUMBERS, mask: MASK;
            |c| blend(c, out, [layer(a, QK_LAYER_BLEND, None, None), layer(b, QK_LAYER_OVERRIDE, Some(weights), Some(mask))]),
            |_| pose_error(out, |j| a[j].exact().towards(b[j].exact(), weights[0].x() * mask[j].x())) / 1e-6),
    ];
    for (_, mode, frame) in FRAMES {
        rows.push(row!(format!("blend, additive {frame:?}"); out: POSES; base: POSES, change: POSES, weights: NUMBERS;
            |c| blend(c, out, [layer(base, QK_LAYER_BLEND, None, None), layer(change, mode, Some(weights), None)]),
            |_| pose_error(out, |j| {
                let (base, part) = (base[j].exact(), Exact::from(Transform::IDENTITY).towards(change[j].exact(), weights[0].x()));
                let rotation = turned(base.rotation, part.rotation, frame == Frame::World);
                Exact { rotation, translation: base.translation + part.translation, scale: base.scale * part.scale }
            }) / 2e-6));
    }
    rows.into_iter().map(|row| Operation { layers: 2, ..row }).collect()
}

#[rustfmt::skip]
fn limbs() -> Vec<Operation> {
    let row = row!("two_bone_ik"; out: POSES, reached: NUMBERS; local: POSES, roots: ROOTS, targets: POINTS, poles: POINTS;
        |c| {
            // The harness has copied it to `out`.
            let _ = local;
            let goals = qk_two_bone_goals { size: size_of::<qk_two_bone_goals>() as u32, targets: targets.into(), poles: poles.into(), reached: reached.into(), ..std::mem::zeroed() };
            let joints = limb_of(c.rig).map(|joint| joint as u32);
            let limb = qk_limb { size: size_of::<qk_limb>() as u32, joints, keep_end_rotation: 1, goals: &goals, ..Default::default() };
            qk_two_bone_ik(c.backend, c.characters, out.into(), c.skeleton, &limb, roots.into(), null_mut())
        },
        |rig| {
            let (limb, target) = (limb_of(rig), targets[0].v());
            let [before, after] = [local, out].map(|pose| model_of(rig, &roots[0], pose));
            let [start, middle, end] = limb.map(|joint| before[joint].translation);
            let (upper, lower, distance) = (start.distance(middle), middle.distance(end), start.distance(target));
            let nearest = distance.clamp((upper - lower).abs(), upper + lower);
            let hand = Exact { translation: start.lerp(target, nearest / distance), ..before[limb[2]] };
            let across = |v: DVec3| v.reject_from(target - start);
            let off_pole = across(after[limb[1]].translation - start).cross(across(poles[0].v()).normalize()).length();
            let kept = |j: usize| out[j].0[4..] == local[j].0[4..] && (limb.contains(&j) || out[j] == local[j]);
            let drawn = accumulate(rig, roots[0].exact().matrix(), |j| out[j].exact().matrix(), |a, b| a * b)[limb[2]];
            let flagged = reached[0].x() == f64::from(drawn.w_axis.truncate().distance(target) < 1e-5);
            worst([transform_error(after[limb[2]].narrow(), hand) / 3e-6, off_pole / 3e-5, exactly(flagged && (0..out.len()).all(kept))])
        });
    vec![Operation { least_joints: 3, updates_first_input: true, ..row }]
}
