//! The Rust programs of past releases, and that the C++ programs leave no method out.

mod cpp_methods;
#[path = "1.0.0/rust/main.rs"]
mod v1_0_0;
