//! A whole track at many times: find each time's keys, then run the segment kernels on them.

use super::{Around, Curve, Key, Quantity, SegmentBatch, Span, Steps, Timeline, check_key_times};
use crate::view::{ANY, agreed_len};
use crate::{
    Ends, ErrorKind, Floats, Input, Interpolation, Kernels, Output, Quat, Quats, QuatsMut, Result,
    SplineForm, Value, Vec3, Vec3s, Vec3sMut, VectorSpace, View, ViewMut,
};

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
        resample_rotations(
            self,
            out.view_mut(),
            velocity,
            key_times.view(),
            keys.view(),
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
        resample_vectors(
            self,
            out.view_mut(),
            velocity,
            key_times.view(),
            keys.view(),
            times.view(),
            options,
        )
    }
}

fn resample_rotations(
    kernels: Kernels,
    out: QuatsMut<'_>,
    velocity: Option<Vec3sMut<'_>>,
    key_times: Floats<'_>,
    keys: Quats<'_>,
    times: Floats<'_>,
    options: &ResampleOptions<'_>,
) -> Result<()> {
    let mut track = Recording::new(key_times, keys, Quantity::Rotation(options.form), options)?;
    match options.interpolation {
        Interpolation::Squad => ErrorKind::InvalidOption.unless(velocity.is_none())?,
        Interpolation::Hermite => {
            track.velocities =
                track.slopes(options.leaving_velocities, options.arriving_velocities)?
        }
        Interpolation::GltfCubic => {
            track.tangents = track.slopes(options.leaving_tangents, options.arriving_tangents)?
        }
        _ => {}
    }
    track.resample(kernels, out, velocity, times, |values| values)
}

fn resample_vectors(
    kernels: Kernels,
    out: Vec3sMut<'_>,
    velocity: Option<Vec3sMut<'_>>,
    key_times: Floats<'_>,
    keys: Vec3s<'_>,
    times: Floats<'_>,
    options: &ResampleOptions<'_>,
) -> Result<()> {
    let mut track = Recording::new(key_times, keys, Quantity::Vector(options.space), options)?;
    ErrorKind::InvalidOption.unless(options.interpolation != Interpolation::Squad)?;
    if matches!(options.interpolation, Interpolation::Hermite | Interpolation::GltfCubic) {
        track.velocities = track.slopes(options.leaving_velocities, options.arriving_velocities)?;
    }
    track.resample(kernels, out, velocity, times, |values| values.vector_parts())
}

/// A checked track in the caller's memory.
struct Recording<'a, T: Value> {
    times: Floats<'a>,
    keys: View<'a, T>,
    count: usize,
    curve: Curve,
    ends: Ends,
    /// The slopes that leave and arrive at each key, if the curve takes that kind.
    velocities: Option<[Vec3s<'a>; 2]>,
    tangents: Option<[Quats<'a>; 2]>,
}

impl<'a, T: Value> Recording<'a, T> {
    fn new(
        times: Floats<'a>,
        keys: View<'a, T>,
        quantity: Quantity,
        options: &ResampleOptions<'_>,
    ) -> Result<Self> {
        let count =
            Some(agreed_len(keys.len(), times.len())?).filter(|&len| len != ANY).unwrap_or(1);
        ErrorKind::Empty.unless(count > 0)?;
        check_key_times((0..count).map(|key| exact(&times, key)))?;
        let curve = Curve { quantity, interpolation: options.interpolation };
        Ok(Self { times, keys, count, curve, ends: options.ends, velocities: None, tangents: None })
    }

    /// Both lists, of which the first must be there.
    fn slopes<U: Value>(
        &self,
        leaving: Option<View<'a, U>>,
        arriving: Option<View<'a, U>>,
    ) -> Result<Option<[View<'a, U>; 2]>> {
        let leaving = leaving.ok_or(ErrorKind::InvalidOption)?;
        let arriving = arriving.unwrap_or(leaving);
        leaving.expect_len(self.count).and(arriving.expect_len(self.count))?;
        Ok(Some([leaving, arriving]))
    }

    /// What shapes the segment that starts at key `at`.
    fn around(&self, at: usize) -> Around {
        let duration = |key: usize| exact(&self.times, key + 1) - exact(&self.times, key);
        let extent = (self.count - 1, self.ends == Ends::Loop);
        let mut around =
            self.curve.quantity.around(at, extent, |key| key_of(&self.keys, key), duration);
        if let Some([leaving, arriving]) = &self.velocities {
            (around.keys[0], around.keys[3]) = (key_of(leaving, at), key_of(arriving, at + 1));
        } else if let Some([leaving, arriving]) = &self.tangents {
            (around.keys[0], around.keys[3]) = (key_of(leaving, at), key_of(arriving, at + 1));
        }
        around
    }

    /// `own_parts` takes the values from the keys that hold them.
    fn resample(
        &self,
        kernels: Kernels,
        out: ViewMut<'_, T>,
        velocity: Option<Vec3sMut<'_>>,
        times: Floats<'_>,
        own_parts: fn(Quats<'_>) -> View<'_, T>,
    ) -> Result<()> {
        times.expect_len(out.len())?;
        ViewMut::or_discard(velocity).expect_len(out.len())?;
        ErrorKind::OverlappingOutput.unless(!self.keys.starts_with(&out.into()))?;
        let timeline = Timeline { time: |key| exact(&self.times, key), keys: self.count };
        let [start, end] = [0, self.count - 1].map(&timeline.time);
        let steps = (self.curve.interpolation == Interpolation::Step).then(|| Steps {
            double: self.times.is_double(),
            spacing: (end - start) / self.count as f64,
        });
        let span = Span { start, end, ends: self.ends, steps };
        let (shared_time, mut batch) = (times.shared_f64(), SegmentBatch::new());
        let (mut at, mut around) = (0, self.around(0));
        for first in (0..out.len()).step_by(SegmentBatch::CAPACITY) {
            let count = SegmentBatch::CAPACITY.min(out.len() - first);
            for index in 0..count {
                let time = shared_time.map_or_else(|| exact(&times, first + index), |[time]| time);
                let playhead = span.playhead(time, times.is_double());
                let moment = match steps {
                    Some(_) => timeline.locate_step(playhead, at),
                    None => timeline.locate(playhead, at),
                };
                if moment.key != at {
                    (at, around) = (moment.key, self.around(moment.key));
                }
                batch.set(index, moment, around);
            }
            batch.evaluate(kernels, self.curve, count, velocity.is_some())?;
            write_from(kernels, out, first, own_parts(Quats::from(&batch.values[..count])))?;
            velocity.map_or(Ok(()), |out| {
                write_from(kernels, out, first, (&batch.velocities[..count]).into())
            })?;
        }
        Ok(())
    }
}

fn exact(times: &Floats<'_>, index: usize) -> f64 {
    times.get_f64(index).map_or(f64::NAN, |[time]| time)
}

/// Zero for one that is not there.
fn key_of<T: Value>(values: &View<'_, T>, index: usize) -> Key {
    let mut key = [0.0; 4];
    if let Some(value) = values.get(index) {
        key[..T::COUNT].copy_from_slice(value.floats());
    }
    key.into()
}

fn write_from<T: Value>(
    kernels: Kernels,
    out: ViewMut<'_, T>,
    first: usize,
    values: View<'_, T>,
) -> Result<()> {
    match out.slice(first, values.len()) {
        Ok(part) => kernels.copy(part, values),
        // Blocks of an odd size.
        Err(_) => (0..values.len())
            .try_for_each(|i| out.set(first + i, values.get(i).unwrap_or_default())),
    }
}
