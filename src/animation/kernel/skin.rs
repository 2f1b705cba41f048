//! What skinning needs of a palette's matrices, and dual quaternions (Kavan et al., *Skinning with
//! Dual Quaternions*).

use crate::kernel::matrix::{
    FLAT_VOLUME, Linear, determinant, from_rotation_matrix, identity, nearest_rotation, times,
    to_matrix,
};
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{FloatLanes, Mask, cold_path, each};

/// A matrix that changes lengths by less than this fraction counts as rigid. The rounding in
/// exported rigs and in long chains of products stays below it.
const NEGLIGIBLE_STRAIN: f32 = 1e-5;
/// The largest fraction by which a matrix may change lengths and still go into a palette that has
/// no stretches.
const RIGID_STRAIN: f32 = 1e-3;
const ROOT_3: f32 = 1.732_050_8;

/// The largest difference between an entry and that of the identity.
#[inline(always)]
pub fn strain<L: FloatLanes>(matrix: Linear<L>) -> L {
    let mut most = L::zero();
    for c in 0..3 {
        let Vector { x, y, z } = matrix[c] - identity()[c];
        most = most.max(x.abs()).max(y.abs()).max(z.abs());
    }
    most
}

/// MᵀM: the dot products of the columns.
#[inline(always)]
fn squared<L: FloatLanes>(matrix: Linear<L>) -> Linear<L> {
    each!(3, |c| Vector::from_array(each!(3, |row| matrix[c].dot(matrix[row]))))
}

/// Whether a matrix scales, shears or mirrors, so that a dual quaternion alone cannot stand for it.
/// One that is not finite does not count, since its dual quaternion shows that by itself.
#[inline(always)]
pub fn needs_stretch<L: FloatLanes>(matrix: Linear<L>) -> L::Mask {
    let mut taint = L::zero();
    for c in 0..3 {
        taint = taint.tainted_by(matrix[c].x).tainted_by(matrix[c].y).tainted_by(matrix[c].z);
    }
    let is_rigid = strain(squared(matrix)).le(L::splat(2.0 * RIGID_STRAIN))
        & determinant(matrix).gt(L::zero());
    !is_rigid & taint.eq(L::zero())
}

#[inline(always)]
fn select<L: FloatLanes>(mask: L::Mask, if_true: Linear<L>, if_false: Linear<L>) -> Linear<L> {
    each!(3, |c| Vector::select(mask, if_true[c], if_false[c]))
}

/// Whether a matrix surely only rotates and scales uniformly, by a factor that is not extreme. It is
/// a stricter and far cheaper test than those of [`Deformation`].
#[inline(always)]
pub fn is_similarity<L: FloatLanes>([x, y, z]: Linear<L>) -> L::Mask {
    let square = x.dot(x);
    let errors = [y.dot(y) - square, z.dot(z) - square, x.dot(y), x.dot(z), y.dot(z)];
    let limit = square * NEGLIGIBLE_STRAIN;
    math::dot(errors, errors).le(limit * limit)
        & determinant([x, y, z]).gt(L::splat(1e-18))
        & square.lt(L::splat(1e12))
}

/// One coordinate of a vector that an affine matrix moves: a row of the matrix times `vector`, plus
/// the `translation` if the vector is a position.
#[inline(always)]
pub fn moved_coordinate<L: FloatLanes>(row: [L; 3], vector: [L; 3], translation: Option<L>) -> L {
    let first = match translation {
        Some(translation) => row[0].mul_add(vector[0], translation),
        None => row[0] * vector[0],
    };
    row[2].mul_add(vector[2], row[1].mul_add(vector[1], first))
}

/// Splits a matrix into one with the Frobenius norm of a rotation, and the factor that scales that
/// back. The zero matrix gives the identity and 0.
#[inline(always)]
fn sized<L: FloatLanes>(matrix: Linear<L>) -> (Linear<L>, L) {
    let entries = each!(9, |i| matrix[i / 3].to_array()[i % 3]);
    let scaled = math::rescale(entries, [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    let unit = scaled.unit();
    let columns = each!(3, |c| Vector::from_array(each!(3, |row| unit[3 * c + row] * ROOT_3)));
    (columns, scaled.length() * (1.0 / ROOT_3))
}

/// A matrix, with facts about how it deforms that do not depend on its overall size.
#[derive(Clone, Copy)]
pub struct Deformation<L: FloatLanes> {
    matrix: Linear<L>,
    unit: Linear<L>,
    size: L,
    pub mirrors: L::Mask,
    /// Whether the matrix has a scale of 0 on some axis. It then does not tell how its joint is
    /// turned, nor whether it is mirrored, and counts as not mirrored.
    pub is_flat: L::Mask,
    /// Whether the matrix only rotates, mirrors and scales uniformly.
    pub keeps_angles: L::Mask,
}

impl<L: FloatLanes> Deformation<L> {
    #[inline(always)]
    pub fn of(matrix: Linear<L>) -> Self {
        let (unit, size) = sized(matrix);
        let (squared, volume) = (squared(unit), determinant(unit));
        let keeps_angles = strain(squared).le(L::splat(2.0 * NEGLIGIBLE_STRAIN));
        let lengths = squared[0].x * squared[1].y * squared[2].z;
        let is_flat =
            (volume * volume).le(lengths * (FLAT_VOLUME * FLAT_VOLUME)) | size.eq(L::zero());
        Self { matrix, unit, size, mirrors: volume.is_negative() & !is_flat, is_flat, keeps_angles }
    }

    /// The matrix that transforms normals: the inverse transpose, scaled to the size of the matrix.
    /// That is the matrix itself if it keeps angles.
    #[inline(always)]
    pub fn for_normals(self) -> Linear<L> {
        let Self { matrix, unit, size, mirrors, keeps_angles, .. } = self;
        if keeps_angles.all() {
            return matrix;
        }
        let (cofactors, area) = sized(each!(3, |c| unit[(c + 1) % 3].cross(unit[(c + 2) % 3])));
        let normals = each!(3, |c| cofactors[c] * size.negate_if(mirrors));
        select(keeps_angles | area.eq(L::zero()), matrix, normals)
    }

    /// Splits the matrix into a rotation and the stretch that comes before it. A mirror negates the
    /// whole stretch, and not one chosen axis, so that all joints under one mirror get the same
    /// stretch.
    #[inline(always)]
    pub fn split(self) -> (Quaternion<L>, Linear<L>) {
        let proper = each!(3, |c| self.unit[c].negate_if(self.mirrors));
        let mut rotation = from_rotation_matrix(proper);
        if !self.keeps_angles.all() {
            cold_path();
            let nearest = L::out_of_line(
                #[inline(always)]
                move || nearest_rotation(proper),
            );
            rotation = Quaternion::select(self.keeps_angles, rotation, nearest);
        }
        let back = to_matrix(rotation.conjugate());
        let stretch = each!(3, |c| times(back, self.matrix[c]));
        let rigid = self.keeps_angles & strain(stretch).le(L::splat(NEGLIGIBLE_STRAIN));
        (rotation, select(rigid, identity(), stretch))
    }
}

/// `real + ε·dual`
#[derive(Clone, Copy)]
pub struct DualQuaternion<L> {
    pub real: Quaternion<L>,
    pub dual: Quaternion<L>,
}

impl<L: FloatLanes> DualQuaternion<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        let zero = Quaternion::new(Vector::zero(), L::zero());
        Self { real: zero, dual: zero }
    }

    /// Rotates, then translates.
    #[inline(always)]
    pub fn new(rotation: Quaternion<L>, translation: Vector<L>) -> Self {
        Self { real: rotation, dual: half_of(translation) * rotation }
    }

    /// The transform that translates by `offset`, and then applies `self`.
    #[inline(always)]
    pub fn after(self, offset: Vector<L>) -> Self {
        Self { dual: self.dual + self.real * half_of(offset), ..self }
    }

    /// In the lanes of `mask`, the same translation with another `rotation`. Both rotations have
    /// unit length.
    #[inline(always)]
    pub fn with_rotation_if(self, mask: L::Mask, rotation: Quaternion<L>) -> Self {
        let dual = self.dual.mul_conjugate(self.real) * rotation;
        Self {
            real: Quaternion::select(mask, rotation, self.real),
            dual: Quaternion::select(mask, dual, self.dual),
        }
    }

    /// `self * weight + sum`, on the hemisphere of `pivot`.
    #[inline(always)]
    pub fn added_to(self, sum: Self, weight: L, pivot: Quaternion<L>) -> Self {
        let weight = weight.negate_if(self.real.dot(pivot).is_negative());
        let (real, dual) =
            (self.real.mul_add(weight, sum.real), self.dual.mul_add(weight, sum.dual));
        Self { real, dual }
    }

    /// The rotation and the translation of a weighted sum, which need not be normalised. A real part
    /// of zero gives the identity.
    #[inline(always)]
    pub fn to_rigid(self) -> (Quaternion<L>, Vector<L>) {
        let real = self.real.rescale();
        let rotation = Quaternion::from_array(real.unit());
        let gain = (L::splat(2.0) / real.length()).keep_if(!real.was_zero());
        (rotation, self.dual.mul_conjugate(rotation).v * gain)
    }
}

#[inline(always)]
fn half_of<L: FloatLanes>(v: Vector<L>) -> Quaternion<L> {
    Quaternion::new(v * L::splat(0.5), L::zero())
}
