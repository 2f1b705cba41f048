//! Reading values as doubles, without narrowing.

use crate::simd::inlined;
use crate::{Value, View};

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
