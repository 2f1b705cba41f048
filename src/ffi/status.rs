//! Statuses, and the index that an error concerns.

use crate::ffi::*;

/// QK_OK or an error. A call that fails has written nothing, except that qk_animate and
/// qk_animate_range may have written some outputs when they return QK_ERROR_NEEDS_STRETCHES. Later
/// versions may add errors.
pub type qk_status = i32;
pub const QK_OK: qk_status = 0;

/// A sentence fragment that describes any status. It is static and never null.
#[unsafe(no_mangle)]
pub extern "C" fn qk_status_message(status: qk_status) -> *const c_char {
    let message = match ErrorKind::from_status(status) {
        Some(kind) => kind.message(),
        None if status == QK_OK => c"success",
        None => c"unknown status",
    };
    message.as_ptr()
}

/// Receives the index of the key, joint or character that caused an error. Where a call's comment
/// says that an error "names" something, index is its index. Before the call, set size to the size
/// of this struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_error_info {
    pub size: u32,
    /// 1 if the call failed and index is valid, and otherwise 0.
    pub has_index: u32,
    pub index: u64,
}

impl qk_error_info {
    #[inline(always)]
    pub(super) fn of(result: Result<()>) -> Self {
        let index = result.err().and_then(|error| error.index());
        Self { size: 0, has_index: index.is_some().into(), index: index.unwrap_or(0) as u64 }
    }
}

growable!(qk_error_info);
