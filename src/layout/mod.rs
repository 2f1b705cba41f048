//! Views of the caller's memory, and the loops that carry it through a kernel.
//!
//! Three loops serve the layers below: [`map!`] for element-wise kernels, [`Columns`] and
//! [`Whole`] for sums over sets, and [`Reader`] and [`Writer`] for anything else.

mod copy;
mod cursor;
mod drive;
pub mod field;
mod foreign;
mod grid;
mod interop;
pub mod map;
mod raw;
pub mod rig;
mod sets;
mod soa;
mod stored;
mod stream;
mod tile;
mod value;
mod view;

pub use cursor::{Reader, Writer, lane_starts};
pub use foreign::{Foreign, block_offset};
pub use grid::{Grid, GridMut};
pub(crate) use map::map;
pub use raw::{ANY, Spacing, agreed_len};
pub use sets::{Columns, Staging, Whole};
pub use soa::{Block, Soa, SoaBlock, SoaGrid, try_filled};
pub use stored::{Input, Output, Stored};
pub use value::{Components, Value};
pub use view::{Floats, FloatsMut, Quats, QuatsMut, Vec3s, Vec3sMut, View, ViewMut};
