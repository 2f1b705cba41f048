//! Making the signs of a set or a track agree.

use crate::kernel::Quaternion;
use crate::run::{grids, tile};
use crate::simd::{BLOCK, Isa, Lanes, each};
use crate::view::Block;
use crate::{Grid, GridMut, Input, Kernels, Mean, Output, Quat, Quats, QuatsMut, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use core::cell::RefCell;

/// How many groups of a track are loaded and unrolled at a time.
const GROUPS: usize = 8;

impl Kernels {
    /// Flips each rotation onto the hemisphere of the set's [`mean`](Self::mean), and returns that
    /// mean. Only signs change, and the errors are the mean's. For an output of doubles the mean is
    /// found in `f64`, and rounded only as it is returned.
    #[doc(alias = "hemispherise")]
    pub fn hemispherize(
        self,
        mut out: impl Output<Quat>,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
    ) -> Result<Mean> {
        let (out, q, weights) = (out.view_mut(), q.view(), weights.view());
        weights.expect_len(out.len())?;
        #[cfg(feature = "doubles")]
        if out.is_double() {
            let Mean { rotation, doubt, gap } = self.mean_f64(q, weights)?;
            self.align(out, q, Quats::one(&rotation))?;
            return Ok(Mean { rotation: rotation.map(|c| c as f32).into(), doubt, gap });
        }
        let mean = self.mean(q, weights)?;
        self.align(out, q, mean.rotation)?;
        Ok(mean)
    }

    /// Negates each key whose dot product with the previous result is negative, so that the track's
    /// components are continuous. Only signs change. The first key keeps its sign, and a key that
    /// is zero or not finite is skipped.
    pub fn unroll(self, mut out: impl Output<Quat>, track: impl Input<Quat>) -> Result<()> {
        unroll_one(self.isa, out.view_mut(), track.view())
    }

    /// [`unroll`](Self::unroll) for each column of a clip, whose rows are its frames.
    pub fn unroll_poses(self, out: GridMut<'_, Quat>, poses: Grid<'_, Quat>) -> Result<()> {
        poses.expect_shape(out.rows(), out.columns())?;
        unroll_columns(self.isa, out, poses)
    }
}

/// Returns `key` on the hemisphere of `previous`, and stores it there unless it is zero or not
/// finite. `previous` starts as zero.
#[inline(always)]
fn follow<L: Lanes>(previous: &mut Quaternion<L>, key: Quaternion<L>) -> Quaternion<L> {
    let square = key.dot(key);
    let usable = L::zero().lt(square) & square.lt(L::constant(f64::INFINITY));
    let key = key.aligned_to(*previous);
    *previous = Quaternion::select(usable, key, *previous);
    key
}

/// Each sign depends on the one before, so a single track is unrolled with scalar code.
fn unroll_one(isa: Isa, out: QuatsMut<'_>, track: Quats<'_>) -> Result<()> {
    track.expect_len(out.len())?;
    #[cfg(feature = "doubles")]
    if out.is_double() {
        return unroll_one_in_doubles(out, track);
    }
    let (mut previous, mut keys) =
        (Quaternion::from_array([0.0f32; 4]), [[Block::ZERO; 4]; GROUPS]);
    for first in (0..out.len()).step_by(GROUPS * BLOCK) {
        let count = (out.len() - first).min(GROUPS * BLOCK);
        tile::load(isa, &track, (0, first), count, keys.as_flattened_mut());
        for index in 0..count {
            let (group, lane) = (&mut keys[index / BLOCK], index % BLOCK);
            let key = follow(&mut previous, Block::load::<Quat, f32>(group, lane));
            Block::store::<Quat, f32>(group, lane, key);
        }
        tile::store(isa, &out, (0, first), count, keys.as_flattened());
    }
    Ok(())
}

/// [`unroll_one`] for an output of doubles.
#[cfg(feature = "doubles")]
fn unroll_one_in_doubles(out: QuatsMut<'_>, track: Quats<'_>) -> Result<()> {
    let (mut previous, key) = (Quaternion::from_array([0.0f64; 4]), track.exact_reader());
    for index in 0..out.len() {
        out.set_f64(index, follow(&mut previous, Quaternion::from_array(key(index))).to_array())?;
    }
    Ok(())
}

/// Each component of the last usable key in each of the columns that the loop is going down. Floats
/// use the first half of each array.
type PreviousKeys = RefCell<[[f64; grids::WIDEST]; 4]>;

fn unroll_columns(isa: Isa, out: GridMut<'_, Quat>, poses: Grid<'_, Quat>) -> Result<()> {
    let previous = &PreviousKeys::new([[0.0; grids::WIDEST]; 4]);
    grids!(isa, (out: Quat) = (poses: Quat; previous: &'a PreviousKeys) at position => {
        let (mut stored, column) = (previous.borrow_mut(), position.column % grids::WIDEST);
        let mut before = Quaternion::from_array([L::zero(); 4]);
        if position.row > 0 {
            before = Quaternion::from_array(each!(4, |c| L::load(&cast_slice(&stored[c])[column..])));
        }
        let key = follow(&mut before, poses);
        for c in 0..4 {
            before.to_array()[c].store(&mut cast_slice_mut(&mut stored[c])[column..]);
        }
        key
    })
}
