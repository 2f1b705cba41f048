//! Making the signs of a set or a track agree.

use crate::kernel::Quaternion;
use crate::layout::{Reader, Writer, lane_starts};
use crate::simd::{Isa, Lanes, dispatch};
use crate::{Grid, GridMut, Input, Kernels, Mean, Output, Quat, Quats, QuatsMut, Result};

impl Kernels {
    /// Flips each rotation onto the hemisphere of the set's [`mean`](Self::mean), and returns that
    /// mean. Only signs change, and the errors are the mean's.
    #[doc(alias = "hemispherise")]
    pub fn hemispherize(
        self,
        mut out: impl Output<Quat>,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
    ) -> Result<Mean> {
        let (out, q, weights) = (out.view_mut(), q.view(), weights.view());
        weights.expect_len(out.len())?;
        let mean = self.mean(q, weights)?;
        self.align(out, q, mean.rotation)?;
        Ok(mean)
    }

    /// Flips each key of a track towards the one before, so that its components are continuous.
    /// Only signs change. The first key keeps its own, and one that is zero or not finite is
    /// passed over.
    pub fn unroll(self, mut out: impl Output<Quat>, track: impl Input<Quat>) -> Result<()> {
        unroll_one(self.isa, out.view_mut(), track.view())
    }

    /// [`unroll`](Self::unroll) for each column of a clip, whose rows are its frames.
    pub fn unroll_poses(self, out: GridMut<'_, Quat>, poses: Grid<'_, Quat>) -> Result<()> {
        poses.expect_shape(out.rows(), out.columns())?;
        dispatch!(self.isa, L => unroll_columns::<L>(self.isa, out, poses));
        Ok(())
    }
}

/// The unrolled key. `previous` is the last usable one, or zero at the start.
#[inline(always)]
fn follow<L: Lanes>(previous: &mut Quaternion<L>, key: Quaternion<L>) -> Quaternion<L> {
    let square = key.dot(key);
    let usable = L::zero().lt(square) & square.lt(L::splat(f32::INFINITY));
    let key = key.aligned_to(*previous);
    *previous = Quaternion::select(usable, key, *previous);
    key
}

/// Each sign depends on the one before, so one track has no use for lanes.
fn unroll_one(isa: Isa, out: QuatsMut<'_>, track: Quats<'_>) -> Result<()> {
    track.expect_len(out.len())?;
    let (keys, unrolled) = (Reader::new(isa, track), Writer::new(isa, out));
    let mut previous = Quaternion::from_array([0.0f32; 4]);
    for index in 0..out.len() {
        unrolled.store::<f32>(index, follow(&mut previous, keys.load::<f32>(index)));
    }
    Ok(())
}

#[inline(always)]
fn unroll_columns<L: Lanes>(isa: Isa, out: GridMut<'_, Quat>, poses: Grid<'_, Quat>) {
    let (keys, unrolled) = (Reader::of_grid(isa, poses), Writer::of_grid(isa, out));
    let columns = if out.rows() == 0 { 0 } else { out.columns() };
    for first in lane_starts::<L>(columns) {
        let mut previous = Quaternion::from_array([L::zero(); 4]);
        for row in 0..out.rows() {
            unrolled.store_row::<L>(
                row,
                first,
                follow(&mut previous, keys.load_row::<L>(row, first)),
            );
        }
    }
}
