//! Samples the clip that is being cooked, as plain transforms.

use crate::animation::clip::{Clip, ClipCursor};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, PoseBlocks};
use crate::kernel::Vector;
use crate::track::Playhead;
use crate::types::{Transform, try_filled};
use crate::view::Block;
use crate::{Kernels, Result};

/// Samples either a clip's poses, or its root motion as a pose of one joint.
pub struct Sampler<'a> {
    pub clip: &'a Clip,
    /// The pose that is sampled into. It is empty when root motion is being sampled.
    blocks: Vec<Block>,
    /// Where root motion starts. Positions are stored relative to this, since only their changes
    /// are ever played.
    origin: Vector<f64>,
    /// For each joint of the last sample, what narrowing to floats took from a translation that was
    /// given as doubles.
    pub lost: Vec<Vector<f64>>,
}

fn carrier(clip: &Clip, playhead: Playhead) -> Result<Placement<f64>> {
    let kernels = Kernels::reproducible();
    match &clip.travel {
        Some(travel) if travel.is_precise() => travel.precise_carrier(kernels, playhead),
        Some(travel) => travel.carrier(kernels, playhead).map(Placement::from),
        None => Ok(clip.cooked_carrier(kernels.isa, playhead).into()),
    }
}

impl<'a> Sampler<'a> {
    pub fn of_poses(clip: &'a Clip) -> Result<Self> {
        let blocks = try_filled(Block::ZERO, pose::block_count(clip.joints))?;
        Ok(Self {
            clip,
            blocks,
            origin: Vector::zero(),
            lost: try_filled(Vector::zero(), clip.joints)?,
        })
    }

    pub fn of_carrier(clip: &'a Clip) -> Result<Self> {
        let origin = carrier(clip, Playhead::within(clip.span.start))?.translation;
        Ok(Self { clip, blocks: Vec::new(), origin, lost: try_filled(Vector::zero(), 1)? })
    }

    /// Samples into `out`. The time is not looped or clamped, since a grid may reach beyond the
    /// clip.
    pub fn sample(&mut self, time: f64, out: &mut [Transform]) -> Result<()> {
        let (kernels, playhead) = (Kernels::reproducible(), Playhead::within(time));
        if self.blocks.is_empty() {
            let place = carrier(self.clip, playhead)?;
            let translation = place.translation - self.origin;
            out[0] = Transform::from_first(Placement { translation, ..place }.narrowed());
            if self.clip.travel.as_ref().is_some_and(|travel| travel.is_precise()) {
                self.lost[0] = translation - out[0].translation.into();
            }
            return Ok(());
        }
        let cursor = ClipCursor::new(self.clip, playhead);
        cursor.sample(kernels, &mut self.blocks, None)?;
        unpack_pose(&self.blocks, out);
        if !cursor.is_precise() {
            return Ok(());
        }
        cursor.precise_translations(kernels, &mut |joint, position, _| {
            self.lost[joint] = position - out[joint].translation.into();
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
