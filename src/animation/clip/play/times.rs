//! The time at which each character plays its clip.

use crate::{ErrorKind, Floats, Result, View};
use core::fmt;

/// Times in seconds: a view or a collection with one for each character, or one `f32` or `f64` for all.
#[derive(Clone, Copy)]
pub struct Times<'a> {
    pub(crate) view: Floats<'a>,
    /// It is added to each element. A view cannot own a time that was given by value, so that time is
    /// kept here, over a view of one zero.
    offset: f64,
}

impl Times<'_> {
    #[inline(always)]
    pub(crate) fn get(&self, character: usize) -> Option<f64> {
        self.view.get_f64(character).map(|[time]| time + self.offset)
    }

    #[inline(always)]
    pub(crate) fn finite(&self, character: usize) -> Result<f64> {
        let time = self.get(character).filter(|time| time.is_finite());
        time.ok_or(ErrorKind::NonFiniteTime.at(character))
    }

    #[inline(always)]
    pub(crate) fn is_double(&self) -> bool {
        self.view.is_double()
    }
}

impl<'a, Each: Into<Floats<'a>>> From<Each> for Times<'a> {
    #[inline(always)]
    fn from(times: Each) -> Self {
        Self { view: times.into(), offset: 0.0 }
    }
}

impl From<f32> for Times<'_> {
    #[inline(always)]
    fn from(time: f32) -> Self {
        Self { view: View::one(&0.0f32), offset: time.into() }
    }
}

impl From<f64> for Times<'_> {
    #[inline(always)]
    fn from(time: f64) -> Self {
        Self { view: View::one(&0.0f64), offset: time }
    }
}

impl fmt::Debug for Times<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let characters = 0..self.view.count().unwrap_or(1);
        f.debug_list().entries(characters.filter_map(|character| self.get(character))).finish()
    }
}
