//! Whether the pointers and numbers of a view describe memory that a call can use.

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

/// How many elements a description is for. A view is a grid of one row.
#[derive(Clone, Copy)]
pub struct Extent {
    pub rows: usize,
    pub columns: usize,
    pub outer_stride: usize,
}

/// Every check, for a grid that is not empty.
pub fn check(
    pointers: &[*mut u8],
    spacing: Spacing,
    extent: Extent,
    is_output: bool,
) -> Result<()> {
    let Extent { rows, columns, outer_stride } = extent;
    let addresses = || pointers.iter().map(|pointer| pointer.addr());
    ErrorKind::NullPointer.unless(addresses().all(|address| address != 0))?;
    ErrorKind::ZeroLanes.unless(spacing.lanes != 0)?;
    let align = if spacing.double { align_of::<f64>() } else { align_of::<f32>() };
    let low_bits = addresses().fold(spacing.stride | outer_stride, |bits, address| bits | address);
    ErrorKind::Misaligned.unless(low_bits & (align - 1) == 0)?;
    // No array is this long, and the largest count has a meaning of its own.
    within_address_space(Some(columns | rows))?;
    let row = Footprint::new(spacing, columns)?;
    let last_row = (rows - 1).checked_mul(outer_stride);
    let bytes = within_address_space(last_row.and_then(|at| at.checked_add(row.extent)))?;
    ErrorKind::SizeOverflow
        .unless(addresses().all(|address| address.checked_add(bytes).is_some()))?;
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

/// The form of a usual view of `f32`s and of modest size, which passes every check. Short calls
/// feel the full checks, and this takes a few instructions.
#[inline(always)]
pub fn usual_form(
    pointers: &[*mut u8],
    stride: usize,
    lanes: usize,
    extent: Extent,
    is_output: bool,
) -> Option<Form> {
    const MODEST: usize = 1 << (usize::BITS / 2 - 2);
    let (Extent { rows, columns, outer_stride }, count) = (extent, pointers.len());
    let sizes = columns.wrapping_sub(1) | rows.wrapping_sub(1) | stride | outer_stride;
    // Subtracting makes null huge and keeps the alignment.
    let bits = pointers[0].addr().wrapping_sub(FLOAT) | stride | outer_stride;
    let mut faults = sizes & !(MODEST - 1) | bits & (1 << (usize::BITS - 1) | (FLOAT - 1));
    let run = lanes.wrapping_mul(FLOAT);
    for c in 1..count {
        faults |= pointers[c].addr() ^ pointers[0].addr().wrapping_add(run.wrapping_mul(c));
    }
    if faults != 0 {
        return None;
    }
    let (form, blocks) = match lanes {
        1 if stride == count * FLOAT => {
            (if count == 1 { Form::Numbers } else { Form::Packed }, columns)
        }
        1 if stride > count * FLOAT => {
            (if count == 1 { Form::Other } else { Form::Records }, columns)
        }
        1 if stride == 0 && !is_output => (Form::Shared, 0),
        BLOCK if stride >= count * BLOCK * FLOAT && count > 1 => {
            (Form::Blocks, columns.div_ceil(BLOCK))
        }
        _ => return None,
    };
    (!is_output || rows == 1 || outer_stride >= blocks * stride).then_some(form)
}
