//! Values that the builder makes in place of the caller's.

use crate::animation::clip::Keys;
use crate::animation::pose::Channel;
use crate::track::Key;
use alloc::vec::Vec;

/// The values that replace those of a track.
pub enum OwnedValues {
    Floats(Vec<Key>),
    Doubles(Vec<[f64; 3]>),
}

impl OwnedValues {
    pub fn keys(&self, channel: Channel) -> Keys<'_> {
        match (self, channel) {
            (Self::Doubles(points), _) => Keys::Translations(points.into()),
            (Self::Floats(keys), Channel::Rotation) => Keys::Rotations(keys.into()),
            (Self::Floats(keys), Channel::Translation) => {
                Keys::Translations(crate::Quats::from(keys).vector_parts())
            }
            (Self::Floats(keys), Channel::Scale) => {
                Keys::Scales(crate::Quats::from(keys).vector_parts())
            }
        }
    }
}
