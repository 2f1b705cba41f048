//! Values that are read and written as doubles, without narrowing.

use crate::simd::inlined;
use crate::{Value, Vec3s, Vec3sMut, View};

impl Vec3sMut<'_> {
    /// Whether positions come in as doubles and go out as doubles, here or as velocities.
    #[inline]
    pub(crate) fn wants_doubles(
        self,
        velocity: Option<Vec3sMut<'_>>,
        inputs: &[Vec3s<'_>],
    ) -> bool {
        let is_double = |output: Vec3sMut<'_>| View::from(output).is_double();
        (is_double(self) || velocity.is_some_and(is_double)) && inputs.iter().any(View::is_double)
    }
}

impl<T: Value> View<'_, T> {
    /// Gives each element without narrowing, or NaN for one that is not there. One value for all
    /// is read now, before an output can overwrite it.
    #[inline]
    pub(crate) fn exact_reader(self) -> impl Fn(usize) -> T::Array<f64> {
        let shared = self.shared_f64();
        inlined(
            #[inline(always)]
            move |index| shared.or_else(|| self.get_f64(index)).unwrap_or(T::repeat(f64::NAN)),
        )
    }
}
