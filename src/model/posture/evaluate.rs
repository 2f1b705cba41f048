//! Poses to coefficients and back. The lanes run along the joints.

use super::Eigenpostures;
use crate::kernel::average::slime_of_logs;
use crate::kernel::exponential::log_between;
use crate::kernel::{Quaternion, Vector};
use crate::run::elements;
use crate::simd::{BLOCK, Isa, Lanes, dispatch, lane_starts};
use crate::view::{Block, Components};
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
        let (code, shared) = (&mut Code::new(postures), &mut Quat::default());
        let poses = poses.read_early(shared);
        for row in 0..out.rows() {
            code.encode(self.isa, poses.row(row)?)?;
            self.copy(out.row(row)?, &*code.coefficients())?;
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
        let code = &mut Code::new(postures);
        for row in 0..out.rows() {
            self.copy(code.coefficients(), coefficients.row(row)?)?;
            code.decode(self.isa, out.row(row)?, None)?;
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
        let (code, shared) = (&mut Code::new(postures), &mut Quat::default());
        let poses = poses.read_early(shared);
        for row in 0..out.rows() {
            code.encode(self.isa, poses.row(row)?)?;
            code.decode(self.isa, out.row(row)?, Some(poses.row(row)?))?;
        }
        Ok(())
    }
}

impl Eigenpostures {
    /// A few joints of the projection of `pose`.
    pub(crate) fn project_joints(
        &self,
        isa: Isa,
        out: &mut [Quat],
        joints: &[usize],
        pose: &[Quat],
    ) -> Result<()> {
        let code = &mut Code::new(self);
        code.encode(isa, pose.into())?;
        for (out, &joint) in out.iter_mut().zip(joints) {
            let original = Some(pose[joint].broadcast());
            *out = Quat::from_first(code.joints::<f32>(joint, original));
        }
        Ok(())
    }
}

/// The working memory of one pose after another.
struct Code<'a> {
    postures: &'a Eigenpostures,
    /// x − x̄.
    offsets: [Block; MAX_COMPONENTS / BLOCK],
    /// 1 for the average, then the coefficients.
    weights: [f32; 1 + MAX_COMPONENTS],
}

impl<'a> Code<'a> {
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
        elements!(isa, (offsets: Vec3) = (pose: Quat; postures: &'a Eigenpostures) at site => {
            let Eigenpostures { included, means, vectors, .. } = postures;
            let log = log_between(means.load::<L>(0, site.column), pose);
            let takes_part = included.load::<L>(0, site.column).gt(L::zero());
            Vector::select(takes_part, log - vectors.load::<L>(0, site.column), Vector::zero())
        })?;
        dispatch!(isa, L => self.project::<L>());
        Ok(())
    }

    /// From the offsets to the coefficients.
    #[inline(always)]
    fn project<L: Lanes>(&mut self) {
        let Eigenpostures { joints, components, vectors, .. } = self.postures;
        for component in 1..components + 1 {
            // Joint j goes to partial sum j % 8 on every back end.
            let mut p = [0.0; BLOCK];
            for lane in lane_starts::<L>(BLOCK) {
                let mut sum = L::zero();
                for group in 0..joints.div_ceil(BLOCK) {
                    let offset = Block::load::<Vec3, L>(&self.offsets[3 * group..], lane);
                    sum = sum + offset.dot(vectors.load::<L>(component, group * BLOCK + lane));
                }
                sum.store(&mut p[lane..]);
            }
            self.weights[component] =
                ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]));
        }
    }

    /// Joints from `first`, given the rotations that were encoded if there were any.
    #[inline(always)]
    fn joints<L: Lanes>(&self, first: usize, original: Option<Quaternion<L>>) -> Quaternion<L> {
        let Eigenpostures { components, included, means, vectors, .. } = self.postures;
        let mean = means.load::<L>(0, first);
        let decoded =
            slime_of_logs(&mut vectors.weighted::<L>(first, &self.weights[..components + 1]), mean);
        let takes_part = included.load::<L>(0, first).gt(L::zero());
        match original {
            Some(original) => {
                Quaternion::select(takes_part, decoded.aligned_to(original), original)
            }
            None => Quaternion::select(takes_part, decoded, mean),
        }
    }

    fn decode(&self, isa: Isa, out: QuatsMut<'_>, original: Option<Quats<'_>>) -> Result<()> {
        let (code, has_original) = (self, original.is_some());
        let original = original.unwrap_or(Quats::one(&Quat::IDENTITY));
        elements!(isa, (out: Quat) = (original: Quat; code: &'a Code<'a>, has_original: bool) at site => {
            code.joints(site.column, has_original.then_some(original))
        })
    }
}
