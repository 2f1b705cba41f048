//! Interpolation between two rotations.

use crate::kernel::interpolate;
use crate::run::elements;
use crate::{Input, Kernels, Output, Quat, Result, SpeedCorrection};

impl Kernels {
    /// Spherical linear interpolation from `a` at `t` = 0 to `b` at `t` = 1, along the shortest
    /// arc. `b` is negated only if dot(a, b) < 0. If the dot product is within 2.5e-7 of 0, the
    /// inputs are a half turn apart, and either arc may be taken.
    ///
    /// Within 5e-7 rad for `t` in 0..1, equal inputs included. For other `t` the call extrapolates
    /// and takes longer, and the error is within 5e-6 rad for `t` in −2..3.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat};
    /// let half_turn = Quat::new(0.0, 0.0, 1.0, 0.0);
    /// let mut steps = [Quat::IDENTITY; 3];
    /// Kernels::fastest().slerp(&mut steps, Quat::IDENTITY, half_turn, [0.0, 0.5, 1.0])?;
    /// assert!((steps[1].z - steps[1].w).abs() < 1e-6);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[inline(always)]
    pub fn slerp(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        t: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout, in_pairs] (out: Quat) = (a: Quat, b: Quat, t: f32) => {
            interpolate::slerp(a, b, t)
        })
    }

    /// The normalised lerp from `a` to `b`, the short way, within 5e-7 rad for `t` in 0..1. Other
    /// `t` extrapolates along the chord.
    ///
    /// It follows the arc of [`slerp`](Self::slerp) at an uneven speed: it differs from slerp by up
    /// to 0.033° for inputs 30° apart, and by up to 8.15° for inputs a half turn apart.
    #[inline(always)]
    pub fn nlerp(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        t: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout, staged] (out: Quat) = (a: Quat, b: Quat, t: f32)
            => interpolate::nlerp_chord(a, b, t);
            then (point: Quat, square: f32) => interpolate::project(point, square))
    }

    /// [`nlerp`](Self::nlerp) with [`normalize_blow`](Self::normalize_blow), and `t` clamped to
    /// 0..1.
    ///
    /// The rotation is within 5e-7 rad, but the length only within 5e-4 of 1, which is too loose
    /// for the error bounds of other calls.
    #[inline(always)]
    pub fn nlerp_blow(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        t: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout, staged] (out: Quat) = (a: Quat, b: Quat, t: f32)
            => interpolate::blow_chord(a, b, t);
            then (point: Quat, square: f32) => interpolate::project_blow(point, square))
    }

    /// [`nlerp`](Self::nlerp) with `t` clamped to 0..1 and warped to even out the speed. It
    /// approximates slerp, with the error that is listed for each `correction`. Rounding adds at
    /// most 1e-6 rad.
    pub fn nlerp_corrected(
        self,
        out: impl Output<Quat>,
        a: impl Input<Quat>,
        b: impl Input<Quat>,
        t: impl Input<f32>,
        correction: SpeedCorrection,
    ) -> Result<()> {
        elements!(self.isa, [staged] (out: Quat) = (a: Quat, b: Quat, t: f32; correction: SpeedCorrection)
            => interpolate::corrected_chord(a, b, t, correction);
            then (point: Quat, square: f32) => interpolate::project(point, square))
    }
}
