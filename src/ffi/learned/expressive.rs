//! Expressive IK.

use crate::ffi::*;
use crate::ik::ExpressiveOptions;
use core::ptr::null;

/// Options of qk_solve_expressive. Each model may be NULL, and covers either every joint of the
/// skeleton or only the chain's joints.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_expressive_options {
    pub size: u32,
    /// How many times to pull the chain towards the eigenpostures and solve again, from 0 to 16.
    /// The default is 2.
    pub rounds: u32,
    /// A blend space that gives the chain's starting pose, with QK_BLEND_SPACE_SLIME. Its inputs
    /// are three numbers: the effector's position, as qk_chain_effectors gives it.
    pub blend_space: *const qk_blend_space,
    pub postures: *const qk_eigenpostures,
    /// How far each round moves the chain towards the eigenpostures, as a fraction from 0 to 1. The
    /// default is 0.5.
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

/// Joins the two C structs into the one that the Rust API takes.
///
/// # Safety
/// The handles in both structs keep the [pointer contract](crate::ffi) for `'a`.
unsafe fn expressive_options<'a>(
    chain: &qk_chain_options,
    style: &qk_expressive_options,
) -> Result<ExpressiveOptions<'a>> {
    ErrorKind::InvalidOption.unless(style.reserved == 0)?;
    // SAFETY: by the pointer contract, each handle is null or alive.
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

growable!(qk_expressive_options);

/// qk_solve_chain in the style of some recorded motion: it starts from the pose that a blend space
/// gives for the goal, solves within the limits, and then in each round pulls the chain towards the
/// eigenpostures and solves again. A round is undone if the chain no longer reaches the goal after
/// it. The buffers are as in qk_solve_chain: out and poses have character_count rows of joint_count
/// joints, and the other views have one element per character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_solve_expressive(
    backend: qk_backend,
    character_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    residual: qk_floats_mut,
    angle_residual: qk_floats_mut,
    chain: *const qk_chain,
    poses: qk_poses,
    goals: qk_vec3s,
    goal_orientations: qk_quats,
    options: *const qk_chain_options,
    expressive: *const qk_expressive_options,
) -> qk_status {
    export!(kernels_for(backend)?.solve_expressive(
        out.grid(character_count, joint_count)?,
        residual.optional_view(character_count)?,
        angle_residual.optional_view(character_count)?,
        &required(chain)?.0,
        poses.grid(character_count, joint_count)?,
        chain_goals(goals, goal_orientations, character_count)?,
        &expressive_options(&read_options(options)?, &read_options(expressive)?)?
    ))
}
