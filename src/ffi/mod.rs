//! The C interface: check the arguments, call the Rust API, return a status.
//!
//! | part | job |
//! | --- | --- |
//! | `views` | the views of C |
//! | `check` | from each C argument, options included, to its Rust form |
//! | `handles` | making what the library owns for the caller |
//! | `calls` | the exports that do more than forward |
//! | `generated` | all that `tools/generate.py` derives from the Rust API |
//!
//! The doc comments here become `quatkern.h`, so they are plain ASCII and speak of C.
//! `tools/header/chapters.rs` says where in it each file goes.
//!
//! # Safety
//! Every export has one contract: each view and pointer describes memory that is valid for the
//! counts passed with it, which no other thread writes (or, for an output, uses) during the call.
//! All else is checked.
#![allow(non_camel_case_types, missing_docs, clippy::missing_safety_doc)]
// cbindgen's annotations look like links.
#![allow(rustdoc::broken_intra_doc_links)]

mod check;
mod status;
mod version;
mod views;

mod handles;

mod generated;

mod calls;

pub use {calls::*, check::*, generated::*, handles::*, status::*, version::*, views::*};

use crate::{ErrorKind, Kernels, Mat3, Mat3x4, Mat4, Quat, Result, Vec3};
use core::ffi::{c_char, c_void};

/// The body of an export: a `Result<()>` that may use `?` and the unsafe helpers of this module.
/// With `error = pointer`, the index that an error concerns is reported there.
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
        // SAFETY: the helpers need only what the contract of every export promises.
        $crate::ffi::status::guard(|| unsafe { $body })
    };
}
use export;
