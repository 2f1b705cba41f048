//! The models as the lanes read them, and the way through a grid of their joints.

use crate::animation::kernel::joint::{Joint, field};
use crate::run::compiled::Position;
use crate::simd::{BLOCK, FloatLanes};
use crate::view::Block;

/// The joints of one table: a pair of groups.
pub const TABLE_JOINTS: usize = 2 * BLOCK;

/// Each field of that many joints.
pub type FieldTable = [[Block; TABLE_JOINTS / BLOCK]; field::COUNT];

/// A joint per lane, from the one with this index.
#[derive(Clone, Copy)]
pub struct SideBySide<'a>(&'a FieldTable, usize);

/// The joint with this index.
#[derive(Clone, Copy)]
pub struct InEveryLane<'a>(pub &'a FieldTable, pub usize);

impl<L: FloatLanes> Joint<L> for SideBySide<'_> {
    #[inline(always)]
    fn field(self, index: usize) -> L {
        let joints: &[f32; TABLE_JOINTS] = bytemuck::cast_ref(&self.0[index]);
        // In this form the compiler sees that the lanes fit.
        L::load(&joints[self.1 % TABLE_JOINTS / L::WIDTH * L::WIDTH..])
    }
}

impl<L: FloatLanes> Joint<L> for InEveryLane<'_> {
    #[inline(always)]
    fn field(self, index: usize) -> L {
        L::splat(self.0[index][self.1 % TABLE_JOINTS / BLOCK].0[self.1 % BLOCK])
    }
}

/// The model at each position of a grid.
#[derive(Clone, Copy)]
pub struct ModelsAt<'a> {
    pub tables: &'a [FieldTable],
    /// The grid is transposed, so that the lanes run down the poses of one joint.
    pub down: bool,
}

impl<'a> ModelsAt<'a> {
    #[inline(always)]
    pub fn model_at(self, Position { row, column }: Position) -> SideBySide<'a> {
        SideBySide(&self.tables[if self.down { row } else { column / TABLE_JOINTS }], column)
    }
}

/// [`grids!`](crate::run::grids!) for grids whose columns are the joints of `models`. It checks
/// that, and gives the formula each joint's model.
macro_rules! by_joint {
    (
        $isa:expr, $models:expr, $([$tuning:ident])? ($out:ident: $Out:ty) =
        ($($in:ident: $In:ty),+ $(; $option:ident: $Option:ty)?) |$joint:ident| $formula:expr
    ) => {{
        let (rows, joints) = ($out.rows(), $models.joint_count());
        $out.0.expect_poses(rows, joints)?;
        $($in.expect_poses(rows, joints)?;)+
        let at = $models.for_grid(rows, || $out.transposed().is_ok() $(&& $in.transposed().is_ok())+);
        let ($out, $($in),+) = if at.down { ($out.transposed()?, $($in.transposed()?),+) } else { ($out, $($in),+) };
        $crate::run::grids!($isa, $([$tuning])? ($out: $Out) = (
            $($in: $In),+; at: super::tables::ModelsAt<'a> $(, $option: $Option)?
        ) at position => {
            let $joint = at.model_at(position);
            $formula
        })
    }};
}
pub(super) use by_joint;
