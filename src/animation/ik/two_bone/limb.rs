//! A limb of a skeleton, and its goals.

use super::TwoBoneGoals;
use super::natural_hinge::natural_hinge;
use crate::animation::ik::walk::check_descent;
use crate::animation::skeleton::Skeleton;
use crate::view::Components;
use crate::{ErrorKind, Quats, Result, Vec3, Vec3s};

/// A limb for two-bone IK: three joints of a skeleton, and each character's goals for them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limb<'a> {
    /// The start, middle and end joints, such as hip, knee and ankle. Each is an ancestor of the
    /// next; twist joints may lie between.
    pub joints: [usize; 3],
    /// The axis that the middle joint bends about, in its own frame, such that a positive turn
    /// bends it further. With zero, the default, the axis is taken from the limb's current bend. If
    /// the limb is within 20° of straight, the rest pose decides: the limb bends as it does at rest
    /// or, if it is straight there too, with its knee towards its toes.
    pub hinge: Vec3,
    /// Turns the end joint back, so that it keeps its rotation in model space, as a foot should.
    /// The default is false.
    pub keep_end_rotation: bool,
    /// Each character's target and pole: in model space, or in world space if the call has roots.
    pub goals: TwoBoneGoals<'a>,
    /// Each character's goal for the rotation of the end joint, in the space of the targets. The end
    /// turns from its animated rotation to this one, by the limb's weight, whether or not it
    /// reaches its target. The goals are normalised, and override `keep_end_rotation`.
    pub end_rotations: Option<Quats<'a>>,
    /// If true, each target is an offset from the end joint's animated position, such as the height
    /// of the ground under a foot. The default is false.
    pub relative_targets: bool,
    /// If true, each of the `end_rotations` is a turn that multiplies the end's animated rotation
    /// on the left, such as the turn from up to the ground's normal. The default is false.
    pub relative_rotations: bool,
}

impl<'a> Limb<'a> {
    /// A limb with these joints and goals, and the default for every other field.
    pub fn new(joints: [usize; 3], goals: TwoBoneGoals<'a>) -> Self {
        Self {
            joints,
            hinge: Vec3::ZERO,
            keep_end_rotation: false,
            goals,
            end_rotations: None,
            relative_targets: false,
            relative_rotations: false,
        }
    }

    /// A leg whose foot moves by `offsets` and turns by `tilts`, from wherever the animation puts
    /// it. Those are its [relative targets](Self::relative_targets) and its
    /// [relative rotations](Self::relative_rotations).
    pub fn on_ground(
        joints: [usize; 3],
        offsets: impl Into<Vec3s<'a>>,
        tilts: impl Into<Quats<'a>>,
    ) -> Self {
        Self {
            end_rotations: Some(tilts.into()),
            relative_targets: true,
            relative_rotations: true,
            ..Self::new(joints, TwoBoneGoals::new(offsets))
        }
    }

    pub(crate) fn check(&self, skeleton: &Skeleton, characters: usize) -> Result<()> {
        check_descent(skeleton, &self.joints)?;
        ErrorKind::InvalidOption.unless(self.hinge.all_finite())?;
        self.end_rotations.map_or(Ok(()), |rotations| rotations.expect_len(characters))?;
        self.goals.check(characters)
    }

    /// Whether neither a hinge nor the rest pose tells which way the limb bends when it is straight.
    pub(super) fn may_lack_a_hinge(&self, skeleton: &Skeleton) -> bool {
        self.hinge == Vec3::ZERO && natural_hinge(skeleton, self.joints).is_none()
    }
}
