//! Euler angles that are continuous from key to key.
//!
//! A rotation has two sets of angles: the principal one, which `to_euler` gives, and a flipped one
//! whose middle angle is beyond a pole. Any full turns may be added to either.
//!
//! 1. Convert all keys to their principal angles, with SIMD.
//! 2. Go through the keys in order, and give each the set and the full turns that are nearest to
//!    the key before.
//! 3. If a step is long, neither set is clearly nearer, and the track then goes on slowly, the
//!    track has jumped and distance is a poor guide. Choose the set that leaves more keys on the
//!    principal one, up to the next such step.
//! 4. At a pole (gimbal lock) only the sum or difference of the first and third angles is fixed, so
//!    interpolate the third afterwards.

use crate::kernel::Quaternion;
use crate::kernel::curve::nan_if_zero;
use crate::kernel::euler::{Axes, to_euler};
use crate::run::elements;
use crate::{
    EulerOrder, Frame, Input, Kernels, Output, Quat, Quats, Result, Vec3, Vec3s, Vec3sMut, View,
};
use core::f64::consts::{FRAC_PI_2, PI, TAU};
use core::ops::Range;

/// This near to a pole, the rounding of floats decides how a turn is split between the outer angles.
const LOCKED_IN_FLOATS: f64 = 1e-6;
/// This near to a pole, even the rounding of doubles decides that split.
const LOCKED_IN_DOUBLES: f64 = 3e-15;
/// A key whose squared length is further than this from 1 lacks the precision of doubles.
const EXACT_LENGTH: f64 = 1e-13;
/// A step may be a jump if the nearer set of angles is further off than this.
const LONG_STEP: f64 = FRAC_PI_2;
/// A set is clearly nearer if its distance is under this fraction of the other's.
const CLEARLY_NEARER: f64 = 0.4;

impl Kernels {
    /// [`to_euler`](Self::to_euler) for a track, as curve editors need it. Of all the angles that
    /// describe a key, it picks those nearest to the previous key's. So angles continue past a full
    /// turn and over a pole, with no jump of 2π and no flip. A pole is a gimbal-lock orientation.
    /// The first key's angles are in the usual ranges, unless it is at a pole. After a jump, such
    /// as from a T-pose into a capture, the call picks whichever solution keeps the middle angle in
    /// its usual range for more keys.
    ///
    /// At gimbal lock, the third angle is interpolated linearly between its values on either side.
    /// A track that narrowly misses a pole still swings its first and third angles quickly, which
    /// no choice of angles can avoid. A key that is zero or not finite gives NaN, and does not
    /// affect the other keys.
    ///
    /// Float angles rebuild each key within 5e-6 rad, plus 6e-8 times each angle for rounding, so
    /// use doubles for a track of many turns. Double angles rebuild it within 1e-14 rad, plus 3e-16
    /// times each angle. There is one exception, which keeps rounding noise from swinging the
    /// curves: if the keys are floats, or are off unit length by over 1e-13, a key within 1e-6 rad
    /// of a pole is treated as exactly at the pole.
    ///
    /// ```
    /// use quatkern::{EulerOrder, Frame, Kernels, Quat, Vec3};
    /// let somersault = [0.0f32, 1.0, 2.0, 3.0, 4.0].map(|a| [0.0, (a / 2.0).sin(), 0.0, (a / 2.0).cos()]);
    /// let mut angles = [Vec3::ZERO; 5];
    /// Kernels::fastest().to_euler_track(&mut angles, somersault, EulerOrder::Zyx, Frame::Body)?;
    /// assert!((angles[4].y - 4.0).abs() < 1e-5 && angles[4].x.abs() < 1e-5);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[doc(alias("euler_filter", "unwrap"))]
    pub fn to_euler_track(
        self,
        mut angles: impl Output<Vec3>,
        track: impl Input<Quat>,
        order: EulerOrder,
        frame: Frame,
    ) -> Result<()> {
        to_euler_track(self, angles.view_mut(), track.view(), order, frame)
    }
}

fn to_euler_track(
    kernels: Kernels,
    angles: Vec3sMut<'_>,
    track: Quats<'_>,
    order: EulerOrder,
    frame: Frame,
) -> Result<()> {
    let (out, axes) = (angles, Axes::new(order, frame));
    let is_exact = angles.is_double() && has_exact_keys(track);
    elements!(kernels.isa, (out: Vec3) = (track: Quat; axes: Axes) => to_euler(nan_if_zero(track), axes))?;
    Poles::new(order, frame, if is_exact { LOCKED_IN_DOUBLES } else { LOCKED_IN_FLOATS })
        .make_continuous(angles)
}

/// Whether the keys have the full precision of doubles. Keys that were once floats or text do not,
/// and their lengths show it. Lost keys are passed over.
fn has_exact_keys(track: Quats<'_>) -> bool {
    let is_rounded = |key: Quaternion<f64>| {
        let square = key.dot(key);
        square.is_normal() && (square - 1.0).abs() > EXACT_LENGTH
    };
    let keys = (0..track.count().unwrap_or(1)).filter_map(|index| track.get_f64(index));
    track.is_double() && !keys.map(Quaternion::from_array).any(is_rounded)
}

/// The two sets of angles of a key, each with the turns that bring it nearest to the key before.
struct Branches {
    principal: [f64; 3],
    flipped: [f64; 3],
    flipped_is_nearer: bool,
    /// The squared distance to the nearer set.
    step_square: f64,
    /// Whether the step is long and neither set is clearly nearer.
    is_unclear: bool,
}

impl Branches {
    fn take(&self, flipped: bool) -> [f64; 3] {
        if flipped { self.flipped } else { self.principal }
    }
}

/// The gimbal-lock positions of an order, where its first and third axes line up.
#[derive(Clone, Copy)]
struct Poles {
    /// The second angle at one pole. The others are multiples of π from it.
    second: f64,
    /// At that pole, the rotation fixes only the first angle plus the third times this sign.
    sign: f64,
    /// A key that is nearer to a pole than this angle is at it.
    locked: f64,
}

impl Poles {
    fn new(order: EulerOrder, frame: Frame, locked: f64) -> Self {
        let [first, second, third] = order.axes();
        if first == third {
            return Self { second: 0.0, sign: 1.0, locked };
        }
        let right_handed = (second == (first + 1) % 3) == (frame == Frame::Body);
        Self { second: FRAC_PI_2, sign: if right_handed { 1.0 } else { -1.0 }, locked }
    }

    /// The sign of the pole that a second angle is at, if it is at one.
    fn lock(self, second: f64) -> Option<f64> {
        let offset = nearest(second - self.second, 0.0).abs();
        if offset < self.locked {
            Some(self.sign)
        } else {
            (offset > PI - self.locked).then_some(-self.sign)
        }
    }

    /// The ways in which a key with these principal angles can follow the angles `before` it.
    fn branches(self, [a, b, c]: [f64; 3], before: [f64; 3]) -> Branches {
        let [principal, flipped] = [[a, b, c], [a + PI, 2.0 * self.second - b, c + PI]]
            .map(|angles| all_nearest(angles, before));
        let [to_principal, to_flipped] = [principal, flipped].map(|angles| {
            (0..3).map(|i| (angles[i] - before[i]) * (angles[i] - before[i])).sum::<f64>()
        });
        let (nearer, further) = (to_principal.min(to_flipped), to_principal.max(to_flipped));
        let is_unclear =
            nearer > (LONG_STEP * LONG_STEP).max(CLEARLY_NEARER * CLEARLY_NEARER * further);
        Branches {
            principal,
            flipped,
            flipped_is_nearer: to_flipped < to_principal,
            step_square: nearer,
            is_unclear,
        }
    }

    /// Whether the `step` to key `index`, whose principal angles are `own`, is a jump. It is not if
    /// the next step is half as long or more, since the track is then just quick.
    fn is_jump(self, step: &Branches, angles: Vec3s<'_>, index: usize, own: [f64; 3]) -> bool {
        let next = || (index + 1..angles.len()).find_map(|later| finite_angles(&angles, later));
        step.is_unclear
            && next()
                .is_some_and(|next| 4.0 * self.branches(next, own).step_square < step.step_square)
    }

    /// Whether most keys from `first` up to the next unclear step would be flipped if `first` kept its
    /// principal angles, `start`. The later keys of `angles` must still have their principal ones.
    fn flips_most(self, angles: Vec3s<'_>, first: usize, start: [f64; 3]) -> bool {
        let (mut before, mut principal_lead) = (start, 1isize);
        for own in (first + 1..angles.len()).filter_map(|index| finite_angles(&angles, index)) {
            if let Some(sign) = self.lock(own[1]) {
                before = follow_at_pole(own, sign, before);
                continue;
            }
            let branches = self.branches(own, before);
            if branches.is_unclear {
                break;
            }
            before = branches.take(branches.flipped_is_nearer);
            principal_lead += if branches.flipped_is_nearer { -1 } else { 1 };
        }
        principal_lead < 0
    }

    /// Rewrites principal angles as continuous ones. Each key depends on the one before, so this is
    /// scalar code.
    fn make_continuous(self, angles: Vec3sMut<'_>) -> Result<()> {
        let read = View::from(angles);
        // The angles of the last key, and the index of the last that was not at a pole.
        let (mut before, mut last_free) = (None::<[f64; 3]>, None::<usize>);
        for index in 0..angles.len() {
            let Some(own) = finite_angles(&read, index) else {
                angles.set_f64(index, [f64::NAN; 3])?;
                continue;
            };
            let lock = self.lock(own[1]);
            let own = match (before, lock) {
                (None, _) => own,
                (Some(before), Some(sign)) => follow_at_pole(own, sign, before),
                // Keys at a pole suit either set, so a track that starts there is free to choose.
                (Some(before), None) if last_free.is_none() => all_nearest(own, before),
                (Some(before), None) => {
                    let branches = self.branches(own, before);
                    branches.take(match self.is_jump(&branches, read, index, own) {
                        true => self.flips_most(read, index, own),
                        false => branches.flipped_is_nearer,
                    })
                }
            };
            angles.set_f64(index, own)?;
            if lock.is_none() {
                let held = last_free.map_or(0, |free| free + 1)..index;
                if let Some(before) = before.filter(|_| !held.is_empty()) {
                    self.spread(angles, held, own[2] - before[2])?;
                }
                last_free = Some(index);
            }
            before = Some(own);
        }
        Ok(())
    }

    /// Spreads a `change` of the third angle evenly over the `held` keys, which are at a pole. If
    /// they start the track, they all get the whole change.
    #[cold]
    fn spread(self, angles: Vec3sMut<'_>, held: Range<usize>, change: f64) -> Result<()> {
        for index in held.clone() {
            let Some([a, b, c]) = View::from(angles).get_f64(index) else { continue };
            let share = (index + 1 - held.start) as f64 / (held.len() + 1) as f64;
            let shift = if held.start == 0 { change } else { change * share };
            // `b` may have been rounded to a float by now, so only its side can be trusted.
            let is_opposite = nearest(b - self.second, 0.0).abs() > FRAC_PI_2;
            let sign = if is_opposite { -self.sign } else { self.sign };
            angles.set_f64(index, [a - sign * shift, b, c + shift])?;
        }
        Ok(())
    }
}

/// The angles of a key, or `None` if it is lost.
#[inline]
fn finite_angles(angles: &Vec3s<'_>, index: usize) -> Option<[f64; 3]> {
    angles.get_f64(index).filter(|own| own.iter().all(|angle| angle.is_finite()))
}

/// The angles of a key at the pole with this `sign`, with the third angle held at its value `before`.
fn follow_at_pole([a, b, c]: [f64; 3], sign: f64, before: [f64; 3]) -> [f64; 3] {
    all_nearest([a + sign * (c - before[2]), b, before[2]], before)
}

#[inline]
fn all_nearest(angles: [f64; 3], targets: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|i| nearest(angles[i], targets[i]))
}

/// The `angle`, plus the full turns that bring it nearest to `target`.
#[inline]
fn nearest(angle: f64, target: f64) -> f64 {
    // Adding and subtracting this rounds to an integer, without a call to `round`.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    angle + (((target - angle) * (1.0 / TAU) + ROUNDER) - ROUNDER) * TAU
}
