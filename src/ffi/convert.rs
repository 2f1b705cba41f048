//! Matrices, Euler angles, and copies between layouts.

use super::*;

/// The 3x3 matrix that rotates column vectors as q does. Each entry is within 3e-7, plus 4 times
/// the error in the length of q.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_to_matrix(
    backend: qk_backend,
    count: usize,
    out: qk_matrices_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.to_matrix(out.view(count)?, q.view(count)?))
}

/// The rotation of a 3x3 rotation matrix, with w >= 0; within 6e-7 rad, half turns included.
///
/// Any other finite matrix gives some unit quaternion, so divide out scale first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_from_matrix(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    m: qk_matrices,
) -> qk_status {
    export!(with(backend)?.from_matrix(out.view(count)?, m.view(count)?))
}

/// The rotation of three Euler angles, listed as order lists their axes: intrinsic in the body
/// frame, extrinsic in the world frame. Within 1e-6 rad for angles up to 100.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_from_euler(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    angles: qk_vec3s,
    order: qk_euler_order,
    frame: qk_frame,
) -> qk_status {
    export!(with(backend)?.from_euler(
        out.view(count)?,
        angles.view(count)?,
        choices::euler_order(order)?,
        choices::frame(frame)?
    ))
}

/// The inverse of qk_from_euler, for any length of q. The angles rebuild it within 1e-6 rad, at
/// gimbal lock too, where the third is 0.
///
/// The first and third are in -pi..pi. The second is in -pi/2..pi/2, or in 0..pi if the order
/// repeats its first axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_to_euler(
    backend: qk_backend,
    count: usize,
    angles: qk_vec3s_mut,
    q: qk_quats,
    order: qk_euler_order,
    frame: qk_frame,
) -> qk_status {
    export!(with(backend)?.to_euler(
        angles.view(count)?,
        q.view(count)?,
        choices::euler_order(order)?,
        choices::frame(frame)?
    ))
}

/// Copies quaternions between any two layouts. Exact, unless it goes from double to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_quats(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    input: qk_quats,
) -> qk_status {
    export!(with(backend)?.copy(out.view(count)?, input.view(count)?))
}

/// Copies vectors between any two layouts. Exact, unless it goes from double to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_vec3s(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    input: qk_vec3s,
) -> qk_status {
    export!(with(backend)?.copy(out.view(count)?, input.view(count)?))
}

/// Copies numbers between any two layouts. Exact, unless it goes from double to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_floats(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    input: qk_floats,
) -> qk_status {
    export!(with(backend)?.copy(out.view(count)?, input.view(count)?))
}

/// Copies matrices of one shape between any two layouts. Exact, unless it goes from double to
/// float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_matrices(
    backend: qk_backend,
    count: usize,
    out: qk_matrices_mut,
    input: qk_matrices,
    shape: qk_matrix_shape,
) -> qk_status {
    export!({
        let kernels = with(backend)?;
        match shape {
            QK_MAT3 => kernels.copy::<Mat3>(out.view(count)?, input.view(count)?),
            QK_MAT3X4 => kernels.copy::<Mat3x4>(out.view(count)?, input.view(count)?),
            QK_MAT4 => kernels.copy::<Mat4>(out.view(count)?, input.view(count)?),
            _ => Err(ErrorKind::UnknownChoice.into()),
        }
    })
}
