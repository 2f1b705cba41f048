//! Cubic segments through rotations, positions and scales.

use super::*;

/// The exact Catmull-Rom curve from q1 to q2, at t in 0..1, for keys one unit of time apart. Their
/// signs do not matter.
///
/// The optional velocity is the true angular velocity, in the world frame, in radians per key. The
/// rotation is within 1.5e-6 rad, and the velocity within 3e-6.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_catmull_rom(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    velocity: qk_vec3s_mut,
    q0: qk_quats,
    q1: qk_quats,
    q2: qk_quats,
    q3: qk_quats,
    t: qk_floats,
) -> qk_status {
    export!(with(backend)?.catmull_rom(
        out.view(count)?,
        velocity.optional_view(count)?,
        q0.view(count)?,
        q1.view(count)?,
        q2.view(count)?,
        q3.view(count)?,
        t.view(count)?
    ))
}

/// qk_catmull_rom in any form, for segments that last before, duration and after. The velocity is
/// per unit of that time.
///
/// At the end of a track, pass 0 for the missing duration and any finite key. The bounds grow with
/// the ratio of duration to its neighbours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_catmull_rom_timed(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    velocity: qk_vec3s_mut,
    q0: qk_quats,
    q1: qk_quats,
    q2: qk_quats,
    q3: qk_quats,
    t: qk_floats,
    before: qk_floats,
    duration: qk_floats,
    after: qk_floats,
    form: qk_spline_form,
) -> qk_status {
    export!(with(backend)?.catmull_rom_timed(
        out.view(count)?,
        velocity.optional_view(count)?,
        q0.view(count)?,
        q1.view(count)?,
        q2.view(count)?,
        q3.view(count)?,
        t.view(count)?,
        before.view(count)?,
        duration.view(count)?,
        after.view(count)?,
        choices::spline_form(form)?
    ))
}

/// The cubic that goes the short way from a to b in duration, with the given angular velocities at
/// its ends, at t in 0..1. velocity is optional, and all velocities are in the world frame.
///
/// While a velocity times the duration is at most pi, the rotation is within 1.5e-6 rad, and the
/// velocity within 5e-6 per duration. A duration of 0 gives no velocity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_hermite(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    velocity: qk_vec3s_mut,
    a: qk_quats,
    b: qk_quats,
    velocity_a: qk_vec3s,
    velocity_b: qk_vec3s,
    t: qk_floats,
    duration: qk_floats,
    form: qk_spline_form,
) -> qk_status {
    export!(with(backend)?.hermite(
        out.view(count)?,
        velocity.optional_view(count)?,
        a.view(count)?,
        b.view(count)?,
        velocity_a.view(count)?,
        velocity_b.view(count)?,
        t.view(count)?,
        duration.view(count)?,
        choices::spline_form(form)?
    ))
}

/// glTF's CUBICSPLINE from a with its out-tangent to b with its in-tangent, at t in 0..1: a cubic
/// in the four components, normalised. No sign is changed.
///
/// The optional velocity is the angular velocity in the world frame. The rotation is within 1e-6
/// rad while the cubic stays longer than 1/2; a point where it vanishes gives the identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_gltf_cubic(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    velocity: qk_vec3s_mut,
    a: qk_quats,
    b: qk_quats,
    tangent_a: qk_quats,
    tangent_b: qk_quats,
    t: qk_floats,
    duration: qk_floats,
) -> qk_status {
    export!(with(backend)?.gltf_cubic(
        out.view(count)?,
        velocity.optional_view(count)?,
        a.view(count)?,
        b.view(count)?,
        tangent_a.view(count)?,
        tangent_b.view(count)?,
        t.view(count)?,
        duration.view(count)?
    ))
}

/// The control point of qk_squad at key, for evenly spaced keys of any sign. Within 1e-6 rad. At
/// the end of a track, the key is its own control point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_squad_control(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    previous: qk_quats,
    key: qk_quats,
    next: qk_quats,
) -> qk_status {
    export!(with(backend)?.squad_control(
        out.view(count)?,
        previous.view(count)?,
        key.view(count)?,
        next.view(count)?
    ))
}

/// Shoemake's squad from a to b, the short way, at t in 0..1. The signs of keys and control points
/// do not matter. Within 1.5e-6 rad while each control point is within a quarter turn of its key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_squad(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
    control_a: qk_quats,
    control_b: qk_quats,
    t: qk_floats,
) -> qk_status {
    export!(with(backend)?.squad(
        out.view(count)?,
        a.view(count)?,
        b.view(count)?,
        control_a.view(count)?,
        control_b.view(count)?,
        t.view(count)?
    ))
}

/// The Catmull-Rom curve from p1 to p2, at t in 0..1, for keys one unit of time apart. velocity is
/// optional.
///
/// A position is within 1e-6 of the longest key. A scale is within 2e-6 relative, for keys within a
/// factor of 10 of each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_catmull_rom_vectors(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    velocity: qk_vec3s_mut,
    p0: qk_vec3s,
    p1: qk_vec3s,
    p2: qk_vec3s,
    p3: qk_vec3s,
    t: qk_floats,
    space: qk_vector_space,
) -> qk_status {
    export!(with(backend)?.catmull_rom_vectors(
        out.view(count)?,
        velocity.optional_view(count)?,
        p0.view(count)?,
        p1.view(count)?,
        p2.view(count)?,
        p3.view(count)?,
        t.view(count)?,
        choices::vector_space(space)?
    ))
}

/// qk_catmull_rom_vectors for segments that last before, duration and after. At the end of a track,
/// pass 0 for the missing duration and repeat the end key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_catmull_rom_vectors_timed(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    velocity: qk_vec3s_mut,
    p0: qk_vec3s,
    p1: qk_vec3s,
    p2: qk_vec3s,
    p3: qk_vec3s,
    t: qk_floats,
    before: qk_floats,
    duration: qk_floats,
    after: qk_floats,
    space: qk_vector_space,
) -> qk_status {
    export!(with(backend)?.catmull_rom_vectors_timed(
        out.view(count)?,
        velocity.optional_view(count)?,
        p0.view(count)?,
        p1.view(count)?,
        p2.view(count)?,
        p3.view(count)?,
        t.view(count)?,
        before.view(count)?,
        duration.view(count)?,
        after.view(count)?,
        choices::vector_space(space)?
    ))
}

/// The cubic from a to b in duration, with the given velocities at its ends, at t in 0..1. velocity
/// is optional. For positions this is glTF's CUBICSPLINE. The bounds are those of
/// qk_catmull_rom_vectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_hermite_vectors(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    velocity: qk_vec3s_mut,
    a: qk_vec3s,
    b: qk_vec3s,
    velocity_a: qk_vec3s,
    velocity_b: qk_vec3s,
    t: qk_floats,
    duration: qk_floats,
    space: qk_vector_space,
) -> qk_status {
    export!(with(backend)?.hermite_vectors(
        out.view(count)?,
        velocity.optional_view(count)?,
        a.view(count)?,
        b.view(count)?,
        velocity_a.view(count)?,
        velocity_b.view(count)?,
        t.view(count)?,
        duration.view(count)?,
        choices::vector_space(space)?
    ))
}
