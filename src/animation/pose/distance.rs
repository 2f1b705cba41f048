//! How far apart postures are.

use crate::kernel::exponential::half_angle_square;
use crate::run::tile;
use crate::simd::{BLOCK, Flat, FloatLanes, Isa, dispatch, lane_starts};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::view::{ANY, Block, agreed_len};
use crate::{Error, Floats, FloatsMut, Grid, Input, Kernels, Output, Quat, Quats, Result};

/// How many groups of joints are copied to the stack at a time.
const GROUPS: usize = 8;

impl Kernels {
    /// The distance from the pose `one` to each pose in `many`, by Johnson's measure: √(Σ
    /// wⱼ·|log(aⱼ*·bⱼ)|²), in half-angle radians. `weights` has a weight per joint. Weights of 1 /
    /// (the number of joints) give a root mean square. A joint of weight 0 is left out, whatever it
    /// holds.
    pub fn posture_distances(
        self,
        mut out: impl Output<f32>,
        one: impl Input<Quat>,
        many: Grid<'_, Quat>,
        weights: impl Input<f32>,
    ) -> Result<()> {
        posture_distances(self.isa, out.view_mut(), one.view(), many, weights.view())
    }
}

fn posture_distances(
    isa: Isa,
    out: FloatsMut<'_>,
    one: Quats<'_>,
    many: Grid<'_, Quat>,
    weights: Floats<'_>,
) -> Result<()> {
    let joints =
        agreed_len(one.len(), many.shape().1).and_then(|joints| agreed_len(joints, weights.len()));
    let joints = Some(joints.map_err(Error::of_joints)?).filter(|&len| len != ANY).unwrap_or(1);
    many.expect_shape(out.len(), joints)?;
    let (mut rotations, mut shares, mut weight) =
        ([[[Block::ZERO; 4]; GROUPS]; 2], [Block::ZERO; GROUPS], 0.0);
    let weights = Grid::shared(weights).read_early(&mut weight);
    for row in 0..out.len() {
        // Joint j goes to partial sum j % 8 on every back end.
        let mut sums = [0.0; BLOCK];
        for first in (0..joints).step_by(GROUPS * BLOCK) {
            let count = (joints - first).min(GROUPS * BLOCK);
            if row == 0 || count < joints {
                tile::load(isa, &one, (0, first), count, rotations[0].flat_mut());
                tile::load(isa, &weights, (0, first), count, &mut shares);
            }
            tile::load(isa, &many, (row, first), count, rotations[1].flat_mut());
            dispatch!(isa, L => add_terms::<L>(&mut sums, &rotations, &shares, count));
        }
        out.set(row, sums.iter().sum::<f32>().sqrt())?;
    }
    Ok(())
}

/// Adds the weighted squared angle between `a` and `b` of each of `count` joints to the partial
/// `sums`.
#[inline(always)]
fn add_terms<L: FloatLanes>(
    sums: &mut [f32; BLOCK],
    [a, b]: &[[[Block; 4]; GROUPS]; 2],
    weights: &[Block],
    count: usize,
) {
    let lanes = L::load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    for first in lane_starts::<L>(count) {
        let (group, lane) = (first / BLOCK, first % BLOCK);
        let square = half_angle_square(
            Block::load::<Quat, L>(&a[group], lane),
            Block::load::<Quat, L>(&b[group], lane),
        );
        let weight = L::load(&weights[group].0[lane..]);
        let counts = lanes.lt(L::splat((count - first) as f32)) & !weight.eq(L::zero());
        let term = (square * weight).keep_if(counts);
        (L::load(&sums[lane..]) + term).store(&mut sums[lane..]);
    }
}
