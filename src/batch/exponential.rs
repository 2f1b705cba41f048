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

    /// The rotation by twice the length of `half_angle` about its direction.
    ///
    /// Within 5e-7 rad up to a length of π/2, and within 6e-7 times the length beyond, where it is
    /// slower. Every finite vector gives a unit quaternion.
    #[inline(always)]
    pub fn exp(self, out: impl Output<Quat>, half_angle: impl Input<Vec3>) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Quat) = (half_angle: Vec3) => exponential::exp(half_angle))
    }

    /// The half-angle vector of `q`, up to π long; the inverse of [`exp`](Self::exp). Within 5e-7
    /// relative.
    ///
    /// It keeps the sign of `q` and ignores its length. log(−1) is (π, 0, 0) and log(0) is zero.
    #[inline(always)]
    pub fn log(self, out: impl Output<Vec3>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, [each_layout, in_pairs] (out: Vec3) = (q: Quat) => exponential::log(q))
    }

    /// The half-angle vector of the short way from `a` to `b`, in the frame of `a`: the logarithm
    /// of a*·b flipped to w ≥ 0. Within 6e-7.
    pub fn log_between(
        self,
        out: impl Output<Vec3>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: Vec3) = (a: Quat, b: Quat) => exponential::log_between(a, b))
    }

    /// The rotation of `q` with its angle, taken the short way, multiplied by `exponent`. Within
    /// 1e-6·(1 + |exponent|) rad. The length of `q` is ignored.
    pub fn pow(
        self,
        out: impl Output<Quat>,
        q: impl Input<Quat>,
        exponent: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (q: Quat, exponent: f32) => exponential::pow(q, exponent))
    }

    /// The rotation by the length of `v` about its direction. This is [`exp`](Self::exp) of half of
    /// `v`, with the same bounds.
    pub fn from_rotation_vector(self, out: impl Output<Quat>, v: impl Input<Vec3>) -> Result<()> {
        elements!(self.isa, (out: Quat) = (v: Vec3) => exponential::from_rotation_vector(v))
    }

    /// The axis times the angle of `q`, taken the short way, so up to π long. Within 5e-7 relative.
    /// The length of `q` is ignored.
    pub fn to_rotation_vector(self, out: impl Output<Vec3>, q: impl Input<Quat>) -> Result<()> {
        elements!(self.isa, (out: Vec3) = (q: Quat) => exponential::to_rotation_vector(q))
    }

    /// The steady angular velocity, in radians per unit of time, that takes `a` the short way to
    /// `b` in `duration`. A duration of 0 gives zero. A key that a log has lost, as four zeros or
    /// a NaN, gives NaN.
    ///
    /// Within 1e-6 relative, however small the turn, if the lengths are equal.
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
    /// In floats, a step below about 1e-7 rad may not move `q` at all, and longer ones can lose that
    /// much each. At 1 kHz it stalls at 2e-5 rad/s, and an hour at the Earth's rate ends degrees off.
    /// Doubles keep such turns. For a whole log, use [`integrate_track`](Self::integrate_track).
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

    /// The first-order form of [`integrate`](Self::integrate). For a step of angle x it turns by
    /// 2·atan(x/2), within 1e-6 rad, which is about x·x·x/12 too little.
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
