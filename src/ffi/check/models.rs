//! What models are built from, and fitted with.
//!
//! The options of fits are written out, since C has them without the `fit` feature too.

use crate::ffi::*;
use crate::model::{BlendSpaceInputs, JointModel};

/// How one joint turns: a Gaussian about a mean rotation, cut off at its limit.
///
/// A rotation q has the tangent y = U^T * log(conj(mean) * q), in half-angle radians, where the
/// columns of U are the axes. Its scaled tangent s is y / deviation on free axes, and 0 on locked
/// ones. It is within the limit if |s| <= radius, y is between the stops of each free axis, and
/// |y| <= play on each locked axis. The numbers may be from 0 to 1e9, and the low stops from -1e9
/// to 0. Start from qk_joint_model_init.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_joint_model {
    pub size: u32,
    /// xyzw, relative to the parent like the joint's rotation.
    pub mean: [f32; 4],
    /// xyzw: turns x, y and z into the axes, in the joint's own frame.
    pub axes: [f32; 4],
    /// Along each axis, in half-angle radians. A fit puts the largest first.
    pub deviations: [f32; 3],
    /// Along axis k the joint can turn 2 * radius * deviations[k] rad either way, unless a stop
    /// comes first.
    pub radius: f32,
    /// An axis is locked if its deviation is below this. The default is 1e-4.
    pub lock_threshold: f32,
    /// The default is 1e-4.
    pub play: f32,
    /// The least tangent along each axis. An axis whose two stops are both 0, as they are by
    /// default, has none.
    pub low_stops: [f32; 3],
    /// The greatest tangent along each axis. A fit puts the stops at the ends of the frames' range.
    pub high_stops: [f32; 3],
}

impl From<JointModel> for qk_joint_model {
    fn from(model: JointModel) -> Self {
        let JointModel {
            mean,
            axes,
            deviations,
            radius,
            lock_threshold,
            play,
            low_stops,
            high_stops,
        } = model;
        let (size, mean, axes) = (size_of::<Self>() as u32, mean.into(), axes.into());
        Self { size, mean, axes, deviations, radius, lock_threshold, play, low_stops, high_stops }
    }
}

impl From<qk_joint_model> for JointModel {
    fn from(given: qk_joint_model) -> Self {
        let qk_joint_model { lock_threshold, play, low_stops, high_stops, .. } = given;
        let shape = Self::new(given.mean.into(), given.axes.into(), given.deviations, given.radius);
        Self { lock_threshold, play, low_stops, high_stops, ..shape }
    }
}

impl Default for qk_joint_model {
    fn default() -> Self {
        JointModel::default().into()
    }
}

/// Options of qk_joint_models_fit.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_joint_fit_options {
    pub size: u32,
    /// An axis is locked if its deviation is below this. The default is 1e-4; noisy hinges need
    /// more.
    pub lock_threshold: f32,
}

impl Default for qk_joint_fit_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            lock_threshold: JointModel::default().lock_threshold,
        }
    }
}

/// The inputs of a blend space, with a row for each example or query. A grid of no columns is
/// ignored.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_blend_space_inputs {
    /// Distances are Euclidean, so scale the numbers to matter alike.
    pub numbers: qk_float_grid,
    pub number_count: usize,
    /// Rotations an angle apart count as 2 * sin(angle / 2) apart.
    pub rotations: qk_quat_grid,
    pub rotation_count: usize,
}

impl qk_blend_space_inputs {
    pub(crate) unsafe fn checked<'a>(&self, rows: usize) -> Result<BlendSpaceInputs<'a>> {
        let Self { numbers, number_count, rotations, rotation_count } = *self;
        // SAFETY: the caller vouches for the memory.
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
    /// The deviation of each example's Gaussian, from 1e-15 to 1e15. The default, 0, takes the mean
    /// distance from an example to its nearest neighbour.
    pub width: f32,
    /// The default, 0, passes through the examples. From 1e-4 to 1e4, the space passes smoothly
    /// among them instead; about 0.1 suits recorded frames that disagree.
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
    /// The most components to keep. There are three for each joint that takes part.
    pub max_components: u32,
    /// If positive, keep the fewest components whose entry of the error curve is at most this.
    pub target_error: f32,
    pub left_out_count: u32,
    /// Joints that take no part, such as a root that turns freely.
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

growable!(qk_joint_model, qk_joint_fit_options);
growable!(qk_blend_space_fit_options, qk_eigenposture_fit_options);
