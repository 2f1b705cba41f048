//! Moves elements between any layout and a tile of blocks. This is compiled once, not once per
//! kernel or value type.

use super::raw::{FLOAT, Raw, read_float, write_float};
use super::{Block, Spacing, Value};
use crate::simd::{BLOCK, Isa, Lanes, dispatch, each};

const MAX_COMPONENTS: usize = 16;

/// A [`Raw`] without its value type.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub pointers: &'a [*mut u8],
    pub spacing: Spacing,
    pub neutral: &'static [f32],
}

impl<'a> Place<'a> {
    #[inline(always)]
    pub fn of<T: Value>(raw: &'a Raw<T>) -> Self {
        Self { pointers: raw.pointers.as_ref(), spacing: raw.spacing, neutral: T::NEUTRAL }
    }
}

/// Elements `first..first + count` of `rows` rows, the first of which is `offset` bytes on. In
/// the tile, each row takes whole groups, and a group has one block per component.
#[derive(Clone, Copy)]
pub struct Region {
    pub first: usize,
    pub count: usize,
    pub rows: usize,
    pub offset: usize,
    pub outer_stride: usize,
}

impl Region {
    #[inline(always)]
    pub fn run(first: usize, count: usize) -> Self {
        Self { first, count, rows: 1, offset: 0, outer_stride: 0 }
    }
}

/// Fills the tile, padding partial groups with the neutral value.
///
/// # Safety
/// The region of `place` is readable, and the tile has room for it.
pub unsafe fn gather(isa: Isa, place: &Place<'_>, region: Region, tile: *mut Block) {
    // SAFETY: the contract is the same.
    dispatch!(isa, L => unsafe { transfer::<L, false>(place, region, tile) })
}

/// # Safety
/// The region of `place` is writable, and the tile holds it.
pub unsafe fn scatter(isa: Isa, place: &Place<'_>, region: Region, tile: *mut Block) {
    // SAFETY: the contract is the same.
    dispatch!(isa, L => unsafe { transfer::<L, true>(place, region, tile) })
}

/// An element whose components fill adjacent floats, in any order.
#[derive(Clone, Copy)]
struct Span {
    start: *mut u8,
    /// The component in each float.
    holds: [u8; MAX_COMPONENTS],
}

impl Span {
    #[inline(always)]
    fn of(place: &Place<'_>) -> Option<Self> {
        let (Spacing { stride, lanes, double }, count) = (place.spacing, place.pointers.len());
        let transposable =
            if count == 3 { stride == 3 * FLOAT } else { count > 3 && stride >= count * FLOAT };
        if double || lanes != 1 || !transposable {
            return None;
        }
        let first = place.pointers[0];
        if (0..count).all(|c| place.pointers[c] == first.wrapping_add(c * FLOAT)) {
            return Some(Self { start: first, holds: each!(MAX_COMPONENTS, |c| c as u8) });
        }
        let start = *place.pointers.iter().min()?;
        let (mut holds, mut filled) = ([0; MAX_COMPONENTS], 0u32);
        for (component, pointer) in place.pointers.iter().enumerate() {
            let slot = (pointer.addr() - start.addr()) / FLOAT;
            *holds.get_mut(slot)? = component as u8;
            filled |= 1 << slot;
        }
        (filled == (1 << count) - 1).then_some(Self { start, holds })
    }
}

/// One row of a transfer, which is towards memory if `OUT` and else towards the tile.
///
/// Its methods are unsafe: each needs the elements that it is given to be within a region that
/// meets the contract of [`gather`] or [`scatter`]. They count elements from `first`.
struct Row<'a, const OUT: bool> {
    pointers: &'a [*mut u8],
    spacing: Spacing,
    first: usize,
    offset: usize,
    tile: *mut Block,
}

#[inline(always)]
unsafe fn transfer<L: Lanes, const OUT: bool>(place: &Place<'_>, region: Region, tile: *mut Block) {
    let (&Place { pointers, spacing, neutral }, count) = (place, region.count);
    let span = Span::of(place);
    let mut row =
        Row::<OUT> { pointers, spacing, first: region.first, offset: region.offset, tile };
    let runs_of_four = !spacing.double
        && region.first.is_multiple_of(4)
        && (spacing.lanes.is_multiple_of(4) || (spacing.lanes == 1 && spacing.stride == FLOAT));
    for _ in 0..region.rows {
        // SAFETY: every call stays below `count`, or within the last group of the tile's row.
        unsafe {
            if !OUT && !count.is_multiple_of(BLOCK) {
                for c in 0..pointers.len() {
                    row.slot(count / BLOCK * BLOCK, c)
                        .cast::<Block>()
                        .write(Block([neutral[c]; BLOCK]));
                }
            }
            let done = if let Some(span) = &span {
                row.spans::<L>(span, count - count % L::WIDTH)
            } else if runs_of_four {
                row.runs(count - count % 4)
            } else if spacing.lanes == 1 && spacing.double {
                row.strided::<L, true>(count - count % L::WIDTH)
            } else if spacing.lanes == 1 {
                row.strided::<L, false>(count - count % L::WIDTH)
            } else {
                0
            };
            row.singly(done, count);
        }
        row.offset = row.offset.wrapping_add(region.outer_stride);
        row.tile = row.tile.wrapping_add(count.div_ceil(BLOCK) * pointers.len());
    }
}

impl<const OUT: bool> Row<'_, OUT> {
    #[inline(always)]
    fn slot(&self, element: usize, component: usize) -> *mut f32 {
        let block = self.tile.wrapping_add(element / BLOCK * self.pointers.len() + component);
        block.cast::<f32>().wrapping_add(element % BLOCK)
    }

    #[inline(always)]
    fn offset_of(&self, element: usize) -> usize {
        self.offset.wrapping_add(self.spacing.offset(self.first + element))
    }

    /// Transposes four floats of each element at a time; the last four may overlap the others.
    #[inline(always)]
    unsafe fn spans<L: Lanes>(&self, span: &Span, count: usize) -> usize {
        let (components, stride) = (self.pointers.len(), self.spacing.stride);
        let start = span.start.wrapping_add(self.offset_of(0)).cast::<f32>();
        for window in 0..components.div_ceil(4) {
            let skip = (4 * window).min(components.saturating_sub(4));
            let holds = each!(4, |i| usize::from(span.holds[(skip + i) % MAX_COMPONENTS]));
            let (mut memory, mut group) = (start.wrapping_add(skip), 0);
            let firsts = each!(4, |i| self.slot(0, holds[i]));
            for part in 0..count / L::WIDTH {
                let lane = part * L::WIDTH % BLOCK;
                let slots = each!(4, |i| firsts[i].wrapping_add(group + lane));
                // SAFETY: a span's floats all belong to the view, and triples are back to back.
                unsafe {
                    match (OUT, components == 3) {
                        (true, true) => L::write_triples(each!(3, |i| L::read(slots[i])), memory),
                        (true, false) => {
                            L::write_quads(each!(4, |i| L::read(slots[i])), memory, stride)
                        }
                        (false, true) => write_each(L::read_triples(memory), slots),
                        (false, false) => write_each(L::read_quads(memory, stride), slots),
                    }
                }
                memory = memory.wrapping_byte_add(L::WIDTH * stride);
                group += if lane + L::WIDTH == BLOCK { components * BLOCK } else { 0 };
            }
        }
        count
    }

    #[inline(always)]
    unsafe fn runs(&self, count: usize) -> usize {
        for run in 0..count / 4 {
            let offset = self.offset_of(4 * run);
            for c in 0..self.pointers.len() {
                let memory = self.pointers[c].wrapping_add(offset).cast::<[f32; 4]>();
                let slot = self.slot(4 * run, c).cast::<[f32; 4]>();
                // SAFETY: four elements from a multiple of four are adjacent on both sides.
                unsafe { if OUT { memory.write(slot.read()) } else { slot.write(memory.read()) } }
            }
        }
        count
    }

    #[inline(always)]
    unsafe fn strided<L: Lanes, const DOUBLE: bool>(&self, count: usize) -> usize {
        let stride = self.spacing.stride;
        for c in 0..self.pointers.len() {
            let mut memory = self.pointers[c].wrapping_add(self.offset_of(0));
            for part in 0..count / L::WIDTH {
                let slot = self.slot(part * L::WIDTH, c);
                for lane in 0..L::WIDTH {
                    // SAFETY: with one lane, each element is one stride after the last.
                    unsafe { Self::move_float(memory, DOUBLE, slot.add(lane)) };
                    memory = memory.wrapping_add(stride);
                }
            }
        }
        count
    }

    #[inline(always)]
    unsafe fn singly(&self, from: usize, count: usize) {
        for element in from..count {
            let offset = self.offset_of(element);
            for c in 0..self.pointers.len() {
                let memory = self.pointers[c].wrapping_add(offset);
                // SAFETY: this is where the view keeps that component of that element.
                unsafe { Self::move_float(memory, self.spacing.double, self.slot(element, c)) };
            }
        }
    }

    #[inline(always)]
    unsafe fn move_float(memory: *mut u8, double: bool, slot: *mut f32) {
        // SAFETY: the caller passes a float of the view and its slot in the tile.
        unsafe {
            if OUT {
                write_float(memory, double, slot.read().into());
            } else {
                slot.write(read_float(memory, double) as f32);
            }
        }
    }
}

/// # Safety
/// The first `N` slots are writable for `L::WIDTH` floats.
#[inline(always)]
unsafe fn write_each<L: Lanes, const N: usize>(columns: [L; N], slots: [*mut f32; 4]) {
    for i in 0..N {
        // SAFETY: the caller vouches for the slot.
        unsafe { columns[i].write(slots[i]) };
    }
}
