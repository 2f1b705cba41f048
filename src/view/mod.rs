//! What a caller holds: views of their own memory, and containers in the quickest layout.

mod block;
mod dual_quats;
pub mod field;
mod grid;
mod indices;
pub mod influences;
mod interop;
mod matrices;
mod matrix_row;
mod origin;
mod overlap;
mod poses;
mod precise;
mod raw;
mod soa;
mod stored;
pub mod threads;
mod transforms;
mod value;
mod views;

pub use block::{Block, BlockRows, Group};
pub use dual_quats::{DualQuat, DualQuatGridMut};
pub use grid::{Grid, GridMut};
pub use indices::{Indices, Lookup};
pub use matrices::{AffineGrid, AffineGridMut};
pub use matrix_row::MatrixRow;
pub use origin::Origin;
pub use overlap::{Footprint, within_address_space};
pub use poses::{Poses, PosesMut};
pub use raw::{ANY, FLOAT, Form, Layout, Raw, Spacing, agreed_len, read_float, write_float};
pub use soa::{Soa, SoaBlock, SoaGrid};
pub use stored::{Input, Output, Stored};
pub use transforms::{Transforms, TransformsMut};
pub use value::{Components, Value};
pub use views::{Floats, FloatsMut, Quats, QuatsMut, Vec3s, Vec3sMut, View, ViewMut};
