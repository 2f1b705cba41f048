//! How a clip stores a track: as entries that are made ready once, a few for each key.

use crate::kernel::Quaternion;
use crate::pose::{Channel, unit};
use crate::track::{Curve, Key, Quantity, Stencil, as_key};
use crate::view::Components;
use crate::{ErrorKind, Interpolation, Quat, Result, SplineForm, VectorSpace};

/// What a track's entries are.
#[derive(Clone, Copy, PartialEq)]
pub struct Entries {
    pub channel: Channel,
    pub interpolation: Interpolation,
    /// The value, then the slope that arrives and the one that leaves, which for Catmull-Rom are
    /// one.
    pub per_key: usize,
}

pub fn per_key(interpolation: Interpolation) -> Result<usize> {
    match interpolation {
        Interpolation::Step | Interpolation::Linear => Ok(1),
        Interpolation::CatmullRom => Ok(2),
        Interpolation::GltfCubic => Ok(3),
        _ => Err(ErrorKind::InvalidOption.into()),
    }
}

impl Entries {
    /// The curve through prepared entries.
    #[inline]
    pub fn curve(self) -> Curve {
        let quantity = match self.channel {
            Channel::Rotation => Quantity::Rotation(SplineForm::Exact),
            Channel::Translation => Quantity::Vector(VectorSpace::Position),
            Channel::Scale => Quantity::Scale,
        };
        let has_velocities = self.interpolation == Interpolation::CatmullRom;
        Curve {
            quantity,
            interpolation: if has_velocities { Interpolation::Hermite } else { self.interpolation },
        }
    }

    /// Where the slope that leaves a key, that key, the next and the slope that arrives there are,
    /// in entries from the first key's value.
    #[inline(always)]
    pub fn of_segment(self, has_next: bool) -> [usize; 4] {
        let next = if has_next { self.per_key } else { 0 };
        [self.per_key - 1, 0, next, next + usize::from(self.per_key > 1)]
    }

    /// Normalises and unrolls rotations, and finds Catmull-Rom's velocities. `duration` gives that
    /// of the segment after a key. If it `loops`, the curve is smooth from the last key to the first.
    pub fn prepare(
        self,
        entries: &mut [Key],
        duration: &dyn Fn(usize) -> f64,
        loops: bool,
    ) -> Result<()> {
        let (per_key, last) = (self.per_key, entries.len() / self.per_key - 1);
        ErrorKind::NonFinite.unless(entries.iter().all(Key::all_finite))?;
        if self.channel == Channel::Rotation && self.interpolation != Interpolation::GltfCubic {
            let mut previous: Quaternion<f32> = entries[0].broadcast();
            for key in entries.iter_mut().step_by(per_key) {
                previous = unit(*key).broadcast::<f32>().aligned_to(previous);
                *key = Quat::from_first(previous);
            }
        }
        let quantity = self.curve().quantity;
        for at in 0..if self.interpolation == Interpolation::CatmullRom { last } else { 0 } {
            let around = quantity
                .around(&Stencil::new(at, last, loops, duration), |key| entries[per_key * key]);
            [entries[per_key * at + 1], entries[per_key * (at + 1) + 1]] =
                quantity.velocities(around).map(as_key);
        }
        ErrorKind::NonFinite.unless(entries.iter().all(Key::all_finite))
    }
}
