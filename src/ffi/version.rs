//! What the library is, and what it runs on.

use crate::ffi::*;

pub const QK_VERSION_MAJOR: u32 = 2;
pub const QK_VERSION_MINOR: u32 = 0;
pub const QK_VERSION_PATCH: u32 = 0;
/// The version of this header as one number.
pub const QK_VERSION: u32 = QK_VERSION_MAJOR * 1000000 + QK_VERSION_MINOR * 1000 + QK_VERSION_PATCH;

/// The QK_VERSION that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn qk_version() -> u32 {
    QK_VERSION
}

/// The library's version as static text, such as "2.0.0".
#[unsafe(no_mangle)]
pub extern "C" fn qk_version_string() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Checks that the library matches this header: pass QK_VERSION. Returns QK_OK if the library has
/// everything that this header declares: it is of the same major version, and of this minor version
/// or a later one.
#[unsafe(no_mangle)]
pub extern "C" fn qk_check_version(header_version: u32) -> qk_status {
    let fits =
        header_version / 1000000 == QK_VERSION_MAJOR && header_version / 1000 <= QK_VERSION / 1000;
    if fits { QK_OK } else { QK_ERROR_VERSION_MISMATCH }
}

/// The instructions that a back end uses on this CPU, as static text: "avx512", "avx2+fma",
/// "avx2", "neon+fma", "simd8", "simd4" or "scalar"; "unknown" for an unknown back end. On wasm without
/// simd128 and on 32-bit Arm, every back end is "scalar".
#[unsafe(no_mangle)]
pub extern "C" fn qk_backend_name(backend: qk_backend) -> *const c_char {
    kernels_for(backend).map_or(c"unknown", |kernels| kernels.isa.name()).as_ptr()
}
