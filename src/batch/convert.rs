//! Matrices, Euler angles, and copies between layouts.

use crate::kernel::euler::{self, Axes};
use crate::kernel::matrix;
use crate::run::{copy::copy, elements};
use crate::{EulerOrder, Frame, Input, Kernels, Mat3, Output, Quat, Result, Value, Vec3};

impl Kernels {
    /// The 3x3 matrix that rotates column vectors as `q` does. Each entry is within 3e-7, plus 4
    /// times the error in the length of `q`.
    pub fn to_matrix(self, out: impl Output<Mat3>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Mat3) = (q: Quat) => matrix::to_matrix(q))
    }

    /// Extracts the rotation, with w ≥ 0, from a 3x3 matrix. The matrix may include positive
    /// scales, applied before or after the rotation. The error is within 6e-7 rad for a pure
    /// rotation, half turns included. With scales it is within 4e-6 rad, and the call is slower. A
    /// matrix that shears or has a scale of 0 gives its
    /// [`nearest_rotation`](Self::nearest_rotation).
    ///
    /// A matrix that mirrors (has a negative determinant) gives NaN. Use
    /// [`decompose`](Self::decompose) to keep the mirror as a negative scale.
    pub fn from_matrix(self, out: impl Output<Quat>, m: impl Input<Mat3>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (m: Mat3) => matrix::from_matrix(m))
    }

    /// The rotation nearest to any 3x3 matrix, with w ≥ 0. Within 1e-5 rad for a rotation with a
    /// scale from 1e-4 to 1e4 on each axis, before or after it, and with moderate shear.
    ///
    /// If several rotations are equally near, as for a mirror with uniform scale or a matrix of
    /// rank 1, the result is one of them. A zero matrix gives the identity. To keep a mirror, use
    /// [`decompose`](Self::decompose).
    #[doc(alias("polar", "orthonormalize"))]
    pub fn nearest_rotation(self, out: impl Output<Quat>, m: impl Input<Mat3>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (m: Mat3) => matrix::nearest_rotation(m))
    }

    /// Converts Euler angles to a quaternion. The x, y and z of `angles` are the first, second and
    /// third angle, about the axes that `order` lists. They are intrinsic in the body frame, and
    /// extrinsic in the world frame. The error is within 1e-6 rad for angles up to 100 rad.
    pub fn from_euler(
        self,
        out: impl Output<Quat>,
        angles: impl Input<Vec3>,
        order: EulerOrder,
        frame: Frame,
    ) -> Result<()> {
        let axes = Axes::new(order, frame);
        elements!(self.isa, (out: Quat) = (angles: Vec3; axes: Axes) => euler::from_euler(angles, axes))
    }

    /// The inverse of [`from_euler`](Self::from_euler): converts `q`, which may have any length, to
    /// Euler angles. They rebuild the rotation within 1e-6 rad. That holds at gimbal lock too,
    /// where the third angle is set to 0.
    ///
    /// The first and third angles are in −π..π. The second is in −π/2..π/2, or in 0..π if the order
    /// repeats its first axis. For curves without jumps, use
    /// [`to_euler_track`](Self::to_euler_track).
    pub fn to_euler(
        self,
        angles: impl Output<Vec3>,
        q: impl Input<Quat>,
        order: EulerOrder,
        frame: Frame,
    ) -> Result<()> {
        let axes = Axes::new(order, frame);
        elements!(self.isa, (angles: Vec3) = (q: Quat; axes: Axes) => euler::to_euler(q, axes))
    }

    /// Copies between any two layouts, or fills `out` with one value. It is exact unless it goes
    /// from `f64` to `f32`.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat, Quats, Soa};
    /// let recorded = vec![[1.0f64, 0.0, 0.0, 0.0]; 20];
    /// let mut blocks = Soa::<Quat>::new(20)?;
    /// Kernels::fastest().copy(&mut blocks, Quats::from(&recorded).wxyz())?;
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn copy<T: Value>(self, mut out: impl Output<T>, input: impl Input<T>) -> Result<()> {
        copy(self.isa, out.view_mut(), input.view())
    }
}
