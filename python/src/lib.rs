//! The compiled half of the Python package. It has no arithmetic: it describes numpy arrays to the
//! library as views.
//!
//! `call` does that for every function, and holds all the `unsafe`. The other modules declare the
//! functions. Their doc comments are the Python docstrings, whose examples the tests run.

#![deny(unsafe_code)]
// Arguments mirror the Python signatures.
#![allow(clippy::too_many_arguments)]
// To Markdown, a Python example is a quotation whose result lacks its marker.
#![allow(clippy::doc_lazy_continuation)]

#[allow(unsafe_code)]
mod call;
mod choices;
mod elementwise;
mod files;
mod kinematics;
mod models;
mod sets;
mod tracks;

use pyo3::prelude::*;

/// Adds functions to a module.
macro_rules! add_functions {
    ($module:ident, $($function:ident),+) => {
        $($module.add_function(pyo3::wrap_pyfunction!($function, $module)?)?;)+
    };
}
use add_functions;

/// The compiled half of quatkern. The package wraps the names that start with an underscore.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // rust-numpy would panic at the first call if numpy were missing.
    module.py().import("numpy")?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    elementwise::register(module)?;
    files::register(module)?;
    kinematics::register(module)?;
    models::register(module)?;
    sets::register(module)?;
    tracks::register(module)?;
    // PyO3 lists every name there, so `import *` would take the private ones too.
    module.delattr("__all__")
}
