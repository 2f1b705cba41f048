//! The plain values, choices and errors that every other module uses.

#[cfg(feature = "approx-0-7")]
mod approx;
mod choices;
mod error;
#[cfg(quatkern_freestanding)]
pub mod float_methods;
mod memory;
mod values;

pub use choices::{
    AverageMethod, Ends, EulerOrder, FitKind, Frame, Gaps, Interpolation, Outside, Projection,
    RepeatedTimes, SpeedCorrection, SplineForm, VectorSpace,
};
pub use error::{Error, ErrorKind, Result};
pub use memory::{sort_by, sorted_indices, try_collect, try_extend, try_filled};
pub use values::{Mat3, Mat3x4, Mat4, Quat, Transform, Vec3};
