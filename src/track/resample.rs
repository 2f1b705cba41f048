//! Resampling a track at new times. It finds the keys around each time, then runs the segment kernels on
//! them.

use super::keys::{is_lost, key_of, read_key};
use super::precision::{Precision, in_precision_of};
use super::recording::{Piece, Recording};
use super::{Around, BATCH_SEGMENTS, Curve, Quantity, ResampleOptions, SegmentBatch};
use crate::view::{ANY, agreed_len};
use crate::{
    ErrorKind, Floats, Input, Interpolation, Kernels, Output, Quat, Quats, QuatsMut, Result, Value,
    Vec3, Vec3s, Vec3sMut, VectorSpace, View, ViewMut,
};
use core::marker::PhantomData;

impl Kernels {
    /// Samples a track of rotations, given by `key_times` and `keys`, at each of `times`, which may
    /// come in any order. The optional `velocity` is in the world frame, in radians per unit of
    /// time. The default curve is smooth, and never overshoots its keys.
    ///
    /// Pass times as `f64` to keep clock timestamps exact. One key is enough, and keys may be
    /// unevenly spaced. A key time that is not finite, or not later than the one before, is an
    /// error, which has the index of that key. The option `repeated_times` can allow equal times.
    ///
    /// The signs of the keys do not change the rotations, except for keys a half turn apart and in
    /// glTF's cubic. A result takes the sign of the key before it, so [`unroll`](Self::unroll) the
    /// keys for results whose components are continuous.
    ///
    /// Keys may have any length, and are normalised. A key that is zero or not finite counts as
    /// lost: it is skipped, which leaves a gap for the curve to bridge. Lost keys at either end
    /// shorten the track, unless it loops. It is an error if every key is lost.
    ///
    /// If either output is doubles, the rotation is within 1e-14 rad. The velocity's error is then
    /// within 1e-14 times the speeds between the keys, however slow those are. A key is rounded
    /// first only if it has to be normalised, or if it is carried across the loop point of a track
    /// whose last key differs from its first.
    ///
    /// A time in `times` that is not finite gives NaN. Any result may need any key, so this does not
    /// work in place.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat};
    /// let stamps = [1.7e9, 1.7e9 + 0.02, 1.7e9 + 0.05];
    /// let keys = [0.0f32, 0.02, 0.05].map(|h| Quat::new(h.sin(), 0.0, 0.0, h.cos()));
    /// let mut at = [Quat::IDENTITY];
    /// let options = Default::default();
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

    /// [`resample`](Self::resample) for positions or scales. A key is lost only if it is not
    /// finite. In doubles, a position's error is within 1e-14 times the magnitude of its keys. Its
    /// velocity's error is within 1e-14 times the speeds between the keys, however far they are
    /// from the origin.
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
    in_precision_of!([out, ViewMut::or_discard(velocity)], S => {
        rotations_in::<S>(kernels, out, velocity, key_times, keys, times, options)
    })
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
    in_precision_of!([out, ViewMut::or_discard(velocity)], S => {
        vectors_in::<S>(kernels, out, velocity, key_times, keys, times, options)
    })
}

/// It is not inlined, so that only one precision's buffers are on the stack.
#[inline(never)]
fn rotations_in<S: Precision>(
    kernels: Kernels,
    out: QuatsMut<'_>,
    velocity: Option<Vec3sMut<'_>>,
    key_times: Floats<'_>,
    keys: Quats<'_>,
    times: Floats<'_>,
    options: &ResampleOptions<'_>,
) -> Result<()> {
    let mut track =
        CheckedTrack::<S, _>::new(key_times, keys, Quantity::Rotation(options.form), options)?;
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
    track.check_request(out, velocity, times)?;
    track.resample(kernels, out, velocity, times, |values| values)
}

#[inline(never)]
fn vectors_in<S: Precision>(
    kernels: Kernels,
    out: Vec3sMut<'_>,
    velocity: Option<Vec3sMut<'_>>,
    key_times: Floats<'_>,
    keys: Vec3s<'_>,
    times: Floats<'_>,
    options: &ResampleOptions<'_>,
) -> Result<()> {
    let gltf = options.interpolation == Interpolation::GltfCubic;
    let space = if gltf { VectorSpace::Position } else { options.space };
    let mut track = CheckedTrack::<S, _>::new(key_times, keys, Quantity::Vector(space), options)?;
    ErrorKind::InvalidOption.unless(options.interpolation != Interpolation::Squad)?;
    if gltf || options.interpolation == Interpolation::Hermite {
        track.velocities = track.slopes(options.leaving_velocities, options.arriving_velocities)?;
    }
    track.check_request(out, velocity, times)?;
    track.resample(kernels, out, velocity, times, |values| values.vector_parts())
}

/// A checked track in the caller's memory, which is read in the precision `S`.
struct CheckedTrack<'a, S, T: Value> {
    recording: Recording<'a>,
    keys: View<'a, T>,
    count: usize,
    curve: Curve,
    /// The slopes that leave and arrive at each key, if the curve takes that kind.
    velocities: Option<[Vec3s<'a>; 2]>,
    tangents: Option<[Quats<'a>; 2]>,
    precision: PhantomData<S>,
}

impl<'a, S: Precision, T: Value> CheckedTrack<'a, S, T> {
    fn new(
        times: Floats<'a>,
        keys: View<'a, T>,
        quantity: Quantity,
        options: &ResampleOptions<'_>,
    ) -> Result<Self> {
        let count =
            Some(agreed_len(keys.len(), times.len())?).filter(|&len| len != ANY).unwrap_or(1);
        let recording = Recording::new(times, count, &|key| is_lost::<S, T>(&keys, key), options)?;
        let curve = Curve { quantity, interpolation: options.interpolation };
        Ok(Self {
            recording,
            keys,
            count,
            curve,
            velocities: None,
            tangents: None,
            precision: PhantomData,
        })
    }

    /// Checks the lists of leaving and arriving slopes. `leaving` is required, and is the default
    /// for `arriving`.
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

    fn check_request(
        &self,
        out: ViewMut<'_, T>,
        velocity: Option<Vec3sMut<'_>>,
        times: Floats<'_>,
    ) -> Result<()> {
        times.expect_len(out.len())?;
        ViewMut::or_discard(velocity).expect_len(out.len())?;
        ErrorKind::OverlappingOutput.unless(!self.keys.starts_with(&out.into()))?;
        self.recording.check_within(&times, out.len())
    }

    /// Whether a piece is a gap that the curve must cross in a straight line.
    fn goes_straight(&self, piece: &Piece) -> bool {
        piece.is_gap && self.curve.interpolation != Interpolation::Step
    }

    /// The piece that covers the segment that starts at key `at`, with no lost key in it.
    fn valid_piece(&self, at: usize) -> Piece {
        let (piece, is_lost) = (self.recording.piece(at), |key| is_lost::<S, T>(&self.keys, key));
        match piece.stencil.has_key(is_lost) {
            true => self.recording.without_lost_keys(piece, &is_lost),
            false => piece,
        }
    }

    /// The [`valid_piece`](Self::valid_piece) at key `at`, and the values that shape it.
    fn shaped_piece(&self, at: usize) -> (Piece, Around<S>) {
        let read = |piece: &Piece| {
            self.curve.quantity.around::<S>(&piece.stencil, |key| read_key::<S, T>(&self.keys, key))
        };
        // Lost keys are rare, so check for them only after a value comes back non-finite.
        let mut piece = self.recording.piece(at);
        let mut around = read(&piece);
        if !around.keys.iter().all(|&key| S::is_finite_key(key)) {
            piece = self.valid_piece(at);
            around = read(&piece);
        }
        let [a, b] = piece.stencil.own.keys;
        if let Some([leaving, arriving]) = &self.velocities {
            (around.keys[0], around.keys[3]) =
                (key_of::<S, _>(leaving, a), key_of::<S, _>(arriving, b));
        } else if let Some([leaving, arriving]) = &self.tangents {
            (around.keys[0], around.keys[3]) =
                (key_of::<S, _>(leaving, a), key_of::<S, _>(arriving, b));
        }
        (piece, around)
    }

    /// `own_parts` views the batch's four-component keys as values of type `T`.
    fn resample(
        &self,
        kernels: Kernels,
        out: ViewMut<'_, T>,
        velocity: Option<Vec3sMut<'_>>,
        times: Floats<'_>,
        own_parts: fn(Quats<'_>) -> View<'_, T>,
    ) -> Result<()> {
        let time = times.exact_reader();
        let mut batch = SegmentBatch::<S>::new();
        let (mut at, (mut piece, mut around)) = (0, self.shaped_piece(0));
        for first in (0..out.len()).step_by(BATCH_SEGMENTS) {
            let count = BATCH_SEGMENTS.min(out.len() - first);
            let (mut straights, mut any_straight) = ([false; BATCH_SEGMENTS], false);
            for index in 0..count {
                let [time] = time(first + index);
                let moment = self.recording.moment_inside(&piece, time).unwrap_or_else(|| {
                    let located = self.recording.locate(time, times.is_double(), at);
                    at = located.moment.key;
                    if !piece.covers.contains(&at) {
                        (piece, around) = self.shaped_piece(at);
                    }
                    self.recording.moment_on(&piece, located)
                });
                batch.set(index, moment, around);
                let straight = self.goes_straight(&piece);
                (straights[index], any_straight) = (straight, any_straight | straight);
            }
            batch.evaluate(kernels, self.curve, count, velocity.is_some())?;
            batch.keep_keys(self.curve, count);
            write_from(kernels, out, first, own_parts(Quats::from(&batch.values[..count])))?;
            velocity.map_or(Ok(()), |out| {
                write_from(kernels, out, first, (&batch.velocities[..count]).into())
            })?;
            if any_straight {
                let line = Curve { interpolation: Interpolation::Linear, ..self.curve };
                batch.evaluate(kernels, line, count, velocity.is_some())?;
                batch.keep_keys(line, count);
                let values = own_parts(Quats::from(&batch.values));
                let velocities = Vec3s::from(&batch.velocities);
                for index in (0..count).filter(|&index| straights[index]) {
                    write_one(out, first, values, index)?;
                    write_one(ViewMut::or_discard(velocity), first, velocities, index)?;
                }
            }
        }
        Ok(())
    }
}

fn write_from<T: Value>(
    kernels: Kernels,
    out: ViewMut<'_, T>,
    first: usize,
    values: View<'_, T>,
) -> Result<()> {
    match out.slice(first, values.len()) {
        Ok(part) => kernels.copy(part, values),
        // `first` is inside one of the output's blocks, so write the elements one by one.
        Err(_) => (0..values.len()).try_for_each(|index| write_one(out, first, values, index)),
    }
}

/// Copies element `index` of `values`, which belong at `first` in `out`.
fn write_one<T: Value>(
    out: ViewMut<'_, T>,
    first: usize,
    values: View<'_, T>,
    index: usize,
) -> Result<()> {
    out.set_f64(first + index, values.get_f64(index).ok_or(ErrorKind::IndexOutOfRange)?)
}
