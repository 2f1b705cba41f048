//! Reads little-endian values one after another. Each method returns `None` if the bytes run out.

use crate::simd::{BLOCK, each};
use crate::view::Block;

/// The bytes that have not been read yet.
#[derive(Clone, Copy)]
pub struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Option<&'a [u8; N]> {
        let first;
        (first, self.0) = self.0.split_first_chunk()?;
        Some(first)
    }

    #[inline(always)]
    pub fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        let first;
        (first, self.0) = self.0.split_at_checked(len)?;
        Some(first)
    }

    /// The next value of a type that is made only of bytes, and so needs no alignment.
    #[inline(always)]
    pub fn plain<T: bytemuck::Pod>(&mut self) -> Option<&'a T> {
        bytemuck::try_from_bytes(self.bytes(size_of::<T>())?).ok()
    }

    #[inline(always)]
    pub fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(*self.array()?))
    }

    /// A `u32` that counts something.
    #[inline(always)]
    pub fn count(&mut self) -> Option<usize> {
        Some(self.u32()? as usize)
    }

    #[inline(always)]
    pub fn f64(&mut self) -> Option<f64> {
        Some(f64::from_le_bytes(*self.array()?))
    }
}

/// The stored form of a [`Block`].
pub type StoredBlock = [[u8; 4]; BLOCK];

#[inline(always)]
pub fn block(stored: &StoredBlock) -> Block {
    // Read lane by lane, the block is not always loaded in one piece.
    if cfg!(target_endian = "little") {
        return bytemuck::cast(*stored);
    }
    Block(each!(BLOCK, |lane| f32::from_le_bytes(stored[lane])))
}
