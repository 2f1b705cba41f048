//! The record that a stream has for each group of eight joints: its constants, and how to decode
//! what moves.
//!
//! Everything that moves is stored in rows of eight integers. A group has some rows for its
//! translations and scales, and then three rows for its rotations, unless those are constant.

use super::reader::{ByteReader, StoredBlock, block};
use crate::simd::BLOCK;
use bytemuck::{Pod, Zeroable};

/// The kinds of group: its rotations are constant, or their knots have two bytes a lane, or four.
pub const STILL: u8 = 0;
pub const SHORT_KNOTS: u8 = 2;
pub const LONG_KNOTS: u8 = 4;

/// The number of floats that a group has for its translations, or for its scales.
pub const VECTOR_FLOATS: usize = 3 * BLOCK;

/// The part that every record has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Head {
    pub kind: u8,
    pub vector_rows: u8,
    /// If the rotations move, the centre and the step of each stereographic coordinate in turn. If
    /// they are constant, their four components.
    pub rotations: [StoredBlock; 6],
    pub translations: [StoredBlock; 3],
}

/// What follows the head in a stream that has scales.
pub type StoredScales = [StoredBlock; 3];

/// A row of components of translations, or of scales.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct VectorRow {
    pub of_scales: u8,
    /// The number of lanes that are used. Each takes four bytes in a knot.
    pub lanes: u8,
    /// For each lane, which of the group's [`VECTOR_FLOATS`] it gives.
    pub targets: [u8; BLOCK],
    pub centres: StoredBlock,
    pub steps: StoredBlock,
}

pub struct GroupRecord<'a> {
    pub head: &'a Head,
    pub scales: Option<&'a StoredScales>,
    pub vector_rows: &'a [VectorRow],
}

impl<'a> GroupRecord<'a> {
    #[inline(always)]
    pub fn read(reader: &mut ByteReader<'a>, scaled: bool) -> Option<Self> {
        let head: &Head = reader.plain()?;
        let scales = if scaled { Some(reader.plain()?) } else { None };
        let rows = reader.bytes(usize::from(head.vector_rows) * size_of::<VectorRow>())?;
        Some(Self { head, scales, vector_rows: bytemuck::try_cast_slice(rows).ok()? })
    }

    pub fn is_valid(&self) -> bool {
        let finite = |blocks: &[StoredBlock]| {
            blocks.iter().all(|stored| block(stored).0.iter().all(|float| float.is_finite()))
        };
        let row_is_valid = |row: &VectorRow| {
            row.of_scales <= self.scales.is_some().into()
                && (1..=BLOCK).contains(&row.lanes.into())
                && row.targets.iter().all(|&target| usize::from(target) < VECTOR_FLOATS)
                && finite(&[row.centres, row.steps])
        };
        [STILL, SHORT_KNOTS, LONG_KNOTS].contains(&self.head.kind)
            && finite(&self.head.rotations)
            && finite(&self.head.translations)
            && self.scales.is_none_or(|scales| finite(scales))
            && self.vector_rows.iter().all(row_is_valid)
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
