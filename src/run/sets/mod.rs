//! The loop over weighted sets in memory, in the two shapes that averages come in.
//!
//! Both add up chunks of 32 terms in `f32` and the chunks in `f64`, since one long `f32`
//! sum shifts the mean of a tight cluster by degrees. Only the innermost loop is compiled for
//! each formula.
//!
//! That loop tests nothing, so a NaN in a member of weight 0 spoils a sum, and so do huge or tiny
//! weights. Such sums are noticed afterwards. They are made again in a *second try*, from tiles in
//! which those members are replaced and the weights are scaled.
//!
//! Averages whose output is doubles read their sets through `in_doubles` instead.

mod chunks;
mod columns;
#[cfg(feature = "doubles")]
mod in_doubles;
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only AVX takes this way"))]
mod in_place;
mod one;
mod planar;
mod reader;
mod sliding;

pub use chunks::{Totals, Weighing};
pub use columns::{ColumnSets, with_columns, with_sliding_window};
#[cfg(feature = "doubles")]
pub use in_doubles::{DoubleSets, DoubleTiles};
pub use in_place::SetInPlace;
pub use one::OneSet;
pub use reader::SetTiles;
pub use sliding::Sliding;
