//! A mesh that is checked and laid out once, and skinned many times.

mod build;
mod skinning;
mod storage;

pub use storage::PreparedMesh;
