//! Evaluating segments in batches, with the element-wise kernels.

use super::curve::{Around, Curve, Key, Quantity};
use super::timeline::Moment;
use crate::kernel::Quaternion;
use crate::kernel::curve::{scale_cubic, step};
use crate::kernel::spline::{self, Neighbours, Place};
use crate::run::elements;
use crate::{
    Floats, Frame, Interpolation, Kernels, Quat, Quats, QuatsMut, Result, SplineForm, Value, Vec3,
    Vec3sMut, VectorSpace, View, ViewMut,
};

/// A segment for each element.
#[derive(Clone, Copy)]
pub struct Segments<'a, T: Value> {
    pub keys: [View<'a, T>; 2],
    /// For Catmull-Rom, the key before and the one after. For squad, the control points. For the
    /// other cubics, the slopes that leave the first key and arrive at the second.
    pub others: [View<'a, T>; 2],
    pub t: Floats<'a>,
    /// Before, of and after the segment. Its own is 0 where the track rests, which stills it.
    pub durations: [Floats<'a>; 3],
}

impl Segments<'_, Quat> {
    pub fn evaluate(
        &self,
        kernels: Kernels,
        out: QuatsMut<'_>,
        velocity: Option<Vec3sMut<'_>>,
        interpolation: Interpolation,
        form: SplineForm,
    ) -> Result<()> {
        let Self { keys: [a, b], others: [start, end], t, durations: [before, duration, after] } =
            self;
        match interpolation {
            Interpolation::Step => {
                let velocity = ViewMut::or_discard(velocity);
                elements!(kernels.isa, (out: Quat, velocity: Vec3) = (a: Quat, b: Quat, t: f32) => step([a, b], t))
            }
            Interpolation::Linear => {
                velocity.map_or(Ok(()), |velocity| {
                    kernels.angular_velocity(velocity, a, b, duration, Frame::World)
                })?;
                kernels.slerp(out, a, b, t)
            }
            Interpolation::CatmullRom => kernels.catmull_rom_timed(
                out, velocity, start, a, b, end, t, before, duration, after, form,
            ),
            Interpolation::Hermite => kernels.hermite(
                out,
                velocity,
                a,
                b,
                start.vector_parts(),
                end.vector_parts(),
                t,
                duration,
                form,
            ),
            Interpolation::GltfCubic => {
                kernels.gltf_cubic(out, velocity, a, b, start, end, t, duration)
            }
            Interpolation::Squad => kernels.squad(out, a, b, start, end, t),
        }
    }
}

impl Segments<'_, Vec3> {
    /// `space` is `None` for [`Quantity::Scale`].
    pub fn evaluate(
        &self,
        kernels: Kernels,
        out: Vec3sMut<'_>,
        velocity: Option<Vec3sMut<'_>>,
        interpolation: Interpolation,
        space: Option<VectorSpace>,
    ) -> Result<()> {
        let Self { keys: [a, b], others: [start, end], t, durations: [before, duration, after] } =
            self;
        let (isa, rates, plain) =
            (kernels.isa, ViewMut::or_discard(velocity), VectorSpace::Position);
        match (interpolation, space) {
            (Interpolation::Step, _) => {
                elements!(isa, (out: Vec3, rates: Vec3) = (a: Vec3, b: Vec3, t: f32) => {
                    let (value, velocity) = step([Quaternion::new(a, t), Quaternion::new(b, t)], t);
                    (value.v, velocity)
                })
            }
            (Interpolation::Linear, _) => {
                let space = space.unwrap_or(plain);
                elements!(isa, (out: Vec3, rates: Vec3) = (a: Vec3, b: Vec3, t: f32, duration: f32; space: VectorSpace) => {
                    spline::linear_vector([a, b], Place { t, duration, wants_velocity: true }, space)
                })
            }
            (Interpolation::Hermite, None) => elements!(isa, (out: Vec3, rates: Vec3) = (
                a: Vec3, b: Vec3, start: Vec3, end: Vec3, t: f32, duration: f32
            ) => scale_cubic([a, b], [start, end], Place { t, duration, wants_velocity: true })),
            (Interpolation::Hermite, Some(space)) => {
                kernels.hermite_vectors(out, velocity, a, b, start, end, t, duration, space)
            }
            (Interpolation::GltfCubic, _) => {
                kernels.hermite_vectors(out, velocity, a, b, start, end, t, duration, plain)
            }
            _ => kernels.catmull_rom_vectors_timed(
                out,
                velocity,
                start,
                a,
                b,
                end,
                t,
                before,
                duration,
                after,
                space.unwrap_or(plain),
            ),
        }
    }
}

impl Quantity {
    /// As [`Segments::evaluate`] takes it for vectors.
    pub fn space(self) -> Option<VectorSpace> {
        if let Self::Vector(space) = self { Some(space) } else { None }
    }
}

/// Segments that are collected one at a time, and then their values.
pub struct SegmentBatch {
    /// The two keys, and then the others.
    keys: [[Key; Self::CAPACITY]; 4],
    t: [f32; Self::CAPACITY],
    durations: [[f32; Self::CAPACITY]; 3],
    pub values: [Key; Self::CAPACITY],
    pub velocities: [Vec3; Self::CAPACITY],
}

impl SegmentBatch {
    /// This bounds the stack.
    pub const CAPACITY: usize = 32;

    #[inline(always)]
    pub fn new() -> Self {
        let (keys, numbers) =
            ([Quat::new(0.0, 0.0, 0.0, 0.0); Self::CAPACITY], [0.0; Self::CAPACITY]);
        Self {
            keys: [keys; 4],
            t: numbers,
            durations: [numbers; 3],
            values: keys,
            velocities: [Vec3::ZERO; Self::CAPACITY],
        }
    }

    /// Unless the curve needs the keys around it, the first and last of them are slopes.
    #[inline(always)]
    pub fn set(
        &mut self,
        index: usize,
        moment: Moment,
        Around { keys: [start, a, b, end], durations }: Around,
    ) {
        for (keys, key) in self.keys.iter_mut().zip([a, b, start, end]) {
            keys[index] = key;
        }
        self.t[index] = moment.t;
        for (all, duration) in self.durations.iter_mut().zip(durations) {
            // A time that is not finite spoils the velocity too.
            all[index] = if moment.moving { duration } else { moment.t * 0.0 };
        }
    }

    /// Finds the first `count` values, and if they are wanted, velocities.
    pub fn evaluate(
        &mut self,
        kernels: Kernels,
        curve: Curve,
        count: usize,
        wants_velocity: bool,
    ) -> Result<()> {
        let [a, b, start, end] =
            self.keys.each_mut().map(|keys| QuatsMut::from(&mut keys[..count]));
        let (t, durations) = (
            Floats::from(&self.t[..count]),
            self.durations.each_ref().map(|all| Floats::from(&all[..count])),
        );
        let out = QuatsMut::from(&mut self.values[..count]);
        let velocity = wants_velocity.then(|| (&mut self.velocities[..count]).into());
        let (keys, others) = ([a, b].map(Quats::from), [start, end].map(Quats::from));
        let Quantity::Rotation(form) = curve.quantity else {
            let [keys, others] = [keys, others].map(|pair| pair.map(Quats::vector_parts));
            let segments = Segments { keys, others, t, durations };
            return segments.evaluate(
                kernels,
                out.vector_parts(),
                velocity,
                curve.interpolation,
                curve.quantity.space(),
            );
        };
        if curve.interpolation == Interpolation::Squad {
            let ([previous, next], [before, duration, after]) = (others, durations);
            elements!(kernels.isa, (start: Quat, end: Quat) = (
                previous: Quat, a: Quat, b: Quat, next: Quat, before: f32, duration: f32, after: f32
            ) => spline::squad_controls([previous, a, b, next], Neighbours::uneven(before, duration, after)))?;
        }
        Segments { keys, others, t, durations }.evaluate(
            kernels,
            out,
            velocity,
            curve.interpolation,
            form,
        )
    }
}
