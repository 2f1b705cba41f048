//! Angles, distances, arcs and splits.

use super::*;

/// The angle of the rotation from a to b, in 0..pi: the geodesic distance. Within 8e-7 rad, and
/// within 1e-6 relative down to 1e-9 rad if the lengths are equal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_angle_between(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.angle_between(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The Frobenius distance between the two rotation matrices, which is the root of 8 times
/// qk_sine_distance. Within 1e-6.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chordal_distance(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.chordal_distance(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The sine of half the angle from a to b, in 0..1; within 3e-7. The eigenvector mean minimises the
/// sum of its squares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sine_distance(
    backend: qk_backend,
    count: usize,
    out: qk_floats_mut,
    a: qk_quats,
    b: qk_quats,
) -> qk_status {
    export!(with(backend)?.sine_distance(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The shortest rotation that turns the direction of from to that of to, missing by at most 1e-6
/// rad. Any finite lengths.
///
/// A zero vector gives the identity, and opposite ones give a half turn about some perpendicular
/// axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rotation_between(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    from: qk_vec3s,
    to: qk_vec3s,
) -> qk_status {
    export!(with(backend)?.rotation_between(out.view(count)?, from.view(count)?, to.view(count)?))
}

/// Turns a the short way towards b by at most max_angle, within 1e-6 rad. Once b is in reach, the
/// result is b exactly.
///
/// A negative angle turns away, until b is a half turn off; if a is b there is no way to go, and it
/// stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rotate_towards(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
    max_angle: qk_floats,
) -> qk_status {
    export!(with(backend)?.rotate_towards(
        out.view(count)?,
        a.view(count)?,
        b.view(count)?,
        max_angle.view(count)?
    ))
}

/// Splits q into a twist about axis, with w >= 0, and then a swing about a perpendicular axis. The
/// product swing*twist is q within 1e-6 rad.
///
/// The axis has any length. If it is zero, or if the swing is a half turn and so any twist would
/// do, the twist is the identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_swing_twist(
    backend: qk_backend,
    count: usize,
    swing: qk_quats_mut,
    twist: qk_quats_mut,
    q: qk_quats,
    axis: qk_vec3s,
) -> qk_status {
    export!(with(backend)?.swing_twist(
        swing.view(count)?,
        twist.view(count)?,
        q.view(count)?,
        axis.view(count)?
    ))
}
