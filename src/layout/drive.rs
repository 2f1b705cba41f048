//! Runs the loop of an element-wise operation on the caller's memory where it can, and on tiles
//! where it cannot, which includes the last, partial group.

use super::raw::{ANY, Form, Raw, read_float};
use super::stream::Stream;
use super::tile::{self, Place, Region};
use super::{Block, Spacing, Value, View, ViewMut};
use crate::simd::{BLOCK, Isa};
use crate::{ErrorKind, Result};
use core::mem::MaybeUninit;

/// The stack that the tiles of one call share: 16 KB.
const TILE_BLOCKS: usize = 512;
/// Longer tiles would amortise nothing more, and fill the first-level cache.
const MAX_TILE_GROUPS: usize = 16;
const MAX_OPERANDS: usize = 12;
const MAX_COMPONENTS: usize = 64;

/// A [`Stream`] without its value type.
#[derive(Clone, Copy)]
pub struct Port {
    pointers: *const *mut u8,
    offset: usize,
    step: usize,
}

impl Port {
    /// # Safety
    /// The port was made for an operand of type `T`, and its pointers are still there.
    #[inline(always)]
    pub unsafe fn stream<T: Value>(&self) -> Stream<T> {
        // SAFETY: such a port has a pointer for each component.
        let pointers = unsafe { self.pointers.cast::<T::Array<*mut u8>>().read() };
        Stream { pointers, offset: self.offset, step: self.step }
    }
}

/// An argument of a call, without its value type.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pointers: &'a [*mut u8],
    spacing: &'a Spacing,
    neutral: &'static [f32],
    len: usize,
    form: Form,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn output<T: Value>(view: &'a ViewMut<'_, T>) -> Self {
        Self::new(&view.raw)
    }

    #[inline(always)]
    pub fn input<T: Value>(view: &'a View<'_, T>) -> Self {
        Self::new(&view.raw)
    }

    #[inline(always)]
    fn new<T: Value>(raw: &'a Raw<T>) -> Self {
        Self {
            pointers: raw.pointers.as_ref(),
            spacing: &raw.spacing,
            neutral: T::NEUTRAL,
            len: raw.len,
            form: raw.form,
        }
    }

    #[inline(always)]
    fn can_pack(&self) -> bool {
        matches!(self.pointers.len(), 3 | 4)
    }

    /// Whether the packed loop, or else the planar one, can use its memory as it is.
    #[inline(always)]
    fn suits(&self, packed: bool) -> bool {
        self.form == if packed && self.can_pack() { Form::Packed } else { Form::Planar }
    }

    #[inline(always)]
    fn serves_in_place(&self, region: Region, packed: bool) -> bool {
        region.count >= BLOCK && self.suits(packed)
    }

    /// One group stands in for all of a shared input or a discarded output.
    #[inline(always)]
    fn repeats(&self, is_output: bool) -> bool {
        self.form == if is_output { Form::Discarded } else { Form::Shared }
    }

    #[inline(always)]
    fn port(&self, first: usize) -> Port {
        let step = self.spacing.group_step();
        Port { pointers: self.pointers.as_ptr(), offset: first / BLOCK * step, step }
    }

    fn place(&self) -> Place<'a> {
        Place { pointers: self.pointers, spacing: *self.spacing, neutral: self.neutral }
    }
}

/// Checks the lengths, then covers every element with calls of `run(ports, groups, packed)`. The
/// first `outputs` operands are outputs.
#[inline(always)]
pub fn drive<const N: usize>(
    isa: Isa,
    operands: [Operand<'_>; N],
    outputs: usize,
    fuse_packed: bool,
    run: impl Fn(&[Port], usize, bool),
) -> Result<()> {
    const { assert!(N <= MAX_OPERANDS) };
    let count = operands[0].len;
    // Short calls feel every instruction, so the commonest cases have a path of their own.
    let (mut plain, mut planar, mut packed) = (count != ANY, true, fuse_packed);
    let mut stand_ins = [false; N];
    for (i, operand) in operands.iter().enumerate() {
        // A tail would read a shared number again, after it might have been overwritten.
        let is_small = operand.pointers.len() <= if i < outputs { 4 } else { 1 };
        stand_ins[i] =
            i > 0 && is_small && operand.repeats(i < outputs) && count.is_multiple_of(BLOCK);
        plain &= operand.len == count || (stand_ins[i] && operand.len == ANY);
        planar &= stand_ins[i] || operand.suits(false);
        packed &= stand_ins[i] || operand.suits(true);
    }
    let mut done = 0;
    if plain && (planar || packed) {
        let (mut ports, mut groups) =
            ([NO_PORT; N], [const { MaybeUninit::<StandIn>::uninit() }; N]);
        for i in 0..N {
            ports[i] = operands[i].port(0);
            if stand_ins[i] {
                // SAFETY: the operand is as that needs, and the group outlives the port.
                ports[i] =
                    unsafe { StandIn::port(groups[i].as_mut_ptr(), &operands[i], i < outputs) };
            }
        }
        run(&ports, count / BLOCK, !planar);
        done = count - count % BLOCK;
        if done == count {
            return Ok(());
        }
    }
    // The copy keeps the operands out of memory on the path above.
    Call { isa, operands: &{ operands }, outputs, run: &run }.finish(done, fuse_packed)
}

/// One group that serves for all of a shared number or of a discarded output.
struct StandIn {
    blocks: [Block; 4],
    pointers: [*mut u8; 4],
}

impl StandIn {
    /// # Safety
    /// `this` is writable. The operand is a shared number, or an output of at most four components.
    #[inline(always)]
    unsafe fn port(this: *mut Self, operand: &Operand<'_>, is_output: bool) -> Port {
        // SAFETY: the caller vouches for `this`, and a shared input has an element.
        unsafe {
            let blocks = (&raw mut (*this).blocks).cast::<Block>();
            let pointers = (&raw mut (*this).pointers).cast::<*mut u8>();
            for c in 0..operand.pointers.len() {
                pointers.add(c).write(blocks.add(c).cast());
            }
            if !is_output {
                fill(operand, blocks, false);
            }
            Port { pointers, offset: 0, step: 0 }
        }
    }
}

const NO_PORT: Port = Port { pointers: core::ptr::null(), offset: 0, step: 0 };

/// The general case, compiled once.
struct Call<'a> {
    isa: Isa,
    operands: &'a [Operand<'a>],
    outputs: usize,
    run: &'a dyn Fn(&[Port], usize, bool),
}

/// The memory of all tiles.
struct Tiles {
    blocks: MaybeUninit<[Block; TILE_BLOCKS]>,
    pointers: [MaybeUninit<*mut u8>; MAX_COMPONENTS],
}

/// An operand's tile, and the start of each component in it.
#[derive(Clone, Copy)]
struct Tile {
    blocks: *mut Block,
    pointers: *const *mut u8,
}

impl Call<'_> {
    /// Covers the elements from `first`, which starts a group.
    #[inline(never)]
    fn finish(&self, mut first: usize, fuse_packed: bool) -> Result<()> {
        let count = self.operands[0].len;
        let (mut components, mut fits, mut planar, mut packed) =
            (0, count != ANY, true, fuse_packed);
        for (i, operand) in self.operands.iter().enumerate() {
            components += operand.pointers.len();
            fits &= operand.len == count || operand.len == ANY;
            let repeats = operand.repeats(i < self.outputs);
            planar &= repeats || operand.suits(false);
            packed &= repeats || operand.suits(true);
        }
        ErrorKind::LengthMismatch.unless(fits)?;
        ErrorKind::Internal.unless(components <= MAX_COMPONENTS)?;
        if count == 0 {
            return Ok(());
        }
        let groups = if components * MAX_TILE_GROUPS <= TILE_BLOCKS {
            MAX_TILE_GROUPS
        } else {
            TILE_BLOCKS / MAX_COMPONENTS
        };
        let mut storage = Tiles {
            blocks: MaybeUninit::uninit(),
            pointers: [MaybeUninit::uninit(); MAX_COMPONENTS],
        };
        let (mut blocks, mut pointers) = (
            storage.blocks.as_mut_ptr().cast::<Block>(),
            storage.pointers.as_mut_ptr().cast::<*mut u8>(),
        );
        let mut tiles = [Tile { blocks, pointers }; MAX_OPERANDS];
        for (i, (operand, tile)) in self.operands.iter().zip(&mut tiles).enumerate() {
            *tile = Tile { blocks, pointers };
            // SAFETY: `groups` was chosen so that this many components fit. A shared input has an
            // element, which is read here, before anything is written.
            unsafe {
                (0..operand.pointers.len())
                    .for_each(|c| pointers.add(c).write(blocks.add(c).cast()));
                if i >= self.outputs && operand.form == Form::Shared {
                    fill(operand, blocks, packed && operand.can_pack());
                }
                (blocks, pointers) = (
                    blocks.add(operand.pointers.len() * groups),
                    pointers.add(operand.pointers.len()),
                );
            }
        }

        while first < count {
            let whole = (count - first) / BLOCK * BLOCK;
            let len = match whole {
                0 => count - first,
                _ if planar || packed => whole,
                _ => whole.min(groups * BLOCK),
            };
            // SAFETY: the elements exist, and fit the tiles unless no operand needs one.
            unsafe { self.step(&tiles, Region::run(first, len), packed && !planar && whole > 0) };
            first += len;
        }
        Ok(())
    }

    /// # Safety
    /// The region is within every operand, and fits the tile of each that has to use one. The
    /// tiles of shared inputs are filled.
    #[inline(always)]
    unsafe fn step(&self, tiles: &[Tile], region: Region, packed: bool) {
        let mut ports = [NO_PORT; MAX_OPERANDS];
        for (i, ((operand, tile), port)) in
            self.operands.iter().zip(tiles).zip(&mut ports).enumerate()
        {
            let (is_output, group) =
                (i < self.outputs, operand.pointers.len() * size_of::<Block>());
            *port = if operand.repeats(is_output) {
                let offset = if packed && operand.can_pack() { group } else { 0 };
                Port { pointers: tile.pointers, offset, step: 0 }
            } else if operand.serves_in_place(region, packed) {
                operand.port(region.first)
            } else {
                if !is_output {
                    // SAFETY: the caller vouches for the region and the tile.
                    unsafe { tile::gather(self.isa, &operand.place(), region, tile.blocks) };
                }
                Port { pointers: tile.pointers, offset: 0, step: group }
            };
        }
        (self.run)(&ports, region.count.div_ceil(BLOCK), packed);
        for (operand, tile) in self.operands[..self.outputs].iter().zip(tiles) {
            if !operand.repeats(true) && !operand.serves_in_place(region, packed) {
                // SAFETY: as above, and `run` has filled the tile.
                unsafe { tile::scatter(self.isa, &operand.place(), region, tile.blocks) };
            }
        }
    }
}

/// Repeats a shared value through the first group of a tile, and if `packed`, back to back
/// through the second.
///
/// # Safety
/// The operand has an element, and the tile has those groups.
#[inline(always)]
unsafe fn fill(operand: &Operand<'_>, tile: *mut Block, packed: bool) {
    let components = operand.pointers.len();
    for (c, &pointer) in operand.pointers.iter().enumerate() {
        // SAFETY: the caller vouches for both.
        unsafe {
            let value = read_float(pointer, operand.spacing.double) as f32;
            tile.add(c).write(Block([value; BLOCK]));
            if packed {
                let rows = tile.add(components).cast::<f32>();
                (0..BLOCK).for_each(|row| rows.add(row * components + c).write(value));
            }
        }
    }
}
