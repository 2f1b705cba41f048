//! The way into the loops for blocks and for packed values, which is short enough for small batches.
//!
//! Those loops need only a pointer and a step for each operand. The caller works them out in line. If
//! it knows the layouts, as it does for slices, `Soa` and plain pointers, it never builds the views.

use super::compiled::Position;
use super::cursor::{Cursor, StandInsOf};
use super::formula::{Formula, ViewsOf, compiled_paths};
use super::list::{And, Values};
use super::paths::{BLOCKS, PACKED, PACKED_WITH_TRIPLES, Paths};
use crate::simd::{BLOCK, Isa, Moves, lanes_of, sixteen_lanes_of};
use core::marker::PhantomData;

/// A formula and its operands, which all suit one of the loops that need a single pointer.
pub struct ShortCall<'a, F: Formula> {
    formula: F,
    starts: And<<F::Outputs as Values>::Starts, <F::Inputs as Values>::Starts>,
    /// The elements of each operand, at least one.
    count: usize,
    is_packed: bool,
    views: PhantomData<ViewsOf<'a, F>>,
}

impl<'a, F: Formula> ShortCall<'a, F> {
    /// The formula's path for packed values, or 0 if it has none.
    const PACKED_PATH: Paths = compiled_paths::<F>() & (PACKED | PACKED_WITH_TRIPLES);
    const BLOCK_PATH: Paths = compiled_paths::<F>() & BLOCKS;

    /// `None` if there are no elements, or if the formula has no such loop for these views.
    ///
    /// # Safety
    /// Every view has `count` elements, and suits each of `paths`.
    #[inline(always)]
    pub unsafe fn new(
        formula: F,
        views: &ViewsOf<'a, F>,
        count: usize,
        paths: Paths,
    ) -> Option<Self> {
        if paths & (Self::PACKED_PATH | Self::BLOCK_PATH) == 0 || count == 0 {
            return None;
        }
        let is_packed = paths & Self::PACKED_PATH != 0;
        // SAFETY: the caller guarantees `count` elements, which is not 0.
        let starts = unsafe {
            And(F::Outputs::starts(views.0, is_packed), F::Inputs::starts(views.1, is_packed))
        };
        Some(Self { formula, starts, count, is_packed, views: PhantomData })
    }

    /// Eight elements or fewer gain nothing from sixteen lanes, and get the same bits from AVX2.
    #[inline(always)]
    pub fn run(&self, isa: Isa) {
        if const { Self::BLOCK_PATH != 0 }
            && (self.count <= BLOCK || sixteen_lanes_of!(isa, L => self.by_path::<L>()) != Some(()))
        {
            lanes_of!(isa, L => self.by_path::<L>())
        }
    }

    #[inline(always)]
    fn by_path<L: Moves>(&self) {
        // SAFETY: `new` made the starts for the packed path if `is_packed`, and else for blocks.
        unsafe {
            if const { Self::PACKED_PATH == PACKED } && self.is_packed {
                self.on_path::<L, PACKED>();
            } else if const { Self::PACKED_PATH == PACKED_WITH_TRIPLES } && self.is_packed {
                self.on_path::<L, PACKED_WITH_TRIPLES>();
            } else {
                self.on_path::<L, BLOCKS>();
            }
        }
    }

    /// # Safety
    /// The starts were made for `PATH`.
    #[inline(always)]
    unsafe fn on_path<L: Moves, const PATH: Paths>(&self) {
        L::out_of_line(
            #[inline(always)]
            move || {
                let mut stand_ins = StandInsOf::<F>::uninit();
                let (stand_ins, And(outputs, inputs)) = (stand_ins.as_mut_ptr(), self.starts);
                // SAFETY: the views are borrowed for `'a`, have `count` elements and suit `PATH`. The
                // stand-ins outlive the loop.
                unsafe {
                    let outputs =
                        F::Outputs::open_at::<L, PATH, true>(outputs, &raw mut (*stand_ins).0);
                    let inputs =
                        F::Inputs::open_at::<L, PATH, false>(inputs, &raw mut (*stand_ins).1);
                    Cursor::<F, L, PATH>::new(outputs, inputs, self.count, Position::FIRST)
                        .run(self.formula);
                }
            },
        );
    }
}
