//! Products, lengths and signs.

use super::*;

/// The product a*b, which rotates by b and then by a. Any lengths; within 5e-7 rad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mul(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.mul(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The product conj(a)*b: b as seen from a. Any lengths; within 5e-7 rad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_conjugate_mul(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.conjugate_mul(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The product a*conj(b): the turn that takes b to a. Any lengths; within 5e-7 rad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mul_conjugate(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.mul_conjugate(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// Negates x, y and z, which inverts a unit quaternion. Exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_conjugate(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.conjugate(out.view(count)?, q.view(count)?))
}

/// The inverse, for any length whose reciprocal is a normal float; within 3e-7 relative. Zero gives
/// the identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_inverse(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.inverse(out.view(count)?, q.view(count)?))
}

/// The four-component dot product, within 2e-7*|a||b|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_dot(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.dot(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// Scales to unit length, within 2.5e-7, from any finite length. Zero gives the identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_normalize(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.normalize(out.view(count)?, q.view(count)?))
}

/// Blow's one-step normaliser, for undoing drift. The length is within 4e-5 of 1 if the squared
/// length was within 0.01, and within 4e-3 if it was within 0.1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_normalize_near_unit(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.normalize_near_unit(out.view(count)?, q.view(count)?))
}

/// Blow's refined normaliser, for squared lengths from 1/2 to 1, as after a lerp.
///
/// The length is within 5e-4 of 1, even for unit input. That is too loose for the error bounds of
/// other calls, and outside the domain it is far worse.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_normalize_blow(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.normalize_blow(out.view(count)?, q.view(count)?))
}

/// Rotates v by q, within 6e-7*|v| plus 4*|v| times the error in the length of q.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rotate(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    q: qk_quats,
    v: qk_vec3s,
) -> qk_status {
    export!(with(backend)?.rotate(out.view(count)?, q.view(count)?, v.view(count)?))
}

/// Negates q where w < 0, which keeps the rotation. Exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_make_positive(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.make_positive(out.view(count)?, q.view(count)?))
}

/// Negates q where its dot product with reference is below 0. Exact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_align(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
    reference: qk_quats,
) -> qk_status {
    export!(with(backend)?.align(out.view(count)?, q.view(count)?, reference.view(count)?))
}
