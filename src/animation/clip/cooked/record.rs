//! What a stream says once about each group of eight joints. All that moves is in rows of eight
//! integers: some for the group's vectors, and then three for its rotations.

use super::reader::{ByteReader, StoredBlock, block};
use crate::simd::BLOCK;
use bytemuck::{Pod, Zeroable};

/// How a group stores its rotations: as constants, or with knots of two or of four bytes a lane.
pub const STILL: u8 = 0;
pub const SHORT_KNOTS: u8 = 2;
pub const LONG_KNOTS: u8 = 4;

/// The floats that a group has for its translations, or for its scales.
pub const VECTOR_FLOATS: usize = 3 * BLOCK;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Head {
    pub kind: u8,
    pub vector_rows: u8,
    /// The centre and the step of each stereographic coordinate in turn, or else the four
    /// components of constants.
    pub rotations: [StoredBlock; 6],
    pub translations: [StoredBlock; 3],
}

/// A row of components of translations, or of scales.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct VectorRow {
    pub of_scales: u8,
    /// How many are used. Each has four bytes in a knot.
    pub lanes: u8,
    /// Which of the [`VECTOR_FLOATS`] each is.
    pub targets: [u8; BLOCK],
    pub centres: StoredBlock,
    pub steps: StoredBlock,
}

pub struct GroupRecord<'a> {
    pub head: &'a Head,
    pub scales: Option<&'a [StoredBlock; 3]>,
    pub vector_rows: &'a [VectorRow],
}

impl<'a> GroupRecord<'a> {
    #[inline(always)]
    pub fn read(reader: &mut ByteReader<'a>, scaled: bool) -> Option<Self> {
        let head: &Head = reader.plain()?;
        let scales = if scaled { Some(reader.plain()?) } else { None };
        if head.vector_rows == 0 {
            return Some(Self { head, scales, vector_rows: &[] });
        }
        let rows = reader.bytes(usize::from(head.vector_rows) * size_of::<VectorRow>())?;
        Some(Self { head, scales, vector_rows: bytemuck::try_cast_slice(rows).ok()? })
    }

    pub fn is_sound(&self) -> bool {
        let finite = |blocks: &[StoredBlock]| {
            blocks.iter().all(|stored| block(stored).0.iter().all(|float| float.is_finite()))
        };
        let sound = |row: &VectorRow| {
            row.of_scales <= self.scales.is_some().into()
                && (1..=BLOCK).contains(&row.lanes.into())
                && row.targets.iter().all(|&target| usize::from(target) < VECTOR_FLOATS)
                && finite(&[row.centres, row.steps])
        };
        [STILL, SHORT_KNOTS, LONG_KNOTS].contains(&self.head.kind)
            && finite(&self.head.rotations)
            && finite(&self.head.translations)
            && self.scales.is_none_or(|scales| finite(scales))
            && self.vector_rows.iter().all(sound)
    }

    pub fn rows(&self) -> usize {
        self.vector_rows.len() + if self.head.kind == STILL { 0 } else { 3 }
    }

    /// The bytes that the group has in each knot.
    pub fn knot_len(&self) -> usize {
        let lanes: usize = self.vector_rows.iter().map(|row| usize::from(row.lanes)).sum();
        4 * lanes + 3 * BLOCK * usize::from(self.head.kind)
    }
}
