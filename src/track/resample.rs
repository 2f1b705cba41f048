//! Resampling a whole track: find the keys around each time, then run the segment kernels on them.

use super::keys::{is_lost, key_of, read_key};
use super::recording::{Piece, Recording};
use super::{Around, Curve, PreciseSegment, Quantity, ResampleOptions, SegmentBatch};
use crate::kernel::Vector;
use crate::view::{ANY, Components, agreed_len};
use crate::{
    ErrorKind, Floats, Input, Interpolation, Kernels, Output, Quat, Quats, QuatsMut, Result, Value,
    Vec3, Vec3s, Vec3sMut, VectorSpace, View, ViewMut,
};

impl Kernels {
    /// A track of rotations at each of `times`, which may come in any order. The optional
    /// `velocity` is in the world frame, in radians per unit of time. The default curve is smooth,
    /// and never overshoots its keys.
    ///
    /// Pass times as `f64` to keep clock timestamps exact. One key is enough, and keys may be
    /// unevenly spaced. A key time that is not finite, or not later than the one before, is an
    /// error that names the key, though the options can allow repeats.
    ///
    /// The signs of the keys do not change the rotations, except for keys a half turn apart and in
    /// glTF's cubic. A result takes the sign of the key before it, so [`unroll`](Self::unroll) the
    /// keys for results whose components are continuous.
    ///
    /// Keys may have any length, and are normalised. A key that is zero or not finite is lost, and
    /// the curve bridges it as a gap. Keys that are lost at an end shorten the track, unless it
    /// loops. It is an error if all are lost.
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
    /// finite. If the keys are positions in doubles and an output is doubles, it is computed in
    /// `f64`.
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
    let mut track = CheckedTrack::new(key_times, keys, Quantity::Rotation(options.form), options)?;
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

fn resample_vectors(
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
    let mut track = CheckedTrack::new(key_times, keys, Quantity::Vector(space), options)?;
    ErrorKind::InvalidOption.unless(options.interpolation != Interpolation::Squad)?;
    if gltf || options.interpolation == Interpolation::Hermite {
        track.velocities = track.slopes(options.leaving_velocities, options.arriving_velocities)?;
    }
    track.check_request(out, velocity, times)?;
    if space == VectorSpace::Position && out.wants_doubles(velocity, &[keys]) {
        return track.resample_in_doubles(out, ViewMut::or_discard(velocity), times);
    }
    track.resample(kernels, out, velocity, times, |values| values.vector_parts())
}

/// A checked track in the caller's memory.
struct CheckedTrack<'a, T: Value> {
    recording: Recording<'a>,
    keys: View<'a, T>,
    count: usize,
    curve: Curve,
    /// The slopes that leave and arrive at each key, if the curve takes that kind.
    velocities: Option<[Vec3s<'a>; 2]>,
    tangents: Option<[Quats<'a>; 2]>,
}

impl<'a, T: Value> CheckedTrack<'a, T> {
    fn new(
        times: Floats<'a>,
        keys: View<'a, T>,
        quantity: Quantity,
        options: &ResampleOptions<'_>,
    ) -> Result<Self> {
        let count =
            Some(agreed_len(keys.len(), times.len())?).filter(|&len| len != ANY).unwrap_or(1);
        let recording = Recording::new(times, count, &|key| is_lost(&keys, key), options)?;
        let curve = Curve { quantity, interpolation: options.interpolation };
        Ok(Self { recording, keys, count, curve, velocities: None, tangents: None })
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
        let (piece, is_lost) = (self.recording.piece(at), |key| is_lost(&self.keys, key));
        match piece.stencil.has_key(is_lost) {
            true => self.recording.without_lost_keys(piece, &is_lost),
            false => piece,
        }
    }

    /// The [`valid_piece`](Self::valid_piece) at key `at`, and the values that shape it.
    fn shaped_piece(&self, at: usize) -> (Piece, Around) {
        let read = |piece: &Piece| {
            self.curve.quantity.around(&piece.stencil, |key| read_key(&self.keys, key))
        };
        // Lost keys are rare, so check for them only after a value comes back non-finite.
        let mut piece = self.recording.piece(at);
        let mut around = read(&piece);
        if !around.keys.iter().all(|key| key.all_finite()) {
            piece = self.valid_piece(at);
            around = read(&piece);
        }
        let [a, b] = piece.stencil.own.keys;
        if let Some([leaving, arriving]) = &self.velocities {
            (around.keys[0], around.keys[3]) = (key_of(leaving, a), key_of(arriving, b));
        } else if let Some([leaving, arriving]) = &self.tangents {
            (around.keys[0], around.keys[3]) = (key_of(leaving, a), key_of(arriving, b));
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
        let mut batch = SegmentBatch::new();
        let (mut at, (mut piece, mut around)) = (0, self.shaped_piece(0));
        for first in (0..out.len()).step_by(SegmentBatch::CAPACITY) {
            let count = SegmentBatch::CAPACITY.min(out.len() - first);
            let (mut straights, mut any_straight) = ([false; SegmentBatch::CAPACITY], false);
            for index in 0..count {
                let located = self.recording.locate(time(first + index)[0], times.is_double(), at);
                at = located.moment.key;
                if !piece.covers.contains(&at) {
                    (piece, around) = self.shaped_piece(at);
                }
                batch.set(index, self.recording.moment_on(&piece, located), around);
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
                for index in (0..count).filter(|&index| straights[index]) {
                    out.set(
                        first + index,
                        own_parts(Quats::from(&batch.values[index])).get(0).unwrap_or_default(),
                    )?;
                    velocity
                        .map_or(Ok(()), |out| out.set(first + index, batch.velocities[index]))?;
                }
            }
        }
        Ok(())
    }
}

impl CheckedTrack<'_, Vec3> {
    #[inline(never)]
    fn resample_in_doubles(
        &self,
        out: Vec3sMut<'_>,
        velocity: Vec3sMut<'_>,
        times: Floats<'_>,
    ) -> Result<()> {
        let point = |values: &Vec3s<'_>, index| {
            Vector::from_array(values.get_f64(index).unwrap_or_default())
        };
        let velocities = |[a, b]: [usize; 2]| match &self.velocities {
            Some([leaving, arriving]) => [point(leaving, a), point(arriving, b)],
            None => [Vector::zero(); 2],
        };
        let (time, mut at, mut piece) = (times.exact_reader(), 0, self.valid_piece(0));
        for index in 0..out.len() {
            let located = self.recording.locate(time(index)[0], times.is_double(), at);
            at = located.moment.key;
            if !piece.covers.contains(&at) {
                piece = self.valid_piece(at);
            }
            let straight = self.goes_straight(&piece);
            let segment = PreciseSegment {
                interpolation: if straight {
                    Interpolation::Linear
                } else {
                    self.curve.interpolation
                },
                stencil: &piece.stencil,
                key: &|key| point(&self.keys, key),
                velocities: &velocities,
            };
            let moment = self.recording.moment_on(&piece, located);
            let [value, rate] = segment.at(moment, located.time - piece.start);
            out.set_f64(index, value.to_array()).and(velocity.set_f64(index, rate.to_array()))?;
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
        Err(_) => (0..values.len())
            .try_for_each(|i| out.set(first + i, values.get(i).unwrap_or_default())),
    }
}
