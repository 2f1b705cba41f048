//! A whole track at many times: find each time's keys, then run the segment kernels on them.

use super::timeline::{Timeline, check_key_times};
use crate::kernel::spline::{self, Neighbours, Place};
use crate::layout::{Components, Whole, map};
use crate::{
    Ends, ErrorKind, Floats, Frame, Input, Interpolation, Kernels, Output, Quat, Quats, QuatsMut,
    Result, SplineForm, Value, Vec3, Vec3s, Vec3sMut, VectorSpace, View, ViewMut,
};

/// Times per pass, which bounds the stack.
const CHUNK: usize = 64;

/// Options of [`Kernels::resample`] and [`Kernels::resample_vectors`]. Start from
/// `Interpolation::….into()`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ResampleOptions<'a> {
    /// The default is Catmull-Rom.
    pub interpolation: Interpolation,
    /// The default is to clamp.
    pub ends: Ends,
    /// For Catmull-Rom and Hermite through rotations.
    pub form: SplineForm,
    /// For vectors. glTF's cubic always takes them as positions.
    pub space: VectorSpace,
    /// The velocity on reaching each key, if it differs from that on leaving.
    pub arriving_velocities: Option<Vec3s<'a>>,
    /// The velocity on leaving each key, which `Hermite` needs, as does `GltfCubic` for vectors.
    pub leaving_velocities: Option<Vec3s<'a>>,
    /// The in-tangent of each key, if it differs from the out-tangent.
    pub arriving_tangents: Option<Quats<'a>>,
    /// The out-tangent of each key, which `GltfCubic` needs for rotations.
    pub leaving_tangents: Option<Quats<'a>>,
}

impl From<Interpolation> for ResampleOptions<'_> {
    fn from(interpolation: Interpolation) -> Self {
        Self { interpolation, ..Self::default() }
    }
}

impl ResampleOptions<'_> {
    /// These options with other [`ends`](Self::ends).
    #[must_use]
    pub fn with_ends(self, ends: Ends) -> Self {
        Self { ends, ..self }
    }
}

impl Kernels {
    /// A track of rotations at each of `times`, which may come in any order. The optional
    /// `velocity` is in the world frame, in radians per unit of time.
    ///
    /// Pass times as `f64` to keep clock timestamps exact. One key is enough, keys may be unevenly
    /// spaced, and their signs do not matter, apart from half-turn ties and glTF's cubic. A key
    /// time that is not finite, or not later than the one before, is an error that names the key.
    /// A result takes the sign of the key before it, so [`unroll`](Self::unroll) the keys for
    /// results whose components are continuous.
    ///
    /// A time in `times` that is not finite gives NaN. Any result may need any key, so this does
    /// not work in place.
    ///
    /// ```
    /// use quatkern::{Interpolation, Kernels, Quat};
    /// let stamps = [1.7e9, 1.7e9 + 0.02, 1.7e9 + 0.05];
    /// let keys = [0.0f32, 0.02, 0.05].map(|h| Quat::new(h.sin(), 0.0, 0.0, h.cos()));
    /// let mut at = [Quat::IDENTITY];
    /// let options = Interpolation::CatmullRom.into();
    /// Kernels::fastest().resample(&mut at, None, &stamps, &keys, &[1.7e9 + 0.03], &options)?;
    /// assert!((at[0].x - 0.03f32.sin()).abs() < 1e-6);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn resample(
        self,
        mut out: impl Output<Quat>,
        velocity: Option<Vec3sMut<'_>>,
        key_times: impl Input<f32>,
        keys: impl Input<Quat>,
        times: impl Input<f32>,
        options: &ResampleOptions<'_>,
    ) -> Result<()> {
        let track = Track { times: key_times.view(), keys: keys.view() };
        resample_rotations(
            self,
            out.view_mut(),
            ViewMut::or_discard(velocity),
            track,
            times.view(),
            options,
        )
    }

    /// [`resample`](Self::resample) for positions or scales.
    pub fn resample_vectors(
        self,
        mut out: impl Output<Vec3>,
        velocity: Option<Vec3sMut<'_>>,
        key_times: impl Input<f32>,
        keys: impl Input<Vec3>,
        times: impl Input<f32>,
        options: &ResampleOptions<'_>,
    ) -> Result<()> {
        let track = Track { times: key_times.view(), keys: keys.view() };
        resample_vectors(
            self,
            out.view_mut(),
            ViewMut::or_discard(velocity),
            track,
            times.view(),
            options,
        )
    }
}

#[derive(Clone, Copy)]
struct Track<'a, T: Value> {
    times: Floats<'a>,
    keys: View<'a, T>,
}

/// The segments that up to [`CHUNK`] times fall on.
struct Segments<T> {
    first_key: [usize; CHUNK],
    keys: [[T; CHUNK]; 4],
    t: [f32; CHUNK],
    /// Before, of and after the segment. Its own is 0 where the track rests, which stills it.
    durations: [[f32; CHUNK]; 3],
    len: usize,
}

impl<T: Value> Segments<T> {
    fn keys(&self) -> [&[T]; 4] {
        self.keys.each_ref().map(|keys| &keys[..self.len])
    }

    fn timing(&self) -> [&[f32]; 4] {
        let [before, duration, after] = &self.durations;
        [&self.t, before, duration, after].map(|values| &values[..self.len])
    }

    /// Runs `evaluate` on each segment's outgoing and incoming entry of a per-key list.
    fn with_slopes<U: Value>(
        &self,
        [out, into]: [View<'_, U>; 2],
        evaluate: impl FnOnce(&[U], &[U]) -> Result<()>,
    ) -> Result<()> {
        let mut slopes = [[U::zeroed(); CHUNK]; 2];
        for (i, &key) in self.first_key[..self.len].iter().enumerate() {
            slopes[0][i] = out.get(key).unwrap_or(U::zeroed());
            slopes[1][i] = into.get(key + 1).unwrap_or(U::zeroed());
        }
        evaluate(&slopes[0][..self.len], &slopes[1][..self.len])
    }

    fn step(&self, values: &mut [T], velocities: &mut [Vec3]) {
        for i in 0..self.len {
            (values[i], velocities[i]) =
                (self.keys[if self.t[i] == 1.0 { 2 } else { 1 }][i], Vec3::ZERO);
            if self.t[i].is_nan() {
                values[i].floats_mut().fill(f32::NAN);
                velocities[i].floats_mut().fill(f32::NAN);
            }
        }
    }
}

impl<T: Value> Track<'_, T> {
    fn time(&self, key: usize) -> f64 {
        exact(&self.times, key)
    }

    /// The number of keys.
    fn check(&self) -> Result<usize> {
        Whole::check_filled(&self.keys, &self.times)?;
        let count = Whole::check(&self.keys, &self.times)?;
        check_key_times((0..count).map(|key| self.time(key)))?;
        Ok(count)
    }

    /// Calls `evaluate(segments, values, velocities)` for each chunk of `times`.
    /// `continued(from, to, start)` is where the step between two keys leads from `start`.
    fn resample(
        &self,
        kernels: Kernels,
        (out, velocity): (ViewMut<'_, T>, Vec3sMut<'_>),
        (times, count, ends): (Floats<'_>, usize, Ends),
        continued: impl Fn(T, T, T) -> T,
        evaluate: impl Fn(&Segments<T>, &mut [T], &mut [Vec3]) -> Result<()>,
    ) -> Result<()> {
        times.expect_len(out.len())?;
        velocity.expect_len(out.len())?;
        ErrorKind::OverlappingOutput.unless(!self.keys.starts_with(&out.into()))?;
        let timeline = Timeline { time: |key| self.time(key), keys: count, ends };
        let key = |index: usize| self.keys.get(index).unwrap_or_default();
        let last = count - 1;
        // Carrying the steps over the seam keeps the velocity smooth even if the loop is open.
        let (before_first, after_last) = if ends == Ends::Loop && last > 0 {
            (continued(key(last), key(last - 1), key(0)), continued(key(0), key(1), key(last)))
        } else {
            (key(0), key(last))
        };
        let shared_time = times.is_shared().then(|| exact(&times, 0));

        let (mut values, mut velocities) = ([T::default(); CHUNK], [Vec3::ZERO; CHUNK]);
        let mut segments = Segments {
            first_key: [0; CHUNK],
            keys: [values; 4],
            t: [0.0; CHUNK],
            durations: [[0.0; CHUNK]; 3],
            len: 0,
        };
        let mut current = None::<(usize, [T; 4], [f32; 3])>;
        for first in (0..out.len()).step_by(CHUNK) {
            segments.len = CHUNK.min(out.len() - first);
            for i in 0..segments.len {
                let time = shared_time.unwrap_or_else(|| exact(&times, first + i));
                let moment = timeline.locate(time, current.map_or(0, |(at, _, _)| at));
                let (at, keys, durations) = *match &mut current {
                    Some(known) if known.0 == moment.key => known,
                    other => {
                        let at = moment.key;
                        let previous = at.checked_sub(1).map_or(before_first, key);
                        let following = if at + 2 <= last { key(at + 2) } else { after_last };
                        let durations = timeline.durations(at).map(|duration| duration as f32);
                        other.insert((
                            at,
                            [previous, key(at), key(last.min(at + 1)), following],
                            durations,
                        ))
                    }
                };
                segments.first_key[i] = at;
                // Rounding must not carry a time to the next key, which a step would show.
                segments.t[i] = if moment.t < 1.0 {
                    (moment.t as f32).min(1.0f32.next_down())
                } else {
                    moment.t as f32
                };
                for k in 0..4 {
                    segments.keys[k][i] = keys[k];
                }
                for k in 0..3 {
                    segments.durations[k][i] = if moment.moving { durations[k] } else { 0.0 };
                }
            }
            let (values, velocities) =
                (&mut values[..segments.len], &mut velocities[..segments.len]);
            evaluate(&segments, values, velocities)?;
            write_from(kernels, out, first, values)?;
            if !velocity.is_discarded() {
                write_from(kernels, velocity, first, velocities)?;
            }
        }
        Ok(())
    }
}

fn exact(times: &Floats<'_>, index: usize) -> f64 {
    times.get_f64(index).map_or(f64::NAN, |[time]| time)
}

fn write_from<T: Value>(
    kernels: Kernels,
    out: ViewMut<'_, T>,
    first: usize,
    values: &[T],
) -> Result<()> {
    match out.slice(first, values.len()) {
        Ok(part) => kernels.copy(part, values),
        // Blocks of an odd size.
        Err(_) => values.iter().enumerate().try_for_each(|(i, &value)| out.set(first + i, value)),
    }
}

/// [outgoing, incoming], which must be there if `needed`.
fn slopes<'a, U: Value>(
    needed: bool,
    out: Option<View<'a, U>>,
    into: Option<View<'a, U>>,
    keys: usize,
) -> Result<[View<'a, U>; 2]> {
    if !needed {
        return Ok([View::from(&[] as &[U]); 2]);
    }
    let out = out.ok_or(ErrorKind::InvalidOption)?;
    let into = into.unwrap_or(out);
    out.expect_len(keys)?;
    into.expect_len(keys)?;
    Ok([out, into])
}

fn resample_rotations(
    kernels: Kernels,
    out: QuatsMut<'_>,
    velocity: Vec3sMut<'_>,
    track: Track<'_, Quat>,
    times: Floats<'_>,
    options: &ResampleOptions<'_>,
) -> Result<()> {
    let ResampleOptions { interpolation, form, .. } = *options;
    let (count, wants_velocity) = (track.check()?, !velocity.is_discarded());
    ErrorKind::InvalidOption.unless(!(wants_velocity && interpolation == Interpolation::Squad))?;
    let velocities = slopes(
        interpolation == Interpolation::Hermite,
        options.leaving_velocities,
        options.arriving_velocities,
        count,
    )?;
    let tangents = slopes(
        interpolation == Interpolation::GltfCubic,
        options.leaving_tangents,
        options.arriving_tangents,
        count,
    )?;
    let continued = |from: Quat, to: Quat, start: Quat| {
        let [from, to, start] = [from, to, start].map(Quat::broadcast::<f32>);
        Quat::from_first::<f32>(to.mul_conjugate(from) * start)
    };
    track.resample(kernels, (out, velocity), (times, count, options.ends), continued, |segments, values, rates| {
        let ([q0, a, b, q3], [t, before, duration, after]) = (segments.keys(), segments.timing());
        let velocity = wants_velocity.then(|| rates.into());
        match interpolation {
            Interpolation::Step => {
                segments.step(values, rates);
                Ok(())
            }
            Interpolation::Linear => {
                if wants_velocity {
                    kernels.angular_velocity(&mut *rates, a, b, duration, Frame::World)?;
                    let timeless = rates.iter_mut().zip(t).filter(|(_, t)| t.is_nan());
                    timeless.for_each(|(rate, _)| rate.floats_mut().fill(f32::NAN));
                }
                kernels.slerp(values, a, b, t)
            }
            Interpolation::CatmullRom => kernels.catmull_rom_timed(values, velocity, q0, a, b, q3, t, before, duration, after, form),
            Interpolation::Hermite => segments.with_slopes(velocities, |start, end| kernels.hermite(values, velocity, a, b, start, end, t, duration, form)),
            Interpolation::GltfCubic => segments.with_slopes(tangents, |start, end| kernels.gltf_cubic(values, velocity, a, b, start, end, t, duration)),
            Interpolation::Squad => {
                let mut controls = [[Quat::IDENTITY; CHUNK]; 2];
                let [start, end] = controls.each_mut().map(|points| QuatsMut::from(&mut points[..t.len()]));
                map!(kernels.isa, (start: Quat, end: Quat) = (
                    q0: Quat, a: Quat, b: Quat, q3: Quat, before: f32, duration: f32, after: f32
                ) => {
                    spline::squad_controls([q0, a, b, q3], Neighbours::uneven(before, duration, after))
                })?;
                kernels.squad(values, a, b, start, end, t)
            }
        }
    })
}

fn resample_vectors(
    kernels: Kernels,
    out: Vec3sMut<'_>,
    velocity: Vec3sMut<'_>,
    track: Track<'_, Vec3>,
    times: Floats<'_>,
    options: &ResampleOptions<'_>,
) -> Result<()> {
    let (count, interpolation) = (track.check()?, options.interpolation);
    ErrorKind::InvalidOption.unless(interpolation != Interpolation::Squad)?;
    let space = if interpolation == Interpolation::GltfCubic {
        VectorSpace::Position
    } else {
        options.space
    };
    let has_slopes = matches!(interpolation, Interpolation::Hermite | Interpolation::GltfCubic);
    let velocities =
        slopes(has_slopes, options.leaving_velocities, options.arriving_velocities, count)?;
    let continued = |from: Vec3, to: Vec3, start: Vec3| {
        let [from, to, start] = [from, to, start].map(Vec3::broadcast::<f32>);
        Vec3::from_first::<f32>(spline::vector_offset(
            start,
            spline::vector_displacement(from, to, space),
            space,
        ))
    };
    track.resample(kernels, (out, velocity), (times, count, options.ends), continued, |segments, values, rates| {
        let ([p0, a, b, p3], [t, before, duration, after]) = (segments.keys(), segments.timing());
        match interpolation {
            Interpolation::Step => {
                segments.step(values, rates);
                Ok(())
            }
            Interpolation::Linear => map!(kernels.isa, (values: Vec3, rates: Vec3) = (
                a: Vec3, b: Vec3, t: f32, duration: f32; space: VectorSpace
            ) => {
                let duration = duration.tainted_by(t);
                spline::linear_vector([a, b], Place { t, duration, wants_velocity: true }, space)
            }),
            _ if has_slopes => segments.with_slopes(velocities, |start, end| kernels.hermite_vectors(values, Some(rates.into()), a, b, start, end, t, duration, space)),
            _ => kernels.catmull_rom_vectors_timed(values, Some(rates.into()), p0, a, b, p3, t, before, duration, after, space),
        }
    })
}
