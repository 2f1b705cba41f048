//! A program that prints the reproducible back end's hash for each entry point.
//!
//! `.ci/steps` builds it for each CPU and compares what it prints. For wasm and Windows it is a
//! library instead.
#![allow(dead_code)]

#[path = "workload.rs"]
mod workload;

use quatkern::ffi::QK_REPRODUCIBLE;
use workload::case::{Handles, Mood, mix};

fn report() -> String {
    let line = |entry: &workload::Entry| {
        let [tame, wild] = [Mood::Tame, Mood::Wild].map(|mood| {
            entry.run(30, mood, QK_REPRODUCIBLE, &Handles::default()).into_iter().fold(0, mix)
        });
        format!("{} {tame:016x} {wild:016x}\n", entry.name)
    };
    workload::every_entry().map(line).collect()
}

fn main() {
    eprintln!("back end: {}", quatkern::Kernels::reproducible().name());
    print!("{}", report());
}

#[cfg(any(target_arch = "wasm32", windows))]
#[unsafe(export_name = "report")]
extern "C" fn report_to_c() -> *mut std::ffi::c_char {
    std::ffi::CString::new(report()).unwrap().into_raw()
}
