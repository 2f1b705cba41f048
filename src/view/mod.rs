//! What a caller holds: views of their own memory, and containers in the quickest layout.

mod arguments;
mod block;
mod components;
mod doubles;
pub mod field;
mod grid;
mod interop;
mod overlap;
pub mod raw;
mod raw_parts;
mod soa;
pub mod threads;
mod transforms;
mod value;
mod views;

pub use arguments::{Input, Output};
pub use block::{Block, Group, SoaBlock};
pub use components::Components;
pub use grid::{Grid, GridMut};
pub use overlap::{Footprint, within_address_space};
pub use raw::{ANY, FLOAT, Form, Layout, Raw, Spacing, agreed_len, read_float, write_float};
pub use soa::{Soa, SoaGrid};
pub use transforms::{Transforms, TransformsMut};
pub use value::{Stored, Value};
pub use views::{Floats, FloatsMut, Quats, QuatsMut, Vec3s, Vec3sMut, View, ViewMut};
