//! Values that are read and written as doubles, without narrowing.

use crate::simd::inlined;
use crate::{Value, Vec3s, Vec3sMut, View};

impl Vec3sMut<'_> {
    /// Whether to compute in `f64`: some input is doubles, and so is this output or `velocity`.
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
    /// A closure that reads an element as doubles, or NaN if the index is out of range. A value
    /// that is shared by all elements is read now, before an output can overwrite it.
    #[inline]
    pub(crate) fn exact_reader(self) -> impl Fn(usize) -> T::Array<f64> {
        let shared = self.shared_f64();
        inlined(
            #[inline(always)]
            move |index| shared.or_else(|| self.get_f64(index)).unwrap_or(T::repeat(f64::NAN)),
        )
    }
}
