//! What cooking is asked for, and what it reports.

use crate::view::threads::shareable_options;
use crate::{Error, ErrorKind, Floats};
use core::fmt;

/// Options of [`cook`](crate::clip::Clip::cook).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CookOptions<'a> {
    /// A tolerance for each joint, in place of the call's single tolerance.
    pub tolerances: Option<Floats<'a>>,
    /// A skin distance for each joint, in place of the call's single skin distance.
    pub skin_distances: Option<Floats<'a>>,
    /// The highest frame rate at which tracks and cubic clips are resampled. The default is 1000.
    /// Keys that would need a higher rate to meet the tolerance are stored as they are.
    pub max_rate: f64,
}

shareable_options!(CookOptions {
    plain: [max_rate],
    views: [tolerances, skin_distances],
    nested: [],
});

impl Default for CookOptions<'_> {
    fn default() -> Self {
        Self { tolerances: None, skin_distances: None, max_rate: 1000.0 }
    }
}

/// The size and the accuracy that cooking reached.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CookInfo {
    /// The size of the stored form, in bytes.
    pub bytes: usize,
    /// Frames per second. It is their mean if they are not evenly spaced.
    pub rate: f64,
    /// The number of frames.
    pub frames: usize,
    /// The number of tracks that keep their own key times and exact values, beside the frames.
    pub kept_tracks: usize,
    /// The worst error, in the model's units. The worst is the one that is largest relative to its
    /// joint's tolerance.
    pub error: f32,
    /// The joint that has this error.
    pub joint: usize,
    /// The time of that error, in seconds.
    pub time: f64,
}

/// Why a clip was not cooked. It converts to an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CookError {
    /// The cause.
    pub error: Error,
    /// For [`ErrorKind::ToleranceNotMet`], the nearest that the cook came.
    pub reached: Option<CookInfo>,
}

impl CookError {
    /// The kind of the cause.
    pub const fn kind(&self) -> ErrorKind {
        self.error.kind()
    }
}

impl From<Error> for CookError {
    fn from(error: Error) -> Self {
        Self { error, reached: None }
    }
}

impl From<CookError> for Error {
    fn from(failure: CookError) -> Self {
        failure.error
    }
}

impl fmt::Display for CookError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(CookInfo { error, joint, time, rate, .. }) = self.reached else {
            return self.error.fmt(f);
        };
        let cause = Error::from(self.kind());
        write!(
            f,
            "{cause}: joint {joint} is out by {error} at {time:.4} s, at {rate:.1} frames a second"
        )
    }
}

impl core::error::Error for CookError {}
