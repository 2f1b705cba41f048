//! Copies between layouts.

use crate::ffi::*;

/// Copies quaternions between any two layouts. Exact, unless it goes from double to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_quats(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    input: qk_quats,
) -> qk_status {
    export!(kernels_for(backend)?.copy(out.view(count)?, input.view(count)?))
}

/// Copies vectors between any two layouts. Exact, unless it goes from double to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_vec3s(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    input: qk_vec3s,
) -> qk_status {
    export!(kernels_for(backend)?.copy(out.view(count)?, input.view(count)?))
}

/// Copies numbers between any two layouts. Exact, unless it goes from double to float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_copy_floats(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    input: qk_floats,
) -> qk_status {
    export!(kernels_for(backend)?.copy(out.view(count)?, input.view(count)?))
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
        let kernels = kernels_for(backend)?;
        match shape {
            QK_MAT3 => kernels.copy::<Mat3>(out.view(count)?, input.view(count)?),
            QK_MAT3X4 => kernels.copy::<Mat3x4>(out.view(count)?, input.view(count)?),
            QK_MAT4 => kernels.copy::<Mat4>(out.view(count)?, input.view(count)?),
            _ => Err(ErrorKind::UnknownChoice.into()),
        }
    })
}
