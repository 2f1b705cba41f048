//! The `quatkern` command.

fn main() {}
