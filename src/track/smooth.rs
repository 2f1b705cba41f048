//! A moving average along a track.
//!
//! First every window is averaged with SIMD. That is wrong for a few windows, mostly at the ends
//! and beside lost keys. Those are marked, and averaged again one at a time by `trend`.

use super::trend::WindowedTrack;
use crate::average::average_windows;
use crate::kernel::interpolate::kept_unit;
use crate::run::elements;
use crate::{
    AverageMethod, AverageOptions, ErrorKind, Floats, FloatsMut, Input, Kernels, Output, Quat,
    Quats, QuatsMut, Result, View, ViewMut,
};
use core::f32::consts::FRAC_1_SQRT_2;

/// How far a key's squared length may be from 1 and still be averaged as it is. Keys that were
/// printed with three decimals are within this.
const LENGTH_SLACK: f32 = 0.004;

impl Kernels {
    /// Replaces each key of an evenly spaced track with the [`average`](Self::average) of those
    /// around it. `window` has an odd number of weights, of which the middle one is the key's own.
    /// Only their ratios matter. The time grows with the length of the track times that of the
    /// window, and this does not work in place.
    ///
    /// Under a symmetric window, a steady turn comes out unchanged. That holds at the ends and
    /// beside lost keys too, where the turn is estimated and removed before the remaining keys are
    /// averaged. A window with more weight on one side also shifts the track in time, to its centre
    /// of weight.
    ///
    /// Keys may have any length. A key that is zero or not finite is lost: it is left out of every
    /// window and gives NaN itself, which [`resample`](Self::resample) can bridge. A key whose
    /// remaining weights have no positive sum gives NaN too.
    ///
    /// The default method suits noise, and [`AverageMethod::Median`] removes spikes and keeps steps.
    /// `Slime` is an error, as is a window of even length, or without a finite and positive sum.
    /// `doubt` is as in [`Average`](crate::Average). Each result takes the sign of its key, and
    /// the default reference of `Linear` and `Logarithmic` is that key.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat};
    /// let shaky = [0.0f32, 0.02, 0.0, 0.02, 0.0].map(|h| Quat::new(h.sin(), 0.0, 0.0, h.cos()));
    /// let mut steady = [Quat::IDENTITY; 5];
    /// Kernels::fastest().smooth_track(&mut steady, None, shaky, [1.0, 2.0, 1.0], &Default::default())?;
    /// assert!(steady[1..4].iter().all(|q| (q.x - 0.01).abs() < 1e-6));
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[doc(alias("filter", "moving_average"))]
    pub fn smooth_track(
        self,
        mut out: impl Output<Quat>,
        doubt: Option<FloatsMut<'_>>,
        track: impl Input<Quat>,
        window: impl Input<f32>,
        options: &AverageOptions<'_>,
    ) -> Result<()> {
        smooth(
            self,
            out.view_mut(),
            ViewMut::or_discard(doubt),
            track.view(),
            window.view(),
            options,
        )
    }
}

fn smooth(
    kernels: Kernels,
    out: QuatsMut<'_>,
    doubt: FloatsMut<'_>,
    track: Quats<'_>,
    window: Floats<'_>,
    options: &AverageOptions<'_>,
) -> Result<()> {
    let (settings, weights) = (options.settings(out.len())?, window.count().unwrap_or(1));
    track.expect_len(out.len()).and(doubt.expect_len(out.len()))?;
    ErrorKind::InvalidOption.unless(weights % 2 == 1 && options.method != AverageMethod::Slime)?;
    let total: f64 = (0..weights).filter_map(|index| window.get(index)).map(f64::from).sum();
    ErrorKind::NonFinite.unless(total.is_finite())?;
    ErrorKind::WeightSumNotPositive.unless(total > 0.0)?;
    ErrorKind::OverlappingOutput.unless(!track.starts_with(&out.into()))?;
    let mut options = *options;
    if matches!(options.method, AverageMethod::Linear | AverageMethod::Logarithmic) {
        // About the identity, these methods would jump wherever the track passes a half turn.
        options.reference.get_or_insert(track);
    }
    average_windows(kernels.isa, (out, doubt), (track, window), &options, settings)?;
    align_and_mark(kernels, out, track)?;

    let reach = weights / 2;
    let moment =
        |row: usize| f64::from(window.get(row).unwrap_or(0.0)) * (row as f64 - reach as f64);
    let centre = ((0..weights).map(moment).sum::<f64>() / total) as f32;
    let windowed =
        WindowedTrack { kernels, track, keys: out.len(), window, reach, total, centre, settings };
    redo_marked(&windowed, out, doubt, options.reference)
}

/// Gives each result the sign of its key, and marks with NaN the results near which the plain
/// average is unreliable. That is where the key is lost or far from unit length, and where the
/// result is over a quarter turn from its key, as when a fast turn wraps around within a window.
#[inline(never)]
fn align_and_mark(kernels: Kernels, out: QuatsMut<'_>, track: Quats<'_>) -> Result<()> {
    let mean = out;
    elements!(in f32; kernels.isa, (out: Quat) = (mean: Quat, track: Quat) => {
        let is_unit = (track.dot(track) - 1.0).abs().le(L::splat(LENGTH_SLACK));
        let is_near = mean.dot(track).abs().gt(L::splat(FRAC_1_SQRT_2));
        kept_unit(mean).aligned_to(track).tainted_by(L::splat(f32::NAN).keep_if(!(is_unit & is_near)))
    })
}

/// Recomputes, with [`WindowedTrack::smooth_along_turn`], each result whose window reaches past an
/// end of the track or includes a marked result.
#[inline(never)]
fn redo_marked(
    windowed: &WindowedTrack<'_>,
    out: QuatsMut<'_>,
    doubt: FloatsMut<'_>,
    reference: Option<Quats<'_>>,
) -> Result<()> {
    let &WindowedTrack { keys, reach, .. } = windowed;
    let marks = View::from(out).real_parts().exact_reader();
    // The results before `done` are final, and those before `until` have to be made again.
    let (mut done, mut until) = (0, reach);
    // The place after the last key counts as marked, like a lost key.
    for index in 0..=keys {
        if index == keys || marks(index)[0].is_nan() {
            (done, until) = (done.max(index.saturating_sub(reach)), index + reach + 1);
        }
        // Later results are left alone for now, since their marks have yet to be read.
        while done < until.min(index + 1).min(keys) {
            let (mean, its_doubt) =
                windowed.smooth_along_turn(done, reference.and_then(|all| all.get(done)))?;
            out.set(done, mean)?;
            if !doubt.is_discarded() {
                doubt.set(done, its_doubt)?;
            }
            done += 1;
        }
    }
    Ok(())
}
