//! A moving average along a track.

use crate::average::average_sets;
use crate::run::sets::{Sliding, with_sliding_window};
use crate::{
    AverageMethod, AverageOptions, ErrorKind, Floats, FloatsMut, Input, Kernels, Output, Quat,
    Quats, QuatsMut, Result, ViewMut,
};

impl Kernels {
    /// Replaces each key of an evenly spaced track with the [`average`](Self::average) of those
    /// around it. `window` has an odd number of weights, of which the middle one is the key's own.
    /// Only their ratios matter. The time grows with the length of the track times that of the
    /// window, and this does not work in place.
    ///
    /// Near an end, the weights that reach beyond it are left out, which draws a moving track
    /// inwards. A key that is zero or not finite is left out in the same way, and gives NaN itself.
    /// So does a key whose remaining weights have no positive sum.
    ///
    /// The default method suits noise, and [`AverageMethod::Median`] removes spikes and keeps steps.
    /// `Slime` is an error, as is a window of even length, or without a finite and positive sum.
    /// `doubt` is as in [`Average`](crate::Average). Each result takes the sign of its key.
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
    with_sliding_window(
        kernels.isa,
        &Sliding::new(kernels.isa, (track, out.len()), window),
        |sets| average_sets(kernels.isa, out, doubt, sets, options, settings),
    )?;
    kernels.align(out, out, track)
}
