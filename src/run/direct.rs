//! Runs a formula in the caller's memory, when all its views suit one path. Short calls feel every
//! instruction here, so the last partial group is padded and joins the same run of the loop.

use super::formula::Site;
use super::list::{And, Values, Views};
use super::operand::{Operand, PACKED, Paths, Repeats};
use super::padding;
use super::rounds::{Compiled, MAX_COMPONENTS, MAX_OPERANDS, Port, Round};
use crate::simd::{BLOCK, Isa, inlined};
use crate::view::Block;
use core::mem::MaybeUninit;

/// # Safety
/// Every view has `count` elements, at least one, and suits `paths`, which the formula has.
#[inline(always)]
pub unsafe fn run<O: Values, I: Values>(
    isa: Isa,
    &And(outputs, inputs): &Views<'_, O, I>,
    formula: &dyn Compiled,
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
    let mut ports = [[const { MaybeUninit::<Port>::uninit() }; MAX_OPERANDS]; 2];
    let (mut index, mut used) = (0, 0);
    let mut connect = inlined(
        #[inline(always)]
        |operand: Operand<'_>, is_input: bool| {
            let (group, offset) = (spare.wrapping_add(used), used * size_of::<Block>());
            let stand_in = Port { pointers: pointers.as_ptr().cast(), offset, step: 0 };
            let step = operand.layout.spacing.group_step();
            if operand.repeats == Repeats::Everything {
                ports[0][index].write(stand_in);
                if is_input {
                    // SAFETY: a shared input has an element, and this is its group.
                    unsafe { padding::repeat(isa, &operand, packed, group) };
                }
            } else {
                ports[0][index].write(Port {
                    pointers: operand.pointers.as_ptr(),
                    offset: 0,
                    step,
                });
                if is_input && rest > 0 {
                    // SAFETY: those are the elements after the whole groups, and this is its group.
                    unsafe { padding::pad(isa, &operand, (groups * step, rest), packed, group) };
                }
            }
            if rest > 0 {
                ports[1][index].write(stand_in);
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
    let round = |ports: &[MaybeUninit<Port>], groups, column| Round {
        ports: ports.as_ptr().cast(),
        groups,
        site: Site { row: 0, column },
    };
    let whole = round(&ports[0], groups, 0);
    if rest == 0 {
        // SAFETY: the round has the whole groups where they lie.
        return unsafe { formula.run(isa, &[whole], paths) };
    }
    let rounds = [whole, round(&ports[1], 1, count - rest)];
    // SAFETY: likewise, and the second round has the padded group.
    unsafe { formula.run(isa, &rounds[usize::from(groups == 0)..], paths) };
    let mut group = spare;
    O::for_each(
        outputs,
        #[inline(always)]
        |operand| {
            if operand.repeats != Repeats::Everything {
                let last = (groups * operand.layout.spacing.group_step(), rest);
                // SAFETY: those are the elements after the whole groups, which the formula made.
                unsafe { padding::unpad(&operand, last, packed, group) };
            }
            group = group.wrapping_add(operand.pointers.len());
        },
    );
}
