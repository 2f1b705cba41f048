//! The copy between any two layouts.

use super::compiled::Position;
use super::elements;
use super::formula::{Formula, LanesOf};
use super::list::And;
use crate::simd::{FloatLanes, Isa};
use crate::{Mat3, Mat3x4, Mat4, Quat, Result, Value, Vec3, View, ViewMut};
use core::marker::PhantomData;

#[inline]
pub fn copy<T: Value>(isa: Isa, out: ViewMut<'_, T>, input: View<'_, T>) -> Result<()> {
    // SAFETY: the pointers are to a `ViewMut` and a `View` of `T`, which has `T::COUNT` components.
    unsafe { through_lanes(isa, T::COUNT, (&raw const out).cast(), (&raw const input).cast()) }
}

#[derive(Clone, Copy)]
struct Same<T> {
    /// Floats are copied on lanes of floats even to doubles, which is as exact and quicker.
    #[cfg_attr(not(feature = "doubles"), allow(dead_code))]
    from_doubles: bool,
    value: PhantomData<T>,
}

impl<T: Value> Formula for Same<T> {
    type Outputs = And<T, ()>;
    type Inputs = And<T, ()>;
    type Middle = And<T, ()>;

    #[inline(always)]
    fn start<L: FloatLanes>(
        self,
        _: Position,
        value: LanesOf<And<T, ()>, L>,
    ) -> LanesOf<And<T, ()>, L> {
        value
    }

    #[inline(always)]
    fn finish<L: FloatLanes>(value: LanesOf<And<T, ()>, L>) -> LanesOf<And<T, ()>, L> {
        value
    }

    #[cfg(feature = "doubles")]
    fn in_doubles(&self) -> Option<&dyn super::compiled::DoubleLoop> {
        self.from_doubles.then_some(self)
    }
}

#[cfg(feature = "doubles")]
impl<T: Value> super::in_doubles::DoubleFormula for Same<T> {
    #[inline(always)]
    fn apply_to_doubles<L: crate::simd::DoubleRows>(
        self,
        _: Position,
        value: LanesOf<And<T, ()>, L>,
    ) -> LanesOf<And<T, ()>, L> {
        value
    }
}

/// Not generic, so that the loops are compiled here and not in each user's crate.
///
/// # Safety
/// `out` is a [`ViewMut`] and `input` a [`View`], of the value type that has so many `components`.
#[inline(never)]
unsafe fn through_lanes(
    isa: Isa,
    components: usize,
    out: *const (),
    input: *const (),
) -> Result<()> {
    /// # Safety
    /// `out` points to a `ViewMut` of `T`, and `input` to a `View` of `T`.
    unsafe fn of<T: Value>(isa: Isa, out: *const (), input: *const ()) -> Result<()> {
        // SAFETY: the caller guarantees that these point to a `ViewMut` and a `View` of `T`.
        let (out, input) =
            unsafe { (&*out.cast::<ViewMut<'_, T>>(), &*input.cast::<View<'_, T>>()) };
        let views = And(And(out.into(), ()), And(input.into(), ()));
        let same = Same::<T> { from_doubles: input.is_double(), value: PhantomData };
        elements::run(isa, elements::check(&views)?, &same)
    }
    let of_type = match components {
        1 => of::<f32>,
        3 => of::<Vec3>,
        4 => of::<Quat>,
        9 => of::<Mat3>,
        12 => of::<Mat3x4>,
        _ => of::<Mat4>,
    };
    // SAFETY: no two value types have the same number of components.
    unsafe { of_type(isa, out, input) }
}
