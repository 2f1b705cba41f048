//! The loop of every element-wise operation.
//!
//! [`map!`] compiles a formula into a loop over whole groups of eight. [`drive`] runs that loop on
//! the caller's memory where it can, and on tiles where it cannot, which includes the last,
//! partial group.

use super::raw::{ANY, Form, Raw};
pub use super::stream::{Sink, Stream};
use super::tile::{self, Place, Region};
use super::{Block, Value, View, ViewMut};
use crate::simd::{BLOCK, Isa};
use crate::{ErrorKind, Result};
use core::mem::MaybeUninit;

/// The stack that the tiles of one call share: 16 KB.
const TILE_BLOCKS: usize = 512;
/// Longer tiles would amortise nothing more, and fill the first-level cache.
const MAX_TILE_GROUPS: usize = 16;
const MAX_OPERANDS: usize = 12;
const MAX_POINTERS: usize = 64;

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
/// With `fuse_packed` before the outputs, a second loop is compiled that transposes packed
/// vectors and quaternions in registers. That pays where the formula is cheap and common.
macro_rules! map {
    ($isa:expr, fuse_packed $($rest:tt)*) => { $crate::layout::map!(@fuse true, $isa, $($rest)*) };
    (
        @fuse $fuse:literal, $isa:expr, ($($out:ident: $Out:ty),+) =
        ($($in:ident: $In:ty),+ $(; $($option:ident: $Option:ty),+)?) => $formula:expr
    ) => {{
        use $crate::layout::map::{Operand, Port, Sink, Stand, drive};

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
            $(let mut $out = unsafe { ports[next].stream::<$Out>() }; next += 1;)+
            // SAFETY: as above.
            $(let mut $in = unsafe { ports[next].stream::<$In>() }; next += 1;)+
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
        }

        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        fn run(
            isa: $crate::simd::Isa,
            $($out: &$crate::ViewMut<'_, $Out>,)+
            $($in: &$crate::View<'_, $In>,)+
            $($($option: $Option),+)?
        ) -> $crate::Result<()> {
            $(let mut stand = Stand::new(); let $out = Operand::output($out, &mut stand);)+
            $(let mut stand = Stand::new(); let $in = Operand::input($in, &mut stand);)+
            drive(isa, [$($out,)+ $($in),+], $fuse, move |ports, groups, packed| {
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

/// One group that stands in for all: of a shared input, or of a discarded output.
pub struct Stand<T: Value> {
    planar: MaybeUninit<T::Array<Block>>,
    packed: MaybeUninit<[T; BLOCK]>,
    planar_pointers: MaybeUninit<T::Array<*mut u8>>,
    packed_pointers: MaybeUninit<T::Array<*mut u8>>,
}

impl<T: Value> Stand<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            planar: MaybeUninit::uninit(),
            packed: MaybeUninit::uninit(),
            planar_pointers: MaybeUninit::uninit(),
            packed_pointers: MaybeUninit::uninit(),
        }
    }

    #[inline(always)]
    fn fill(&mut self, value: T) {
        let mut blocks = T::repeat(Block([0.0; BLOCK]));
        for c in 0..T::COUNT {
            blocks[c] = Block([value.floats()[c]; BLOCK]);
        }
        self.planar.write(blocks);
        if can_pack::<T>() {
            self.packed.write([value; BLOCK]);
        }
    }

    /// (planar, packed)
    #[inline(always)]
    fn ports(&mut self) -> (Port, Port) {
        let port = |pointers: *const T::Array<*mut u8>| Port {
            pointers: pointers.cast(),
            offset: 0,
            step: 0,
        };
        let blocks = Stream::<T>::over(self.planar.as_mut_ptr().cast());
        let planar = port(self.planar_pointers.write(blocks.pointers));
        if !can_pack::<T>() {
            return (planar, planar);
        }
        (planar, port(self.packed_pointers.write(T::repeat(self.packed.as_mut_ptr().cast()))))
    }
}

const fn can_pack<T: Value>() -> bool {
    matches!(T::COUNT, 3 | 4)
}

/// An argument of a call, and the ways that the loop can use it without a tile.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    place: Place<'a>,
    len: usize,
    is_output: bool,
    /// It has a [`Stand`], so even a partial group needs no tile.
    stands: bool,
    planar: Option<Port>,
    packed: Option<Port>,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn output<T: Value>(view: &'a ViewMut<'_, T>, stand: &'a mut Stand<T>) -> Self {
        Self::new(&view.raw, true, view.is_discarded().then_some(stand))
    }

    #[inline(always)]
    pub fn input<T: Value>(view: &'a View<'_, T>, stand: &'a mut Stand<T>) -> Self {
        if view.raw.is_shared()
            && let Some(value) = view.get(0)
        {
            stand.fill(value);
            return Self::new(&view.raw, false, Some(stand));
        }
        Self::new(&view.raw, false, None)
    }

    #[inline(always)]
    fn new<T: Value>(raw: &'a Raw<T>, is_output: bool, stand: Option<&'a mut Stand<T>>) -> Self {
        let (place, stands) = (Place::of(raw), stand.is_some());
        let (planar, packed) = if let Some(stand) = stand {
            let (planar, packed) = stand.ports();
            (Some(planar), Some(packed))
        } else {
            let port =
                Port { pointers: place.pointers.as_ptr(), offset: 0, step: raw.group_step() };
            let packed_form = if can_pack::<T>() { Form::Packed } else { Form::Planar };
            ((raw.form == Form::Planar).then_some(port), (raw.form == packed_form).then_some(port))
        };
        Self { place, len: raw.len, is_output, stands, planar, packed }
    }
}

/// Checks the lengths, then covers every element with calls of `run(ports, groups, packed)`.
#[inline(always)]
pub fn drive<const N: usize>(
    isa: Isa,
    operands: [Operand<'_>; N],
    fuse_packed: bool,
    run: impl Fn(&[Port], usize, bool),
) -> Result<()> {
    const { assert!(N <= MAX_OPERANDS) };
    let count = operands[0].len;
    let (mut fits, mut planar, mut packed) = (count != ANY, true, fuse_packed);
    for operand in &operands {
        fits &= operand.len == count || operand.len == ANY;
        planar &= operand.planar.is_some();
        packed &= operand.packed.is_some();
    }
    ErrorKind::LengthMismatch.unless(fits)?;

    let mut done = 0;
    if planar || packed {
        let mut ports = [NO_PORT; N];
        for i in 0..N {
            ports[i] =
                if planar { operands[i].planar } else { operands[i].packed }.unwrap_or(NO_PORT);
        }
        run(&ports, count / BLOCK, !planar);
        done = count - count % BLOCK;
    }
    if done < count {
        // The copy keeps the operands in registers on the path above.
        run_tiled(isa, &{ operands }, done, count, &run);
    }
    Ok(())
}

const NO_PORT: Port = Port { pointers: core::ptr::null(), offset: 0, step: 0 };

/// Covers elements `first..count`, where `first` starts a group.
#[inline(never)]
fn run_tiled(
    isa: Isa,
    operands: &[Operand<'_>],
    mut first: usize,
    count: usize,
    run: &dyn Fn(&[Port], usize, bool),
) {
    let mut storage = MaybeUninit::<[Block; TILE_BLOCKS]>::uninit();
    let components: usize = operands.iter().map(|operand| operand.place.pointers.len()).sum();
    let tile_groups = if components * MAX_TILE_GROUPS <= TILE_BLOCKS {
        MAX_TILE_GROUPS
    } else {
        TILE_BLOCKS / MAX_POINTERS
    };

    // Indexing `pointers` also proves that the tiles fit in `storage`.
    let mut pointers = [core::ptr::null_mut::<u8>(); MAX_POINTERS];
    let mut starts = [0; MAX_OPERANDS];
    let mut used = 0;
    for (operand, start) in operands.iter().zip(&mut starts) {
        let tile = storage.as_mut_ptr().cast::<Block>().wrapping_add(used * tile_groups);
        for c in 0..operand.place.pointers.len() {
            pointers[used + c] = tile.wrapping_add(c).cast();
        }
        *start = used;
        used += operand.place.pointers.len();
    }

    while first < count {
        let left = count - first;
        let len = if left < BLOCK { left } else { (left - left % BLOCK).min(tile_groups * BLOCK) };
        let region = Region::run(first, len);
        let in_place =
            |operand: &Operand<'_>| operand.planar.filter(|_| operand.stands || len >= BLOCK);
        let mut ports = [NO_PORT; MAX_OPERANDS];
        for ((operand, &start), port) in operands.iter().zip(&starts).zip(&mut ports) {
            *port = if let Some(port) = in_place(operand) {
                Port { offset: first / BLOCK * port.step, ..port }
            } else {
                if !operand.is_output {
                    // SAFETY: the region is within the view, and no longer than its tile.
                    unsafe { tile::gather(isa, &operand.place, region, pointers[start].cast()) };
                }
                let step = operand.place.pointers.len() * size_of::<Block>();
                Port { pointers: pointers[start..].as_ptr(), offset: 0, step }
            };
        }
        run(&ports, len.div_ceil(BLOCK), false);
        for (operand, &start) in operands.iter().zip(&starts) {
            if operand.is_output && in_place(operand).is_none() {
                // SAFETY: the region is within the view, and `run` has filled its tile.
                unsafe { tile::scatter(isa, &operand.place, region, pointers[start].cast()) };
            }
        }
        first += len;
    }
}
