//! Chain IK and expressive IK.

use super::*;
use crate::ik::{Chain, ChainBuildOptions, ChainGoals, ChainOptions, ExpressiveOptions, Sweep};
use core::ptr::null;

pub const QK_CHAIN_MAX_JOINTS: u32 = 32;

const _: () = assert!(QK_CHAIN_MAX_JOINTS as usize == Chain::MAX_JOINTS);

/// The order in which a chain's joints take their turns: QK_SWEEP_*.
pub type qk_sweep = u32;
/// The limb swings as a whole, and then bends.
pub const QK_SWEEP_BASE_TO_TIP: qk_sweep = 0;
/// The limb curls from its end.
pub const QK_SWEEP_TIP_TO_BASE: qk_sweep = 1;

/// A run of joints in a skeleton, each the parent of the next. It is immutable, so threads can
/// share it, and it does not need the skeleton to last.
pub struct qk_chain(Chain);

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

/// Options of qk_solve_chain.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_chain_options {
    pub size: u32,
    /// 1, the default, to keep within the limits of the models; 0 to use them for the pull alone.
    pub limits: u32,
    /// Of every joint of the skeleton, or of the chain's joints alone. The default is NULL.
    pub models: *const qk_joint_models,
    /// The default is QK_PROJECT_NEAREST.
    pub projection: qk_projection,
    /// The share of the way, from 0 (the default) to 1, that each joint moves towards its model's
    /// mean in the first sweep. It fades to nothing over eight sweeps.
    pub pull: f32,
    /// The default is QK_SWEEP_BASE_TO_TIP.
    pub sweep: qk_sweep,
    /// The most sweeps for one character, from 1 to 10000. The default is 400.
    pub max_sweeps: u32,
    /// A character is done once it is this share of its chain's length from its goal, or from the
    /// nearest that a straight chain could come. The default is 1e-3.
    pub tolerance: f32,
    /// From the third sweep on, the joints first carry on by a share of their last step, which
    /// grows towards this, from 0 to 1. That is many times quicker for a nearly straight chain. The
    /// default is 1; 0 is plain coordinate descent.
    pub momentum: f32,
    /// How often, from 0 to 16, a search that has stalled is tried again from a bent pose. The
    /// default is 4.
    pub restarts: u32,
    /// Must be 0.
    pub reserved: u32,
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

growable!(qk_chain_build_options, qk_chain_options, qk_expressive_options);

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

impl Default for qk_chain_options {
    fn default() -> Self {
        let ChainOptions {
            limits,
            projection,
            pull,
            sweep,
            max_sweeps,
            tolerance,
            momentum,
            restarts,
            ..
        } = ChainOptions::default();
        Self {
            size: size_of::<Self>() as u32,
            limits: limits.into(),
            models: null(),
            projection: projection as u32,
            pull,
            sweep: sweep as u32,
            max_sweeps,
            tolerance,
            momentum,
            restarts,
            reserved: 0,
        }
    }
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

/// Both structs as the Rust API takes them. This needs the contract of every export.
unsafe fn solver_options<'a>(
    chain: qk_chain_options,
    style: qk_expressive_options,
) -> Result<ExpressiveOptions<'a>> {
    ErrorKind::InvalidOption.unless(chain.reserved == 0 && style.reserved == 0)?;
    // SAFETY: the caller vouches for the handles.
    unsafe {
        Ok(ExpressiveOptions {
            chain: ChainOptions {
                models: optional_handle(chain.models)?.map(|models| &models.0),
                limits: choose(chain.limits, &[false, true])?,
                projection: projection(chain.projection)?,
                pull: chain.pull,
                sweep: choose(chain.sweep, &[Sweep::BaseToTip, Sweep::TipToBase])?,
                max_sweeps: chain.max_sweeps,
                tolerance: chain.tolerance,
                momentum: chain.momentum,
                restarts: chain.restarts,
            },
            blend_space: optional_handle(style.blend_space)?.map(|space| &space.0),
            postures: optional_handle(style.postures)?.map(|postures| &postures.0),
            posture_pull: style.posture_pull,
            rounds: style.rounds,
        })
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_build_options_init(
    options: *mut qk_chain_build_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Builds the chain from base down to tip, both included. options may be NULL. error, which may be
/// NULL, names a joint that the skeleton does not have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_create(
    out: *mut *mut qk_chain,
    skeleton: *const qk_skeleton,
    base: usize,
    tip: usize,
    options: *const qk_chain_build_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let given = read_options(options)?;
            let stiffness = slice(given.stiffness, given.stiffness_count)?;
            let options = ChainBuildOptions { effector: given.effector.into(), stiffness };
            Chain::new(&required(skeleton)?.0, base, tip, &options).map(qk_chain)
        })
    )
}

/// Frees a handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_destroy(chain: *mut qk_chain) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { destroy(chain) }
}

/// The joints, from the base to the tip. They last as long as the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_joints(
    out: *mut *const usize,
    out_count: *mut usize,
    chain: *const qk_chain,
) -> qk_status {
    export!(lend(out, out_count, required(chain)?.0.joints()))
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_options_init(
    options: *mut qk_chain_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Turns the joints of a chain until its effector is at each character's goal, which is in model
/// space.
///
/// poses are relative to the parents, with a column for each joint of the skeleton. out has the
/// same shape, and may be their rotations; only the chain's columns are written. With
/// goal_orientations, the tip alone turns to them, as far as its limit allows, and the other joints
/// see to the position.
///
/// The result is the closest pose found, and is within the limits if there are any. residual is its
/// distance from the goal, and angle_residual the tip's angle from its goal orientation. Those two
/// and goal_orientations may be omitted. A character whose goal, chain or its ancestors are not
/// finite gets NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_solve_chain(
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
) -> qk_status {
    // SAFETY: the contract is the same.
    unsafe {
        qk_solve_expressive(
            backend,
            character_count,
            joint_count,
            out,
            residual,
            angle_residual,
            chain,
            poses,
            goals,
            goal_orientations,
            options,
            null(),
        )
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_expressive_options_init(
    options: *mut qk_expressive_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// qk_solve_chain in the style of some recorded motion: it starts from the pose that a blend space
/// gives for the goal, solves within the limits, and then in each round pulls the chain towards the
/// eigenpostures and solves again. A round that loses the goal is undone.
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
    export!(with(backend)?.solve_expressive(
        out.grid(character_count, joint_count)?,
        residual.optional_view(character_count)?,
        angle_residual.optional_view(character_count)?,
        &required(chain)?.0,
        poses.grid(character_count, joint_count)?,
        ChainGoals {
            targets: goals.view(character_count)?,
            orientations: goal_orientations.optional_view(character_count)?
        },
        &solver_options(read_options(options)?, read_options(expressive)?)?
    ))
}

/// Where the effector of each pose is, from the chain's base and along the axes of the base's
/// parent. These are the inputs to fit the blend space of qk_solve_expressive to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_effectors(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_vec3s_mut,
    chain: *const qk_chain,
    poses: qk_poses,
) -> qk_status {
    export!(with(backend)?.chain_effectors(
        out.view(pose_count)?,
        &required(chain)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}
