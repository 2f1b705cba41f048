//! The copy between any two layouts.

use super::formula::{And, Formula, LanesOf, Site};
use super::operand::{Operand, Typed};
use crate::simd::{Isa, Lanes};
use crate::{Mat3, Mat3x4, Mat4, Quat, Result, Value, Vec3, View, ViewMut};
use core::marker::PhantomData;

#[inline]
pub fn copy<T: Value>(isa: Isa, out: ViewMut<'_, T>, input: View<'_, T>) -> Result<()> {
    if !(input.is_double() && View::from(out).is_double()) {
        // SAFETY: both operands are of `T`, and the first can be written.
        return unsafe { through_lanes(isa, Typed::from(&out).0, Typed::from(&input).0) };
    }
    // From doubles to doubles, nothing may pass through an `f32`.
    input.expect_len(out.len())?;
    let shared = input.shared_f64();
    for index in 0..out.len() {
        shared
            .or_else(|| input.get_f64(index))
            .map_or(Ok(()), |value| out.set_f64(index, value))?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Same<T>(PhantomData<T>);

impl<T: Value> Formula for Same<T> {
    type Outputs = And<T, ()>;
    type Inputs = And<T, ()>;

    #[inline(always)]
    fn apply<L: Lanes>(
        self,
        _: Site,
        value: LanesOf<Self::Inputs, L>,
    ) -> LanesOf<Self::Outputs, L> {
        value
    }
}

/// Not generic, so that the loops are compiled here and not in each user's crate.
///
/// # Safety
/// Both operands have the same value type, and `out` can be written.
#[inline(never)]
unsafe fn through_lanes(isa: Isa, out: Operand<'_>, input: Operand<'_>) -> Result<()> {
    unsafe fn of<T: Value>(isa: Isa, out: Operand<'_>, input: Operand<'_>) -> Result<()> {
        // SAFETY: the caller found the type of both.
        let operands = unsafe { And(And(Typed::assume(out), ()), And(Typed::assume(input), ())) };
        super::elements::run(isa, &operands, Same::<T>(PhantomData))
    }
    let of_type = match out.pointers.len() {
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
