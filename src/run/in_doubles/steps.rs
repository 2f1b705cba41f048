//! The loop of a formula on lanes of doubles.

use super::{DoubleStream, MOST_COMPONENTS};
use crate::Value;
use crate::run::compiled::{DoubleLoop, Position};
use crate::run::formula::{Formula, LanesOf, compiled_paths};
use crate::run::list::{And, Values};
use crate::run::paths::{PACKED, PACKED_WITH_TRIPLES};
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
        dispatch_double_rows!(isa, L => unsafe { by_layout::<F, L>(*self, streams.cast(), count, position) })
    }
}

/// A cheap and common formula has a second loop on AVX, for calls whose values are all packed.
///
/// # Safety
/// `outputs` points to a stream for each output and then for each input, of that operand's type. Each
/// has `count` elements, rounded up to whole groups.
#[inline(always)]
unsafe fn by_layout<F: DoubleFormula, L: DoubleRows>(
    formula: F,
    outputs: *const DoubleStream,
    count: usize,
    position: Position,
) {
    // SAFETY: the caller guarantees the streams, and the loop for packed ones is tested for.
    unsafe {
        if const { compiled_paths::<F>() & (PACKED | PACKED_WITH_TRIPLES) != 0 && L::WIDTH >= 4 }
            && F::Outputs::are_packed(outputs) & F::Inputs::are_packed(outputs.add(F::Outputs::LEN))
        {
            run::<F, L, true>(formula, outputs, count, position);
        } else {
            run::<F, L, false>(formula, outputs, count, position);
        }
    }
}

/// # Safety
/// `outputs` points to a stream for each output and then for each input, of that operand's type. Each
/// has `count` elements, rounded up to whole groups, and is packed if `IS_PACKED`.
#[inline(always)]
unsafe fn run<F: DoubleFormula, L: DoubleRows, const IS_PACKED: bool>(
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
            let values = F::Inputs::load_doubles::<L, IS_PACKED>(inputs, index);
            F::Outputs::store_doubles::<L, IS_PACKED>(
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
    /// There is a stream for each value.
    unsafe fn are_packed(streams: *const DoubleStream) -> bool;

    /// # Safety
    /// There is a stream for each value, of its type, in which the step from `index` is readable. It is
    /// packed if `IS_PACKED`.
    unsafe fn load_doubles<L: DoubleRows, const IS_PACKED: bool>(
        streams: *const DoubleStream,
        index: usize,
    ) -> Self::Lanes<L>;

    /// # Safety
    /// There is a stream for each value, of its type, in which the step from `index` is writable. It is
    /// packed if `IS_PACKED`.
    unsafe fn store_doubles<L: DoubleRows, const IS_PACKED: bool>(
        streams: *const DoubleStream,
        index: usize,
        values: Self::Lanes<L>,
    );
}

impl Streamed for () {
    #[inline(always)]
    unsafe fn are_packed(_: *const DoubleStream) -> bool {
        true
    }
    #[inline(always)]
    unsafe fn load_doubles<L: DoubleRows, const IS_PACKED: bool>(_: *const DoubleStream, _: usize) {
    }
    #[inline(always)]
    unsafe fn store_doubles<L: DoubleRows, const IS_PACKED: bool>(
        _: *const DoubleStream,
        _: usize,
        (): (),
    ) {
    }
}

impl<T: Value, Rest: Streamed> Streamed for And<T, Rest> {
    #[inline(always)]
    unsafe fn are_packed(streams: *const DoubleStream) -> bool {
        // SAFETY: the caller guarantees this value's stream and those of the rest.
        unsafe { (*streams).is_packed::<T>() & Rest::are_packed(streams.add(1)) }
    }

    #[inline(always)]
    unsafe fn load_doubles<L: DoubleRows, const IS_PACKED: bool>(
        streams: *const DoubleStream,
        index: usize,
    ) -> Self::Lanes<L> {
        // SAFETY: the caller guarantees this value's stream and those of the rest.
        unsafe {
            And(
                (*streams).load::<T, L, IS_PACKED>(index),
                Rest::load_doubles::<L, IS_PACKED>(streams.add(1), index),
            )
        }
    }

    #[inline(always)]
    unsafe fn store_doubles<L: DoubleRows, const IS_PACKED: bool>(
        streams: *const DoubleStream,
        index: usize,
        And(first, rest): Self::Lanes<L>,
    ) {
        // SAFETY: the caller guarantees this value's stream and those of the rest.
        unsafe {
            (*streams).store::<T, L, IS_PACKED>(index, first);
            Rest::store_doubles::<L, IS_PACKED>(streams.add(1), index, rest);
        }
    }
}
