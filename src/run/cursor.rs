//! The three shapes of loop that a formula can have. Each step loads some elements, applies the formula,
//! and stores the results. The last step may be partial, and shares its copy of the formula with the rest.

use super::compiled::Position;
use super::formula::{Formula, LanesOf};
use super::list::{And, Values};
use super::paths::{ALL_PLANAR, ANY_LAYOUT_BY_CALLS, Paths};
use super::stream::Step;
use crate::simd::{BLOCK, Moves, cold_path};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// Room for a stand-in for each output and each input.
pub type StandInsOf<F> = MaybeUninit<
    And<
        <<F as Formula>::Outputs as Values>::StandIns,
        <<F as Formula>::Inputs as Values>::StandIns,
    >,
>;

/// A place in all operands of a formula.
pub struct Cursor<F: Formula, L, const PATH: Paths> {
    outputs: <F::Outputs as Values>::Streams,
    inputs: <F::Inputs as Values>::Streams,
    /// How far it is into the streams' current group.
    lane: usize,
    /// The elements from here to the end. Each stream has them, and was opened for `PATH`.
    left: usize,
    /// It is `usize::MAX` if every step needs a call. One comparison then tests for that and for the end.
    most_in_unusual_step: usize,
    position: Position,
    lanes: PhantomData<L>,
}

impl<F: Formula, L: Moves, const PATH: Paths> Cursor<F, L, PATH> {
    #[inline(always)]
    pub fn new(
        outputs: <F::Outputs as Values>::Streams,
        inputs: <F::Inputs as Values>::Streams,
        count: usize,
        position: Position,
    ) -> Self {
        let are_planar = F::Outputs::are_planar(outputs) & F::Inputs::are_planar(inputs);
        let always_calls = PATH == ANY_LAYOUT_BY_CALLS && !are_planar;
        let most_in_unusual_step = if always_calls { usize::MAX } else { L::WIDTH - 1 };
        Self {
            outputs,
            inputs,
            lane: 0,
            left: count,
            most_in_unusual_step,
            position,
            lanes: PhantomData,
        }
    }

    /// Runs the formula on all elements that are left, in the loop that its tuning asks for.
    ///
    /// # Safety
    /// The streams were opened for `PATH`, and each has the elements that are left, at least one.
    #[inline(always)]
    pub unsafe fn run(self, formula: F) {
        debug_assert!(self.left > 0);
        // SAFETY: the caller guarantees an element.
        unsafe {
            if const { F::TUNING.in_pairs && L::HOLDS_WHOLE_BLOCKS_IN_A_REGISTER } {
                self.in_pairs(formula);
            } else if const { F::TUNING.staged && L::HOLDS_WHOLE_BLOCKS_IN_A_REGISTER } {
                self.staged(formula);
            } else {
                self.plainly(formula);
            }
        }
    }

    /// Whether the step from here is whole, and calls no function to move its elements.
    #[inline(always)]
    fn is_usual_step(&self) -> bool {
        (L::WIDTH == 1 && PATH != ANY_LAYOUT_BY_CALLS) || self.left > self.most_in_unusual_step
    }

    #[inline(always)]
    fn unusual_step(&self) -> Step {
        let is_partial = PATH != ANY_LAYOUT_BY_CALLS || self.left < L::WIDTH;
        Step { lane: self.lane, partial: is_partial.then_some(self.left) }
    }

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
            ..*self
        }
    }

    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn load(&self) -> LanesOf<F::Inputs, L> {
        let whole = Step { lane: self.lane, partial: None };
        // SAFETY: no step takes more elements than are left, and a usual step by calls is planar.
        unsafe {
            if !self.is_usual_step() {
                cold_path();
                F::Inputs::load::<L, PATH>(self.inputs, self.unusual_step())
            } else if const { PATH == ANY_LAYOUT_BY_CALLS } {
                F::Inputs::load::<L, ALL_PLANAR>(self.inputs, whole)
            } else {
                F::Inputs::load::<L, PATH>(self.inputs, whole)
            }
        }
    }

    /// # Safety
    /// At least one element is left.
    #[inline(always)]
    unsafe fn store(&self, results: LanesOf<F::Outputs, L>) {
        let whole = Step { lane: self.lane, partial: None };
        // SAFETY: no step takes more elements than are left, and a usual step by calls is planar.
        unsafe {
            if !self.is_usual_step() {
                cold_path();
                F::Outputs::store::<L, PATH>(self.outputs, self.unusual_step(), results);
            } else if const { PATH == ANY_LAYOUT_BY_CALLS } {
                F::Outputs::store::<L, ALL_PLANAR>(self.outputs, whole, results);
            } else {
                F::Outputs::store::<L, PATH>(self.outputs, whole, results);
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
