//! Algebra, conversions, logarithms and geometry.

use crate::call::kinds::*;
use crate::call::{Call, Object};
use pyo3::prelude::*;

elementwise! {
    /// Negates x, y and z. The length is kept.
    ///
    /// >>> qk.conjugate([1, 2, 3, 4])
    /// array([-1., -2., -3.,  4.])
    fn conjugate(q: QUATERNION) [scalar_first] -> QUATERNION;

    /// The rotation that undoes `q`.
    ///
    /// >>> qk.inverse([1, 1, 1, 1])
    /// array([-0.5, -0.5, -0.5,  0.5])
    fn inverse(q: ROTATION) [scalar_first] -> QUATERNION;

    /// The dot product of the four components, as they are given.
    ///
    /// >>> float(qk.dot([1, 2, 3, 4], [0, 0, 1, 1]))
    /// 7.0
    fn dot(a: QUATERNION, b: QUATERNION) [scalar_first] -> NUMBER;

    /// Scales to unit length, from any finite length but zero.
    ///
    /// >>> qk.normalize([0, 0, 3, 4])
    /// array([0. , 0. , 0.6, 0.8])
    fn normalize(q: SCALED_ROTATION) [scalar_first] -> QUATERNION;

    /// Blow's one-step normaliser, for a length that has drifted only a little from 1.
    ///
    /// >>> qk.normalize_near_unit([0, 0, 0, 1.001]).round(4)
    /// array([0., 0., 0., 1.])
    fn normalize_near_unit(q: QUATERNION) [scalar_first] -> QUATERNION;

    /// Blow's refined normaliser. It is within 5e-4 of unit length for squared lengths from 0.5 to 1.
    ///
    /// >>> qk.normalize_blow([0, 0, 0, 0.8]).round(2)
    /// array([0., 0., 0., 1.])
    fn normalize_blow(q: QUATERNION) [scalar_first] -> QUATERNION;

    /// Rotates the vector `v` by `q`.
    ///
    /// >>> qk.rotate([1, 1, 1, 1], [[1, 2, 3], [4, 5, 6]])
    /// array([[3., 1., 2.],
    ///        [6., 4., 5.]])
    fn rotate(q: APPLIED_ROTATION, v: VECTOR) [scalar_first] -> VECTOR;

    /// Negates `q` where its real part is negative, which keeps the rotation and the length.
    ///
    /// >>> qk.make_positive([1, 2, 3, -4])
    /// array([-1., -2., -3.,  4.])
    fn make_positive(q: QUATERNION) [scalar_first] -> QUATERNION;

    /// Negates `q` where its dot product with `reference` is negative. The length is kept.
    ///
    /// >>> qk.align([1, 2, 3, 4], [0, 0, 0, -1])
    /// array([-1., -2., -3., -4.])
    fn align(q: QUATERNION, reference: QUATERNION) [scalar_first] -> QUATERNION;

    /// The matrix, of shape (..., 3, 3), that rotates column vectors as `q` does.
    ///
    /// >>> qk.to_matrix([1, 1, 1, 1])
    /// array([[0., 0., 1.],
    ///        [1., 0., 0.],
    ///        [0., 1., 0.]])
    fn to_matrix(q: APPLIED_ROTATION) [scalar_first] -> MATRIX;

    /// The rotation nearest to any 3x3 matrix, a mirror included, with w >= 0.
    ///
    /// >>> qk.nearest_rotation([[0, -2, 0], [3, 0, 0], [0, 0, 1]]).round(3)
    /// array([0.   , 0.   , 0.707, 0.707])
    fn nearest_rotation(m: MATRIX) [scalar_first] -> QUATERNION;

    /// The rotation by the length of `v` about its direction.
    ///
    /// >>> qk.from_rotation_vector([0, 0, 90], degrees=True).round(3)
    /// array([0.   , 0.   , 0.707, 0.707])
    fn from_rotation_vector(v: ANGLES) [degrees, scalar_first] -> QUATERNION;

    /// The axis of `q` times its angle, which is at most a half turn.
    ///
    /// >>> qk.to_rotation_vector([0, 0, 1, 1], degrees=True).round(3)
    /// array([ 0.,  0., 90.])
    fn to_rotation_vector(q: SCALED_ROTATION) [degrees, scalar_first] -> ANGLES;

    /// sin(x)/x, and 1 at 0. Unlike `numpy.sinc`, it does not multiply `x` by pi.
    ///
    /// >>> qk.sinc([0, 1]).round(3)
    /// array([1.   , 0.841])
    fn sinc(x: NUMBER) [] -> NUMBER;

    /// The rotation by twice the length of the vector `half_angle` about its direction.
    ///
    /// >>> qk.exp([0, 0, np.pi / 4]).round(3)
    /// array([0.   , 0.   , 0.707, 0.707])
    fn exp(half_angle: VECTOR) [scalar_first] -> QUATERNION;

    /// The half-angle vector of `q`: the inverse of `exp`. It depends on the sign of `q`.
    ///
    /// >>> qk.log([0, 0, 1, 1]).round(3)
    /// array([0.   , 0.   , 0.785])
    fn log(q: SCALED_ROTATION) [scalar_first] -> VECTOR;

    /// The half-angle vector of the short way from `a` to `b`, in the frame of `a`.
    ///
    /// >>> qk.log_between([0, 0, 0, 1], [1, 1, 1, 1]).round(3)
    /// array([0.605, 0.605, 0.605])
    fn log_between(a: ROTATION, b: ROTATION) [scalar_first] -> VECTOR;

    /// The rotation `q` with its angle, taken the short way, multiplied by `exponent`.
    ///
    /// >>> qk.pow([0, 0, 1, 1], 0.5).round(3)
    /// array([0.   , 0.   , 0.383, 0.924])
    fn pow(q: SCALED_ROTATION, exponent: NUMBER) [scalar_first] -> QUATERNION;

    /// The steady angular velocity that takes `a` the short way to `b` in `duration`.
    ///
    /// `frame` is "body", as a gyroscope measures, or "world". A lost key, which is four zeros or is
    /// not finite, gives NaN. A duration of 0 gives zero.
    ///
    /// >>> track = qk.from_euler([[0], [10], [30]], "z", degrees=True)
    /// >>> qk.angular_velocity(track[:-1], track[1:], 0.5, degrees=True)[:, 2].round(3)
    /// array([20., 40.])
    fn angular_velocity(a: QUATERNION, b: QUATERNION, duration: NUMBER; frame = "body")
        [degrees, scalar_first] -> ANGLES;

    /// Turns `q` at a steady angular `velocity` for `duration`. For a log, use `integrate_track`.
    ///
    /// >>> qk.integrate([0, 0, 0, 1], [0, 0, 45], 2, degrees=True).round(3)
    /// array([0.   , 0.   , 0.707, 0.707])
    fn integrate(q: ROTATION, velocity: ANGLES, duration: NUMBER; frame = "body")
        [degrees, scalar_first] -> QUATERNION;

    /// The first-order form of `integrate`. For a step of angle x it turns by 2 * atan(x / 2).
    ///
    /// >>> qk.integrate_cheap([0, 0, 0, 1], [0, 0, 1], 0.1).round(3)
    /// array([0.   , 0.   , 0.05 , 0.999])
    fn integrate_cheap(q: ROTATION, velocity: ANGLES, duration: NUMBER; frame = "body")
        [degrees, scalar_first] -> QUATERNION;

    /// The angle of the rotation from `a` to `b`, which is at most a half turn.
    ///
    /// >>> float(qk.angle_between([0, 0, 0, 1], [1, 1, 1, 1], degrees=True).round(3))
    /// 120.0
    fn angle_between(a: ROTATION, b: ROTATION) [degrees, scalar_first] -> ANGLE;

    /// The Frobenius distance between the matrices of two rotations.
    ///
    /// >>> float(qk.chordal_distance([0, 0, 0, 1], [0, 0, 1, 1]).round(3))
    /// 2.0
    fn chordal_distance(a: ROTATION, b: ROTATION) [scalar_first] -> NUMBER;

    /// The sine of half the angle from `a` to `b`. `mean` minimises the sum of its squares.
    ///
    /// >>> float(qk.sine_distance([0, 0, 0, 1], [0, 0, 1, 1]).round(3))
    /// 0.707
    fn sine_distance(a: ROTATION, b: ROTATION) [scalar_first] -> NUMBER;

    /// The shortest rotation that turns the direction of `source` to that of `target`.
    ///
    /// A zero vector gives the identity, and opposite ones a half turn about some perpendicular axis.
    ///
    /// >>> qk.rotation_between([1, 0, 0], [0, 5, 0]).round(3)
    /// array([0.   , 0.   , 0.707, 0.707])
    fn rotation_between(source: VECTOR, target: VECTOR) [scalar_first] -> QUATERNION;

    /// Turns `a` the short way towards `b`, by at most `max_angle`.
    ///
    /// >>> qk.rotate_towards([0, 0, 0, 1], [0, 0, 1, 1], 60, degrees=True).round(3)
    /// array([0.   , 0.   , 0.5  , 0.866])
    fn rotate_towards(a: ROTATION, b: ROTATION, max_angle: ANGLE) [degrees, scalar_first] -> QUATERNION;

    /// `sums` plus `weights` times the outer product of `q` with itself, for `eigenvector`.
    ///
    /// The matrices have the shape (..., 4, 4), and are in the order x, y, z, w whatever `scalar_first`.
    ///
    /// >>> qk.add_outer_product(np.zeros((4, 4)), [0, 0, 3, 4], 25)[2:, 2:].round(3)
    /// array([[ 9., 12.],
    ///        [12., 16.]])
    fn add_outer_product(sums: SYMMETRIC, q: ROTATION, weights: NUMBER) [scalar_first] -> SYMMETRIC;

    /// The unit eigenvector, with w >= 0, of the largest eigenvalue of a symmetric 4x4 matrix.
    ///
    /// The matrix is in the order x, y, z, w, and only its upper triangle is read. The doubt is near 0
    /// if the answer is unique, and 0.5 or more at a tie.
    ///
    /// >>> qk.eigenvector(np.diag([1, 2, 3, 4])).round(3)
    /// array([0., 0., 0., 1.])
    fn eigenvector(matrices: SYMMETRIC) [scalar_first] -> QUATERNION, NUMBER if return_doubt
        => &Default::default();

    /// `eigenvector` by power iteration from `start`. The residual is the length of the last step.
    ///
    /// >>> qk.power_iteration(np.diag([1, 2, 3, 9]), [1, 1, 1, 1]).round(3)
    /// array([0., 0., 0., 1.])
    fn power_iteration(matrices: SYMMETRIC, start: ROTATION) [scalar_first]
        -> QUATERNION, NUMBER if return_residual => &Default::default();
}
