//! The loop of a formula on lanes of doubles.

use super::{DoubleStream, MOST_COMPONENTS};
use crate::Value;
use crate::run::compiled::{DoubleLoop, Position};
use crate::run::formula::{Formula, LanesOf};
use crate::run::list::{And, Values};
use crate::simd::{DoubleRows, Isa, dispatch_double_rows};

/// A formula that has a form for doubles.
pub trait DoubleFormula: Formula<Outputs: Streamed, Inputs: Streamed> {
    fn apply_to_doubles<L: DoubleRows>(
        self,
        position: Position,
        inputs: LanesOf<Self::Inputs, L>,
    ) -> LanesOf<Self::Outputs, L>;
}

impl<F: DoubleFormula> DoubleLoop for F {
    unsafe fn run(&self, isa: Isa, streams: *const (), count: usize, position: Position) {
        const { assert!(F::Outputs::COMPONENTS + F::Inputs::COMPONENTS <= MOST_COMPONENTS) };
        // SAFETY: the caller guarantees the streams and their groups.
        dispatch_double_rows!(isa, L => unsafe { run::<F, L>(*self, streams.cast(), count, position) })
    }
}

/// # Safety
/// `outputs` points to a stream for each output and then for each input, of that operand's type. Each
/// has `count` elements, rounded up to whole groups.
#[inline(always)]
unsafe fn run<F: DoubleFormula, L: DoubleRows>(
    formula: F,
    outputs: *const DoubleStream,
    count: usize,
    Position { row, column }: Position,
) {
    let (inputs, mut index) = (outputs.wrapping_add(F::Outputs::LEN), 0);
    while index < count {
        // SAFETY: the lanes divide a group, so a step that starts below `count` is within the streams.
        unsafe {
            let position = Position { row, column: column + index };
            let values = F::Inputs::load_doubles::<L>(inputs, index);
            F::Outputs::store_doubles(
                outputs,
                index,
                formula.apply_to_doubles::<L>(position, values),
            );
        }
        index += L::WIDTH;
    }
}

/// A list of values, each of which is loaded from or stored to its own one of an array of streams.
pub trait Streamed: Values {
    /// # Safety
    /// There is a stream for each value, of its type, in which the step from `index` is readable.
    unsafe fn load_doubles<L: DoubleRows>(
        streams: *const DoubleStream,
        index: usize,
    ) -> Self::Lanes<L>;

    /// # Safety
    /// There is a stream for each value, of its type, in which the step from `index` is writable.
    unsafe fn store_doubles<L: DoubleRows>(
        streams: *const DoubleStream,
        index: usize,
        values: Self::Lanes<L>,
    );
}

impl Streamed for () {
    #[inline(always)]
    unsafe fn load_doubles<L: DoubleRows>(_: *const DoubleStream, _: usize) {}
    #[inline(always)]
    unsafe fn store_doubles<L: DoubleRows>(_: *const DoubleStream, _: usize, (): ()) {}
}

impl<T: Value, Rest: Streamed> Streamed for And<T, Rest> {
    #[inline(always)]
    unsafe fn load_doubles<L: DoubleRows>(
        streams: *const DoubleStream,
        index: usize,
    ) -> Self::Lanes<L> {
        // SAFETY: the caller guarantees this value's stream and those of the rest.
        unsafe { And((*streams).load::<T, L>(index), Rest::load_doubles(streams.add(1), index)) }
    }

    #[inline(always)]
    unsafe fn store_doubles<L: DoubleRows>(
        streams: *const DoubleStream,
        index: usize,
        And(first, rest): Self::Lanes<L>,
    ) {
        // SAFETY: the caller guarantees this value's stream and those of the rest.
        unsafe {
            (*streams).store::<T, L>(index, first);
            Rest::store_doubles(streams.add(1), index, rest);
        }
    }
}
