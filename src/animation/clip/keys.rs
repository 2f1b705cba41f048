//! Keys as a caller gives them.

use crate::animation::pose::Channel;
use crate::kernel::Vector;
use crate::track::{Key, as_key};
use crate::view::Transforms;
use crate::{Floats, Interpolation, Quats, Result, Vec3s};

/// The values of a track: one per key. [`Interpolation::GltfCubic`] has three per key, as in a glTF
/// file: the in-tangent, the value and the out-tangent.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Keys<'a> {
    Rotations(Quats<'a>),
    Translations(Vec3s<'a>),
    Scales(Vec3s<'a>),
}

/// One channel of one joint, with its own key times. Before the first key and after the last, it
/// holds that key's value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Track<'a> {
    /// The joint that it moves.
    pub joint: usize,
    /// The time of each key in seconds, in rising order.
    pub times: Floats<'a>,
    /// The channel and its values.
    pub keys: Keys<'a>,
    /// `Step`, `Linear`, `Monotone`, `CatmullRom` or `GltfCubic`.
    pub interpolation: Interpolation,
}

impl<'a> Track<'a> {
    /// A track with these fields.
    pub fn new(
        joint: usize,
        times: impl Into<Floats<'a>>,
        keys: Keys<'a>,
        interpolation: Interpolation,
    ) -> Self {
        Self { joint, times: times.into(), keys, interpolation }
    }

    pub(super) fn key_count(&self) -> usize {
        self.times.count().unwrap_or(1)
    }

    /// The index of a part of a key among the values. Part 0 is the key's value. glTF's cubic also
    /// has part 1, the tangent that arrives, and part 2, the tangent that leaves.
    pub(super) fn index(&self, key: usize, part: usize) -> usize {
        if self.interpolation == Interpolation::GltfCubic { 3 * key + [1, 0, 2][part] } else { key }
    }

    pub(super) fn time(&self, key: usize) -> f64 {
        self.times.get_f64(key).map_or(0.0, |[time]| time)
    }
}

impl<'a> Keys<'a> {
    pub(super) fn of(pose: Transforms<'a>, channel: Channel) -> Self {
        match channel {
            Channel::Rotation => Self::Rotations(pose.rotations),
            Channel::Translation => Self::Translations(pose.translations),
            Channel::Scale => Self::Scales(pose.scales),
        }
    }

    pub(super) fn channel(&self) -> Channel {
        match self {
            Self::Rotations(_) => Channel::Rotation,
            Self::Translations(_) => Channel::Translation,
            Self::Scales(_) => Channel::Scale,
        }
    }

    pub(super) fn get(&self, index: usize) -> Key {
        match self {
            Self::Rotations(q) => q.get(index).unwrap_or_default(),
            Self::Translations(v) | Self::Scales(v) => as_key(v.get(index).unwrap_or_default()),
        }
    }

    /// Whether the keys are translations in doubles, which a clip keeps beside their floats.
    pub(super) fn are_double_translations(&self) -> bool {
        matches!(self, Self::Translations(v) if v.is_double())
    }

    /// A translation in doubles. The other channels give zero.
    pub(super) fn point(&self, index: usize) -> Vector<f64> {
        match self {
            Self::Translations(v) => Vector::from_array(v.get_f64(index).unwrap_or_default()),
            _ => Vector::zero(),
        }
    }

    pub(super) fn expect_len(&self, count: usize) -> Result<()> {
        match self {
            Self::Rotations(q) => q.expect_len(count),
            Self::Translations(v) | Self::Scales(v) => v.expect_len(count),
        }
    }
}
