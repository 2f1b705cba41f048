//! The loop that takes each element of a grid through its joint's model.

use super::{Fields, JointModels, SideBySide};
use crate::layout::{Block, Reader, Writer};
use crate::model::expect_poses;
use crate::simd::{BLOCK, Isa, Lanes};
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
/// `;` values that are passed through.
macro_rules! walk {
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

        let inputs_transpose = true $(&& $in.transposed().is_ok())*;
        let walk = super::walk::Walk::new($isa, $models, $out, inputs_transpose)?;
        $(let $in = walk.reader($in)?;)*
        walk.passes(|pass| {
            $crate::simd::dispatch!($isa, L => run::<L>(&walk, pass, $(&$in,)* $($($option),+)?))
        });
        Ok(())
    }};
}
pub(super) use walk;
