//! Structs whose fields are adjacent floats, which are transposed four floats at a time.

use super::operand::{MAX_COMPONENTS, Operand};
use crate::simd::{BLOCK, Quad, Shuffles, each, lane_starts};
use crate::view::{Block, FLOAT, Form};

/// An element whose components fill adjacent floats, in any order.
pub struct Record {
    pub start: *mut u8,
    /// The component in each float.
    pub holds: [u8; MAX_COMPONENTS],
}

impl Record {
    #[inline(always)]
    pub fn of(&Operand { pointers, layout, .. }: &Operand<'_>) -> Option<Self> {
        match layout.form {
            Form::Packed | Form::Records | Form::DoubleRecords => {
                Some(Self { start: pointers[0], holds: each!(MAX_COMPONENTS, |c| c as u8) })
            }
            _ if layout.spacing.lanes == 1
                && pointers.len() > 1
                && layout.spacing.stride >= pointers.len() * layout.spacing.size() =>
            {
                Self::find(pointers, layout.spacing.size())
            }
            _ => None,
        }
    }

    /// Works the record out from the address of each component and its size in bytes. It is `None`
    /// if the components leave a gap.
    #[inline(always)]
    pub fn find(pointers: &[*mut u8], size: usize) -> Option<Self> {
        let mut start = pointers[0];
        for &pointer in pointers {
            start = start.min(pointer);
        }
        let (mut holds, mut filled) = ([0; MAX_COMPONENTS], 0u32);
        for (component, pointer) in pointers.iter().enumerate() {
            // On 32-bit x86, doubles may have a gap of four bytes between them.
            let distance = pointer.addr() - start.addr();
            let slot = (distance & (size - 1) == 0).then_some(distance >> size.ilog2())?;
            *holds.get_mut(slot)? = component as u8;
            filled |= 1 << slot;
        }
        (filled == (1 << pointers.len()) - 1).then_some(Self { start, holds })
    }
}

/// Moves `N` floats of records 0 to `last`, which are `stride` apart, to those blocks of `group`, or
/// from them if `OUT`.
///
/// # Safety
/// `last` is below 8. The `N` numbers of each record and the `N` blocks are readable, and the side
/// that is moved to is writable.
#[inline(always)]
pub unsafe fn transpose<L: Shuffles, const N: usize, const DOUBLE: bool, const OUT: bool>(
    memory: *mut u8,
    stride: usize,
    last: usize,
    group: *mut Block,
    blocks: [usize; N],
) {
    debug_assert!(last < BLOCK);
    let is_packed = N == 3 && !DOUBLE && stride == 3 * FLOAT && last == BLOCK - 1;
    // Going down, each true element is written after the padding that shares its record.
    for start in lane_starts::<L>(BLOCK).rev() {
        let record = move |lane: usize| memory.wrapping_add((start + lane).min(last) * stride);
        let slots =
            each!(4, |i| group.wrapping_add(blocks[i % N]).cast::<f32>().wrapping_add(start));
        // SAFETY: no record after `last` is touched, and the caller guarantees those and the blocks.
        unsafe {
            if OUT {
                let columns = each!(4, |i| L::read(slots[i]));
                if is_packed {
                    L::write_packed_triples([columns[0], columns[1], columns[2]], record(0).cast());
                } else {
                    L::to_rows(
                        columns,
                        #[inline(always)]
                        |lane, row| write_row::<N, DOUBLE>(record(lane), row),
                    );
                }
            } else {
                let columns = if is_packed {
                    let [x, y, z] = L::read_packed_triples(record(0).cast());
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

/// # Safety
/// `N` floats, or doubles, are readable.
#[inline(always)]
unsafe fn read_row<const N: usize, const DOUBLE: bool>(from: *const u8) -> Quad {
    let mut row = [0.0; 4];
    for i in 0..N {
        // SAFETY: `i` is below `N`, and the caller guarantees that many numbers.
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
    // SAFETY: the caller guarantees `N` writable numbers of the type that `DOUBLE` selects.
    unsafe {
        if DOUBLE {
            to.cast::<[f64; N]>().write(each!(N, |i| row[i].into()))
        } else {
            to.cast::<[f32; N]>().write(each!(N, |i| row[i]))
        }
    }
}
