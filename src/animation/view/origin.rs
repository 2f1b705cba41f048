//! Positions that are too far away for a float.

use crate::simd::each;
use crate::{Vec3, Vec3s};

/// A character's translation in `f64`. Kinematics works relative to it in floats and adds it last,
/// so that joints far from the world's origin keep their precision.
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

    /// The position at `offset` from this origin.
    #[inline]
    pub fn plus(self, offset: Vec3) -> [f64; 3] {
        each!(3, |c| self.0[c] + f64::from(offset.to_array()[c]))
    }

    /// The offset from `other` to this origin, subtracted in `f64`.
    #[inline]
    pub fn less(self, other: Self) -> Vec3 {
        each!(3, |c| (self.0[c] - other.0[c]) as f32).into()
    }

    /// The origin as floats, if that is exact. Adding those floats then gives the same bits as
    /// adding in `f64` and rounding.
    #[inline]
    pub fn narrow(self) -> Option<Vec3> {
        let [x, y, z] = self.0;
        let fits = |exact: f64| f64::from(exact as f32) == exact;
        (fits(x) & fits(y) & fits(z)).then_some(Vec3::new(x as f32, y as f32, z as f32))
    }
}
