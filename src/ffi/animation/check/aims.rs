//! The arguments of aim IK.

use crate::ffi::*;
use crate::ik::Aim;
use crate::simd::each;

/// The most joints that share the turn of a qk_aim.
pub const QK_AIM_MAX_JOINTS: u32 = 8;
const _: () = assert!(QK_AIM_MAX_JOINTS as usize == Aim::MAX_JOINTS);

/// A look-at: a joint to point at each character's target, and the ancestors that share the turn.
/// Each view has one element per character. Zero it, and set size to sizeof. Only joint_count,
/// joints, axis and targets are required.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_aim {
    pub size: u32,
    /// The length of joints and of shares, from 1 to QK_AIM_MAX_JOINTS.
    pub joint_count: u32,
    /// The joints that turn, such as spine, neck and head. The last one points at the target. Each
    /// is an ancestor of the next, and other joints may lie between them. qk_crowd_create copies
    /// this array and shares.
    pub joints: *const u32,
    /// Each joint's share of the turn. Only their ratios matter, and none may be negative. If they
    /// are NULL or all 0, they are equal.
    pub shares: *const f32,
    /// The forward axis that is pointed at the target, in the last joint's own frame. It may have
    /// any length.
    pub axis: [f32; 3],
    /// Where the line of sight starts, such as at the eyes, in the last joint's own frame.
    pub offset: [f32; 3],
    /// The last joint's up axis, in its own frame. The joint rolls about its line of sight to bring
    /// this axis towards ups. With zero, the default, it does not roll.
    pub up_axis: [f32; 3],
    /// The point that each character aims at: in model space, or in world space if the call has
    /// roots.
    pub targets: qk_vec3s,
    /// The direction that up_axis is rolled towards, in the same space as the targets. It may have
    /// any length. If it is omitted or zero, the joint does not roll.
    pub ups: qk_vec3s,
    /// How strongly the aim applies, clamped to 0..1. If the view is omitted, every weight is 1.
    /// With 0, that character's target is ignored, and may hold anything.
    pub weights: qk_floats,
    /// The largest angle, in radians, by which the last joint swings away from its animated
    /// direction in model space. Its roll has the same cap. If the view is omitted, the angle is
    /// pi.
    pub max_angles: qk_floats,
    /// When the target is within this angle of straight behind, the aim fades out, so that it does
    /// not flip from side to side. If the view is omitted, the angle is pi/4. An angle of 0 turns
    /// the fade off. A turret never fades: that is a chain with a hinge whose range is 360 degrees
    /// and no other joint about that axis, at a weight of 1 and with max_angles of pi.
    pub fade_angles: qk_floats,
    /// Optional limits for the joints. There is one model for each joint of the skeleton, or one
    /// for each joint of this aim. When a joint stops at its limit, the other joints with a share
    /// above 0 turn further to make up for it. A qk_crowd keeps this pointer, so the models must
    /// outlive it.
    pub limits: *const qk_joint_models,
    /// Optional. Receives the angle, in radians, by which the line of sight misses the target. It
    /// is measured with the model matrices, so it includes any shear from non-uniform scales.
    pub misses: qk_floats_mut,
}

impl qk_aim {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for
    /// `'a`.
    #[inline(never)]
    pub(crate) unsafe fn checked<'a>(&self, characters: usize) -> Result<Aim<'a>> {
        let count = self.joint_count as usize;
        crate::animation::pose::check_joint_count(count, Aim::MAX_JOINTS)?;
        // SAFETY: the arrays, the handle and the views all keep the pointer contract.
        unsafe {
            let given = slice(self.joints, count)?;
            let joints = each!(Aim::MAX_JOINTS, |i| given.get(i).map_or(0, |&j| j as usize));
            let shares = if self.shares.is_null() { &[] } else { slice(self.shares, count)? };
            let mut aim =
                Aim::new(&joints[..count], self.axis.into(), self.targets.view(characters)?)
                    .with_shares(shares);
            (aim.offset, aim.up_axis) = (self.offset.into(), self.up_axis.into());
            aim.ups = self.ups.optional_view(characters)?.unwrap_or(aim.ups);
            aim.weights = self.weights.weights(characters)?;
            aim.max_angles = self.max_angles.optional_view(characters)?.unwrap_or(aim.max_angles);
            aim.fade_angles =
                self.fade_angles.optional_view(characters)?.unwrap_or(aim.fade_angles);
            aim.limits = optional_handle(self.limits)?.map(|models| &models.0);
            aim.misses = self.misses.optional_view(characters)?;
            Ok(aim)
        }
    }
}

growable!(qk_aim);
