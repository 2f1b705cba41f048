//! Finds and parses Rust files.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

pub struct RustFile {
    /// From the top of the checkout.
    pub path: PathBuf,
    pub syntax: syn::File,
}

impl RustFile {
    /// The path with forward slashes, on any system.
    pub fn name(&self) -> String {
        self.path.to_string_lossy().replace('\\', "/")
    }
}

/// Every Rust file under `folder`, in the order of their paths.
pub fn parse_all(folder: &Path) -> Result<Vec<RustFile>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let syntax = syn::parse_file(&std::fs::read_to_string(&path)?)
                .with_context(|| format!("{} is not valid Rust", path.display()))?;
            files.push(RustFile { path, syntax });
        }
    }
    Ok(files)
}
