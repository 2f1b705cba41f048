//! Writes the file of a cooked clip. docs/cooking.md describes the format.

use crate::animation::clip::cooked::file::{
    DOUBLE_TIMES, HAS_STEPS, LOOPS, MAGIC, PREFIX, Sections, VERSION,
};
use crate::animation::clip::storage::content::{Content, DIFFERENCES, KEYS_OVER_REST, POSES};
use crate::animation::skeleton::Skeleton;
use crate::track::Span;
use crate::types::try_extend;
use crate::{Ends, ErrorKind, Result};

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

    pub fn put_floats(&mut self, floats: &[f32]) -> Result<()> {
        floats.iter().try_for_each(|float| self.put(&float.to_le_bytes()))
    }
}

/// Writes a whole file, with its checksum. Empty sections are left out.
pub fn write_file(joints: usize, span: &Span, mut sections: Sections<&[u8]>) -> Result<Vec<u8>> {
    let (mut file, sections) = (ByteWriter::default(), sections.tagged());
    let present = || sections.iter().filter(|(_, section)| !section.is_empty());
    let size = PREFIX + 32 + present().map(|(_, section)| 8 + section.len()).sum::<usize>();
    file.0.try_reserve_exact(size).map_err(|_| ErrorKind::OutOfMemory)?;
    let steps = span.steps.map_or(0, |steps| HAS_STEPS | (DOUBLE_TIMES * u32::from(steps.double)));
    let flags = steps | (LOOPS * u32::from(span.ends == Ends::Loop));
    file.put(&MAGIC)?;
    for count in [VERSION as usize, size, 0, joints, flags as usize] {
        file.put_count(count)?;
    }
    file.put_doubles(&[span.start, span.end, span.steps.map_or(0.0, |steps| steps.spacing)])?;
    for (tag, section) in present() {
        file.put(&tag.to_le_bytes())?;
        file.put_count(section.len())?;
        file.put(section)?;
    }
    let checksum = crc32fast::hash(&file.0[PREFIX..]);
    file.0[PREFIX - 4..PREFIX].copy_from_slice(&checksum.to_le_bytes());
    Ok(file.0)
}

/// The section that says whether a clip holds poses or differences, on the skeleton that it is
/// cooked for. It is empty if that is not known.
pub fn content_section(content: &Content, skeleton: &Skeleton) -> Result<Vec<u8>> {
    let (kind, masks) = match content {
        Content::Differences => (Some(DIFFERENCES), &[][..]),
        Content::KeysOverRest(masks) => (Some(KEYS_OVER_REST), &masks[..]),
        _ => (content.is_poses_of(skeleton).then_some(POSES), &[][..]),
    };
    let mut section = Vec::new();
    try_extend(&mut section, kind.into_iter())?;
    try_extend(&mut section, masks.iter().copied())?;
    Ok(section)
}
