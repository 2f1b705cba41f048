//! Positions that are too far away for a float.

use crate::simd::each;
use crate::{Vec3, Vec3s};

/// A translation that is kept apart and added last, so that neither a double nor a long way from
/// the origin costs the joints their digits.
#[derive(Clone, Copy)]
pub struct Origin(pub [f64; 3]);

impl Default for Origin {
    #[inline(always)]
    fn default() -> Self {
        Self([0.0; 3])
    }
}

impl Origin {
    #[inline]
    pub fn of(translations: Vec3s<'_>, index: usize) -> Self {
        Self(translations.get_f64(index).unwrap_or([0.0; 3]))
    }

    #[inline]
    pub fn plus(self, offset: Vec3) -> [f64; 3] {
        each!(3, |c| self.0[c] + f64::from(offset.to_array()[c]))
    }

    #[inline]
    pub fn less(self, other: Self) -> Vec3 {
        each!(3, |c| (self.0[c] - other.0[c]) as f32).into()
    }

    /// As floats, if that loses nothing. Adding those gives the bits of adding in `f64`.
    #[inline]
    pub fn narrow(self) -> Option<Vec3> {
        let [x, y, z] = self.0;
        let fits = |exact: f64| f64::from(exact as f32) == exact;
        (fits(x) & fits(y) & fits(z)).then_some(Vec3::new(x as f32, y as f32, z as f32))
    }
}
