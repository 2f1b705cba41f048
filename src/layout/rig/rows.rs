//! Whole rows of a view, to and from blocks of 8.

use crate::layout::raw::{Form, Raw};
use crate::layout::tile::{self, Place, Region};
use crate::layout::{Block, Grid, Value, View, ViewMut};
use crate::simd::{BLOCK, Isa};

/// Moves elements `first..first + count`, as far as both sides have them, to the view if `OUT`
/// and else to the `len` blocks.
///
/// # Safety
/// The side that is read is readable, and the other is writable.
#[inline(always)]
unsafe fn transfer<T: Value, const OUT: bool>(
    isa: Isa,
    raw: &Raw<T>,
    first: usize,
    count: usize,
    blocks: *mut Block,
    len: usize,
) {
    let count =
        if raw.has(first) { count.min(raw.len - first).min(len / T::COUNT * BLOCK) } else { 0 };
    let groups =
        if raw.form == Form::Planar && first.is_multiple_of(BLOCK) { count / BLOCK } else { 0 };
    for group in 0..groups {
        for c in 0..T::COUNT {
            let memory = raw.pointers[c]
                .wrapping_add((first / BLOCK + group) * raw.group_step())
                .cast::<[f32; BLOCK]>();
            let block = blocks.wrapping_add(group * T::COUNT + c).cast::<[f32; BLOCK]>();
            // SAFETY: a whole group of a planar row is eight adjacent floats per component.
            unsafe { if OUT { memory.write(block.read()) } else { block.write(memory.read()) } }
        }
    }
    let (rest, tile) = (
        Region::run(first + groups * BLOCK, count - groups * BLOCK),
        blocks.wrapping_add(groups * T::COUNT),
    );
    if rest.count > 0 {
        let move_rest = if OUT { tile::scatter } else { tile::gather };
        // SAFETY: both sides have these elements.
        unsafe { move_rest(isa, &Place::of(raw), rest, tile) };
    }
}

/// Fills `blocks` with `count` elements from `first`, and pads the last group.
pub fn load_part<T: Value>(
    isa: Isa,
    view: View<'_, T>,
    first: usize,
    count: usize,
    blocks: &mut [Block],
) {
    // SAFETY: a view is readable, and the blocks are borrowed exclusively.
    unsafe { transfer::<T, false>(isa, &view.raw, first, count, blocks.as_mut_ptr(), blocks.len()) }
}

/// The inverse of [`load_part`], for as many elements as there are.
pub fn store_part<T: Value>(isa: Isa, view: ViewMut<'_, T>, first: usize, blocks: &[Block]) {
    // SAFETY: the view is writable, and the blocks are only read.
    unsafe {
        transfer::<T, true>(
            isa,
            &view.raw,
            first,
            usize::MAX,
            blocks.as_ptr().cast_mut(),
            blocks.len(),
        )
    }
}

impl<T: Value> Grid<'_, T> {
    /// Whether all rows are the same memory, and whether all columns are.
    pub(crate) fn repeats(&self) -> (bool, bool) {
        (self.outer_stride == 0, self.first_row.is_shared())
    }
}
