//! The options for building a chain, and the goals for solving it.

use crate::ffi::*;
use crate::ik::ChainGoals;
use core::ptr::null;

/// Options of qk_chain_create.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_chain_build_options {
    pub size: u32,
    /// The end effector: the point that is moved to the goal, in the tip joint's own frame. The
    /// default is the tip itself.
    pub effector: [f32; 3],
    /// The stiffness of each joint from the base to the tip: the fraction of each turn that it
    /// resists. 0 is free, and 1 holds the joint still.
    pub stiffness: *const f32,
    /// The length of stiffness: either the number of joints in the chain, or 0, the default, which
    /// leaves every joint free.
    pub stiffness_count: usize,
}

impl Default for qk_chain_build_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            effector: [0.0; 3],
            stiffness: null(),
            stiffness_count: 0,
        }
    }
}

growable!(qk_chain_build_options);

/// Each character's target, and its orientation unless those are omitted.
///
/// # Safety
/// Both views keep the [pointer contract](crate::ffi) for `characters` elements, and for `'a`.
pub(crate) unsafe fn chain_goals<'a>(
    targets: qk_vec3s,
    orientations: qk_quats,
    characters: usize,
) -> Result<ChainGoals<'a>> {
    // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
    unsafe {
        Ok(ChainGoals {
            targets: targets.view(characters)?,
            orientations: orientations.optional_view(characters)?,
        })
    }
}
