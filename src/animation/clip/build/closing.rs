//! Closes a loop that is made of tracks, so that its last pose repeats its first.
//!
//! A pass builds the clip, measures each joint's [`Seam`], and spreads that over the joint's keys.
//! One pass is enough if both ends of the clip are on keys. An end that lies between two keys does
//! not turn or scale quite as the keys do, so further passes spread what is left, until no joint's
//! gap shrinks.

use super::seam::{Progress, Seam};
use super::values::OwnedValues;
use crate::animation::clip::{Clip, Track};
use crate::animation::pose::Channel;
use crate::animation::skeleton::Skeleton;
use crate::track::Span;
use crate::types::{try_collect, try_extend, try_filled};
use crate::{ErrorKind, Interpolation, Result};
use alloc::vec::Vec;

const MOST_PASSES: u32 = 64;
/// A [gap](Seam::gaps) this small is only rounding, and needs no further pass.
const SETTLED: f64 = 5e-7;
/// A joint that is left with a wider gap than this is an error.
const CLOSED: f64 = 1e-4;

/// Builds a closed clip. `build` makes a clip from tracks without changing them.
pub fn close(
    skeleton: &Skeleton,
    tracks: &[Track<'_>],
    build: &dyn Fn(&[Track<'_>]) -> Result<Clip>,
) -> Result<Clip> {
    let (mut clip, mut values) = (build(tracks)?, Vec::new());
    let mut steps = try_filled([false; 3], clip.joints)?;
    for track in tracks.iter().filter(|track| track.interpolation == Interpolation::Step) {
        steps[track.joint][track.keys.channel() as usize] = true;
    }
    // For each joint, its gap before the last pass, or 0 once further passes would not help it.
    let mut before = try_filled(f64::INFINITY, clip.joints)?;
    for pass in 0.. {
        let (mut seams, mut open) = (Seam::of_each_joint(&clip, Some(skeleton))?, None);
        for (joint, seam) in seams.iter_mut().enumerate() {
            let channels = [Channel::Rotation, Channel::Scale].into_iter().zip(seam.gaps);
            let gaps = channels.filter(|&(channel, _)| !steps[joint][channel as usize]);
            let gap: f64 = gaps.map(|(_, gap)| gap).sum();
            open = open.or((gap > CLOSED).then_some(joint));
            // The first pass may widen a gap that later ones close.
            let goes_on = gap > SETTLED && (gap < before[joint] || pass == 1) && pass < MOST_PASSES;
            (before[joint], *seam) =
                if goes_on || pass == 0 { (gap, *seam) } else { Default::default() };
        }
        if pass > 0 && before.iter().all(|&gap| gap == 0.0) {
            let Some(joint) = open else { break };
            let track = tracks.iter().position(|track| track.joint == joint);
            return Err(
                track.map_or(ErrorKind::NotACycle.into(), |own| ErrorKind::NotACycle.at(own))
            );
        }
        let mut next = Vec::new();
        for track in with_values(tracks, &values) {
            let closed = closed_values(seams[track.joint], &track, &clip.span)?;
            try_extend(&mut next, [closed].into_iter())?;
        }
        drop(clip);
        values = next;
        clip = build(&try_collect(with_values(tracks, &values))?)?;
    }
    Ok(clip)
}

/// The tracks with `values` in place of their own, or unchanged if `values` is empty.
fn with_values<'a>(
    tracks: &'a [Track<'a>],
    values: &'a [OwnedValues],
) -> impl ExactSizeIterator<Item = Track<'a>> {
    tracks.iter().enumerate().map(|(index, track)| Track {
        keys: values.get(index).map_or(track.keys, |own| own.keys(track.keys.channel())),
        ..*track
    })
}

/// The values of a checked track with a seam spread over them. The seam is spread over the part of
/// the span that the track's keys cover.
fn closed_values(seam: Seam, track: &Track<'_>, span: &Span) -> Result<OwnedValues> {
    let (channel, count) = (track.keys.channel(), track.key_count());
    let (start, end) = (track.time(0).max(span.start), track.time(count - 1).min(span.end));
    let parts = if track.interpolation == Interpolation::GltfCubic { 3 } else { 1 };
    let seam = if track.interpolation == Interpolation::Step { Seam::default() } else { seam };
    let places = (0..count * parts).map(|index| {
        let (key, part) = (index / parts, if parts == 1 { 0 } else { [1, 0, 2][index % 3] });
        (key, part, Progress::new(track.time(key), start, end))
    });
    if track.keys.are_double_translations() {
        let point = |(key, part, at)| {
            seam.point(channel, at, part, track.keys.point(track.index(key, part))).to_array()
        };
        return try_collect(places.map(point)).map(OwnedValues::Doubles);
    }
    let key = |(key, part, at)| {
        seam.key(channel, at, part, &|part| track.keys.get(track.index(key, part)))
    };
    try_collect(places.map(key)).map(OwnedValues::Floats)
}
