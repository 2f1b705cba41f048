//! Runs a formula in floats on the rows of grids, and on layouts that its loops cannot use in place:
//! doubles, blocks of another size, and unusual orders of components.
//!
//! For each stretch of elements, the inputs are copied into their tiles, the formula runs on those,
//! and the outputs are copied back out. An operand that the loops can use in place skips its tile.

use super::compiled::{CompiledFormula, MAX_OPERANDS, Position};
use super::list::{Operands, Values};
use super::operand::{MAX_COMPONENTS, Operand, Repeats};
use super::paths::{Paths, paths_for};
use super::tile::{self, Region};
use crate::simd::{BLOCK, Isa};
use crate::view::{Block, FLOAT, Form, Layout, Spacing};
use core::mem::MaybeUninit;

/// The stack that the tiles of one call share: 8 KB.
pub const TILE_BLOCKS: usize = 256;
/// The stack that a short call takes instead. The library makes such calls itself, from deep in
/// its own stack.
pub const FEW_BLOCKS: usize = 112;
/// The stack that a formula on sets takes, beside the tiles of its sets.
pub const FEWEST_BLOCKS: usize = 36;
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
    pub formula: &'a dyn CompiledFormula,
}

#[cfg(feature = "doubles")]
impl FormulaCall<'_> {
    /// The formula's loop for doubles, if it has one and an output is doubles.
    #[inline(always)]
    pub fn double_loop(&self) -> Option<&dyn super::compiled::DoubleLoop> {
        let mut outputs = self.operands.iter().take(self.outputs);
        self.formula.double_loop().filter(|_| outputs.any(|output| output.layout.spacing.double))
    }
}

/// Takes the value types off a formula's operands.
#[inline(always)]
pub fn call<'a, O: Values, I: Values>(
    isa: Isa,
    operands: &'a Operands<'_, O, I>,
    formula: &'a dyn CompiledFormula,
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
        formula,
    }
}

/// A tile for each operand, one after another.
pub struct Tiles<const N: usize>(MaybeUninit<[Block; N]>);

/// A call whose tiles are ready.
pub struct TiledCall<'a> {
    call: &'a FormulaCall<'a>,
    blocks: *mut Block,
}

/// It starts as a `Raw` view of any value type does, and has room for the pointers of the largest.
#[repr(C)]
struct UntypedView {
    layout: Layout,
    pointers: [MaybeUninit<*mut u8>; MAX_COMPONENTS],
}

impl<const N: usize> Tiles<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// Reads each shared input, before anything can be written over it, into the first group of
    /// its tile.
    ///
    /// # Safety
    /// `N` is at least `call.tile_groups * call.components`.
    #[inline(always)]
    pub unsafe fn prepare<'a>(&'a mut self, call: &'a FormulaCall<'a>) -> TiledCall<'a> {
        debug_assert!(call.tile_groups * call.components <= N);
        let blocks = self.0.as_mut_ptr().cast::<Block>();
        let mut tile = blocks;
        for (index, operand) in call.operands.iter().enumerate() {
            if operand.repeats == Repeats::Everything && index >= call.outputs {
                // SAFETY: a shared input has a readable element, and its tile has room for a group.
                unsafe { tile::repeat(call.isa, operand, tile) };
            }
            tile = tile.wrapping_add(operand.pointers.len() * call.tile_groups);
        }
        TiledCall { call, blocks }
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
        let &FormulaCall { isa, operands, outputs, tile_groups, formula, .. } = self.call;
        let region = Region { row: position.row, rows: 1, first: position.column, count };
        let mut views = [const { MaybeUninit::<UntypedView>::uninit() }; MAX_OPERANDS];
        let mut references = [const { MaybeUninit::<*const UntypedView>::uninit() }; MAX_OPERANDS];
        let (mut paths, mut tile): (Paths, _) = (!0, self.blocks);
        for (index, (operand, room)) in operands.iter().zip(&mut views).enumerate() {
            let (components, is_input) = (operand.pointers.len(), index >= outputs);
            let view = room.write(UntypedView {
                layout: *operand.layout,
                pointers: [MaybeUninit::uninit(); _],
            });
            if is_input && operand.repeats == Repeats::Everything {
                view.layout.spacing.double = false;
                paths &= operand.paths;
                view.point_at(tile, components);
            } else if operand.paths != 0 {
                let along =
                    (position.column / BLOCK).wrapping_mul(operand.layout.spacing.group_step());
                let offset = position.row.wrapping_mul(operand.outer_stride).wrapping_add(along);
                for (own, first) in view.pointers.iter_mut().zip(operand.pointers) {
                    own.write(first.wrapping_add(offset));
                }
                paths &= operand.paths;
            } else {
                if is_input && (operand.repeats == Repeats::Nothing || position.row == 0) {
                    // SAFETY: the caller guarantees that the region exists and fits the tile.
                    unsafe { tile::gather(isa, operand, &region, tile) };
                }
                view.layout = layout_of_tile(components, count);
                view.point_at(tile, components);
                paths &= paths_for::<false>(&view.layout, components);
            }
            references[index].write(view);
            tile = tile.wrapping_add(components * tile_groups);
        }
        // SAFETY: each view is of the operand's own elements or of the tile that stands in for them.
        // `paths` was narrowed to those that all suit, and every view suits `ANY_LAYOUT`.
        unsafe { formula.run(isa, references.as_ptr().cast(), count, position, paths) };
        let mut tile = self.blocks;
        for operand in operands.iter().take(outputs) {
            if operand.paths == 0 {
                // SAFETY: the region is writable, and the formula has filled its part of the tile.
                unsafe { tile::scatter(isa, operand, &region, tile) };
            }
            tile = tile.wrapping_add(operand.pointers.len() * tile_groups);
        }
    }
}

impl UntypedView {
    #[inline(always)]
    fn point_at(&mut self, tile: *mut Block, components: usize) {
        for (component, pointer) in self.pointers[..components].iter_mut().enumerate() {
            pointer.write(tile.wrapping_add(component).cast());
        }
    }
}

#[inline(always)]
fn layout_of_tile(components: usize, len: usize) -> Layout {
    let (stride, lanes, form) = match components {
        1 => (FLOAT, 1, Form::Numbers),
        _ => (components * size_of::<Block>(), BLOCK, Form::Blocks),
    };
    Layout { spacing: Spacing { stride, lanes, double: false }, len, form }
}
