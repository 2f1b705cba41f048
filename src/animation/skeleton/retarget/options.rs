//! The options of building a retargeting.

use crate::view::Transforms;
use crate::view::threads::shareable_options;
use crate::{Quat, Vec3};

/// How to build a [`Retarget`](super::Retarget).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RetargetOptions<'a> {
    /// A local pose of the source that its motion is measured from. The default is its rest pose.
    pub source_reference: Option<Transforms<'a>>,
    /// A local pose of the target that its motion is measured from. The default is its rest pose.
    /// If you give both references, they are taken to show the same stance, and no limb is aligned
    /// unless `align_bones` is set.
    pub target_reference: Option<Transforms<'a>>,
    /// First swings every bone of the target's reference to point as the source's does. By default
    /// only limbs whose stances clearly differ are swung, such as the arms of an A-pose and a
    /// T-pose. A joint with several mapped children takes the turn that fits them best.
    pub align_bones: bool,
    /// First moves each reference along the ground until its hips, or the highest mapped joint
    /// above them, are over the origin. By default only a reference that stands away from the
    /// origin is moved, such as a frame of a recording.
    pub center_references: bool,
    /// The rotation from the source's model space to the target's. With the default, the identity,
    /// it is detected from the up axes and the facing of the reference poses. To force no rotation,
    /// pass the negated identity, (0, 0, 0, −1).
    pub rotation: Quat,
    /// The up direction in the target's model space. With zero, the default, it is detected from
    /// the way that the reference poses stand.
    pub up: Vec3,
    /// How far the target travels for each unit that the source does. The default is the ratio of
    /// the heights of their hips above their feet, in the references.
    pub travel_scale: Option<f32>,
}

shareable_options!(RetargetOptions {
    plain: [align_bones, center_references, rotation, up, travel_scale],
    views: [source_reference, target_reference],
    nested: [],
});

impl Default for RetargetOptions<'_> {
    fn default() -> Self {
        Self {
            source_reference: None,
            target_reference: None,
            align_bones: false,
            center_references: false,
            rotation: Quat::IDENTITY,
            up: Vec3::ZERO,
            travel_scale: None,
        }
    }
}
