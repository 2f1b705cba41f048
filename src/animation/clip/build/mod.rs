//! Building a clip from frames or from tracks.

mod closing;
mod lead_in;
mod seam;
mod values;

use super::root_motion::lone::LoneJoint;
use super::root_motion::travel::Travel;
use super::storage::boxed::Boxed;
use super::storage::content::{Content, is_identity};
use super::storage::frames::{Frames, GivenFrames};
use super::storage::length::Length;
use super::storage::motion::Motion;
use super::storage::positions::Positions;
use super::storage::tracks::Tracks;
use super::{Clip, ClipCursor, ClipOptions, Keys, RootMotion, Track};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, Channel, PoseBlocks, check_joint_count};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::Poses;
use crate::kernel::Vector;
use crate::track::{EvenKeys, Key, Playhead, Span, Steps};
use crate::types::{Transform, sort_by, try_extend, try_filled};
use crate::view::{ANY, Block, agreed_len};
use crate::{Ends, ErrorKind, Grid, Interpolation, Kernels, Quat, Result, Vec3, Vec3s};
use alloc::vec::Vec;
use bytemuck::Zeroable;
use core::ops::Range;
use seam::{Progress, Seam};

impl Clip {
    /// Builds a clip from evenly spaced local poses, with frame 0 at time 0. This form plays
    /// quickest.
    ///
    /// Rotations are normalised, and their signs do not matter, except with `GltfCubic`. A rotation
    /// of four zeros is a lost key, which is filled in from the keys on either side.
    ///
    /// An error names a joint that has a key that is not finite, or a joint whose rotations are all
    /// lost. With root motion and no skeleton in the options, it also names a joint that comes
    /// before the root joint and is not the identity, since that could be its ancestor.
    pub fn from_frames(
        frames: Poses<'_>,
        frames_per_second: f64,
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let clip = CheckedFrames::new(frames, None, frames_per_second, options)?.clip()?;
        clip.with_content(options, None)
    }

    /// [`from_frames`](Self::from_frames) for rotations alone. `rotations` has a row for each frame
    /// and a column for each joint of the skeleton. Bone lengths and scales are those of the rest
    /// pose. `root_translations`, one for each frame, move the options' `root_joint`.
    ///
    /// ```
    /// use quatkern::clip::Clip;
    /// use quatkern::skeleton::{Skeleton, Transform};
    /// use quatkern::{Grid, Quat, Vec3};
    /// let bone = Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.3, 0.0));
    /// let arm = Skeleton::new(&[None, Some(0)], &[Transform::IDENTITY, bone])?;
    /// let rotations = [Quat::IDENTITY; 2 * 61];
    /// let clip = Clip::from_rotations(&arm, Grid::new(&rotations, 2)?, None, 30.0, &Default::default())?;
    /// assert_eq!(clip.duration(), 2.0);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn from_rotations(
        skeleton: &Skeleton,
        rotations: Grid<'_, Quat>,
        root_translations: Option<Vec3s<'_>>,
        frames_per_second: f64,
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let joints = skeleton.joint_count();
        ErrorKind::JointCountMismatch.unless_fits(joints, rotations.shape().1)?;
        ErrorKind::InvalidOption.unless(options.interpolation != Interpolation::GltfCubic)?;
        let mut frames = Poses { rotations, ..Poses::shared(skeleton.rest()) };
        if options.additive {
            (frames.translations, frames.scales) =
                (Grid::shared(&Vec3::ZERO), Grid::shared(&Vec3::ONE));
        }
        let options = ClipOptions { skeleton: Some(skeleton), ..*options };
        let source = CheckedFrames::new(frames, root_translations, frames_per_second, &options)?;
        let root = root_translations.map(|_| (options.root_joint, Channel::Translation));
        let keyed = &mut (0..joints).map(|joint| (joint, Channel::Rotation)).chain(root);
        source.clip()?.with_content(&options, Some((skeleton, keyed)))
    }

    /// Builds a clip from tracks, as glTF has them. A channel with no track keeps the rest pose, or
    /// adds nothing in an additive layer. Rotations are read as in
    /// [`from_frames`](Self::from_frames).
    ///
    /// An error names the track at fault. That is a track with no keys or only lost ones, with bad
    /// times, with values that are not finite, or with a joint that is out of range. It may also be
    /// the second track for one channel, or the first track of a joint whose loop cannot be closed.
    pub fn from_tracks(
        skeleton: &Skeleton,
        tracks: &[Track<'_>],
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let build = |tracks: &[Track<'_>], start: Option<f64>| {
            let options = &ClipOptions { start, ..*options };
            let open = |tracks: &[Track<'_>]| Self::from_open_tracks(skeleton, tracks, options);
            if options.close_loop { closing::close(skeleton, tracks, &open) } else { open(tracks) }
        };
        let late_start = lead_in::late_start(tracks, options);
        // This also checks the tracks, which `lead_in` relies on.
        let mut clip = build(tracks, late_start.or(options.start))?;
        let span = [clip.span.start, clip.span.end];
        if late_start.is_some() && lead_in::lacks_frame_zero(tracks, span) {
            clip = lead_in::with_frame_zero(tracks, span, &|tracks| build(tracks, None))?;
        }
        let chosen = [options.start, options.duration].map(|time| time.is_some());
        let keyed = &mut tracks.iter().map(|track| (track.joint, track.keys.channel()));
        let clip = Self { length: Length { longer: None, chosen }, ..clip };
        clip.with_content(options, Some((skeleton, keyed)))
    }

    /// Works out whether the clip holds poses or differences. If the clip fills channels from a rest
    /// pose, `over_rest` has the skeleton and the channels that have keys.
    fn with_content(
        self,
        options: &ClipOptions<'_>,
        over_rest: Option<(&Skeleton, &mut dyn Iterator<Item = (usize, Channel)>)>,
    ) -> Result<Self> {
        if options.additive {
            return Ok(Self { content: Content::Differences, ..self });
        }
        if let Some((skeleton, keyed)) = over_rest
            && let Some(content) = Content::over_rest(skeleton, keyed, self.travels())?
        {
            return Ok(Self { content, ..self });
        }
        let mut pose = try_filled(Block::ZERO, pose::block_count(self.joints))?;
        let start = ClipCursor::new(&self, Playhead::within(self.span.start));
        start.sample(Kernels::reproducible(), &mut pose, None)?;
        Ok(Self { content: Content::unstated(PoseBlocks::new(&pose), self.joints), ..self })
    }

    /// Builds a clip from the tracks as they are, without closing its loop.
    fn from_open_tracks(
        skeleton: &Skeleton,
        tracks: &[Track<'_>],
        options: &ClipOptions<'_>,
    ) -> Result<Self> {
        let (span, rest) = (span_of(tracks, options)?, PoseBlocks::new(skeleton.rest_blocks()));
        let build = |joints: Range<usize>, tracks: &[Track<'_>]| {
            let still = pose::checked_copy(joints.len(), &|joint| {
                Some(if options.additive {
                    Transform::IDENTITY
                } else {
                    rest.get(joints.start + joint)
                })
            })?;
            let motion = Motion::Tracks(Tracks::new(tracks, joints.len(), &span)?);
            let mut positions = Positions::default();
            for track in tracks.iter().filter(|track| track.keys.are_double_translations()) {
                let times = (0..track.key_count()).map(|key| track.time(key));
                let part = |key, part| track.keys.point(track.index(key, part));
                positions.push_track(track.joint, track.interpolation, times, &part)?;
            }
            Ok(Self { positions, ..Self::new(joints.len(), span, still, motion) })
        };
        let lone = |joint: usize, key_times: &mut Vec<f64>| {
            let mut own = Vec::new();
            for track in tracks.iter().filter(|track| track.joint == joint) {
                try_extend(&mut own, [Track { joint: 0, ..*track }].into_iter())?;
                if track.keys.channel() == Channel::Rotation {
                    try_extend(key_times, (0..track.key_count()).map(|key| track.time(key)))?;
                }
            }
            build(joint..joint + 1, &own)
        };
        build(0..skeleton.joint_count(), tracks)?.with_travel(Some(skeleton), options, &lone)
    }

    /// Adds the root motion that the options ask for. `lone(joint, times)` builds a clip of that
    /// joint alone, and adds the times of its rotation keys to `times`.
    fn with_travel(
        mut self,
        skeleton: Option<&Skeleton>,
        options: &ClipOptions<'_>,
        lone: &dyn Fn(usize, &mut Vec<f64>) -> Result<Self>,
    ) -> Result<Self> {
        if options.root_motion == RootMotion::None {
            return Ok(self);
        }
        let (root, Span { start, end, .. }) = (options.root_joint, self.span);
        ErrorKind::InvalidOption.unless(!options.additive)?;
        ErrorKind::IndexOutOfRange.unless(root < self.joints)?;
        let (mut path, mut key_times) = (Vec::new(), Vec::new());
        try_extend(&mut key_times, [start, end].into_iter())?;
        for joint in core::iter::successors(Some(root), |&joint| skeleton?.parent(joint)) {
            let Self { span, still, motion, positions, .. } = lone(joint, &mut key_times)?;
            let alone = LoneJoint::new(joint, span, still, motion, positions);
            try_extend(&mut path, [alone].into_iter())?;
            key_times.retain(|time| (start..=end).contains(time));
            sort_by(&mut key_times, f64::total_cmp)?;
            key_times.dedup();
        }
        path.reverse();
        let rest = skeleton.and_then(|skeleton| {
            let rest = PoseBlocks::new(skeleton.rest_blocks());
            let locals = path.iter().map(|lone| rest.get(lone.joint).broadcast::<f32>());
            Some(locals.reduce(Placement::compose)?.rotation)
        });
        self.travel = Some(Boxed::new(Travel::new(path, rest, &self.span, &key_times, options)?)?);
        Ok(self)
    }
}

/// Frames whose shapes have been checked.
struct CheckedFrames<'a> {
    /// The poses, the tangents that arrive and those that leave.
    parts: [Poses<'a>; 3],
    /// Translations that replace those of the root joint in the poses.
    root_translations: Option<Vec3s<'a>>,
    joints: usize,
    keys: EvenKeys,
    options: &'a ClipOptions<'a>,
}

impl<'a> CheckedFrames<'a> {
    fn new(
        frames: Poses<'a>,
        root_translations: Option<Vec3s<'a>>,
        rate: f64,
        options: &'a ClipOptions<'a>,
    ) -> Result<Self> {
        let shapes = [frames.rotations.shape(), frames.translations.shape(), frames.scales.shape()];
        let count = root_translations.map_or(ANY, |translations| translations.len());
        let count = shapes.iter().try_fold(count, |rows, shape| agreed_len(rows, shape.0))?;
        let count = if count == ANY { 1 } else { count };
        let rigged = options.skeleton.map(Skeleton::joint_count);
        let joints = shapes.iter().map(|shape| shape.1).filter(|&joints| joints != ANY).min();
        let joints = joints.or(rigged).unwrap_or(ANY);
        ErrorKind::Empty.unless(count > 0)?;
        check_joint_count(joints, Skeleton::MAX_JOINTS)?;
        frames.expect_shape(count, joints)?;
        ErrorKind::JointCountMismatch.unless_equal(rigged.unwrap_or(joints), joints)?;
        ErrorKind::IndexOutOfRange
            .unless(root_translations.is_none() || options.root_joint < joints)?;
        ErrorKind::InvalidOption.unless((1e-9..=1e9).contains(&rate))?;
        let cubic = options.interpolation == Interpolation::GltfCubic;
        let tangents = [options.arriving_tangents, options.leaving_tangents];
        let tangents_suit = tangents.iter().all(|given| given.is_some() == cubic);
        ErrorKind::InvalidOption
            .unless(tangents_suit && options.duration.or(options.start).is_none())?;
        let [arriving, leaving] = tangents.map(|given| given.unwrap_or(frames));
        arriving.expect_shape(count, joints)?;
        leaving.expect_shape(count, joints)?;
        let (parts, keys) = ([frames, arriving, leaving], EvenKeys { rate, count });
        Ok(Self { parts, root_translations, joints, keys, options })
    }

    /// The list that holds a part of a key, and the part's index in that list. Part 0 is the value,
    /// and parts 1 and 2 are the tangents.
    fn find(
        &self,
        channel: Channel,
        joint: usize,
        frame: usize,
        part: usize,
    ) -> Option<(Keys<'a>, usize)> {
        match self.root_translations {
            Some(root) if channel == Channel::Translation && joint == self.options.root_joint => {
                Some((Keys::Translations(root), frame))
            }
            _ => Some((Keys::of(self.parts[part].row(frame).ok()?, channel), joint)),
        }
    }

    fn clip(&self) -> Result<Clip> {
        let open = self.clip_with(&[])?;
        self.check_root_has_no_hidden_parent()?;
        if !self.options.close_loop || self.options.interpolation == Interpolation::Step {
            return Ok(open);
        }
        self.clip_with(&Seam::of_each_joint(&open, self.options.skeleton)?)
    }

    /// Root motion is measured in model space. Without a skeleton, that is known only if every
    /// joint that could be a parent of the root joint is the identity throughout.
    fn check_root_has_no_hidden_parent(&self) -> Result<()> {
        if self.options.root_motion == RootMotion::None || self.options.skeleton.is_some() {
            return Ok(());
        }
        for frame in 0..self.keys.count {
            let pose = self.parts[0].row(frame)?;
            let could_move_root = |&joint: &usize| {
                let local = pose.get(joint).unwrap_or(Transform::IDENTITY);
                !Channel::ALL.into_iter().all(|channel| is_identity(&local, channel))
            };
            if let Some(joint) = (0..self.options.root_joint).find(could_move_root) {
                return Err(ErrorKind::NeedsSkeleton.at(joint));
            }
        }
        Ok(())
    }

    /// Builds the whole clip with its root motion. `seams` is empty, or has a seam to close for
    /// each joint.
    fn clip_with(&self, seams: &[Seam]) -> Result<Clip> {
        let EvenKeys { rate, count } = self.keys;
        let lone = |joint: usize, key_times: &mut Vec<f64>| {
            try_extend(key_times, (0..count).map(|frame| frame as f64 / rate))?;
            self.clip_of(joint..joint + 1, seams)
        };
        self.clip_of(0..self.joints, seams)?.with_travel(self.options.skeleton, self.options, &lone)
    }

    /// Builds a clip of a range of the joints, without root motion.
    fn clip_of(&self, range: Range<usize>, seams: &[Seam]) -> Result<Clip> {
        let (joints, keys, &ClipOptions { interpolation, ends, .. }) =
            (range.len(), self.keys, self.options);
        let find =
            |channel, joint, frame, part| self.find(channel, range.start + joint, frame, part);
        let seam = |joint: usize, frame: usize| {
            let [time, end] = [frame, keys.count - 1].map(|frame| frame as f64 / keys.rate);
            seams.get(range.start + joint).map(|seam| (seam, Progress::new(time, 0.0, end)))
        };
        let entry = |channel, joint, frame, part| {
            let given = |part| {
                find(channel, joint, frame, part)
                    .map_or(Key::zeroed(), |(keys, index)| keys.get(index))
            };
            match seam(joint, frame) {
                Some((seam, at)) => seam.key(channel, at, part, &given),
                None => given(part),
            }
        };
        let still = pose::checked_copy(joints, &|joint| {
            let [rotation, t, s] = Channel::ALL.map(|channel| entry(channel, joint, 0, 0));
            let [translation, scale] = [t, s].map(|key| Vec3::new(key.x, key.y, key.z));
            Some(Transform { rotation, translation, scale })
        })?;
        let frames =
            Frames::new(&GivenFrames { joints, keys, interpolation, ends, entry: &entry }, &still)?;
        let mut positions = Positions::default();
        for joint in 0..joints {
            let find = |frame, part| find(Channel::Translation, joint, frame, part);
            if find(0, 0).is_some_and(|(keys, _)| keys.are_double_translations()) {
                let part = |frame, part| {
                    let given = find(frame, part).map_or(Vector::zero(), |(keys, i)| keys.point(i));
                    seam(joint, frame).map_or(given, |(seam, at)| {
                        seam.point(Channel::Translation, at, part, given)
                    })
                };
                positions.push_frames(joint, interpolation, keys, &part)?;
            }
        }
        let steps = (interpolation == Interpolation::Step)
            .then_some(Steps { double: true, spacing: 1.0 / keys.rate });
        let span = Span { steps, ..Span::new(0.0, (keys.count - 1) as f64 / keys.rate, ends) };
        Ok(Clip { positions, ..Clip::new(joints, span, still, Motion::Frames(frames)) })
    }
}

/// The span of time that the tracks and the options give. Bad key times are not refused here, since
/// [`Tracks::new`] can name their track.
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
