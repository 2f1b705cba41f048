//! Transitions by inertialisation.

use crate::crowd::transition_size;
use crate::ffi::*;

/// The number of floats in one character's transition state. A state may be copied and moved, but
/// its contents are private, and may change between versions of the library. A state of all zeros
/// is a transition that changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn qk_transition_size(joint_count: usize) -> usize {
    transition_size(joint_count)
}

/// Starts count transitions: from is the motion that is on screen, and to is the new motion. The
/// call stores the offset between them, which then decays over the transition. Afterwards, set each
/// character's duration, and set its elapsed time to 0. To interrupt a transition that is running,
/// apply it to the poses in from first.
///
/// Velocities are continuous across the switch, so a joint may overshoot. The overshoot is limited
/// to 30 degrees in rotation, the length of the longest bone in translation, and 0.5 in scale.
///
/// states has character_count rows of qk_transition_size adjacent floats. from and to each have
/// count rows of joint_count joints. characters has, for each of those rows, the index of the state
/// to start. Other states are not touched. characters may be omitted if count equals
/// character_count.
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

/// Applies each character's transition to the local pose of its new motion, in place. velocities
/// may be NULL; otherwise they must hold the velocities of the input poses, and are updated to
/// those of the results. A character that is not in transition is not touched.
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
