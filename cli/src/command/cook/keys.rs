//! Changing an animation's keys: cutting them, moving its curves, and working on whole poses.

use anyhow::{Result, ensure};
use quatkern::clip::Clip;
use quatkern::{Interpolation, Transform};
use quatkern_tool::body::poses;
use quatkern_tool::import::{Animation, Channel, Property};
use std::collections::HashSet;
use std::sync::Arc;

/// A cut moves to a key that is this near, which is half a frame at 24 frames a second.
pub const SNAP_SECONDS: f64 = 0.021;
/// The most seconds between the keys of a joint that combines the turns of several others.
pub const TURN_SPACING: f64 = 1.0 / 24.0;
/// Cubic keys become linear ones this far apart when whole poses are worked on.
const CUBIC_SPACING: f64 = 1.0 / 480.0;
/// Among other kinds of keys, a step becomes a ramp that takes this long.
const STEP_SECONDS: f64 = 2e-4;
/// Key times of different channels that are this near count as one.
const SAME_TIME: f64 = 1e-5;
/// The most joints times poses that are worked on at once.
const MOST_SAMPLES: usize = 1 << 25;

/// The time of the nearest key of the channel that has most, if one is near. Cutting there keeps a
/// recording's frames evenly spaced.
pub fn snapped(animation: &Animation, time: f64) -> f64 {
    let densest = animation.channels.iter().map(|own| &own.times).max_by_key(|times| times.len());
    let miss = |key: &&f64| (*key - time).abs();
    let nearest = densest.and_then(|times| times.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))));
    nearest.filter(|key| miss(key) <= SNAP_SECONDS).map_or(time, |&key| key)
}

/// The keys that shape the motion from `start` to `end`, on a clock that begins at `start`.
pub fn cut(animation: &Animation, [start, end]: [f64; 2]) -> Animation {
    let cut = |channel: &Channel| {
        let first = channel.times.partition_point(|&time| time <= start).saturating_sub(1);
        let last = channel.times.partition_point(|&time| time < end).min(channel.times.len() - 1);
        let per_key = channel.rows_per_key() * channel.property.width();
        Channel {
            // A lone key holds for all time, so it need not stay outside the clip.
            times: match first == last {
                true => [0.0].into(),
                false => channel.times[first..=last].iter().map(|time| time - start).collect(),
            },
            values: channel.values[first * per_key..(last + 1) * per_key].to_vec(),
            ..*channel
        }
    };
    let channels = animation.channels.iter().map(cut).collect();
    Animation { name: animation.name.clone(), channels, ..*animation }
}

/// A channel of curves as channels of the curves that `number_of` gives for them. Curves that are
/// still neighbours stay in one channel, which plays quicker.
pub fn renumbered(channel: &Channel, number_of: &mut dyn FnMut(usize) -> usize) -> Vec<Channel> {
    let width = channel.property.width();
    let numbers: Vec<_> =
        (0..width).map(|column| (column, number_of(channel.target + column))).collect();
    let part = |run: &[(usize, usize)]| {
        let rows = channel.values.chunks_exact(width);
        Channel {
            target: run[0].1,
            property: Property::Curves(run.len()),
            interpolation: channel.interpolation,
            times: channel.times.clone(),
            values: rows.flat_map(|row| &row[run[0].0..][..run.len()]).copied().collect(),
        }
    };
    numbers.chunk_by(|a, b| a.1 + 1 == b.1).map(part).collect()
}

/// A call that writes local poses from as many others, such as a mirror or a retargeting.
pub type PoseMap<'a> = &'a dyn Fn(&mut [Transform], &[Transform]) -> Result<()>;

/// An animation of `joints` joints whose poses `map` makes from those of another, at each of its key
/// times and at most `spacing` seconds apart. `clip` is that animation, clamped and with all its
/// motion in the pose. Curves stay as they are.
pub fn map_poses(
    (animation, clip): (&Animation, &Clip),
    (joints, map): (usize, PoseMap<'_>),
    spacing: f64,
) -> Result<Animation> {
    let moving: Vec<_> =
        animation.channels.iter().filter(|own| own.moves_joint() && !own.is_constant()).collect();
    let steps =
        !moving.is_empty() && moving.iter().all(|own| own.interpolation == Interpolation::Step);
    let mut times = key_times(animation, &moving, steps);
    if !steps {
        let is_cubic = moving.iter().any(|own| own.interpolation == Interpolation::GltfCubic);
        times = subdivided(&times, if is_cubic { CUBIC_SPACING } else { spacing })?;
    }
    check_samples(times.len() as f64 * joints.max(clip.joint_count()) as f64)?;
    let (source, mut mapped) =
        (poses::local(clip, &times)?, vec![Transform::IDENTITY; times.len() * joints]);
    map(&mut mapped, &source)?;

    let mut result = Animation::from_poses(times.into(), &mapped);
    if steps {
        result.channels.iter_mut().for_each(|own| own.interpolation = Interpolation::Step);
    }
    result.channels.extend(animation.channels.iter().filter(|own| !own.moves_joint()).cloned());
    let has_float_times =
        animation.has_float_times && result.channels.iter().all(|own| rise_as_floats(&own.times));
    Ok(Animation { name: animation.name.clone(), has_float_times, ..result })
}

fn rise_as_floats(times: &[f64]) -> bool {
    times.is_sorted_by(|&a, &b| (a as f32) < b as f32)
}

/// The ends of the animation and every key of the moving channels, in order. Unless all of those
/// channels step, each step also gets a time just before it.
fn key_times(animation: &Animation, moving: &[&Channel], all_step: bool) -> Vec<f64> {
    let (mut times, mut seen) = (animation.span().to_vec(), HashSet::new());
    for channel in moving {
        let needs_ramps = !all_step && channel.interpolation == Interpolation::Step;
        if seen.insert((Arc::as_ptr(&channel.times), needs_ramps)) {
            times.extend(channel.times.iter());
            times.extend(
                channel.times[1..].iter().filter(|_| needs_ramps).map(|time| time - STEP_SECONDS),
            );
        }
    }
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
    times
}

/// The same times, with each gap cut into equal parts of at most `spacing`.
fn subdivided(times: &[f64], spacing: f64) -> Result<Vec<f64>> {
    // The allowance keeps a gap that is longer only by rounding in one piece.
    let parts = |pair: &[f64]| ((pair[1] - pair[0]) / spacing - 1e-2).ceil().max(1.0);
    check_samples(times.windows(2).map(parts).sum())?;
    let between = times.windows(2).flat_map(|pair| {
        let count = parts(pair);
        (0..count as u32).map(move |part| pair[0] + (pair[1] - pair[0]) * f64::from(part) / count)
    });
    Ok(between.chain(times.last().copied()).collect())
}

fn check_samples(count: f64) -> Result<()> {
    ensure!(
        count <= MOST_SAMPLES as f64,
        "it needs more than the limit of {MOST_SAMPLES} joints times poses; cut it with --start and --end"
    );
    Ok(())
}
