//! Batched SIMD quaternion kernels for animation, with a C ABI.
//!
//! Pick a back end with [`Kernels`]; its methods are the operations. They take outputs first, then
//! inputs, in whatever layout you keep them (see [`Input`] and [`Output`]).
//!
//! ```
//! use quatkern::{Kernels, Quat};
//!
//! let walk = vec![Quat::IDENTITY; 1000];
//! let run = vec![Quat::new(0.0, 0.0, 1.0, 0.0); 1000];
//! let mut blend = vec![Quat::IDENTITY; 1000];
//! Kernels::fastest().slerp(&mut blend, &walk, &run, 0.5)?;
//! assert!((blend[999].z - 0.5f32.sqrt()).abs() < 1e-6);
//! # Ok::<(), quatkern::Error>(())
//! ```
//!
//! # Conventions
//!
//! Quaternions are Hamilton's, stored x, y, z, w, and `a·b` applies `b` first. Angles are in
//! radians. `exp` and `log` use half-angle vectors; a rotation vector is twice as long.
//!
//! Error bounds hold on every back end, and assume rotations of unit length within 1e-6 unless they
//! say otherwise. An error in radians is the angle of the rotation between the result and the true one.
//!
//! # Doubles
//!
//! A call whose output is doubles computes in `f64`. Element-wise results are then within 1e-14, and
//! averages within 1e-12, in place of the bounds that each call states for floats. Clips, skeletons and
//! learned models store floats, and the calls that read them keep only positions in `f64`.
//!
//! # Features
//!
//! The kernels need no feature. `animation`, `cook`, `learned`, `fit`, `capi`, `doubles` and `avx512` add
//! to them, and are on by default.
//!
//! # Bad input
//!
//! Nothing panics, and a call that returns an [`Error`] has written nothing, unless its docs say so. Arguments that differ
//! in length are an error. In an element-wise call, a NaN or an infinity affects its own element
//! alone, whose result is then not finite. Singular geometry gets a finite answer.

#![cfg_attr(quatkern_freestanding, no_std)]
#![deny(unsafe_code)]
// Lane values are indexed in plain loops, since iterator adaptors may not be inlined.
#![allow(clippy::needless_range_loop)]
// Arguments mirror the C interface: outputs, inputs, options.
#![allow(clippy::too_many_arguments)]
// Each feature uses parts of the layers below it that no other does. The full build finds dead code.
#![cfg_attr(
    not(all(feature = "capi", feature = "cook", feature = "fit")),
    allow(dead_code, unused_imports, unused_macros)
)]

extern crate alloc;

mod math;
#[allow(unsafe_code)]
mod run;
#[allow(unsafe_code)]
mod simd;
mod types;
#[allow(unsafe_code)]
mod view;

mod average;
mod batch;
mod kernel;
mod track;

#[cfg(feature = "animation")]
mod animation;
#[cfg(feature = "cook")]
mod cook;
#[cfg(feature = "learned")]
mod learned;
#[cfg(feature = "animation")]
mod public;

#[cfg(feature = "capi")]
#[doc(hidden)]
#[allow(unsafe_code)]
pub mod ffi;

#[cfg(feature = "animation")]
pub use {
    animation::{crowd, locomotion, rig, skeleton, skin},
    public::{clip, ik, model},
};

pub use average::{
    Average, AverageAngle, AverageOptions, Fit, Mean, MeanAccumulator, PowerOptions,
    SquaringOptions,
};
pub use simd::{Backend, Kernels};
pub use track::ResampleOptions;
pub use types::{
    AverageMethod, Ends, Error, ErrorKind, EulerOrder, FitKind, Frame, Gaps, Interpolation, Mat3,
    Mat3x4, Mat4, Outside, Quat, RepeatedTimes, Result, SpeedCorrection, SplineForm, Transform,
    Vec3, VectorSpace,
};
pub use view::threads::SyncOptions;
pub use view::{
    Floats, FloatsMut, Grid, GridMut, Input, Output, Quats, QuatsMut, Soa, SoaBlock, SoaGrid,
    Stored, Transforms, TransformsMut, Value, Vec3s, Vec3sMut, View, ViewMut,
};

/// For this crate's macros only.
#[doc(hidden)]
pub mod __private {
    pub use crate::view::field::{Field, IntoCells};
    // The caller's own `::core` could be another crate.
    pub use core::mem::offset_of;
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/aim.md")]
#[doc = include_str!("../docs/choosing.md")]
#[doc = include_str!("../docs/conventions.md")]
#[doc = include_str!("../docs/cooking.md")]
#[doc = include_str!("../docs/crowd.md")]
#[doc = include_str!("../docs/curves.md")]
#[doc = include_str!("../docs/feet.md")]
#[doc = include_str!("../docs/learning.md")]
#[doc = include_str!("../docs/locomotion.md")]
#[doc = include_str!("../docs/logs.md")]
#[doc = include_str!("../docs/resampling.md")]
#[doc = include_str!("../docs/transitions.md")]
#[doc = include_str!("../docs/retargeting.md")]
#[doc = include_str!("../docs/rigs.md")]
#[doc = include_str!("../docs/skinning.md")]
struct Manual;
