//! The loop of every element-wise operation.
//!
//! [`map!`] compiles a formula into a loop over whole groups of eight. [`drive`] runs that loop on
//! the caller's memory where it can, and on tiles where it cannot, which includes the last,
//! partial group.

use super::raw::{ANY, Form, Raw, read_float};
pub use super::stream::{Shape, Sink, Stream};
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

/// Runs a formula over every element:
///
/// ```text
/// map!(isa, (out: Quat) = (a: Quat, t: f32; frame: Frame) => formula(a, t, frame))
/// ```
///
/// The outputs (one or two) name variables that are `Output`s, and the inputs name `Input`s. In
/// the formula the inputs are lane values and `L` is their type. Variables after the `;` are
/// `Copy` and passed through. The first output gives the length.
///
/// With `fuse_packed` before the outputs, more loops are compiled: one that transposes packed
/// vectors and quaternions in registers, and one for each [`Shape`]. That pays where the formula is cheap and common.
macro_rules! map {
    ($isa:expr, fuse_packed $($rest:tt)*) => { $crate::layout::map!(@fuse true, $isa, $($rest)*) };
    (
        @fuse $fuse:literal, $isa:expr, ($($out:ident: $Out:ty),+) =
        ($($in:ident: $In:ty),+ $(; $($option:ident: $Option:ty),+)?) => $formula:expr
    ) => {{
        use $crate::layout::map::{Operand, Port, Shape, Sink, drive};

        /// # Safety
        /// There is a port for each operand, in order, with `groups` groups in the stated form.
        #[inline(always)]
        #[allow(unused_parens, unused_assignments, clippy::too_many_arguments, clippy::double_parens)]
        unsafe fn run_groups<L: $crate::simd::Lanes, const PACKED: bool>(
            ports: &[Port],
            groups: usize,
            $($($option: $Option),+)?
        ) {
            let mut next = 0;
            // SAFETY: the ports come in this order, with these types.
            $(let $out = unsafe { ports[next].stream::<$Out>() }; next += 1;)+
            // SAFETY: as above.
            $(let $in = unsafe { ports[next].stream::<$In>() }; next += 1;)+
            let run = $crate::simd::inlined(#[inline(always)] |shape: Shape| {
                $(let mut $out = $out.assuming(shape);)+
                $(let mut $in = $in.assuming(shape);)+
                for _ in 0..groups {
                    for part in 0..$crate::simd::BLOCK / L::WIDTH {
                        let lane = part * L::WIDTH;
                        // SAFETY: the lanes are within a group that the caller vouches for.
                        $(let $in = unsafe { $in.load::<L, PACKED>(lane) };)+
                        let values = $formula;
                        // SAFETY: as above.
                        unsafe { Sink::<L>::store::<PACKED>(&($($out),+), lane, values) };
                    }
                    $($out.advance();)+
                    $($in.advance();)+
                }
            });
            let by_shape = $fuse && !PACKED && L::WIDTH == $crate::simd::BLOCK;
            if by_shape $(&& $out.has(Shape::Blocks))+ $(&& $in.has(Shape::Blocks))+ {
                run(Shape::Blocks)
            } else if by_shape $(&& $out.has(Shape::Arrays))+ $(&& $in.has(Shape::Arrays))+ {
                run(Shape::Arrays)
            } else {
                run(Shape::Any)
            }
        }

        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        fn run(
            isa: $crate::simd::Isa,
            $($out: &$crate::ViewMut<'_, $Out>,)+
            $($in: &$crate::View<'_, $In>,)+
            $($($option: $Option),+)?
        ) -> $crate::Result<()> {
            let outputs = [$(stringify!($out)),+].len();
            let operands = [$(Operand::output($out),)+ $(Operand::input($in)),+];
            drive(isa, operands, outputs, $fuse, #[inline(always)] move |ports, groups, packed| {
                if $fuse && packed {
                    // SAFETY: `drive` passes what `run_groups` needs.
                    $crate::simd::dispatch!(isa, L => unsafe { run_groups::<L, $fuse>(ports, groups, $($($option),+)?) })
                } else {
                    // SAFETY: as above.
                    $crate::simd::dispatch!(isa, L => unsafe { run_groups::<L, false>(ports, groups, $($($option),+)?) })
                }
            })
        }

        $(let mut $out = $out;)+
        run(
            $isa,
            $(&$crate::Output::view_mut(&mut $out),)+
            $(&$crate::Input::view(&$in),)+
            $($($option),+)?
        )
    }};
    ($isa:expr, $($rest:tt)*) => { $crate::layout::map!(@fuse false, $isa, $($rest)*) };
}
pub(crate) use map;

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
    let (mut plain, mut planar, mut packed) = (count != ANY, true, fuse_packed);
    for operand in &operands {
        plain &= operand.len == count;
        planar &= operand.suits(false);
        packed &= operand.suits(true);
    }
    // Short calls feel every instruction, so the commonest case has a path of its own.
    let mut done = 0;
    if plain && (planar || packed) {
        let mut ports = [NO_PORT; N];
        for i in 0..N {
            ports[i] = operands[i].port(0);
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
        let in_place = |operand: &Operand<'_>| region.count >= BLOCK && operand.suits(packed);
        let mut ports = [NO_PORT; MAX_OPERANDS];
        for (i, ((operand, tile), port)) in
            self.operands.iter().zip(tiles).zip(&mut ports).enumerate()
        {
            let (is_output, group) =
                (i < self.outputs, operand.pointers.len() * size_of::<Block>());
            *port = if operand.repeats(is_output) {
                let offset = if packed && operand.can_pack() { group } else { 0 };
                Port { pointers: tile.pointers, offset, step: 0 }
            } else if in_place(operand) {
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
            if !operand.repeats(true) && !in_place(operand) {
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
/// The operand has an element, and the tile has two groups.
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
