//! Runs a formula on operands of any layout, by way of tiles on the stack.
//!
//! For each stretch of elements, the inputs are copied into their tiles, the formula runs on those,
//! and the outputs are copied back out. An operand that is already planar skips its tile.

use super::compiled::{CompiledFormula, GroupRun, MAX_OPERANDS, Position};
use super::list::{Operands, Values};
use super::operand::{BLOCKS, MAX_COMPONENTS, Operand, PLANAR, Paths, Repeats};
use super::stream::UntypedStream;
use super::tile::{self, Region};
use crate::simd::{BLOCK, Isa, each};
use crate::view::Block;
use core::mem::MaybeUninit;

/// The stack that the tiles of one call share: 8 KB.
pub const TILE_BLOCKS: usize = 256;
/// The stack that a short call takes instead. The library makes such calls itself, from deep in
/// its own stack.
pub const FEW_BLOCKS: usize = 112;
/// Longer tiles would not be any quicker.
pub const MAX_TILE_GROUPS: usize = 16;

/// The groups in each tile of a formula. The number is even, for the formulas that run in pairs.
pub const fn tile_groups(operands: usize, components: usize) -> usize {
    let groups = TILE_BLOCKS / components / 2 * 2;
    assert!(operands <= MAX_OPERANDS && groups > 0);
    if groups < MAX_TILE_GROUPS { groups } else { MAX_TILE_GROUPS }
}

/// A formula and its operands, of which the first are outputs.
#[derive(Clone, Copy)]
pub struct FormulaCall<'a> {
    pub isa: Isa,
    pub operands: &'a [Operand<'a>],
    pub outputs: usize,
    /// The components of all operands together.
    pub components: usize,
    pub tile_groups: usize,
    pub paths: Paths,
    pub formula: &'a dyn CompiledFormula,
}

/// Takes the value types off a formula's operands.
#[inline(always)]
pub fn call<'a, O: Values, I: Values>(
    isa: Isa,
    operands: &'a Operands<'_, O, I>,
    formula: &'a dyn CompiledFormula,
    paths: Paths,
) -> FormulaCall<'a> {
    let len = O::LEN + I::LEN;
    // SAFETY: the lists are `repr(C)`, and each item is a transparent operand.
    let operands = unsafe {
        core::slice::from_raw_parts(core::ptr::from_ref(operands).cast::<Operand<'a>>(), len)
    };
    let tile_groups = const { tile_groups(O::LEN + I::LEN, O::COMPONENTS + I::COMPONENTS) };
    FormulaCall {
        isa,
        operands,
        outputs: O::LEN,
        components: O::COMPONENTS + I::COMPONENTS,
        tile_groups,
        paths,
        formula,
    }
}

/// A tile for each operand, one after another.
pub struct Tiles<const N: usize> {
    blocks: MaybeUninit<[Block; N]>,
    /// The address of each of the first blocks. The streams of all tiles share these, and differ in
    /// their offsets.
    pointers: MaybeUninit<[*mut u8; MAX_COMPONENTS]>,
}

/// A call whose tiles are ready.
pub struct TiledCall<'a> {
    call: &'a FormulaCall<'a>,
    blocks: *mut Block,
    pointers: *const *mut u8,
}

impl<const N: usize> Tiles<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { blocks: MaybeUninit::uninit(), pointers: MaybeUninit::uninit() }
    }

    /// Reads each shared input, before anything can be written over it, into the first group of
    /// its tile.
    ///
    /// # Safety
    /// `N` is at least `call.tile_groups * call.components`.
    #[inline(always)]
    pub unsafe fn prepare<'a>(&'a mut self, call: &'a FormulaCall<'a>) -> TiledCall<'a> {
        debug_assert!(call.tile_groups * call.components <= N);
        let blocks = self.blocks.as_mut_ptr().cast::<Block>();
        let pointers =
            self.pointers.write(each!(MAX_COMPONENTS, |c| blocks.wrapping_add(c).cast())).as_ptr();
        let mut tile = blocks;
        for (index, operand) in call.operands.iter().enumerate() {
            let components = operand.pointers.len();
            if operand.repeats == Repeats::Everything && index >= call.outputs {
                // SAFETY: a shared input has a readable element, and its tile has room for a group.
                unsafe { tile::repeat(call.isa, operand, tile) };
            }
            tile = tile.wrapping_add(components * call.tile_groups);
        }
        TiledCall { call, blocks, pointers }
    }
}

impl TiledCall<'_> {
    /// Runs the formula on `count` elements from `position`.
    ///
    /// # Safety
    /// Every operand has those elements. They start a group, and are at most `tile_groups` groups.
    /// If `position.row` is not 0, the call before was for the same columns: an input whose rows
    /// repeat is copied for row 0 only, and must still be in its tile.
    #[inline(always)]
    pub unsafe fn run(&self, position: Position, count: usize) {
        debug_assert!(position.column.is_multiple_of(BLOCK));
        debug_assert!((1..=self.call.tile_groups * BLOCK).contains(&count));
        let direct = if count.is_multiple_of(BLOCK) { PLANAR } else { 0 };
        let &FormulaCall { isa, operands, outputs, tile_groups, formula, .. } = self.call;
        let region = Region { row: position.row, rows: 1, first: position.column, count };
        let mut streams = [const { MaybeUninit::<UntypedStream>::uninit() }; MAX_OPERANDS];
        let (mut paths, mut tile) = (self.call.paths, 0);
        for (index, operand) in operands.iter().enumerate() {
            let components = operand.pointers.len();
            let (offset, step) = (tile * size_of::<Block>(), components * size_of::<Block>());
            streams[index].write(if operand.repeats == Repeats::Everything {
                paths &= operand.paths;
                UntypedStream { pointers: self.pointers, offset, step: 0 }
            } else if operand.paths & direct != 0 {
                paths &= operand.paths;
                let step = operand.layout.spacing.group_step();
                let offset = position.row * operand.outer_stride + position.column / BLOCK * step;
                UntypedStream { pointers: operand.pointers.as_ptr(), offset, step }
            } else {
                paths &= PLANAR | BLOCKS;
                if index >= outputs && (operand.repeats == Repeats::Nothing || position.row == 0) {
                    // SAFETY: the caller guarantees that the region exists and fits the tile.
                    unsafe { tile::gather(isa, operand, &region, self.blocks.add(tile)) };
                }
                UntypedStream { pointers: self.pointers, offset, step }
            });
            tile += components * tile_groups;
        }
        let run =
            GroupRun { streams: streams.as_ptr().cast(), groups: count.div_ceil(BLOCK), position };
        // SAFETY: each stream points at whole groups: the planar operand itself, or its padded tile.
        // `paths` was narrowed to those that every stream suits, and always keeps `PLANAR`.
        unsafe { formula.run(isa, &[run], paths) };
        let mut tile = self.blocks;
        for operand in operands.iter().take(outputs) {
            if operand.repeats != Repeats::Everything && operand.paths & direct == 0 {
                // SAFETY: the region is writable, and the formula has filled the tile.
                unsafe { tile::scatter(isa, operand, &region, tile) };
            }
            tile = tile.wrapping_add(operand.pointers.len() * tile_groups);
        }
    }
}
