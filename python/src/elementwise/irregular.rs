//! The element-wise functions that need more than one plain call of the library.

use crate::call::kinds::*;
use crate::call::{Call, Fault, Object, invalid};
use crate::choices;
use pyo3::prelude::*;
use quatkern::{Kernels, Transforms, Vec3, View};

/// Declares products. Normalising a product gives what normalising both factors would, in half the time.
macro_rules! products {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[pyfunction]
        #[pyo3(signature = (a, b, *, normalize=true, scalar_first=false, out=None))]
        fn $name<'py>(
            a: &Object<'py>,
            b: &Object<'py>,
            normalize: bool,
            scalar_first: bool,
            out: Option<&Object<'py>>,
        ) -> PyResult<Object<'py>> {
            let mut call = Call::new(a.py(), scalar_first, false);
            let factor = || if normalize { SCALED_ROTATION } else { QUATERNION };
            let (a, b) = (call.input("a", a, factor())?, call.input("b", b, factor())?);
            let out = call.output(QUATERNION, out)?;
            call.run(|run| {
                let (kernels, out) = (Kernels::fastest(), run.view_mut(out)?);
                kernels.$name(out, run.view(a)?, run.view(b)?)?;
                if normalize {
                    kernels.normalize(out, out)?;
                }
                Ok(())
            })
        }
    )*};
}

products! {
    /// The product a * b, which rotates by `b` and then by `a`.
    ///
    /// With `normalize=False` it is Hamilton's product of any quaternions, zero included.
    ///
    /// >>> qk.mul([1, 0, 0, 1], [0, 1, 0, 1]).round(3)
    /// array([0.5, 0.5, 0.5, 0.5])
    /// >>> qk.mul([1, 0, 0, 1], [0, 1, 0, 1], normalize=False)
    /// array([1., 1., 1., 1.])
    mul;

    /// `mul` of the conjugate of `a` with `b`: the rotation `b` as seen from `a`.
    ///
    /// >>> qk.conjugate_mul([1, 0, 0, 1], [0, 1, 0, 1]).round(3)
    /// array([-0.5,  0.5, -0.5,  0.5])
    conjugate_mul;

    /// `mul` of `a` with the conjugate of `b`: the turn that takes `b` to `a`.
    ///
    /// >>> qk.mul_conjugate([1, 0, 0, 1], [0, 1, 0, 1]).round(3)
    /// array([ 0.5, -0.5, -0.5,  0.5])
    mul_conjugate;
}

/// The rotation of a matrix of shape (..., 3, 3) that acts on column vectors, with w >= 0.
///
/// A matrix that is scaled or rounded gives the nearest rotation. One that is zero or a mirror raises
/// ValueError.
///
/// >>> qk.from_matrix([[0, -1, 0], [1, 0, 0], [0, 0, 1]]).round(3)
/// array([0.   , 0.   , 0.707, 0.707])
#[pyfunction]
#[pyo3(signature = (m, *, scalar_first=false, out=None))]
fn from_matrix<'py>(
    m: &Object<'py>,
    scalar_first: bool,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let mut call = Call::new(m.py(), scalar_first, false);
    call.may_fail_late = true;
    let (m, out) = (call.input("m", m, ROTATION_MATRIX)?, call.output(QUATERNION, out)?);
    call.run(|run| {
        let (m, out) = (run.view(m)?, run.view_mut(out)?);
        Kernels::fastest().from_matrix(out, m)?;
        // The library marks a mirror with NaN, as it does a matrix that is not finite.
        let is_mirror = |&index: &usize| {
            out.get(index).is_some_and(|q| q.w.is_nan())
                && m.get(index)
                    .is_some_and(|m| m.columns.as_flattened().iter().all(|x| x.is_finite()))
        };
        (0..run.len()).find(is_mirror).map_or(Ok(()), |index| Err(Fault::Mirror(index)))
    })
}

/// The rotation of Euler angles about the axes that `seq` lists.
///
/// As in scipy, capitals such as "ZYX" are intrinsic, and small letters are extrinsic. `angles` has
/// the shape (..., len(seq)), or is one number for one axis.
///
/// >>> qk.from_euler([90, 0, 90], "ZYX", degrees=True).round(3)
/// array([0.5, 0.5, 0.5, 0.5])
#[pyfunction]
#[pyo3(signature = (angles, seq, *, degrees=false, scalar_first=false, out=None))]
fn from_euler<'py>(
    angles: &Object<'py>,
    seq: &Object<'py>,
    degrees: bool,
    scalar_first: bool,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    // scipy has the two the other way round, so this is the likeliest mistake.
    let seq: &str = seq
        .extract()
        .map_err(|_| invalid("seq must be a string, and comes after the angles".to_owned()))?;
    let ((order, frame), py) = (choices::seq(seq, 1)?, angles.py());
    let angles = match seq.len() {
        3 => angles.clone(),
        count => py.import("quatkern._arrays")?.call_method1("three_angles", (angles, count))?,
    };
    let mut call = Call::new(py, scalar_first, degrees);
    let (angles, out) = (call.input("angles", &angles, ANGLES)?, call.output(QUATERNION, out)?);
    call.run(|run| {
        Ok(Kernels::fastest().from_euler(run.view_mut(out)?, run.view(angles)?, order, frame)?)
    })
}

/// The Euler angles about the three axes that `seq` lists, as in `from_euler`.
///
/// The first and third are within a half turn of 0. The second is within a quarter turn of 0, or from
/// 0 to a half turn if `seq` repeats its first axis. At gimbal lock the third is 0. For curves without
/// jumps, use `to_euler_track`.
///
/// >>> qk.to_euler([1, 2, 3, 4], "ZYX", degrees=True).round(1)
/// array([81.9, 19.5, 45. ])
#[pyfunction]
#[pyo3(signature = (q, seq, *, degrees=false, scalar_first=false, out=None))]
fn to_euler<'py>(
    q: &Object<'py>,
    seq: &str,
    degrees: bool,
    scalar_first: bool,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let ((order, frame), mut call) =
        (choices::seq(seq, 3)?, Call::new(q.py(), scalar_first, degrees));
    let (q, out) = (call.input("q", q, SCALED_ROTATION)?, call.output(ANGLES, out)?);
    call.run(|run| {
        Ok(Kernels::fastest().to_euler(run.view_mut(out)?, run.view(q)?, order, frame)?)
    })
}

/// Scales the points axis by axis, then rotates them, then translates them.
///
/// >>> qk.transform_points([1, 1, 1, 1], [10, 0, 0], [[1, 2, 3]], scale=[2, 2, 2])
/// array([[16.,  2.,  4.]])
#[pyfunction]
#[pyo3(signature = (rotation, translation, points, *, scale=None, scalar_first=false, out=None))]
fn transform_points<'py>(
    rotation: &Object<'py>,
    translation: &Object<'py>,
    points: &Object<'py>,
    scale: Option<&Object<'py>>,
    scalar_first: bool,
    out: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let mut call = Call::new(points.py(), scalar_first, false);
    let rotation = call.input("rotation", rotation, APPLIED_ROTATION)?;
    let translation = call.input("translation", translation, VECTOR)?;
    let scale = scale.map(|scale| call.input("scale", scale, VECTOR)).transpose()?;
    let (points, out) = (call.input("points", points, VECTOR)?, call.output(VECTOR, out)?);
    call.run(|run| {
        let scales = scale.map_or(Ok(View::one(&Vec3::ONE)), |scale| run.view(scale))?;
        let transforms = Transforms {
            rotations: run.view(rotation)?,
            translations: run.view(translation)?,
            scales,
        };
        Ok(Kernels::fastest().transform_points(
            run.view_mut(out)?,
            transforms,
            run.view(points)?,
        )?)
    })
}

/// Splits `q` into `(swing, twist)`, where the twist is about the vector `axis` and comes first.
///
/// `mul(swing, twist)` is `q`. `out` is a pair of arrays.
///
/// >>> swing, twist = qk.swing_twist([1, 1, 1, 1], [0, 0, 1])
/// >>> twist.round(3)
/// array([0.   , 0.   , 0.707, 0.707])
#[pyfunction]
#[pyo3(signature = (q, axis, *, scalar_first=false, out=None))]
fn swing_twist<'py>(
    q: &Object<'py>,
    axis: &Object<'py>,
    scalar_first: bool,
    out: Option<(Object<'py>, Object<'py>)>,
) -> PyResult<Object<'py>> {
    let (mut call, (swing, twist)) = (Call::new(q.py(), scalar_first, false), out.unzip());
    let (q, axis) = (call.input("q", q, ROTATION)?, call.input("axis", axis, VECTOR)?);
    let (swing, twist) =
        (call.output(QUATERNION, swing.as_ref())?, call.output(QUATERNION, twist.as_ref())?);
    call.run(|run| {
        Ok(Kernels::fastest().swing_twist(
            run.view_mut(swing)?,
            run.view_mut(twist)?,
            run.view(q)?,
            run.view(axis)?,
        )?)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::add_functions!(
        module,
        mul,
        conjugate_mul,
        mul_conjugate,
        from_matrix,
        from_euler,
        to_euler
    );
    crate::add_functions!(module, transform_points, swing_twist);
    Ok(())
}
