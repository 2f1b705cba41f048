//! The motion that a stream is cooked from, and the times at which the two are compared.

use super::layout::RootForm;
use super::progress::Progress;
use super::rig::{JointTolerance, Rig};
use super::sampler::{Sampler, Subject};
use super::schedule::Schedule;
use crate::Result;
use crate::animation::clip::Clip;
use crate::animation::pose::Channel;
use crate::kernel::Vector;
use crate::math::rate;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{Transform, try_extend, try_filled};
use crate::view::Components;
use alloc::vec::Vec;

/// Two rotations whose dot product is smaller than this are within a degree of half a turn apart.
const HALF_TURN: f32 = 0.009;

/// The most that a joint should [`sweep`] from one check to the next. An error that turns with the
/// joint can then peak only about 1% above what the checks see.
const MOST_SWEEP: f64 = 0.3;
const MOST_CHECKS_PER_FRAME: usize = 32;

/// The true motion of a stream, and the frames that it will be stored on.
pub struct Reference<'a> {
    pub sampler: Sampler<'a>,
    form: (Subject, RootForm),
    pub schedule: Schedule,
    /// For each joint, which channels are kept tracks. Those are stored exactly, beside the stream.
    pub exact: &'a [[bool; 3]],
    /// Whether the clip is already just these frames. The true motion between two frames is then
    /// their interpolation.
    pub is_frames: bool,
    /// Further times to check, such as those of keys.
    key_times: &'a [f64],
    /// Further times to check, between frames in which the joints move far.
    swept_times: Vec<f64>,
    /// Scratch memory for two poses: the frames before and after a time.
    ends: Vec<Transform>,
    pub progress: &'a Progress<'a>,
}

impl<'a> Reference<'a> {
    /// A reference whose frames are still to be chosen.
    pub fn new(
        clip: &'a Clip,
        form: (Subject, RootForm),
        exact: &'a [[bool; 3]],
        key_times: &'a [f64],
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        Ok(Self {
            sampler: Sampler::new(clip)?,
            form,
            schedule: Schedule::still(clip.span.start),
            exact,
            is_frames: false,
            key_times,
            swept_times: Vec::new(),
            ends: try_filled(Transform::IDENTITY, 2 * exact.len())?,
            progress,
        })
    }

    pub fn subject(&self) -> Subject {
        self.form.0
    }

    /// Starts a pass that is about this `share` of the work that the stream has left. The carrier
    /// has one joint, so it is a small part of the whole.
    pub fn begin_pass(&self, share: f64, steps: usize) {
        let part = if self.subject() == Subject::Carrier { 0.1 } else { 1.0 };
        self.progress.begin_pass(share * part, steps);
    }

    /// Fills `out` with what the stream should hold at a time.
    pub fn sample(&mut self, time: f64, out: &mut [Transform]) -> Result<()> {
        self.sampler.stored(self.form, time, out)
    }

    /// The time of a point among the frames, or the nearest time that plays.
    fn playing_time(&self, frame: f64) -> f64 {
        let span = &self.sampler.clip.span;
        self.schedule.time(frame).clamp(span.start, span.end)
    }

    /// The time at which a frame is sampled. A frame that steps is sampled halfway to the next,
    /// where the rounding of its time cannot matter.
    pub fn frame_time(&self, frame: usize) -> f64 {
        self.schedule.time(frame as f64 + if self.schedule.grid.steps { 0.5 } else { 0.0 })
    }

    pub fn frame(&mut self, frame: usize, out: &mut [Transform]) -> Result<()> {
        self.sample(self.frame_time(frame), out)
    }

    /// How many times are checked from each frame to the next.
    fn checks_per_frame(&self) -> usize {
        let fewest = if self.is_frames { 2 } else { 4 };
        let few_frames = (128 / self.schedule.count()).min(MOST_CHECKS_PER_FRAME);
        if self.schedule.grid.steps { 1 } else { few_frames.next_power_of_two().max(fewest) }
    }

    /// Fills [`Self::swept_times`] for the frames.
    pub fn find_sweeps(&mut self, rig: &Rig) -> Result<()> {
        let (joints, usual) = (rig.joints.len(), self.checks_per_frame());
        let mut sweeps = try_filled(0.0f64, joints)?;
        self.begin_pass(0.02, self.schedule.count());
        for frame in 0..if self.schedule.grid.steps { 0 } else { self.schedule.count() } {
            self.progress.step();
            let time = self.frame_time(frame);
            let (before, after) = self.ends.split_at_mut(joints);
            before.copy_from_slice(&after[..joints]);
            self.sampler.stored(self.form, time, &mut after[..joints])?;
            let mut widest = 0.0f64;
            for (joint, demand) in rig.joints.iter().enumerate() {
                let own = sweep(&before[joint], &after[joint], demand);
                sweeps[joint] = demand.parent.map_or(own, |parent| sweeps[parent] + own);
                widest = widest.max(sweeps[joint]);
            }
            let checks = ((widest / MOST_SWEEP).ceil() as usize).min(MOST_CHECKS_PER_FRAME);
            if frame > 0 && checks > usual {
                for check in 1..checks {
                    let time = self.playing_time(frame as f64 - check as f64 / checks as f64);
                    try_extend(&mut self.swept_times, [time].into_iter())?;
                }
            }
        }
        Ok(())
    }

    pub fn check_count(&self) -> usize {
        let on_grid = (self.schedule.count() - 1) * self.checks_per_frame() + 1;
        self.key_times.len() + self.swept_times.len() + on_grid
    }

    pub fn check_time(&self, check: usize) -> f64 {
        let Some(check) = check.checked_sub(self.key_times.len()) else {
            return self.key_times[check];
        };
        let Some(check) = check.checked_sub(self.swept_times.len()) else {
            return self.swept_times[check];
        };
        if self.schedule.grid.steps {
            return self.frame_time(check);
        }
        self.playing_time(check as f64 / self.checks_per_frame() as f64)
    }

    /// The joints that turn so nearly half a turn between the frames last [resampled](Self::resampled)
    /// that rounding could send them the other way round.
    pub fn turning_halfway(&self) -> impl Iterator<Item = usize> {
        let (before, after) = self.ends.split_at(self.exact.len());
        (0..before.len()).filter(|&joint| {
            closeness(&before[joint], &after[joint]) < HALF_TURN
                && !self.exact[joint][Channel::Rotation as usize]
        })
    }

    /// Whether a joint of `decoded` went the other way round between two given frames that are half
    /// a turn apart. Either way is right, so that is no error. `spare` is scratch memory.
    pub fn went_other_way(
        &mut self,
        time: f64,
        decoded: &[Transform],
        spare: &mut [Transform],
    ) -> Result<bool> {
        let t = self.schedule.locate(time).t;
        if !self.is_frames || self.schedule.grid.steps || !(1e-3..0.999).contains(&t) {
            return Ok(false);
        }
        self.resampled(time, spare)?;
        // At this `t`, one minus the cosine of half the angle between the two ways round is about
        // five times `along` squared.
        let (along, mut joints) = (t.min(1.0 - t), self.turning_halfway());
        Ok(joints.any(|joint| 1.0 - closeness(&spare[joint], &decoded[joint]) > along * along))
    }

    /// Fills `out` with the pose that the frames would give at a time, if they were stored without
    /// rounding.
    pub fn resampled(&mut self, time: f64, out: &mut [Transform]) -> Result<()> {
        let moment = self.schedule.locate(time);
        let ends = [moment.key, moment.key + 1].map(|frame| self.frame_time(frame));
        self.interpolated(ends, (time, moment.t), out)
    }

    /// Fills `out` with the pose at a `time` that is `t` of the way between frames at two `ends`.
    pub fn interpolated(
        &mut self,
        ends: [f64; 2],
        (time, t): (f64, f32),
        out: &mut [Transform],
    ) -> Result<()> {
        let (before, after) = self.ends.split_at_mut(out.len());
        self.sampler.stored(self.form, ends[0], before)?;
        self.sampler.stored(self.form, ends[1], after)?;
        if self.exact.iter().any(|channels| channels.contains(&true)) {
            self.sampler.stored(self.form, time, out)?;
        }
        for joint in 0..out.len() {
            let (a, b) = (before[joint].broadcast::<f32>(), after[joint].broadcast());
            let between = Transform::from_first(a.towards(b, t));
            out[joint] = with_exact(self.exact[joint], between, &out[joint]);
        }
        Ok(())
    }
}

/// The cosine of half the angle between two rotations.
fn closeness(a: &Transform, b: &Transform) -> f32 {
    a.rotation.broadcast::<f32>().dot(b.rotation.broadcast()).abs()
}

/// A measure of how far a joint moves from one frame to the next, for choosing how many checks to
/// put between them. It is the joint's turn in radians, plus up to 4 each for the relative change
/// of its scale and of its bone.
fn sweep(a: &Transform, b: &Transform, demand: &JointTolerance) -> f64 {
    let turn = f64::from(8.0 * (1.0 - closeness(a, b)).max(0.0)).sqrt();
    let change = |a: Vector<f64>, b: Vector<f64>, least: f64| {
        2.0 * ((b - a).dot(b - a) * rate(a.dot(a).max(b.dot(b)).max(least * least))).sqrt()
    };
    // A bone that is much shorter than the skin's distance carries little of an error.
    let bone = change(
        a.translation.into(),
        b.translation.into(),
        demand.skin.x.max(demand.tolerance / demand.rest_scale),
    );
    turn + demand.parent.map_or(0.0, |_| bone) + change(a.scale.into(), b.scale.into(), 0.0)
}

/// `stored`, with the channels that are `exact` taken from `truth`.
pub fn with_exact(exact: [bool; 3], stored: Transform, truth: &Transform) -> Transform {
    let from = |channel: Channel| if exact[channel as usize] { truth } else { &stored };
    Transform {
        rotation: from(Channel::Rotation).rotation,
        translation: from(Channel::Translation).translation,
        scale: from(Channel::Scale).scale,
    }
}
