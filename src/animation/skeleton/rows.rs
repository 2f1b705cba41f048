//! The input and output poses of mirroring and retargeting, which work a few rows at a time.

use crate::animation::pose::{PoseBlocksMut, Scratch, block_count};
use crate::animation::run::rows::{CHUNK, ChannelReader, ChannelWriter, Rows};
use crate::animation::view::{Poses, PosesMut};
use crate::simd::{Flat, Isa};
use crate::{Quat, Result, Vec3};

/// The rotations, translations and scales of some rows, which can be written if `OUT`.
pub type Channels<'a, const OUT: bool> =
    (Rows<'a, Quat, OUT>, Rows<'a, Vec3, OUT>, Rows<'a, Vec3, OUT>);

/// The three channels of the poses that a call reads.
pub struct InputRows<'a> {
    rotations: ChannelReader<'a, Quat>,
    translations: ChannelReader<'a, Vec3>,
    scales: ChannelReader<'a, Vec3>,
}

impl InputRows<'_> {
    /// The chunk of rows that starts at `first`.
    #[inline(always)]
    pub fn rows_from(&mut self, isa: Isa, first: usize) -> Channels<'_, false> {
        let Self { rotations, translations, scales } = self;
        (
            rotations.rows_from(isa, first),
            translations.rows_from(isa, first),
            scales.rows_from(isa, first),
        )
    }
}

/// The three channels of the poses that a call writes.
pub struct OutputRows<'a> {
    rows: usize,
    /// How many rows are done together. It is 1 if any channel goes through a copy.
    chunk: usize,
    rotations: ChannelWriter<'a, Quat>,
    translations: ChannelWriter<'a, Vec3>,
    scales: ChannelWriter<'a, Vec3>,
}

impl OutputRows<'_> {
    /// The number of rows in the chunk that starts at `first`, which is 0 after the last row.
    #[inline(always)]
    pub fn chunk_at(&self, first: usize) -> usize {
        self.chunk.min(self.rows - first)
    }

    /// The chunk of rows that starts at `first`.
    #[inline(always)]
    pub fn rows_from(&self, first: usize) -> Channels<'_, true> {
        let Self { rotations, translations, scales, .. } = self;
        (rotations.rows_from(first), translations.rows_from(first), scales.rows_from(first))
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
pub fn checked_rows<'a>(
    isa: Isa,
    (out, joints): (&'a PosesMut<'a>, usize),
    (poses, source_joints): (&'a Poses<'a>, usize),
    scratch: &'a mut [u8],
) -> Result<(OutputRows<'a>, InputRows<'a>)> {
    let rows = out.checked_rows(joints)?;
    poses.expect_shape(rows, source_joints)?;
    let mut scratch = Scratch::new(scratch, joints.max(source_joints), 0)?;
    let to = PoseBlocksMut::new(scratch.take(block_count(joints))?);
    let from = PoseBlocksMut::new(scratch.take(block_count(source_joints))?);
    let mut targets = OutputRows {
        rows,
        chunk: CHUNK,
        rotations: ChannelWriter::new(Some(&out.rotations), to.rotations.flat_mut()),
        translations: ChannelWriter::new(Some(&out.translations), to.translations.flat_mut()),
        scales: ChannelWriter::new(out.scales.as_ref(), to.scales.flat_mut()),
    };
    let sources = InputRows {
        rotations: ChannelReader::new(isa, &poses.rotations, out, from.rotations.flat_mut()),
        translations: ChannelReader::new(
            isa,
            &poses.translations,
            out,
            from.translations.flat_mut(),
        ),
        scales: ChannelReader::new(isa, &poses.scales, out, from.scales.flat_mut()),
    };
    let InputRows { rotations, translations, scales } = &sources;
    let reads_copies = rotations.is_copied() || translations.is_copied() || scales.is_copied();
    let OutputRows { rotations, translations, scales, .. } = &targets;
    if reads_copies || rotations.is_copied() || translations.is_copied() || scales.is_copied() {
        targets.chunk = 1;
    }
    Ok((targets, sources))
}
