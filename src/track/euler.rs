//! Euler angles that run on from key to key.

use crate::kernel::euler::{Axes, to_euler};
use crate::run::elements;
use crate::{EulerOrder, Frame, Input, Kernels, Output, Quat, Quats, Result, Vec3, Vec3sMut, View};
use core::f64::consts::{FRAC_PI_2, PI, TAU};
use core::ops::Range;

/// This near to a pole, rounding decides how a turn is split between the outer angles.
const LOCKED: f64 = 1e-6;

impl Kernels {
    /// [`to_euler`](Self::to_euler) for a track, as curve editors need it. Of all the angles that
    /// give a key, each takes those nearest to the ones before. So they run on beyond a full turn
    /// and over a pole, with no jump of 2π and no flip. The first key has the usual ranges,
    /// unless it is at a pole.
    ///
    /// At gimbal lock, the third angle runs straight between its values on either side. A track
    /// that narrowly misses a pole still swings its outer angles quickly, as it must. A key that
    /// is zero or not finite gives NaN, and is passed over.
    ///
    /// The angles rebuild each key within 5e-6 rad. Floats add their rounding, 6e-8 of each
    /// angle, so use doubles for many turns.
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
    elements!(kernels.isa, (out: Vec3) = (track: Quat; axes: Axes) => {
        let [x, y, z, w] = track.to_array();
        let is_lost = (x.abs() + y.abs() + z.abs() + w.abs()).eq(L::zero());
        to_euler(track.tainted_by(L::splat(f32::NAN).keep_if(is_lost)), axes)
    })?;
    Poles::new(order, frame).make_continuous(angles)
}

/// Where the first and third axes of an order line up.
#[derive(Clone, Copy)]
struct Poles {
    /// The second angle at one pole. The others are multiples of π from it.
    second: f64,
    /// There, the rotation fixes only the first angle plus the third times this sign.
    sign: f64,
}

impl Poles {
    fn new(order: EulerOrder, frame: Frame) -> Self {
        let [first, second, third] = order.axes();
        if first == third {
            return Self { second: 0.0, sign: 1.0 };
        }
        let right_handed = (second == (first + 1) % 3) == (frame == Frame::Body);
        Self { second: FRAC_PI_2, sign: if right_handed { 1.0 } else { -1.0 } }
    }

    /// The sign of the pole that a second angle is at, if it is at one.
    fn lock(self, second: f64) -> Option<f64> {
        let offset = nearest(second - self.second, 0.0).abs();
        if offset < LOCKED { Some(self.sign) } else { (offset > PI - LOCKED).then_some(-self.sign) }
    }

    /// The angles of the same rotation that are nearest to `before`.
    fn follow(self, [a, b, c]: [f64; 3], lock: Option<f64>, before: [f64; 3]) -> [f64; 3] {
        let near = |angles: [f64; 3]| [0, 1, 2].map(|i| nearest(angles[i], before[i]));
        if let Some(sign) = lock {
            return near([a + sign * (c - before[2]), b, before[2]]);
        }
        let distance = |angles: [f64; 3]| -> f64 {
            (0..3).map(|i| (angles[i] - before[i]) * (angles[i] - before[i])).sum()
        };
        let (plain, flipped) = (near([a, b, c]), near([a + PI, 2.0 * self.second - b, c + PI]));
        if distance(flipped) < distance(plain) { flipped } else { plain }
    }

    /// Each key waits for the one before, so this has no use for lanes.
    fn make_continuous(self, angles: Vec3sMut<'_>) -> Result<()> {
        let read = View::from(angles);
        // The angles of the last key, and the index of the last that was not at a pole.
        let (mut before, mut last_free) = (None::<[f64; 3]>, None);
        for index in 0..angles.len() {
            let Some(own) = read.get_f64(index).filter(|own| own.iter().all(|a| a.is_finite()))
            else {
                angles.set_f64(index, [f64::NAN; 3])?;
                continue;
            };
            let lock = self.lock(own[1]);
            let own = before.map_or(own, |before| self.follow(own, lock, before));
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

    /// Shares a `change` of the third angle among the keys at a pole that come before it. At the
    /// start of the track they all take the whole of it.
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

/// The `angle`, plus the full turns that bring it nearest to `target`.
#[inline]
fn nearest(angle: f64, target: f64) -> f64 {
    // Adding this rounds to an integer, without a call.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    angle + (((target - angle) * (1.0 / TAU) + ROUNDER) - ROUNDER) * TAU
}
