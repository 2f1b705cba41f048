//! The options of chains and of expressive IK.

use crate::ffi::*;
use crate::ik::ExpressiveOptions;
use core::ptr::null;

/// Options of qk_chain_create.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_chain_build_options {
    pub size: u32,
    /// The point that goes to the goal, in the frame of the tip. The default is the tip itself.
    pub effector: [f32; 3],
    /// For each joint from the base to the tip, the share of each turn that it resists, from 0 to
    /// 1, where it is held still.
    pub stiffness: *const f32,
    /// The joints in the chain, or 0, the default, for no stiffness.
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

/// Options of qk_solve_expressive. Each model may be NULL, and is of every joint of the skeleton or
/// of the chain's joints alone.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_expressive_options {
    pub size: u32,
    /// How often to pull and solve again, from 0 to 16. The default is 2.
    pub rounds: u32,
    /// Gives the chain's first pose, by slime. Its inputs are three numbers: the effector's
    /// position, as qk_chain_effectors gives it.
    pub blend_space: *const qk_blend_space,
    pub postures: *const qk_eigenpostures,
    /// The share of the way to the eigenpostures that a round goes, from 0 to 1. The default is
    /// 0.5.
    pub posture_pull: f32,
    /// Must be 0.
    pub reserved: u32,
}

impl Default for qk_expressive_options {
    fn default() -> Self {
        let ExpressiveOptions { posture_pull, rounds, .. } = ExpressiveOptions::default();
        Self {
            size: size_of::<Self>() as u32,
            rounds,
            blend_space: null(),
            postures: null(),
            posture_pull,
            reserved: 0,
        }
    }
}

/// Both structs as the Rust API takes them.
pub(crate) unsafe fn expressive_options<'a>(
    chain: &qk_chain_options,
    style: &qk_expressive_options,
) -> Result<ExpressiveOptions<'a>> {
    ErrorKind::InvalidOption.unless(style.reserved == 0)?;
    // SAFETY: the caller vouches for the handles.
    unsafe {
        Ok(ExpressiveOptions {
            chain: chain.checked()?,
            blend_space: optional_handle(style.blend_space)?.map(|space| &space.0),
            postures: optional_handle(style.postures)?.map(|postures| &postures.0),
            posture_pull: style.posture_pull,
            rounds: style.rounds,
        })
    }
}

growable!(qk_chain_build_options, qk_expressive_options);
