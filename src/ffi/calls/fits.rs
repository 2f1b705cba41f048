//! Fitting one set of vectors or points to another.

use super::averages::deliver_mean;
use crate::Fit;
use crate::ffi::*;

/// How well a transform fits, and how well the points determine its rotation. Before the call, set
/// size to the size of this struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_fit_info {
    pub size: u32,
    /// Below 1e-6 if the best rotation is unique, 0.5 if it is free to turn about one axis, and
    /// 0.75 if all rotations fit equally well.
    pub doubt: f32,
    /// How firmly the points fix the rotation: 0 for points on a line, up to 1 for well-spread
    /// points.
    pub gap: f32,
    /// The weighted root-mean-square distance between the fitted points and their targets.
    pub residual: f32,
}

growable!(qk_fit_info);

/// The rotation R, with w >= 0, that best takes each from[i] to to[i]: it minimises the weighted
/// sum of |to[i] - R from[i]|^2. It is computed in doubles, is never a mirror, and is within 1e-6
/// rad of the answer of an SVD wherever the gap is above 1e-8.
///
/// info->doubt is below 1e-6 if the answer is unique. It rises to 0.5 when the rotation is free to
/// turn about one axis, as for vectors along one line, which get the smallest such rotation. It is
/// 0.75 if all rotations fit equally well. For vectors near a line, info->gap is about 2 * (width /
/// length)^2. Noise in the data turns the answer about that line, and doubt cannot tell noise from
/// real width.
///
/// weights may be omitted, and info NULL. A pair of weight 0 is left out, whatever it holds. The
/// errors are those of qk_mean.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_fit_rotation(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f32,
    from: qk_vec3s,
    to: qk_vec3s,
    weights: qk_floats,
    info: *mut qk_mean_info,
) -> qk_status {
    export!(deliver_mean(out_xyzw, info, || kernels_for(backend)?.fit_rotation(
        from.view(count)?,
        to.view(count)?,
        weights.weights(count)?
    )))
}

/// The transform that best maps each point from[i] to to[i], by least squares. out has one element.
/// Its rotation is the qk_fit_rotation of the points about their centres, with the same bound and
/// errors, however far the points are from the origin.
///
/// The translation maps the centre of from onto that of to, allowing for the rounding of the stored
/// rotation and scale. Far from the origin, make out doubles. QK_FIT_SCALED is an error if out has
/// no scales. weights may be omitted, and info NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_fit_transform(
    backend: qk_backend,
    count: usize,
    out: qk_transforms_mut,
    from: qk_vec3s,
    to: qk_vec3s,
    weights: qk_floats,
    kind: qk_fit_kind,
    info: *mut qk_fit_info,
) -> qk_status {
    export!({
        let report = Report::new(info)?;
        let Fit { doubt, gap, residual } = kernels_for(backend)?.fit_transform(
            out.view(1)?,
            from.view(count)?,
            to.view(count)?,
            weights.weights(count)?,
            choice(kind)?,
        )?;
        report.write(qk_fit_info { size: 0, doubt, gap, residual });
        Ok(())
    })
}
