//! The input and output poses of mirroring and retargeting, which work a few rows at a time.

use crate::animation::pose::{PoseBlocksMut, Scratch, block_count};
use crate::animation::run::rows::{CHUNK, Reader, Writer};
use crate::animation::view::{Poses, PosesMut};
use crate::simd::{Flat, Isa};
use crate::{Quat, Result, Vec3};

/// The three channels of the poses that a call reads.
pub struct Sources<'a> {
    pub rotations: Reader<'a, Quat>,
    pub translations: Reader<'a, Vec3>,
    pub scales: Reader<'a, Vec3>,
}

/// The three channels of the poses that a call writes.
pub struct Targets<'a> {
    rows: usize,
    /// How many rows are done together. It is 1 if any channel goes through a copy.
    chunk: usize,
    pub rotations: Writer<'a, Quat>,
    pub translations: Writer<'a, Vec3>,
    pub scales: Writer<'a, Vec3>,
}

impl Targets<'_> {
    /// The number of rows in the chunk that starts at `first`, which is 0 after the last row.
    #[inline(always)]
    pub fn chunk_at(&self, first: usize) -> usize {
        self.chunk.min(self.rows - first)
    }

    /// Copies out any channel of `row` that was written to scratch memory.
    #[inline(always)]
    pub fn finish(&mut self, isa: Isa, row: usize) {
        self.rotations.finish(isa, row);
        self.translations.finish(isa, row);
        self.scales.finish(isa, row);
    }
}

/// Checks the output and the input poses, each against its number of joints, and prepares to write
/// and read them.
#[inline(always)]
pub fn open<'a>(
    isa: Isa,
    (out, joints): (&'a PosesMut<'a>, usize),
    (poses, source_joints): (&'a Poses<'a>, usize),
    scratch: &'a mut [u8],
) -> Result<(Targets<'a>, Sources<'a>)> {
    let rows = out.checked_rows(joints)?;
    poses.expect_shape(rows, source_joints)?;
    let mut scratch = Scratch::new(scratch, joints.max(source_joints), 0)?;
    let to = PoseBlocksMut::new(scratch.take(block_count(joints))?);
    let from = PoseBlocksMut::new(scratch.take(block_count(source_joints))?);
    let mut targets = Targets {
        rows,
        chunk: CHUNK,
        rotations: Writer::new(Some(&out.rotations), to.rotations.flat_mut()),
        translations: Writer::new(Some(&out.translations), to.translations.flat_mut()),
        scales: Writer::new(out.scales.as_ref(), to.scales.flat_mut()),
    };
    let sources = Sources {
        rotations: Reader::new(isa, &poses.rotations, out, from.rotations.flat_mut()),
        translations: Reader::new(isa, &poses.translations, out, from.translations.flat_mut()),
        scales: Reader::new(isa, &poses.scales, out, from.scales.flat_mut()),
    };
    let Sources { rotations, translations, scales } = &sources;
    let reads_copies = rotations.is_copied() || translations.is_copied() || scales.is_copied();
    let Targets { rotations, translations, scales, .. } = &targets;
    if reads_copies || rotations.is_copied() || translations.is_copied() || scales.is_copied() {
        targets.chunk = 1;
    }
    Ok((targets, sources))
}
