//! Two-bone IK on positions, feet on uneven ground, and chain IK.

use crate::View;
use crate::ffi::*;

/// Two-bone IK on the positions of a limb's three joints, such as hip, knee and ankle. It writes a
/// correction for the upper bone and one for the lower. Multiply each on the left of that bone's
/// rotation, in the space that the positions are in.
///
/// hinges are the axes that the middle joints bend about, along cross(upper, lower) for a bent
/// limb; the bones roll with them into the plane of the pole. An omitted or zero hinge is computed
/// from the two bones, or from the pole if the limb is straight. A limb with a bone of length 0
/// does not bend. Bones and poles may be from 1e-6 to 1e6 long.
///
/// Positions do not tell which way a straight limb bends. If one has to bend, and has neither a
/// hinge nor a pole, the result is QK_ERROR_NEEDS_HINGE.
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
        let kernels = kernels_for(backend)?;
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

/// Puts feet on uneven ground, in place: it lowers the pelvis of each local pose, and then solves
/// each leg as qk_two_bone_ik does, with the same errors. It is also an error if a leg does not
/// descend from the pelvis, and that error has the index of the leg's first joint.
///
/// roots has a transform for each character, and may be omitted. error may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_plant_feet(
    backend: qk_backend,
    character_count: usize,
    local: qk_poses_mut,
    skeleton: *const qk_skeleton,
    legs: *const qk_legs,
    roots: qk_transforms,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let (skeleton, mut room) = (&required(skeleton)?.0, [0; ROOM_FOR_LEGS]);
        kernels_for(backend)?.plant_feet(
            local.grid(character_count, skeleton.joint_count())?,
            skeleton,
            &read_struct(legs)?.converted(character_count, &mut &mut room[..])?,
            roots.optional_view(character_count)?,
        )
    })
}

/// Turns the joints of a chain until its effector is at each character's goal, which is in model
/// space.
///
/// poses holds local poses, with character_count rows of joint_count joints, which is the whole
/// skeleton. out has the same shape, and may be the rotations of poses. Only the chain's columns
/// are written. goals, goal_orientations, residual and angle_residual each have one element per
/// character. With goal_orientations, the tip joint alone turns to match them, as far as its limit
/// allows, and the other joints bring the effector to its position.
///
/// The result is the closest pose found, and is within the limits if there are any. residual is its
/// distance from the goal, and angle_residual the tip's angle from its goal orientation. Those two
/// and goal_orientations may be omitted, and options may be NULL. A character gets NaN if its goal
/// is not finite, or if the transform of a chain joint or of one of their ancestors is not.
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
    export!(kernels_for(backend)?.solve_chain(
        out.grid(character_count, joint_count)?,
        residual.optional_view(character_count)?,
        angle_residual.optional_view(character_count)?,
        &required(chain)?.0,
        poses.grid(character_count, joint_count)?,
        chain_goals(goals, goal_orientations, character_count)?,
        &read_options(options)?.checked()?
    ))
}
