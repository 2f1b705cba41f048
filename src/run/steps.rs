//! The loops that a formula is compiled into. Each step loads some elements, applies the formula, and
//! stores the results.

use super::compiled::{CompiledFormula, Position};
use super::formula::{Formula, LanesOf, compiled_paths};
use super::list::{And, Values, Views};
use super::stream::{ANY_LAYOUT, ARRAYS, BLOCKS, PACKED, PACKED_WITH_TRIPLES, Paths, Step};
use crate::simd::{BLOCK, Isa, Moves, cold_path, lanes_of, sixteen_lanes_of};
use core::mem::MaybeUninit;

pub type ViewsOf<'a, F> = Views<'a, <F as Formula>::Outputs, <F as Formula>::Inputs>;

/// The elements that a loop is to work on.
pub struct Work<'a, F: Formula> {
    pub formula: &'a F,
    pub views: &'a ViewsOf<'a, F>,
    pub count: usize,
    /// That of the first element.
    pub position: Position,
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
        unsafe { Work { formula: self, views: &*views.cast(), count, position }.run(isa, paths) }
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
        if const { F::TAKES_SIXTEEN_LANES } && self.count > BLOCK {
            // SAFETY: the caller guarantees the elements and the paths.
            if sixteen_lanes_of!(isa, L => unsafe { self.by_path::<L>(paths) }) == Some(()) {
                return;
            }
        }
        // SAFETY: the caller guarantees the elements and the paths.
        lanes_of!(isa, L => unsafe { self.by_path::<L>(paths) })
    }

    /// Picks the quickest of the formula's loops that the views allow. Narrow lanes gain too little from
    /// the loops for blocks and arrays to be worth their code.
    ///
    /// # Safety
    /// Every view has `count` elements, and suits [`ANY_LAYOUT`] and each of `paths`.
    #[inline(always)]
    unsafe fn by_path<L: Moves>(&self, paths: Paths) {
        const fn has<F: Formula>(path: Paths) -> bool {
            compiled_paths::<F>() & path != 0
        }
        // SAFETY: each branch takes a path that the views suit.
        unsafe {
            if const { has::<F>(PACKED) } && paths & PACKED != 0 {
                self.on_path::<L, PACKED>();
            } else if const { has::<F>(PACKED_WITH_TRIPLES) } && paths & PACKED_WITH_TRIPLES != 0 {
                self.on_path::<L, PACKED_WITH_TRIPLES>();
            } else if const { has::<F>(BLOCKS) && L::HOLDS_A_BLOCK } && paths & BLOCKS != 0 {
                self.on_path::<L, BLOCKS>();
            } else if const { has::<F>(ARRAYS) && L::HOLDS_A_BLOCK } && paths & ARRAYS != 0 {
                self.on_path::<L, ARRAYS>();
            } else {
                self.on_path::<L, ANY_LAYOUT>();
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
                let mut stand_ins =
                    MaybeUninit::<And<StandIns<F::Outputs>, StandIns<F::Inputs>>>::uninit();
                let (stand_ins, &And(outputs, inputs)) = (stand_ins.as_mut_ptr(), self.views);
                // SAFETY: the caller guarantees the views, and the stand-ins outlive the loop.
                unsafe {
                    let cursor = Cursor::<F, L, PATH> {
                        outputs: F::Outputs::open::<L, PATH, true>(
                            outputs,
                            &raw mut (*stand_ins).0,
                        ),
                        inputs: F::Inputs::open::<L, PATH, false>(inputs, &raw mut (*stand_ins).1),
                        lane: 0,
                        left: self.count,
                        position: self.position,
                        lanes: core::marker::PhantomData,
                    };
                    if const { F::TUNING.in_pairs && L::HOLDS_WHOLE_BLOCKS_IN_A_REGISTER } {
                        cursor.in_pairs(*self.formula);
                    } else if const { F::TUNING.staged && L::HOLDS_WHOLE_BLOCKS_IN_A_REGISTER } {
                        cursor.staged(*self.formula);
                    } else {
                        cursor.plainly(*self.formula);
                    }
                }
            },
        );
    }
}

type StandIns<V> = <V as Values>::StandIns;

/// A place in all operands of a formula.
struct Cursor<F: Formula, L, const PATH: Paths> {
    outputs: <F::Outputs as Values>::Streams,
    inputs: <F::Inputs as Values>::Streams,
    /// How far it is into the streams' current group.
    lane: usize,
    /// The elements from here to the end. Each stream has them, and was opened for `PATH`.
    left: usize,
    position: Position,
    lanes: core::marker::PhantomData<L>,
}

impl<F: Formula, L: Moves, const PATH: Paths> Cursor<F, L, PATH> {
    /// The cursor one step on. Past the end, it has no elements left.
    #[inline(always)]
    fn next(&self) -> Self {
        let (groups, lane) = match L::WIDTH {
            BLOCK.. => (L::WIDTH / BLOCK, 0),
            _ => ((self.lane + L::WIDTH) / BLOCK, (self.lane + L::WIDTH) % BLOCK),
        };
        Self {
            outputs: F::Outputs::after(self.outputs, groups),
            inputs: F::Inputs::after(self.inputs, groups),
            lane,
            left: self.left.saturating_sub(L::WIDTH),
            position: Position { column: self.position.column + L::WIDTH, ..self.position },
            lanes: self.lanes,
        }
    }

    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn load(&self) -> LanesOf<F::Inputs, L> {
        let lane = self.lane;
        // SAFETY: neither step takes more elements than are left.
        unsafe {
            if const { L::WIDTH == 1 } || self.left >= L::WIDTH {
                F::Inputs::load::<L, PATH>(self.inputs, Step { lane, partial: None })
            } else {
                cold_path();
                F::Inputs::load::<L, PATH>(self.inputs, Step { lane, partial: Some(self.left) })
            }
        }
    }

    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn store(&self, results: LanesOf<F::Outputs, L>) {
        let lane = self.lane;
        // SAFETY: neither step takes more elements than are left.
        unsafe {
            if const { L::WIDTH == 1 } || self.left >= L::WIDTH {
                F::Outputs::store::<L, PATH>(self.outputs, Step { lane, partial: None }, results);
            } else {
                cold_path();
                F::Outputs::store::<L, PATH>(
                    self.outputs,
                    Step { lane, partial: Some(self.left) },
                    results,
                );
            }
        }
    }

    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn plainly(mut self, formula: F) {
        loop {
            // SAFETY: the loop ends before the elements run out.
            unsafe { self.store(formula.apply(self.position, self.load())) };
            if self.left <= L::WIDTH {
                return;
            }
            self = self.next();
        }
    }

    /// Runs the formula's second stage one step behind its first.
    ///
    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn staged(mut self, formula: F) {
        // SAFETY: the loop ends before the elements run out.
        unsafe {
            let mut kept = formula.start::<L>(self.position, self.load());
            while self.left > L::WIDTH {
                let next = self.next();
                let earlier =
                    core::mem::replace(&mut kept, formula.start::<L>(next.position, next.load()));
                self.store(F::finish::<L>(earlier));
                self = next;
            }
            self.store(F::finish::<L>(kept));
        }
    }

    /// Takes two steps at a time. If only one is left, it stands in for the second too.
    ///
    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn in_pairs(mut self, formula: F) {
        // SAFETY: the second cursor is used only if it has elements, and the loop ends before they
        // run out.
        unsafe {
            loop {
                let (second, low) = (self.next(), self.load());
                let high = if second.left > 0 { second.load() } else { low };
                let results = formula.apply(self.position, F::Inputs::paired::<L>(low, high));
                let (low, high) = F::Outputs::halves::<L>(results);
                self.store(low);
                if second.left > 0 {
                    second.store(high);
                }
                if second.left <= L::WIDTH {
                    return;
                }
                self = second.next();
            }
        }
    }
}
