//! The C interface. Each export checks its arguments, calls the Rust API and returns a status.
//!
//! | part | job | feature |
//! | --- | --- | --- |
//! | `views`, `status`, `version` | the C types that every call uses | |
//! | `check` | turns each C argument into its Rust form, or into an error | |
//! | `calls` | the kernels' exports that do more than forward | |
//! | `animation` | the checks, calls and handles of skeletons, clips, IK and crowds | `animation` |
//! | `cook` | cooking a clip | `cook` |
//! | `learned` | fitting blend spaces and eigenpostures, and expressive IK | `learned` |
//! | `generated` | all that `tools/generate.py` derives from the Rust API | a folder for each |
//!
//! The doc comments of public items become `quatkern.h`, so they are plain ASCII and speak of C.
//! `tools/source/src/header/chapters.rs` says where in the header each file goes.
//!
//! # The pointer contract
//! This is the safety contract of every export, and of the unsafe functions that they call. Null
//! and misaligned pointers, unknown enumeration values and sizes that overflow are checked. What
//! cannot be checked, the C caller must guarantee for each pointer that is not null, including those
//! inside views and structs:
//!
//! - It points to memory that is readable for the counts that are passed with it. The memory of an
//!   output is also writable.
//! - A struct that starts with `size` is at least that many bytes long.
//! - A handle was made by this library, has the right type, and has not been destroyed.
//! - Until the call returns, the memory stays allocated, no other thread writes it, and no other
//!   thread reads an output. Where a handle keeps a pointer, that holds whenever the handle is used.
//!
//! The functions that check arguments return references and views with a lifetime `'a` that their
//! caller chooses. The contract must hold for all of `'a`.
#![allow(non_camel_case_types, missing_docs, clippy::missing_safety_doc)]
// cbindgen's annotations look like links.
#![allow(rustdoc::broken_intra_doc_links)]

mod calls;
mod check;
mod export;
// A build that can unwind is the one that the tests link into a Rust program, to compare its bits.
#[cfg(all(quatkern_freestanding, panic = "abort"))]
/// cbindgen:ignore
mod freestanding;
mod generated;
mod status;
mod version;
mod views;

#[cfg(feature = "animation")]
mod animation;
#[cfg(feature = "cook")]
mod cook;
#[cfg(feature = "learned")]
mod learned;

#[cfg(feature = "animation")]
pub use animation::*;
#[cfg(feature = "cook")]
pub use cook::*;
#[cfg(feature = "learned")]
pub use learned::*;
pub use {calls::*, generated::*, status::*, version::*, views::*};

// Every file of this module gets these through `use crate::ffi::*`.
use crate::{ErrorKind, Kernels, Mat3, Mat3x4, Mat4, Quat, Result, Vec3};
use check::*;
use core::ffi::{c_char, c_void};
use export::export;
