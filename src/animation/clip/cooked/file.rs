//! The stored file: a header, then sections. Loading checks all of it.

use super::container::{Container, PREFIX, read_sections};
use super::reader::ByteReader;
use super::sections::{Place, Sections};
use super::stream::PoseStream;
use super::times::StoredTimes;
use super::tracks::KeptTracks;
use super::travel::StoredTravel;
use super::{Cooked, steps};
use crate::animation::clip::storage::bytes::Bytes;
use crate::animation::clip::storage::content::Content;
use crate::animation::clip::storage::length::Length;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::{Clip, curves, markers};
use crate::animation::pose::MAX_JOINTS;
use crate::animation::skeleton::signature::Signature;
use crate::track::{Span, Steps};
use crate::{Ends, ErrorKind, Result};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::panic::RefUnwindSafe;

pub const CLIP_FILE: Container =
    Container { magic: *b"QKCL", version: 2, other_magic: ErrorKind::NotAClip };
/// The size of all that comes before the first section.
pub const HEADER: usize = PREFIX + 32;

/// The flags of a clip.
pub const LOOPS: u32 = 1;
pub const HAS_STEPS: u32 = 2;
pub const DOUBLE_TIMES: u32 = 4;
pub const CHOSEN_START: u32 = 8;
pub const CHOSEN_END: u32 = 16;
const ALL_FLAGS: u32 = 31;

fn read_span(reader: &mut ByteReader<'_>, flags: u32) -> Result<Span> {
    ErrorKind::NewerFormat.unless(flags & !ALL_FLAGS == 0)?;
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
fn find_sections(reader: ByteReader<'_>, size: usize) -> Result<Sections<Place>> {
    let mut sections = Sections::default();
    read_sections(reader, &mut |tag, section, bytes_after| {
        let end = size - bytes_after;
        sections
            .with_tag(tag)
            .map(|known| *known = Place { start: (end - section.len()) as u32, end: end as u32 })
            .is_some()
    })?;
    Ok(sections)
}

/// Checks a stream, and the section that may list the times of its frames.
fn read_stream(file: &[u8], [stream, times]: [Place; 2], joints: usize) -> Result<PoseStream> {
    let stream = PoseStream::read(file, stream.range(), joints)?;
    let suits = |times: StoredTimes<'_>| {
        times.len() == stream.grid.keys.count && times.is_valid() && !stream.grid.steps
    };
    let times = &file[times.range()];
    ErrorKind::Damaged.unless(times.is_empty() || StoredTimes::read(times).is_some_and(suits))?;
    Ok(stream)
}

fn read_signature(section: &[u8]) -> Result<Option<Signature>> {
    if section.is_empty() {
        return Ok(None);
    }
    let words: &[[u8; 4]; _] = bytemuck::try_from_bytes(section).map_err(|_| ErrorKind::Damaged)?;
    Ok(Some(Signature::from_words(words.map(u32::from_le_bytes))))
}

/// Checks the structure of a file whose prefix is known to be right, and makes a clip that plays
/// from it.
pub fn open(bytes: Bytes) -> Result<Clip> {
    let file = &*bytes;
    let mut reader = ByteReader(file.get(PREFIX..).unwrap_or_default());
    let joints = reader.count().filter(|joints| (1..=MAX_JOINTS).contains(joints));
    let (joints, flags) = joints.zip(reader.u32()).ok_or(ErrorKind::Damaged)?;
    let span = read_span(&mut reader, flags)?;
    let sections = find_sections(reader, file.len())?;
    let section = |place: Place| &file[place.range()];

    let poses = read_stream(file, [sections.poses, sections.pose_times], joints)?;
    let carrier = (!sections.carrier.is_empty())
        .then(|| read_stream(file, [sections.carrier, sections.carrier_times], 1))
        .transpose()?;
    steps::check(section(sections.steps), joints)?;
    KeptTracks(section(sections.tracks)).check(joints)?;
    curves::check(section(sections.curves))?;
    markers::check(section(sections.markers))?;
    let content = Content::read(&bytes, sections.content.range(), joints)?;
    let skeleton = read_signature(section(sections.skeleton))?;
    let (span, longer) = match section(sections.joint_span) {
        [] => (span, None),
        section => (read_joint_span(section, &span).ok_or(ErrorKind::Damaged)?, Some(span)),
    };
    let travel = (!sections.travel.is_empty())
        .then(|| {
            StoredTravel::read(&bytes, sections.travel.range(), (joints, &span), carrier.is_some())
        })
        .transpose()?;

    let length =
        Length { longer, chosen: [CHOSEN_START, CHOSEN_END].map(|flag| flags & flag != 0) };
    let motion = Motion::Cooked(Cooked::new(bytes, sections, poses, carrier, travel));
    Ok(Clip { length, content, skeleton, ..Clip::new(joints, span, Vec::new(), motion) })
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
        CLIP_FILE.check_prefix(bytes)?;
        open(Bytes::copy_of(bytes)?)
    }

    /// [`from_bytes`](Self::from_bytes), but without a copy: the clip plays directly from your
    /// bytes, and nothing is allocated. It suits `include_bytes!`.
    pub fn from_static_bytes(bytes: &'static [u8]) -> Result<Self> {
        CLIP_FILE.check_prefix(bytes)?;
        open(Bytes::Static(bytes))
    }

    /// [`from_static_bytes`](Self::from_static_bytes) for a range of a buffer or a mapped file,
    /// which the clip then shares. `owner` must always give the same bytes.
    pub fn from_shared_bytes(
        owner: Arc<dyn AsRef<[u8]> + Send + Sync + RefUnwindSafe>,
        range: Range<usize>,
    ) -> Result<Self> {
        CLIP_FILE.check_prefix(
            (*owner).as_ref().get(range.clone()).ok_or(ErrorKind::IndexOutOfRange)?,
        )?;
        open(Bytes::Shared(owner, range))
    }
}
