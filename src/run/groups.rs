//! The loop over whole groups of eight that a formula is compiled into.

use super::formula::{Formula, Site, paths};
use super::list::Values;
use super::operand::{ARRAYS, BLOCKS, PACKED, PLANAR, Paths};
use super::rounds::{Compiled, Round};
use super::stream::{EVEN_ODD, IN_ORDER, Packing, Pair, Part, UNPACKED};
use crate::simd::{BLOCK, FloatLanes, Isa, Shuffles, dispatch, inlined, lane_starts};

/// Other back ends take two registers or more for a group, and so have two chains already.
const fn is_avx2<L: FloatLanes>() -> bool {
    L::WIDTH == BLOCK && cfg!(target_arch = "x86_64")
}

impl<F: Formula> Compiled for F {
    unsafe fn run(&self, isa: Isa, rounds: &[Round], paths: Paths) {
        // SAFETY: the contract is the same.
        dispatch!(isa, move L => unsafe { by_path::<F, L>(self, rounds, paths) })
    }
}

/// # Safety
/// As for [`Compiled::run`].
#[inline(always)]
unsafe fn by_path<F: Formula, L: Shuffles>(formula: &F, rounds: &[Round], allowed: Paths) {
    let (formula, path) = (*formula, allowed & paths::<F>());
    // SAFETY: the ports suit each path that is allowed, and packed ones are packed.
    unsafe {
        if const { paths::<F>() & BLOCKS != 0 && L::WIDTH == BLOCK } && path & BLOCKS != 0 {
            over_rounds::<F, L, BLOCKS, UNPACKED>(formula, rounds);
        } else if const { paths::<F>() & ARRAYS != 0 && L::WIDTH == BLOCK } && path & ARRAYS != 0 {
            over_rounds::<F, L, ARRAYS, UNPACKED>(formula, rounds);
        } else if const { paths::<F>() & PACKED == 0 } || path & PLANAR != 0 {
            over_rounds::<F, L, PLANAR, UNPACKED>(formula, rounds);
        } else if const { (F::Outputs::SIZES | F::Inputs::SIZES) & 1 << 3 == 0 } {
            over_rounds::<F, L, PACKED, EVEN_ODD>(formula, rounds);
        } else {
            over_rounds::<F, L, PACKED, IN_ORDER>(formula, rounds);
        }
    }
}

/// # Safety
/// As for [`Compiled::run`], with ports that suit the path and have the packing.
#[inline(always)]
unsafe fn over_rounds<F: Formula, L: Shuffles, const PATH: Paths, const PACKING: Packing>(
    formula: F,
    rounds: &[Round],
) {
    for round in rounds {
        // SAFETY: the contract is the same.
        unsafe { over_groups::<F, L, PATH, PACKING>(formula, round) }
    }
}

/// # Safety
/// As for [`over_rounds`].
#[inline(always)]
unsafe fn over_groups<F: Formula, L: Shuffles, const PATH: Paths, const PACKING: Packing>(
    formula: F,
    round: &Round,
) {
    let &Round { ports, groups, site, .. } = round;
    // SAFETY: the ports come in this order, with these types.
    let (mut outputs, mut inputs) = unsafe {
        (F::Outputs::streams::<PATH>(ports), F::Inputs::streams::<PATH>(ports.add(F::Outputs::LEN)))
    };
    if const { F::TUNING.staged && is_avx2::<L>() } {
        let part = Part::<L, PACKING>::from_lane(0);
        let start = inlined(
            #[inline(always)]
            |group: usize| {
                let site = Site { column: site.column + group * BLOCK, ..site };
                // SAFETY: it is only asked for groups of the round.
                formula.start::<L>(site, unsafe {
                    F::Inputs::load(part, F::Inputs::after(inputs, group))
                })
            },
        );
        let Some(last) = groups.checked_sub(1) else { return };
        let mut kept = start(0);
        for group in 0..last {
            let earlier = core::mem::replace(&mut kept, start(group + 1));
            // SAFETY: the group is in the round.
            unsafe {
                F::Outputs::store(part, F::Outputs::after(outputs, group), F::finish::<L>(earlier))
            };
        }
        // SAFETY: so is the last.
        unsafe { F::Outputs::store(part, F::Outputs::after(outputs, last), F::finish::<L>(kept)) };
        return;
    }
    let in_pairs = const { F::TUNING.in_pairs && is_avx2::<L>() };
    let mut group = 0;
    while group < groups {
        let site = Site { column: site.column + group * BLOCK, ..site };
        if const { F::TUNING.in_pairs && is_avx2::<L>() } {
            let pair =
                Pair { group: Part::<L, PACKING>::from_lane(0), has_next: group + 1 < groups };
            // SAFETY: both groups are in the round.
            unsafe {
                F::Outputs::store(pair, outputs, formula.apply(site, F::Inputs::load(pair, inputs)))
            };
        } else {
            for lane in lane_starts::<L>(BLOCK) {
                let (part, site) = (
                    Part::<L, PACKING>::from_lane(lane),
                    Site { column: site.column + lane, ..site },
                );
                // SAFETY: the lanes are within a group of the round.
                unsafe {
                    F::Outputs::store(
                        part,
                        outputs,
                        formula.apply(site, F::Inputs::load(part, inputs)),
                    )
                };
            }
        }
        let done = 1 + usize::from(in_pairs);
        (outputs, inputs) = (F::Outputs::after(outputs, done), F::Inputs::after(inputs, done));
        group += done;
    }
}
