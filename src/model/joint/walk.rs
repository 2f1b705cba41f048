//! The loop that takes each element of a grid through its joint's model.

use super::{Fields, InPairs, JointModels, SideBySide};
use crate::layout::{Block, Reader, Writer};
use crate::model::expect_poses;
use crate::simd::{BLOCK, Isa, Lanes, Twice, each};
use crate::{Grid, GridMut, Result, Value};

/// Some joints, with their models lane by lane.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    fields: &'a [Fields],
    first: usize,
    joints: usize,
}

/// The element in the first lane.
#[derive(Clone, Copy)]
pub struct Site {
    pub row: usize,
    pub joint: usize,
    /// The other lanes hold later rows of this joint, rather than later joints of this row.
    pub down: bool,
}

impl Site {
    /// (row, first) for a reader or writer of [`Walk`].
    #[inline(always)]
    pub fn place(self) -> (usize, usize) {
        if self.down { (self.joint, self.row) } else { (self.row, self.joint) }
    }
}

pub struct Walk<'a, Out: Value> {
    isa: Isa,
    models: &'a JointModels,
    out: Writer<'a, Out>,
    rows: usize,
    /// With too few joints to fill the lanes, they run down the rows of transposed grids.
    down: bool,
}

impl<'a, Out: Value> Walk<'a, Out> {
    pub fn new(
        isa: Isa,
        models: &'a JointModels,
        out: GridMut<'a, Out>,
        inputs_transpose: bool,
    ) -> Result<Self> {
        let (rows, joints) = (out.rows(), models.joint_count());
        expect_poses(&out.into(), rows, joints)?;
        let narrow = joints < BLOCK && rows >= BLOCK && inputs_transpose;
        let transposed = out.transposed().ok().filter(|_| narrow);
        let out = Writer::of_grid(isa, transposed.unwrap_or(out));
        Ok(Self { isa, models, out, rows, down: transposed.is_some() })
    }

    pub fn reader<T: Value>(&self, grid: Grid<'a, T>) -> Result<Reader<'a, T>> {
        expect_poses(&grid, self.rows, self.models.joint_count())?;
        Ok(Reader::of_grid(self.isa, if self.down { grid.transposed()? } else { grid }))
    }

    /// All joints in one pass, or one for each if the lanes run down the rows.
    #[inline(always)]
    pub fn passes(&self, mut run: impl FnMut(Pass<'_>)) {
        let (down, joints) = (self.down, self.models.joint_count());
        if !down {
            return run(Pass { fields: &self.models.fields, first: 0, joints });
        }
        for joint in 0..joints {
            let fields = self.models.fields[0].map(|block| Block([block.0[joint]; BLOCK]));
            run(Pass { fields: &[fields], first: joint, joints: 1 });
        }
    }

    /// [`Self::run`] with two rows in each value, for formulas that are bound by their latency.
    #[inline(always)]
    pub(super) fn run_pairs<L: Lanes>(
        &self,
        pass: Pass<'_>,
        formula: impl Fn(InPairs<'_>, [Site; 2]) -> Out::Lanes<Twice<L>>,
    ) {
        let (down, mut row) = (self.down, 0);
        let step = if down { L::WIDTH } else { 1 };
        while row < self.rows {
            // A last row on its own is done twice.
            let rows = [row, if row + step < self.rows { row + step } else { row }];
            let mut offset = 0;
            while offset < pass.joints {
                let sites = each!(2, |i| Site { row: rows[i], joint: pass.first + offset, down });
                let joint = InPairs(SideBySide(&pass.fields[offset / BLOCK], offset));
                let values = Out::halves::<L>(formula(joint, sites));
                for i in 0..2 {
                    self.out.store_row::<L>(sites[i].place().0, sites[i].place().1, values[i]);
                }
                offset += L::WIDTH;
            }
            row += 2 * step;
        }
    }

    #[inline(always)]
    pub(super) fn run<L: Lanes>(
        &self,
        pass: Pass<'_>,
        formula: impl Fn(SideBySide<'_>, Site) -> Out::Lanes<L>,
    ) {
        let (down, mut row) = (self.down, 0);
        while row < self.rows {
            let mut offset = 0;
            while offset < pass.joints {
                let site = Site { row, joint: pass.first + offset, down };
                let values = formula(SideBySide(&pass.fields[offset / BLOCK], offset), site);
                self.out.store_row::<L>(site.place().0, site.place().1, values);
                offset += L::WIDTH;
            }
            row += if down { L::WIDTH } else { 1 };
        }
    }
}

/// Checks the shapes and runs a formula over every element:
///
/// ```text
/// walk!(isa, models, (out: Quat) = (poses: Quat; options: LimitOptions), |joint, site| formula)
/// ```
///
/// The names are variables that hold grids, which in the formula are lane values, and after the
/// `;` values that are passed through. A formula with no `site` gets two rows at a time, and `L`
/// is then twice as wide.
macro_rules! walk {
    (@drive $isa:expr, $models:expr, $out:ident, ($($in:ident),*), ($($option:ident),*)) => {{
        let inputs_transpose = true $(&& $in.transposed().is_ok())*;
        let walk = super::walk::Walk::new($isa, $models, $out, inputs_transpose)?;
        $(let $in = walk.reader($in)?;)*
        walk.passes(|pass| $crate::simd::dispatch!($isa, L => run::<L>(&walk, pass, $(&$in,)* $($option),*)));
        Ok(())
    }};
    (
        $isa:expr, $models:expr, ($out:ident: $Out:ty) =
        ($($in:ident: $In:ty),* $(; $($option:ident: $Option:ty),+)?), |$joint:ident| $formula:expr
    ) => {{
        #[inline(always)]
        fn formula<L: $crate::simd::Lanes>(
            $joint: impl $crate::kernel::model::joint::Joint<L>,
            $($in: <$In as $crate::layout::Components>::Lanes<L>,)*
            $($($option: $Option),+)?
        ) -> <$Out as $crate::layout::Components>::Lanes<L> {
            $formula
        }

        #[inline(always)]
        fn run<L: $crate::simd::Lanes>(
            walk: &super::walk::Walk<'_, $Out>,
            pass: super::walk::Pass<'_>,
            $($in: &$crate::layout::Reader<'_, $In>,)*
            $($($option: $Option),+)?
        ) {
            walk.run_pairs::<L>(
                pass,
                #[inline(always)]
                |joint, [a, b]| {
                    let (a, b) = (a.place(), b.place());
                    $(let $in = [$in.load_row::<L>(a.0, a.1), $in.load_row::<L>(b.0, b.1)];)*
                    $(let $in = <$In as $crate::layout::Components>::paired::<L>($in);)*
                    formula::<$crate::simd::Twice<L>>(joint, $($in,)* $($($option),+)?)
                },
            );
        }

        walk!(@drive $isa, $models, $out, ($($in),*), ($($($option),+)?))
    }};
    (
        $isa:expr, $models:expr, ($out:ident: $Out:ty) =
        ($($in:ident: $In:ty),* $(; $($option:ident: $Option:ty),+)?),
        |$joint:ident, $site:ident| $formula:expr
    ) => {{
        #[inline(always)]
        fn run<L: $crate::simd::Lanes>(
            walk: &super::walk::Walk<'_, $Out>,
            pass: super::walk::Pass<'_>,
            $($in: &$crate::layout::Reader<'_, $In>,)*
            $($($option: $Option),+)?
        ) {
            walk.run::<L>(
                pass,
                #[inline(always)]
                |$joint, $site| {
                    $(let $in = $in.load_row::<L>($site.place().0, $site.place().1);)*
                    $formula
                },
            );
        }

        walk!(@drive $isa, $models, $out, ($($in),*), ($($($option),+)?))
    }};
}
pub(super) use walk;
