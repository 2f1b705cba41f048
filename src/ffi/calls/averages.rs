//! The average of one set, or of a stream.

use crate::ffi::*;
use crate::{Mean, MeanAccumulator};

/// How well the data determines a mean or a fitted rotation. Before the call, set size to the size
/// of this struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mean_info {
    pub size: u32,
    /// How ambiguous the mean is: below 1e-6 if it is unique, 0.5 if two rotations fit equally
    /// well, and 0.75 if all rotations do.
    pub doubt: f32,
    /// 1 - (second eigenvalue / first): near 1 for a tight cluster, and 0 at a tie.
    pub gap: f32,
}

/// How well the data determines an average. Before the call, set size to the size of this struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_average_info {
    pub size: u32,
    /// Near 0 if the average is well determined. Its meaning depends on the method.
    ///
    /// QK_AVERAGE_EIGENVECTOR: 0.5 or more if several rotations fit equally well.
    ///
    /// The normalised sums and the circular means: the fraction of the sum that cancelled, from 0
    /// to 1.
    ///
    /// QK_AVERAGE_SASQUATCH and QK_AVERAGE_MEDIAN: the final residual. If it is above the
    /// tolerance, the iteration reached max_steps before it converged.
    ///
    /// QK_AVERAGE_LOGARITHMIC and QK_AVERAGE_SLIME: always 0.
    pub doubt: f32,
    /// The number of iterations of QK_AVERAGE_SASQUATCH or QK_AVERAGE_MEDIAN. It is 0 for other
    /// methods.
    pub steps: u32,
}

growable!(qk_mean_info, qk_average_info);

/// The running sum of weight * q * q^T over a stream. Zero the struct to start, add rotations with
/// qk_accumulate, and read the mean with qk_accumulated_mean. It is plain data, so it may be
/// copied.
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

/// The weighted eigenvector mean of one set, with w >= 0. The order and the signs of the inputs do
/// not matter. Weights may be negative, and a mean near a half turn needs no special care. Within
/// 2e-6 rad for clustered rotations.
///
/// weights may be omitted, and info NULL. Only the ratios of the weights matter, and a rotation of
/// weight 0 is ignored. It is an error if the set is empty, if a weight or a rotation of nonzero
/// weight is not finite, or if the sum of its weights is not positive.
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
/// omitted. Data that is not finite is an error, unless its weight is 0. The products of float
/// rotations are computed in floats. Double rotations keep their full precision if the library has
/// the feature doubles.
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

/// Adds the sums of other to accumulator, for example to combine the work of several threads.
/// Results are bit-identical only if the data is split and merged in the same way each time.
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
/// A rotation of weight 0 is ignored. It is an error if the set is empty, if a weight or a rotation
/// of nonzero weight is not finite, or (except with QK_AVERAGE_SLIME) if the sum of its weights is
/// not positive.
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

/// The circular mean of plain angles, in -pi..pi, which fails in the same cases as qk_mean. A
/// smoothing of 0 gives the usual circular mean (C-lerp). Other values, from -1 to 1, are added to
/// the mean cosine (SC-lerp), which shifts the result by up to their arcsine. weights may be
/// omitted, and info NULL.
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

/// Negates each rotation whose dot product with the set's qk_mean is negative, and writes that mean
/// to mean_xyzw. It fails in the same cases as qk_mean. weights may be omitted, and info NULL.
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
