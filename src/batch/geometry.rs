//! Angles, distances, arcs and splits.

use crate::kernel::geometry;
use crate::run::elements;
use crate::{Input, Kernels, Output, Quat, Result, Vec3};

impl Kernels {
    /// The angle of the rotation from `a` to `b`, in 0..π: the geodesic distance. Within 8e-7 rad,
    /// and within 1e-6 relative for angles down to 1e-9 rad if `a` and `b` have the same length.
    pub fn angle_between(
        self,
        out: impl Output<f32>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: f32) = (a: Quat, b: Quat) => geometry::angle_between(a, b))
    }

    /// The Frobenius distance between the two rotation matrices, which is √8 times
    /// [`sine_distance`](Self::sine_distance). Within 1e-6.
    pub fn chordal_distance(
        self,
        out: impl Output<f32>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: f32) = (a: Quat, b: Quat) => {
            geometry::half_angle_sine(a, b) * L::constant(2.0 * core::f64::consts::SQRT_2)
        })
    }

    /// The sine of half the angle from `a` to `b`, in 0..1; within 3e-7. The eigenvector mean
    /// minimises the sum of its squares.
    pub fn sine_distance(
        self,
        out: impl Output<f32>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: f32) = (a: Quat, b: Quat) => geometry::half_angle_sine(a, b))
    }

    /// The shortest rotation that turns the direction of `from` to that of `to`, within 1e-6 rad.
    /// The vectors may have any finite length.
    ///
    /// A zero vector gives the identity, and opposite ones give a half turn about some
    /// perpendicular axis.
    pub fn rotation_between(
        self,
        out: impl Output<Quat>,
        from: impl Input<Vec3>,
        to: impl Input<Vec3>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (from: Vec3, to: Vec3) => geometry::rotation_between(from, to))
    }

    /// Turns `a` the short way towards `b` by at most `max_angle`, within 1e-6 rad. Once `b` is in
    /// reach, the result is `b` exactly.
    ///
    /// A negative `max_angle` turns away from `b`, and stops a half turn from it. If `a` equals
    /// `b`, no direction leads away, so the result is `a`.
    pub fn rotate_towards(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        max_angle: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (a: Quat, b: Quat, max_angle: f32) => {
            geometry::rotate_towards(a, b, max_angle)
        })
    }

    /// Splits `q` into a twist about `axis`, with w ≥ 0, and then a swing about a perpendicular
    /// axis. The product swing·twist is `q` within 1e-6 rad.
    ///
    /// `axis` may have any length. If it is zero, or if the swing is a half turn and so any twist
    /// would do, the twist is the identity.
    pub fn swing_twist(
        self,
        swing: impl Output<Quat>,
        twist: impl Output<Quat>,
        q: impl Input<Quat>,
        axis: impl Input<Vec3>,
    ) -> Result<()> {
        elements!(self.isa, (swing: Quat, twist: Quat) = (q: Quat, axis: Vec3) => {
            geometry::swing_twist(q, axis)
        })
    }
}
