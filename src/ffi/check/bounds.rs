//! Whether the pointers and numbers of a view describe memory that a call can use.
//!
//! There are two levels. The quick tests recognise the common layouts of floats, at sizes too small
//! to overflow, in a few instructions; they never accept a view that the full check would refuse.
//! Any other view goes to [`check`], which accepts every valid layout and names the fault otherwise.

use crate::simd::BLOCK;
use crate::view::{FLOAT, Footprint, Form, Spacing, within_address_space};
use crate::{ErrorKind, Result};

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

/// The rows and columns that a C view must cover. A view is a grid of one row.
#[derive(Clone, Copy)]
pub struct Extent {
    pub rows: usize,
    pub columns: usize,
    pub outer_stride: usize,
}

/// The full check of a grid that is not empty: null pointers, alignment, overflow and, for an output,
/// elements that overlap each other. There is a pointer for each component.
#[inline(always)]
pub fn check(
    pointers: &[*mut u8],
    spacing: Spacing,
    extent: Extent,
    is_output: bool,
) -> Result<()> {
    let Extent { rows, columns, outer_stride } = extent;
    let (mut lowest, mut highest, mut low_bits) = (usize::MAX, 0, spacing.stride | outer_stride);
    for address in pointers.iter().map(|pointer| pointer.addr()) {
        (lowest, highest, low_bits) =
            (lowest.min(address), highest.max(address), low_bits | address);
    }
    ErrorKind::NullPointer.unless(lowest != 0)?;
    ErrorKind::ZeroLanes.unless(spacing.lanes != 0)?;
    let align = if spacing.double { align_of::<f64>() } else { align_of::<f32>() };
    ErrorKind::Misaligned.unless(low_bits & (align - 1) == 0)?;
    // No array has more than `isize::MAX` elements, and a length of `usize::MAX` marks a view that
    // shares one value among any number of elements.
    within_address_space(Some(columns | rows))?;
    let row = Footprint::new(spacing, columns)?;
    let last_row = (rows - 1).checked_mul(outer_stride);
    let bytes = within_address_space(last_row.and_then(|at| at.checked_add(row.extent)))?;
    ErrorKind::SizeOverflow.unless(highest.checked_add(bytes).is_some())?;
    if !is_output {
        return Ok(());
    }
    // Interleaved rows are quicker to check as columns.
    let (line, lines, apart) = if rows > 1 && spacing.lanes == 1 && outer_stride < spacing.stride {
        (
            Footprint::new(Spacing { stride: outer_stride, ..spacing }, rows)?,
            columns,
            spacing.stride,
        )
    } else {
        (row, rows, outer_stride)
    };
    ErrorKind::OverlappingOutput
        .unless(!line.overlaps(pointers) && !line.rows_overlap(pointers, lines, apart))
}

/// Whether `first` is not null, it and the strides are aligned for floats, and the counts and strides
/// are "modest": so small that no address computed from them can overflow.
#[inline(always)]
pub fn is_modest(
    first: *mut u8,
    stride: usize,
    Extent { rows, columns, outer_stride }: Extent,
) -> bool {
    const MODEST: usize = 1 << (usize::BITS / 2 - 2);
    let sizes = columns.wrapping_sub(1) | rows.wrapping_sub(1) | stride | outer_stride;
    // Subtracting one float sets the top bit of a null pointer, and keeps the alignment bits.
    let bits = first.addr().wrapping_sub(FLOAT) | stride | outer_stride;
    sizes & !(MODEST - 1) | bits & (1 << (usize::BITS - 1) | (FLOAT - 1)) == 0
}

/// The quick test of a view of `f32`s: its form if it has a common layout and a modest size, and
/// `None` if it needs the full check, which would be much of the time of a short call.
#[inline(always)]
pub fn usual_form(
    pointers: &[*mut u8],
    stride: usize,
    lanes: usize,
    extent: Extent,
    is_output: bool,
) -> Option<Form> {
    let (Extent { rows, columns, outer_stride }, count) = (extent, pointers.len());
    let (run, mut out_of_order) = (lanes.wrapping_mul(FLOAT), 0);
    for c in 1..count {
        out_of_order |= pointers[c].addr() ^ pointers[0].addr().wrapping_add(run.wrapping_mul(c));
    }
    if !is_modest(pointers[0], stride, extent) {
        return None;
    }
    if out_of_order != 0 {
        let is_arrays = (stride, lanes, rows) == (FLOAT, 1, 1);
        return (is_arrays && are_arrays(pointers, extent, is_output)).then_some(Form::Arrays);
    }
    let (form, blocks) = match lanes {
        BLOCK if stride >= count * BLOCK * FLOAT && count > 1 => {
            (Form::Blocks, columns.div_ceil(BLOCK))
        }
        1 if stride == count * FLOAT => {
            (if count == 1 { Form::Numbers } else { Form::Packed }, columns)
        }
        1 if stride > count * FLOAT => {
            (if count == 1 { Form::SpacedNumbers } else { Form::Records }, columns)
        }
        1 if stride == 0 && !is_output => (Form::Shared, 0),
        _ => return None,
    };
    (!is_output || rows == 1 || outer_stride >= blocks * stride).then_some(form)
}

/// Whether each pointer starts a modest array of floats, which for an output overlaps no other.
#[inline(always)]
pub fn are_arrays(pointers: &[*mut u8], extent: Extent, is_output: bool) -> bool {
    let mut holds = true;
    for c in 1..pointers.len() {
        holds &= is_modest(pointers[c], FLOAT, extent);
        for other in &pointers[..if is_output { c } else { 0 }] {
            holds &= pointers[c].addr().abs_diff(other.addr()) >= extent.columns * FLOAT;
        }
    }
    holds
}
