//! A position in planar memory, which a sum loads from with no further checks.

use crate::simd::FloatLanes;
use crate::view::{Block, Raw, Value};

/// Groups of eight elements, `step` bytes apart. Each component of a group is eight adjacent `f32`s.
#[derive(Clone, Copy)]
pub struct GroupStream<T: Value> {
    pub pointers: T::Array<*mut u8>,
    pub offset: usize,
    pub step: usize,
}

impl<T: Value> GroupStream<T> {
    /// A planar stream over groups of `T::COUNT` blocks.
    #[inline(always)]
    pub fn over(blocks: *mut Block) -> Self {
        let pointers = Raw::<T>::over_blocks(blocks, 0, 0).pointers;
        Self { pointers, offset: 0, step: T::COUNT * size_of::<Block>() }
    }

    /// The same stream, advanced by a number of groups.
    #[inline(always)]
    pub fn after(self, groups: usize) -> Self {
        Self { offset: self.offset.wrapping_add(groups.wrapping_mul(self.step)), ..self }
    }

    /// Sixteen lanes take two groups, the second of which is `gap` bytes after the first.
    ///
    /// # Safety
    /// `L::WIDTH` lanes are readable there.
    #[inline(always)]
    pub unsafe fn read<L: FloatLanes>(self, gap: usize) -> T::Lanes<L> {
        let mut value = T::repeat(L::zero());
        for c in 0..T::COUNT {
            let from = self.pointers[c].wrapping_add(self.offset);
            // SAFETY: the caller guarantees `L::WIDTH` readable floats for each component.
            value[c] = unsafe { L::read_blocks(from.cast(), gap) };
        }
        T::assemble(value)
    }
}
