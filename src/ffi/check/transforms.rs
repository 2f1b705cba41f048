//! From C views of transforms to those of Rust.

use crate::ffi::*;
use crate::{Transforms, TransformsMut, View};

impl qk_transforms {
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    pub(crate) unsafe fn view<'a>(&self, count: usize) -> Result<Transforms<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(Transforms {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?.unwrap_or(View::one(&Vec3::ONE)),
            })
        }
    }

    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    pub(crate) unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<Transforms<'a>>> {
        let omitted = self.rotations.is_omitted()
            && self.translations.is_omitted()
            && self.scales.is_omitted();
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        if omitted { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
    }
}

impl qk_transforms_mut {
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    pub(crate) unsafe fn view<'a>(&self, count: usize) -> Result<TransformsMut<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(TransformsMut {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?,
            })
        }
    }
}
