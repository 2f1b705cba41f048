//! Eigenpostures.

use super::*;
use crate::model::Eigenpostures;

pub const QK_EIGENPOSTURES_MAX_JOINTS: u32 = 256;

const _: () = assert!(QK_EIGENPOSTURES_MAX_JOINTS as usize == Eigenpostures::MAX_JOINTS);

/// The few ways in which joints move together, so that a pose is a short list of coefficients. It
/// is immutable, so threads can share it.
pub struct qk_eigenpostures(pub(super) Eigenpostures);

/// Options of qk_eigenpostures_fit. The defaults keep every component.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_eigenposture_fit_options {
    pub size: u32,
    /// The most components to keep. There are three for each joint that takes part.
    pub max_components: u32,
    /// If positive, keep the fewest components whose entry of the error curve is at most this.
    pub target_error: f32,
    pub left_out_count: u32,
    /// Joints that take no part, such as a root that turns freely.
    pub left_out: *const usize,
}

growable!(qk_eigenposture_fit_options);

impl Default for qk_eigenposture_fit_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            max_components: 3 * QK_EIGENPOSTURES_MAX_JOINTS,
            target_error: 0.0,
            left_out_count: 0,
            left_out: core::ptr::null(),
        }
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenposture_fit_options_init(
    options: *mut qk_eigenposture_fit_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Fits eigenpostures to two frames or more, in time linear in the frames. error, which may be
/// NULL, names the first frame with a rotation that is not finite, or is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_fit(
    frame_count: usize,
    joint_count: usize,
    out: *mut *mut qk_eigenpostures,
    poses: qk_quat_grid,
    options: *const qk_eigenposture_fit_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let given = read_options(options)?;
            let (max_components, target_error) =
                (given.max_components as usize, given.target_error);
            let left_out = slice(given.left_out, given.left_out_count as usize)?;
            let poses = poses.grid::<Quat>(frame_count, joint_count)?;
            fitted!(
                {
                    let options = crate::model::EigenpostureFitOptions {
                        max_components,
                        target_error,
                        left_out,
                    };
                    Eigenpostures::fit(poses, &options).map(qk_eigenpostures)
                },
                poses,
                max_components,
                target_error,
                left_out
            )
        })
    )
}

/// Rebuilds a model bit for bit from qk_eigenpostures_parameters, with checks. error may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_from_parameters(
    count: usize,
    out: *mut *mut qk_eigenpostures,
    parameters: *const f32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || Eigenpostures::from_parameters(slice(parameters, count)?)
            .map(qk_eigenpostures))
    )
}

/// The floats that describe the model, which last as long as the handle. Later versions read them
/// too. For J joints and K components:
///     4          3, 1, J, K
///     J          1 for a joint that takes part, 0 for one that is left out
///     J x 4      the mean pose
///     J x 3      the average logarithm about it
///     K x J x 3  the components, of unit length, the most important first
///     3J + 1     the error curve
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_parameters(
    out: *mut *const f32,
    out_count: *mut usize,
    postures: *const qk_eigenpostures,
) -> qk_status {
    export!(lend(out, out_count, required(postures)?.0.parameters()))
}

/// Frees a handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_destroy(postures: *mut qk_eigenpostures) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { destroy(postures) }
}

/// The number of joints in a pose; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_joint_count(postures: *const qk_eigenpostures) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(postures) }.map_or(0, |postures| postures.0.joint_count())
}

/// The number of components that were kept; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_component_count(
    postures: *const qk_eigenpostures,
) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(postures) }.map_or(0, |postures| postures.0.component_count())
}

/// Entry k is the root mean square error, in half-angle radians, that k components leave on the
/// fitted frames, for k from 0 to three times the joints. The floats last as long as the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenpostures_error_curve(
    out: *mut *const f32,
    out_count: *mut usize,
    postures: *const qk_eigenpostures,
) -> qk_status {
    export!(lend(out, out_count, required(postures)?.0.error_curve()))
}

/// The coefficients of each pose: out has a column for each component. In this call and the next
/// two, a value that is not finite makes its whole row NaN, unless its joint is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_encode_postures(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    component_count: usize,
    out: qk_float_grid_mut,
    postures: *const qk_eigenpostures,
    poses: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.encode_postures(
        out.grid(pose_count, component_count)?,
        &required(postures)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}

/// The pose for each row of coefficients. A joint that is left out gets its mean.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_decode_postures(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    component_count: usize,
    out: qk_quat_grid_mut,
    postures: *const qk_eigenpostures,
    coefficients: qk_float_grid,
) -> qk_status {
    export!(with(backend)?.decode_postures(
        out.grid(pose_count, joint_count)?,
        &required(postures)?.0,
        coefficients.grid(pose_count, component_count)?
    ))
}

/// Encodes and decodes: the nearest pose that the components can make, with the signs of the input.
/// A joint that is left out is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_project_postures(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    postures: *const qk_eigenpostures,
    poses: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.project_postures(
        out.grid(pose_count, joint_count)?,
        &required(postures)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}
