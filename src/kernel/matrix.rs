//! Rotation matrices, as three columns.

use super::eigen::Symmetric;
use super::{Quaternion, Vector};
use crate::math;
use crate::simd::{Lanes, Mask, cold_path, each};

/// Three unit vectors whose determinant is within this of 0 are coplanar, to within rounding.
pub const FLAT_VOLUME: f32 = 2e-6;

/// A 3x3 matrix, as three columns.
pub type Linear<L> = [Vector<L>; 3];

/// An affine matrix: three columns, and then the translation.
pub type Columns<L> = [Vector<L>; 4];

#[inline(always)]
pub fn identity<L: Lanes>() -> Linear<L> {
    each!(3, |c| Vector::from_array(each!(3, |row| L::constant(f64::from(row == c)))))
}

/// `matrix·v`
#[inline(always)]
pub fn times<L: Lanes>([x, y, z]: Linear<L>, v: Vector<L>) -> Vector<L> {
    z.mul_add(v.z, y.mul_add(v.y, x * v.x))
}

/// `a·b`
#[inline(always)]
pub fn affine_product<L: Lanes>([x, y, z, origin]: Columns<L>, b: Columns<L>) -> Columns<L> {
    let [first, second, third, offset] = each!(4, |c| times([x, y, z], b[c]));
    [first, second, third, origin + offset]
}

/// The rotation matrix. Floats need a unit quaternion.
#[inline(always)]
pub fn to_matrix<L: Lanes>(q: Quaternion<L>) -> [Vector<L>; 3] {
    let (Vector { x, y, z }, twice) = (q.v, q.v * q.rotation_gain());
    let spin = twice * q.w;
    let without_x = x.neg_mul_add(twice.x, L::one());
    let without_y = y.neg_mul_add(twice.y, L::one());
    let (xy, xz, yz) = (x * twice.y, x * twice.z, y * twice.z);
    [
        Vector::new(z.neg_mul_add(twice.z, without_y), xy + spin.z, xz - spin.y),
        Vector::new(xy - spin.z, z.neg_mul_add(twice.z, without_x), yz + spin.x),
        Vector::new(xz + spin.y, yz - spin.x, y.neg_mul_add(twice.y, without_x)),
    ]
}

/// The symmetric matrix K + `shift`·I, where qᵀKq measures how well the rotation q agrees with
/// `columns`: it is the sum of the products of their entries with those of `to_matrix(q)`.
#[inline(always)]
pub fn agreement<L: Lanes>(columns: Linear<L>, shift: L) -> Symmetric<L> {
    let [x, y, z] = each!(3, |c| columns[c].to_array());
    let (plus, minus) = (shift + z[2], shift - z[2]);
    let (sum, gap) = (x[0] + y[1], x[0] - y[1]);
    let (xy, xz, yz) = (x[1] + y[0], x[2] + z[0], y[2] + z[1]);
    let (xw, yw, zw) = (y[2] - z[1], z[0] - x[2], x[1] - y[0]);
    Symmetric([minus + gap, xy, xz, xw, minus - gap, yz, yw, plus - sum, zw, plus + sum])
}

/// The quaternion of a pure rotation matrix. For such a matrix the [`agreement`] K + I is 4qqᵀ, and
/// its column with the largest diagonal entry is a multiple of q to full accuracy.
#[inline(always)]
pub fn from_rotation_matrix<L: Lanes>(columns: Linear<L>) -> Quaternion<L> {
    agreement(columns, L::one()).heaviest_column().normalize().positive()
}

#[inline(always)]
pub fn determinant<L: Lanes>([x, y, z]: Linear<L>) -> L {
    x.dot(y.cross(z))
}

/// Whether x and y are unit vectors at a right angle, and z is their cross product, to within
/// the rounding of a matrix that was computed in this precision.
#[inline(always)]
fn is_rotation<L: Lanes>([x, y, z]: Linear<L>) -> L::Mask {
    let miss = x.cross_add(y, -z);
    let of_x_and_y = (x.dot(x) - L::one()).abs() + (y.dot(y) - L::one()).abs() + x.dot(y).abs();
    (of_x_and_y + (miss.x.abs() + miss.y.abs() + miss.z.abs())).le(L::by_precision(4e-6, 8e-15))
}

#[inline(always)]
pub fn transposed<L: Lanes>(columns: Linear<L>) -> Linear<L> {
    each!(3, |row| Vector::from_array(each!(3, |c| columns[c].to_array()[row])))
}

/// The columns at unit length, and their lengths. A column of zeros stays as it is.
#[inline(always)]
fn unit_columns<L: Lanes>(columns: Linear<L>) -> (Linear<L>, [L; 3]) {
    let (mut axes, mut lengths) = (columns, [L::zero(); 3]);
    for c in 0..3 {
        let column = columns[c].rescale();
        axes[c] =
            Vector::select(column.was_zero(), Vector::zero(), Vector::from_array(column.unit()));
        lengths[c] = column.length();
    }
    (axes, lengths)
}

/// The rotation of a matrix that may also scale and shear, or NaN if it mirrors.
///
/// Each lane takes the first of these ways that suits it, and the later ones cost more:
///
/// 1. The matrix is a rotation already.
/// 2. It is one once its columns are normalised, so it scales and then rotates.
/// 3. It is one once its rows are normalised, so it rotates and then scales.
/// 4. It shears, and the answer is its [`nearest_rotation`].
#[inline(always)]
pub fn from_matrix<L: Lanes>(columns: Linear<L>) -> Quaternion<L> {
    let (plain, is_plain) = (from_rotation_matrix(columns), is_rotation(columns));
    if is_plain.all() {
        return plain;
    }
    cold_path();
    let scaled = L::out_of_line(
        #[inline(always)]
        move || from_scaled_matrix(columns),
    );
    Quaternion::select(is_plain, plain, scaled)
}

/// Cases 2 to 4 of [`from_matrix`].
#[inline(always)]
fn from_scaled_matrix<L: Lanes>(columns: Linear<L>) -> Quaternion<L> {
    let by_columns = unit_columns(columns).0;
    let (mut rotation, mut is_found) = (from_rotation_matrix(by_columns), is_rotation(by_columns));
    if is_found.all() {
        return rotation;
    }
    let by_rows = transposed(unit_columns(transposed(columns)).0);
    rotation = Quaternion::select(is_found, rotation, from_rotation_matrix(by_rows));
    is_found = is_found | is_rotation(by_rows);
    if is_found.all() {
        return rotation;
    }
    // The determinant of a matrix with a scale of 0 is only rounding, and its sign means nothing.
    let mirrors =
        determinant(by_columns).min(determinant(by_rows)).lt(L::constant((-FLAT_VOLUME).into()));
    let nearest = nearest_rotation(columns).tainted_by(L::constant(f64::NAN).keep_if(mirrors));
    Quaternion::select(is_found, rotation, nearest)
}

/// The rotation nearest to any matrix: the top eigenvector of its [`agreement`] K.
///
/// If the matrix has one long axis, the top two eigenvalues of K are nearly equal. The matrix of
/// cofactors has the same nearest rotation but favours the short axes, so it is added in to
/// separate them. The cofactors are divided by the size of their terms, which keeps their rounding
/// error small even where the terms cancel.
#[inline(always)]
pub fn nearest_rotation<L: Lanes>(columns: [Vector<L>; 3]) -> Quaternion<L> {
    let entries = each!(9, |i| columns[i / 3].to_array()[i % 3]);
    let entries = math::normalize(entries, [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    let m = each!(3, |c| Vector::new(entries[3 * c], entries[3 * c + 1], entries[3 * c + 2]));
    let mut terms = L::by_precision(1e-30, 1e-280);
    for c in 0..3 {
        let (a, b) = (m[c], m[(c + 1) % 3]);
        let (x, y, z) = (b.x.abs(), b.y.abs(), b.z.abs());
        terms = terms + math::dot([a.x.abs(), a.y.abs(), a.z.abs()], [y + z, x + z, x + y]);
    }
    let gain = terms.recip();
    let balanced = each!(3, |c| m[(c + 1) % 3].cross(m[(c + 2) % 3]).mul_add(gain, m[c]));
    agreement(balanced, L::zero()).sparse_eigenvector()
}

/// Decomposes a matrix into (rotation, scale, shear). A mirror becomes a negative x scale. The
/// shear is the largest cosine between two columns.
#[inline(always)]
pub fn rotation_and_scale<L: Lanes>(columns: [Vector<L>; 3]) -> (Quaternion<L>, Vector<L>, L) {
    let (axes, scale) = unit_columns(columns);
    let ([x, y, z], volume) = (axes, determinant(axes));
    let shear = x.dot(y).abs().max(x.dot(z).abs()).max(y.dot(z).abs()).tainted_by(volume);
    let mirror = volume.is_negative();
    let scale = Vector::new(scale[0].negate_if(mirror), scale[1], scale[2]);
    (nearest_rotation([x.negate_if(mirror), y, z]), scale, shear)
}
