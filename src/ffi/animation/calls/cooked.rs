//! Storing and loading cooked clips.

use crate::clip::Clip;
use crate::ffi::*;

/// Gives the address and size of a cooked clip's stored form, which every later version can load.
/// The clip owns the bytes: they last until it is destroyed, or until its curves or markers are
/// set. A clip that is not cooked gives QK_ERROR_NOT_COOKED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_bytes(
    out: *mut *const c_void,
    out_size: *mut usize,
    cooked: *const qk_clip,
) -> qk_status {
    export!(lend(out.cast(), out_size, required(cooked)?.0.bytes()?))
}

/// Loads a copy of what qk_clip_bytes gave, from any alignment. error may be NULL.
///
/// The status says whether the bytes are not a clip, truncated, damaged or of a newer format.
/// Whatever the bytes hold, loading and playing never crash, hang or read outside them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_from_bytes(
    size: usize,
    out: *mut *mut qk_clip,
    bytes: *const c_void,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || Clip::from_bytes(slice(bytes.cast(), size)?).map(qk_clip))
    )
}

/// qk_clip_from_bytes, but without a copy: the clip plays directly from your bytes, and only its
/// handle is allocated. Keep the bytes alive and unchanged until the clip is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_from_bytes_in_place(
    size: usize,
    out: *mut *mut qk_clip,
    bytes: *const c_void,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || Clip::from_static_bytes(slice(bytes.cast(), size)?).map(qk_clip))
    )
}

/// The bytes of memory that a clip plays from. For a clip that was loaded in place, that includes
/// your bytes. It is 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_size(clip: *const qk_clip) -> usize {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { required(clip) }.map_or(0, |handle| handle.0.size())
}

/// QK_OK if the clip may be played on the skeleton, which qk_blend and qk_animate check themselves.
///
/// Any clip needs the same number of joints. A cooked clip also needs a skeleton with the same
/// parents, rest translations and rest scales as the one that it was cooked for, to within
/// rounding, or the status is QK_ERROR_WRONG_SKELETON. Rest rotations and the positions of roots
/// may differ. An additive clip stores no bone lengths, so it needs only the same parents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_check_skeleton(
    clip: *const qk_clip,
    skeleton: *const qk_skeleton,
) -> qk_status {
    export!(required(clip)?.0.check_skeleton(&required(skeleton)?.0))
}
