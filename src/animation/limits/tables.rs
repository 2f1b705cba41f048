//! The joint models in the layout that SIMD lanes read, and the loop over a grid of their joints.

use crate::animation::kernel::joint::{Joint, field};
use crate::run::compiled::Position;
use crate::simd::{BLOCK, FloatLanes};
use crate::view::Block;

/// The number of joints in one table, which is two groups.
pub const TABLE_JOINTS: usize = 2 * BLOCK;

/// For each field of a model, its values for `TABLE_JOINTS` joints.
pub type FieldTable = [[Block; TABLE_JOINTS / BLOCK]; field::COUNT];

/// The models of consecutive joints, one in each lane, starting with the joint that has this index.
#[derive(Clone, Copy)]
pub struct SideBySide<'a>(&'a FieldTable, usize);

/// The model of the joint that has this index, repeated in every lane.
#[derive(Clone, Copy)]
pub struct InEveryLane<'a>(pub &'a FieldTable, pub usize);

impl<L: FloatLanes> Joint<L> for SideBySide<'_> {
    #[inline(always)]
    fn field(self, index: usize) -> L {
        let joints: &[f32; TABLE_JOINTS] = bytemuck::cast_ref(&self.0[index]);
        // Rounding the index down to a multiple of the width lets the compiler drop the bounds
        // check.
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
    /// Whether the grid is transposed, so that the lanes run down the poses of one joint.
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
        $crate::run::grids!(in f32; $isa, $([$tuning])? ($out: $Out) = (
            $($in: $In),+; at: super::tables::ModelsAt<'a> $(, $option: $Option)?
        ) at position => {
            let $joint = at.model_at(position);
            $formula
        })
    }};
}
pub(super) use by_joint;
