//! What joint models are built from, and fitted with.
//!
//! The options of the fit are written by hand, because C has them even without the `fit` feature.

use crate::ffi::*;
use crate::model::JointModel;

/// A joint's range of motion and its limit: a Gaussian distribution about a mean rotation, cut off
/// at an ellipsoid and at optional stops on each axis. For a hinge, use qk_joint_model_hinge.
///
/// A rotation q has the tangent y = U^T * log(conj(mean) * q), in half-angle radians, where the
/// columns of U are the axes. Its scaled tangent s is y / deviation on free axes, and 0 on locked
/// ones. It is within the limit if |s| <= radius, y is between the stops of each free axis, and
/// |y| <= play on each locked axis. The deviations, radius, lock threshold, play and high stops may
/// be from 0 to 1e9, and the low stops from -1e9 to 0. Start from qk_joint_model_init.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_joint_model {
    pub size: u32,
    /// The centre of the joint's range, as x, y, z, w. Like the joint's rotation, it is relative to
    /// the parent.
    pub mean: [f32; 4],
    /// The rotation, as x, y, z, w, that takes the x, y and z axes of the joint's own frame to the
    /// three axes of the limit.
    pub axes: [f32; 4],
    /// The standard deviation along each axis, in half-angle radians. A fit puts the largest first.
    pub deviations: [f32; 3],
    /// The size of the limit's ellipsoid, in deviations. About axis k the joint can turn 2 *
    /// radius * deviations[k] rad either way, unless a stop comes first.
    pub radius: f32,
    /// An axis is locked if its deviation is below this. The default is 1e-4.
    pub lock_threshold: f32,
    /// How far the joint may move on a locked axis, in half-angle radians. The default is 1e-4.
    pub play: f32,
    /// The lower stop on each axis: the least allowed tangent, in half-angle radians from the mean.
    /// An axis has no stops if both are 0, which is the default.
    pub low_stops: [f32; 3],
    /// The upper stop on each axis: the greatest allowed tangent, in half-angle radians from the
    /// mean. A fit puts the stops at the extremes of the frames that it was given.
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

growable!(qk_joint_model, qk_joint_fit_options);
