//! Writes the sections of a cooked clip's file. docs/cooking.md describes the format.

use super::layout::{Layout, RootForm};
use crate::animation::clip::Clip;
use crate::animation::clip::cooked::sections::Sections;
use crate::animation::clip::cooked::tracks::{KINDS, TrackRecord};
use crate::animation::clip::cooked::write::{ByteWriter, flags_of, write_file};
use crate::animation::clip::cooked::{file, travel};
use crate::animation::clip::root_motion::heading::{Turning, Twist};
use crate::animation::clip::root_motion::split::Split;
use crate::animation::clip::storage::content::{Content, DIFFERENCES, KEYS_OVER_REST, POSES};
use crate::animation::clip::storage::keyed::Keyed;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::storage::tracks::TrackKeys;
use crate::animation::skeleton::Skeleton;
use crate::track::Playhead;
use crate::types::{sorted_indices, try_extend, try_filled};
use crate::view::Components;
use crate::{ErrorKind, Interpolation, Kernels, Result};
use alloc::vec::Vec;

/// A packed stream, and the section that lists the times of its frames if they are uneven.
#[derive(Default)]
pub struct Stream {
    pub bytes: Vec<u8>,
    pub times: ByteWriter,
}

/// All of a cooked clip but its streams, of which a cook tries several.
pub struct Assembly<'a> {
    source: &'a Clip,
    tracks: ByteWriter,
    travel: ByteWriter,
    skeleton: ByteWriter,
    content: Vec<u8>,
}

impl<'a> Assembly<'a> {
    pub fn new(source: &'a Clip, skeleton: &Skeleton, layout: &Layout<'_>) -> Result<Self> {
        let mut signature = ByteWriter::default();
        skeleton
            .identity
            .signature
            .words()
            .try_for_each(|word| signature.put(&word.to_le_bytes()))?;
        Ok(Self {
            source,
            tracks: tracks_section(&layout.kept)?,
            travel: travel_section(source, layout.root)?,
            skeleton: signature,
            content: content_section(&source.content, skeleton)?,
        })
    }

    /// The cooked clip that has these streams. The carrier's may be empty.
    pub fn clip(&self, poses: &Stream, carrier: &Stream) -> Result<Clip> {
        let sections = Sections {
            poses: &poses.bytes[..],
            pose_times: &poses.times.0,
            carrier: &carrier.bytes,
            carrier_times: &carrier.times.0,
            tracks: &self.tracks.0,
            travel: &self.travel.0,
            curves: self.source.stored_curves(),
            markers: self.source.stored_markers(),
            skeleton: &self.skeleton.0,
            content: &self.content,
            ..Sections::default()
        };
        let Clip { joints, span, length, .. } = self.source;
        file::open(write_file(*joints, (span, length), sections, &[])?.into())
    }
}

/// Whether a list of times can be stored as floats.
pub fn are_floats(times: &[f64]) -> bool {
    times.iter().all(|&time| f64::from(time as f32) == time)
}

pub fn put_times(out: &mut ByteWriter, times: &[f64]) -> Result<()> {
    out.put_count(times.len())?;
    if are_floats(times) {
        out.put_count(size_of::<f32>())?;
        return times.iter().try_for_each(|&time| out.put_floats(&[time as f32]));
    }
    out.put_count(size_of::<f64>())?;
    out.put_doubles(times)
}

/// The section of kept tracks. Tracks that share their times in the source share them here too, so
/// the section is never larger than the source's keys.
fn tracks_section(tracks: &[TrackKeys<'_>]) -> Result<ByteWriter> {
    let mut out = ByteWriter::default();
    if tracks.is_empty() {
        return Ok(out);
    }
    out.put_count(tracks.len())?;
    let first_record = out.0.len();
    try_extend(&mut out.0, core::iter::repeat_n(0, tracks.len() * size_of::<TrackRecord>()))?;
    let offset = |out: &ByteWriter| u32::try_from(out.0.len()).map_err(|_| ErrorKind::TooLarge);

    // The times of one clip are all in one list, so sorting by address is the same on any platform.
    let by_times =
        sorted_indices(tracks.len(), &|a, b| tracks[a].times_id().cmp(&tracks[b].times_id()))?;
    let mut times_at = try_filled(0, tracks.len())?;
    for alike in by_times.chunk_by(|&a, &b| tracks[a].times == tracks[b].times) {
        let at = offset(&out)?;
        alike.iter().for_each(|&index| times_at[index] = at);
        put_times(&mut out, tracks[alike[0]].times)?;
    }

    let place = |index: usize| (tracks[index].entries.channel, tracks[index].joint);
    let order = sorted_indices(tracks.len(), &|a, b| place(a).cmp(&place(b)))?;
    for (number, index) in order.into_iter().enumerate() {
        let TrackKeys { joint, entries, values, .. } = tracks[index];
        let interpolation = match entries.interpolation {
            Interpolation::Monotone => Interpolation::CatmullRom,
            other => other,
        };
        let kind =
            KINDS.iter().position(|&kind| kind == interpolation).ok_or(ErrorKind::Internal)?;
        let record = TrackRecord {
            joint: (joint as u16).to_le_bytes(),
            channel: entries.channel as u8,
            kind: kind as u8,
            times: times_at[index].to_le_bytes(),
            values: offset(&out)?.to_le_bytes(),
        };
        let record = bytemuck::bytes_of(&record);
        out.0[first_record + number * record.len()..][..record.len()].copy_from_slice(record);
        values
            .iter()
            .try_for_each(|key| out.put_floats(&key.floats()[..entries.channel.width()]))?;
    }
    Ok(out)
}

/// The section that says how to take root motion out as the clip plays. It is empty if the streams
/// are already split.
fn travel_section(clip: &Clip, root: RootForm) -> Result<ByteWriter> {
    let mut out = ByteWriter::default();
    if let Motion::Cooked(cooked) = &clip.motion {
        out.put(cooked.section(cooked.sections.travel))?;
    }
    let Some(source) = clip.travel.as_ref().filter(|_| root != RootForm::Split) else {
        return Ok(out);
    };
    let Split { up, fixed_height, turning, turns_in_steps, closing_rate, .. } = &source.split;
    let (reference, bridges) = match turning {
        Turning::Nothing => (None, &[][..]),
        Turning::Everything { reference } => (*reference, &[][..]),
        Turning::Twist(Twist { reference, bridges, .. }) => (*reference, &bridges[..]),
    };
    let flags = flags_of(&[
        (travel::OVER_GROUND, up.is_some()),
        (travel::FIXED_HEIGHT, fixed_height.is_some()),
        (travel::TURNS, !matches!(turning, Turning::Nothing)),
        (travel::HAS_REFERENCE, reference.is_some()),
        (travel::TURNS_IN_STEPS, *turns_in_steps),
    ]);
    out.put(&flags.to_le_bytes())?;
    out.put_count(source.path.len())?;
    out.put_floats(&up.map_or([0.0; 3], |up| up.to_array()))?;
    out.put_floats(&reference.map_or([0.0; 4], |reference| reference.to_array()))?;
    out.put_doubles(&[fixed_height.unwrap_or(0.0), *closing_rate])?;
    for lone in &source.path {
        let local = lone.sample(Kernels::reproducible(), Playhead::within(clip.span.start))?;
        out.put_count(lone.joint)?;
        out.put_floats(&local.rotation.to_array())?;
        out.put_floats([local.translation.to_array(), local.scale.to_array()].as_flattened())?;
    }
    out.put(bridges).map(|()| out)
}

/// The section that says whether a clip holds poses or differences, on the skeleton that it is
/// cooked for. It is empty if that is not known.
fn content_section(content: &Content, skeleton: &Skeleton) -> Result<Vec<u8>> {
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
