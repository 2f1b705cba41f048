//! The loop over the elements of views.

use super::formula::{self, Formula, Operands, Site};
use super::operand::{PACKED, PLANAR};
use super::rounds::{Call, Tiles};
use crate::simd::{BLOCK, Isa};
use crate::view::ANY;
use crate::{ErrorKind, Input, Output, Result, Value, View, ViewMut};

/// Runs a formula over every element:
///
/// ```text
/// elements!(isa, (out: Quat) = (a: Quat, t: f32; frame: Frame) => formula(a, t, frame))
/// ```
///
/// The outputs name variables that are [`Output`]s, and the inputs name [`Input`]s; the first
/// output gives the length. In the formula the inputs are lane values, and `L` is their type.
/// Variables after the `;` are `Copy` and passed through; their types may borrow for `'a`.
///
/// `[each_layout, in_pairs]` before the outputs sets that [`Tuning`](formula::Tuning), and
/// `at site` before the arrow names the [`Site`].
macro_rules! elements {
    ($($call:tt)*) => { $crate::run::formula::formula!(elements, $($call)*) };
}
pub(crate) use elements;

#[inline(always)]
pub fn output<T: Value>(output: &mut impl Output<T>) -> ViewMut<'_, T> {
    output.view_mut()
}

#[inline(always)]
pub fn input<T: Value>(input: &impl Input<T>) -> View<'_, T> {
    input.view()
}

#[inline(always)]
pub fn run<F: Formula>(isa: Isa, operands: &Operands<'_, F>, formula: F) -> Result<()> {
    cover(&formula::call(isa, operands, &formula))
}

#[inline(never)]
fn cover(call: &Call<'_>) -> Result<()> {
    let count = call.operands[0].layout.len;
    let (mut fits, mut paths) = (count != ANY, call.paths);
    for operand in call.operands {
        fits &= operand.rows > 0 && (operand.layout.len == count || operand.layout.len == ANY);
        paths &= operand.paths;
    }
    ErrorKind::LengthMismatch.unless(fits)?;
    if count == 0 {
        return Ok(());
    }
    let tiles = &mut Tiles::new();
    let rounds = tiles.prepare(call, paths == PACKED);
    let (mut column, whole) = (0, count - count % BLOCK);
    while column < count {
        let (len, direct) = match (count - column).min(call.tile_groups * BLOCK) {
            _ if paths != 0 && column < whole => {
                (whole, if paths == PACKED { PACKED } else { PLANAR })
            }
            len => (len, if len.is_multiple_of(BLOCK) { PLANAR } else { 0 }),
        };
        // SAFETY: the lengths were checked. Either all operands suit the path, or the round fits.
        unsafe { rounds.run(Site { row: 0, column }, len, direct) };
        column += len;
    }
    Ok(())
}
