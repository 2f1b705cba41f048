//! The arguments of two-bone IK.

use crate::View;
use crate::ffi::*;
use crate::ik::{Legs, Limb, TwoBoneGoals};
use crate::simd::each;

/// The goals of two-bone IK. Each view has one element per character. Zero it, and set size to
/// sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_two_bone_goals {
    pub size: u32,
    /// Soft IK, as a fraction of the limb's length from 0 to 1. Within that distance of full
    /// stretch, the end falls short of the target and the limb straightens gradually, so that the
    /// knee does not snap straight.
    pub softening: f32,
    /// The target position of the end joint, such as the ankle. If it is out of reach, the limb
    /// straightens and points at it.
    pub targets: qk_vec3s,
    /// The pole vector: the direction that the knee or elbow should point in. It is a direction of
    /// any length, not a position. If it is omitted, zero or in line with the target, the limb
    /// takes the shortest swing and does not roll.
    pub poles: qk_vec3s,
    /// How strongly the IK applies, clamped to 0..1. If the view is omitted, every weight is 1.
    pub weights: qk_floats,
    /// Optional. Receives 1 if the weight is 1 and the end joint reaches its target, to within 1e-5
    /// of the limb's length, and otherwise 0. In calls on poses this is measured with the model
    /// matrices, so a non-uniform scale that shears the limb gives 0.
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

/// A limb for two-bone IK: three joints of a skeleton, and each character's goals for them. Zero
/// it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_limb {
    pub size: u32,
    /// The start, middle and end joints, such as hip, knee and ankle. Each is an ancestor of the
    /// next; twist joints may lie between.
    pub joints: [u32; 3],
    /// The axis that the middle joint bends about, in its own frame, such that a positive turn
    /// bends it further. With zero, the default, the axis is taken from the limb's current bend. If
    /// the limb is within 20 degrees of straight, the rest pose decides: the limb bends as it does
    /// at rest or, if it is straight there too, with its knee towards its toes.
    pub hinge: [f32; 3],
    /// If not 0, turns the end joint back so that it keeps its rotation in model space.
    pub keep_end_rotation: u32,
    /// Each character's target and pole: in model space, or in world space if the call has roots.
    pub goals: *const qk_two_bone_goals,
    /// Optional: each character's goal for the rotation of the end joint, in the space of the
    /// targets. The end turns from its animated rotation to this one, by the limb's weight, whether
    /// or not it reaches its target. The goals are normalised, and override keep_end_rotation.
    pub end_rotations: qk_quats,
    /// If not 0, each target is an offset from the end joint's animated position, such as the
    /// height of the ground under a foot.
    pub relative_targets: u32,
    /// If not 0, each of end_rotations is a turn that multiplies the end's animated rotation on the
    /// left, such as the turn from up to the ground's normal.
    pub relative_rotations: u32,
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
            // SAFETY: the view keeps the pointer contract for this many characters.
            end_rotations: unsafe { self.end_rotations.optional_view(characters) }?,
            relative_targets: self.relative_targets != 0,
            relative_rotations: self.relative_rotations != 0,
        })
    }
}

/// The legs that a character stands on, and the pelvis that sinks so that they reach the ground.
/// Zero it, and set size to sizeof.
///
/// The pelvis is lowered by the largest distance that any foot's target is below that foot's
/// animated position, and further if a leg still cannot reach. It is never raised. Each leg's
/// weight scales the drop that it needs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_legs {
    pub size: u32,
    /// The pelvis joint, whose translation is changed. It must be an ancestor of every leg's first
    /// joint.
    pub pelvis: u32,
    /// The direction against gravity, of any length but 0, in the space of the goals.
    pub up: [f32; 3],
    /// The length of limbs, at most QK_MAX_LEGS.
    pub limb_count: u32,
    /// The legs. Their relative goals start from the animated feet, before the pelvis sinks.
    pub limbs: *const qk_limb,
    /// For each character, the furthest that the pelvis may sink, as a fraction of the leg's
    /// length, clamped to 0..1. If the view is omitted, the fraction is 0.5.
    pub max_drops: qk_floats,
    /// Optional. Receives the distance that each pelvis sank, for a camera to follow.
    pub drops: qk_floats_mut,
}

impl qk_legs {
    /// The Rust form, whose limbs are converted into the front of `room`.
    ///
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for
    /// `'a`. The bytes that are taken from `room` are not read as `u8` afterwards.
    #[inline(never)]
    pub(crate) unsafe fn converted<'a>(
        &self,
        characters: usize,
        room: &mut &'a mut [u8],
    ) -> Result<Legs<'a>> {
        ErrorKind::TooLarge.unless(self.limb_count <= QK_MAX_LEGS)?;
        // SAFETY: the structs and their views keep the pointer contract.
        unsafe {
            let limbs = convert_limbs(self.limbs, self.limb_count as usize, characters, room)?;
            let mut legs = Legs::new(self.pelvis as usize, self.up.into(), limbs);
            legs.max_drops = self.max_drops.optional_view(characters)?.unwrap_or(legs.max_drops);
            legs.drops = self.drops.optional_view(characters)?;
            Ok(legs)
        }
    }
}

/// Converts an array of limbs into the front of `room`.
///
/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for `count` limbs of `characters` each, and for
/// `'a`. The bytes that are taken from `room` are not read as `u8` afterwards.
#[inline(always)]
pub(crate) unsafe fn convert_limbs<'a>(
    first: *const qk_limb,
    count: usize,
    characters: usize,
    room: &mut &'a mut [u8],
) -> Result<&'a [Limb<'a>]> {
    // SAFETY: the structs and their views keep the pointer contract.
    unsafe {
        convert_into(room, count, |index, slot| {
            Ok(slot.write(read_item(first, index)?.checked(characters)?))
        })
    }
}

growable!(qk_two_bone_goals, qk_limb, qk_legs);
