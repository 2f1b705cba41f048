//! Every allocation of every builder may fail.
#![cfg(all(feature = "capi", feature = "fit"))]

use crate::rig::*;
use crate::support::allocations::fail_each;
use quatkern::ffi::*;
use quatkern::ik::{Chain, ChainBuildOptions};
use quatkern::model::{BlendSpace, Eigenpostures, JointModel, JointModels};
use std::ptr::{null, null_mut};

#[track_caller]
fn built<T>(build: impl Fn() -> quatkern::Result<T>) -> T {
    fail_each(0, ErrorKind::OutOfMemory, || build().map_err(|error| error.kind()))
}

/// A call that fails must leave the handle alone.
#[track_caller]
fn created<T>(create: impl Fn(*mut *mut T) -> qk_status) -> *mut T {
    fail_each(0, (QK_ERROR_OUT_OF_MEMORY, null_mut()), || {
        let mut handle = null_mut();
        let status = create(&raw mut handle);
        if status == QK_OK { Ok(handle) } else { Err((status, handle)) }
    })
}

/// Two of the inputs crowd together, so that a blend space tries several widths.
fn examples() -> ([f32; 7], Vec<Quat>) {
    let mut random = Random(2);
    (
        [0.0, 1.0, 1.001, 2.0, 2.0, 3.0, 4.0],
        (0..7 * 3).map(|_| narrow(random.near(rx(20.0), 1.0))).collect(),
    )
}

#[test]
fn skeletons_and_chains_report_no_memory() {
    built(|| JointOrder::parents_first(&PARENTS));
    built(|| PoseBuffer::new(3, JOINTS));
    let skeleton = built(|| Skeleton::new(&PARENTS, &Transform::IDENTITY));
    let mut options = ChainBuildOptions::default();
    assert_eq!(built(|| Chain::new(&skeleton, 3, 5, &options)).joints(), [3, 4, 5]);
    options.stiffness = &[0.5; 3];
    built(|| Chain::new(&skeleton, 0, 2, &options));
}

#[test]
fn models_and_their_fits_report_no_memory() {
    let (inputs, poses) = examples();
    let (inputs, poses) = (Grid::new(&inputs, 1).unwrap(), Grid::new(&poses, 3).unwrap());
    built(|| JointModels::new(&[JointModel::default(); 20]));
    let models = built(|| JointModels::fit(poses, &Default::default()));
    built(|| JointModels::from_parameters(models.parameters()));
    let space = built(|| BlendSpace::fit(inputs.into(), poses, &Default::default()));
    built(|| BlendSpace::from_parameters(space.parameters()));
    let postures = built(|| Eigenpostures::fit(poses, &Default::default()));
    built(|| Eigenpostures::from_parameters(postures.parameters()));
}

#[test]
fn handles_report_no_memory() {
    let (inputs, poses) = examples();
    let [x, y, z, w] = [0, 1, 2, 3].map(|c| poses.as_ptr().cast::<f32>().wrapping_add(c).cast());
    let (lanes, element) = (1, QK_F32);
    let rotations = qk_quats { x, y, z, w, stride: 16, lanes, element };
    let translations = qk_vec3s { x, y, z, stride: 16, lanes, element };
    let rest = qk_transforms { rotations, translations, scales: Default::default() };
    let frames = qk_quat_grid { row: rotations, outer_stride: 48 };
    let row = qk_floats { value: inputs.as_ptr().cast(), stride: 4, lanes, element };
    let numbers = qk_float_grid { row, outer_stride: 4 };
    let inputs = qk_blend_space_inputs { numbers, number_count: 1, ..Default::default() };
    let (parents, joints) = ([QK_NO_PARENT, 0, 1], [qk_joint_model::default(); 3]);

    /// Fits, and then builds again from the parameters.
    macro_rules! both_ways {
        (|$out:ident| $fit:expr, $parameters:ident, $from_parameters:ident, $destroy:ident) => {{
            let (fitted, mut floats, mut count) = (created(|$out| $fit), null(), 0);
            assert_eq!($parameters(&raw mut floats, &raw mut count, fitted), QK_OK);
            $destroy(created(|out| $from_parameters(count, out, floats, null_mut())));
            $destroy(fitted);
        }};
    }
    // SAFETY: the views describe the examples, and each handle is freed once, after its last use.
    unsafe {
        fail_each(0, QK_ERROR_OUT_OF_MEMORY, || {
            let mut map = [0; 3];
            let status = qk_sort_parents_first(
                3,
                null_mut(),
                map.as_mut_ptr(),
                null_mut(),
                parents.as_ptr(),
                null_mut(),
            );
            if map == [0, 1, 2] { Ok(()) } else { Err(status) }
        });
        let skeleton =
            created(|out| qk_skeleton_create(3, out, parents.as_ptr(), rest, null_mut()));
        qk_chain_destroy(created(|out| qk_chain_create(out, skeleton, 1, 2, null(), null_mut())));
        qk_skeleton_destroy(skeleton);
        qk_joint_models_destroy(created(|out| {
            qk_joint_models_create(3, out, joints.as_ptr(), null_mut())
        }));
        both_ways!(
            |out| qk_joint_models_fit(7, 3, out, frames, null(), null_mut()),
            qk_joint_models_parameters,
            qk_joint_models_from_parameters,
            qk_joint_models_destroy
        );
        both_ways!(
            |out| qk_blend_space_fit(7, 3, out, inputs, frames, null(), null_mut()),
            qk_blend_space_parameters,
            qk_blend_space_from_parameters,
            qk_blend_space_destroy
        );
        both_ways!(
            |out| qk_eigenpostures_fit(7, 3, out, frames, null(), null_mut()),
            qk_eigenpostures_parameters,
            qk_eigenpostures_from_parameters,
            qk_eigenpostures_destroy
        );
    }
}
