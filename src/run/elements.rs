//! The loop over the elements of views.

use super::compiled::{CompiledFormula, Position};
use super::formula::{Formula, ViewsOf};
use super::list::{And, Values, Views};
use super::paths::Paths;
use super::short_call::ShortCall;
use super::tiled::{self, FEW_BLOCKS, FEWEST_BLOCKS, FormulaCall, TILE_BLOCKS, Tiles};
use crate::simd::{BLOCK, Isa, inlined};
use crate::view::{ANY, Layout};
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
/// The formula is compiled for floats and for doubles, and runs in doubles if an output holds them.
/// One that reads a model of floats is declared as `elements!(in f32; isa, ...)`, and has only floats.
///
/// `[each_layout, in_pairs]` before the outputs sets that [`Tuning`](formula::Tuning), and
/// `at position` before the arrow names the [`Position`]. A `[staged]` formula gives values to keep, and
/// goes on with `; then (kept: Quat, square: f32) => rest_of_formula(kept, square)`.
macro_rules! elements {
    (in f32; $($call:tt)*) => { $crate::run::formula::formula!(elements, floats, $($call)*) };
    ($($call:tt)*) => { $crate::run::formula::formula!(elements, both, $($call)*) };
}
pub(crate) use elements;

/// Views whose lengths agree, and the paths that can use all of them in place.
pub struct Arguments<'a, F: Formula> {
    views: &'a ViewsOf<'a, F>,
    paths: Paths,
}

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

/// This is inlined into the caller. For slices, blocks and plain pointers the layout is known there,
/// so only the comparison of the lengths is left of it.
#[inline(always)]
pub fn check<'a, F: Formula>(views: &'a ViewsOf<'a, F>) -> Result<Arguments<'a, F>> {
    let (count, mut misfit, mut paths) = (length::<F>(views), ANY, !0);
    let mut note = inlined(
        #[inline(always)]
        |layout: &Layout, own_paths: Paths| {
            if layout.len != count {
                misfit = misfit.min(layout.len);
            }
            paths &= own_paths;
        },
    );
    F::Outputs::for_each_layout(
        views.0,
        #[inline(always)]
        |layout, paths| note(layout, paths),
    );
    F::Inputs::for_each_layout(
        views.1,
        #[inline(always)]
        |layout, paths| note(layout, paths),
    );
    if misfit != ANY || count == ANY {
        return Err(ErrorKind::LengthMismatch.between(count, misfit));
    }
    Ok(Arguments { views, paths })
}

/// The length of the first output, which is that of the call.
#[inline(always)]
fn length<F: Formula>(views: &ViewsOf<'_, F>) -> usize {
    let mut first = None;
    F::Outputs::for_each_layout(
        views.0,
        #[inline(always)]
        |layout, _| _ = first.get_or_insert(layout.len),
    );
    first.unwrap_or(ANY)
}

#[inline(always)]
pub fn as_short_call<'a, F: Formula>(
    &Arguments { views, paths }: &Arguments<'a, F>,
    formula: F,
) -> Option<ShortCall<'a, F>> {
    // SAFETY: `check` found that every view has the length of the call, and suits `paths`.
    unsafe { ShortCall::new(formula, views, length::<F>(views), paths) }
}

#[inline(always)]
pub fn run<F: Formula>(
    isa: Isa,
    Arguments { views, paths }: Arguments<'_, F>,
    formula: &F,
) -> Result<()> {
    let count = length::<F>(views);
    // SAFETY: `check` found that every view has `count` elements, and suits `paths`.
    unsafe {
        if paths != 0 && count > 0 {
            formula.run(isa, core::ptr::from_ref(views).cast(), count, Position::FIRST, paths);
        } else if count > 0 {
            with_tiles::<F::Outputs, F::Inputs>(isa, views, formula, count);
        }
    }
    Ok(())
}

/// It is compiled once for all formulas with these outputs and inputs.
///
/// # Safety
/// Every view has `count` elements, at least one, and the formula takes these outputs and inputs.
#[inline(never)]
unsafe fn with_tiles<O: Values, I: Values>(
    isa: Isa,
    views: &Views<'_, O, I>,
    formula: &dyn CompiledFormula,
    count: usize,
) {
    let operands = And(O::operands(views.0), I::operands(views.1));
    // SAFETY: the caller guarantees the elements.
    unsafe { through_tiles(&tiled::call::<O, I>(isa, &operands, formula), count) };
}

/// # Safety
/// Every operand has `count` elements, at least one.
#[inline(never)]
unsafe fn through_tiles(call: &FormulaCall<'_>, count: usize) {
    #[cfg(feature = "doubles")]
    if let Some(formula) = call.double_loop() {
        // SAFETY: the caller guarantees the elements, which are one row.
        return unsafe { super::in_doubles::run(call, formula, 1, count) };
    }
    let tile_groups = count.div_ceil(BLOCK);
    let fewest = FEWEST_BLOCKS / call.components / 2 * 2;
    // SAFETY: the caller guarantees the elements. The first two branches take only as many groups as
    // fit, and `call.tile_groups` was counted for `TILE_BLOCKS`.
    unsafe {
        if call.formula.reads_sets() && fewest > 0 {
            in_tiles::<FEWEST_BLOCKS>(&FormulaCall { tile_groups: fewest, ..*call }, count)
        } else if tile_groups <= call.tile_groups && tile_groups * call.components <= FEW_BLOCKS {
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
