//! The motion that a stream is cooked from, and the times at which the two are compared.

use super::rig::{Demand, Rig};
use super::sampler::Sampler;
use crate::Result;
use crate::animation::clip::cooked::stream::FrameGrid;
use crate::animation::pose::Channel;
use crate::kernel::Vector;
use crate::math::rate;
use crate::track::Playhead;
use crate::types::{Transform, try_extend, try_filled};
use crate::view::Components;

/// The a·b of two rotations that are within a degree of half a turn apart.
const HALF_TURN: f32 = 0.009;

/// The most that a joint should [`sweep`] from one check to the next. An error that swings
/// round with it can then peak about 1% above what is seen.
const MOST_SWEEP: f64 = 0.3;
const MOST_CHECKS_PER_FRAME: usize = 32;

pub struct Reference<'a> {
    pub sampler: Sampler<'a>,
    pub grid: FrameGrid,
    /// For each joint, the channels that are stored beside the stream, exactly.
    pub exact: &'a [[bool; 3]],
    /// If the reference is itself frames on this grid, and is all that they say. Then between two of
    /// them the truth is their interpolation.
    pub is_frames: bool,
    /// Further times to check, such as those of keys.
    pub key_times: &'a [f64],
    /// And more, between frames that are far apart.
    pub swept_times: Vec<f64>,
    /// The first and last times that play.
    pub span: [f64; 2],
    /// Two poses to work in.
    pub ends: Vec<Transform>,
}

impl Reference<'_> {
    /// A step is looked at halfway along, clear of the rounding of its time.
    pub fn frame_time(&self, frame: usize) -> f64 {
        self.grid.time(frame as f64 + if self.grid.steps { 0.5 } else { 0.0 })
    }

    pub fn frame(&mut self, frame: usize, out: &mut [Transform]) -> Result<()> {
        self.sampler.sample(self.frame_time(frame), out)
    }

    /// How many times are checked from each frame to the next.
    fn checks_per_frame(&self) -> usize {
        let fewest = if self.is_frames { 2 } else { 4 };
        let few_frames = (128 / self.grid.keys.count).min(MOST_CHECKS_PER_FRAME);
        if self.grid.steps { 1 } else { few_frames.next_power_of_two().max(fewest) }
    }

    /// Fills [`Self::swept_times`] for the grid.
    pub fn find_sweeps(&mut self, rig: &Rig) -> Result<()> {
        let (joints, usual) = (rig.joints.len(), self.checks_per_frame());
        let mut sweeps = try_filled(0.0f64, joints)?;
        for frame in 0..if self.grid.steps { 0 } else { self.grid.keys.count } {
            let time = self.frame_time(frame);
            let (before, after) = self.ends.split_at_mut(joints);
            before.copy_from_slice(&after[..joints]);
            self.sampler.sample(time, &mut after[..joints])?;
            let mut widest = 0.0f64;
            for (joint, demand) in rig.joints.iter().enumerate() {
                let own = sweep(&before[joint], &after[joint], demand);
                sweeps[joint] = demand.parent.map_or(own, |parent| sweeps[parent] + own);
                widest = widest.max(sweeps[joint]);
            }
            let checks = ((widest / MOST_SWEEP).ceil() as usize).min(MOST_CHECKS_PER_FRAME);
            if frame > 0 && checks > usual {
                let (grid, [start, end]) = (self.grid, self.span);
                let time = |check| grid.time(frame as f64 - check as f64 / checks as f64);
                try_extend(&mut self.swept_times, (1..checks).map(|i| time(i).clamp(start, end)))?;
            }
        }
        Ok(())
    }

    pub fn check_count(&self) -> usize {
        let on_grid = (self.grid.keys.count - 1) * self.checks_per_frame() + 1;
        self.key_times.len() + self.swept_times.len() + on_grid
    }

    /// Puts the truth for one check in `out`, and gives its time.
    pub fn truth(&mut self, check: usize, out: &mut [Transform]) -> Result<f64> {
        let (time, between_frames) = self.check_time(check);
        if self.is_frames && between_frames && self.sampler.clip.travels() {
            self.resampled(time, out)?;
            self.sampler.lost.fill(Vector::zero());
        } else {
            self.sampler.sample(time, out)?;
        }
        Ok(time)
    }

    /// With whether it was chosen to lie between two frames.
    fn check_time(&self, check: usize) -> (f64, bool) {
        let Some(check) = check.checked_sub(self.key_times.len()) else {
            return (self.key_times[check], false);
        };
        let Some(check) = check.checked_sub(self.swept_times.len()) else {
            return (self.swept_times[check], true);
        };
        if self.grid.steps {
            return (self.frame_time(check), false);
        }
        let (per_frame, [start, end]) = (self.checks_per_frame(), self.span);
        (self.grid.time(check as f64 / per_frame as f64).clamp(start, end), check % per_frame != 0)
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

    /// Whether a joint of `decoded` took the other way between two given frames that do not say
    /// which way it turns.
    pub fn went_other_way(
        &mut self,
        time: f64,
        decoded: &[Transform],
        spare: &mut [Transform],
    ) -> Result<bool> {
        let t = self.grid.locate(Playhead::within(time)).t;
        if !self.is_frames || self.grid.steps || !(1e-3..0.999).contains(&t) {
            return Ok(false);
        }
        self.resampled(time, spare)?;
        // The two ways have parted by about five times this, in the cosine of half their angle.
        let (along, mut joints) = (t.min(1.0 - t), self.turning_halfway());
        Ok(joints.any(|joint| 1.0 - closeness(&spare[joint], &decoded[joint]) > along * along))
    }

    /// What the frames would give if they were stored exactly.
    pub fn resampled(&mut self, time: f64, out: &mut [Transform]) -> Result<()> {
        let moment = self.grid.locate(Playhead::within(time));
        let times = [self.frame_time(moment.key), self.frame_time(moment.key + 1), time];
        let (before, after) = self.ends.split_at_mut(out.len());
        self.sampler.sample(times[0], before)?;
        self.sampler.sample(times[1], after)?;
        if self.exact.iter().any(|channels| channels.contains(&true)) {
            self.sampler.sample(times[2], out)?;
        }
        for joint in 0..out.len() {
            let (a, b) = (before[joint].broadcast::<f32>(), after[joint].broadcast());
            let between = Transform::from_first(a.towards(b, moment.t));
            out[joint] = with_exact(self.exact[joint], between, &out[joint]);
        }
        Ok(())
    }
}

/// The cosine of half the angle between two rotations.
fn closeness(a: &Transform, b: &Transform) -> f32 {
    a.rotation.broadcast::<f32>().dot(b.rotation.broadcast()).abs()
}

/// How far a joint goes from one frame to the next, as far as that changes what errors above and
/// below it do: its turn in radians, and up to 4 more for each of its scale and its bone.
fn sweep(a: &Transform, b: &Transform, demand: &Demand) -> f64 {
    let turn = f64::from(8.0 * (1.0 - closeness(a, b)).max(0.0)).sqrt();
    let change = |a: Vector<f64>, b: Vector<f64>, least: f64| {
        2.0 * ((b - a).dot(b - a) * rate(a.dot(a).max(b.dot(b)).max(least * least))).sqrt()
    };
    // A bone that is much shorter than the skin's distance carries little of an error.
    let bone =
        change(a.translation.into(), b.translation.into(), demand.skin.max(demand.tolerance));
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
