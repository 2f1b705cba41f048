//! Writes the file of a cooked clip, and writes it again with other curves or markers.

use super::container::{PREFIX, read_sections};
use super::file::{self, CLIP_FILE, HEADER};
use super::reader::ByteReader;
use super::sections::Sections;
use crate::animation::clip::Clip;
use crate::animation::clip::storage::length::Length;
use crate::track::Span;
use crate::types::{sort_by, try_extend};
use crate::{Ends, ErrorKind, Result};
use alloc::vec::Vec;

/// Bytes that are being written, in little-endian order. Running out of memory is an error.
#[derive(Default)]
pub struct ByteWriter(pub Vec<u8>);

impl ByteWriter {
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        try_extend(&mut self.0, bytes.iter().copied())
    }

    /// Writes a count as a `u32`.
    pub fn put_count(&mut self, count: usize) -> Result<()> {
        self.put(&u32::try_from(count).map_err(|_| ErrorKind::TooLarge)?.to_le_bytes())
    }

    pub fn put_doubles(&mut self, doubles: &[f64]) -> Result<()> {
        doubles.iter().try_for_each(|double| self.put(&double.to_le_bytes()))
    }

    #[cfg(feature = "cook")]
    pub fn put_floats(&mut self, floats: &[f32]) -> Result<()> {
        floats.iter().try_for_each(|float| self.put(&float.to_le_bytes()))
    }
}

/// Writes a whole file, with its checksum. `span` is that of the joints, and this fills in its
/// section. `unknown` has any sections of a later library. Empty sections are left out.
pub fn write_file(
    joints: usize,
    (span, length): (&Span, &Length),
    sections: Sections<&[u8]>,
    unknown: &[(u32, &[u8])],
) -> Result<Vec<u8>> {
    let joint_span = [span.start, span.end].map(f64::to_le_bytes);
    let joint_span = length.longer.map_or(&[][..], |_| joint_span.as_flattened());
    let (mut known, mut all) = (Sections { joint_span, ..sections }, Vec::new());
    try_extend(&mut all, known.tagged().into_iter().map(|(tag, section)| (tag, *section)))?;
    try_extend(&mut all, unknown.iter().copied())?;
    all.retain(|(_, section)| !section.is_empty());
    sort_by(&mut all, |a, b| a.0.cmp(&b.0))?;

    let (mut out, whole) = (ByteWriter::default(), length.longer.as_ref().unwrap_or(span));
    let size = HEADER + all.iter().map(|(_, section)| 8 + section.len()).sum::<usize>();
    ErrorKind::TooLarge.unless(u32::try_from(size).is_ok())?;
    out.0.try_reserve_exact(size).map_err(|_| ErrorKind::OutOfMemory)?;
    let flags = [
        (file::LOOPS, whole.ends == Ends::Loop),
        (file::HAS_STEPS, whole.steps.is_some()),
        (file::DOUBLE_TIMES, whole.steps.is_some_and(|steps| steps.double)),
        (file::CHOSEN_START, length.chosen[0]),
        (file::CHOSEN_END, length.chosen[1]),
    ];
    out.put(&[0; PREFIX])?;
    out.put_count(joints)?;
    out.put(&flags_of(&flags).to_le_bytes())?;
    out.put_doubles(&[whole.start, whole.end, whole.steps.map_or(0.0, |steps| steps.spacing)])?;
    for (tag, section) in all {
        out.put(&tag.to_le_bytes())?;
        out.put_count(section.len())?;
        out.put(section)?;
    }
    CLIP_FILE.write_prefix(&mut out.0).map(|()| out.0)
}

/// The flags that are set, as one word.
pub fn flags_of(flags: &[(u32, bool)]) -> u32 {
    flags.iter().map(|&(flag, is_set)| flag * u32::from(is_set)).sum()
}

impl Clip {
    /// Gives the clip these stored markers.
    pub(in crate::animation::clip) fn replace_markers(&mut self, markers: Vec<u8>) -> Result<()> {
        match self.bytes() {
            Ok(old) => {
                *self = self.rewritten(old, (&self.span, &self.length), None, Some(&markers))?
            }
            Err(_) => self.markers = markers,
        }
        Ok(())
    }

    /// Gives the clip these stored curves, with the span and the length that they call for.
    pub(in crate::animation::clip) fn replace_curves(
        &mut self,
        curves: Vec<u8>,
        (span, length): (Span, Length),
    ) -> Result<()> {
        match self.bytes() {
            Ok(old) => *self = self.rewritten(old, (&span, &length), Some(&curves), None)?,
            Err(_) => (self.curves, self.span, self.length) = (curves, span, length),
        }
        // The pace is a mean over a lap, whose length may have changed.
        self.pace = Default::default();
        Ok(())
    }

    /// The clip of a new file, which is `old` with some of its parts replaced.
    fn rewritten(
        &self,
        old: &[u8],
        times: (&Span, &Length),
        curves: Option<&[u8]>,
        markers: Option<&[u8]>,
    ) -> Result<Self> {
        let (mut sections, mut unknown, mut kept) = (Sections::default(), Vec::new(), Ok(()));
        read_sections(
            ByteReader(old.get(HEADER..).unwrap_or_default()),
            &mut |tag, section, _| {
                match sections.with_tag(tag) {
                    Some(known) => *known = section,
                    None => kept = kept.and(try_extend(&mut unknown, [(tag, section)].into_iter())),
                }
                true
            },
        )?;
        kept?;
        sections.curves = curves.unwrap_or(sections.curves);
        sections.markers = markers.unwrap_or(sections.markers);
        file::open(write_file(self.joints, times, sections, &unknown)?.into())
    }
}
