//! Moves elements between any layout, of floats or doubles, and a tile of doubles. This is compiled
//! once, not once per formula or value type.

use crate::run::operand::{MAX_COMPONENTS, Operand};
use crate::run::records::Record;
use crate::run::tile::Region;
use crate::simd::{BLOCK, DoubleRows, Isa, dispatch_double_rows, each};
use crate::view::{read_float, write_float};

/// An array of `length` doubles for each component of an operand, one after another.
#[derive(Clone, Copy)]
pub struct Tile {
    pub first: *mut f64,
    /// It is whole groups.
    pub length: usize,
}

impl Tile {
    #[inline(always)]
    pub fn component(self, component: usize) -> *mut f64 {
        self.first.wrapping_add(component * self.length)
    }

    /// The next tile, if this one is that of `operand`.
    #[inline(always)]
    pub fn after(self, operand: &Operand<'_>) -> Self {
        Self { first: self.component(operand.pointers.len()), ..self }
    }

    /// Copies a region of the operand into the tile. A partial group is padded with its last element,
    /// so that the padding takes a formula down no path that its true elements do not.
    ///
    /// # Safety
    /// The region is one readable row. It is whole groups that fit the tile, or less than one group.
    #[inline(never)]
    pub unsafe fn gather(self, isa: Isa, operand: &Operand<'_>, region: &Region) {
        // SAFETY: the caller guarantees the region, and the room for it.
        unsafe { self.transfer::<false>(isa, operand, region) }
    }

    /// Copies the tile to a region of the operand.
    ///
    /// # Safety
    /// The region is one writable row, which the tile holds. It is whole groups, or less than one.
    #[inline(never)]
    pub unsafe fn scatter(self, isa: Isa, operand: &Operand<'_>, region: &Region) {
        // SAFETY: the caller guarantees the region, and that the tile holds it.
        unsafe { self.transfer::<true>(isa, operand, region) }
    }

    /// Moves towards the operand if `OUT`, and else towards the tile.
    ///
    /// # Safety
    /// The operand has the region, which is one row. It is whole groups that fit the tile, or less than
    /// one group. The side that is copied from is readable, and the other is writable.
    #[inline(always)]
    unsafe fn transfer<const OUT: bool>(self, isa: Isa, operand: &Operand<'_>, region: &Region) {
        debug_assert!(region.rows == 1 && (1..=self.length).contains(&region.count));
        debug_assert!(region.count < BLOCK || region.count.is_multiple_of(BLOCK));
        let is_double = operand.layout.spacing.double;
        let may_transpose = is_double && operand.pointers.len() >= 4 && region.count >= BLOCK;
        // SAFETY: the caller guarantees the memory, and only records of doubles are transposed.
        unsafe {
            if may_transpose && let Some(record) = &Record::of(operand) {
                dispatch_double_rows!(isa, L => self.records::<L, OUT>(operand, region, record));
            } else if is_double {
                self.singly::<OUT, true>(operand, region);
            } else {
                self.singly::<OUT, false>(operand, region);
            }
        }
    }

    /// Transposes four doubles of each element at a time. The last four may overlap the others.
    ///
    /// # Safety
    /// The region and the tile are valid for a [transfer](Self::transfer), and the region is whole
    /// groups. `record` describes the operand's elements, which are four doubles or more.
    #[inline(always)]
    unsafe fn records<L: DoubleRows, const OUT: bool>(
        self,
        operand: &Operand<'_>,
        region: &Region,
        record: &Record,
    ) {
        let (components, stride) = (operand.pointers.len(), operand.layout.spacing.stride);
        let offset = region.row.wrapping_mul(operand.outer_stride) + region.first * stride;
        for window in 0..components.div_ceil(4) {
            let skipped = (4 * window).min(components - 4);
            let first = record.start.wrapping_add(offset).cast::<f64>().wrapping_add(skipped);
            let arrays =
                each!(4, |i| self.component(record.holds[(skipped + i) % MAX_COMPONENTS].into()));
            for step in 0..region.count / L::WIDTH {
                let index = step * L::WIDTH;
                let memory = first.wrapping_byte_add(index * stride);
                // SAFETY: the step is within the region and the tile, and the window within an element.
                unsafe {
                    if OUT {
                        L::write_quads(each!(4, |i| L::read(arrays[i].add(index))), memory, stride);
                    } else {
                        let columns = L::read_quads(memory, stride);
                        for i in 0..4 {
                            columns[i].write(arrays[i].add(index));
                        }
                    }
                }
            }
        }
    }

    /// Moves one number at a time, which suits any layout.
    ///
    /// # Safety
    /// The region and the tile are valid for a [transfer](Self::transfer), and the operand holds
    /// doubles if `DOUBLE` and floats if not.
    #[inline(always)]
    unsafe fn singly<const OUT: bool, const DOUBLE: bool>(
        self,
        operand: &Operand<'_>,
        region: &Region,
    ) {
        let (spacing, row) =
            (operand.layout.spacing, region.row.wrapping_mul(operand.outer_stride));
        let last = (region.count - 1).min(BLOCK - 1);
        for group in 0..region.count.div_ceil(BLOCK) {
            let first = region.first + group * BLOCK;
            let offsets =
                each!(BLOCK, |lane| row.wrapping_add(spacing.offset(first + lane.min(last))));
            for (c, pointer) in operand.pointers.iter().enumerate() {
                let block = self.component(c).wrapping_add(group * BLOCK);
                // SAFETY: the offsets are of elements of the region, and the tile has the group.
                unsafe {
                    if OUT {
                        for lane in 0..=last {
                            write_float(pointer.add(offsets[lane]), DOUBLE, block.add(lane).read());
                        }
                    } else {
                        let numbers =
                            each!(BLOCK, |lane| read_float(pointer.add(offsets[lane]), DOUBLE));
                        block.cast::<[f64; BLOCK]>().write(numbers);
                    }
                }
            }
        }
    }
}
