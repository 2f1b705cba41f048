//! The arguments of two-bone IK.

use crate::View;
use crate::ffi::*;
use crate::ik::{Limb, TwoBoneGoals};
use crate::simd::each;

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
    /// the limb's length, and else 0. On poses the end is where the matrices put it, so a scale
    /// that shears the limb gives 0.
    pub reached: qk_floats_mut,
}

impl qk_two_bone_goals {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `count`, and for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn checked<'a>(&self, count: usize) -> Result<TwoBoneGoals<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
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

/// Three joints of a skeleton, and where each character's should go. Zero it, and set size to
/// sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_limb {
    pub size: u32,
    /// Such as hip, knee and ankle. Each is an ancestor of the next; twist joints may lie between.
    pub joints: [u32; 3],
    /// The axis that the middle joint bends about, in its own frame, such that a positive turn
    /// bends it further. Zero takes it from the pose. Within 20 degrees of straight, the rest pose
    /// helps: the limb bends as it does there, or else as a knee does, towards its toes.
    pub hinge: [f32; 3],
    /// If not 0, turns the end joint back so that it keeps its rotation in model space.
    pub keep_end_rotation: u32,
    /// In model space, or in world space if the call has roots.
    pub goals: *const qk_two_bone_goals,
}

impl qk_limb {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for
    /// `'a`.
    #[inline(always)]
    pub(crate) unsafe fn checked<'a>(&self, characters: usize) -> Result<Limb<'a>> {
        let copy = &mut None;
        Ok(Limb {
            joints: each!(3, |i| self.joints[i] as usize),
            hinge: self.hinge.into(),
            keep_end_rotation: self.keep_end_rotation != 0,
            // SAFETY: the struct and its views keep the pointer contract.
            goals: unsafe { borrow_struct(self.goals, copy)?.checked(characters) }?,
        })
    }
}

growable!(qk_two_bone_goals, qk_limb);
