//! Enumerations, which cross the boundary as integers.

use crate::{
    AverageMethod, Backend, Ends, ErrorKind, EulerOrder, Frame, Interpolation, Kernels, Result,
    SpeedCorrection, SplineForm, VectorSpace,
};

/// The entry that a C constant stands for; the constants of each type count up from 0.
#[inline(always)]
pub(super) fn choose<T: Copy>(value: u32, choices: &[T]) -> Result<T> {
    choices.get(value as usize).copied().ok_or(ErrorKind::UnknownChoice.into())
}

/// Which instructions to use. All but QK_FASTEST give identical bits on every CPU and target, for
/// one library version, round-to-nearest and the same flush-to-zero mode.
pub type qk_backend = u32;
/// The best that the CPU has, with fused multiply-add.
pub const QK_FASTEST: qk_backend = 0;
/// The quickest of QK_SCALAR, QK_SIMD4 and QK_SIMD8.
pub const QK_REPRODUCIBLE: qk_backend = 1;
pub const QK_SCALAR: qk_backend = 2;
pub const QK_SIMD4: qk_backend = 3;
pub const QK_SIMD8: qk_backend = 4;

#[inline(always)]
pub(super) fn with(backend: qk_backend) -> Result<Kernels> {
    use Backend::*;
    let backend = choose(backend, &[Fastest, Reproducible, Scalar, Simd4, Simd8]);
    Ok(Kernels::new(backend.map_err(|_| ErrorKind::UnknownBackend)?))
}

/// Whose axes a turn is measured in: QK_FRAME_BODY or QK_FRAME_WORLD.
pub type qk_frame = u32;
/// The rotating object's own axes. Intrinsic Euler angles.
pub const QK_FRAME_BODY: qk_frame = 0;
/// The fixed axes of its parent. Extrinsic Euler angles.
pub const QK_FRAME_WORLD: qk_frame = 1;

pub(super) fn frame(value: qk_frame) -> Result<Frame> {
    use Frame::*;
    choose(value, &[Body, World])
}

/// QK_EULER_*: the axes of three angles, as they are listed and applied. QK_EULER_ZYX with
/// angles (a, b, c) is Rz(a)*Ry(b)*Rx(c) in QK_FRAME_BODY, and Rx(c)*Ry(b)*Rz(a) in QK_FRAME_WORLD.
pub type qk_euler_order = u32;
pub const QK_EULER_XYZ: qk_euler_order = 0;
pub const QK_EULER_XZY: qk_euler_order = 1;
pub const QK_EULER_YXZ: qk_euler_order = 2;
pub const QK_EULER_YZX: qk_euler_order = 3;
pub const QK_EULER_ZXY: qk_euler_order = 4;
pub const QK_EULER_ZYX: qk_euler_order = 5;
pub const QK_EULER_XYX: qk_euler_order = 6;
pub const QK_EULER_XZX: qk_euler_order = 7;
pub const QK_EULER_YXY: qk_euler_order = 8;
pub const QK_EULER_YZY: qk_euler_order = 9;
pub const QK_EULER_ZXZ: qk_euler_order = 10;
pub const QK_EULER_ZYZ: qk_euler_order = 11;

pub(super) fn euler_order(value: qk_euler_order) -> Result<EulerOrder> {
    use EulerOrder::*;
    choose(value, &[Xyz, Xzy, Yxz, Yzx, Zxy, Zyx, Xyx, Xzx, Yxy, Yzy, Zxz, Zyz])
}

/// QK_CORRECTION_*: how qk_nlerp_corrected evens out the speed.
pub type qk_speed_correction = u32;
/// Kapoulkine's quintic: within 0.045 degrees of slerp.
pub const QK_CORRECTION_KAPOULKINE: qk_speed_correction = 0;
/// Blow's fitted cubic: within 1.06 degrees, and 0.061 for inputs up to 90 apart.
pub const QK_CORRECTION_BLOW: qk_speed_correction = 1;
/// His mirrored constants: within 2.45 degrees, and 0.040 for inputs up to 90 apart.
pub const QK_CORRECTION_BLOW_MIRRORED: qk_speed_correction = 2;
/// The constants with the smallest worst error: within 0.451 degrees.
pub const QK_CORRECTION_BLOW_MINIMAX: qk_speed_correction = 3;

pub(super) fn speed_correction(value: qk_speed_correction) -> Result<SpeedCorrection> {
    use SpeedCorrection::*;
    choose(value, &[Kapoulkine, Blow, BlowMirrored, BlowMinimax])
}

/// Rows by columns: QK_MAT3, QK_MAT3X4 or QK_MAT4.
pub type qk_matrix_shape = u32;
pub const QK_MAT3: qk_matrix_shape = 0;
/// An affine transform, with the translation as its last column.
pub const QK_MAT3X4: qk_matrix_shape = 1;
pub const QK_MAT4: qk_matrix_shape = 2;

/// QK_AVERAGE_*: a way to average rotations. Weights are divided by their sum, which must be
/// positive, except by slime. Results have w >= 0, except those of plain N-lerp and slime.
pub type qk_average_method = u32;
/// M-lerp, as qk_mean. Order and signs do not matter.
pub const QK_AVERAGE_EIGENVECTOR: qk_average_method = 0;
/// The normalised sum. The signs of the inputs must already agree.
pub const QK_AVERAGE_NLERP: qk_average_method = 1;
/// N-lerp of the inputs flipped to w >= 0.
pub const QK_AVERAGE_NLERP_POSITIVE: qk_average_method = 2;
/// Each input is flipped towards the running sum. Order matters.
pub const QK_AVERAGE_FLERP: qk_average_method = 3;
/// N-lerp of the inputs flipped towards the reference.
pub const QK_AVERAGE_LINEAR: qk_average_method = 4;
/// The mean of the logarithms about the reference.
pub const QK_AVERAGE_LOGARITHMIC: qk_average_method = 5;
/// The same with free weights: all zero gives the reference, and larger ones extrapolate.
pub const QK_AVERAGE_SLIME: qk_average_method = 6;
/// The geodesic mean, by iteration from the reference, or without one from the eigenvector mean.
pub const QK_AVERAGE_SASQUATCH: qk_average_method = 7;
/// C-lerp: the circular means of yaw, pitch and roll. It fails near a pitch of 90 degrees.
pub const QK_AVERAGE_CIRCULAR: qk_average_method = 8;
/// SC-lerp: C-lerp with each angle pulled towards 0.
pub const QK_AVERAGE_SMOOTHED_CIRCULAR: qk_average_method = 9;

pub(super) fn average_method(value: qk_average_method) -> Result<AverageMethod> {
    use AverageMethod::*;
    choose(
        value,
        &[
            Eigenvector,
            Nlerp,
            NlerpPositive,
            Flerp,
            Linear,
            Logarithmic,
            Slime,
            Sasquatch,
            Circular,
            SmoothedCircular,
        ],
    )
}

/// QK_SPLINE_*: how a cubic runs through rotations.
pub type qk_spline_form = u32;
/// The velocity is the true angular velocity, and is continuous at the keys.
pub const QK_SPLINE_EXACT: qk_spline_form = 0;
/// Holden's cheaper form. The curve has corners at keys, and the velocity is not quite its own.
pub const QK_SPLINE_HOLDEN: qk_spline_form = 1;
/// A cubic in the four components, normalised, with its true angular velocity.
pub const QK_SPLINE_RAW: qk_spline_form = 2;

pub(super) fn spline_form(value: qk_spline_form) -> Result<SplineForm> {
    use SplineForm::*;
    choose(value, &[Exact, Holden, Raw])
}

/// How a cubic runs through vectors: QK_SPACE_POSITION or QK_SPACE_SCALE.
pub type qk_vector_space = u32;
/// As they are.
pub const QK_SPACE_POSITION: qk_vector_space = 0;
/// Through the logarithm of each axis, which must be positive. Velocities are its rates.
pub const QK_SPACE_SCALE: qk_vector_space = 1;

pub(super) fn vector_space(value: qk_vector_space) -> Result<VectorSpace> {
    use VectorSpace::*;
    choose(value, &[Position, Scale])
}

/// QK_INTERPOLATION_*: how a track runs from key to key.
pub type qk_interpolation = u32;
/// Each key holds until the next.
pub const QK_INTERPOLATION_STEP: qk_interpolation = 0;
/// At a steady rate, the short way.
pub const QK_INTERPOLATION_LINEAR: qk_interpolation = 1;
/// A cubic whose velocity at each key is estimated from the keys on either side.
pub const QK_INTERPOLATION_CATMULL_ROM: qk_interpolation = 2;
/// A cubic with given velocities at the keys.
pub const QK_INTERPOLATION_HERMITE: qk_interpolation = 3;
/// Shoemake's slerp of slerps. For rotations only, and it gives no velocity.
pub const QK_INTERPOLATION_SQUAD: qk_interpolation = 4;
/// glTF's CUBICSPLINE, with given tangents. No key's sign is changed.
pub const QK_INTERPOLATION_GLTF_CUBIC: qk_interpolation = 5;

pub(super) fn interpolation(value: qk_interpolation) -> Result<Interpolation> {
    use Interpolation::*;
    choose(value, &[Step, Linear, CatmullRom, Hermite, Squad, GltfCubic])
}

/// What a track does before its first key and after its last: QK_ENDS_CLAMP or QK_ENDS_LOOP.
pub type qk_ends = u32;
/// It rests at the nearer end.
pub const QK_ENDS_CLAMP: qk_ends = 0;
/// It repeats. The last key is the first key of the next lap, so it should equal the first.
pub const QK_ENDS_LOOP: qk_ends = 1;

pub(super) fn ends(value: qk_ends) -> Result<Ends> {
    choose(value, &[Ends::Clamp, Ends::Loop])
}
