//! Evaluating segments in batches, with the element-wise kernels.

use super::curve::{Around, Curve, Quantity};
use super::precision::Precision;
use super::timeline::Moment;
use crate::kernel::Quaternion;
use crate::kernel::cubic::{Neighbours, Place};
use crate::kernel::curve::step;
use crate::kernel::scale::{self, Rates};
use crate::kernel::spline;
use crate::run::elements;
use crate::simd::each;
use crate::{
    Floats, Frame, Interpolation, Kernels, Quat, Quats, QuatsMut, Result, SplineForm, Value, Vec3,
    Vec3sMut, VectorSpace, View, ViewMut,
};
use bytemuck::Zeroable;

/// A segment for each element.
#[derive(Clone, Copy)]
pub struct Segments<'a, T: Value> {
    pub keys: [View<'a, T>; 2],
    /// For Catmull-Rom and for monotone vectors, the key before and the one after. For squad, the
    /// control points. For the other cubics, the slopes that leave the first key and arrive at the
    /// second.
    pub others: [View<'a, T>; 2],
    pub t: Floats<'a>,
    /// The durations of the previous segment, this one and the next. This one's is 0 where the
    /// track is clamped at an end, which makes the velocity zero.
    pub durations: [Floats<'a>; 3],
}

impl Segments<'_, Quat> {
    /// From the keys around each segment, squad's control points or the monotone cubic's slopes.
    #[inline(never)]
    fn shape_from_neighbours(
        &self,
        kernels: Kernels,
        [start, end]: [QuatsMut<'_>; 2],
        interpolation: Interpolation,
    ) -> Result<()> {
        let Self {
            keys: [a, b],
            others: [previous, next],
            durations: [before, duration, after],
            ..
        } = self;
        let squad = interpolation == Interpolation::Squad;
        elements!(kernels.isa, (start: Quat, end: Quat) = (
            previous: Quat, a: Quat, b: Quat, next: Quat, before: f32, duration: f32,
            after: f32; squad: bool
        ) => {
            let (keys, neighbours) = ([previous, a, b, next], Neighbours::uneven(before, duration, after));
            if squad {
                spline::squad_controls(keys, neighbours)
            } else {
                let (start, end) = spline::monotone_velocities(keys, neighbours, duration);
                (Quaternion::new(start, L::zero()), Quaternion::new(end, L::zero()))
            }
        })
    }

    #[inline(never)]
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
            Interpolation::Hermite | Interpolation::Monotone => kernels.hermite(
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
    #[inline(never)]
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
            ) => scale::hermite([a, b], [start, end], Place { t, duration, wants_velocity: true }, Rates::Plain)),
            (Interpolation::Hermite, Some(space)) => {
                kernels.hermite_vectors(out, velocity, a, b, start, end, t, duration, space)
            }
            (Interpolation::GltfCubic, _) => {
                kernels.hermite_vectors(out, velocity, a, b, start, end, t, duration, plain)
            }
            (Interpolation::Monotone, _) => {
                let space = space.unwrap_or(plain);
                elements!(isa, (out: Vec3, rates: Vec3) = (
                    start: Vec3, a: Vec3, b: Vec3, end: Vec3, t: f32, before: f32, duration: f32,
                    after: f32; space: VectorSpace
                ) => {
                    let place = Place { t, duration, wants_velocity: true };
                    let neighbours = Neighbours::uneven(before, duration, after);
                    spline::monotone_vector([start, a, b, end], neighbours, place, space)
                })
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
    /// The `space` argument of [`Segments::evaluate`] for vectors of this quantity.
    pub fn space(self) -> Option<VectorSpace> {
        if let Self::Vector(space) = self { Some(space) } else { None }
    }
}

/// The most segments in a [`SegmentBatch`]. It limits the use of the stack.
pub const BATCH_SEGMENTS: usize = 32;

/// Buffers in which segments are collected one at a time, and then evaluated together.
pub struct SegmentBatch<S: Precision> {
    /// The two [`Segments::keys`], and then the two [`Segments::others`].
    keys: [[S::Key; BATCH_SEGMENTS]; 4],
    t: [S; BATCH_SEGMENTS],
    durations: [[S; BATCH_SEGMENTS]; 3],
    pub values: [S::Key; BATCH_SEGMENTS],
    pub velocities: [S::Velocity; BATCH_SEGMENTS],
}

impl<S: Precision> SegmentBatch<S> {
    #[inline(always)]
    pub fn new() -> Self {
        let (keys, numbers) = ([S::Key::zeroed(); BATCH_SEGMENTS], [S::zero(); BATCH_SEGMENTS]);
        Self {
            keys: [keys; 4],
            t: numbers,
            durations: [numbers; 3],
            values: keys,
            velocities: [S::Velocity::zeroed(); BATCH_SEGMENTS],
        }
    }

    /// Stores one segment. For Hermite and glTF cubics, `start` and `end` are slopes, not keys.
    #[inline(always)]
    pub fn set(
        &mut self,
        index: usize,
        moment: Moment<S>,
        Around { keys: [start, a, b, end], durations }: Around<S>,
    ) {
        let keys = [a, b, start, end];
        for i in 0..4 {
            self.keys[i][index] = keys[i];
        }
        self.t[index] = moment.t;
        for i in 0..3 {
            // t·0 is NaN for a time that is not finite, so that its velocity is NaN too.
            self.durations[i][index] =
                if moment.moving { durations[i] } else { moment.t * S::zero() };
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
        let [a, b, start, end] = &mut self.keys;
        let (start, end) = (QuatsMut::from(&mut start[..count]), QuatsMut::from(&mut end[..count]));
        let t = Floats::from(&self.t[..count]);
        let durations = each!(3, |i| Floats::from(&self.durations[i][..count]));
        let out = QuatsMut::from(&mut self.values[..count]);
        let velocity = wants_velocity.then(|| (&mut self.velocities[..count]).into());
        let (keys, others): (_, [Quats<'_>; 2]) =
            ([Quats::from(&a[..count]), Quats::from(&b[..count])], [start.into(), end.into()]);
        let Quantity::Rotation(form) = curve.quantity else {
            let (keys, others) =
                (each!(2, |i| keys[i].vector_parts()), each!(2, |i| others[i].vector_parts()));
            let segments = Segments { keys, others, t, durations };
            return segments.evaluate(
                kernels,
                out.vector_parts(),
                velocity,
                curve.interpolation,
                curve.quantity.space(),
            );
        };
        let segments = Segments { keys, others, t, durations };
        if matches!(curve.interpolation, Interpolation::Squad | Interpolation::Monotone) {
            segments.shape_from_neighbours(kernels, [start, end], curve.interpolation)?;
        }
        segments.evaluate(kernels, out, velocity, curve.interpolation, form)
    }

    /// Call this after [`evaluate`](Self::evaluate). A sample exactly at a key should be that key,
    /// but a non-finite neighbour or slope turns it into NaN even at weight 0. This restores the
    /// key. It also restores a vector in doubles at the end of its segment, which a sum would round.
    #[inline]
    pub fn keep_keys(&mut self, curve: Curve, count: usize) {
        let ends_exactly = S::IS_DOUBLE && !matches!(curve.quantity, Quantity::Rotation(_));
        for index in 0..count {
            let (at_start, at_end) = (self.t[index].eq(S::zero()), self.t[index].eq(S::one()));
            if (at_start || at_end) && !S::is_finite_key(self.values[index])
                || at_end && ends_exactly
            {
                self.keep_key(curve, index);
            }
        }
    }

    #[cold]
    fn keep_key(&mut self, curve: Curve, index: usize) {
        let key = self.keys[usize::from(self.t[index].eq(S::one()))][index];
        let normalizes = matches!(curve.quantity, Quantity::Rotation(_))
            && curve.interpolation == Interpolation::GltfCubic;
        self.values[index] = if normalizes { S::key(S::quaternion(key).normalize()) } else { key };
        if self.durations[1][index].eq(S::zero()) {
            self.velocities[index] = S::Velocity::zeroed();
        }
    }
}
