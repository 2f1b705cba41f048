//! The importers of the `quatkern` command, for Rust programs. Depend on this package with
//! `default-features = false`, which leaves out the command and the pictures.

#![forbid(unsafe_code)]

pub mod body;
pub mod import;
#[cfg(feature = "picture")]
pub mod picture;

#[cfg(doctest)]
#[doc = include_str!("../../docs/gltf.md")]
struct Manual;
