//! The eigenvector mean and its parts.

use super::*;
use crate::{Mean, MeanAccumulator, PowerOptions, SquaringOptions};

/// How well the data determines a mean. Set size to sizeof before the call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mean_info {
    pub size: u32,
    /// Below 1e-6 if the mean is unique; 0.5 if two answers tie, and 0.75 if all rotations do.
    pub doubt: f32,
    /// 1 - (second eigenvalue / first): near 1 for a tight cluster, and 0 at a tie.
    pub gap: f32,
}

/// The running sum of weight * q * q^T over a stream. All zero is empty; it may be copied freely.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mean_accumulator {
    /// The upper triangle, row by row.
    pub sums: [f64; 10],
    pub weight: f64,
    pub count: u64,
}

/// Options of qk_eigenvector.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_squaring_options {
    pub size: u32,
    /// From 1 to 64. The default, 16, resolves relative gaps down to about 2e-4.
    pub max_squarings: u32,
}

/// Options of qk_power_iteration.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_power_options {
    pub size: u32,
    /// From 1 to 10000. The default is 64.
    pub max_steps: u32,
    /// An element stops once a step moves it no further than this. The default is 1e-6.
    pub tolerance: f32,
}

growable!(qk_mean_info, qk_squaring_options, qk_power_options);

impl Default for qk_squaring_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            max_squarings: SquaringOptions::default().max_squarings,
        }
    }
}

impl Default for qk_power_options {
    fn default() -> Self {
        let PowerOptions { max_steps, tolerance } = PowerOptions::default();
        Self { size: size_of::<Self>() as u32, max_steps, tolerance }
    }
}

impl From<qk_mean_accumulator> for MeanAccumulator {
    fn from(qk_mean_accumulator { sums, weight, count }: qk_mean_accumulator) -> Self {
        Self { sums, weight, count }
    }
}

impl From<MeanAccumulator> for qk_mean_accumulator {
    fn from(MeanAccumulator { sums, weight, count }: MeanAccumulator) -> Self {
        Self { sums, weight, count }
    }
}

/// Checks both outputs, then fills them from `find`. This needs the contract of every export.
pub(super) unsafe fn deliver_mean(
    out_xyzw: *mut f32,
    info: *mut qk_mean_info,
    find: impl FnOnce() -> Result<Mean>,
) -> Result<()> {
    // SAFETY: the caller vouches for both pointers.
    unsafe {
        required(out_xyzw)?;
        let report = Report::new(info)?;
        let Mean { rotation, doubt, gap } = find()?;
        out_xyzw.cast::<Quat>().write(rotation);
        report.write(qk_mean_info { size: 0, doubt, gap });
    }
    Ok(())
}

/// The weighted eigenvector mean of one set, with w >= 0. Order and signs do not matter, and
/// half-turn means and negative weights are right. Within 2e-6 rad for clustered rotations.
///
/// weights may be omitted, and info NULL. It is an error if the set is empty, holds anything that
/// is not finite, or has weights whose sum is not positive.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mean(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f32,
    q: qk_quats,
    weights: qk_floats,
    info: *mut qk_mean_info,
) -> qk_status {
    export!(deliver_mean(out_xyzw, info, || with(backend)?
        .mean(q.view(count)?, weights.weights(count)?)))
}

/// Adds rotations to an accumulator, which stays accurate beyond 1e8 of them. weights may be
/// omitted. Data that is not finite is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_accumulate(
    backend: qk_backend,
    count: usize,
    accumulator: *mut qk_mean_accumulator,
    q: qk_quats,
    weights: qk_floats,
) -> qk_status {
    export!({
        let mut sum = (*required(accumulator)?).into();
        with(backend)?.accumulate(&mut sum, q.view(count)?, weights.weights(count)?)?;
        accumulator.write(sum.into());
        Ok(())
    })
}

/// Adds what other has gathered. Identical bits need the same partition and order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mean_accumulator_merge(
    accumulator: *mut qk_mean_accumulator,
    other: *const qk_mean_accumulator,
) -> qk_status {
    export!({
        let mut sum = MeanAccumulator::from(*required(accumulator)?);
        sum.merge(&(*required(other)?).into());
        accumulator.write(sum.into());
        Ok(())
    })
}

/// The qk_mean of all that an accumulator has gathered, with the same errors.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_accumulated_mean(
    backend: qk_backend,
    out_xyzw: *mut f32,
    accumulator: *const qk_mean_accumulator,
    info: *mut qk_mean_info,
) -> qk_status {
    export!(deliver_mean(out_xyzw, info, || with(backend)?
        .accumulated_mean(&(*required(accumulator)?).into())))
}

/// The qk_mean of each joint over pose_count poses, which are the rows of both grids.
///
/// doubt (see qk_mean_info) and weights may be omitted. A joint whose set qk_mean would refuse
/// gets NaN, and the others are unaffected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mean_poses(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quats_mut,
    doubt: qk_floats_mut,
    poses: qk_quat_grid,
    weights: qk_float_grid,
) -> qk_status {
    export!(with(backend)?.mean_poses(
        out.view(joint_count)?,
        doubt.optional_view(joint_count)?,
        poses.grid(pose_count, joint_count)?,
        weights.weights(pose_count, joint_count)?,
    ))
}

/// sums + weight * q * q^T, on 4x4 matrices: one running sum per element, for qk_eigenvector.
///
/// Only the upper triangle of sums is read, and out may be the same memory. weights may be
/// omitted. The sums are floats, so beyond some thousands of terms use qk_accumulate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_add_outer_product(
    backend: qk_backend,
    count: usize,
    out: qk_matrices_mut,
    sums: qk_matrices,
    q: qk_quats,
    weights: qk_floats,
) -> qk_status {
    export!(with(backend)?.add_outer_product(
        out.view(count)?,
        sums.view(count)?,
        q.view(count)?,
        weights.weights(count)?
    ))
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_squaring_options_init(
    options: *mut qk_squaring_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// The unit eigenvector, with w >= 0, of the largest eigenvalue of each symmetric 4x4 matrix, by
/// repeated squaring. Only the upper triangle is read, and eigenvalues may be negative.
///
/// doubt (see qk_mean_info) may be omitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_eigenvector(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    doubt: qk_floats_mut,
    matrices: qk_matrices,
    options: *const qk_squaring_options,
) -> qk_status {
    export!({
        let options = SquaringOptions { max_squarings: read_options(options)?.max_squarings };
        with(backend)?.eigenvector(
            out.view(count)?,
            doubt.optional_view(count)?,
            matrices.view(count)?,
            &options,
        )
    })
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_power_options_init(
    options: *mut qk_power_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// The same eigenvector by classic power iteration from start, such as last frame's answer.
///
/// residual, which may be omitted, is the length of the last step: above the tolerance, the cap
/// ended the search. A start that settles on a lesser eigenvector is noticed and corrected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_power_iteration(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    residual: qk_floats_mut,
    matrices: qk_matrices,
    start: qk_quats,
    options: *const qk_power_options,
) -> qk_status {
    export!({
        let qk_power_options { max_steps, tolerance, .. } = read_options(options)?;
        with(backend)?.power_iteration(
            out.view(count)?,
            residual.optional_view(count)?,
            matrices.view(count)?,
            start.view(count)?,
            &PowerOptions { max_steps, tolerance },
        )
    })
}
