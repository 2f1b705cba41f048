//! Motion for the examples, tests and benchmarks: read from a BVH file, or generated.
//!
//! Nothing here calls the library, so it can also serve as a reference for it.

// Each program that includes this module uses its own part of it.
#![allow(dead_code)]

pub mod exit;
pub mod generated;

// The tool's BVH importer. It is included as source, because a path dependency on cli/ would join
// the workspace of anyone who keeps a copy of the library in theirs.
#[path = "../../cli/src/import/bvh.rs"]
pub mod bvh;
#[path = "../../cli/src/import/error.rs"]
mod error;
#[path = "../../cli/src/import/file.rs"]
mod file;
#[path = "../../cli/src/import/motion.rs"]
pub mod motion;
#[path = "../../cli/src/import/rotation.rs"]
pub mod rotation;

use std::path::PathBuf;

/// Every BVH file under `$QUATKERN_SHARED/data`, sorted, for the tests that need recorded motion.
///
/// # Panics
/// If the variable is not set or the folder holds no BVH file, so that such a test cannot pass
/// by checking nothing.
pub fn recorded_clips() -> Vec<PathBuf> {
    let shared = std::env::var_os("QUATKERN_SHARED")
        .expect("set QUATKERN_SHARED to a folder with BVH files under data/");
    let mut folders = vec![PathBuf::from(shared).join("data")];
    let mut clips = Vec::new();
    while let Some(folder) = folders.pop() {
        let entries = folder.read_dir().unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
        for path in entries.map(|entry| entry.expect("a readable folder").path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|e| e.eq_ignore_ascii_case("bvh")) {
                clips.push(path);
            }
        }
    }
    assert!(!clips.is_empty(), "no BVH file under $QUATKERN_SHARED/data");
    clips.sort();
    clips
}
