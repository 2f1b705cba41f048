//! The memory of poses, matrices and indices.

mod rows;

pub use rows::{load_row, store_row};
