//! The public interface, called as a user calls it. `rust/` uses each public module, trait and macro.
//! `c/` and `cpp/` do so for the headers, and `tests/programs.rs` builds and runs them.

mod cpp_methods;
mod rust;
