//! Cubic segments through positions and scales.

use crate::kernel::cubic::{Neighbours, Place};
use crate::kernel::spline;
use crate::run::elements;
use crate::{Input, Kernels, Output, Result, Vec3, Vec3sMut, VectorSpace, ViewMut};

impl Kernels {
    /// The Catmull-Rom curve from `p1` to `p2`, at `t` in 0..1, for keys one unit of time apart.
    /// `p0` is the key before the segment and `p3` the key after it.
    ///
    /// A position's error is within 1e-6 times the length of the longest key. A scale is within
    /// 2e-6 relative, for keys within a factor of 10 of each other.
    pub fn catmull_rom_vectors(
        self,
        out: impl Output<Vec3>,
        velocity: Option<Vec3sMut<'_>>,
        p0: impl Input<Vec3>,
        p1: impl Input<Vec3>,
        p2: impl Input<Vec3>,
        p3: impl Input<Vec3>,
        t: impl Input<f32>,
        space: VectorSpace,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Vec3, velocity: Vec3) = (
            p0: Vec3, p1: Vec3, p2: Vec3, p3: Vec3, t: f32; space: VectorSpace,
            wants_velocity: bool
        ) => {
            let place = Place { t, duration: L::one(), wants_velocity };
            spline::catmull_rom_vector([p0, p1, p2, p3], Neighbours::even(), place, space)
        })
    }

    /// [`catmull_rom_vectors`](Self::catmull_rom_vectors) for unevenly spaced keys. `before` is the
    /// time from `p0` to `p1`, `duration` from `p1` to `p2`, and `after` from `p2` to `p3`. At
    /// either end of a track, repeat the end key and pass 0 for `before` or `after`.
    pub fn catmull_rom_vectors_timed(
        self,
        out: impl Output<Vec3>,
        velocity: Option<Vec3sMut<'_>>,
        p0: impl Input<Vec3>,
        p1: impl Input<Vec3>,
        p2: impl Input<Vec3>,
        p3: impl Input<Vec3>,
        t: impl Input<f32>,
        before: impl Input<f32>,
        duration: impl Input<f32>,
        after: impl Input<f32>,
        space: VectorSpace,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Vec3, velocity: Vec3) = (
            p0: Vec3, p1: Vec3, p2: Vec3, p3: Vec3, t: f32, before: f32, duration: f32,
            after: f32; space: VectorSpace, wants_velocity: bool
        ) => {
            let place = Place { t, duration, wants_velocity };
            let neighbours = Neighbours::uneven(before, duration, after);
            spline::catmull_rom_vector([p0, p1, p2, p3], neighbours, place, space)
        })
    }

    /// The cubic from `a` to `b` in `duration`, with the given velocities at its ends, at `t` in
    /// 0..1. For positions this is glTF's CUBICSPLINE. The bounds are those of
    /// [`catmull_rom_vectors`](Self::catmull_rom_vectors).
    pub fn hermite_vectors(
        self,
        out: impl Output<Vec3>,
        velocity: Option<Vec3sMut<'_>>,
        a: impl Input<Vec3>,
        b: impl Input<Vec3>,
        velocity_a: impl Input<Vec3>,
        velocity_b: impl Input<Vec3>,
        t: impl Input<f32>,
        duration: impl Input<f32>,
        space: VectorSpace,
    ) -> Result<()> {
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Vec3, velocity: Vec3) = (
            a: Vec3, b: Vec3, velocity_a: Vec3, velocity_b: Vec3, t: f32,
            duration: f32; space: VectorSpace, wants_velocity: bool
        ) => {
            let place = Place { t, duration, wants_velocity };
            spline::hermite_vector([a, b], [velocity_a, velocity_b], place, space)
        })
    }
}
