//! Whole rows of a view, to and from blocks of 8.

use crate::layout::raw::{Form, Raw};
use crate::layout::tile::{self, Place, Region};
use crate::layout::{Block, Value, View, ViewMut};
use crate::simd::{BLOCK, Isa};

/// Copies the whole groups of a planar row, and gives the region that is left.
///
/// # Safety
/// As for [`tile::scatter`] if `OUT`, else as for [`tile::gather`], on the first `count` elements.
#[inline(always)]
unsafe fn copy_planar<T: Value, const OUT: bool>(
    raw: &Raw<T>,
    count: usize,
    blocks: *mut Block,
) -> (Region, *mut Block) {
    let groups = if raw.form == Form::Planar { count / BLOCK } else { 0 };
    for group in 0..groups {
        for c in 0..T::COUNT {
            let memory = raw.pointers[c].wrapping_add(group * raw.group_step()).cast::<[f32; 8]>();
            let block = blocks.wrapping_add(group * T::COUNT + c).cast::<[f32; 8]>();
            // SAFETY: a whole group of a planar row is eight adjacent floats per component.
            unsafe { if OUT { memory.write(block.read()) } else { block.write(memory.read()) } }
        }
    }
    (Region::run(groups * BLOCK, count - groups * BLOCK), blocks.wrapping_add(groups * T::COUNT))
}

/// How many of `count` elements both the view and the blocks have.
#[inline(always)]
fn common<T: Value>(raw: &Raw<T>, count: usize, blocks: usize) -> usize {
    if raw.form == Form::Discarded { 0 } else { count.min(raw.len).min(blocks / T::COUNT * BLOCK) }
}

/// Fills `blocks` with the first `count` elements, and pads the last group.
pub fn load_row<T: Value>(isa: Isa, view: View<'_, T>, count: usize, blocks: &mut [Block]) {
    let count = common(&view.raw, count, blocks.len());
    // SAFETY: both sides have `count` elements, and a view is readable.
    unsafe {
        let (rest, tile) = copy_planar::<T, false>(&view.raw, count, blocks.as_mut_ptr());
        if rest.count > 0 {
            tile::gather(isa, &Place::of(&view.raw), rest, tile);
        }
    }
}

/// The inverse of [`load_row`], for all the elements of `view`.
pub fn store_row<T: Value>(isa: Isa, view: ViewMut<'_, T>, blocks: &[Block]) {
    let count = common(&view.raw, view.raw.len, blocks.len());
    // SAFETY: both sides have `count` elements, the view is writable, and the tile is only read.
    unsafe {
        let (rest, tile) = copy_planar::<T, true>(&view.raw, count, blocks.as_ptr().cast_mut());
        if rest.count > 0 {
            tile::scatter(isa, &Place::of(&view.raw), rest, tile);
        }
    }
}
