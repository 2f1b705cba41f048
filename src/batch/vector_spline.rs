//! Cubic segments through positions and scales.

use crate::kernel::Vector;
use crate::kernel::cubic::{self, Neighbours, Place};
use crate::kernel::spline;
use crate::run::elements;
use crate::{Floats, Input, Kernels, Output, Result, Vec3, Vec3s, Vec3sMut, VectorSpace, ViewMut};

impl Kernels {
    /// The Catmull-Rom curve from `p1` to `p2`, at `t` in 0..1, for keys one unit of time apart.
    /// `velocity` is optional.
    ///
    /// A position is within 1e-6 of the longest key. A scale is within 2e-6 relative, for keys
    /// within a factor of 10 of each other. If positions and an output are doubles, it is computed
    /// in `f64`.
    pub fn catmull_rom_vectors(
        self,
        mut out: impl Output<Vec3>,
        velocity: Option<Vec3sMut<'_>>,
        p0: impl Input<Vec3>,
        p1: impl Input<Vec3>,
        p2: impl Input<Vec3>,
        p3: impl Input<Vec3>,
        t: impl Input<f32>,
        space: VectorSpace,
    ) -> Result<()> {
        let keys = [p0.view(), p1.view(), p2.view(), p3.view()];
        if space == VectorSpace::Position && out.view_mut().wants_doubles(velocity, &keys) {
            let numbers = [t.view(), ONE.view(), ONE.view(), ONE.view()];
            return in_doubles(out.view_mut(), velocity, keys, numbers, catmull_rom);
        }
        let (wants_velocity, velocity) = (velocity.is_some(), ViewMut::or_discard(velocity));
        elements!(self.isa, (out: Vec3, velocity: Vec3) = (
            p0: Vec3, p1: Vec3, p2: Vec3, p3: Vec3, t: f32; space: VectorSpace,
            wants_velocity: bool
        ) => {
            let place = Place { t, duration: L::one(), wants_velocity };
            spline::catmull_rom_vector([p0, p1, p2, p3], Neighbours::even(), place, space)
        })
    }

    /// [`catmull_rom_vectors`](Self::catmull_rom_vectors) for segments that last `before`,
    /// `duration` and `after`. At the end of a track, pass 0 for the missing duration and repeat
    /// the end key.
    pub fn catmull_rom_vectors_timed(
        self,
        mut out: impl Output<Vec3>,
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
        let keys = [p0.view(), p1.view(), p2.view(), p3.view()];
        if space == VectorSpace::Position && out.view_mut().wants_doubles(velocity, &keys) {
            let numbers = [t.view(), before.view(), duration.view(), after.view()];
            return in_doubles(out.view_mut(), velocity, keys, numbers, catmull_rom);
        }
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
    /// 0..1. `velocity` is optional. For positions this is glTF's CUBICSPLINE. The bounds are those
    /// of [`catmull_rom_vectors`](Self::catmull_rom_vectors).
    pub fn hermite_vectors(
        self,
        mut out: impl Output<Vec3>,
        velocity: Option<Vec3sMut<'_>>,
        a: impl Input<Vec3>,
        b: impl Input<Vec3>,
        velocity_a: impl Input<Vec3>,
        velocity_b: impl Input<Vec3>,
        t: impl Input<f32>,
        duration: impl Input<f32>,
        space: VectorSpace,
    ) -> Result<()> {
        let keys = [a.view(), b.view(), velocity_a.view(), velocity_b.view()];
        if space == VectorSpace::Position && out.view_mut().wants_doubles(velocity, &keys[..2]) {
            let numbers = [t.view(), ONE.view(), duration.view(), ONE.view()];
            return in_doubles(out.view_mut(), velocity, keys, numbers, hermite);
        }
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

const ONE: &f32 = &1.0;

/// (value, velocity) from four vectors, `t`, and the durations before, of and after the segment.
/// From four vectors, then `t` and three durations, to a position and a velocity.
type PreciseFormula = fn([Vector<f64>; 4], [f64; 4]) -> (Vector<f64>, Vector<f64>);

fn catmull_rom(
    [p0, p1, p2, p3]: [Vector<f64>; 4],
    [t, before, duration, after]: [f64; 4],
) -> (Vector<f64>, Vector<f64>) {
    let shape = Neighbours::uneven(before, duration, after).vectors([p1 - p0, p2 - p1, p3 - p2]);
    cubic::position(p1, shape, Place { t, duration, wants_velocity: true })
}

fn hermite(
    [a, b, start, end]: [Vector<f64>; 4],
    [t, _, duration, _]: [f64; 4],
) -> (Vector<f64>, Vector<f64>) {
    cubic::hermite_position([a, b], [start, end], Place { t, duration, wants_velocity: true })
}

#[inline(never)]
fn in_doubles(
    out: Vec3sMut<'_>,
    velocity: Option<Vec3sMut<'_>>,
    vectors: [Vec3s<'_>; 4],
    numbers: [Floats<'_>; 4],
    formula: PreciseFormula,
) -> Result<()> {
    let (count, velocity) = (out.len(), ViewMut::or_discard(velocity));
    velocity.expect_len(count)?;
    vectors.iter().try_for_each(|view| view.expect_len(count))?;
    numbers.iter().try_for_each(|view| view.expect_len(count))?;
    let (vectors, numbers) = (vectors.map(Vec3s::exact_reader), numbers.map(Floats::exact_reader));
    for index in 0..count {
        let points = core::array::from_fn(|i| Vector::from_array(vectors[i](index)));
        let (value, rate) = formula(points, core::array::from_fn(|i| numbers[i](index)[0]));
        out.set_f64(index, value.to_array()).and(velocity.set_f64(index, rate.to_array()))?;
    }
    Ok(())
}
