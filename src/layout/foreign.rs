//! Checks on a view that was described by pointers and numbers, as in C.

use super::raw::{FLOAT, Raw};
use super::{Grid, GridMut, Spacing, Value, View, ViewMut};
use crate::simd::BLOCK;
use crate::{ErrorKind, Result};

/// An unchecked description of a view.
#[derive(Clone, Copy)]
pub struct Foreign<T: Value> {
    pub pointers: T::Array<*mut u8>,
    pub spacing: Spacing,
}

/// The bytes from element 0 to element `first`, which must start a block.
pub fn block_offset(spacing: Spacing, first: usize) -> Result<usize> {
    // An omitted view stays omitted.
    if (spacing.stride, spacing.lanes) == (0, 0) {
        return Ok(0);
    }
    ErrorKind::ZeroLanes.unless(spacing.lanes != 0)?;
    let spacing = spacing.simplified();
    let (block, lane) = spacing.locate(first);
    ErrorKind::InsideBlock.unless(lane == 0)?;
    within_address_space(block.checked_mul(spacing.stride))
}

#[inline(always)]
fn within_address_space(bytes: Option<usize>) -> Result<usize> {
    bytes.filter(|&bytes| bytes <= isize::MAX as usize).ok_or(ErrorKind::SizeOverflow.into())
}

/// The bytes of one component: `blocks` runs, `stride` apart, the last of which may be shorter.
#[derive(Clone, Copy)]
struct Footprint {
    stride: usize,
    blocks: usize,
    run: usize,
    extent: usize,
}

impl Footprint {
    /// For `count` > 0.
    #[inline(always)]
    fn new(spacing: Spacing, count: usize) -> Result<Self> {
        let (last_block, last_lane) = spacing.locate(count - 1);
        let run = within_address_space(spacing.lanes.min(count).checked_mul(spacing.size()))?;
        let last_run = (last_lane + 1) * spacing.size();
        let start = last_block.checked_mul(spacing.stride);
        let extent = within_address_space(start.and_then(|start| start.checked_add(run)))?;
        // Blocks of an input may overlap, and then an earlier one can end after the last.
        let extent = if spacing.stride < run { extent } else { extent - run + last_run };
        Ok(Self { stride: spacing.stride, blocks: last_block + 1, run, extent })
    }

    #[inline(always)]
    fn overlaps_itself(self) -> bool {
        self.blocks > 1 && self.stride < self.run
    }

    /// Whether it meets a copy of itself `distance` bytes on. Later blocks of the copy meet
    /// nothing that its first block does not.
    #[inline(always)]
    fn meets_copy_at(self, distance: usize) -> bool {
        if distance >= self.extent {
            return false;
        }
        if self.blocks == 1 {
            return true;
        }
        let (block, into) = if distance < self.stride {
            (0, distance)
        } else {
            (distance / self.stride, distance % self.stride)
        };
        block + 1 == self.blocks || into < self.run || self.stride - into < self.run
    }
}

#[inline(never)]
fn any_two_meet(starts: &[*mut u8], footprint: Footprint) -> bool {
    let meet =
        |a: usize, b: usize| footprint.meets_copy_at(starts[a].addr().abs_diff(starts[b].addr()));
    (1..starts.len()).any(|a| (0..a).any(|b| meet(a, b)))
}

impl<T: Value> Foreign<T> {
    /// Whether it is a usual view of modest size, which passes every check. Short calls feel the
    /// full checks, and this takes a few instructions.
    #[inline(always)]
    fn is_plainly_valid(&self, count: usize, is_output: bool) -> bool {
        const MODEST: usize = 1 << (usize::BITS / 2 - 2);
        let Spacing { stride, lanes, double } = self.spacing;
        if T::COUNT > 4
            || double
            || !matches!(lanes, 1 | BLOCK)
            || (count.wrapping_sub(1) | stride) >= MODEST
        {
            return false;
        }
        // Subtracting makes null huge and keeps the alignment.
        let (mut bits, mut disjoint) = (stride, stride >= T::COUNT * lanes * FLOAT);
        for c in 0..T::COUNT {
            bits |= self.pointers[c].addr().wrapping_sub(FLOAT);
            disjoint &= self.pointers[c] == self.pointers[0].wrapping_add(c * lanes * FLOAT);
        }
        bits & (1 << (usize::BITS - 1) | (FLOAT - 1)) == 0 && (disjoint || !is_output)
    }

    #[inline(never)]
    fn check_view(self, count: usize, is_output: bool) -> Result<()> {
        let footprint = self.check(count, 1, 0)?;
        ErrorKind::OverlappingOutput.unless(!(is_output && self.row_overlaps(footprint)))
    }

    #[inline(always)]
    pub(super) fn checked(self, count: usize, is_output: bool) -> Result<Raw<T>> {
        if !self.is_plainly_valid(count, is_output) {
            if count == 0 {
                return Ok(Raw::empty());
            }
            // A copy made piece by piece lets the usual path keep its pointers in registers.
            let mut pointers = T::repeat(core::ptr::null_mut());
            for c in 0..T::COUNT {
                pointers[c] = self.pointers[c];
            }
            Self { pointers, ..self }.check_view(count, is_output)?;
        }
        Ok(Raw::new(self.pointers, self.spacing, count))
    }

    /// Checks all that an input needs, and gives the footprint of one row.
    #[inline(always)]
    fn check(&self, count: usize, rows: usize, outer_stride: usize) -> Result<Footprint> {
        let (mut null, mut low_bits, mut highest) = (false, self.spacing.stride | outer_stride, 0);
        for c in 0..T::COUNT {
            null |= self.pointers[c].is_null();
            low_bits |= self.pointers[c].addr();
            highest = highest.max(self.pointers[c].addr());
        }
        ErrorKind::NullPointer.unless(!null)?;
        ErrorKind::ZeroLanes.unless(self.spacing.lanes != 0)?;
        let align = if self.spacing.double { align_of::<f64>() } else { align_of::<f32>() };
        ErrorKind::Misaligned.unless(low_bits & (align - 1) == 0)?;
        // No array is this long, and the largest count has a meaning of its own.
        within_address_space(Some(count | rows))?;
        let footprint = Footprint::new(self.spacing, count)?;
        let last_row = (rows - 1).checked_mul(outer_stride);
        let extent =
            within_address_space(last_row.and_then(|at| at.checked_add(footprint.extent)))?;
        ErrorKind::SizeOverflow.unless(highest.checked_add(extent).is_some())?;
        Ok(footprint)
    }

    #[inline(always)]
    fn row_overlaps(&self, footprint: Footprint) -> bool {
        let overlaps = footprint.overlaps_itself();
        if overlaps || T::COUNT == 1 {
            return overlaps;
        }
        // The usual struct: ascending components that all fit within one stride.
        let mut ascending = true;
        for c in 1..T::COUNT {
            ascending &= self.pointers[c - 1].addr() + footprint.run <= self.pointers[c].addr();
        }
        let span = self.pointers[T::COUNT - 1].addr().wrapping_sub(self.pointers[0].addr());
        if ascending && span + footprint.run <= footprint.stride {
            return false;
        }
        any_two_meet(self.pointers.as_ref(), footprint)
    }

    /// Whether any row meets a later one.
    fn rows_overlap(&self, footprint: Footprint, rows: usize, outer_stride: usize) -> bool {
        if rows == 1 || outer_stride == 0 {
            return rows > 1;
        }
        let addresses = || self.pointers.as_ref().iter().map(|pointer| pointer.addr());
        let span = addresses().max().unwrap_or(0) - addresses().min().unwrap_or(0);
        if span + footprint.extent <= outer_stride {
            return false;
        }
        addresses().any(|early| {
            addresses().any(|late| {
                // Only these row distances bring `late` within reach of `early`.
                let nearest =
                    early.saturating_sub(late).saturating_sub(footprint.extent) / outer_stride;
                let furthest = (early + footprint.extent).saturating_sub(late) / outer_stride;
                (nearest.max(1)..=furthest.min(rows - 1)).any(|apart| {
                    footprint.meets_copy_at(early.abs_diff(late + apart * outer_stride))
                })
            })
        })
    }

    /// # Safety
    /// If the checks pass, `count` elements are readable for `'a`.
    #[inline(always)]
    pub unsafe fn view<'a>(self, count: usize) -> Result<View<'a, T>> {
        let raw = self.checked(count, false)?;
        // SAFETY: the caller vouches for the memory, and the alignment was checked.
        Ok(unsafe { View::from_raw(raw) })
    }

    /// # Safety
    /// If the checks pass, `count` elements are readable and writable for `'a`.
    #[inline(always)]
    pub unsafe fn view_mut<'a>(self, count: usize) -> Result<ViewMut<'a, T>> {
        let raw = self.checked(count, true)?;
        // SAFETY: the caller vouches for the memory; alignment and overlap were checked.
        Ok(unsafe { ViewMut::from_raw(raw) })
    }

    /// # Safety
    /// If the checks pass, `rows` rows of `columns` elements are readable for `'a`.
    pub unsafe fn grid<'a>(
        self,
        rows: usize,
        columns: usize,
        outer_stride: usize,
    ) -> Result<Grid<'a, T>> {
        if rows != 0 && columns != 0 {
            self.check(columns, rows, outer_stride)?;
        }
        let raw = self.row_of_grid(rows, columns)?;
        // SAFETY: the caller vouches for the memory, and the alignment was checked.
        Ok(unsafe { Grid::from_raw(raw, rows, outer_stride) })
    }

    /// # Safety
    /// If the checks pass, `rows` rows of `columns` elements are readable and writable for `'a`.
    pub unsafe fn grid_mut<'a>(
        self,
        rows: usize,
        columns: usize,
        outer_stride: usize,
    ) -> Result<GridMut<'a, T>> {
        if rows != 0 && columns != 0 {
            let footprint = self.check(columns, rows, outer_stride)?;
            let overlaps = if self.spacing.lanes == 1 && outer_stride < self.spacing.stride {
                // Interleaved rows are quicker to check as columns.
                let stride = self.spacing.stride;
                let column =
                    Footprint::new(Spacing { stride: outer_stride, ..self.spacing }, rows)?;
                self.row_overlaps(column) || self.rows_overlap(column, columns, stride)
            } else {
                self.row_overlaps(footprint) || self.rows_overlap(footprint, rows, outer_stride)
            };
            ErrorKind::OverlappingOutput.unless(!overlaps)?;
        }
        let raw = self.row_of_grid(rows, columns)?;
        // SAFETY: the caller vouches for the memory; alignment and overlap were checked.
        Ok(unsafe { GridMut::from_raw(raw, rows, outer_stride) })
    }

    /// An empty grid keeps its shape, but nothing of its unchecked description.
    fn row_of_grid(self, rows: usize, columns: usize) -> Result<Raw<T>> {
        ErrorKind::SizeOverflow.unless(rows.max(columns) <= isize::MAX as usize)?;
        Ok(if rows == 0 || columns == 0 {
            Raw { len: columns, ..Raw::empty() }
        } else {
            Raw::new(self.pointers, self.spacing, columns)
        })
    }
}
