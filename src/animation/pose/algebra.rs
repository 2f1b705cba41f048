//! Operations on transforms and poses that need no skeleton.

use crate::animation::kernel::Placement;
use crate::animation::view::{AffineGrid, AffineGridMut, Poses, PosesMut};
use crate::kernel::interpolate::kept_unit;
use crate::kernel::matrix::rotation_and_scale;
use crate::run::grids;
use crate::simd::{Isa, each};
use crate::types::Transform;
use crate::view::{Transforms, TransformsMut};
use crate::{Frame, Grid, GridMut, Kernels, Mat3x4, Mat4, Quat, Result, Vec3};

/// An operation that makes one transform from two.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Compose,
    Invert,
    Subtract(Frame),
}

impl Kernels {
    /// `a ∘ b`, which applies `b` first. Use it to put a child `b` into the space of its parent `a`,
    /// or to advance a character `a` by a step `b` of root motion.
    ///
    /// Scales multiply axis by axis, which is exact if the scale of `a` has the same magnitude on
    /// every axis. The rotation stays within 1e-6 of unit length, however many steps are added in
    /// place.
    pub fn compose_transforms<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        a: impl Into<Transforms<'a>>,
        b: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        combine_transforms(self.isa, Operation::Compose, out.into(), a.into(), b.into())
    }

    /// Inverts each transform. The result gives the identity when `a` is
    /// [composed](Self::compose_transforms) with it. If the scale has the same magnitude on every
    /// axis, composing in the other order does too. A scale of 0 stays 0.
    pub fn invert_transforms<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        a: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        combine_transforms(
            self.isa,
            Operation::Invert,
            out.into(),
            a.into(),
            (&Transform::IDENTITY).into(),
        )
    }

    /// Converts each transform to a matrix, without applying its parents. To get the inverse bind
    /// matrices of a [`Skin`](crate::skin::Skin) whose scales are uniform, invert the bind pose's
    /// model transforms and convert them with this call.
    pub fn transforms_to_matrices<'a>(
        self,
        out: impl Into<AffineGridMut<'a>>,
        poses: Poses<'_>,
    ) -> Result<()> {
        to_matrices(self.isa, out.into(), poses)
    }

    /// The transform of each affine matrix, such as a glTF node's: the inverse of
    /// [`transforms_to_matrices`](Self::transforms_to_matrices). A mirror becomes a negative scale
    /// in x. For scales from 1e-4 to 1e4 or of 0, the transform reproduces each column within 2e-6
    /// of its length. Translations are copied, doubles to doubles exactly.
    ///
    /// A transform cannot shear. `shear` receives the largest cosine between two of the matrix's
    /// axes. Above about 1e-6 the matrix is sheared: the scales are then the lengths of its axes,
    /// and the rotation is the one nearest to their directions.
    pub fn decompose<'a>(
        self,
        out: PosesMut<'_>,
        shear: Option<GridMut<'_, f32>>,
        matrices: impl Into<AffineGrid<'a>>,
    ) -> Result<()> {
        decompose(self.isa, &out, shear, matrices.into().top_rows())
    }

    /// Computes the differences of `poses` from `reference`, for an [additive
    /// layer](crate::crowd::LayerMode::Additive) with the same `frame`. Adding them to `reference`
    /// gives `poses` back. Translations are subtracted and scales are divided. Where the
    /// reference's scale is 0, the factor is 1.
    pub fn make_additive(
        self,
        out: PosesMut<'_>,
        poses: Poses<'_>,
        reference: Poses<'_>,
        frame: Frame,
    ) -> Result<()> {
        combine(self.isa, Operation::Subtract(frame), &out, &poses, &reference)
    }
}

fn to_matrices(isa: Isa, out: AffineGridMut<'_>, poses: Poses<'_>) -> Result<()> {
    poses.expect_shape(out.shape().0, out.shape().1)?;
    let Poses { rotations: rotation, translations: translation, scales: scale } = poses;
    let Some(out) = out.all_rows() else {
        let out = out.top_rows();
        return grids!(isa, (out: Mat3x4) = (rotation: Quat, translation: Vec3, scale: Vec3) => {
            Placement { rotation, translation, scale }.to_columns()
        });
    };
    grids!(isa, (out: Mat4) = (rotation: Quat, translation: Vec3, scale: Vec3) => {
        let top = Placement { rotation, translation, scale }.to_columns();
        each!(4, |c| [top[c].x, top[c].y, top[c].z, L::constant(f64::from(c == 3))])
    })
}

fn decompose(
    isa: Isa,
    out: &PosesMut<'_>,
    shear: Option<GridMut<'_, f32>>,
    matrices: Grid<'_, Mat3x4>,
) -> Result<()> {
    let joints = out.rotations.columns();
    let rows = out.checked_rows(joints)?;
    matrices.expect_poses(rows, joints)?;
    let &PosesMut { rotations, translations, scales } = out;
    grids!(isa, (rotations: Quat, translations: Vec3, scales: Vec3, shear: f32) = (matrices: Mat3x4) => {
        let [x, y, z, translation] = matrices;
        let (rotation, scale, shear) = rotation_and_scale([x, y, z]);
        (rotation, translation, scale, shear)
    })
}

/// Applies an operation to two grids of poses, joint by joint.
fn combine(
    isa: Isa,
    operation: Operation,
    out: &PosesMut<'_>,
    a: &Poses<'_>,
    b: &Poses<'_>,
) -> Result<()> {
    let joints = out.rotations.columns();
    let rows = out.checked_rows(joints)?;
    a.expect_shape(rows, joints).and(b.expect_shape(rows, joints))?;
    let &PosesMut { rotations, translations, scales } = out;
    let (
        &Poses { rotations: aq, translations: at, scales: az },
        &Poses { rotations: bq, translations: bt, scales: bz },
    ) = (a, b);
    grids!(isa, (rotations: Quat, translations: Vec3, scales: Vec3) = (
        aq: Quat, at: Vec3, az: Vec3, bq: Quat, bt: Vec3, bz: Vec3; operation: Operation
    ) => {
        let a = Placement { rotation: aq, translation: at, scale: az };
        let b = Placement { rotation: bq, translation: bt, scale: bz };
        let result = match operation {
            Operation::Compose => {
                let both = a.compose(b);
                Placement { rotation: kept_unit(both.rotation), ..both }
            }
            Operation::Invert => a.child_giving(b),
            Operation::Subtract(frame) => a.minus(b, frame),
        };
        (result.rotation, result.translation, result.scale)
    })
}

/// [`combine`] for flat lists of transforms. A size that differs is then an error of length, not of
/// joint count.
fn combine_transforms(
    isa: Isa,
    operation: Operation,
    out: TransformsMut<'_>,
    a: Transforms<'_>,
    b: Transforms<'_>,
) -> Result<()> {
    let count = out.checked_len()?;
    a.expect_len(count).and(b.expect_len(count))?;
    combine(isa, operation, &out.into(), &Poses::shared(a), &Poses::shared(b))
}
