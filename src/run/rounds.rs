//! Runs a formula a tile at a time. An operand that is planar is still used where it lies.

use super::formula::Site;
use super::operand::{BLOCKS, Operand, PLANAR, Paths, Repeats};
use super::tile::{self, Region};
use crate::simd::{BLOCK, Isa, each};
use crate::view::Block;
use core::mem::MaybeUninit;

/// The stack that the tiles of one call share: 8 KB.
pub const TILE_BLOCKS: usize = 256;
/// What a short call takes instead. The library makes those from deep in its own stack.
pub const FEW_BLOCKS: usize = 112;
/// Longer tiles would amortise nothing more.
pub const MAX_TILE_GROUPS: usize = 16;
pub const MAX_OPERANDS: usize = 12;
pub const MAX_COMPONENTS: usize = 16;

/// The groups in each tile of a formula. They are whole pairs.
pub const fn tile_groups(operands: usize, components: usize) -> usize {
    let groups = TILE_BLOCKS / components / 2 * 2;
    assert!(operands <= MAX_OPERANDS && groups > 0);
    if groups < MAX_TILE_GROUPS { groups } else { MAX_TILE_GROUPS }
}

/// A [`Stream`](super::stream::Stream) without its value type.
#[derive(Clone, Copy)]
pub struct Port {
    pub pointers: *const *mut u8,
    pub offset: usize,
    pub step: usize,
}

/// One run of a formula's loop.
pub struct Round {
    /// One for each operand.
    pub ports: *const Port,
    pub groups: usize,
    pub site: Site,
}

/// A formula without its type.
pub trait Compiled {
    /// # Safety
    /// Each port has its round's groups of its operand's type, and suits `paths`, of which the
    /// formula has one.
    unsafe fn run(&self, isa: Isa, rounds: &[Round], paths: Paths);
}

/// A formula and its operands, of which the first are outputs.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub isa: Isa,
    pub operands: &'a [Operand<'a>],
    pub outputs: usize,
    /// Of all operands together.
    pub components: usize,
    pub tile_groups: usize,
    pub paths: Paths,
    pub formula: &'a dyn Compiled,
}

/// A tile for each operand, one after another.
pub struct Tiles<const N: usize> {
    blocks: MaybeUninit<[Block; N]>,
    /// The start of each of the first blocks, for the ports of all tiles.
    pointers: MaybeUninit<[*mut u8; MAX_COMPONENTS]>,
}

/// A call whose tiles are ready.
pub struct Rounds<'a> {
    call: &'a Call<'a>,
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
    /// There are blocks for the call's `tile_groups` groups of every operand.
    #[inline(always)]
    pub unsafe fn prepare<'a>(&'a mut self, call: &'a Call<'a>) -> Rounds<'a> {
        let blocks = self.blocks.as_mut_ptr().cast::<Block>();
        let pointers =
            self.pointers.write(each!(MAX_COMPONENTS, |c| blocks.wrapping_add(c).cast())).as_ptr();
        let mut tile = blocks;
        for (index, operand) in call.operands.iter().enumerate() {
            let components = operand.pointers.len();
            if operand.repeats == Repeats::Everything && index >= call.outputs {
                // SAFETY: a shared input has an element, and its tile a group.
                unsafe { tile::repeat(call.isa, operand, tile) };
            }
            tile = tile.wrapping_add(components * call.tile_groups);
        }
        Rounds { call, blocks, pointers }
    }
}

impl Rounds<'_> {
    /// Runs the formula on `count` elements from `site`.
    ///
    /// # Safety
    /// Every operand has those elements, which start a group and fit its tile. An input whose rows
    /// repeat is still in its tile unless this is row 0.
    #[inline(always)]
    pub unsafe fn run(&self, site: Site, count: usize) {
        let direct = if count.is_multiple_of(BLOCK) { PLANAR } else { 0 };
        let &Call { isa, operands, outputs, tile_groups, formula, .. } = self.call;
        let region = Region { row: site.row, rows: 1, first: site.column, count };
        let mut ports = [const { MaybeUninit::<Port>::uninit() }; MAX_OPERANDS];
        let (mut paths, mut tile) = (self.call.paths, 0);
        for (index, operand) in operands.iter().enumerate() {
            let components = operand.pointers.len();
            let (offset, step) = (tile * size_of::<Block>(), components * size_of::<Block>());
            ports[index].write(if operand.repeats == Repeats::Everything {
                paths &= operand.paths;
                Port { pointers: self.pointers, offset, step: 0 }
            } else if operand.paths & direct != 0 {
                paths &= operand.paths;
                let step = operand.layout.spacing.group_step();
                let offset = site.row * operand.outer_stride + site.column / BLOCK * step;
                Port { pointers: operand.pointers.as_ptr(), offset, step }
            } else {
                paths &= PLANAR | BLOCKS;
                if index >= outputs && (operand.repeats == Repeats::Nothing || site.row == 0) {
                    // SAFETY: the caller vouches for the region, and for its fitting the tile.
                    unsafe { tile::gather(isa, operand, &region, self.blocks.add(tile)) };
                }
                Port { pointers: self.pointers, offset, step }
            });
            tile += components * tile_groups;
        }
        let round = Round { ports: ports.as_ptr().cast(), groups: count.div_ceil(BLOCK), site };
        // SAFETY: each port is of its operand or of a tile that holds it, padded to whole groups.
        unsafe { formula.run(isa, &[round], paths) };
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
