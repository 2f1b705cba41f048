//! Logarithms, exponentials and angular velocity.

use super::*;

/// sin(x)/x, and 1 at 0. Within 2.5e-7 for every finite x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sinc(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    x: qk_floats,
) -> qk_status {
    export!(with(backend)?.sinc(out.view(count)?, x.view(count)?))
}

/// The rotation by twice the length of half_angle about its direction.
///
/// Within 5e-7 rad up to a length of pi/2, and within 6e-7 times the length beyond, where it is
/// slower. Every finite vector gives a unit quaternion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_exp(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    half_angle: qk_vec3s,
) -> qk_status {
    export!(with(backend)?.exp(out.view(count)?, half_angle.view(count)?))
}

/// The half-angle vector of q, up to pi long; the inverse of qk_exp. Within 5e-7 relative.
///
/// It keeps the sign of q and ignores its length. log(-1) is (pi, 0, 0) and log(0) is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_log(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.log(out.view(count)?, q.view(count)?))
}

/// The half-angle vector of the short way from a to b, in the frame of a: the logarithm of
/// conj(a)*b flipped to w >= 0. Within 6e-7.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_log_between(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.log_between(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The rotation of q with its angle, taken the short way, multiplied by exponent. Within 1e-6*(1 +
/// |exponent|) rad. The length of q is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_pow(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
    exponent: qk_floats,
) -> qk_status {
    export!(with(backend)?.pow(out.view(count)?, q.view(count)?, exponent.view(count)?))
}

/// The rotation by the length of v about its direction. This is qk_exp of half of v, with the same
/// bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_from_rotation_vector(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    v: qk_vec3s,
) -> qk_status {
    export!(with(backend)?.from_rotation_vector(out.view(count)?, v.view(count)?))
}

/// The axis times the angle of q, taken the short way, so up to pi long. Within 5e-7 relative. The
/// length of q is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_to_rotation_vector(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    q: qk_quats,
) -> qk_status {
    export!(with(backend)?.to_rotation_vector(out.view(count)?, q.view(count)?))
}

/// The steady angular velocity, in radians per unit of time, that takes a the short way to b in
/// duration. A duration of 0 gives zero.
///
/// Within 1e-6 relative, however small the turn, if the lengths are equal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_angular_velocity(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    a: qk_quats,
    b: qk_quats,
    duration: qk_floats,
    frame: qk_frame,
) -> qk_status {
    export!(with(backend)?.angular_velocity(
        out.view(count)?,
        a.view(count)?,
        b.view(count)?,
        duration.view(count)?,
        choices::frame(frame)?
    ))
}

/// Turns q at a steady angular velocity for duration, and normalises it so that repeated steps do
/// not drift. Within 1e-6 rad for steps up to a half turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_integrate(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
    velocity: qk_vec3s,
    duration: qk_floats,
    frame: qk_frame,
) -> qk_status {
    export!(with(backend)?.integrate(
        out.view(count)?,
        q.view(count)?,
        velocity.view(count)?,
        duration.view(count)?,
        choices::frame(frame)?
    ))
}

/// The first-order form of qk_integrate. For a step of angle x it turns by 2*atan(x/2), within 1e-6
/// rad, which is about x*x*x/12 too little.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_integrate_cheap(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    q: qk_quats,
    velocity: qk_vec3s,
    duration: qk_floats,
    frame: qk_frame,
) -> qk_status {
    export!(with(backend)?.integrate_cheap(
        out.view(count)?,
        q.view(count)?,
        velocity.view(count)?,
        duration.view(count)?,
        choices::frame(frame)?
    ))
}
