//! Fitting blend spaces and eigenpostures.
//!
//! The options are written by hand, because C has them even without the `fit` feature.
#![cfg_attr(not(feature = "fit"), allow(unused_variables, unused_imports))]

use crate::ffi::*;
use crate::model::{self, BlendSpaceInputs};

/// The inputs of a blend space, with a row for each example or query. A grid of no columns is
/// ignored.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_blend_space_inputs {
    /// Numeric inputs, such as a speed or the coordinates of a goal, with number_count columns.
    /// Distances are Euclidean, so scale the columns until they matter equally.
    pub numbers: qk_float_grid,
    pub number_count: usize,
    /// Inputs that are rotations, such as an aim, with rotation_count columns. The distance between
    /// two rotations is 2 * sin(angle / 2).
    pub rotations: qk_quat_grid,
    pub rotation_count: usize,
}

impl qk_blend_space_inputs {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `rows`, and for `'a`.
    pub(crate) unsafe fn checked<'a>(&self, rows: usize) -> Result<BlendSpaceInputs<'a>> {
        let Self { numbers, number_count, rotations, rotation_count } = *self;
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(BlendSpaceInputs {
                numbers: (number_count > 0)
                    .then(|| numbers.grid(rows, number_count))
                    .transpose()?,
                rotations: (rotation_count > 0)
                    .then(|| rotations.grid(rows, rotation_count))
                    .transpose()?,
            })
        }
    }
}

/// Options of qk_blend_space_fit.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_blend_space_fit_options {
    pub size: u32,
    /// The standard deviation of each example's Gaussian, in the units of the inputs, from 1e-15 to
    /// 1e15. The default, 0, takes the mean distance from an example to its nearest neighbour.
    pub width: f32,
    /// With the default, 0, the blend space reproduces each example. From 1e-4 to 1e4, the space
    /// passes smoothly near the examples instead; about 0.1 suits recorded frames that disagree.
    pub smoothing: f32,
}

impl Default for qk_blend_space_fit_options {
    fn default() -> Self {
        Self { size: size_of::<Self>() as u32, width: 0.0, smoothing: 0.0 }
    }
}

/// Options of qk_eigenpostures_fit. The defaults keep every component.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_eigenposture_fit_options {
    pub size: u32,
    /// The most components to keep. A full set has three for each joint that is not left out.
    pub max_components: u32,
    /// If positive, keep the fewest components whose entry of the error curve is at most this.
    pub target_error: f32,
    pub left_out_count: u32,
    /// The indices of joints to leave out of the analysis, such as a root that turns freely. There
    /// are left_out_count of them.
    pub left_out: *const usize,
}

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

growable!(qk_blend_space_fit_options, qk_eigenposture_fit_options);

/// Fits a blend space to examples. inputs and poses each have example_count rows, and a row of
/// poses has joint_count rotations. options may be NULL.
///
/// Without smoothing, a query at an example's inputs gives its pose within 1e-4 rad. Examples that
/// are close together get narrower Gaussians so that this holds. Inputs closer than 1e-5 of their
/// whole extent are duplicates, which share one weight equally. error, which may be NULL, names the
/// first example that is not finite, has an input beyond 1e15, or has a zero rotation in its pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_fit(
    example_count: usize,
    joint_count: usize,
    out: *mut *mut qk_blend_space,
    inputs: qk_blend_space_inputs,
    poses: qk_quat_grid,
    options: *const qk_blend_space_fit_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let qk_blend_space_fit_options { width, smoothing, .. } = read_options(options)?;
            let inputs = inputs.checked(example_count)?;
            let poses = poses.grid::<Quat>(example_count, joint_count)?;
            fitted!({
                let options = model::BlendSpaceFitOptions { width, smoothing };
                model::BlendSpace::fit(inputs, poses, &options).map(qk_blend_space)
            })
        })
    )
}

/// Fits eigenpostures to recorded motion. poses has frame_count rows, at least two, of joint_count
/// rotations. The time taken is linear in the frames. options may be NULL. error, which may be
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
            let left_out = slice(given.left_out, given.left_out_count as usize)?;
            let poses = poses.grid::<Quat>(frame_count, joint_count)?;
            fitted!({
                let options = model::EigenpostureFitOptions {
                    max_components: given.max_components as usize,
                    target_error: given.target_error,
                    left_out,
                };
                model::Eigenpostures::fit(poses, &options).map(qk_eigenpostures)
            })
        })
    )
}
