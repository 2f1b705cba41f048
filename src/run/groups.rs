//! The loop over whole groups of eight that a formula is compiled into.

use super::compiled::{CompiledFormula, GroupRun, Position};
use super::formula::{Formula, paths};
use super::list::Values;
use super::operand::{ARRAYS, BLOCKS, PACKED, PLANAR, Paths};
use super::stream::{EVEN_ODD, IN_ORDER, Packing, Pair, Part, UNPACKED};
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, inlined, lane_starts};

impl<F: Formula> CompiledFormula for F {
    unsafe fn run(&self, isa: Isa, runs: &[GroupRun], paths: Paths) {
        // SAFETY: the caller guarantees valid streams that suit `paths`.
        dispatch!(isa, move L => unsafe { by_path::<F, L>(self, runs, paths) })
    }
}

/// Picks the quickest of the formula's loops that the streams allow.
///
/// # Safety
/// The runs are valid as [`CompiledFormula::run`] requires: each has a stream for each operand that
/// holds its groups, and suits every path in `allowed`.
#[inline(always)]
unsafe fn by_path<F: Formula, L: Shuffles>(formula: &F, runs: &[GroupRun], allowed: Paths) {
    let (formula, path) = (*formula, allowed & paths::<F>());
    debug_assert!(path != 0);
    // SAFETY: each branch takes a path that is allowed, and so one that the streams suit.
    unsafe {
        if const { paths::<F>() & BLOCKS != 0 && L::HOLDS_A_BLOCK } && path & BLOCKS != 0 {
            over_runs::<F, L, BLOCKS, UNPACKED>(formula, runs);
        } else if const { paths::<F>() & ARRAYS != 0 && L::HOLDS_A_BLOCK } && path & ARRAYS != 0 {
            over_runs::<F, L, ARRAYS, UNPACKED>(formula, runs);
        } else if const { paths::<F>() & PACKED == 0 } || path & PLANAR != 0 {
            over_runs::<F, L, PLANAR, UNPACKED>(formula, runs);
        } else if const { (F::Outputs::SIZES | F::Inputs::SIZES) & 1 << 3 == 0 } {
            over_runs::<F, L, PACKED, EVEN_ODD>(formula, runs);
        } else {
            over_runs::<F, L, PACKED, IN_ORDER>(formula, runs);
        }
    }
}

/// # Safety
/// Each run has a stream for each operand, which holds its groups in the layout of `PATH` and
/// `PACKING`. Inputs are readable and outputs writable.
#[inline(always)]
unsafe fn over_runs<F: Formula, L: Shuffles, const PATH: Paths, const PACKING: Packing>(
    formula: F,
    runs: &[GroupRun],
) {
    for run in runs {
        // SAFETY: the caller guarantees the streams of every run.
        unsafe { over_groups::<F, L, PATH, PACKING>(formula, run) }
    }
}

/// # Safety
/// The run has a stream for each operand, which holds its groups in the layout of `PATH` and
/// `PACKING`. Inputs are readable and outputs writable.
#[inline(always)]
unsafe fn over_groups<F: Formula, L: Shuffles, const PATH: Paths, const PACKING: Packing>(
    formula: F,
    run: &GroupRun,
) {
    let &GroupRun { streams, groups, position, .. } = run;
    // SAFETY: the caller guarantees a stream for each output, followed by one for each input.
    let (mut outputs, mut inputs) = unsafe {
        (
            F::Outputs::streams::<PATH>(streams),
            F::Inputs::streams::<PATH>(streams.add(F::Outputs::LEN)),
        )
    };
    if const { F::TUNING.staged && L::BLOCK_IS_ONE_REGISTER } {
        let part = Part::<L, PACKING>::from_lane(0);
        let start = inlined(
            #[inline(always)]
            |group: usize| {
                let position = Position { column: position.column + group * BLOCK, ..position };
                // SAFETY: the loop below passes only groups that are in the run.
                formula.start::<L>(position, unsafe {
                    F::Inputs::load(part, F::Inputs::after(inputs, group))
                })
            },
        );
        let Some(last) = groups.checked_sub(1) else { return };
        let mut kept = start(0);
        for group in 0..last {
            let earlier = core::mem::replace(&mut kept, start(group + 1));
            // SAFETY: `group` is below the run's number of groups.
            unsafe {
                F::Outputs::store(part, F::Outputs::after(outputs, group), F::finish::<L>(earlier))
            };
        }
        // SAFETY: `last` is the last group of the run.
        unsafe { F::Outputs::store(part, F::Outputs::after(outputs, last), F::finish::<L>(kept)) };
        return;
    }
    let in_pairs = const { F::TUNING.in_pairs && L::BLOCK_IS_ONE_REGISTER };
    let mut group = 0;
    while group < groups {
        let position = Position { column: position.column + group * BLOCK, ..position };
        if const { F::TUNING.in_pairs && L::BLOCK_IS_ONE_REGISTER } {
            let pair =
                Pair { group: Part::<L, PACKING>::from_lane(0), has_next: group + 1 < groups };
            // SAFETY: `group` is in the run, and the next one is used only if it is too.
            unsafe {
                F::Outputs::store(
                    pair,
                    outputs,
                    formula.apply(position, F::Inputs::load(pair, inputs)),
                )
            };
        } else {
            for lane in lane_starts::<L>(BLOCK) {
                let (part, position) = (
                    Part::<L, PACKING>::from_lane(lane),
                    Position { column: position.column + lane, ..position },
                );
                // SAFETY: the lanes are within a group of the run.
                unsafe {
                    F::Outputs::store(
                        part,
                        outputs,
                        formula.apply(position, F::Inputs::load(part, inputs)),
                    )
                };
            }
        }
        let done = 1 + usize::from(in_pairs);
        (outputs, inputs) = (F::Outputs::after(outputs, done), F::Inputs::after(inputs, done));
        group += done;
    }
}
