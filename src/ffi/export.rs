//! The wrapper around the body of every export that returns a status.

use crate::ffi::*;

/// Turns a call's result into a status. Nothing should panic, but an unwind must never reach C.
/// A freestanding build cannot unwind, and traps instead.
#[inline(always)]
pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> qk_status {
    #[cfg(not(quatkern_freestanding))]
    let call = crate::simd::inlined(
        #[inline(always)]
        || {
            let caught = std::panic::catch_unwind(core::panic::AssertUnwindSafe(call));
            caught.unwrap_or(Err(ErrorKind::Internal.into()))
        },
    );
    match call() {
        Ok(()) => QK_OK,
        Err(error) => error.status(),
    }
}

/// The body of an export: a `Result<()>` that may use `?` and the unsafe functions of `ffi`.
/// With `error = pointer`, the index that an error concerns is written to that `qk_error_info`.
macro_rules! export {
    (error = $info:expr, $body:expr) => {
        export!({
            let report = Report::<qk_error_info>::new($info)?;
            #[allow(clippy::redundant_closure_call)]
            let result: crate::Result<()> = (|| $body)();
            report.write(qk_error_info::of(result));
            result
        })
    };
    ($body:expr) => {
        // SAFETY: the unsafe functions that a body calls need the pointer contract in ffi/mod.rs,
        // which the C caller of every export must keep.
        $crate::ffi::export::guard(|| unsafe { $body })
    };
}
pub(super) use export;
