//! Two-bone IK.

use super::*;
use crate::View;
use crate::ik::{Limb, TwoBoneGoals};

/// Where each character's limb should go. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_two_bone_goals {
    pub size: u32,
    /// Over this last share of its length, from 0 to 1, the limb lags the target and nears full
    /// stretch smoothly, so that the knee does not snap straight.
    pub softening: f32,
    /// Where the end should be. Out of reach, the limb points there.
    pub targets: qk_vec3s,
    /// The direction, of any length, that the middle joint should point in. If it is omitted, zero
    /// or in line with the target, the limb takes the shortest swing and does not roll.
    pub poles: qk_vec3s,
    /// The share of the correction to make, clamped to 0..1. May be omitted, for 1.
    pub weights: qk_floats,
    /// Optional. Receives 1 where the weight is 1 and the end gets to the target, within 1e-5 of
    /// the limb's length, and else 0.
    pub reached: qk_floats_mut,
}

/// Three joints of a skeleton, and where each character's should go. Zero it, and set size to
/// sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_limb {
    pub size: u32,
    /// Such as hip, knee and ankle. Each is an ancestor of the next; twist joints may lie between.
    pub joints: [u32; 3],
    /// The axis that the middle joint bends about, in its own frame, such that a positive turn
    /// bends it further. Zero takes it from the pose, which cannot tell a straight knee from one
    /// bent backwards.
    pub hinge: [f32; 3],
    /// If not 0, turns the end joint back so that it keeps its rotation in model space.
    pub keep_end_rotation: u32,
    /// In model space, or in world space if the call has roots.
    pub goals: *const qk_two_bone_goals,
}

growable!(qk_two_bone_goals, qk_limb);

impl qk_two_bone_goals {
    /// This needs the contract of every export.
    unsafe fn checked<'a>(self, count: usize) -> Result<TwoBoneGoals<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(TwoBoneGoals {
                targets: self.targets.view(count)?,
                poles: self.poles.optional_view(count)?.unwrap_or(View::one(&Vec3::ZERO)),
                weights: self.weights.weights(count)?,
                softening: self.softening,
                reached: self.reached.optional_view(count)?,
            })
        }
    }
}

impl qk_limb {
    /// This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self, characters: usize) -> Result<Limb<'a>> {
        Ok(Limb {
            joints: self.joints.map(|joint| joint as usize),
            hinge: self.hinge.into(),
            keep_end_rotation: self.keep_end_rotation != 0,
            // SAFETY: the caller vouches for the struct and its views.
            goals: unsafe { read_struct(self.goals)?.checked(characters) }?,
        })
    }
}

/// Two-bone IK on the positions of a limb's three joints, such as hip, knee and ankle. It gives
/// the turn of each bone, to multiply on the left of its rotation in the same space.
///
/// hinges are the axes that the middle joints bend about, along cross(upper, lower) for a bent
/// limb; the bones roll with them into the plane of the pole. An omitted or zero hinge is taken
/// from the bones, or if they are straight from the pole. A bone of no length does not bend. Bones
/// and poles may be from 1e-6 to 1e6 long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_two_bone_turns(
    backend: qk_backend,
    count: usize,
    out_upper: qk_quats_mut,
    out_lower: qk_quats_mut,
    starts: qk_vec3s,
    middles: qk_vec3s,
    ends: qk_vec3s,
    hinges: qk_vec3s,
    goals: *const qk_two_bone_goals,
) -> qk_status {
    export!({
        let kernels = with(backend)?;
        if count == 0 {
            return Ok(());
        }
        kernels.two_bone_turns(
            out_upper.view(count)?,
            out_lower.view(count)?,
            starts.view(count)?,
            middles.view(count)?,
            ends.view(count)?,
            hinges.optional_view(count)?.unwrap_or(View::one(&Vec3::ZERO)),
            &read_struct(goals)?.checked(count)?,
        )
    })
}

/// Two-bone IK on local poses, in place. Only the rotations of the limb's joints change.
/// Positions are those of qk_local_to_model under the same roots, which may be omitted.
///
/// error, which may be NULL, names a joint that is out of range or not below the one before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_two_bone_ik(
    backend: qk_backend,
    character_count: usize,
    local: qk_poses_mut,
    skeleton: *const qk_skeleton,
    limb: *const qk_limb,
    roots: qk_transforms,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let skeleton = &required(skeleton)?.0;
        with(backend)?.two_bone_ik(
            local.grid(character_count, skeleton.joint_count())?,
            skeleton,
            &read_struct(limb)?.checked(character_count)?,
            roots.optional_view(character_count)?,
        )
    })
}
