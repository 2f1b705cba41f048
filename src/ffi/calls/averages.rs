//! The average of one set, or of a stream.

use crate::ffi::*;
use crate::{Mean, MeanAccumulator};

/// How well the data determines a mean or a fitted rotation. Set size to sizeof before the call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mean_info {
    pub size: u32,
    /// Below 1e-6 if the mean is unique; 0.5 if two answers tie, and 0.75 if all rotations do.
    pub doubt: f32,
    /// 1 - (second eigenvalue / first): near 1 for a tight cluster, and 0 at a tie.
    pub gap: f32,
}

/// How well the data determines an average. Set size to sizeof before the call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_average_info {
    pub size: u32,
    /// Near 0 for a well-determined answer. Eigenvector: 0.5 or more at a tie. Sums and circular
    /// means: the share that cancelled. Sasquatch and the median: the residual, which is above the
    /// tolerance if the cap ended it. Logarithmic and slime: 0.
    pub doubt: f32,
    /// The steps that sasquatch or the median took.
    pub steps: u32,
}

growable!(qk_mean_info, qk_average_info);

/// The running sum of weight * q * q^T over a stream. All zero is empty; it may be copied freely.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mean_accumulator {
    /// The upper triangle, row by row.
    pub sums: [f64; 10],
    pub weight: f64,
    pub count: u64,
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

/// Checks both output pointers, then runs `find` and writes its mean and its info to them.
///
/// # Safety
/// `R` is four `F`s. `out_xyzw`, for those four, and `info` keep the [pointer contract](crate::ffi) of outputs.
pub(super) unsafe fn deliver_mean<F, R>(
    out_xyzw: *mut F,
    info: *mut qk_mean_info,
    find: impl FnOnce() -> Result<Mean<R>>,
) -> Result<()> {
    // SAFETY: both pointers are checked first, and by the pointer contract they are writable.
    unsafe {
        required(out_xyzw)?;
        let report = Report::new(info)?;
        let Mean { rotation, doubt, gap } = find()?;
        out_xyzw.cast::<R>().write(rotation);
        report.write(qk_mean_info { size: 0, doubt, gap });
    }
    Ok(())
}

/// The weighted eigenvector mean of one set, with w >= 0. Order and signs do not matter, and
/// half-turn means and negative weights are right. Within 2e-6 rad for clustered rotations.
///
/// weights may be omitted, and info NULL. Only the ratios of the weights matter, and a member of
/// weight 0 is left out. It is an error if the set is empty, if anything else in it is not finite,
/// or if the sum of its weights is not positive.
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
    export!(deliver_mean(out_xyzw, info, || kernels_for(backend)?.find_mean(
        &q.view(count)?,
        &weights.weights(count)?,
        !info.is_null()
    )))
}

/// Adds rotations to an accumulator, which stays accurate beyond 1e8 of them. weights may be
/// omitted. Data that is not finite is an error, unless its weight is 0. Rotations that are floats
/// are multiplied out as floats; with the feature doubles, those that are doubles keep their digits.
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
        kernels_for(backend)?.accumulate(&mut sum, q.view(count)?, weights.weights(count)?)?;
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
    export!(deliver_mean(out_xyzw, info, || kernels_for(backend)?
        .solve_mean(&(*required(accumulator)?).into(), !info.is_null())))
}

/// The weighted average of one set, by any method. weights may be omitted, and info NULL.
///
/// A member of weight 0 is left out. It is an error if the set is empty, if anything else in it is
/// not finite, or (slime aside) if the sum of its weights is not positive.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f32,
    q: qk_quats,
    weights: qk_floats,
    options: *const qk_average_options,
    info: *mut qk_average_info,
) -> qk_status {
    export!({
        required(out_xyzw)?;
        let (options, report) = (read_options(options)?.checked(1)?, Report::new(info)?);
        let average =
            kernels_for(backend)?.average(q.view(count)?, weights.weights(count)?, &options)?;
        out_xyzw.cast::<Quat>().write(average.rotation);
        report.write(qk_average_info { size: 0, doubt: average.doubt, steps: average.steps });
        Ok(())
    })
}

/// The circular mean of plain angles, in -pi..pi, with the errors of qk_mean. A smoothing of 0 is
/// C-lerp; other values, from -1 to 1, are SC-lerp. weights may be omitted, and info NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_angle(
    backend: qk_backend,
    count: usize,
    out_angle: *mut f32,
    angles: qk_floats,
    weights: qk_floats,
    smoothing: f32,
    info: *mut qk_average_info,
) -> qk_status {
    export!({
        required(out_angle)?;
        let report = Report::new(info)?;
        let mean = kernels_for(backend)?.average_angle(
            angles.view(count)?,
            weights.weights(count)?,
            smoothing,
        )?;
        out_angle.write(mean.angle);
        report.write(qk_average_info { size: 0, doubt: mean.doubt, steps: 0 });
        Ok(())
    })
}

/// Flips each rotation onto the hemisphere of the set's qk_mean, which it also gives, with the
/// same errors. weights may be omitted, and info NULL.
/// cbindgen:ptrs-as-arrays=[[mean_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_hemispherize(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    mean_xyzw: *mut f32,
    q: qk_quats,
    weights: qk_floats,
    info: *mut qk_mean_info,
) -> qk_status {
    export!(deliver_mean(mean_xyzw, info, || kernels_for(backend)?.hemispherize(
        out.view(count)?,
        q.view(count)?,
        weights.weights(count)?
    )))
}
