//! Cubic segments through rotations.

use crate::kernel::cubic::{Neighbours, Place};
use crate::kernel::spline;
use crate::run::elements;
use crate::{Input, Kernels, Output, Quat, Result, SplineForm, Vec3, Vec3sMut, ViewMut};

impl Kernels {
    /// The exact Catmull-Rom curve from `q1` to `q2`, at `t` in 0..1, for keys one unit of time
    /// apart. `q0` is the key before the segment and `q3` the key after it. The signs of the keys
    /// do not matter.
    ///
    /// The optional `velocity` is the true angular velocity, in the world frame, in radians per
    /// key. The rotation is within 1.5e-6 rad, and the velocity within 3e-6.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat, Vec3};
    /// let [a, b, c, d] = [0.0f32, 0.1, 0.2, 0.3].map(|h| Quat::new(0.0, 0.0, h.sin(), h.cos()));
    /// let (mut middle, mut spin) = ([Quat::IDENTITY], [Vec3::ZERO]);
    /// Kernels::fastest().catmull_rom(&mut middle, Some((&mut spin).into()), a, b, c, d, 0.5)?;
    /// assert!((spin[0].z - 0.2).abs() < 1e-6);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn catmull_rom(
        self,
        out: impl Output<Quat>,
        velocity: Option<Vec3sMut<'_>>,
        q0: impl Input<Quat>,
        q1: impl Input<Quat>,
        q2: impl Input<Quat>,
        q3: impl Input<Quat>,
        t: impl Input<f32>,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Quat, velocity: Vec3) = (
            q0: Quat, q1: Quat, q2: Quat, q3: Quat, t: f32; wants_velocity: bool
        ) => {
            let place = Place { t, duration: L::one(), wants_velocity };
            spline::catmull_rom([q0, q1, q2, q3], Neighbours::even(), place, SplineForm::Exact)
        })
    }

    /// [`catmull_rom`](Self::catmull_rom) for unevenly spaced keys, with a choice of `form`.
    /// `before` is the time from `q0` to `q1`, `duration` from `q1` to `q2`, and `after` from `q2`
    /// to `q3`. `t` still runs from 0 to 1. The velocity is in radians per unit of that time.
    ///
    /// At either end of a track, pass any finite quaternion for the missing key, and 0 for `before`
    /// or `after`. The error grows with the ratio of `duration` to `before` and `after`.
    pub fn catmull_rom_timed(
        self,
        out: impl Output<Quat>,
        velocity: Option<Vec3sMut<'_>>,
        q0: impl Input<Quat>,
        q1: impl Input<Quat>,
        q2: impl Input<Quat>,
        q3: impl Input<Quat>,
        t: impl Input<f32>,
        before: impl Input<f32>,
        duration: impl Input<f32>,
        after: impl Input<f32>,
        form: SplineForm,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Quat, velocity: Vec3) = (
            q0: Quat, q1: Quat, q2: Quat, q3: Quat, t: f32, before: f32, duration: f32,
            after: f32; form: SplineForm, wants_velocity: bool
        ) => {
            let place = Place { t, duration, wants_velocity };
            let neighbours = Neighbours::uneven(before, duration, after);
            spline::catmull_rom([q0, q1, q2, q3], neighbours, place, form)
        })
    }

    /// The cubic that goes the short way from `a` to `b` in `duration`, with the given angular
    /// velocities at its ends, at `t` in 0..1. All velocities are in the world frame.
    ///
    /// While a velocity times the duration is at most π, the rotation is within 1.5e-6 rad, and the
    /// velocity within 5e-6 divided by the duration. With a duration of 0, the velocity is zero.
    pub fn hermite(
        self,
        out: impl Output<Quat>,
        velocity: Option<Vec3sMut<'_>>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        velocity_a: impl Input<Vec3>,
        velocity_b: impl Input<Vec3>,
        t: impl Input<f32>,
        duration: impl Input<f32>,
        form: SplineForm,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Quat, velocity: Vec3) = (
            a: Quat, b: Quat, velocity_a: Vec3, velocity_b: Vec3, t: f32,
            duration: f32; form: SplineForm, wants_velocity: bool
        ) => {
            let place = Place { t, duration, wants_velocity };
            spline::hermite([a, b], [velocity_a, velocity_b], place, form)
        })
    }

    /// One segment of glTF's CUBICSPLINE, at `t` in 0..1: a cubic in the four components,
    /// normalised. `tangent_a` is the out-tangent of `a`, `tangent_b` is the in-tangent of `b`, and
    /// `duration` is the time between the keys. As glTF requires, no key is negated.
    ///
    /// The optional `velocity` is the angular velocity in the world frame. The rotation is within
    /// 1e-6 rad wherever the cubic's length before normalising is above ½. Where that length is 0,
    /// the result is the identity.
    pub fn gltf_cubic(
        self,
        out: impl Output<Quat>,
        velocity: Option<Vec3sMut<'_>>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        tangent_a: impl Input<Quat>,
        tangent_b: impl Input<Quat>,
        t: impl Input<f32>,
        duration: impl Input<f32>,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Quat, velocity: Vec3) = (
            a: Quat, b: Quat, tangent_a: Quat, tangent_b: Quat, t: f32,
            duration: f32; wants_velocity: bool
        ) => {
            let place = Place { t, duration, wants_velocity };
            spline::gltf_cubic([a, b], [tangent_a, tangent_b], place)
        })
    }

    /// The control point of [`squad`](Self::squad) at `key`, for evenly spaced keys of any sign.
    /// Within 1e-6 rad. At the end of a track, the key is its own control point.
    pub fn squad_control(
        self,
        out: impl Output<Quat>,
        previous: impl Input<Quat>,
        key: impl Input<Quat>,
        next: impl Input<Quat>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (previous: Quat, key: Quat, next: Quat) => {
            spline::squad_control(previous, key, next)
        })
    }

    /// Shoemake's squad from `a` to `b`, the short way, at `t` in 0..1. The signs of keys and
    /// control points do not matter. Within 1.5e-6 rad while each control point is within a quarter
    /// turn of its key.
    pub fn squad(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        control_a: impl Input<Quat>,
        control_b: impl Input<Quat>,
        t: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, (out: Quat) = (a: Quat, b: Quat, control_a: Quat, control_b: Quat, t: f32) => {
            spline::squad([a, b], [control_a, control_b], t)
        })
    }
}
