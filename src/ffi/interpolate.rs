//! Interpolation between two rotations.

use super::*;

/// Moves from a to b the short way at a steady speed. b is negated only if a*b < 0; where |a*b| <
/// 2.5e-7, either arc is right.
///
/// Within 5e-7 rad for t in 0..1, equal inputs included. Beyond that it extrapolates, more slowly,
/// within 5e-6 rad for t in -2..3.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_slerp(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
    t: qk_floats,
) -> qk_status {
    export!(with(backend)?.slerp(out.view(count)?, a.view(count)?, b.view(count)?, t.view(count)?))
}

/// The normalised lerp from a to b, the short way, within 5e-7 rad for t in 0..1. Other t
/// extrapolates along the chord.
///
/// It follows the arc of qk_slerp at an uneven speed: it strays 0.033 degrees for inputs 30 degrees
/// apart, and 8.15 degrees for a half turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_nlerp(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
    t: qk_floats,
) -> qk_status {
    export!(with(backend)?.nlerp(out.view(count)?, a.view(count)?, b.view(count)?, t.view(count)?))
}

/// qk_nlerp with qk_normalize_blow, and t clamped to 0..1.
///
/// The rotation is within 5e-7 rad, but the length only within 5e-4 of 1, which is too loose for
/// the error bounds of other calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_nlerp_blow(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
    t: qk_floats,
) -> qk_status {
    export!(with(backend)?.nlerp_blow(
        out.view(count)?,
        a.view(count)?,
        b.view(count)?,
        t.view(count)?
    ))
}

/// qk_nlerp with t clamped to 0..1 and warped to even out the speed. Within 1e-6 rad of that
/// formula; the correction says how close it is to slerp.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_nlerp_corrected(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    a: qk_quats,
    b: qk_quats,
    t: qk_floats,
    correction: qk_speed_correction,
) -> qk_status {
    export!(with(backend)?.nlerp_corrected(
        out.view(count)?,
        a.view(count)?,
        b.view(count)?,
        t.view(count)?,
        choices::speed_correction(correction)?
    ))
}
