//! Transitions by inertialisation.

use crate::crowd::transition_size;
use crate::ffi::*;

/// The floats in the state of one character's transition. They may be copied and moved, but their
/// meaning is private to a version of the library. All zeros is a transition that changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn qk_transition_size(joint_count: usize) -> usize {
    transition_size(joint_count)
}

/// Starts count transitions: stores the offset from each pose of the new motion, to, to the pose
/// that is on show, from. Then set the characters' durations, and their elapsed times to 0. To
/// interrupt a transition, let from have been through it.
///
/// Velocities are continuous, and carry a joint on by at most 30 degrees in rotation, the longest
/// bone in translation and 0.5 in scale.
///
/// states has character_count rows of qk_transition_size adjacent floats. The motions have count
/// rows. characters says which state each of those is for, and the others are not touched. It may
/// be omitted if the two counts are equal.
///
/// error, which may be NULL, names a row of the motions whose character is out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_start_transitions(
    backend: qk_backend,
    character_count: usize,
    count: usize,
    joint_count: usize,
    states: qk_float_grid_mut,
    from: *const qk_moving_poses,
    to: *const qk_moving_poses,
    characters: qk_indices,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let (kernels, characters) = (kernels_for(backend)?, characters.optional_view(count)?);
        if count == 0 {
            return Ok(());
        }
        ErrorKind::LengthMismatch.unless(characters.is_some() || count == character_count)?;
        kernels.start_transitions(
            states.grid(character_count, transition_size(joint_count))?,
            &read_struct(from)?.checked(count, joint_count)?,
            &read_struct(to)?.checked(count, joint_count)?,
            characters,
        )
    })
}

/// Takes local poses of the new motions through their transitions, in place. velocities may be
/// NULL; if they hold the rates of those poses, they get the rates of the results. A character that
/// is not in transition is not touched.
///
/// Rotations are within 3e-6 rad while their offset stays within a half turn. error, which may be
/// NULL, names a character whose duration is not finite, or whose elapsed time is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_apply_transitions(
    backend: qk_backend,
    character_count: usize,
    joint_count: usize,
    poses: qk_poses_mut,
    velocities: *const qk_velocities,
    transitions: *const qk_transitions,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let velocities = optional_velocities(velocities, character_count, joint_count)?;
        let transitions = read_struct(transitions)?.checked(character_count, joint_count)?;
        kernels_for(backend)?.apply_transitions(
            poses.grid(character_count, joint_count)?,
            velocities.as_ref(),
            &transitions,
        )
    })
}
