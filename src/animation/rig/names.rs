//! A list of names that is searched in logarithmic time, and that C can read in place.

use crate::types::{sorted_indices, try_extend, try_filled};
use crate::{ErrorKind, Result};
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::CStr;

/// The most bytes in a name.
pub const MAX_NAME_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub struct Names {
    /// The names in order, each followed by a zero byte. The stored form is the same.
    text: String,
    /// Where each name's zero byte is in `text`.
    ends: Vec<usize>,
    /// The indices in the order of their names. Equal names are in the order of their indices.
    sorted: Vec<usize>,
}

impl Names {
    /// An error has the index of a name that is too long or holds a zero byte.
    pub fn new<'a>(count: usize, name_of: &dyn Fn(usize) -> &'a str) -> Result<Self> {
        let (mut text, mut ends) = (String::new(), try_filled(0, count)?);
        for (index, end) in ends.iter_mut().enumerate() {
            let name = name_of(index);
            if name.len() > MAX_NAME_BYTES || name.contains('\0') {
                return Err(ErrorKind::InvalidName.at(index));
            }
            text.try_reserve(name.len() + 1).map_err(|_| ErrorKind::OutOfMemory)?;
            text.push_str(name);
            *end = text.len();
            text.push('\0');
        }
        let sorted = sorted_indices(count, &|a, b| name_of(a).cmp(name_of(b)))?;
        Ok(Self { text, ends, sorted })
    }

    /// Reads the [`stored`](Self::stored) form, which may have up to `most` names.
    pub fn from_stored(bytes: &[u8], most: usize) -> Result<Self> {
        let text = str::from_utf8(bytes).map_err(|_| ErrorKind::Damaged)?;
        ErrorKind::Damaged.unless(text.is_empty() || text.ends_with('\0'))?;
        let mut names = Vec::new();
        for name in text.split_terminator('\0') {
            ErrorKind::Damaged.unless(names.len() < most)?;
            try_extend(&mut names, [name].into_iter())?;
        }
        Self::new(names.len(), &|index| names[index])
    }

    pub fn stored(&self) -> &[u8] {
        self.text.as_bytes()
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The name at an index, which must be in the list.
    pub fn at(&self, index: usize) -> &str {
        &self.text[self.start(index)..self.ends[index]]
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        (index < self.len()).then(|| self.at(index))
    }

    pub fn c_string(&self, index: usize) -> Option<&CStr> {
        let end = *self.ends.get(index)?;
        CStr::from_bytes_with_nul(&self.stored()[self.start(index)..=end]).ok()
    }

    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before] + 1)
    }

    /// The index of a name. If several have it, the error has the index of the first.
    pub fn find(&self, name: &str) -> Result<usize> {
        let from = self.sorted.partition_point(|&index| self.at(index) < name);
        let mut found = self.sorted[from..].iter().take_while(|&&index| self.at(index) == name);
        match (found.next(), found.next()) {
            (None, _) => Err(ErrorKind::NameNotFound.into()),
            (Some(&index), None) => Ok(index),
            (Some(&first), Some(_)) => Err(ErrorKind::AmbiguousName.at(first)),
        }
    }
}
