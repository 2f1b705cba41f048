//! A moving average along a track.
//!
//! First every window is averaged with SIMD. That is wrong for a few windows, mostly at the ends
//! and beside lost keys. Those are marked, and averaged again by `trend`.

use super::precision::in_precision_of;
use super::trend::{Request, Smoothing};
use super::window::{WindowedTrack, weight_in};
use crate::average::average_windows;
use crate::kernel::Quaternion;
use crate::kernel::average::Settings;
use crate::kernel::interpolate::kept_unit;
use crate::run::elements;
use crate::simd::{BLOCK, Isa, each};
use crate::{
    AverageMethod, AverageOptions, ErrorKind, Floats, FloatsMut, Input, Kernels, Output, Quat,
    Quats, QuatsMut, Result, View, ViewMut,
};
use core::f64::consts::FRAC_1_SQRT_2;
use core::ops::Range;

/// How far a key's squared length may be from 1 and still be averaged as it is. Keys that were
/// printed with three decimals are within this.
const LENGTH_SLACK: f64 = 0.004;

impl Kernels {
    /// Replaces each key of an evenly spaced track with the [`average`](Self::average) of those
    /// around it. `window` has an odd number of weights, of which the middle one is the key's own.
    /// Only their ratios matter. The cost is proportional to the length of the track times that of
    /// the window. `out` must not share memory with `track`.
    ///
    /// Under a symmetric window, a steady turn comes out unchanged. That holds at the ends and
    /// beside lost keys too, where the turn is estimated and removed before the remaining keys are
    /// averaged. A window with more weight on one side also shifts the track in time, to its centre
    /// of weight. `NlerpPositive` and the circular methods bend even a steady turn, and so does
    /// `Nlerp` where the keys' signs flip.
    ///
    /// Keys may have any length. A key that is zero or not finite is lost: it is left out of every
    /// window and gives NaN itself, which [`resample`](Self::resample) can bridge. A key whose
    /// remaining weights have no positive sum gives NaN too.
    ///
    /// For keys of unit length, a steady turn is kept within 1e-5 rad in floats, and within 1e-12 if
    /// either output is doubles.
    ///
    /// The default method suits noise, and [`AverageMethod::Median`] removes spikes and keeps
    /// steps. It is an error to use `Slime`, a window of even length, or a window whose sum is not
    /// finite and positive. A window is a list: a bare number is not taken as a count of keys.
    /// `doubt` is as in [`Average`](crate::Average). Each result takes the
    /// sign of its key, and the default reference of `Linear` and `Logarithmic` is that key.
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
    in_precision_of!([out, doubt], S => smooth_in::<S>(kernels, out, doubt, track, window, options))
}

fn smooth_in<S: Smoothing>(
    kernels: Kernels,
    out: QuatsMut<'_>,
    doubt: FloatsMut<'_>,
    track: Quats<'_>,
    window: Floats<'_>,
    options: &AverageOptions<'_>,
) -> Result<()> {
    let (settings, weights) = (options.settings(out.len())?, window.count().unwrap_or(1));
    track.expect_len(out.len()).and(doubt.expect_len(out.len()))?;
    ErrorKind::InvalidOption.unless(options.method != AverageMethod::Slime)?;
    ErrorKind::InvalidWindow.unless(weights % 2 == 1)?;
    let total: f64 = (0..weights).map(|row| weight_in::<S>(&window, row)).sum();
    ErrorKind::NonFinite.unless(total.is_finite())?;
    ErrorKind::WeightSumNotPositive.unless(total > 0.0)?;
    // A bare number such as 9 was meant as a count of keys, and would smooth nothing.
    ErrorKind::InvalidWindow.unless(window.count().is_some() || total < 2.0)?;
    ErrorKind::OverlappingOutput.unless(!track.starts_with(&out.into()))?;
    let mut options = *options;
    if matches!(options.method, AverageMethod::Linear | AverageMethod::Logarithmic) {
        // About the identity, these methods would jump wherever the track passes a half turn.
        options.reference.get_or_insert(track);
    }
    average_windows(kernels.isa, (out, doubt), (track, window), &options, settings)?;
    align_and_mark(kernels, out, track)?;

    let reach = weights / 2;
    let moment = |row: usize| weight_in::<S>(&window, row) / total * (row as f64 - reach as f64);
    let centre = (0..weights).map(moment).sum();
    let windowed = &WindowedTrack { track, keys: out.len(), window, reach, total, centre };
    Redo { isa: kernels.isa, windowed, out, doubt, settings, reference: options.reference }
        .marked::<S>()
}

/// Gives each result the sign of its key, and marks with NaN the results near which the plain
/// average is unreliable. That is where the key is lost or far from unit length, and where the
/// result is over a quarter turn from its key, as when a fast turn wraps around within a window.
#[inline(never)]
fn align_and_mark(kernels: Kernels, out: QuatsMut<'_>, track: Quats<'_>) -> Result<()> {
    let mean = out;
    elements!(kernels.isa, (out: Quat) = (mean: Quat, track: Quat) => {
        let is_unit = (track.dot(track) - L::one()).abs().le(L::constant(LENGTH_SLACK));
        let is_near = mean.dot(track).abs().gt(L::constant(FRAC_1_SQRT_2));
        kept_unit(mean).aligned_to(track).tainted_by(L::constant(f64::NAN).keep_if(!(is_unit & is_near)))
    })
}

/// What it takes to smooth some of the keys again, along the turn there.
struct Redo<'a> {
    isa: Isa,
    windowed: &'a WindowedTrack<'a>,
    out: QuatsMut<'a>,
    doubt: FloatsMut<'a>,
    settings: Settings,
    reference: Option<Quats<'a>>,
}

impl Redo<'_> {
    /// Recomputes each result whose window reaches past an end of the track or includes a marked result.
    #[inline(never)]
    fn marked<S: Smoothing>(&self) -> Result<()> {
        let &WindowedTrack { keys, reach, .. } = self.windowed;
        let marks = View::from(self.out).real_parts().exact_reader();
        // A run is made again only once it is whole. By then all its marks have been read.
        let mut run = 0..reach;
        // The place after the last key counts as marked, like a lost key.
        for mark in (0..keys).filter(|&index| marks(index)[0].is_nan()).chain([keys]) {
            let first = mark.saturating_sub(reach);
            if first > run.end {
                self.run::<S>(run)?;
                run = first..first;
            }
            run.end = keys.min(mark + reach + 1);
        }
        self.run::<S>(run)
    }

    fn run<S: Smoothing>(&self, results: Range<usize>) -> Result<()> {
        let mut firsts = results.clone().step_by(BLOCK);
        firsts.try_for_each(|first| self.block::<S>(first..results.end.min(first + BLOCK)))
    }

    /// Each result gets the sign of its key, or is NaN if that is lost.
    #[inline(never)]
    fn block<S: Smoothing>(&self, results: Range<usize>) -> Result<()> {
        let &Self { isa, windowed, out, doubt, settings, reference } = self;
        let index = |place: usize| (results.start + place).min(results.end - 1);
        let own_keys = each!(BLOCK, |place| windowed.key::<S>(index(place)));
        let references = reference.map(|all| {
            let read = all.exact_reader();
            let rotations = each!(BLOCK, |place| read(index(place)));
            each!(4, |c| each!(BLOCK, |place| S::nearest(rotations[place][c])))
        });
        let request = Request { windowed, results: results.clone(), settings, references };
        let smoothed =
            own_keys.iter().any(Option::is_some).then(|| S::smooth_along_turn(isa, &request));
        for (place, index) in results.enumerate() {
            let (mut rotation, mut its_doubt) = ([f64::NAN; 4], f64::NAN);
            if let (Some(own), Some(columns)) = (own_keys[place], &smoothed) {
                let mean = Quaternion::from_array(each!(4, |c| columns[c][place]));
                (rotation, its_doubt) =
                    (mean.aligned_to(own).to_array().map(S::into), columns[4][place].into());
            }
            out.set_f64(index, rotation).and(doubt.set_f64(index, [its_doubt]))?;
        }
        Ok(())
    }
}
