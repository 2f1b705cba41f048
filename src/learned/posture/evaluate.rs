//! Poses to coefficients and back. The lanes run along the joints.

use super::Eigenpostures;
use crate::kernel::average::slime_of_logs;
use crate::kernel::exponential::log_between;
use crate::kernel::interpolate::slerp;
use crate::kernel::{Quaternion, Vector};
use crate::learned::table::{FEW, FewJoints};
use crate::run::{elements, tile};
use crate::simd::{BLOCK, FloatLanes, Isa, dispatch, lane_starts};
use crate::view::{Block, Components, Group};
use crate::{Grid, GridMut, Kernels, Quat, Quats, QuatsMut, Result, Vec3, Vec3sMut};

const MAX_COMPONENTS: usize = 3 * Eigenpostures::MAX_JOINTS;

/// A value that is not finite makes its whole row NaN, unless its joint is left out.
impl Kernels {
    /// The coefficients of each pose: `out` has a column for each component.
    pub fn encode_postures(
        self,
        out: GridMut<'_, f32>,
        postures: &Eigenpostures,
        poses: Grid<'_, Quat>,
    ) -> Result<()> {
        Grid::from(out).expect_shape(out.rows(), postures.components)?;
        poses.expect_poses(out.rows(), postures.joints)?;
        let (coder, shared) = (&mut Coder::new(postures), &mut Quat::default());
        let poses = poses.read_early(shared);
        for row in 0..out.rows() {
            coder.encode(self.isa, poses.row(row)?)?;
            self.copy(out.row(row)?, &*coder.coefficients())?;
        }
        Ok(())
    }

    /// The pose for each row of `coefficients`. A joint that is left out gets its mean.
    pub fn decode_postures(
        self,
        out: GridMut<'_, Quat>,
        postures: &Eigenpostures,
        coefficients: Grid<'_, f32>,
    ) -> Result<()> {
        out.0.expect_poses(out.rows(), postures.joints)?;
        coefficients.expect_shape(out.rows(), postures.components)?;
        let coder = &mut Coder::new(postures);
        for row in 0..out.rows() {
            self.copy(coder.coefficients(), coefficients.row(row)?)?;
            coder.decode(self.isa, out.row(row)?, None)?;
        }
        Ok(())
    }

    /// Encodes and decodes: the nearest pose that the components can make, with the signs of the
    /// input. A joint that is left out is copied. With all components, a pose comes back within
    /// 1e-5 rad.
    pub fn project_postures(
        self,
        out: GridMut<'_, Quat>,
        postures: &Eigenpostures,
        poses: Grid<'_, Quat>,
    ) -> Result<()> {
        out.0.expect_poses(out.rows(), postures.joints)?;
        poses.expect_poses(out.rows(), postures.joints)?;
        let (coder, shared) = (&mut Coder::new(postures), &mut Quat::default());
        let poses = poses.read_early(shared);
        for row in 0..out.rows() {
            coder.encode(self.isa, poses.row(row)?)?;
            coder.decode(self.isa, out.row(row)?, Some(poses.row(row)?))?;
        }
        Ok(())
    }
}

impl Eigenpostures {
    /// Fills `offsets` with x − x̄ for a pose in which `joints` have `rotations`. The other joints
    /// are taken from `others`.
    #[inline(never)]
    pub(crate) fn find_offsets(
        &self,
        isa: Isa,
        offsets: &mut [Block],
        joints: &[usize],
        rotations: &[Quat],
        others: Option<&Quats<'_>>,
    ) {
        for (group, offsets) in offsets.chunks_exact_mut(3).enumerate() {
            let (mut pose, first) = (Group::<Quat>::default(), group * BLOCK);
            if let Some(others) = others {
                tile::load(isa, others, (0, first), BLOCK, &mut pose.0);
            }
            for (index, &joint) in joints.iter().enumerate() {
                if joint / BLOCK == group {
                    pose.set::<f32>(joint % BLOCK, rotations[index].broadcast());
                }
            }
            dispatch!(isa, L => self.group_offsets::<L>(offsets, first, &pose));
        }
    }

    /// Moves the `rotations` of `joints` the `share` of the way to their projection onto the
    /// eigenpostures. `offsets` comes from [`find_offsets`](Self::find_offsets). This takes little
    /// stack, since the chain solver that calls it already holds much.
    #[inline(never)]
    pub(crate) fn pull_joints(
        &self,
        isa: Isa,
        rotations: &mut [Quat],
        joints: &[usize],
        offsets: &[Block],
        share: f32,
    ) {
        let (mut few, mut weights) = (FewJoints::new(&self.vectors, joints), [0.0; FEW]);
        few.add(0, &[1.0]);
        for first in (1..self.components + 1).step_by(FEW) {
            let weights = &mut weights[..FEW.min(self.components + 1 - first)];
            self.find_coefficients(isa, weights, first, offsets);
            few.add(first, weights);
        }
        for (index, &joint) in joints.iter().enumerate() {
            let (own, mean) = (rotations[index].broadcast(), self.means.load::<f32>(0, joint));
            let projected = self.restored(joint, few.rotation(index, mean), own);
            rotations[index] = Quat::from_first(slerp(own, projected, share).normalize());
        }
    }

    #[inline(always)]
    fn takes_part<L: FloatLanes>(&self, first: usize) -> L::Mask {
        self.included.load::<L>(0, first).gt(L::zero())
    }

    /// x − x̄ for the joints from `first`, one in each lane. It is 0 for a joint that is left out.
    #[inline(always)]
    fn offset<L: FloatLanes>(&self, first: usize, rotation: Quaternion<L>) -> Vector<L> {
        let log = log_between(self.means.load::<L>(0, first), rotation);
        let offset = log - self.vectors.load::<L>(0, first);
        Vector::select(self.takes_part::<L>(first), offset, Vector::zero())
    }

    #[inline(always)]
    fn group_offsets<L: FloatLanes>(
        &self,
        offsets: &mut [Block],
        first: usize,
        pose: &Group<Quat>,
    ) {
        for lane in lane_starts::<L>(BLOCK) {
            Block::store::<Vec3, L>(offsets, lane, self.offset(first + lane, pose.get::<L>(lane)));
        }
    }

    /// Fills `out` with coefficients: the dot product of `offsets` with each row of the vectors
    /// from `first`.
    fn find_coefficients(&self, isa: Isa, out: &mut [f32], first: usize, offsets: &[Block]) {
        dispatch!(isa, L => self.project::<L>(out, first, offsets));
    }

    #[inline(always)]
    fn project<L: FloatLanes>(&self, out: &mut [f32], first: usize, offsets: &[Block]) {
        for (component, coefficient) in (first..).zip(out) {
            // Joint j goes to partial sum j % 8 on every back end.
            let mut p = [0.0; BLOCK];
            for lane in lane_starts::<L>(BLOCK) {
                let mut sum = L::zero();
                for group in 0..self.joints.div_ceil(BLOCK) {
                    let offset = Block::load::<Vec3, L>(&offsets[3 * group..], lane);
                    sum = sum + offset.dot(self.vectors.load::<L>(component, group * BLOCK + lane));
                }
                sum.store(&mut p[lane..]);
            }
            *coefficient = ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]));
        }
    }

    /// Gives each decoded rotation the sign of its original. A joint that is left out gets the
    /// original itself.
    #[inline(always)]
    fn restored<L: FloatLanes>(
        &self,
        first: usize,
        decoded: Quaternion<L>,
        original: Quaternion<L>,
    ) -> Quaternion<L> {
        Quaternion::select(self.takes_part::<L>(first), decoded.aligned_to(original), original)
    }
}

/// The working memory for encoding and decoding, which each pose reuses.
struct Coder<'a> {
    postures: &'a Eigenpostures,
    /// The pose's stacked logarithms less their average: x − x̄.
    offsets: [Block; MAX_COMPONENTS / BLOCK],
    /// The weight of each row of the vectors: 1 for the average, and then the coefficients.
    weights: [f32; 1 + MAX_COMPONENTS],
}

impl<'a> Coder<'a> {
    #[inline(always)]
    fn new(postures: &'a Eigenpostures) -> Self {
        Self { postures, offsets: [Block([0.0; BLOCK]); _], weights: [1.0; _] }
    }

    fn coefficients(&mut self) -> &mut [f32] {
        &mut self.weights[1..][..self.postures.components]
    }

    fn encode(&mut self, isa: Isa, pose: Quats<'_>) -> Result<()> {
        let postures = self.postures;
        let offsets = Vec3sMut::of_blocks(&mut self.offsets, 3).slice(0, postures.joints)?;
        elements!(in f32; isa, (offsets: Vec3) = (pose: Quat; postures: &'a Eigenpostures) at position => {
            postures.offset(position.column, pose)
        })?;
        postures.find_coefficients(
            isa,
            &mut self.weights[1..][..postures.components],
            1,
            &self.offsets,
        );
        Ok(())
    }

    /// Decodes the joints from `first`, one in each lane. `original` has the rotations that were
    /// encoded, if there were any.
    #[inline(always)]
    fn joints<L: FloatLanes>(
        &self,
        first: usize,
        original: Option<Quaternion<L>>,
    ) -> Quaternion<L> {
        let Eigenpostures { components, means, vectors, .. } = self.postures;
        let mean = means.load::<L>(0, first);
        let decoded =
            slime_of_logs(&mut vectors.weighted::<L>(first, &self.weights[..components + 1]), mean);
        match original {
            Some(original) => self.postures.restored(first, decoded, original),
            None => Quaternion::select(self.postures.takes_part::<L>(first), decoded, mean),
        }
    }

    fn decode(&self, isa: Isa, out: QuatsMut<'_>, original: Option<Quats<'_>>) -> Result<()> {
        let (coder, has_original) = (self, original.is_some());
        let original = original.unwrap_or(Quats::one(&Quat::IDENTITY));
        elements!(in f32; isa, (out: Quat) = (original: Quat; coder: &'a Coder<'a>, has_original: bool) at position => {
            coder.joints(position.column, has_original.then_some(original))
        })
    }
}
