//! What the loops know of a formula once its type is gone: where its operands are, and how to run it.

use super::operand::Paths;
use super::stream::UntypedStream;
use crate::simd::Isa;

/// The most outputs and inputs that one formula has.
pub const MAX_OPERANDS: usize = 12;

/// The row and the column of the element that is in the first lane.
#[derive(Clone, Copy)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

/// Consecutive whole groups of eight elements, for one pass of a formula's loop.
pub struct GroupRun {
    /// Points to a stream for each operand, outputs first.
    pub streams: *const UntypedStream,
    pub groups: usize,
    /// Where the first group starts.
    pub position: Position,
}

/// The loops of one formula. Calling them through this trait lets all formulas share the code that
/// checks lengths and moves elements.
pub trait CompiledFormula {
    /// Runs the formula on each run of groups.
    ///
    /// # Safety
    /// Each run has a stream for each operand, which holds `groups` groups of that operand's type.
    /// Inputs are readable and outputs writable. Every stream has the layout of every path in
    /// `paths`, and the formula is compiled for at least one of those paths.
    unsafe fn run(&self, isa: Isa, runs: &[GroupRun], paths: Paths);
}
