//! The motion that a stream is cooked from, and the times at which the two are compared.

use crate::clip::cooked::stream::Grid;
use crate::clip::{Clip, Cue};
use crate::kernel::precise::{Point, Precise};
use crate::pose::{self, Channel, PoseBlocks};
use crate::track::Playhead;
use crate::types::{Transform, try_filled};
use crate::view::{Block, Components};
use crate::{Kernels, Quat, Result, Vec3};

/// The a·b of two rotations that are within a degree of half a turn apart.
const HALF_TURN: f32 = 0.009;

/// Samples a clip's poses, or where its root motion puts it.
pub struct Sampler<'a> {
    clip: &'a Clip,
    /// Empty for root motion.
    blocks: Vec<Block>,
    /// Root motion is taken from here, since only its changes show.
    origin: Point,
    /// The most that a translation given as doubles has lost as floats, with its joint and time.
    pub narrowing: (f64, usize, f64),
}

fn carrier(clip: &Clip, playhead: Playhead) -> Result<Precise> {
    let kernels = Kernels::reproducible();
    match &clip.travel {
        Some(travel) if travel.is_precise() => travel.precise_carrier(kernels, playhead),
        Some(travel) => travel.carrier(kernels, playhead).map(Precise::from),
        None => Ok(clip.cooked_carrier(kernels.isa, playhead).into()),
    }
}

fn narrowed(Point([x, y, z]): Point) -> Vec3 {
    Vec3::new(x as f32, y as f32, z as f32)
}

impl<'a> Sampler<'a> {
    pub fn of_poses(clip: &'a Clip) -> Result<Self> {
        let blocks = try_filled(Block::ZERO, pose::block_count(clip.joints))?;
        Ok(Self { clip, blocks, origin: Point::ZERO, narrowing: Default::default() })
    }

    pub fn of_carrier(clip: &'a Clip) -> Result<Self> {
        let origin = carrier(clip, Playhead::within(clip.span.start))?.translation;
        Ok(Self { clip, blocks: Vec::new(), origin, narrowing: Default::default() })
    }

    /// The time is not brought within the clip, since a grid may reach beyond it.
    pub fn sample(&mut self, time: f64, out: &mut [Transform]) -> Result<()> {
        let (kernels, playhead) = (Kernels::reproducible(), Playhead::within(time));
        if self.blocks.is_empty() {
            let Precise { rotation, translation, .. } = carrier(self.clip, playhead)?;
            let rotation = Quat::from(rotation.to_array().map(|c| c as f32));
            out[0] = Transform::new(rotation, narrowed(translation - self.origin));
            return Ok(());
        }
        let cue = Cue::new(self.clip, playhead);
        cue.sample(kernels, &mut self.blocks, None)?;
        unpack_pose(&self.blocks, out);
        if !cue.is_precise() {
            return Ok(());
        }
        cue.precise_translations(kernels, &mut |joint, position, _| {
            let lost = position - out[joint].translation.into();
            if lost.dot(lost).sqrt() > self.narrowing.0 {
                self.narrowing = (lost.dot(lost).sqrt(), joint, time);
            }
            Ok(())
        })
    }
}

pub fn unpack_pose(blocks: &[Block], out: &mut [Transform]) {
    let pose = PoseBlocks::new(blocks);
    for (joint, local) in out.iter_mut().enumerate() {
        *local = pose.get(joint);
    }
}

pub struct Source<'a> {
    pub sampler: Sampler<'a>,
    pub grid: Grid,
    /// For each joint, the channels that are stored beside the stream, exactly.
    pub exact: &'a [[bool; 3]],
    /// If the source is itself frames on this grid, and is all that they say. Then between two of
    /// them the truth is their interpolation.
    pub is_frames: bool,
    /// Further times to check, such as those of keys.
    pub key_times: &'a [f64],
    /// The first and last times that play.
    pub span: [f64; 2],
    /// Two poses to work in.
    pub ends: Vec<Transform>,
}

impl Source<'_> {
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
        let few_frames = (128 / self.grid.keys.count).min(32);
        if self.grid.steps { 1 } else { few_frames.next_power_of_two().max(fewest) }
    }

    pub fn check_count(&self) -> usize {
        (self.grid.keys.count - 1) * self.checks_per_frame() + 1 + self.key_times.len()
    }

    /// Puts the truth for one check in `out`, and gives its time.
    pub fn truth(&mut self, check: usize, out: &mut [Transform]) -> Result<f64> {
        let Some(check) = check.checked_sub(self.key_times.len()) else {
            let time = self.key_times[check];
            return self.sampler.sample(time, out).map(|()| time);
        };
        let (per_frame, [start, end]) = (self.checks_per_frame(), self.span);
        let mut time = self.frame_time(check / per_frame);
        if !self.grid.steps {
            time = self.grid.time(check as f64 / per_frame as f64).clamp(start, end);
        }
        if self.is_frames && check % per_frame != 0 && self.sampler.clip.travels() {
            self.resampled(time, out)?;
        } else {
            self.sampler.sample(time, out)?;
        }
        Ok(time)
    }

    /// Whether a joint turns so nearly half a turn between the frames last [resampled](Self::resampled)
    /// that rounding could send it the other way round.
    pub fn turns_halfway(&self) -> bool {
        let (before, after) = self.ends.split_at(self.exact.len());
        (0..before.len()).any(|joint| {
            let cosine =
                before[joint].rotation.broadcast::<f32>().dot(after[joint].rotation.broadcast());
            cosine.abs() < HALF_TURN && !self.exact[joint][Channel::Rotation as usize]
        })
    }

    /// Whether a time is between two given frames that do not say which way a joint turns.
    pub fn goes_either_way(&mut self, time: f64, spare: &mut [Transform]) -> Result<bool> {
        let t = self.grid.locate(Playhead::within(time)).t;
        if !self.is_frames || self.grid.steps || !(1e-3..0.999).contains(&t) {
            return Ok(false);
        }
        self.resampled(time, spare).map(|()| self.turns_halfway())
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

/// `stored`, with the channels that are `exact` taken from `truth`.
pub fn with_exact(exact: [bool; 3], stored: Transform, truth: &Transform) -> Transform {
    let from = |channel: Channel| if exact[channel as usize] { truth } else { &stored };
    Transform {
        rotation: from(Channel::Rotation).rotation,
        translation: from(Channel::Translation).translation,
        scale: from(Channel::Scale).scale,
    }
}
