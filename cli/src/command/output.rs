//! Naming and writing output files, and showing progress.

use crate::values::comparable;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::Path;

/// File systems allow 255 bytes, of which a number and an extension need a few.
const LONGEST_STEM: usize = 200;

/// Writes a file so that it is whole or absent: under another name first, and then renamed.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = folder_of(path);
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // A temporary file is private by default, but this one becomes an ordinary file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}

/// A file's name without its folder and its extension.
pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A stem for a file's name that every system takes, and that stays inside its folder.
pub fn safe_stem(name: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let mut stem: String = comparable(name).chars().map(plain).collect();
    stem.truncate(stem.floor_char_boundary(LONGEST_STEM));
    let upper = stem.to_uppercase();
    let is_device = matches!(&*upper, "CON" | "PRN" | "AUX" | "NUL")
        || upper.chars().count() == 4
            && matches!(upper.trim_end_matches(char::is_numeric), "COM" | "LPT");
    if stem.is_empty() || stem.starts_with('-') || is_device {
        stem.insert(0, '_');
    }
    stem
}

/// Gives out [safe stems](safe_stem) that differ from each other even if case is ignored.
#[derive(Default)]
pub struct Stems {
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl Stems {
    pub fn take(&mut self, name: &str) -> String {
        let stem = safe_stem(name);
        let (number, mut free) =
            (self.last_numbers.entry(stem.to_lowercase()).or_insert(1), stem.clone());
        while !self.taken.insert(free.to_lowercase()) {
            *number += 1;
            free = format!("{stem}_{number}");
        }
        free
    }
}

/// A bar of this many steps on standard error. It shows only on a terminal, and goes when dropped.
pub fn progress(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}");
    let bar = ProgressBar::new(steps as u64).with_style(style.expect("the template is valid"));
    bar.with_finish(ProgressFinish::AndClear)
}
