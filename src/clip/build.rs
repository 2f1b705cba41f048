//! Building a clip from frames or from tracks.

use super::frames::{Frames, GivenFrames};
use super::root_motion::Travel;
use super::tracks::Tracks;
use super::{Clip, Motion, RootMotion};
use crate::pose::{self, Channel, PoseBlocks, check_joint_count};
use crate::skeleton::Skeleton;
use crate::track::{EvenKeys, Key, Span, Steps, as_key};
use crate::view::{Poses, Transforms, agreed_len};
use crate::{Ends, ErrorKind, Floats, Interpolation, Quats, Result, Vec3s};
use bytemuck::Zeroable;

/// How a clip plays. The default is linear and clamped, with no root motion taken out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClipOptions<'a> {
    /// The last key of a loop is the first of the next lap, so apart from the root's travel it
    /// should repeat the first.
    pub ends: Ends,
    /// What to take out of the root joint, for [`root_motion`](crate::Kernels::root_motion).
    pub root_motion: RootMotion,
    /// That joint, which should have no parent. The default is 0.
    pub root_joint: usize,
    /// From frames: `Step`, `Linear`, `CatmullRom` or `GltfCubic`. Tracks have their own.
    pub interpolation: Interpolation,
    /// From frames, for `GltfCubic`: the tangents that arrive at each frame, as rates of the
    /// components per second.
    pub arriving_tangents: Option<Poses<'a>>,
    /// Likewise those that leave it.
    pub leaving_tangents: Option<Poses<'a>>,
    /// From tracks: the time at which it ends, if not that of the last key. With frames, it
    /// is an error to set it.
    pub duration: Option<f64>,
    /// From tracks: the time at which it starts. By default a loop starts at 0, and a clamped clip
    /// at its first key if that is earlier. With frames, it is an error to set it.
    pub start: Option<f64>,
}

impl Default for ClipOptions<'_> {
    fn default() -> Self {
        Self {
            ends: Ends::Clamp,
            root_motion: RootMotion::None,
            root_joint: 0,
            interpolation: Interpolation::Linear,
            arriving_tangents: None,
            leaving_tangents: None,
            duration: None,
            start: None,
        }
    }
}

impl From<Ends> for ClipOptions<'_> {
    fn from(ends: Ends) -> Self {
        Self { ends, ..Self::default() }
    }
}

/// The values of a track: one per key. [`Interpolation::GltfCubic`] has three per key, as in a
/// glTF file: the tangent that arrives, the value, and the tangent that leaves.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Keys<'a> {
    Rotations(Quats<'a>),
    Translations(Vec3s<'a>),
    Scales(Vec3s<'a>),
}

/// One channel of one joint, with its own key times. It rests before the first and after the last.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Track<'a> {
    /// The joint that it moves.
    pub joint: usize,
    /// Rising, in seconds.
    pub times: Floats<'a>,
    /// The channel and its values.
    pub keys: Keys<'a>,
    /// `Step`, `Linear`, `CatmullRom` or `GltfCubic`.
    pub interpolation: Interpolation,
}

impl<'a> Track<'a> {
    /// From its fields.
    pub fn new(
        joint: usize,
        times: impl Into<Floats<'a>>,
        keys: Keys<'a>,
        interpolation: Interpolation,
    ) -> Self {
        Self { joint, times: times.into(), keys, interpolation }
    }

    pub(super) fn key_count(&self) -> usize {
        self.times.count().unwrap_or(1)
    }

    pub(super) fn time(&self, key: usize) -> f64 {
        self.times.get_f64(key).map_or(0.0, |[time]| time)
    }
}

impl<'a> Keys<'a> {
    fn of(pose: Transforms<'a>, channel: Channel) -> Self {
        match channel {
            Channel::Rotation => Self::Rotations(pose.rotations),
            Channel::Translation => Self::Translations(pose.translations),
            Channel::Scale => Self::Scales(pose.scales),
        }
    }

    pub(super) fn channel(&self) -> Channel {
        match self {
            Self::Rotations(_) => Channel::Rotation,
            Self::Translations(_) => Channel::Translation,
            Self::Scales(_) => Channel::Scale,
        }
    }

    pub(super) fn get(&self, index: usize) -> Key {
        match self {
            Self::Rotations(q) => q.get(index).unwrap_or_default(),
            Self::Translations(v) | Self::Scales(v) => as_key(v.get(index).unwrap_or_default()),
        }
    }

    pub(super) fn expect_len(&self, count: usize) -> Result<()> {
        match self {
            Self::Rotations(q) => q.expect_len(count),
            Self::Translations(v) | Self::Scales(v) => v.expect_len(count),
        }
    }
}

impl Clip {
    /// Builds a clip from evenly spaced poses, with frame 0 at time 0. This form plays quickest.
    ///
    /// Rotations are normalised, and their signs do not matter, except to `GltfCubic`. An error
    /// names a joint that has a key that is not finite.
    pub fn from_frames(
        frames: Poses<'_>,
        frames_per_second: f64,
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let shapes = [frames.rotations.shape(), frames.translations.shape(), frames.scales.shape()];
        let count = shapes.iter().try_fold(usize::MAX, |rows, shape| agreed_len(rows, shape.0))?;
        let count = if count == usize::MAX { 1 } else { count };
        let joints = shapes.iter().map(|shape| shape.1).min().unwrap_or(0);
        ErrorKind::Empty.unless(count > 0)?;
        check_joint_count(joints, Skeleton::MAX_JOINTS)?;
        frames.expect_shape(count, joints)?;
        ErrorKind::InvalidOption.unless((1e-9..=1e9).contains(&frames_per_second))?;
        let cubic = options.interpolation == Interpolation::GltfCubic;
        let tangents = [options.arriving_tangents, options.leaving_tangents];
        let tangents_suit = tangents.iter().all(|given| given.is_some() == cubic);
        ErrorKind::InvalidOption
            .unless(tangents_suit && options.duration.or(options.start).is_none())?;
        let [arriving, leaving] = tangents.map(|given| given.unwrap_or(frames));
        arriving.expect_shape(count, joints)?;
        leaving.expect_shape(count, joints)?;

        let parts = [frames, arriving, leaving];
        let build = |first: usize, joints: usize| {
            let entry = |channel, joint: usize, frame, part: usize| {
                parts[part]
                    .row(frame)
                    .map_or(Key::zeroed(), |pose| Keys::of(pose, channel).get(first + joint))
            };
            let (rate, ClipOptions { interpolation, ends, .. }) = (frames_per_second, *options);
            let still =
                pose::checked_copy(joints, &|joint| frames.row(0).ok()?.get(first + joint))?;
            let frames = Frames::new(
                &GivenFrames {
                    joints,
                    keys: EvenKeys { rate, count },
                    interpolation,
                    ends,
                    entry: &entry,
                },
                &still,
            )?;
            let steps = (interpolation == Interpolation::Step)
                .then_some(Steps { double: true, spacing: 1.0 / rate });
            let span = Span { steps, ..Span::new(0.0, (count - 1) as f64 / rate, ends) };
            Ok(Self { joints, span, still, motion: Motion::Frames(frames), travel: None })
        };
        build(0, joints)?.with_travel(options, || build(options.root_joint, 1))
    }

    /// Builds a clip from tracks, as glTF has them. A channel with no track keeps the rest pose.
    ///
    /// An error names the track: one with no keys, bad times, values that are not finite or a
    /// joint out of range, or the second for one channel.
    pub fn from_tracks(
        skeleton: &Skeleton,
        tracks: &[Track<'_>],
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let (span, rest) = (span_of(tracks, options)?, PoseBlocks::new(skeleton.rest_blocks()));
        let build = |first: usize, joints: usize, tracks: &[Track<'_>]| {
            let still = pose::checked_copy(joints, &|joint| Some(rest.get(first + joint)))?;
            let tracks = Tracks::new(tracks, joints, still.len(), &span)?;
            Ok(Self { joints, span, still, motion: Motion::Tracks(tracks), travel: None })
        };
        build(0, skeleton.joint_count(), tracks)?.with_travel(options, || {
            let own = tracks.iter().filter(|track| track.joint == options.root_joint);
            build(
                options.root_joint,
                1,
                &own.map(|&track| Track { joint: 0, ..track }).collect::<Vec<_>>(),
            )
        })
    }

    /// `root` builds a clip of the root joint alone.
    fn with_travel(
        mut self,
        options: &ClipOptions<'_>,
        root: impl FnOnce() -> Result<Self>,
    ) -> Result<Self> {
        if options.root_motion != RootMotion::None {
            ErrorKind::IndexOutOfRange.unless(options.root_joint < self.joints)?;
            self.travel =
                Some(Box::new(Travel::new(root()?, options.root_joint, options.root_motion)?));
        }
        Ok(self)
    }
}

/// Bad key times are left for [`Tracks::new`] to name.
fn span_of(tracks: &[Track<'_>], options: &ClipOptions<'_>) -> Result<Span> {
    let last = |track: &Track<'_>| track.time(track.key_count().saturating_sub(1));
    let end = options.duration.unwrap_or_else(|| tracks.iter().map(last).fold(0.0, f64::max));
    let start = options.start.unwrap_or_else(|| match options.ends {
        Ends::Loop => 0.0,
        Ends::Clamp => tracks.iter().map(|track| track.time(0)).fold(0.0, f64::min),
    });
    ErrorKind::InvalidOption.unless(
        options.duration.is_none_or(|end| (0.0..=f64::MAX).contains(&end))
            && options.start.is_none_or(|start| start <= end && (end - start).is_finite()),
    )?;
    let stepping = tracks.iter().filter(|track| track.interpolation == Interpolation::Step);
    let steps = stepping.map(Track::key_count).max().map(|keys| Steps {
        double: tracks.iter().all(|track| track.times.is_double()),
        spacing: (end - start) / keys as f64,
    });
    Ok(Span { steps, ..Span::new(start, end, options.ends) })
}
