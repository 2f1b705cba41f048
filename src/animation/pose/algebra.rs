//! Operations on transforms and poses that need no skeleton.

use crate::animation::kernel::Placement;
use crate::animation::run::{PerCharacter, characters};
use crate::animation::view::{AffineGrid, AffineGridMut, Poses, PosesMut};
use crate::kernel::Vector;
use crate::kernel::interpolate::kept_unit;
use crate::kernel::matrix::rotation_and_scale;
use crate::run::grids;
use crate::simd::{Isa, Shuffles, dispatch, each};
use crate::types::Transform;
use crate::view::{Transforms, TransformsMut};
use crate::{Frame, Grid, GridMut, Kernels, Mat3x4, Mat4, Quat, Result, Vec3, View};

/// An operation that makes one transform from two.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Compose,
    Invert,
    Subtract(Frame),
}

impl Kernels {
    /// `a ∘ b`, which applies `b` first: a child in its parent, or a step of root motion.
    ///
    /// Scales multiply axis by axis, which is exact if that of `a` is uniform but for its signs. If
    /// the translations of `a` or `out` are `f64`, the sum is taken in `f64`. The rotation stays
    /// within 1e-6 of unit length, however many steps are added in place.
    pub fn compose_transforms<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        a: impl Into<Transforms<'a>>,
        b: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        combine_transforms(self.isa, Operation::Compose, out.into(), a.into(), b.into())
    }

    /// The transform that gives the identity when `a` is [composed](Self::compose_transforms) with
    /// it. If the scale is uniform but for its signs, composing in the other order does too. A
    /// scale of 0 stays 0.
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

    /// The matrix of each transform, with no kinematics. The inverted model transforms of a bind
    /// pose with uniform scales give a [`Skin`](crate::skin::Skin) its matrices this way.
    pub fn transforms_to_matrices<'a>(
        self,
        out: impl Into<AffineGridMut<'a>>,
        poses: Poses<'_>,
    ) -> Result<()> {
        to_matrices(self.isa, out.into(), poses)
    }

    /// The transform of each affine matrix, such as a glTF node's: the inverse of
    /// [`transforms_to_matrices`](Self::transforms_to_matrices). A mirror becomes a negative scale
    /// in x. For scales from 1e-4 to 1e4 or of 0, the transform gives each column back within 2e-6
    /// of its length. Translations are copied, doubles to doubles exactly.
    ///
    /// A transform cannot shear. `shear` is the largest cosine between two of the matrix's axes:
    /// above about 1e-6, the result has their lengths, and the rotation nearest to their
    /// directions.
    pub fn decompose<'a>(
        self,
        out: PosesMut<'_>,
        shear: Option<GridMut<'_, f32>>,
        matrices: impl Into<AffineGrid<'a>>,
    ) -> Result<()> {
        decompose(self.isa, &out, shear, matrices.into().top_rows())
    }

    /// The poses that an [additive layer](crate::crowd::LayerMode::Additive) of the same `frame`
    /// adds to `reference` to give `poses`. Translations subtract, and scales divide; against a
    /// scale of 0 the factor is 1.
    pub fn make_additive(
        self,
        out: PosesMut<'_>,
        poses: Poses<'_>,
        reference: Poses<'_>,
        frame: Frame,
    ) -> Result<()> {
        let doubles = out.translations.0.is_double()
            && (poses.translations.is_double() || reference.translations.is_double());
        combine(self.isa, Operation::Subtract(frame), &out, &poses, &reference, !doubles)?;
        if doubles { subtract_in_doubles(&out, &poses, &reference) } else { Ok(()) }
    }
}

/// Subtracts the translations alone, in `f64`. The shapes have been checked.
#[inline(never)]
fn subtract_in_doubles(out: &PosesMut<'_>, a: &Poses<'_>, b: &Poses<'_>) -> Result<()> {
    for row in 0..out.translations.rows() {
        let [a, b] = [a.translations.row(row)?, b.translations.row(row)?].map(|v| v.exact_reader());
        let out = out.translations.row(row)?;
        (0..out.len()).try_for_each(|joint| {
            out.set_f64(
                joint,
                (Vector::from_array(a(joint)) - Vector::from_array(b(joint))).to_array(),
            )
        })?;
    }
    Ok(())
}

fn to_matrices(isa: Isa, out: AffineGridMut<'_>, poses: Poses<'_>) -> Result<()> {
    poses.expect_shape(out.shape().0, out.shape().1)?;
    if out.is_double() && poses.translations.is_double() {
        return to_matrices_in_doubles(&out, &poses);
    }
    let Poses { rotations: rotation, translations: translation, scales: scale } = poses;
    let Some(out) = out.all_rows() else {
        let out = out.top_rows();
        return grids!(isa, (out: Mat3x4) = (rotation: Quat, translation: Vec3, scale: Vec3) => {
            Placement { rotation, translation, scale }.to_columns()
        });
    };
    grids!(isa, (out: Mat4) = (rotation: Quat, translation: Vec3, scale: Vec3) => {
        let top = Placement { rotation, translation, scale }.to_columns();
        each!(4, |c| [top[c].x, top[c].y, top[c].z, L::splat(f32::from(c == 3))])
    })
}

#[inline(never)]
fn to_matrices_in_doubles(out: &AffineGridMut<'_>, poses: &Poses<'_>) -> Result<()> {
    let (rows, joints) = out.shape();
    (0..rows).try_for_each(|row| {
        let pose = poses.row(row)?.reader_of_doubles();
        (0..joints).try_for_each(|joint| out.set_doubles(row, joint, pose(joint).to_columns()))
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
    let &PosesMut { rotations, translations: places, scales } = out;
    let exact = matrices.is_double() && places.0.is_double();
    let translations = (!exact).then_some(places);
    grids!(isa, (rotations: Quat, translations: Vec3, scales: Vec3, shear: f32) = (matrices: Mat3x4) => {
        let [x, y, z, translation] = matrices;
        let (rotation, scale, shear) = rotation_and_scale([x, y, z]);
        (rotation, translation, scale, shear)
    })?;
    for row in 0..if exact { rows } else { 0 } {
        let (matrices, places) = (matrices.row(row)?, places.row(row)?);
        for joint in 0..joints {
            let [.., x, y, z] = matrices.get_f64(joint).unwrap_or_default();
            places.set_f64(joint, [x, y, z])?;
        }
    }
    Ok(())
}

/// Applies an operation to two grids of poses, joint by joint. Without `with_translations`, the
/// caller computes the translations itself, in `f64`.
fn combine(
    isa: Isa,
    operation: Operation,
    out: &PosesMut<'_>,
    a: &Poses<'_>,
    b: &Poses<'_>,
    with_translations: bool,
) -> Result<()> {
    let joints = out.rotations.columns();
    let rows = out.checked_rows(joints)?;
    a.expect_shape(rows, joints).and(b.expect_shape(rows, joints))?;
    let &PosesMut { rotations, translations, scales } = out;
    let translations = with_translations.then_some(translations);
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
    if View::from(out.translations).is_double() {
        if operation == Operation::Compose && b.translations.is_double() {
            return combine_in_doubles(&out, [a, b], |a, b| a.compose(b).normalized());
        } else if operation == Operation::Invert && a.translations.is_double() {
            return combine_in_doubles(&out, [a, b], Placement::child_giving);
        }
    }
    let exact = operation == Operation::Compose
        && (a.translations.is_double() || View::from(out.translations).is_double());
    if exact {
        dispatch!(isa, L => compose_exactly::<L>(isa, &out, &a, &b))?;
    }
    combine(isa, operation, &out.into(), &Poses::shared(a), &Poses::shared(b), !exact)
}

/// Applies `formula` in `f64`, for translations that come in and go out as doubles.
#[inline(never)]
fn combine_in_doubles(
    out: &TransformsMut<'_>,
    [a, b]: [Transforms<'_>; 2],
    formula: fn(Placement<f64>, Placement<f64>) -> Placement<f64>,
) -> Result<()> {
    let [a, b] = [a, b].map(Transforms::reader_of_doubles);
    (0..out.translations.len())
        .try_for_each(|index| out.set_doubles(index, formula(a(index), b(index))))
}

/// Composes the translations alone. The offset of `b` is rotated and scaled in floats, and added to
/// the translation of `a` in `f64`.
#[inline(always)]
fn compose_exactly<L: Shuffles>(
    isa: Isa,
    out: &TransformsMut<'_>,
    a: &Transforms<'_>,
    b: &Transforms<'_>,
) -> Result<()> {
    let (origins, points) =
        (PerCharacter::from(&a.translations), PerCharacter::from(&b.translations));
    let scales = PerCharacter::from(&a.scales);
    let rotations = PerCharacter::from(&a.rotations);
    for some in characters::<L>(isa, out.translations.len()) {
        let a = Placement {
            rotation: some.load::<Quat, L>(&rotations),
            scale: some.load::<Vec3, L>(&scales),
            ..Placement::identity()
        };
        some.store_sum(
            &out.translations,
            &origins,
            a.translation + a.offset_of(some.load::<Vec3, L>(&points)),
        )?;
    }
    Ok(())
}
