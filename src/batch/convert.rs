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

    /// The rotation of a 3x3 matrix, with w ≥ 0, under any positive scales before or after it. It is
    /// within 6e-7 rad for a rotation alone, half turns included, and within 4e-6 rad with scales,
    /// which take longer. A matrix that shears or has a scale of 0 gives its
    /// [`nearest_rotation`](Self::nearest_rotation).
    ///
    /// A mirror is no rotation, and gives NaN. [`decompose`](Self::decompose) keeps it as a scale.
    pub fn from_matrix(self, out: impl Output<Quat>, m: impl Input<Mat3>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (m: Mat3) => matrix::from_matrix(m))
    }

    /// The rotation nearest to any 3x3 matrix, with w ≥ 0. Within 1e-5 rad for a rotation with a
    /// scale from 1e-4 to 1e4 on each axis, before or after it, and with moderate shear.
    ///
    /// Where several are as near, as for an even mirror or a matrix of rank 1, it is one of them.
    /// Zero gives the identity. To keep a mirror, use [`decompose`](Self::decompose).
    #[doc(alias("polar", "orthonormalize"))]
    pub fn nearest_rotation(self, out: impl Output<Quat>, m: impl Input<Mat3>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (m: Mat3) => matrix::nearest_rotation(m))
    }

    /// The rotation of three Euler angles, listed as `order` lists their axes: intrinsic in the
    /// body frame, extrinsic in the world frame. Within 1e-6 rad for angles up to 100.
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

    /// The inverse of [`from_euler`](Self::from_euler), for any length of `q`. The angles rebuild
    /// it within 1e-6 rad, at gimbal lock too, where the third is 0.
    ///
    /// The first and third are in −π..π. The second is in −π/2..π/2, or in 0..π if the order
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
