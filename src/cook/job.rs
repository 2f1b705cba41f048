//! The ways of storing one clip, and the choice between them.

use super::check::Check;
use super::layout::{Layout, RootForm, keepable_tracks, key_times};
use super::measure::Worst;
use super::options::CookInfo;
use super::pack::exact_still_stream;
use super::progress::Progress;
use super::rate::choose_frames;
use super::reference::Reference;
use super::rig::Rig;
use super::sampler::{Sampler, Subject};
use super::schedule::Schedule;
use super::search::{Goal, Outcome, search};
use super::timing::{Timing, own_frames, stepping_grid};
use super::write::{Assembly, Stream};
use crate::animation::clip::Clip;
use crate::animation::clip::cooked::stream::MAX_FRAMES;
use crate::animation::clip::storage::keyed::Keyed;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::storage::tracks::{TrackKeys, Tracks};
use crate::animation::skeleton::Skeleton;
use crate::types::{Transform, try_filled};
use crate::{ErrorKind, Result};

/// The most joints times frames in a stream. A cook's time and memory are in proportion to that.
const MOST_JOINT_FRAMES: usize = 1 << 28;
/// Root motion and the heading are rounded to this share of the tolerance, since their errors add
/// up lap by lap, and no joint can make up for them.
const CARRIER_ROUNDING: f64 = 1.0 / 16.0;
/// The most of the tolerance that root motion may take, with the error of its frames' times.
const CARRIER_SHARE: f64 = 1.0 / 4.0;
/// A stream plays quicker than kept tracks, so it may be this many bytes larger.
const BYTES_FOR_SPEED: usize = 256;
/// Kept tracks are exact, so they are checked at only this many evenly spaced times.
const SPOT_CHECKS: usize = 33;

/// A cooked clip, which may not be within the tolerance.
pub struct Candidate {
    pub clip: Clip,
    pub info: CookInfo,
    share: f64,
}

impl Candidate {
    pub fn holds(&self) -> bool {
        self.share <= 1.0
    }

    /// The more accurate of two.
    fn or(self, other: Option<Self>) -> Self {
        other.filter(|other| other.share < self.share).unwrap_or(self)
    }
}

pub struct Job<'a> {
    pub source: &'a Clip,
    pub skeleton: &'a Skeleton,
    pub rig: &'a Rig,
    pub max_rate: f64,
    pub progress: &'a Progress<'a>,
}

impl Job<'_> {
    /// Cooks the clip as a stream. If its keys are not linear frames already, they are kept as they
    /// are instead, wherever a stream would be larger or would miss the tolerance.
    pub fn run(&self) -> Result<Candidate> {
        let (source, mut copy) = (self.source, Tracks::default());
        let mut most_frames = MAX_FRAMES.min(MOST_JOINT_FRAMES / source.joints);
        let frames = own_frames(source);
        ErrorKind::TooLarge.unless(frames.is_none_or(|grid| grid.keys.count <= most_frames))?;
        let tracks = keepable_tracks(source, &mut copy)?;
        if frames.is_some() {
            return self.streamed(tracks, most_frames)?.ok_or(ErrorKind::Internal.into());
        }

        let kept = self.all_kept(tracks)?;
        // A frame takes about a byte or more for each channel that moves. So a stream with more
        // frames than this is larger than the kept tracks, and is not worth the time to make.
        if kept.holds() {
            most_frames = most_frames.min(kept.info.bytes / kept.info.kept_tracks.max(1));
        }
        let most_bytes =
            (kept.info.bytes + BYTES_FOR_SPEED).min(source.size()).max(kept.info.bytes);
        Ok(match self.streamed(tracks, most_frames)? {
            Some(stream)
                if stream.holds() && (stream.info.bytes <= most_bytes || !kept.holds()) =>
            {
                stream
            }
            _ if kept.holds() => kept,
            stream => kept.or(stream),
        })
    }

    /// The clip with every channel that moves as a kept track. Only the narrowing of doubles can
    /// make it inexact, so a clip that has doubles is checked at every key.
    fn all_kept(&self, tracks: &Tracks) -> Result<Candidate> {
        let (source, span) = (self.source, &self.source.span);
        let layout = Layout::new(source, tracks, RootForm::Kept, &|_| true)?;
        let assembly = Assembly::new(source, self.skeleton, &layout)?;
        let clip = assembly.clip(&self.still_poses(&layout)?, &Stream::default())?;

        let spread = |check| {
            span.start + (span.end - span.start) * (check as f64 / (SPOT_CHECKS - 1) as f64)
        };
        let spots: [f64; SPOT_CHECKS] = core::array::from_fn(spread);
        let times = key_times(tracks.keys().filter(|_| !source.positions.is_empty()), &spots)?;
        let (mut check, mut worst) =
            (Check::new([source, &clip], Subject::Poses, self.rig)?, Worst::default());
        for time in times {
            worst = worst.or(check.at(time.clamp(span.start, span.end))?);
        }
        drop(check);
        self.candidate(clip, &layout, &Schedule::still(span.start), worst)
    }

    /// A stream that holds the clip's first pose.
    fn still_poses(&self, layout: &Layout<'_>) -> Result<Stream> {
        let (start, mut pose) =
            (self.source.span.start, try_filled(Transform::IDENTITY, self.source.joints)?);
        Sampler::new(self.source)?.stored((Subject::Poses, layout.root), start, &mut pose)?;
        let bytes = exact_still_stream(&pose, Schedule::still(start).grid, &layout.exact)?;
        Ok(Stream { bytes, ..Stream::default() })
    }

    /// The clip as streams of up to `most_frames`, with the first form of root motion that holds
    /// the tolerance. It is `None` if no such streams can follow the motion.
    fn streamed(&self, tracks: &Tracks, most_frames: usize) -> Result<Option<Candidate>> {
        let source = self.source;
        let frames = match own_frames(source) {
            None => stepping_grid(tracks, &source.span, self.max_rate, most_frames)?,
            frames => frames,
        };
        let (on_steps, mut best) = (frames.is_some_and(|grid| grid.steps), None::<Candidate>);
        let forms = RootForm::choices(source, tracks, on_steps);
        for &root in forms {
            let is_cooked = matches!(source.motion, Motion::Cooked(_));
            let keeps = |track: &TrackKeys<'_>| is_cooked || (track.steps() && !on_steps);
            let layout = Layout::new(source, tracks, root, &keeps)?;
            let Some(timing) = Timing::new(source, &layout, frames, (self.max_rate, most_frames))?
            else {
                continue;
            };
            // Kept tracks hold floats, so they are no better a form for root motion in doubles.
            let is_last_resort = Some(&root) == forms.last() || !source.positions.is_empty();
            best = match self.with_layout(&layout, &timing, is_last_resort)? {
                Some(made) if made.holds() => return Ok(Some(made)),
                Some(made) => Some(made.or(best)),
                None => best,
            };
        }
        Ok(best)
    }

    /// Makes the carrier's stream and then the poses', which can so allow for the carrier's error.
    /// Unless this `is_last_resort`, it gives up if that error leaves the poses too little.
    fn with_layout(
        &self,
        layout: &Layout<'_>,
        timing: &Timing<'_>,
        is_last_resort: bool,
    ) -> Result<Option<Candidate>> {
        let (source, assembly) = (self.source, Assembly::new(self.source, self.skeleton, layout)?);
        let (mut carrier, mut turning_rig) = (Outcome::default(), None);
        let reference = |subject, exact| {
            Reference::new(
                source,
                (subject, layout.root),
                exact,
                &timing.check_times,
                self.progress,
            )
        };
        if source.travels() && layout.root != RootForm::Kept {
            let body = self.rig.whole_body(source)?;
            let (checked, rounded) = (body.alone(CARRIER_SHARE)?, body.alone(CARRIER_ROUNDING)?);
            let (mut reference, poses) =
                (reference(Subject::Carrier, &[[false; 3]])?, self.still_poses(layout)?);
            let Some(taken) = choose_frames(&mut reference, &checked, timing)? else {
                return Ok(None);
            };
            let goal = Goal { checked: &checked, rounded: &rounded, taken: 0.7 * taken };
            carrier = search(&mut reference, goal, &|stream| assembly.clip(&poses, stream))?;
            if carrier.worst.share > 1.0 && !is_last_resort {
                return Ok(None);
            }
            if let Some(joint) = source.root_joint().filter(|_| layout.root == RootForm::Twisting) {
                turning_rig = Some(self.rig.turning_with(joint, &rounded.joints[0])?);
            }
        }

        let mut reference = reference(Subject::Poses, &layout.exact[..])?;
        let Some(resampling) = choose_frames(&mut reference, self.rig, timing)? else {
            return Ok(None);
        };
        // The frames' error is not counted in full, since it is greatest between frames, where the
        // error of rounding is least.
        let taken = 0.7 * resampling + CARRIER_SHARE * carrier.worst.share;
        let goal =
            Goal { checked: self.rig, rounded: turning_rig.as_ref().unwrap_or(self.rig), taken };
        let poses = search(&mut reference, goal, &|stream| assembly.clip(stream, &carrier.stream))?;
        let clip = assembly.clip(&poses.stream, &carrier.stream)?;
        self.candidate(clip, layout, &reference.schedule, poses.worst).map(Some)
    }

    fn candidate(
        &self,
        clip: Clip,
        layout: &Layout<'_>,
        frames: &Schedule,
        worst: Worst,
    ) -> Result<Candidate> {
        let info = CookInfo {
            bytes: clip.bytes()?.len(),
            rate: frames.grid.keys.rate,
            frames: frames.count(),
            kept_tracks: layout.kept.len(),
            error: (worst.share * self.rig.joints[worst.joint].tolerance) as f32,
            joint: worst.joint,
            time: worst.time.clamp(clip.span.start, clip.span.end),
        };
        Ok(Candidate { clip, info, share: worst.share })
    }
}
