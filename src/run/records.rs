//! Structs whose fields are adjacent floats, which are transposed four floats at a time.

use super::operand::Operand;
use super::rounds::MAX_COMPONENTS;
use crate::simd::{BLOCK, Isa, Quad, Shuffles, dispatch_moves, each, lane_starts, prefetch};
use crate::view::{Block, FLOAT, Form, PosesMut};

/// An element whose components fill adjacent floats, in any order.
pub(super) struct Record {
    pub start: *mut u8,
    /// The component in each float.
    pub holds: [u8; MAX_COMPONENTS],
}

impl Record {
    #[inline(always)]
    pub fn of(&Operand { pointers, layout, .. }: &Operand<'_>) -> Option<Self> {
        match layout.form {
            Form::Packed | Form::Records => {
                Some(Self { start: pointers[0], holds: each!(MAX_COMPONENTS, |c| c as u8) })
            }
            _ if layout.spacing.lanes == 1 && pointers.len() > 1 => {
                Self::find(pointers, layout.spacing.size())
            }
            _ => None,
        }
    }

    /// From where each component is, and the bytes that it takes.
    #[inline(always)]
    fn find(pointers: &[*mut u8], size: usize) -> Option<Self> {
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

/// Poses in an engine's own struct, where rotation, translation and any scale make one record.
/// Writing that whole takes half the stores of writing its fields.
pub struct TransformRecords<'a> {
    poses: &'a PosesMut<'a>,
    record: Record,
}

impl<'a> TransformRecords<'a> {
    #[inline]
    pub fn of(poses: &'a PosesMut<'a>) -> Option<Self> {
        let (rotations, translations) = (&poses.rotations.0, &poses.translations.0);
        let scales = poses.scales.as_ref().map_or(translations, |scales| &scales.0);
        let (spacing, shape) = (rotations.first_row.layout.spacing, rotations.shape());
        let mut alike = spacing.lanes == 1 && !spacing.double;
        for vectors in [translations, scales] {
            alike &= vectors.first_row.layout.spacing == spacing
                && (vectors.shape(), vectors.outer_stride) == (shape, rotations.outer_stride);
        }
        let ([a, b, c, d], [e, f, g], [h, i, j]) = (
            rotations.first_row.pointers,
            translations.first_row.pointers,
            scales.first_row.pointers,
        );
        let pointers = alike.then_some([a, b, c, d, e, f, g, h, i, j])?;
        let record = Record::find(&pointers[..Self::floats(poses)], FLOAT)?;
        Some(Self { poses, record })
    }

    #[inline(always)]
    fn floats(poses: &PosesMut<'_>) -> usize {
        if poses.scales.is_some() { 10 } else { 7 }
    }

    /// Writes up to `count` joints of a row, if it exists. `pose` has the groups of rotations, then
    /// those of translations, then those of scales.
    #[inline]
    pub fn store(&self, isa: Isa, row: usize, count: usize, pose: &[Block]) {
        dispatch_moves!(isa, L => self.store_with::<L>(row, count, pose))
    }

    #[inline(always)]
    fn store_with<L: Shuffles>(&self, row: usize, count: usize, pose: &[Block]) {
        let (grid, floats, groups) =
            (&self.poses.rotations.0, Self::floats(self.poses), pose.len() / 10);
        let (stride, (rows, columns)) = (grid.first_row.layout.spacing.stride, grid.shape());
        let count = if row < rows { count.min(columns).min(groups * BLOCK) } else { 0 };
        let start = self.record.start.wrapping_add(row.wrapping_mul(grid.outer_stride));
        let mut ahead = if row + 1 < rows { start.wrapping_add(grid.outer_stride) } else { start };
        for window in 0..floats.div_ceil(4) {
            let skip = (4 * window).min(floats - 4);
            let holds = each!(4, |i| usize::from(self.record.holds[(skip + i) % MAX_COMPONENTS]));
            let steps = each!(4, |i| if holds[i] < 4 { 4 } else { 3 });
            let mut blocks = each!(4, |i| match holds[i] {
                c @ 0..4 => c,
                c @ 4..7 => 4 * groups + c - 4,
                c => 7 * groups + c - 7,
            });
            let (mut memory, mut left) = (start.wrapping_add(skip * FLOAT), count);
            let pose = pose.as_ptr().cast_mut();
            while left >= BLOCK {
                // Two lines a step cover the next row while this one is written.
                prefetch(ahead);
                prefetch(ahead.wrapping_add(64));
                ahead = ahead.wrapping_add(128);
                // SAFETY: the row has eight more records, and the pose their group, which is read.
                unsafe { transpose::<L, 4, false, true>(memory, stride, BLOCK - 1, pose, blocks) };
                (memory, left) = (memory.wrapping_add(BLOCK * stride), left - BLOCK);
                blocks = each!(4, |i| blocks[i] + steps[i]);
            }
            if left > 0 {
                // SAFETY: as above, for the last records.
                unsafe { transpose::<L, 4, false, true>(memory, stride, left - 1, pose, blocks) };
            }
        }
    }
}

/// Moves `N` floats of records 0 to `last`, which are `stride` apart, to those blocks of `group`, or
/// from them if `OUT`.
///
/// # Safety
/// Those floats and blocks can be read, and the ones moved to can be written.
#[inline(always)]
pub(super) unsafe fn transpose<L: Shuffles, const N: usize, const DOUBLE: bool, const OUT: bool>(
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
        // SAFETY: the caller vouches for those floats and slots.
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
