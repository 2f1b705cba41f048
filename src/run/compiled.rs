//! What the code that is shared by all formulas knows of one.

use super::paths::Paths;
use crate::simd::Isa;

/// The most outputs and inputs that one formula has.
pub const MAX_OPERANDS: usize = 12;

/// The row and the column of the element that is in the first lane.
#[derive(Clone, Copy)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

impl Position {
    pub const FIRST: Self = Self { row: 0, column: 0 };
}

/// The loops of one formula. Calling them through this trait lets all formulas share the code that
/// moves elements through tiles.
pub trait CompiledFormula {
    /// Runs the formula on `count` elements, the first of which is at `position`.
    ///
    /// # Safety
    /// `views` points to an array with a reference to a `Raw` view for each operand, outputs first, of
    /// that operand's type. Each view has `count` elements, at least one, and suits every one of
    /// `paths`, which include `ANY_LAYOUT`. Inputs are readable and outputs writable.
    unsafe fn run(
        &self,
        isa: Isa,
        views: *const (),
        count: usize,
        position: Position,
        paths: Paths,
    );

    /// Whether the formula reads sets, which have tiles of their own on the stack.
    fn reads_sets(&self) -> bool;

    /// The formula's loop for doubles, unless it has only floats.
    #[cfg(feature = "doubles")]
    fn double_loop(&self) -> Option<&dyn DoubleLoop>;
}

/// The loop of one formula on lanes of doubles.
#[cfg(feature = "doubles")]
pub trait DoubleLoop {
    /// Runs the formula on `count` elements, the first of which is at `position`.
    ///
    /// # Safety
    /// `streams` points to a `DoubleStream` for each operand, outputs first, of that operand's type. Each
    /// has `count` elements, rounded up to whole groups. Inputs are readable and outputs writable.
    unsafe fn run(&self, isa: Isa, streams: *const (), count: usize, position: Position);
}
