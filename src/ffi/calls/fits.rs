//! Fitting one set of vectors or points to another.

use super::averages::deliver_mean;
use crate::Fit;
use crate::ffi::*;

/// How well a transform fits, and how well the points determine its rotation. Set size to sizeof
/// before the call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_fit_info {
    pub size: u32,
    /// Below 1e-6 if the rotation is unique. qk_fit_rotation explains it, and the gap.
    pub doubt: f32,
    /// How far the best rotation stands out from the next. It is 0 for points on a line.
    pub gap: f32,
    /// The root of the weighted mean square of the distances that remain.
    pub residual: f32,
}

growable!(qk_fit_info);

/// The rotation R, with w >= 0, that best takes each from[i] to to[i]: it minimises the weighted
/// sum of |to[i] - R from[i]|^2. It is computed in doubles, is never a mirror, and is within 1e-6
/// rad of the answer of an SVD wherever the gap is above 1e-8.
///
/// The doubt is below 1e-6 if the answer is unique. It rises to 0.5 as a turn about one axis comes
/// to fit as well as any other, as for vectors along one line, which get the least turn; and to
/// 0.75 if all rotations tie. Near a line the gap is about twice the square of their width over
/// their length. Noise turns the answer about that line, and the doubt cannot tell it from width.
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

/// The transform that best takes each point from[i] to to[i], by least squares. out has one
/// element. Its rotation is the qk_fit_rotation of the points about their centres, with the same
/// bound and errors, however far off they are.
///
/// The translation makes the centres meet under the rotation and scale as they are stored; far from
/// the origin it needs doubles. QK_FIT_SCALED is an error if out has no scales. weights may be
/// omitted, and info NULL.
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
