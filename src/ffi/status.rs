//! Status codes, and the guard at the boundary.

use super::*;
use core::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// QK_OK or an error. A call that fails has written nothing. Later versions may add errors.
pub type qk_status = i32;

pub const QK_OK: qk_status = 0;
pub const QK_ERROR_NULL_POINTER: qk_status = 1;
pub const QK_ERROR_MISALIGNED: qk_status = 2;
pub const QK_ERROR_ZERO_LANES: qk_status = 3;
pub const QK_ERROR_UNKNOWN_ELEMENT: qk_status = 4;
pub const QK_ERROR_UNKNOWN_BACKEND: qk_status = 5;
pub const QK_ERROR_UNKNOWN_CHOICE: qk_status = 6;
pub const QK_ERROR_SIZE_OVERFLOW: qk_status = 7;
pub const QK_ERROR_LENGTH_MISMATCH: qk_status = 8;
pub const QK_ERROR_OVERLAPPING_OUTPUT: qk_status = 9;
pub const QK_ERROR_INSIDE_BLOCK: qk_status = 10;
pub const QK_ERROR_LAYOUT_MISMATCH: qk_status = 11;
pub const QK_ERROR_INDEX_OUT_OF_RANGE: qk_status = 12;
pub const QK_ERROR_STRUCT_SIZE: qk_status = 13;
pub const QK_ERROR_INVALID_OPTION: qk_status = 14;
pub const QK_ERROR_EMPTY: qk_status = 15;
pub const QK_ERROR_NON_FINITE: qk_status = 16;
pub const QK_ERROR_WEIGHT_SUM_NOT_POSITIVE: qk_status = 17;
pub const QK_ERROR_OUT_OF_MEMORY: qk_status = 18;
pub const QK_ERROR_INTERNAL: qk_status = 19;
pub const QK_ERROR_VERSION_MISMATCH: qk_status = 20;
pub const QK_ERROR_UNSORTED_TIMES: qk_status = 21;
pub const QK_ERROR_REPEATED_TIME: qk_status = 22;
pub const QK_ERROR_NON_FINITE_TIME: qk_status = 23;
pub const QK_ERROR_PARENT_OUT_OF_RANGE: qk_status = 24;
pub const QK_ERROR_PARENT_AFTER_CHILD: qk_status = 25;
pub const QK_ERROR_PARENT_CYCLE: qk_status = 26;
pub const QK_ERROR_TOO_MANY_JOINTS: qk_status = 27;
pub const QK_ERROR_JOINT_COUNT_MISMATCH: qk_status = 28;
pub const QK_ERROR_CLIP_OUT_OF_RANGE: qk_status = 29;
pub const QK_ERROR_SCRATCH_TOO_SMALL: qk_status = 30;
pub const QK_ERROR_NOT_A_CHAIN: qk_status = 31;
pub const QK_ERROR_TOO_FEW_SAMPLES: qk_status = 32;
pub const QK_ERROR_TOO_LARGE: qk_status = 33;
pub const QK_ERROR_INVALID_PARAMETERS: qk_status = 34;
pub const QK_ERROR_NOT_POSITIVE: qk_status = 35;
pub const QK_ERROR_FEATURE_DISABLED: qk_status = 36;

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

/// Which key, joint or character an error concerns. Set size to sizeof before the call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_error_info {
    pub size: u32,
    /// 1 if the call failed and index says where, else 0.
    pub has_index: u32,
    pub index: u64,
}

impl qk_error_info {
    pub(super) fn of(result: Result<()>) -> Self {
        let index = result.err().and_then(|error| error.index());
        Self { size: 0, has_index: index.is_some().into(), index: index.unwrap_or(0) as u64 }
    }
}

growable!(qk_error_info);

/// Nothing should panic, but an unwind must never reach C.
#[inline(always)]
pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> qk_status {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => QK_OK,
        Ok(Err(error)) => error.kind() as qk_status,
        Err(_) => QK_ERROR_INTERNAL,
    }
}
