//! The numbers that a stream stores for each joint, and the range that each covers.

use super::reference::Reference;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{Transform, try_filled};
use crate::view::Components;
use crate::{ErrorKind, Quat, Result};
use alloc::vec::Vec;

/// The numbers that are stored for a joint: three stereographic coordinates of its rotation, then
/// its translation, then its scale.
pub const COMPONENTS: usize = 9;

/// A rotation keeps its sign until w falls to this, so that one near a half turn does not flip to
/// and fro. Its coordinates then stay within √3.
const LEAST_W: f32 = -0.5;

pub struct Survey {
    /// The least and the greatest of each component of each joint.
    pub ranges: Vec<[[f64; 2]; COMPONENTS]>,
    /// For each frame and joint, whether its rotation is stored negated.
    negated: Vec<bool>,
}

fn components(local: &Transform, negated: bool) -> [f64; COMPONENTS] {
    let (Transform { rotation: q, translation: t, scale: s }, sign) =
        (local, if negated { -1.0 } else { 1.0 });
    let [x, y, z, w] = [f64::from(q.x), q.y.into(), q.z.into(), q.w.into()];
    let shrink = sign / ((x * x + y * y + z * z + w * w).sqrt() + sign * w);
    let [t, s] = [t, s].map(|vector| vector.to_array().map(f64::from));
    [x * shrink, y * shrink, z * shrink, t[0], t[1], t[2], s[0], s[1], s[2]]
}

impl Survey {
    /// Looks at every frame. `pose` is scratch memory. An error names a joint that is not finite in
    /// some frame.
    pub fn of(reference: &mut Reference<'_>, pose: &mut [Transform]) -> Result<Self> {
        let (joints, frames) = (pose.len(), reference.schedule.count());
        let mut negated =
            try_filled(false, frames.checked_mul(joints).ok_or(ErrorKind::TooLarge)?)?;
        let mut ranges = try_filled([[f64::INFINITY, f64::NEG_INFINITY]; COMPONENTS], joints)?;
        let mut before = try_filled(Quat::IDENTITY.broadcast::<f32>(), joints)?;
        reference.begin_pass(0.03, frames);
        for frame in 0..frames {
            reference.progress.step();
            reference.frame(frame, pose)?;
            for (joint, local) in pose.iter().enumerate() {
                let q = local.rotation.broadcast::<f32>();
                let mut negate = q.dot(before[joint]) < 0.0;
                negate ^= q.negate_if(negate).w < LEAST_W;
                (before[joint], negated[frame * joints + joint]) = (q.negate_if(negate), negate);
                let values = components(local, negate);
                for (c, [low, high]) in ranges[joint].iter_mut().enumerate() {
                    if !values[c].is_finite() {
                        return Err(ErrorKind::NonFinite.at(joint));
                    }
                    // `min` and `max` are not used, since their choice between 0 and −0 depends on
                    // the platform.
                    *low = if values[c] < *low { values[c] } else { *low };
                    *high = if values[c] > *high { values[c] } else { *high };
                }
            }
        }
        Ok(Self { ranges, negated })
    }

    /// Widens each range until its middle is the value in the `first` frame. A quantiser is centred
    /// on that middle, so the frame is then stored without error.
    pub fn centre_on(&mut self, first: &[Transform]) {
        for (joint, local) in first.iter().enumerate() {
            let values = self.components(0, joint, local);
            for ([low, high], value) in self.ranges[joint].iter_mut().zip(values) {
                let reach = (value - *low).max(*high - value).abs();
                (*low, *high) = (value - reach, value + reach);
            }
        }
    }

    /// The components of a joint's transform, with the sign that its rotation has in this frame.
    pub fn components(&self, frame: usize, joint: usize, local: &Transform) -> [f64; COMPONENTS] {
        components(local, self.negated[frame * self.ranges.len() + joint])
    }
}
