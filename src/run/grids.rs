//! The loop over the rows and columns of grids.

use super::compiled::Position;
use super::formula::Formula;
use super::list::Operands;
use super::short_call::ShortCall;
use super::tiled::{self, FormulaCall, MAX_TILE_GROUPS, TILE_BLOCKS, Tiles};
use crate::simd::{BLOCK, Isa};
use crate::view::ANY;
use crate::{ErrorKind, Result};

/// The loop takes at most this many adjacent columns down all the rows, and then the next ones.
pub const WIDEST: usize = MAX_TILE_GROUPS * BLOCK;

/// [`elements!`](super::elements!) for variables that are grids. An output may be an `Option`.
///
/// An input that all rows share is read before any row is written, so it may be one of them.
macro_rules! grids {
    (in f32; $($call:tt)*) => { $crate::run::formula::formula!(grids, floats, $($call)*) };
    ($($call:tt)*) => { $crate::run::formula::formula!(grids, both, $($call)*) };
}
pub(crate) use grids;

pub type Arguments<'a, F> = &'a Operands<'a, <F as Formula>::Outputs, <F as Formula>::Inputs>;

#[inline(always)]
pub fn as_output<G>(grid: &G) -> Option<&G> {
    Some(grid)
}

#[inline(always)]
pub fn output<'a, G>(grid: &'a mut G, _: &mut Option<()>) -> &'a G {
    grid
}

#[inline(always)]
pub fn input<'a, G>(grid: &'a G, _: &mut Option<()>) -> &'a G {
    grid
}

/// Shapes are checked later, by code that all formulas share.
#[inline(always)]
pub fn check<F: Formula>(operands: Arguments<'_, F>) -> Result<Arguments<'_, F>> {
    Ok(operands)
}

/// Grids are cut into rows first, so no call on them is short.
#[inline(always)]
pub fn as_short_call<'a, F: Formula>(_: &Arguments<'a, F>, _: F) -> Option<ShortCall<'a, F>> {
    None
}

#[inline(always)]
pub fn run<F: Formula>(isa: Isa, operands: Arguments<'_, F>, formula: &F) -> Result<()> {
    cover(&tiled::call::<F::Outputs, F::Inputs>(isa, operands, formula))
}

#[inline(never)]
fn cover(call: &FormulaCall<'_>) -> Result<()> {
    let (rows, columns) = (call.operands[0].rows, call.operands[0].layout.len);
    ErrorKind::LengthMismatch.unless(rows != ANY && columns != ANY)?;
    for grid in call.operands {
        ErrorKind::LengthMismatch.unless_fits(rows, grid.rows)?;
        ErrorKind::LengthMismatch.unless_fits(columns, grid.layout.len)?;
    }
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    #[cfg(feature = "doubles")]
    if let Some(formula) = call.double_loop() {
        // SAFETY: the shapes were checked.
        unsafe { super::in_doubles::run(call, formula, rows, columns) };
        return Ok(());
    }
    // SAFETY: the shapes were checked.
    unsafe { in_floats(call, rows, columns) };
    Ok(())
}

/// It is a function of its own, so that its tiles take no stack while a call runs in doubles.
///
/// # Safety
/// Every operand has that many rows and columns, or repeats to fill them.
#[inline(never)]
unsafe fn in_floats(call: &FormulaCall<'_>, rows: usize, columns: usize) {
    let (tiles, widest) = (&mut Tiles::<TILE_BLOCKS>::new(), call.tile_groups * BLOCK);
    // SAFETY: `call.tile_groups` was counted for `TILE_BLOCKS`.
    let tiled = unsafe { tiles.prepare(call) };
    for column in (0..columns).step_by(widest) {
        let len = widest.min(columns - column);
        for row in 0..rows {
            // SAFETY: the operands have the columns, which fit the tiles, and row 0 came first.
            unsafe { tiled.run(Position { row, column }, len) };
        }
    }
}
