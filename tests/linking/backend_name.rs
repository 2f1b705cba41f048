//! A wasm module that reports the name of the quickest back end, without compiling any kernel.
#![allow(unused)]

#[path = "../../src/simd/dispatch.rs"]
mod dispatch;

#[unsafe(no_mangle)]
extern "C" fn report() -> *const std::ffi::c_char {
    dispatch::Isa::quickest(false).name().as_ptr()
}
