//! Picks the lanes and the loop for a formula's views.

use super::compiled::{CompiledFormula, Position};
use super::cursor::{Cursor, StandInsOf};
use super::formula::{Formula, ViewsOf, compiled_paths};
use super::list::{And, Values};
use super::paths::{ANY_LAYOUT, ANY_LAYOUT_BY_CALLS, ARRAYS, Paths};
use super::short_call::ShortCall;
use crate::simd::{BLOCK, Isa, Moves, lanes_of, sixteen_lanes_of};

/// The elements that a loop is to work on.
struct Work<'a, F: Formula> {
    formula: &'a F,
    views: &'a ViewsOf<'a, F>,
    count: usize,
    /// Where the first element is.
    position: Position,
}

impl<F: Formula> CompiledFormula for F {
    #[inline(always)]
    unsafe fn run(
        &self,
        isa: Isa,
        views: *const (),
        count: usize,
        position: Position,
        paths: Paths,
    ) {
        // SAFETY: the caller guarantees that `views` points to this formula's views, with `count`
        // elements each, and that they suit `paths`.
        unsafe {
            let views = &*views.cast();
            match ShortCall::new(*self, views, count, paths) {
                Some(call) => call.run(isa),
                None => Work { formula: self, views, count, position }.run(isa, paths),
            }
        }
    }

    fn reads_sets(&self) -> bool {
        F::TUNING.two_blocks
    }

    #[cfg(feature = "doubles")]
    fn double_loop(&self) -> Option<&dyn super::compiled::DoubleLoop> {
        self.in_doubles()
    }
}

impl<F: Formula> Work<'_, F> {
    /// Picks the lanes. Eight elements or fewer gain nothing from sixteen, and get the same bits from
    /// AVX2.
    ///
    /// # Safety
    /// Every view has `count` elements, at least one, and suits each of `paths`, which include
    /// [`ANY_LAYOUT`].
    #[inline(always)]
    unsafe fn run(&self, isa: Isa, paths: Paths) {
        debug_assert!(self.count > 0 && paths & ANY_LAYOUT != 0);
        // A cheap formula also needs a few steps to make up for finding sixteen records in the last one.
        let is_cheap = const { F::TUNING.each_layout && !F::TUNING.in_pairs };
        let most_on_eight = if is_cheap && paths & ARRAYS == 0 { 5 * BLOCK } else { BLOCK };
        if const { F::TAKES_SIXTEEN_LANES } && self.count > most_on_eight {
            // SAFETY: the caller guarantees the elements and the paths.
            if sixteen_lanes_of!(isa, L => unsafe { self.by_path::<L>(paths) }) == Some(()) {
                return;
            }
        }
        // SAFETY: the caller guarantees the elements and the paths.
        lanes_of!(isa, L => unsafe { self.by_path::<L>(paths) })
    }

    /// Narrow lanes gain too little from a loop for arrays to be worth its code.
    ///
    /// # Safety
    /// Every view has `count` elements, and suits [`ANY_LAYOUT`] and each of `paths`.
    #[inline(always)]
    unsafe fn by_path<L: Moves>(&self, paths: Paths) {
        // SAFETY: each branch takes a path that the views suit.
        unsafe {
            if const { compiled_paths::<F>() & ARRAYS != 0 && L::HOLDS_A_BLOCK }
                && paths & ARRAYS != 0
            {
                self.on_path::<L, ARRAYS>();
            } else if const { F::TUNING.each_layout || L::WIDTH == 1 } {
                self.on_path::<L, ANY_LAYOUT>();
            } else {
                self.on_path::<L, ANY_LAYOUT_BY_CALLS>();
            }
        }
    }

    /// Each loop is a function of its own, so that a short call saves only the registers that it uses.
    ///
    /// # Safety
    /// Every view has `count` elements, at least one, and suits `PATH`.
    #[inline(always)]
    unsafe fn on_path<L: Moves, const PATH: Paths>(&self) {
        L::out_of_line(
            #[inline(always)]
            move || {
                let mut stand_ins = StandInsOf::<F>::uninit();
                let (stand_ins, &And(outputs, inputs)) = (stand_ins.as_mut_ptr(), self.views);
                // SAFETY: the caller guarantees the views, and the stand-ins outlive the loop.
                unsafe {
                    let outputs =
                        F::Outputs::open::<L, PATH, true>(outputs, &raw mut (*stand_ins).0);
                    let inputs = F::Inputs::open::<L, PATH, false>(inputs, &raw mut (*stand_ins).1);
                    Cursor::<F, L, PATH>::new(outputs, inputs, self.count, self.position)
                        .run(*self.formula);
                }
            },
        );
    }
}
