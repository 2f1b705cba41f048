//! The C interface: check the arguments, call the Rust API, return a status.
//!
//! The doc comments here become `quatkern.h`, so they are plain ASCII and speak of C.
//!
//! # Safety
//! Every export has one contract: each view and pointer describes memory that is valid for the
//! counts passed with it, which no other thread writes (or, for an output, uses) during the call.
//! All else is checked.
#![allow(non_camel_case_types, missing_docs, clippy::missing_safety_doc)]
// cbindgen's annotations look like links.
#![allow(rustdoc::broken_intra_doc_links)]

mod algebra;
mod average;
mod checked;
mod choices;
mod convert;
mod exponential;
mod geometry;
mod growable;
mod handles;
mod interpolate;
mod mean;
mod model;
mod pointers;
mod resample;
mod rig;
mod spline;
mod status;
mod version;
mod views;

pub use {
    algebra::*, average::*, choices::*, convert::*, exponential::*, geometry::*, interpolate::*,
    mean::*, model::*, resample::*, rig::*, spline::*, status::*, version::*, views::*,
};

use crate::{ErrorKind, Kernels, Mat3, Mat3x4, Mat4, Quat, Result, Vec3};
use checked::{CInput, COutput};
use choices::with;
use growable::{Growable, Report, growable, init_options, read_item, read_options, read_struct};
use handles::{create, destroy, lend, optional_handle};
use pointers::{required, required_mut, slice, slice_mut};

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
