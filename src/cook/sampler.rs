//! Samples a clip as plain transforms: as it plays, or as a stream stores it.

use super::layout::RootForm;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::{Clip, ClipCursor};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, PoseBlocks};
use crate::kernel::Vector;
use crate::track::Playhead;
use crate::types::{Transform, try_filled};
use crate::view::{Block, Components};
use crate::{Kernels, Quat, Result};
use alloc::vec::Vec;

/// Which of a cooked clip's two streams is being made.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Poses,
    /// Root motion, as a pose of one joint.
    Carrier,
}

/// No time is looped or clamped here, since a stream's frames may reach beyond the clip.
pub struct Sampler<'a> {
    pub clip: &'a Clip,
    blocks: Vec<Block>,
    /// Where root motion starts. Only changes from there are ever played.
    start: Placement<f64>,
    /// For each joint of the last [`played`](Self::played) pose, what narrowing to floats took from
    /// a translation that was given as doubles.
    pub lost: Vec<Vector<f64>>,
}

fn carrier(clip: &Clip, time: f64) -> Result<Placement<f64>> {
    let (kernels, playhead) = (Kernels::reproducible(), Playhead::within(time));
    match &clip.travel {
        Some(travel) if travel.is_precise() => travel.precise_carrier(kernels, playhead),
        Some(travel) => travel.carrier(kernels, playhead).map(Placement::from),
        None => Ok(clip.cooked_carrier(kernels.isa, playhead).into()),
    }
}

impl<'a> Sampler<'a> {
    pub fn new(clip: &'a Clip) -> Result<Self> {
        Ok(Self {
            clip,
            blocks: try_filled(Block::ZERO, pose::block_count(clip.joints))?,
            start: carrier(clip, clip.span.start)?.normalized(),
            lost: try_filled(Vector::zero(), clip.joints)?,
        })
    }

    /// Fills `out` with the pose that plays, which is on the spot.
    pub fn played(&mut self, time: f64, out: &mut [Transform]) -> Result<()> {
        let (kernels, cursor) =
            (Kernels::reproducible(), ClipCursor::new(self.clip, Playhead::within(time)));
        cursor.sample(kernels, &mut self.blocks, None)?;
        self.unpack(out);
        if !cursor.is_precise() {
            return Ok(());
        }
        cursor.precise_translations(kernels, &mut |joint, position, _| {
            out[joint].translation = position.narrowed();
            self.lost[joint] = position - out[joint].translation.into();
            Ok(())
        })
    }

    /// Where root motion has taken a character since the start of the clip.
    pub fn travelled(&self, time: f64) -> Result<Placement<f64>> {
        Ok(self.start.child_giving(carrier(self.clip, time)?.normalized()))
    }

    /// Fills `out` with what a stream must hold at a time.
    pub fn stored(
        &mut self,
        (subject, root): (Subject, RootForm),
        time: f64,
        out: &mut [Transform],
    ) -> Result<()> {
        let (clip, kernels, playhead) =
            (self.clip, Kernels::reproducible(), Playhead::within(time));
        match (subject, &clip.motion) {
            (Subject::Carrier, _) => out[0] = self.stored_carrier(root, time)?,
            (_, Motion::Cooked(cooked)) => {
                cooked.poses.sample(
                    kernels.isa,
                    cooked.bytes(),
                    cooked.locate(playhead),
                    &mut self.blocks,
                );
                cooked.apply_tracks(kernels, playhead, &mut self.blocks, None);
                self.unpack(out);
            }
            (_, motion) if root == RootForm::Kept => {
                let at = (playhead, motion.locate(playhead));
                motion.sample(kernels, &clip.still, at, &mut self.blocks, None)?;
                self.unpack(out);
            }
            _ => {
                self.played(time, out)?;
                let path = clip.travel.as_ref().filter(|_| root == RootForm::Twisting);
                if let Some(lone) = path.and_then(|travel| travel.path.last()) {
                    out[lone.joint].rotation =
                        Quat::from_first(lone.sample(kernels, playhead)?.rotation);
                }
            }
        }
        Ok(())
    }

    fn stored_carrier(&self, root: RootForm, time: f64) -> Result<Transform> {
        let (kernels, playhead) = (Kernels::reproducible(), Playhead::within(time));
        let place = carrier(self.clip, time)?;
        let translation = place.translation - self.start.translation;
        let mut stored = Placement { translation, ..place }.narrowed();
        let whole = match (&self.clip.motion, &self.clip.travel) {
            _ if root != RootForm::Twisting => None,
            (Motion::Cooked(cooked), _) => cooked.stored_carrier(kernels.isa, playhead),
            (_, travel) => travel.as_ref().map(|own| own.root(kernels, playhead)).transpose()?,
        };
        stored.rotation = whole.unwrap_or(stored).rotation;
        Ok(Transform::from_first(stored))
    }

    fn unpack(&self, out: &mut [Transform]) {
        let pose = PoseBlocks::new(&self.blocks);
        for (joint, local) in out.iter_mut().enumerate() {
            *local = pose.get(joint);
        }
    }
}
