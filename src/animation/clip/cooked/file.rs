//! The stored file: a header, then sections. Loading checks all of it.

use super::reader::ByteReader;
use super::stream::PoseStream;
use super::{Cooked, steps};
use crate::animation::clip::storage::bytes::Bytes;
use crate::animation::clip::storage::content::Content;
use crate::animation::clip::storage::length::Length;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::{Clip, curves, markers};
use crate::animation::pose::MAX_JOINTS;
use crate::track::{Span, Steps};
use crate::{Ends, ErrorKind, Result};
use core::ops::Range;
use core::panic::RefUnwindSafe;
use std::sync::Arc;

pub const MAGIC: [u8; 4] = *b"QKCL";
pub const VERSION: u32 = 1;
/// The size of the file's prefix: the magic, the version, the file's size, and the checksum of all
/// that follows.
pub const PREFIX: usize = 16;

/// The flags of a clip.
pub const LOOPS: u32 = 1;
pub const HAS_STEPS: u32 = 2;
pub const DOUBLE_TIMES: u32 = 4;

/// The sections that this version knows.
#[derive(Clone, Copy, Default)]
pub struct Sections<T> {
    pub poses: T,
    pub carrier: T,
    pub steps: T,
    pub curves: T,
    pub markers: T,
    pub joint_span: T,
    pub content: T,
}

impl<T> Sections<T> {
    /// Each section with its tag, in rising order of tags.
    pub fn tagged(&mut self) -> [(u32, &mut T); 7] {
        [
            (1, &mut self.poses),
            (2, &mut self.carrier),
            (3, &mut self.steps),
            (4, &mut self.curves),
            (5, &mut self.markers),
            (6, &mut self.joint_span),
            (FIRST_OPTIONAL_TAG + 7, &mut self.content),
        ]
    }
}

/// A library skips an unknown section whose tag is at least this. An unknown section with a lower
/// tag is an error.
const FIRST_OPTIONAL_TAG: u32 = 1 << 31;

fn check_prefix(file: &[u8]) -> Result<()> {
    ErrorKind::NotAClip.unless(file.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic))?;
    let mut reader = ByteReader(file.get(MAGIC.len()..).unwrap_or_default());
    let mut next = || reader.u32().ok_or(ErrorKind::Truncated);
    let version = next()?;
    ErrorKind::NewerFormat.unless(version <= VERSION)?;
    let (size, checksum) = (next()? as usize, next()?);
    ErrorKind::Truncated.unless(size <= file.len())?;
    ErrorKind::Damaged
        .unless(version > 0 && size == file.len() && checksum == crc32fast::hash(reader.0))
}

fn read_span(reader: &mut ByteReader<'_>) -> Result<Span> {
    let flags = reader.u32().ok_or(ErrorKind::Damaged)?;
    ErrorKind::NewerFormat.unless(flags & !(LOOPS | HAS_STEPS | DOUBLE_TIMES) == 0)?;
    let mut next = || reader.f64().filter(|time| time.is_finite()).ok_or(ErrorKind::Damaged);
    let (start, end, spacing) = (next()?, next()?, next()?);
    ErrorKind::Damaged.unless((0.0..=f64::MAX).contains(&(end - start)))?;
    let steps = Steps { double: flags & DOUBLE_TIMES != 0, spacing };
    let ends = if flags & LOOPS != 0 { Ends::Loop } else { Ends::Clamp };
    Ok(Span { steps: (flags & HAS_STEPS != 0).then_some(steps), ..Span::new(start, end, ends) })
}

/// The part of a clip's span in which its joints move.
fn read_joint_span(section: &[u8], whole: &Span) -> Option<Span> {
    let mut reader = ByteReader(section);
    let (start, end) = (reader.f64()?, reader.f64()?);
    let is_valid = reader.0.is_empty() && [whole.start, start, end, whole.end].is_sorted();
    is_valid.then_some(Span { start, end, ..*whole })
}

/// Finds where each known section is in a file of `size` bytes. `reader` starts at the first
/// section.
fn find_sections(mut reader: ByteReader<'_>, size: usize) -> Result<Sections<Range<usize>>> {
    let (mut sections, mut last_tag) = (Sections::default(), 0);
    while !reader.0.is_empty() {
        let mut next = || Some((reader.u32()?, reader.count().and_then(|len| reader.bytes(len))?));
        let (tag, section) = next().filter(|&(tag, _)| tag > last_tag).ok_or(ErrorKind::Damaged)?;
        let end = size - reader.0.len();
        match sections.tagged().into_iter().find(|&(known, _)| known == tag) {
            Some((_, known)) => *known = end - section.len()..end,
            None => ErrorKind::NewerFormat.unless(tag >= FIRST_OPTIONAL_TAG)?,
        }
        last_tag = tag;
    }
    Ok(sections)
}

/// Checks the structure of a file whose prefix is known to be right, and makes a clip that plays
/// from it.
pub fn open(bytes: Bytes) -> Result<Clip> {
    let file = &*bytes;
    let mut reader = ByteReader(file.get(PREFIX..).unwrap_or_default());
    let joints = reader.count().filter(|joints| (1..=MAX_JOINTS).contains(joints));
    let (joints, span) = (joints.ok_or(ErrorKind::Damaged)?, read_span(&mut reader)?);
    let Sections { poses, carrier, steps, curves, markers, joint_span, content } =
        find_sections(reader, file.len())?;
    let poses = PoseStream::read(file, poses, joints)?;
    let carrier = (!carrier.is_empty()).then(|| PoseStream::read(file, carrier, 1)).transpose()?;
    steps::check(&file[steps.clone()], joints)?;
    curves::check(&file[curves.clone()])?;
    markers::check(&file[markers.clone()])?;
    let (curves, markers) = (bytes.part(curves)?, bytes.part(markers)?);
    let content = Content::read(&bytes, content, joints)?;
    let (span, longer) = match &file[joint_span] {
        [] => (span, None),
        section => (read_joint_span(section, &span).ok_or(ErrorKind::Damaged)?, Some(span)),
    };
    let length = Length { longer, ..Length::default() };
    let motion = Motion::Cooked(Cooked { bytes, poses, carrier, steps });
    Ok(Clip { length, content, curves, markers, ..Clip::new(joints, span, Vec::new(), motion) })
}

impl Clip {
    /// The stored form of a [cooked](Self::cook) clip, which every later version can load. The
    /// clip owns it.
    pub fn bytes(&self) -> Result<&[u8]> {
        match &self.motion {
            Motion::Cooked(cooked) => Ok(cooked.bytes()),
            _ => Err(ErrorKind::NotCooked.into()),
        }
    }

    /// Loads a copy of what [`bytes`](Self::bytes) gave, from any alignment.
    ///
    /// The error says whether the bytes are not a clip, truncated, damaged or of a newer format.
    /// Whatever the bytes hold, loading and playing never crash, hang or read outside them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_prefix(bytes)?;
        open(Bytes::copy_of(bytes)?)
    }

    /// [`from_bytes`](Self::from_bytes), but the clip plays from the bytes where they lie, and
    /// nothing is allocated. It suits `include_bytes!`.
    pub fn from_static_bytes(bytes: &'static [u8]) -> Result<Self> {
        check_prefix(bytes)?;
        open(Bytes::Static(bytes))
    }

    /// [`from_static_bytes`](Self::from_static_bytes) for a range of a buffer or a mapped file,
    /// which the clip then shares. `owner` must always give the same bytes.
    pub fn from_shared_bytes(
        owner: Arc<dyn AsRef<[u8]> + Send + Sync + RefUnwindSafe>,
        range: Range<usize>,
    ) -> Result<Self> {
        check_prefix((*owner).as_ref().get(range.clone()).ok_or(ErrorKind::IndexOutOfRange)?)?;
        open(Bytes::Shared(owner, range))
    }
}
