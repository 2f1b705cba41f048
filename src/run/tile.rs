//! Moves elements between any layout and a tile of blocks. This is compiled once, not once per
//! kernel or value type.
//!
//! A partial group is padded with its last element, so that the padding takes a formula down no
//! path that its true elements do not.

use super::operand::{MAX_COMPONENTS, Operand, Typed};
use super::records::{Record, transpose};
use crate::Value;
use crate::simd::portable::X4;
use crate::simd::{BLOCK, FloatLanes, Isa, Shuffles, dispatch_moves, each, inlined, lane_starts};
use crate::view::{Block, FLOAT, Form, Spacing, read_float, write_float};

/// Elements `first..first + count` of `rows` rows from `row`. In the tile, each row takes whole
/// groups, and a group has one block per component.
pub struct Region {
    pub row: usize,
    pub rows: usize,
    pub first: usize,
    pub count: usize,
}

impl Region {
    /// Up to `most` elements of one row, from `first`. It is `None` if the operand has none of them.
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

/// Copies a region of the operand into the tile.
///
/// # Safety
/// The region of the operand is readable, and the tile has room for it.
#[inline(always)]
pub unsafe fn gather(isa: Isa, operand: &Operand<'_>, region: &Region, tile: *mut Block) {
    // SAFETY: the caller guarantees a readable region, and room for it in the tile.
    unsafe { transfer::<false>(isa, operand, region, tile) }
}

/// Copies the tile to a region of the operand.
///
/// # Safety
/// The region of the operand is writable, and the tile holds it.
#[inline(always)]
pub unsafe fn scatter(isa: Isa, operand: &Operand<'_>, region: &Region, tile: *mut Block) {
    // SAFETY: the caller guarantees a writable region, and a tile that holds it.
    unsafe { transfer::<true>(isa, operand, region, tile) }
}

/// Fills one group with the first element.
///
/// # Safety
/// That element is readable, and the tile has room for a group.
#[inline(always)]
pub unsafe fn repeat(isa: Isa, operand: &Operand<'_>, tile: *mut Block) {
    let region = &Region { row: 0, rows: 1, first: 0, count: 1 };
    // SAFETY: the caller guarantees the element and the room. The padding does the repeating.
    unsafe { gather(isa, operand, region, tile) }
}

/// Moves towards the operand if `OUT`, and else towards the tile.
///
/// # Safety
/// The operand has the region, and the tile has a group for each eight of its columns in each of its
/// rows. The side that is copied from is readable, and the other is writable.
#[inline(never)]
unsafe fn transfer<const OUT: bool>(
    isa: Isa,
    operand: &Operand<'_>,
    region: &Region,
    tile: *mut Block,
) {
    let (form, Spacing { lanes, double, .. }) = (operand.layout.form, operand.layout.spacing);
    debug_assert!(form != Form::Discarded && region.count > 0);
    debug_assert!(region.row + region.rows <= operand.rows);
    debug_assert!(region.first + region.count <= operand.layout.len);
    let moves = Moves::<OUT> { operand, region, tile };
    // SAFETY: the caller guarantees the memory, and each way of moving is chosen only for the
    // layouts that it describes.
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

/// The ways to carry out a [`transfer`]. Each needs the region and the tile to be valid as
/// `transfer` requires, and the operand to have the layout that its comment names.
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

    /// For operands in which each `L::WIDTH` elements of a component are adjacent `f32`s.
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
                            (true, false) => copy_few([slot], [memory], len),
                        }
                    }
                    slot = slot.wrapping_add(BLOCK);
                }
            }
        }
    }

    /// For inputs in which each row is one value.
    #[inline(always)]
    unsafe fn shared<L: FloatLanes>(self) {
        for (offset, tile) in self.rows() {
            for (c, pointer) in self.operand.pointers.iter().enumerate() {
                // SAFETY: the offset is that of a row of the region, whose one element is readable.
                let value =
                    unsafe { read_float(pointer.add(offset), self.operand.layout.spacing.double) };
                for start in lane_starts::<L>(self.region.count.next_multiple_of(BLOCK)) {
                    // SAFETY: the tile has a group for these columns.
                    unsafe { L::splat(value as f32).write(self.slot(tile, start).add(c * BLOCK)) };
                }
            }
        }
    }

    /// For operands whose components are adjacent. It transposes `N` numbers of each element at a
    /// time, and the last `N` may overlap the others.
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
                    // SAFETY: the region has eight more elements, and the tile has their group.
                    unsafe {
                        transpose::<L, N, DOUBLE, OUT>(memory, stride, BLOCK - 1, group, holds)
                    };
                    (memory, group) =
                        (memory.wrapping_add(BLOCK * stride), group.wrapping_add(components));
                    left -= BLOCK;
                }
                if left > 0 {
                    // SAFETY: the region has `left` more elements, and the tile has their group.
                    unsafe {
                        transpose::<L, N, DOUBLE, OUT>(memory, stride, left - 1, group, holds)
                    };
                }
            }
        }
    }

    /// For any layout. It moves one number at a time.
    #[inline(always)]
    unsafe fn singly<L: FloatLanes, const DOUBLE: bool>(self) {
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

/// Copies runs of one to seven floats. Each goes as two pieces that may overlap, which is quicker
/// than a masked store.
///
/// # Safety
/// `count` is from 1 to 7. That many floats are readable at each of `from`, and writable at each of
/// `to`, and no source overlaps its destination.
#[inline(always)]
pub unsafe fn copy_few<const N: usize>(from: [*const f32; N], to: [*mut f32; N], count: usize) {
    debug_assert!((1..BLOCK).contains(&count));
    let ends = inlined(
        #[inline(always)]
        |piece: usize| {
            for run in 0..N {
                let (from, to, last) = (from[run], to[run], count - piece);
                // SAFETY: `piece` is at most `count`, so both copies stay within the run.
                unsafe {
                    to.copy_from_nonoverlapping(from, piece);
                    to.add(last).copy_from_nonoverlapping(from.add(last), piece);
                }
            }
        },
    );
    match count {
        4.. => ends(4),
        2.. => ends(2),
        _ => ends(1),
    }
}
