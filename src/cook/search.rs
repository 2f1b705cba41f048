//! Looks for the coarsest stream that holds the tolerance.
//!
//! Each joint's skin has a weight, and the quantisation steps follow from those weights.
//!
//! 1. On a few trial frames, raise and lower the weights until every joint uses a similar share of
//!    its tolerance.
//! 2. Round and pack all the frames, play them with the real decoder, and measure the error.
//! 3. If a joint fails, raise the weights, add the worst frame to the trials, and go back to step
//!    2.

use super::check::Check;
use super::measure::{Measure, Worst};
use super::pack::Packer;
use super::plan::{JointPlan, Stiffness};
use super::quantise::Rounding;
use super::reference::Reference;
use super::rig::Rig;
use super::sampler::Subject;
use super::survey::Survey;
use super::write::{Stream, put_times};
use crate::Result;
use crate::animation::clip::Clip;
use crate::kernel::Vector;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{Transform, try_extend, try_filled};
use alloc::vec::Vec;

const TRIAL_FRAMES: usize = 96;
const TRIAL_ROUNDS: usize = 8;
/// The share of its tolerance that balancing aims each joint at, as the fourth root of the mean
/// fourth power over the trial frames.
const TYPICAL_SHARE: f64 = 0.56;
/// A joint that retries cannot mend aims at this part of that share, so that it does not miss.
const STRANDED_SHARE: f64 = 0.5;
/// The most times that a frame is rounded again after it fails.
const TRIES: u32 = 24;
/// The most times that the whole clip is packed. By the last attempt, the steps are as fine as
/// floats.
const ATTEMPTS: usize = 11;

/// A stream, and its error.
#[derive(Default)]
pub struct Outcome {
    pub stream: Stream,
    pub worst: Worst,
}

/// What a search aims at.
pub struct Goal<'a> {
    /// The tolerances that the clip must hold as it plays.
    pub checked: &'a Rig,
    /// The tolerances that the stream is rounded to, which may be tighter.
    pub rounded: &'a Rig,
    /// The share of the tolerance that other errors take, before any rounding.
    pub taken: f64,
}

/// Makes the cooked clip that has a stream.
type Assemble<'a> = &'a dyn Fn(&Stream) -> Result<Clip>;

struct Search<'a, 'b> {
    reference: &'a mut Reference<'b>,
    checked: &'a Rig,
    assemble: Assemble<'a>,
    rounding: Rounding<'a>,
    measure: Measure<'a>,
    /// The share of the tolerance to stay within.
    goal: f64,
    weights: Vec<f64>,
    trials: Vec<usize>,
    pose: Vec<Transform>,
    /// For each joint, the sum of the fourth powers of its shares after `balance`, or its largest
    /// share after `check`.
    shares: Vec<f64>,
}

/// Returns the best stream that was found, which may not be within the tolerance.
pub fn search(
    reference: &mut Reference<'_>,
    Goal { checked, rounded: rig, taken }: Goal<'_>,
    assemble: Assemble<'_>,
) -> Result<Outcome> {
    let (joints, frames) = (rig.joints.len(), reference.schedule.count());
    let mut pose = try_filled(Transform::IDENTITY, joints)?;
    let (mut survey, mut trials, mut weights) =
        (Survey::of(reference, &mut pose)?, Vec::new(), Vec::new());
    // Root motion plays relative to where it starts. An error in the first heading would swing the
    // whole path round, and grow with the distance.
    if reference.subject() == Subject::Carrier {
        reference.frame(0, &mut pose)?;
        survey.centre_on(&pose);
    }
    let trial_count = frames.min(TRIAL_FRAMES);
    let spread =
        |trial: usize| (trial as u64 * (frames as u64 - 1) / (trial_count as u64 - 1)) as usize;
    try_extend(&mut trials, (0..trial_count).map(spread))?;
    try_extend(
        &mut weights,
        rig.joints.iter().map(|joint| (joint.tolerance * joint.tolerance).recip()),
    )?;
    Search {
        rounding: Rounding::new(rig, &survey, reference.exact)?,
        measure: Measure::new(rig)?,
        // The rest of the tolerance is kept for the rounding of floats, and for the times between
        // those that are checked.
        goal: if reference.is_frames { 0.97 } else { 0.95 },
        reference,
        checked,
        assemble,
        weights,
        trials,
        pose,
        shares: try_filled(0.0, joints)?,
    }
    .run(taken)
}

impl Search<'_, '_> {
    fn run(&mut self, taken: f64) -> Result<Outcome> {
        // First try a stream in which nothing moves.
        self.adopt(&[]);
        let still = self.pack(0.0)?;
        let mut best = Outcome { worst: self.check(&still, self.goal)?, stream: still };
        if best.worst.share <= self.goal {
            return Ok(best);
        }
        best.worst.share = f64::INFINITY;

        let room = (1.0 - taken).max(0.25);
        let trial_steps = 2 * TRIAL_ROUNDS * self.trials.len();
        let share = trial_steps as f64 / (trial_steps + 5 * self.reference.schedule.count()) as f64;
        self.reference.begin_pass(0.8 * share, trial_steps);
        let stranded = self.rounding.stranded_joints()?;
        for _ in 0..TRIAL_ROUNDS {
            self.plan()?;
            self.balance(TYPICAL_SHARE * room, &stranded)?;
        }
        // Each failed attempt raises all the weights by a larger factor than the one before.
        let mut growth = 1.0;
        for attempt in 0..ATTEMPTS {
            self.reference.begin_pass(0.02, self.trials.len());
            self.plan()?;
            let stream = self.pack(self.goal * room)?;
            let worst = self.check(&stream, f64::INFINITY)?;
            if worst.share < best.worst.share || attempt == 0 {
                best = Outcome { stream, worst };
            }
            // Finer steps do not mend the other errors.
            if worst.share <= self.goal || (taken > 1.0 && attempt > 0) {
                break;
            }
            for (weight, share) in self.weights.iter_mut().zip(&self.shares) {
                let excess = (share / self.goal).min(1.5 * growth);
                *weight *= growth * if excess > 1.0 { 1.2 * excess * excess } else { 1.0 };
            }
            growth *= 1.0 + 0.1 * (1 << attempt) as f64;
            let key = self.reference.schedule.locate(worst.time).key;
            try_extend(&mut self.trials, [key, key + 1].into_iter())?;
        }
        Ok(best)
    }

    /// Plans each joint from its stiffness. If `stiffness` is empty, every joint is constant.
    fn adopt(&mut self, stiffness: &[Stiffness]) {
        let Rounding { plans, survey, exact, .. } = &mut self.rounding;
        for (joint, plan) in plans.iter_mut().enumerate() {
            let stiffness = stiffness.get(joint).copied().unwrap_or_default();
            *plan = JointPlan::new(&survey.ranges[joint], &stiffness, exact[joint]);
        }
    }

    fn prepare(&mut self, frame: usize) -> Result<()> {
        self.reference.progress.step();
        self.reference.frame(frame, &mut self.pose)?;
        self.rounding.prepare(&self.pose, &self.weights);
        Ok(())
    }

    /// Chooses every joint's steps from the current weights, over the trial frames.
    fn plan(&mut self) -> Result<()> {
        let mut stiffness = try_filled(Stiffness::default(), self.pose.len())?;
        for trial in 0..self.trials.len() {
            let frame = self.trials[trial];
            self.prepare(frame)?;
            let Rounding { survey, leverage, rig, .. } = &self.rounding;
            for (joint, stiffness) in stiffness.iter_mut().enumerate() {
                let [x, y, z, ..] = survey.components(frame, joint, &self.pose[joint]);
                stiffness.include(&leverage.0[joint], Vector::new(x, y, z), rig.base.is_some());
            }
        }
        self.adopt(&stiffness);
        Ok(())
    }

    /// Moves each joint's weight towards the value at which it uses the share `typical` of its
    /// tolerance.
    fn balance(&mut self, typical: f64, stranded: &[bool]) -> Result<()> {
        self.shares.fill(0.0);
        for trial in 0..self.trials.len() {
            let frame = self.trials[trial];
            self.prepare(frame)?;
            self.rounding.round(frame, &self.pose, &mut self.measure, (self.goal, 0));
            for (sum, share) in self.shares.iter_mut().zip(&self.measure.shares) {
                *sum += (share * share) * (share * share);
            }
        }
        for (joint, demand) in self.measure.rig.joints.iter().enumerate() {
            let square = (self.shares[joint] / self.trials.len() as f64).sqrt();
            let least = 0.01 / (demand.tolerance * demand.tolerance);
            let typical = typical * if stranded[joint] { STRANDED_SHARE } else { 1.0 };
            let change = (square / (typical * typical)).clamp(0.5, 3.0);
            self.weights[joint] = (self.weights[joint] * change).max(least);
        }
        Ok(())
    }

    /// Rounds every frame, trying to stay within `goal`.
    fn pack(&mut self, goal: f64) -> Result<Stream> {
        let Reference { schedule, exact, .. } = &*self.reference;
        let (mut packer, mut failures) =
            (Packer::new(&self.rounding.plans, schedule.grid, exact)?, 0);
        let mut stream = Stream::default();
        if schedule.listed.len() == packer.frame_count() {
            put_times(&mut stream.times, &schedule.listed)?;
        }
        self.reference.begin_pass(if goal > 0.0 { 0.45 } else { 0.0 }, packer.frame_count());
        for frame in 0..packer.frame_count() {
            self.prepare(frame)?;
            // Once many frames have failed, this attempt is lost.
            let tries = if failures < 8 && goal > 0.0 { TRIES } else { 0 };
            failures += usize::from(!self.rounding.round(
                frame,
                &self.pose,
                &mut self.measure,
                (goal, tries),
            ));
            packer.add_frame(&self.rounding.integers);
        }
        Ok(Stream { bytes: packer.finish()?, ..stream })
    }

    /// Plays a stream and compares it with the source at each check time. It stops early once a
    /// share is above `limit`.
    fn check(&mut self, stream: &Stream, limit: f64) -> Result<Worst> {
        let (cooked, subject) = ((self.assemble)(stream)?, self.reference.subject());
        let mut check = Check::new([self.reference.sampler.clip, &cooked], subject, self.checked)?;
        let (count, mut worst) = (self.reference.check_count(), Worst::default());
        self.shares.fill(0.0);
        self.reference.begin_pass(0.6, count);
        for index in 0..count {
            self.reference.progress.step();
            let time = self.reference.check_time(index);
            let here = check.at(time)?;
            if here.share > self.goal
                && subject == Subject::Poses
                && self.reference.went_other_way(time, &check.poses[1], &mut self.pose)?
            {
                continue;
            }
            worst = worst.or(here);
            for (most, &share) in self.shares.iter_mut().zip(&check.measure.shares) {
                *most = share.max(*most);
            }
            if worst.share > limit {
                break;
            }
        }
        Ok(worst)
    }
}
