//! The arguments of aim IK.

use crate::ffi::*;
use crate::ik::Aim;
use crate::simd::each;

/// The most joints that share the turn of a qk_aim.
pub const QK_AIM_MAX_JOINTS: u32 = 8;
const _: () = assert!(QK_AIM_MAX_JOINTS as usize == Aim::MAX_JOINTS);

/// A joint to point at each character's target, and the joints above it that share the turn. Zero
/// it, and set size to sizeof. Only the joints, the axis and the targets are needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_aim {
    pub size: u32,
    /// From 1 to QK_AIM_MAX_JOINTS.
    pub joint_count: u32,
    /// Such as spine, neck and head. The last one points. Each is an ancestor of the next; others
    /// may lie between. A crowd copies them, and the shares.
    pub joints: *const u32,
    /// Each joint's share of the turn. Only their ratios matter, and none may be negative. If they
    /// are NULL or all 0, they are equal.
    pub shares: *const f32,
    /// The direction that points, of any length, in the frame of the last joint.
    pub axis: [f32; 3],
    /// Where the line of sight starts in that frame, such as the eyes.
    pub offset: [f32; 3],
    /// The direction in that frame to roll towards ups. Zero makes no roll.
    pub up_axis: [f32; 3],
    /// In model space, or in world space if the call has roots.
    pub targets: qk_vec3s,
    /// Directions of any length, in the space of the targets. Omitted or zero, they make no roll.
    pub ups: qk_vec3s,
    /// The share of each joint's correction to make, clamped to 0..1. May be omitted, for 1. With
    /// 0, the character's target may be anything.
    pub weights: qk_floats,
    /// The most that the last joint swings from its pose in model space, and the most that it
    /// rolls, in radians. May be omitted, for pi.
    pub max_angles: qk_floats,
    /// Within this angle of straight behind, the aim lets go of the target so that it does not
    /// flip. May be omitted, for pi/4. With 0 it never lets go. A turret, whose limits have a
    /// hinge that turns all the way round, never lets go at full weight either.
    pub fade_angles: qk_floats,
    /// Optional limits for the joints, from models of the whole skeleton or of these joints alone.
    /// The other joints that have a share make up for one that its limit holds back. The models
    /// must last while a crowd with this aim is used.
    pub limits: *const qk_joint_models,
    /// Optional. Receives the angle by which the line of sight misses the target, as the matrices
    /// place it.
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
