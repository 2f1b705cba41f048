//! An animation's keys, as its file has them.

use quatkern::clip::{Clip, ClipOptions, CurveTrack, Keys, Track};
use quatkern::skeleton::Skeleton;
use quatkern::{Floats, Grid, Interpolation, Quat, Transform, Vec3};
use std::collections::HashSet;
use std::sync::Arc;

/// A named set of channels.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// A glTF animation that has no name gets its index. That of a BVH file is empty.
    pub name: String,
    /// What has no channel stays at rest.
    pub channels: Vec<Channel>,
    /// Whether the key times have only the precision of floats, as glTF's do.
    pub has_float_times: bool,
}

/// The keys of one property of a joint, or of some neighbouring curves.
#[derive(Clone, Debug)]
pub struct Channel {
    /// The joint, or the first of the curves.
    pub target: usize,
    /// What it changes.
    pub property: Property,
    /// `Step`, `Linear` or `GltfCubic`.
    pub interpolation: Interpolation,
    /// In seconds. Channels may share them.
    pub times: Arc<[f64]>,
    /// A row of [`Property::width`] numbers for each key. `GltfCubic` has three rows for each: the
    /// tangent that arrives, the value, and the tangent that leaves.
    pub values: Vec<f32>,
}

/// What a [`Channel`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// A quaternion, as x, y, z, w.
    Rotation,
    /// A position in the parent's frame.
    Translation,
    /// A factor for each axis.
    Scale,
    /// This many curves.
    Curves(usize),
}

impl Property {
    /// The three properties of a joint.
    pub const OF_JOINTS: [Self; 3] = [Self::Rotation, Self::Translation, Self::Scale];

    /// The numbers in a value.
    pub fn width(self) -> usize {
        match self {
            Self::Rotation => 4,
            Self::Translation | Self::Scale => 3,
            Self::Curves(count) => count,
        }
    }

    /// Its name in a glTF file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rotation => "rotation",
            Self::Translation => "translation",
            Self::Scale => "scale",
            Self::Curves(_) => "weights",
        }
    }

    /// The numbers of this property in a transform, which has none for curves.
    pub fn of(self, transform: &Transform) -> &[f32] {
        match self {
            Self::Rotation => bytemuck::cast_ref::<_, [f32; 4]>(&transform.rotation),
            Self::Translation => bytemuck::cast_ref::<_, [f32; 3]>(&transform.translation),
            Self::Scale => bytemuck::cast_ref::<_, [f32; 3]>(&transform.scale),
            Self::Curves(_) => &[],
        }
    }
}

impl Channel {
    /// Whether its target is a joint, and not a curve.
    pub fn moves_joint(&self) -> bool {
        !matches!(self.property, Property::Curves(_))
    }

    /// The rows of `values` that each key has.
    pub fn rows_per_key(&self) -> usize {
        if self.interpolation == Interpolation::GltfCubic { 3 } else { 1 }
    }

    /// The value at each key, without any tangents.
    pub fn keys(&self) -> impl Iterator<Item = &[f32]> + Clone {
        let rows = self.values.chunks_exact(self.property.width().max(1));
        rows.skip(self.rows_per_key() / 2).step_by(self.rows_per_key())
    }

    /// Whether it has the same value at all times.
    pub fn is_constant(&self) -> bool {
        let (first, width) = (self.keys().next(), self.property.width().max(1));
        let is_flat = |(row, values): (usize, &[f32])| match (self.rows_per_key(), row % 3) {
            (3, 0 | 2) => values.iter().all(|&slope| slope == 0.0),
            _ => Some(values) == first,
        };
        self.values.chunks_exact(width).enumerate().all(is_flat)
    }
}

impl Animation {
    /// Linear channels through local poses. `poses` has a row of all the joints for each time. A
    /// channel that never changes gets one key, at the first time.
    pub fn from_poses(times: Arc<[f64]>, poses: &[Transform]) -> Self {
        let joints = poses.len() / times.len().max(1);
        let first_time: Arc<[f64]> = times.iter().copied().take(1).collect();
        let channel = |target: usize, property: Property| {
            let rows = poses[target..].iter().step_by(joints).map(|pose| property.of(pose));
            let first = property.of(&poses[target]);
            let (times, values) = match rows.clone().all(|row| row == first) {
                true => (first_time.clone(), first.to_vec()),
                false => (times.clone(), rows.flatten().copied().collect()),
            };
            Channel { target, property, interpolation: Interpolation::Linear, times, values }
        };
        let mut channels: Vec<_> = (0..joints)
            .flat_map(|joint| Property::OF_JOINTS.map(|property| channel(joint, property)))
            .collect();
        // An animation lasts until its last key, so one channel keeps that even if nothing moves.
        if let (Some(first), [start, .., end]) = (channels.first_mut(), &times[..])
            && first.times.len() == 1
        {
            (first.times, first.values) = ([*start, *end].into(), first.values.repeat(2));
        }
        Self { channels, ..Self::default() }
    }

    /// Makes the animation play over the rest pose `new` as it did over `old`. Where those differ and
    /// it has no channel, it gets one key of the old value.
    pub fn hold(&mut self, old: &[Transform], new: &[Transform]) {
        let keyed: HashSet<_> =
            self.channels.iter().map(|own| (own.target, own.property)).collect();
        let times: Arc<[f64]> = [self.span()[0]].into();
        for (target, (old, new)) in old.iter().zip(new).enumerate() {
            for property in Property::OF_JOINTS {
                if property.of(old) != property.of(new) && !keyed.contains(&(target, property)) {
                    let (times, values) = (times.clone(), property.of(old).to_vec());
                    let interpolation = Interpolation::Linear;
                    self.channels.push(Channel { target, property, interpolation, times, values });
                }
            }
        }
    }

    /// The times of the first key and of the last, in seconds.
    pub fn span(&self) -> [f64; 2] {
        let times = || self.channels.iter().map(|channel| &channel.times);
        let first = times().filter_map(|times| times.first().copied()).reduce(f64::min);
        let last = times().filter_map(|times| times.last().copied()).reduce(f64::max);
        [first, last].map(Option::unwrap_or_default)
    }

    /// An error has the channel at fault, if it is one channel's.
    pub(super) fn clip(
        &self,
        skeleton: &Skeleton,
        options: &ClipOptions<'_>,
    ) -> Result<Clip, (Option<&Channel>, quatkern::Error)> {
        // The library allows for the rounding of floats when it finds a step's key, so it is given
        // floats where the file had them.
        let narrow = |channel: &Channel| match self.has_float_times {
            true => channel.times.iter().map(|&time| time as f32).collect(),
            false => Vec::new(),
        };
        let float_times: Vec<Vec<f32>> = self.channels.iter().map(narrow).collect();
        let (mut tracks, mut curves): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = Default::default();
        for (channel, float_times) in self.channels.iter().zip(&float_times) {
            let Channel { target, interpolation, ref values, .. } = *channel;
            let times: Floats<'_> = match self.has_float_times {
                true => float_times[..].into(),
                false => channel.times[..].into(),
            };
            let whole = &values[..values.len() - values.len() % channel.property.width().max(1)];
            let vectors = || bytemuck::cast_slice::<f32, Vec3>(whole).into();
            let keys = match channel.property {
                Property::Rotation => {
                    Keys::Rotations(bytemuck::cast_slice::<_, Quat>(whole).into())
                }
                Property::Translation => Keys::Translations(vectors()),
                Property::Scale => Keys::Scales(vectors()),
                Property::Curves(count) => {
                    let rows = Grid::new(values, count).map_err(|error| (Some(channel), error))?;
                    curves.extend([(CurveTrack::new(target, times, rows, interpolation), channel)]);
                    continue;
                }
            };
            tracks.extend([(Track::new(target, times, keys, interpolation), channel)]);
        }
        let mut clip = Clip::from_tracks(skeleton, &tracks.0, options)
            .map_err(|error| blame(&tracks.1, error))?;
        clip.set_curves(&curves.0).map_err(|error| blame(&curves.1, error))?;
        Ok(clip)
    }
}

fn blame<'a>(
    channels: &[&'a Channel],
    error: quatkern::Error,
) -> (Option<&'a Channel>, quatkern::Error) {
    (error.index().and_then(|index| channels.get(index).copied()), error)
}
