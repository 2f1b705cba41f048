//! Why a file was refused.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file was refused, or a warning about it. It prints as `FILE: line N: cause`.
#[derive(Debug)]
pub struct Error {
    /// The file, unless its contents came as bytes.
    pub path: Option<PathBuf>,
    /// Counted from 1. `None` when the fault is not that of one line.
    pub line: Option<usize>,
    /// What is wrong, after the part of the file that has the fault.
    pub cause: String,
}

impl Error {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self { path: None, line: None, cause: cause.to_string() }
    }

    pub(crate) fn at(line: usize, cause: String) -> Self {
        Self { path: None, line: Some(line), cause }
    }

    /// The same error, which now names its file.
    pub fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// The same error, which now names the part of the file that it is in.
    pub(crate) fn within(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}: {}", self.cause), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// Text from the file, short and printable enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
