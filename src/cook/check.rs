//! Plays a cooked clip beside its source, and measures the error that a user would see.

use super::measure::{Measure, Worst};
use super::rig::Rig;
use super::sampler::{Sampler, Subject};
use crate::Result;
use crate::animation::clip::Clip;
use crate::types::{Transform, try_filled};
use alloc::vec::Vec;

pub struct Check<'a> {
    subject: Subject,
    /// Of the source, and of the cooked clip.
    samplers: [Sampler<'a>; 2],
    /// The two poses that were last compared.
    pub poses: [Vec<Transform>; 2],
    pub measure: Measure<'a>,
}

impl<'a> Check<'a> {
    pub fn new([source, cooked]: [&'a Clip; 2], subject: Subject, rig: &'a Rig) -> Result<Self> {
        let pose = || try_filled(Transform::IDENTITY, rig.joints.len());
        Ok(Self {
            subject,
            samplers: [Sampler::new(source)?, Sampler::new(cooked)?],
            poses: [pose()?, pose()?],
            measure: Measure::new(rig)?,
        })
    }

    /// The error at a time. With root motion, that is the larger of the errors on the spot and
    /// where each clip's own root motion has taken the character.
    pub fn at(&mut self, time: f64) -> Result<Worst> {
        let ([source, cooked], [truth, played]) = (&mut self.samplers, &mut self.poses);
        if self.subject == Subject::Poses {
            source.played(time, truth)?;
            cooked.played(time, played)?;
        }
        if source.clip.travels() {
            let astray = source.travelled(time)?.child_giving(cooked.travelled(time)?);
            self.measure.astray = Some(astray.to_columns());
        }
        Ok(self.measure.compare([truth, played], &source.lost, time))
    }
}
