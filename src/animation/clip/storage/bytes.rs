//! Bytes that a clip owns, or reads where the caller keeps them.

use crate::Result;
use crate::types::try_extend;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Deref, Range};
use core::panic::RefUnwindSafe;

#[derive(Clone)]
pub enum Bytes {
    Owned(Vec<u8>),
    Static(&'static [u8]),
    Shared(Arc<dyn AsRef<[u8]> + Send + Sync + RefUnwindSafe>, Range<usize>),
}

impl Bytes {
    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        let mut copy = Vec::new();
        try_extend(&mut copy, bytes.iter().copied())?;
        Ok(Self::Owned(copy))
    }

    pub fn owned_len(&self) -> usize {
        if let Self::Owned(bytes) = self { bytes.len() } else { 0 }
    }

    /// A range of the bytes. Owned bytes are copied, and the others are shared.
    pub fn part(&self, range: Range<usize>) -> Result<Self> {
        Ok(match self {
            Self::Owned(bytes) => Self::copy_of(&bytes[range])?,
            Self::Static(bytes) => Self::Static(&bytes[range]),
            Self::Shared(owner, all) => {
                Self::Shared(owner.clone(), all.start + range.start..all.start + range.end)
            }
        })
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self::Static(&[])
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Owned(bytes)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Static(bytes) => bytes,
            Self::Shared(owner, range) => (**owner).as_ref().get(range.clone()).unwrap_or_default(),
        }
    }
}
