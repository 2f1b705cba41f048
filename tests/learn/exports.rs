//! The C exports give what the Rust calls do, with their defaults and with options.

use crate::blend::{random_poses, square};
use crate::chain::{Rig, arm_limits};
use crate::support::random::Random;
use crate::{blend, grid, posture, written};
use quatkern::ffi::*;
use quatkern::ik::{ChainOptions, ExpressiveOptions, Sweep};
use quatkern::model::{BlendSpaceMethod, Projection};
use quatkern::skeleton::Poses;
use quatkern::{Grid, Kernels, Quat, Vec3};
use std::ptr::{null, null_mut};

const JOINTS: usize = 4;
const ROWS: usize = 27;

fn quats(values: &[Quat]) -> qk_quat_grid {
    let [x, y, z, w] = [0, 4, 8, 12].map(|offset| values.as_ptr().wrapping_byte_add(offset).cast());
    qk_quat_grid {
        row: qk_quats { x, y, z, w, stride: 16, lanes: 1, element: QK_F32 },
        outer_stride: 16 * JOINTS,
    }
}

fn vectors(values: &[f32]) -> qk_vec3s {
    let [x, y, z] = [0, 1, 2].map(|offset| values.as_ptr().wrapping_add(offset).cast());
    qk_vec3s { x, y, z, stride: 12, lanes: 1, element: QK_F32 }
}

#[track_caller]
fn exported(call: impl FnOnce(qk_quat_grid_mut) -> qk_status) -> Vec<Quat> {
    let mut values = vec![Quat::IDENTITY; ROWS * JOINTS];
    let first = values.as_mut_ptr();
    let [x, y, z, w] = [0, 4, 8, 12].map(|offset| first.wrapping_byte_add(offset).cast());
    let row = qk_quats_mut { x, y, z, w, stride: 16, lanes: 1, element: QK_F32 };
    assert_eq!(call(qk_quat_grid_mut { row, outer_stride: 16 * JOINTS }), QK_OK);
    values
}

#[test]
fn fits_blends_projections_and_expressive_ik_match() {
    let (kernels, rig, limits) = (Kernels::fastest(), Rig::straight(JOINTS, &[]), arm_limits());
    let poses = random_poses(&mut Random(23), ROWS, JOINTS, 0.7);
    let points: Vec<f32> = square(7)[..3 * ROWS].iter().map(|x| 0.4 * x).collect();
    let (all, inputs) = (grid(&poses, JOINTS), grid(&points, 3).into());
    let (space, postures) = (
        blend::fit(inputs, &poses, JOINTS),
        posture::fit(&poses, JOINTS, |o| (o.max_components, o.left_out) = (3, &[1])),
    );

    let row = qk_floats { value: points.as_ptr().cast(), stride: 4, lanes: 1, element: QK_F32 };
    let c_inputs = qk_blend_space_inputs {
        numbers: qk_float_grid { row, outer_stride: 12 },
        number_count: 3,
        ..Default::default()
    };
    let (c_poses, none, bones) = (
        quats(&poses),
        qk_floats_mut::default(),
        [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    );
    let rest = qk_transforms {
        rotations: c_poses.row,
        translations: vectors(&bones),
        ..Default::default()
    };
    let (mut models, mut c_space, mut c_postures, mut skeleton, mut chain) =
        (null_mut(), null_mut(), null_mut(), null_mut(), null_mut());
    let left_out = [1];
    let few = qk_eigenposture_fit_options {
        max_components: 3,
        left_out_count: 1,
        left_out: left_out.as_ptr(),
        ..Default::default()
    };
    let settings = qk_chain_build_options { effector: [1.0, 0.0, 0.0], ..Default::default() };

    // SAFETY: every view describes the arrays above, and each handle is used until it is destroyed.
    unsafe {
        let statuses = [
            qk_joint_models_from_parameters(
                limits.parameters().len(),
                &mut models,
                limits.parameters().as_ptr(),
                null_mut(),
            ),
            qk_blend_space_fit(ROWS, JOINTS, &mut c_space, c_inputs, c_poses, null(), null_mut()),
            qk_eigenpostures_fit(ROWS, JOINTS, &mut c_postures, c_poses, &few, null_mut()),
            qk_skeleton_create(JOINTS, &mut skeleton, [-1, 0, 1, 2].as_ptr(), rest, null_mut()),
            qk_chain_create(&mut chain, skeleton, 0, 3, &settings, null_mut()),
        ];
        assert_eq!(statuses, [QK_OK; 5]);

        assert_eq!(
            exported(|out| qk_project_to_limits(
                QK_FASTEST,
                ROWS,
                JOINTS,
                out,
                models,
                c_poses,
                null()
            )),
            written(ROWS, JOINTS, |out| kernels.project_to_limits(
                out,
                &limits,
                all,
                &Default::default()
            ))
        );
        let clamped = qk_blend_space_options {
            method: QK_BLEND_SPACE_CLAMPED_SASQUATCH,
            ..Default::default()
        };
        assert_eq!(
            exported(|out| qk_blend_space_poses(
                QK_FASTEST, ROWS, JOINTS, out, none, c_space, c_inputs, &clamped
            )),
            written(ROWS, JOINTS, |out| kernels.blend_space_poses(
                out,
                None,
                &space,
                inputs,
                &BlendSpaceMethod::ClampedSasquatch.into()
            ))
        );
        assert_eq!(
            exported(|out| qk_project_postures(QK_FASTEST, ROWS, JOINTS, out, c_postures, c_poses)),
            posture::project(kernels, &postures, &poses)
        );

        let mut options = ExpressiveOptions::from(ChainOptions::from(&limits));
        (options.blend_space, options.postures) = (Some(&space), Some(&postures));
        (options.chain.sweep, options.chain.projection) = (Sweep::TipToBase, Projection::Radial);
        let limited = qk_chain_options {
            models,
            sweep: QK_SWEEP_TIP_TO_BASE,
            projection: QK_PROJECT_RADIAL,
            ..Default::default()
        };
        let style = qk_expressive_options {
            blend_space: c_space,
            postures: c_postures,
            ..Default::default()
        };
        let translations = qk_vec3_grid { row: rest.translations, outer_stride: 0 };
        let crowd = qk_poses { rotations: c_poses, translations, ..Default::default() };
        let (goals, start): (&[Vec3], Grid<'_, Quat>) = (bytemuck::cast_slice(&points), all);
        let start = Poses { rotations: start, ..Poses::shared(rig.skeleton.rest()) };
        assert_eq!(
            exported(|out| qk_solve_expressive(
                QK_FASTEST,
                ROWS,
                JOINTS,
                out,
                none,
                none,
                chain,
                crowd,
                vectors(&points),
                Default::default(),
                &limited,
                &style
            )),
            written(ROWS, JOINTS, |out| kernels.solve_expressive(
                out,
                None,
                None,
                &rig.chain,
                start,
                goals.into(),
                &options
            ))
        );

        qk_chain_destroy(chain);
        qk_skeleton_destroy(skeleton);
        qk_eigenpostures_destroy(c_postures);
        qk_blend_space_destroy(c_space);
        qk_joint_models_destroy(models);
    }
}
