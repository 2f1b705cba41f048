//! Runs a formula on whole groups: in the caller's memory where it can, and else in tiles.

use super::formula::Site;
use super::operand::{BLOCKS, Operand, PACKED, PLANAR, Paths, Repeats};
use super::tile::{self, Region};
use crate::simd::{BLOCK, Isa};
use crate::view::{Block, read_float};
use core::mem::MaybeUninit;

/// The stack that the tiles of one call share: 8 KB.
const TILE_BLOCKS: usize = 256;
/// Longer tiles would amortise nothing more.
pub const MAX_TILE_GROUPS: usize = 16;
const MAX_OPERANDS: usize = 12;
const MAX_COMPONENTS: usize = 16;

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
    /// Those that every port suits.
    pub paths: Paths,
}

/// A formula without its type.
pub trait Compiled {
    /// # Safety
    /// Each port has the round's groups of its operand's type, and the formula has one of the paths.
    unsafe fn run(&self, isa: Isa, round: &Round);
}

/// A formula and its operands, of which the first are outputs.
pub struct Call<'a> {
    pub isa: Isa,
    pub operands: &'a [Operand<'a>],
    pub outputs: usize,
    pub tile_groups: usize,
    pub paths: Paths,
    pub formula: &'a dyn Compiled,
}

/// A tile for each operand, one after another.
pub struct Tiles {
    blocks: MaybeUninit<[Block; TILE_BLOCKS]>,
    /// The start of each of the first blocks, for the ports of all tiles.
    pointers: MaybeUninit<[*mut u8; MAX_COMPONENTS]>,
}

/// A call whose tiles are ready.
pub struct Rounds<'a> {
    call: &'a Call<'a>,
    blocks: *mut Block,
    pointers: *const *mut u8,
}

impl Tiles {
    #[inline(always)]
    pub fn new() -> Self {
        Self { blocks: MaybeUninit::uninit(), pointers: MaybeUninit::uninit() }
    }

    /// Reads each shared input, before anything can be written over it, into the first group of
    /// its tile. If the call may go `packed`, the second group gets it back to back.
    #[inline(always)]
    pub fn prepare<'a>(&'a mut self, call: &'a Call<'a>, packed: bool) -> Rounds<'a> {
        let blocks = self.blocks.as_mut_ptr().cast::<Block>();
        let pointers =
            self.pointers.write(core::array::from_fn(|c| blocks.wrapping_add(c).cast())).as_ptr();
        let mut tile = blocks;
        for (index, operand) in call.operands.iter().enumerate() {
            let components = operand.pointers.len();
            if operand.repeats == Repeats::Everything && index >= call.outputs {
                // SAFETY: a shared input has an element, and its tile at least two groups.
                unsafe { tile::repeat(call.isa, operand, tile) };
                for float in 0..if packed && components > 1 { components * BLOCK } else { 0 } {
                    let double = operand.layout.spacing.double;
                    // SAFETY: it is a component of that element, and a float of the second group.
                    unsafe {
                        let value = read_float(operand.pointers[float % components], double);
                        tile.add(components).cast::<f32>().add(float).write(value as f32);
                    }
                }
            }
            tile = tile.wrapping_add(components * call.tile_groups);
        }
        Rounds { call, blocks, pointers }
    }
}

impl Rounds<'_> {
    /// Runs the formula on `count` elements from `site`. An operand is used where it lies if it
    /// suits one of `direct`, and else goes through its tile.
    ///
    /// # Safety
    /// Every operand has those elements, which start a group. If one suits `direct` they are whole
    /// groups, and if one does not they fit its tile. With [`PACKED`], all suit that. An input
    /// whose rows repeat is still in its tile unless this is row 0.
    #[inline(always)]
    pub unsafe fn run(&self, site: Site, count: usize, direct: Paths) {
        let &Call { isa, operands, outputs, tile_groups, formula, .. } = self.call;
        let region = Region { row: site.row, rows: 1, first: site.column, count };
        let mut ports = [const { MaybeUninit::<Port>::uninit() }; MAX_OPERANDS];
        let (mut paths, mut tile) = (self.call.paths, 0);
        for (index, (operand, port)) in operands.iter().zip(&mut ports).enumerate() {
            let components = operand.pointers.len();
            let (offset, step) = (tile * size_of::<Block>(), components * size_of::<Block>());
            port.write(if operand.repeats == Repeats::Everything {
                paths &= operand.paths;
                let back_to_back = direct == PACKED && components > 1;
                Port {
                    pointers: self.pointers,
                    offset: offset + if back_to_back { step } else { 0 },
                    step: 0,
                }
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
        let paths = if direct == PACKED { PACKED } else { paths };
        let round =
            Round { ports: ports.as_ptr().cast(), groups: count.div_ceil(BLOCK), site, paths };
        // SAFETY: each port is of its operand or of a tile that holds it, padded to whole groups.
        unsafe { formula.run(isa, &round) };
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
