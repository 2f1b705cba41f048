//! Logarithms, exponentials and angular velocity.

use crate::kernel::curve::nan_if_zero;
use crate::kernel::exponential;
use crate::run::elements;
use crate::{Frame, Input, Kernels, Output, Quat, Result, Vec3, math};

impl Kernels {
    /// sin(x)/x, and 1 at 0. Within 2.5e-7 for every finite `x`.
    pub fn sinc(self, out: impl Output<f32>, x: impl Input<f32>) -> Result<()> {
        elements!(self.isa, (out: f32) = (x: f32) => math::sinc(x))
    }

    /// The quaternion exponential: the rotation about the direction of `half_angle`, by twice its
    /// length.
    ///
    /// The error is within 5e-7 rad for vectors up to π/2 long. For longer ones it is within 6e-7
    /// times their length, and the call is slower. Every finite vector gives a unit quaternion.
    #[inline(always)]
    pub fn exp(self, out: impl Output<Quat>, half_angle: impl Input<Vec3>) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (half_angle: Vec3) => exponential::exp(half_angle))
    }

    /// The quaternion logarithm: the axis of `q` times half its angle, which is up to π long. It is
    /// the inverse of [`exp`](Self::exp). The relative error is within 5e-7.
    ///
    /// The sign of `q` matters: w < 0 gives the long way round. Its length is ignored. log(−1) is
    /// (π, 0, 0) and log(0) is zero.
    #[inline(always)]
    pub fn log(self, out: impl Output<Vec3>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, [each_layout, in_pairs] (out: Vec3) = (q: Quat) => exponential::log(q))
    }

    /// The shortest rotation from `a` to `b`, as its axis in the frame of `a` times half its angle.
    /// This is the logarithm of a*·b after flipping that to w ≥ 0. The error is within 6e-7.
    pub fn log_between(
        self,
        out: impl Output<Vec3>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: Vec3) = (a: Quat, b: Quat) => exponential::log_between(a, b))
    }

    /// Multiplies the angle of `q`, taken the short way round, by `exponent`, and keeps its axis.
    /// The error is within 1e-6·(1 + |exponent|) rad. The length of `q` is ignored.
    pub fn pow(
        self,
        out: impl Output<Quat>,
        q: impl Input<Quat>,
        exponent: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat, exponent: f32) => exponential::pow(q, exponent))
    }

    /// Converts a rotation vector (axis times angle) to a quaternion. This is [`exp`](Self::exp) of
    /// half of `v`, with the same bounds.
    pub fn from_rotation_vector(self, out: impl Output<Quat>, v: impl Input<Vec3>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (v: Vec3) => exponential::from_rotation_vector(v))
    }

    /// Converts `q` to a rotation vector: its axis times its angle. The angle is taken the short
    /// way round, so it is at most π. The relative error is within 5e-7. The length of `q` is
    /// ignored.
    pub fn to_rotation_vector(self, out: impl Output<Vec3>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, (out: Vec3) = (q: Quat) => exponential::to_rotation_vector(q))
    }

    /// The steady angular velocity, in radians per unit of time, that takes `a` the short way to
    /// `b` in `duration`. A duration of 0 gives zero. If `a` or `b` is four zeros or holds a NaN,
    /// as a dropped sample does, the result is NaN.
    ///
    /// The relative error is within 1e-6, however small the turn, if `a` and `b` have the same
    /// length.
    pub fn angular_velocity(
        self,
        out: impl Output<Vec3>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        duration: impl Input<f32>,
        frame: Frame,
    ) -> Result<()> {
        elements!(self.isa, (out: Vec3) = (a: Quat, b: Quat, duration: f32; frame: Frame) => {
            exponential::angular_velocity(nan_if_zero(a), nan_if_zero(b), duration, frame)
        })
    }

    /// Turns `q` at a steady angular `velocity` for `duration`, and normalises it so that repeated
    /// steps do not drift in length. Within 1e-6 rad for steps up to a half turn.
    ///
    /// In floats, a step below about 1e-7 rad may not move `q` at all, and each larger step can
    /// lose that much to rounding. So at 1 kHz a rotation stalls at 2e-5 rad/s, and an hour at the
    /// Earth's rate of turn ends up degrees off. Use doubles for such slow turns. For a whole log,
    /// use [`integrate_track`](Self::integrate_track).
    pub fn integrate(
        self,
        out: impl Output<Quat>,
        q: impl Input<Quat>,
        velocity: impl Input<Vec3>,
        duration: impl Input<f32>,
        frame: Frame,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat, velocity: Vec3, duration: f32; frame: Frame) => {
            exponential::integrate(q, velocity, duration, frame)
        })
    }

    /// A cheaper, first-order form of [`integrate`](Self::integrate). A step that should turn by
    /// the angle x turns by 2·atan(x/2), within 1e-6 rad. That falls short by about x³/12.
    pub fn integrate_cheap(
        self,
        out: impl Output<Quat>,
        q: impl Input<Quat>,
        velocity: impl Input<Vec3>,
        duration: impl Input<f32>,
        frame: Frame,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat, velocity: Vec3, duration: f32; frame: Frame) => {
            exponential::integrate_cheap(q, velocity, duration, frame)
        })
    }
}
