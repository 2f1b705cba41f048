//! Safe views of a run of values, in whatever layout their owner keeps them.

use super::Value;
use super::overlap::Footprint;
use super::raw::{ANY, Form, Layout, Raw, Spacing, real_part_first};
use crate::{ErrorKind, Mat3, Mat4, Quat, Result, Vec3};
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

/// Values to read: a slice, a field of each struct in one, separate arrays, blocks, or one value
/// for all elements.
///
/// Calls take anything that is an [`Input`](crate::Input), so you only need to name a view to
/// rearrange one:
///
/// ```
/// use quatkern::{Quat, Quats};
/// let real_part_first = [[1.0f64, 0.0, 0.0, 0.0]];
/// assert_eq!(Quats::from(&real_part_first).wxyz().get(0), Some(Quat::IDENTITY));
/// ```
///
/// A view stays on its thread. To share work, split the slices and view each part. Options that
/// could hold a view cross threads as [`SyncOptions`](crate::SyncOptions).
#[derive(Clone, Copy)]
pub struct View<'a, T: Value> {
    pub(crate) raw: Raw<T>,
    memory: PhantomData<&'a Cell<f32>>,
}

/// Values to write. Like a [`Cell`] it can be copied and read, which is how a call works in
/// place:
///
/// ```
/// use quatkern::{Kernels, Quat, QuatsMut};
/// let mut rotations = vec![Quat::new(0.0, 0.0, 0.0, 2.0); 100];
/// let both = QuatsMut::from(&mut rotations);
/// Kernels::fastest().normalize(both, both)?;
/// assert_eq!(rotations[99], Quat::IDENTITY);
/// # Ok::<(), quatkern::Error>(())
/// ```
///
/// Element `i` of an output may share memory with element `i` of an input. Any other overlap
/// gives unspecified values, but is safe.
///
/// An optional output is `None`, or `Some((&mut values).into())`.
#[derive(Clone, Copy)]
pub struct ViewMut<'a, T: Value> {
    pub(crate) raw: Raw<T>,
    memory: PhantomData<&'a Cell<f32>>,
}

/// Quaternions to read.
pub type Quats<'a> = View<'a, Quat>;
/// Quaternions to write.
pub type QuatsMut<'a> = ViewMut<'a, Quat>;
/// Vectors to read.
pub type Vec3s<'a> = View<'a, Vec3>;
/// Vectors to write.
pub type Vec3sMut<'a> = ViewMut<'a, Vec3>;
/// Numbers to read.
pub type Floats<'a> = View<'a, f32>;
/// Numbers to write.
pub type FloatsMut<'a> = ViewMut<'a, f32>;

impl<'a, T: Value> View<'a, T> {
    /// # Safety
    /// The elements of `raw` are readable for `'a`, and no other thread writes them.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(raw: Raw<T>) -> Self {
        Self { raw, memory: PhantomData }
    }

    /// The number of elements, or `None` if one value stands for any number of them.
    #[inline]
    pub fn count(&self) -> Option<usize> {
        (self.raw.layout.len != ANY).then_some(self.raw.layout.len)
    }

    /// Element `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        self.get_f64(index).map(T::narrowed)
    }

    /// `count` elements from `first`, which must start a block if the data is in blocks. A view of
    /// one shared value is returned unchanged.
    #[inline]
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self { raw: self.raw.slice(first, count)?, ..self })
    }

    /// The number of elements, or [`ANY`] if one value stands for all.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.raw.layout.len
    }

    #[inline(always)]
    pub(crate) fn expect_len(&self, count: usize) -> Result<()> {
        ErrorKind::LengthMismatch.unless_fits(count, self.len())
    }

    /// Whether every element is the same memory.
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.raw.layout.form == Form::Shared
    }

    /// Whether both views start at the same address.
    pub(crate) fn starts_with(&self, other: &View<'_, T>) -> bool {
        self.raw.has(0) && other.raw.has(0) && self.raw.pointers[0] == other.raw.pointers[0]
    }

    #[inline]
    pub(crate) fn is_double(&self) -> bool {
        self.raw.layout.spacing.double
    }

    /// The one value that stands for all elements, if there is one. A loop reads it before it writes
    /// any output, which may be the same memory.
    #[inline(always)]
    pub(crate) fn shared_f64(&self) -> Option<T::Array<f64>> {
        if self.is_shared() { self.get_f64(0) } else { None }
    }

    /// The components as stored, without narrowing.
    #[inline(always)]
    pub(crate) fn get_f64(&self, index: usize) -> Option<T::Array<f64>> {
        // SAFETY: the element exists, and a view's memory is readable.
        self.raw.has(index).then(|| unsafe { self.raw.read(index) })
    }
}

impl<'a, T: Value> ViewMut<'a, T> {
    /// # Safety
    /// The elements of `raw` are readable and writable for `'a`, no other thread uses them, and
    /// no reference to them is in use.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(raw: Raw<T>) -> Self {
        Self { raw, memory: PhantomData }
    }

    /// The number of elements.
    #[inline]
    pub fn count(&self) -> usize {
        self.raw.layout.len
    }

    /// Element `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        View::from(*self).get(index)
    }

    /// Replaces element `index`, which must exist.
    #[inline]
    pub fn set(&self, index: usize, value: T) -> Result<()> {
        let mut exact = T::repeat(0.0);
        for c in 0..T::COUNT {
            exact[c] = value.floats()[c].into();
        }
        self.set_f64(index, exact)
    }

    /// `count` elements from `first`, which must start a block if the data is in blocks.
    #[inline]
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self { raw: self.raw.slice(first, count)?, ..self })
    }

    /// Unwraps an optional output. One that was left out becomes a view that fits any length and
    /// discards what is written to it.
    #[inline]
    pub(crate) fn or_discard(output: Option<Self>) -> Self {
        let mut raw = Raw::empty().with_len(ANY);
        raw.layout.form = Form::Discarded;
        output.unwrap_or(Self { raw, memory: PhantomData })
    }

    #[inline(always)]
    pub(crate) fn is_double(&self) -> bool {
        self.raw.layout.spacing.double
    }

    #[inline(always)]
    pub(crate) fn is_discarded(&self) -> bool {
        self.raw.layout.form == Form::Discarded
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.raw.layout.len
    }

    #[inline(always)]
    pub(crate) fn expect_len(&self, count: usize) -> Result<()> {
        View::from(*self).expect_len(count)
    }

    #[inline]
    pub(crate) fn set_f64(&self, index: usize, value: T::Array<f64>) -> Result<()> {
        ErrorKind::IndexOutOfRange.unless(index < self.raw.layout.len)?;
        if self.raw.has(index) {
            // SAFETY: the element exists, and the memory of a mutable view is writable.
            unsafe { self.raw.write(index, value) };
        }
        Ok(())
    }
}

/// Joins views of single components, which must agree in everything but their start.
#[inline]
fn join<T: Value>(components: &[Raw<f32>]) -> Result<Raw<T>> {
    let Layout { spacing, len, .. } = components[0].layout;
    let mut pointers = T::repeat(core::ptr::null_mut());
    for (c, component) in components.iter().enumerate() {
        ErrorKind::LengthMismatch.unless_equal(len, component.layout.len)?;
        ErrorKind::LayoutMismatch.unless(component.layout.spacing == spacing)?;
        pointers[c] = component.pointers[0];
    }
    // The components of a single element or block may be adjacent by chance, in separate allocations.
    // Calling them separate arrays keeps each from being reached through another's pointer.
    if len <= spacing.lanes {
        return Ok(Raw::new(
            pointers,
            Spacing { stride: spacing.size(), lanes: 1, ..spacing },
            len,
        ));
    }
    Ok(Raw::new(pointers, spacing, len))
}

macro_rules! from_components {
    ($value:ident, $count:literal, $order:literal) => {
        impl<'a> View<'a, $value> {
            #[doc = concat!("From a view of each component, in the order ", $order, ": separate")]
            /// arrays, or separate fields of one struct. They must agree in length and spacing.
            #[inline]
            pub fn from_components(components: [impl Into<Floats<'a>>; $count]) -> Result<Self> {
                Ok(Self { raw: join(&components.map(|c| c.into().raw))?, memory: PhantomData })
            }
        }

        impl<'a> ViewMut<'a, $value> {
            #[doc = concat!("From a view of each component, in the order ", $order, ". They must")]
            /// agree in length and spacing, and not overlap.
            #[inline]
            pub fn from_components(components: [impl Into<FloatsMut<'a>>; $count]) -> Result<Self> {
                let raw = join::<$value>(&components.map(|c| c.into().raw))?;
                let Layout { spacing, len, .. } = raw.layout;
                let overlaps = len > 0 && Footprint::new(spacing, len)?.overlaps(&raw.pointers);
                ErrorKind::OverlappingOutput
                    .unless(!overlaps)
                    .map(|()| Self { raw, memory: PhantomData })
            }
        }
    };
}

from_components!(Quat, 4, "x, y, z, w");
from_components!(Vec3, 3, "x, y, z");

macro_rules! reordering {
    ($(#[$doc:meta])* $value:ident::$method:ident, $source:expr) => {
        reordering!(@on View, $(#[$doc])* $value::$method, $source);
        reordering!(@on ViewMut, $(#[$doc])* $value::$method, $source);
    };
    (@on $view:ident, $(#[$doc:meta])* $value:ident::$method:ident, $source:expr) => {
        impl $view<'_, $value> {
            $(#[$doc])*
            #[inline]
            #[must_use]
            pub fn $method(self) -> Self {
                Self { raw: self.raw.picked($source), ..self }
            }
        }
    };
}

reordering!(
    /// The same memory, taken to hold the real part first.
    Quat::wxyz, real_part_first
);
reordering!(
    /// The same memory, taken to be in the other major order.
    Mat3::transposed, |c| c % 3 * 3 + c / 3
);
reordering!(
    /// The same memory, taken to be in the other major order.
    Mat4::transposed, |c| c % 4 * 4 + c / 4
);

macro_rules! vector_parts {
    ($($view:ident),*) => {$(
        impl<'a> $view<'a, Quat> {
            /// A view of x, y and z.
            #[inline]
            pub(crate) fn vector_parts(self) -> $view<'a, Vec3> {
                $view { raw: self.raw.picked(|c| c), memory: PhantomData }
            }

            /// A view of w.
            #[inline]
            pub(crate) fn real_parts(self) -> $view<'a, f32> {
                $view { raw: self.raw.picked(|_| 3), memory: PhantomData }
            }
        }
    )*};
}

vector_parts!(View, ViewMut);

impl<'a, T: Value> From<ViewMut<'a, T>> for View<'a, T> {
    #[inline(always)]
    fn from(view: ViewMut<'a, T>) -> Self {
        Self { raw: view.raw, memory: PhantomData }
    }
}

impl<T: Value> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.count().unwrap_or(1)).filter_map(|i| self.get(i))).finish()
    }
}

impl<T: Value> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        View::from(*self).fmt(f)
    }
}
