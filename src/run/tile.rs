//! Moves elements between any layout and a tile of blocks. This is compiled once, not once per
//! kernel or value type.
//!
//! A partial group is padded with its last element, so that the padding takes a formula down no
//! path that its true elements do not.

use super::operand::{Operand, Typed};
use crate::Value;
use crate::simd::portable::X4;
use crate::simd::{BLOCK, Isa, Lanes, Quad, Shuffles, dispatch_moves, each, lane_starts};
use crate::view::{Block, FLOAT, Form, Spacing, read_float, write_float};

const MAX_COMPONENTS: usize = 16;

/// Elements `first..first + count` of `rows` rows from `row`. In the tile, each row takes whole
/// groups, and a group has one block per component.
pub(super) struct Region {
    pub row: usize,
    pub rows: usize,
    pub first: usize,
    pub count: usize,
}

impl Region {
    /// As much of one row as both the operand and `blocks` blocks have, if that is anything.
    #[inline(always)]
    fn existing(operand: &Operand<'_>, row: usize, first: usize, most: usize) -> Option<Self> {
        let count = most.min(operand.layout.len.saturating_sub(first));
        let exists = count > 0 && row < operand.rows && operand.layout.form != Form::Discarded;
        exists.then_some(Self { row, rows: 1, first, count })
    }
}

/// Fills `blocks` with up to `count` elements from `first`, of a view or of one row of a grid.
#[inline(always)]
pub fn load<'a, T: Value>(
    isa: Isa,
    from: impl Into<Typed<'a, T, false>>,
    (row, first): (usize, usize),
    count: usize,
    blocks: &mut [Block],
) {
    let operand = from.into().0;
    if let Some(region) =
        Region::existing(&operand, row, first, count.min(blocks.len() / T::COUNT * BLOCK))
    {
        // SAFETY: the region exists and fits the blocks, which are borrowed exclusively.
        unsafe { gather(isa, &operand, &region, blocks.as_mut_ptr()) }
    }
}

/// The inverse of [`load`].
#[inline(always)]
pub fn store<'a, T: Value>(
    isa: Isa,
    to: impl Into<Typed<'a, T, true>>,
    (row, first): (usize, usize),
    count: usize,
    blocks: &[Block],
) {
    let operand = to.into().0;
    if let Some(region) =
        Region::existing(&operand, row, first, count.min(blocks.len() / T::COUNT * BLOCK))
    {
        // SAFETY: the region is writable and fits the blocks, which are only read.
        unsafe { scatter(isa, &operand, &region, blocks.as_ptr().cast_mut()) }
    }
}

/// # Safety
/// The region of the operand is readable, and the tile has room for it.
#[inline(always)]
pub(super) unsafe fn gather(isa: Isa, operand: &Operand<'_>, region: &Region, tile: *mut Block) {
    // SAFETY: the contract is the same.
    unsafe { transfer::<false>(isa, operand, region, tile) }
}

/// # Safety
/// The region of the operand is writable, and the tile holds it.
#[inline(always)]
pub(super) unsafe fn scatter(isa: Isa, operand: &Operand<'_>, region: &Region, tile: *mut Block) {
    // SAFETY: the contract is the same.
    unsafe { transfer::<true>(isa, operand, region, tile) }
}

/// Fills one group with the first element.
///
/// # Safety
/// That element is readable, and the tile has room for a group.
#[inline(always)]
pub(super) unsafe fn repeat(isa: Isa, operand: &Operand<'_>, tile: *mut Block) {
    let region = &Region { row: 0, rows: 1, first: 0, count: 1 };
    // SAFETY: the contract is the same, and the padding does the repeating.
    unsafe { gather(isa, operand, region, tile) }
}

/// Moves towards the operand if `OUT`, and else towards the tile.
///
/// # Safety
/// As for [`scatter`] if `OUT`, else as for [`gather`].
#[inline(never)]
unsafe fn transfer<const OUT: bool>(
    isa: Isa,
    operand: &Operand<'_>,
    region: &Region,
    tile: *mut Block,
) {
    let (form, Spacing { lanes, double, .. }) = (operand.layout.form, operand.layout.spacing);
    let moves = Moves::<OUT> { operand, region, tile };
    // SAFETY: each way of moving is chosen only for the layouts that it describes.
    unsafe {
        if form.is_planar() && region.first.is_multiple_of(BLOCK) {
            dispatch_moves!(isa, L => moves.runs::<L>());
        } else if form == Form::Shared && !OUT {
            dispatch_moves!(isa, L => moves.shared::<L>());
        } else if let Some(record) = &Record::of(operand) {
            match (operand.pointers.len(), double) {
                (3, false) => dispatch_moves!(isa, L => moves.records::<L, 3, false>(record)),
                (3, true) => dispatch_moves!(isa, L => moves.records::<L, 3, true>(record)),
                (_, false) => dispatch_moves!(isa, L => moves.records::<L, 4, false>(record)),
                (_, true) => dispatch_moves!(isa, L => moves.records::<L, 4, true>(record)),
            }
        } else if double {
            dispatch_moves!(isa, L => moves.singly::<L, true>());
        } else if lanes.is_multiple_of(4) && region.first.is_multiple_of(4) {
            dispatch_moves!(Isa::Portable4, L => moves.runs::<X4<false>>());
        } else {
            dispatch_moves!(isa, L => moves.singly::<L, false>());
        }
    }
}

/// An element whose components fill adjacent floats, in any order.
struct Record {
    start: *mut u8,
    /// The component in each float.
    holds: [u8; MAX_COMPONENTS],
}

impl Record {
    #[inline(always)]
    fn of(&Operand { pointers, layout, .. }: &Operand<'_>) -> Option<Self> {
        if matches!(layout.form, Form::Packed | Form::Records) {
            return Some(Self { start: pointers[0], holds: each!(MAX_COMPONENTS, |c| c as u8) });
        }
        let start =
            *pointers.iter().min().filter(|_| layout.spacing.lanes == 1 && pointers.len() > 1)?;
        let (mut holds, mut filled) = ([0; MAX_COMPONENTS], 0u32);
        for (component, pointer) in pointers.iter().enumerate() {
            let slot = (pointer.addr() - start.addr()) >> layout.spacing.size().ilog2();
            *holds.get_mut(slot)? = component as u8;
            filled |= 1 << slot;
        }
        (filled == (1 << pointers.len()) - 1).then_some(Self { start, holds })
    }
}

/// The ways to carry out a [`transfer`]. Each needs its contract, and the layout that it names.
#[derive(Clone, Copy)]
struct Moves<'a, const OUT: bool> {
    operand: &'a Operand<'a>,
    region: &'a Region,
    tile: *mut Block,
}

impl<const OUT: bool> Moves<'_, OUT> {
    /// For each row, its offset in the operand and its part of the tile.
    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = (usize, *mut Block)> {
        let (&Region { row, rows, count, .. }, stride) = (self.region, self.operand.outer_stride);
        let blocks = count.div_ceil(BLOCK) * self.operand.pointers.len();
        (0..rows).map(move |i| ((row + i).wrapping_mul(stride), self.tile.wrapping_add(i * blocks)))
    }

    /// Where the first component of an element of the region is in its row of the tile.
    #[inline(always)]
    fn slot(self, row: *mut Block, element: usize) -> *mut f32 {
        let block = row.wrapping_add(element / BLOCK * self.operand.pointers.len());
        block.cast::<f32>().wrapping_add(element % BLOCK)
    }

    /// Each `L::WIDTH` elements are adjacent `f32`s.
    #[inline(always)]
    unsafe fn runs<L: Shuffles>(self) {
        let (&Region { first, count, .. }, spacing) = (self.region, self.operand.layout.spacing);
        for (offset, tile) in self.rows() {
            for start in lane_starts::<L>(if OUT { count } else { count.next_multiple_of(BLOCK) }) {
                // Lanes that are all padding repeat the last element.
                let from = start.min(count - 1);
                let (len, offset) =
                    (count - from, offset.wrapping_add(spacing.offset(first + from)));
                let mut slot = self.slot(tile, start);
                for pointer in self.operand.pointers {
                    let memory = pointer.wrapping_add(offset).cast::<f32>();
                    // SAFETY: `len` elements of the region start there, and the tile has the group.
                    unsafe {
                        match (OUT, len >= L::WIDTH) {
                            (false, true) => L::read(memory).write(slot),
                            (false, false) => L::read_part(memory, len).write(slot),
                            (true, true) => L::read(slot).write(memory),
                            (true, false) => copy_few(slot, memory, len),
                        }
                    }
                    slot = slot.wrapping_add(BLOCK);
                }
            }
        }
    }

    /// Each row is one value, which is read.
    #[inline(always)]
    unsafe fn shared<L: Lanes>(self) {
        for (offset, tile) in self.rows() {
            for (c, pointer) in self.operand.pointers.iter().enumerate() {
                // SAFETY: it is the row's element.
                let value =
                    unsafe { read_float(pointer.add(offset), self.operand.layout.spacing.double) };
                for start in lane_starts::<L>(self.region.count.next_multiple_of(BLOCK)) {
                    // SAFETY: the tile has the group.
                    unsafe { L::splat(value as f32).write(self.slot(tile, start).add(c * BLOCK)) };
                }
            }
        }
    }

    /// Transposes `N` floats of each record at a time; the last `N` may overlap the others.
    #[inline(always)]
    unsafe fn records<L: Shuffles, const N: usize, const DOUBLE: bool>(self, record: &Record) {
        let (&Region { first, count, .. }, components) = (self.region, self.operand.pointers.len());
        let (stride, size) = (self.operand.layout.spacing.stride, FLOAT << usize::from(DOUBLE));
        for (offset, tile) in self.rows() {
            for window in 0..if N == 3 { 1 } else { components.div_ceil(N) } {
                let skip = (N * window).min(components - N);
                let holds = each!(N, |i| usize::from(record.holds[(skip + i) % MAX_COMPONENTS]));
                let mut memory =
                    record.start.wrapping_add(offset.wrapping_add(first * stride) + skip * size);
                let (mut group, mut left) = (tile, count);
                while left >= BLOCK {
                    // SAFETY: the group has eight records of the region.
                    unsafe { Self::group::<L, N, DOUBLE>(memory, stride, BLOCK - 1, group, holds) };
                    (memory, group) =
                        (memory.wrapping_add(BLOCK * stride), group.wrapping_add(components));
                    left -= BLOCK;
                }
                if left > 0 {
                    // SAFETY: the group has the last records of the region.
                    unsafe { Self::group::<L, N, DOUBLE>(memory, stride, left - 1, group, holds) };
                }
            }
        }
    }

    /// Moves `N` floats of records 0 to `last`, which are `stride` apart, to or from those blocks.
    #[inline(always)]
    unsafe fn group<L: Shuffles, const N: usize, const DOUBLE: bool>(
        memory: *mut u8,
        stride: usize,
        last: usize,
        group: *mut Block,
        blocks: [usize; N],
    ) {
        let is_packed = N == 3 && !DOUBLE && stride == 3 * FLOAT && last == BLOCK - 1;
        // Going down, each true element is written after the padding that shares its record.
        for start in lane_starts::<L>(BLOCK).rev() {
            let record = move |lane: usize| memory.wrapping_add((start + lane).min(last) * stride);
            let slots =
                each!(4, |i| group.wrapping_add(blocks[i % N]).cast::<f32>().wrapping_add(start));
            // SAFETY: those floats belong to the operand, and the slots to the group.
            unsafe {
                if OUT {
                    let columns = each!(4, |i| L::read(slots[i]));
                    if is_packed {
                        L::write_triples([columns[0], columns[1], columns[2]], record(0).cast());
                    } else {
                        L::to_rows(
                            columns,
                            #[inline(always)]
                            |lane, row| write_row::<N, DOUBLE>(record(lane), row),
                        );
                    }
                } else {
                    let columns = if is_packed {
                        let [x, y, z] = L::read_triples(record(0).cast());
                        [x, y, z, z]
                    } else {
                        L::from_rows(
                            #[inline(always)]
                            |lane| read_row::<N, DOUBLE>(record(lane)),
                        )
                    };
                    for i in 0..N {
                        columns[i].write(slots[i]);
                    }
                }
            }
        }
    }

    /// Any layout, a float at a time.
    #[inline(always)]
    unsafe fn singly<L: Lanes, const DOUBLE: bool>(self) {
        let (&Region { first, count, .. }, spacing) = (self.region, self.operand.layout.spacing);
        for (offset, tile) in self.rows() {
            for start in (0..count).step_by(BLOCK) {
                let last = (count - start).min(BLOCK) - 1;
                let offsets = each!(BLOCK, |lane| offset
                    .wrapping_add(spacing.offset(first + start + lane.min(last))));
                for (c, pointer) in self.operand.pointers.iter().enumerate() {
                    let slot = self.slot(tile, start).wrapping_add(c * BLOCK);
                    // SAFETY: the offsets are of elements of the region, and the tile has the group.
                    unsafe {
                        if OUT {
                            for lane in 0..=last {
                                write_float(
                                    pointer.add(offsets[lane]),
                                    DOUBLE,
                                    slot.add(lane).read().into(),
                                );
                            }
                        } else {
                            // One store of whole lanes, which a load of them need not wait for.
                            let floats =
                                each!(BLOCK, |lane| read_float(pointer.add(offsets[lane]), DOUBLE)
                                    as f32);
                            for lane in lane_starts::<L>(BLOCK) {
                                L::load(&floats[lane..]).write(slot.add(lane));
                            }
                        }
                    }
                }
            }
        }
    }
}

/// # Safety
/// `N` floats, or doubles, are readable.
#[inline(always)]
unsafe fn read_row<const N: usize, const DOUBLE: bool>(from: *const u8) -> Quad {
    let mut row = [0.0; 4];
    for i in 0..N {
        // SAFETY: it is one of them.
        row[i] = unsafe {
            if DOUBLE {
                from.cast::<f64>().add(i).read() as f32
            } else {
                from.cast::<f32>().add(i).read()
            }
        };
    }
    row.into()
}

/// # Safety
/// `N` floats, or doubles, are writable.
#[inline(always)]
unsafe fn write_row<const N: usize, const DOUBLE: bool>(to: *mut u8, row: Quad) {
    let row = row.to_array();
    // SAFETY: the caller vouches for them.
    unsafe {
        if DOUBLE {
            to.cast::<[f64; N]>().write(each!(N, |i| row[i].into()))
        } else {
            to.cast::<[f32; N]>().write(each!(N, |i| row[i]))
        }
    }
}

/// Copies from one to seven floats as two pieces that may overlap, which beats a masked store.
///
/// # Safety
/// That many are readable and writable.
#[inline(always)]
unsafe fn copy_few(from: *const f32, to: *mut f32, count: usize) {
    let ends = |piece: usize| {
        // SAFETY: no piece is longer than the count.
        unsafe {
            to.copy_from_nonoverlapping(from, piece);
            to.add(count - piece).copy_from_nonoverlapping(from.add(count - piece), piece);
        }
    };
    match count {
        4.. => ends(4),
        2.. => ends(2),
        _ => ends(1),
    }
}
