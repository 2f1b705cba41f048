//! Runs a formula in the caller's memory, when all its views suit one path. Every instruction
//! here shows in the time of a short call. So the last partial group is padded on the stack, and goes
//! into the formula's loop in the same call as the whole groups.

use super::compiled::{CompiledFormula, GroupRun, MAX_OPERANDS, Position};
use super::list::{And, Values, Views};
use super::operand::{MAX_COMPONENTS, Operand, PACKED, Paths, Repeats};
use super::padding;
use super::stream::UntypedStream;
use crate::simd::{BLOCK, Isa, inlined};
use crate::view::{ANY, Block};
use core::mem::MaybeUninit;

/// # Safety
/// Every view has `count` elements, at least one, and suits `paths`, which the formula has.
#[inline(always)]
pub unsafe fn run<O: Values, I: Values>(
    isa: Isa,
    &And(outputs, inputs): &Views<'_, O, I>,
    formula: &dyn CompiledFormula,
    count: usize,
    paths: Paths,
) {
    let (groups, rest, packed) = (count / BLOCK, count % BLOCK, paths == PACKED);
    // A group for each view, for its last elements or for the one that is shared.
    let mut spare = MaybeUninit::<And<O::Groups, I::Groups>>::uninit();
    let spare = spare.as_mut_ptr().cast::<Block>();
    let mut pointers = [const { MaybeUninit::<*mut u8>::uninit() }; MAX_COMPONENTS];
    for c in 0..const { (O::SIZES | I::SIZES).ilog2() as usize } {
        pointers[c].write(spare.wrapping_add(c).cast());
    }
    let mut streams = [[const { MaybeUninit::<UntypedStream>::uninit() }; MAX_OPERANDS]; 2];
    let (mut index, mut used) = (0, 0);
    let mut connect = inlined(
        #[inline(always)]
        |operand: Operand<'_>, is_input: bool| {
            debug_assert!(
                [count, ANY].contains(&operand.layout.len) && operand.paths & paths == paths
            );
            let (group, offset) = (spare.wrapping_add(used), used * size_of::<Block>());
            let stand_in = UntypedStream { pointers: pointers.as_ptr().cast(), offset, step: 0 };
            let step = operand.layout.spacing.group_step();
            if operand.repeats == Repeats::Everything {
                streams[0][index].write(stand_in);
                if is_input {
                    // SAFETY: a shared input has a readable element, and `group` is its spare group.
                    unsafe { padding::repeat(isa, &operand, packed, group) };
                }
            } else {
                streams[0][index].write(UntypedStream {
                    pointers: operand.pointers.as_ptr(),
                    offset: 0,
                    step,
                });
                if is_input && rest > 0 {
                    // SAFETY: the view has `rest` elements after its whole groups, and `group` is
                    // its spare group.
                    unsafe { padding::pad(isa, &operand, (groups * step, rest), packed, group) };
                }
            }
            if rest > 0 {
                streams[1][index].write(stand_in);
            }
            (index, used) = (index + 1, used + operand.pointers.len());
        },
    );
    O::for_each(
        outputs,
        #[inline(always)]
        |operand| connect(operand, false),
    );
    I::for_each(
        inputs,
        #[inline(always)]
        |operand| connect(operand, true),
    );
    let run = |streams: &[MaybeUninit<UntypedStream>], groups, column| GroupRun {
        streams: streams.as_ptr().cast(),
        groups,
        position: Position { row: 0, column },
    };
    let whole = run(&streams[0], groups, 0);
    if rest == 0 {
        // SAFETY: the streams point at the views' own whole groups, or at a filled spare group, and
        // the caller guarantees that they suit `paths`.
        return unsafe { formula.run(isa, &[whole], paths) };
    }
    let runs = [whole, run(&streams[1], 1, count - rest)];
    // SAFETY: the first run has the views' own whole groups, and the second has the spare groups,
    // which were padded in the layout of `paths`.
    unsafe { formula.run(isa, &runs[usize::from(groups == 0)..], paths) };
    let mut group = spare;
    O::for_each(
        outputs,
        #[inline(always)]
        |operand| {
            if operand.repeats != Repeats::Everything {
                let last = (groups * operand.layout.spacing.group_step(), rest);
                // SAFETY: the view has `rest` elements after its whole groups, and the formula has just
                // filled `group` with them.
                unsafe { padding::unpad(&operand, last, packed, group) };
            }
            group = group.wrapping_add(operand.pointers.len());
        },
    );
}
