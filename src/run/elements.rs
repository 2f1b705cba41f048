//! The loop over the elements of views.

use super::compiled::{CompiledFormula, Position};
use super::direct;
use super::formula::{self, Formula};
use super::list::{And, Values, Views};
use super::operand::{Operand, Paths};
use super::tiled::{self, FEW_BLOCKS, FormulaCall, TILE_BLOCKS, Tiles};
use crate::simd::{BLOCK, Isa, inlined};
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
/// `at position` before the arrow names the [`Position`]. A `[staged]` formula gives values to keep, and
/// goes on with `; then (kept: Quat, square: f32) => rest_of_formula(kept, square)`.
macro_rules! elements {
    ($($call:tt)*) => { $crate::run::formula::formula!(elements, $($call)*) };
}
pub(crate) use elements;

pub type Arguments<'a, F> = Views<'a, <F as Formula>::Outputs, <F as Formula>::Inputs>;

#[inline(always)]
pub fn as_output<T: Value>(output: &impl Output<T>) -> Option<&ViewMut<'_, T>> {
    output.as_view_mut()
}

#[inline(always)]
pub fn output<'a, T: Value>(
    output: &'a mut impl Output<T>,
    room: &'a mut Option<ViewMut<'a, T>>,
) -> &'a ViewMut<'a, T> {
    room.insert(output.view_mut())
}

#[inline(always)]
pub fn input<'a, T: Value>(
    input: &'a impl Input<T>,
    room: &'a mut Option<View<'a, T>>,
) -> &'a View<'a, T> {
    input.view_in(room)
}

#[inline(always)]
pub fn run<F: Formula>(isa: Isa, views: &Arguments<'_, F>, formula: F) -> Result<()> {
    cover::<F::Outputs, F::Inputs>(isa, views, &formula, const { formula::paths::<F>() })
}

/// Checks the lengths, and runs the formula on every element. It is compiled once for all
/// formulas with these outputs and inputs.
#[inline(never)]
#[allow(clippy::redundant_closure, reason = "only a closure can be forced inline")]
fn cover<O: Values, I: Values>(
    isa: Isa,
    views: &Views<'_, O, I>,
    formula: &dyn CompiledFormula,
    compiled: Paths,
) -> Result<()> {
    let (mut first, mut misfit, mut paths) = (None, ANY, compiled);
    let mut check = inlined(
        #[inline(always)]
        |Operand { layout, paths: own, .. }: Operand<'_>| {
            if layout.len != *first.get_or_insert(layout.len) {
                misfit = misfit.min(layout.len);
            }
            paths &= own;
        },
    );
    O::for_each(
        views.0,
        #[inline(always)]
        |operand| check(operand),
    );
    I::for_each(
        views.1,
        #[inline(always)]
        |operand| check(operand),
    );
    let count = first.unwrap_or(ANY);
    if misfit != ANY || count == ANY {
        return Err(ErrorKind::LengthMismatch.between(count, misfit));
    }
    if paths != 0 && count > 0 {
        // SAFETY: the lengths were checked, and all views suit those paths.
        unsafe { direct::run::<O, I>(isa, views, formula, count, paths) };
    } else if count > 0 {
        let operands = And(O::operands(views.0), I::operands(views.1));
        // SAFETY: every operand was checked to have `count` elements.
        unsafe { through_tiles(&tiled::call::<O, I>(isa, &operands, formula, compiled), count) };
    }
    Ok(())
}

/// # Safety
/// Every operand has `count` elements, at least one.
#[inline(never)]
unsafe fn through_tiles(call: &FormulaCall<'_>, count: usize) {
    let tile_groups = count.div_ceil(BLOCK);
    // SAFETY: the caller guarantees the elements. The first branch tests that its groups fit, and
    // `tile_groups` was counted for `TILE_BLOCKS`.
    unsafe {
        if tile_groups <= call.tile_groups && tile_groups * call.components <= FEW_BLOCKS {
            in_tiles::<FEW_BLOCKS>(&FormulaCall { tile_groups, ..*call }, count)
        } else {
            in_tiles::<TILE_BLOCKS>(call, count)
        }
    }
}

/// # Safety
/// Every operand has `count` elements, and `N` is at least `call.tile_groups * call.components`.
#[inline(never)]
unsafe fn in_tiles<const N: usize>(call: &FormulaCall<'_>, count: usize) {
    let tiles = &mut Tiles::<N>::new();
    // SAFETY: the caller guarantees that `N` blocks are enough.
    let (tiled, most) = (unsafe { tiles.prepare(call) }, call.tile_groups * BLOCK);
    let mut column = 0;
    while column < count {
        // SAFETY: the elements are within `count`, start a group, and fit the tiles.
        unsafe { tiled.run(Position { row: 0, column }, most.min(count - column)) };
        column += most;
    }
}
