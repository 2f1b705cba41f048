//! The options of the averages, and their checks.

use super::check_iteration;
use crate::kernel::average::Settings;
use crate::run::sets::Weighing;
use crate::view::threads::shareable_options;
use crate::{AverageMethod, ErrorKind, Quats, Result};

/// A method of averaging, with its settings. Start from `AverageMethod::….into()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AverageOptions<'a> {
    /// The default is the eigenvector mean.
    pub method: AverageMethod,
    /// One rotation per result, such as the rest pose or a mean. `Linear`, `Logarithmic` and
    /// `Slime` average about it, and use the identity if there is none. `Sasquatch` and `Median`
    /// start their iteration from it.
    pub reference: Option<Quats<'a>>,
    /// `Sasquatch`: how far each step moves, as a multiple of the mean logarithm about the current
    /// estimate, between 0 and 2. The default, 1, is quickest for clustered data, and about 1.13
    /// for widely scattered data.
    pub step: f32,
    /// `Sasquatch` stops once the mean logarithm is no longer than this, and `Median` once a step
    /// is. The unit is half-angle radians. The default is 1e-6. In floats, rounding stops progress
    /// near 1e-7. With the default, a call on doubles uses 1e-14.
    pub tolerance: f32,
    /// `Sasquatch` and `Median`: the most steps, from 1 to 10,000. The default is 32. With the
    /// default, a call on doubles takes up to 96.
    pub max_steps: u32,
    /// `SmoothedCircular`: what is added to each mean cosine, from −1 to 1. It pulls an angle
    /// towards 0 by up to its arcsine. The default is 0.25.
    pub smoothing: f32,
}

shareable_options!(AverageOptions {
    plain: [method, step, tolerance, max_steps, smoothing],
    views: [reference],
    nested: [],
    from: AverageMethod,
});

impl From<AverageMethod> for AverageOptions<'_> {
    #[inline]
    fn from(method: AverageMethod) -> Self {
        let (max_steps, tolerance) = Settings::DEFAULT_LIMITS;
        Self { method, reference: None, step: 1.0, tolerance, max_steps, smoothing: 0.25 }
    }
}

impl Default for AverageOptions<'_> {
    fn default() -> Self {
        AverageMethod::default().into()
    }
}

impl<'a> AverageOptions<'a> {
    /// These options with a [`reference`](Self::reference).
    #[must_use]
    pub fn with_reference(self, reference: impl Into<Quats<'a>>) -> Self {
        Self { reference: Some(reference.into()), ..self }
    }

    /// The checked settings for `count` results.
    #[inline]
    pub(crate) fn settings(&self, count: usize) -> Result<Settings> {
        check_iteration(self.max_steps, self.tolerance)?;
        check_smoothing(self.smoothing)?;
        ErrorKind::InvalidOption.unless(self.step > 0.0 && self.step < 2.0)?;
        self.reference.as_ref().map_or(Ok(()), |reference| reference.expect_len(count))?;
        Ok(self.unchecked_settings())
    }

    #[inline(always)]
    pub(crate) fn unchecked_settings(&self) -> Settings {
        let &Self { method, step, tolerance, max_steps, smoothing, .. } = self;
        Settings { method, step, tolerance, max_steps, smoothing }
    }
}

#[inline]
pub(super) fn check_smoothing(smoothing: f32) -> Result<()> {
    ErrorKind::InvalidOption.unless((-1.0..=1.0).contains(&smoothing))
}

pub(super) fn weighing(method: AverageMethod) -> Weighing {
    if method == AverageMethod::Slime { Weighing::Absolute } else { Weighing::Ratios }
}
