//! Runs a formula in `f64`, as every call does that has doubles among its outputs.
//!
//! A formula's loop takes only whole steps, of doubles that
//! are planar or are quaternions or vectors in records. The code here, which all formulas share, stands
//! a tile in for every other operand, and for all of them in the last, partial group.

mod steps;
mod stream;
mod tile;

use super::compiled::{DoubleLoop, MAX_OPERANDS, Position};
use super::operand::{Operand, Repeats};
use super::tile::Region;
use super::tiled::{FormulaCall, MAX_TILE_GROUPS};
use crate::simd::BLOCK;
use core::mem::MaybeUninit;
pub use steps::DoubleFormula;
pub use stream::{DoubleStream, in_place};
pub use tile::Tile;

/// The doubles that the tiles of one call share: 6 KB.
const TILE_DOUBLES: usize = 768;
/// The most components that the operands of one formula have together.
const MOST_COMPONENTS: usize = 48;

#[repr(C, align(64))]
struct Tiles([f64; TILE_DOUBLES]);

/// Runs the formula on every row and column.
///
/// # Safety
/// Every operand has that many rows and columns, at least one, or repeats to fill them. `formula`
/// takes these operands.
#[inline(never)]
pub unsafe fn run(call: &FormulaCall<'_>, formula: &dyn DoubleLoop, rows: usize, columns: usize) {
    debug_assert!(call.components <= MOST_COMPONENTS && rows > 0 && columns > 0);
    let mut room = MaybeUninit::<Tiles>::uninit();
    let groups = (TILE_DOUBLES / BLOCK / call.components).min(MAX_TILE_GROUPS);
    let tiles = Tile { first: room.as_mut_ptr().cast(), length: groups * BLOCK };
    let (mut tile, mut needs_tiles) = (tiles, rows > 1);
    for (index, operand) in call.operands.iter().enumerate() {
        if operand.repeats != Repeats::Everything {
            needs_tiles |= operand.repeats == Repeats::Rows || stream::in_place(operand).is_none();
        } else if index >= call.outputs {
            // A shared input is read now, before an output can overwrite it.
            let region = Region { row: 0, rows: 1, first: 0, count: 1 };
            // SAFETY: a shared input has a readable element, and its tile has room for a group.
            unsafe { tile.gather(call.isa, operand, &region) };
        }
        tile = tile.after(operand);
    }
    let widest = if needs_tiles { tiles.length } else { columns };
    let mut first = 0;
    while first < columns {
        let left = columns - first;
        let count = if left < BLOCK { left } else { widest.min(left) / BLOCK * BLOCK };
        for row in 0..rows {
            // SAFETY: the caller guarantees the region. It is longer than the tiles only if no
            // operand needs one, and row 0 came first.
            unsafe { run_region(call, formula, &Region { row, rows: 1, first, count }, tiles) };
        }
        first += count;
    }
}

/// # Safety
/// Every operand has the region, which is one row, starts a group, and is whole groups or less than
/// one. It fits `tiles` unless every operand can be used in place. Shared inputs are in their tiles.
/// Unless the row is 0, the call before was for the same columns.
#[inline(always)]
unsafe fn run_region(
    call: &FormulaCall<'_>,
    formula: &dyn DoubleLoop,
    region: &Region,
    tiles: Tile,
) {
    let mut pointers = [MaybeUninit::<*mut f64>::uninit(); MOST_COMPONENTS];
    let mut streams = [MaybeUninit::<DoubleStream>::uninit(); MAX_OPERANDS];
    let (mut own_pointers, mut tile) = (pointers.as_mut_ptr().cast::<*mut f64>(), tiles);
    let mut outputs_in_tiles = 0u32;
    for (index, operand) in call.operands.iter().enumerate() {
        let may_stay = operand.repeats == Repeats::Nothing && region.count >= BLOCK;
        let is_output = index < call.outputs;
        // SAFETY: `pointers` has room for all components, and the caller guarantees the region.
        streams[index].write(unsafe {
            match stream::in_place(operand).filter(|_| may_stay) {
                Some(arrangement) => DoubleStream::over(operand, region, arrangement, own_pointers),
                None => {
                    if is_output && operand.repeats == Repeats::Nothing {
                        outputs_in_tiles |= 1 << index;
                    } else if !is_output && is_new_in_row(operand, region.row) {
                        tile.gather(call.isa, operand, region);
                    }
                    DoubleStream::over_tile(operand, tile, own_pointers)
                }
            }
        });
        (own_pointers, tile) =
            (own_pointers.wrapping_add(operand.pointers.len()), tile.after(operand));
    }
    let position = Position { row: region.row, column: region.first };
    // SAFETY: each stream is over the operand's own whole groups, or over a tile that is padded to them.
    unsafe { formula.run(call.isa, streams.as_ptr().cast(), region.count, position) };
    let mut tile = tiles;
    for (index, operand) in call.operands.iter().enumerate().take(call.outputs) {
        if outputs_in_tiles >> index & 1 == 1 {
            // SAFETY: the region is writable, and the formula has filled its part of the tile.
            unsafe { tile.scatter(call.isa, operand, region) };
        }
        tile = tile.after(operand);
    }
}

/// Whether an input's tile has to be filled for this row, or still holds the right values.
#[inline(always)]
fn is_new_in_row(input: &Operand<'_>, row: usize) -> bool {
    input.repeats == Repeats::Nothing || (input.repeats == Repeats::Rows && row == 0)
}
