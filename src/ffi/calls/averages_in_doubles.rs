//! The average or the fit of one set, computed and returned as doubles.
//!
//! The inputs may be floats or doubles. Without the feature doubles, these return
//! QK_ERROR_FEATURE_DISABLED.
#![cfg_attr(not(feature = "doubles"), allow(unused_variables, unused_imports))]

use super::averages::deliver_mean;
use crate::ffi::*;

/// `export!` for a body that needs the feature `doubles`.
macro_rules! export_doubles {
    ($body:expr) => {{
        #[cfg(feature = "doubles")]
        return export!($body);
        #[cfg(not(feature = "doubles"))]
        return QK_ERROR_FEATURE_DISABLED;
    }};
}

/// qk_mean in doubles. Within 1e-12 rad wherever the gap is above 1e-3.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mean_f64(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f64,
    q: qk_quats,
    weights: qk_floats,
    info: *mut qk_mean_info,
) -> qk_status {
    export_doubles!(deliver_mean(out_xyzw, info, || kernels_for(backend)?
        .mean_f64(q.view(count)?, weights.weights(count)?)))
}

/// qk_accumulated_mean in doubles. It has the bound of qk_mean_f64 if the rotations were doubles.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_accumulated_mean_f64(
    backend: qk_backend,
    out_xyzw: *mut f64,
    accumulator: *const qk_mean_accumulator,
    info: *mut qk_mean_info,
) -> qk_status {
    export_doubles!(deliver_mean(out_xyzw, info, || kernels_for(backend)?
        .accumulated_mean_f64(&(*required(accumulator)?).into())))
}

/// qk_average in doubles. Within 1e-12 rad of the method's formula for clustered rotations.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_f64(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f64,
    q: qk_quats,
    weights: qk_floats,
    options: *const qk_average_options,
    info: *mut qk_average_info,
) -> qk_status {
    export_doubles!({
        required(out_xyzw)?;
        let (options, report) = (read_options(options)?.checked(1)?, Report::new(info)?);
        let average =
            kernels_for(backend)?.average_f64(q.view(count)?, weights.weights(count)?, &options)?;
        out_xyzw.cast::<[f64; 4]>().write(average.rotation);
        report.write(qk_average_info { size: 0, doubt: average.doubt, steps: average.steps });
        Ok(())
    })
}

/// qk_average_angle in doubles. Within 1e-14 / (1 - doubt) rad for angles up to 100.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_angle_f64(
    backend: qk_backend,
    count: usize,
    out_angle: *mut f64,
    angles: qk_floats,
    weights: qk_floats,
    smoothing: f32,
    info: *mut qk_average_info,
) -> qk_status {
    export_doubles!({
        required(out_angle)?;
        let report = Report::new(info)?;
        let (kernels, angles) = (kernels_for(backend)?, angles.view(count)?);
        let mean = kernels.average_angle_f64(angles, weights.weights(count)?, smoothing)?;
        out_angle.write(mean.angle);
        report.write(qk_average_info { size: 0, doubt: mean.doubt, steps: 0 });
        Ok(())
    })
}

/// qk_fit_rotation in doubles. Within 1e-12 rad of the answer of an SVD wherever the gap is above
/// 1e-3.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_fit_rotation_f64(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f64,
    from: qk_vec3s,
    to: qk_vec3s,
    weights: qk_floats,
    info: *mut qk_mean_info,
) -> qk_status {
    export_doubles!(deliver_mean(out_xyzw, info, || kernels_for(backend)?.fit_rotation_f64(
        from.view(count)?,
        to.view(count)?,
        weights.weights(count)?
    )))
}
