//! Blend spaces.

use super::*;
use crate::model::{BlendSpace, BlendSpaceInputs, BlendSpaceMethod, BlendSpaceOptions};

pub const QK_BLEND_SPACE_MAX_EXAMPLES: u32 = 1024;
/// A rotation counts as 9.
pub const QK_BLEND_SPACE_MAX_DIMENSIONS: u32 = 256;
pub const QK_BLEND_SPACE_MAX_JOINTS: u32 = 4096;

const _: () = assert!(
    QK_BLEND_SPACE_MAX_EXAMPLES as usize == BlendSpace::MAX_EXAMPLES
        && QK_BLEND_SPACE_MAX_DIMENSIONS as usize == BlendSpace::MAX_DIMENSIONS
        && QK_BLEND_SPACE_MAX_JOINTS as usize == BlendSpace::MAX_JOINTS
);

/// How a blend space weighs its examples and blends them.
pub type qk_blend_space_method = u32;
/// A sum of logarithms about each joint's mean, by far the quickest. The weights are free, and fade
/// to 0 away from the examples, which leaves the mean pose. It does not suit a root.
pub const QK_BLEND_SPACE_SLIME: qk_blend_space_method = 0;
/// The geodesic mean, with weights that sum to 1, some of them negative. Away from the examples,
/// the nearest one gradually takes all the weight.
pub const QK_BLEND_SPACE_SASQUATCH: qk_blend_space_method = 1;
/// The same with negative weights set to 0 and the rest scaled to sum to 1, for blending clips.
pub const QK_BLEND_SPACE_CLAMPED_SASQUATCH: qk_blend_space_method = 2;

/// A smooth map from some inputs to a pose, which passes through its examples. It is immutable, so
/// threads can share it.
pub struct qk_blend_space(pub(super) BlendSpace);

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

/// Options of qk_blend_space_poses and qk_blend_space_weights.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_blend_space_options {
    pub size: u32,
    /// The default is QK_BLEND_SPACE_SLIME.
    pub method: qk_blend_space_method,
    /// Sasquatch stops once its step is this short, in half-angle radians. The default is 1e-6.
    pub tolerance: f32,
    /// From 1 to 10000. The default is 32.
    pub max_steps: u32,
}

growable!(qk_blend_space_fit_options, qk_blend_space_options);

impl Default for qk_blend_space_fit_options {
    fn default() -> Self {
        Self { size: size_of::<Self>() as u32, width: 0.0, smoothing: 0.0 }
    }
}

impl Default for qk_blend_space_options {
    fn default() -> Self {
        let BlendSpaceOptions { method, tolerance, max_steps } = BlendSpaceOptions::default();
        Self { size: size_of::<Self>() as u32, method: method as u32, tolerance, max_steps }
    }
}

impl qk_blend_space_options {
    fn checked(self) -> Result<BlendSpaceOptions> {
        use BlendSpaceMethod::*;
        let method = choose(self.method, &[Slime, Sasquatch, ClampedSasquatch])?;
        Ok(BlendSpaceOptions { method, tolerance: self.tolerance, max_steps: self.max_steps })
    }
}

impl qk_blend_space_inputs {
    /// This needs the contract of every export.
    unsafe fn grids<'a>(self, rows: usize) -> Result<BlendSpaceInputs<'a>> {
        let Self { numbers, number_count, rotations, rotation_count } = self;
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

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_fit_options_init(
    options: *mut qk_blend_space_fit_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Fits a blend space to examples: a row of inputs and a row of poses for each.
///
/// Without smoothing, each example comes back within 1e-4 rad; examples that crowd together get
/// narrower Gaussians to that end. Inputs closer than 1e-5 of their whole extent are duplicates,
/// which share one weight equally. error, which may be NULL, names the first example that is not
/// finite, has an input beyond 1e15, or has a zero rotation in its pose.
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
            let (inputs, poses) =
                (inputs.grids(example_count)?, poses.grid::<Quat>(example_count, joint_count)?);
            fitted!(
                BlendSpace::fit(
                    inputs,
                    poses,
                    &crate::model::BlendSpaceFitOptions { width, smoothing }
                )
                .map(qk_blend_space),
                inputs,
                poses,
                width,
                smoothing
            )
        })
    )
}

/// Rebuilds a model bit for bit from qk_blend_space_parameters, with checks. error may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_from_parameters(
    count: usize,
    out: *mut *mut qk_blend_space,
    parameters: *const f32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || BlendSpace::from_parameters(slice(parameters, count)?).map(qk_blend_space))
    )
}

/// The floats that describe the model, which last as long as the handle. Later versions read them
/// too. For E examples, J joints, N numbers and R rotations, with tables row after row:
///     6             2, 1, E, J, N, R
///     (N + 9R) x E  the inputs: the numbers, then each rotation's matrix / sqrt(2), by columns
///     E             the width of each example's Gaussian
///     E x E         what each Gaussian adds to the weight of each example
///     J x 4         the mean pose
///     E x J x 4     the examples' poses
///     E x J x 3     what each Gaussian adds to each joint's logarithm about its mean
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_parameters(
    out: *mut *const f32,
    out_count: *mut usize,
    space: *const qk_blend_space,
) -> qk_status {
    export!(lend(out, out_count, required(space)?.0.parameters()))
}

/// Frees a handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_destroy(space: *mut qk_blend_space) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { destroy(space) }
}

/// The number of examples, duplicates included; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_example_count(space: *const qk_blend_space) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(space) }.map_or(0, |space| space.0.example_count())
}

/// The number of joints in a pose; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_joint_count(space: *const qk_blend_space) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(space) }.map_or(0, |space| space.0.joint_count())
}

/// The numbers among the inputs; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_number_count(space: *const qk_blend_space) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(space) }.map_or(0, |space| space.0.number_count())
}

/// The rotations among the inputs; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_rotation_count(space: *const qk_blend_space) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(space) }.map_or(0, |space| space.0.rotation_count())
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_options_init(
    options: *mut qk_blend_space_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// The pose for each query. A query that is not finite gives a row of NaN.
///
/// residual, which may be omitted, is for each query the largest of sasquatch's last steps: above
/// the tolerance, the cap ended it. Slime gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_poses(
    backend: qk_backend,
    query_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    residual: qk_floats_mut,
    space: *const qk_blend_space,
    queries: qk_blend_space_inputs,
    options: *const qk_blend_space_options,
) -> qk_status {
    export!(with(backend)?.blend_space_poses(
        out.grid(query_count, joint_count)?,
        residual.optional_view(query_count)?,
        &required(space)?.0,
        queries.grids(query_count)?,
        &read_options(options)?.checked()?
    ))
}

/// The weight of each example for each query: out has a row for each query and a column for each
/// example.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_space_weights(
    backend: qk_backend,
    query_count: usize,
    example_count: usize,
    out: qk_float_grid_mut,
    space: *const qk_blend_space,
    queries: qk_blend_space_inputs,
    options: *const qk_blend_space_options,
) -> qk_status {
    export!(with(backend)?.blend_space_weights(
        out.grid(query_count, example_count)?,
        &required(space)?.0,
        queries.grids(query_count)?,
        &read_options(options)?.checked()?
    ))
}
