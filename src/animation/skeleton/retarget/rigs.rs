//! The two rigs of a retargeting, while their reference poses are being matched to each other.

use crate::animation::skeleton::Skeleton;
use crate::animation::skeleton::reference::Reference;
use crate::kernel::{Quaternion, Vector};
use core::iter::successors;

pub(super) struct RigPair<'a> {
    pub source: Reference<'a>,
    pub target: Reference<'a>,
    pub sources: &'a dyn Fn(usize) -> Option<usize>,
    /// The target's hips, which have a source joint.
    pub hips: usize,
    /// The rotation from the source's model space to the target's.
    pub turn: Quaternion<f32>,
}

impl RigPair<'_> {
    /// The nearest ancestor of a target joint that has a source.
    pub fn mapped_parent(&self, joint: usize) -> Option<usize> {
        let skeleton = self.target.skeleton;
        ancestry(skeleton, skeleton.parent(joint)).find(|&above| (self.sources)(above).is_some())
    }

    /// The vector between two mapped joints of the target, and that between their sources. Both are
    /// in the target's model space.
    pub fn ways(&self, start: usize, end: usize) -> [Vector<f32>; 2] {
        let way = |reference: &Reference<'_>, [from, to]: [usize; 2]| {
            reference.model[to].translation - reference.model[from].translation
        };
        let sources = [start, end].map(|joint| (self.sources)(joint).unwrap_or_default());
        [way(&self.target, [start, end]), self.turn.rotate(way(&self.source, sources))]
    }
}

/// A joint, its parent, and so on to a root.
pub(super) fn ancestry(skeleton: &Skeleton, joint: Option<usize>) -> impl Iterator<Item = usize> {
    successors(joint, |&joint| skeleton.parent(joint))
}
