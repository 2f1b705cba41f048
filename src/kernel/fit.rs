//! The rotation, translation and scale that best take one set of points to another, in doubles.
//!
//! The rotation is the one nearest to M = Σ wᵢ·toᵢ·fromᵢᵀ. Call the singular values of M s₁, s₂ and
//! s₃, the last with the sign of the determinant. The matrix of M's cofactors has the same singular
//! vectors, with values s₂s₃, s₁s₃ and s₁s₂. Adding it to M, scaled to the same norm, therefore
//! evens out the singular values and keeps the nearest rotation. Repeating that is Newton's
//! iteration for the polar decomposition, in a form that needs no inverse and never ends at a
//! mirror. The answer is unique unless s₂ + s₃ is 0.

use super::eigen::Symmetric;
use super::matrix::{Linear, agreement, nearest_rotation};
use super::{Quaternion, Vector, geometry};
use crate::simd::{DOUBLES, DoubleLanes, Lanes, Mask, Scalar, cold_path, each};

/// The iteration stops once a step's squared relative change is below this. The estimate is then
/// close enough to a rotation for [`rotation_of`] to be within 1e-8 rad.
const SETTLED: f64 = 4e-4;
/// The same threshold for an output of doubles. It leaves only rounding error.
const SETTLED_FOR_DOUBLES: f64 = 1e-8;
/// A squared norm that is this small a fraction of its terms is only rounding error.
const ROUNDING_ONLY: f64 = 1e-18;
/// Each step at least doubles s₂ + s₃, so this many steps resolve any value above rounding error.
const MOST_STEPS: usize = 40;
/// The relative size of s₂ + s₃ at which the doubt reaches half its value for a tie. It is about
/// the rounding error of a float.
const FAINT: f64 = 1e-8;
/// Added to avoid 0/0. It is far below any value that float inputs can produce.
const TINY: f64 = 1e-290;

/// Weighted sums over pairs of points.
#[derive(Clone, Copy)]
pub struct Sums<D> {
    weight: D,
    /// The sum of the `from` points, then that of the `to` points.
    points: [Vector<D>; 2],
    squares: [D; 2],
    products: Linear<D>,
}

impl<D: DoubleLanes> Sums<D> {
    #[inline(always)]
    pub fn zero() -> Self {
        let zero = D::zero();
        Self {
            weight: zero,
            points: [Vector::zero(); 2],
            squares: [zero; 2],
            products: [Vector::zero(); 3],
        }
    }

    /// A pair of weight 0 adds nothing, whatever it holds.
    #[inline(always)]
    pub fn add(&mut self, mut pair: [Vector<D>; 2], weight: D) {
        let left_out = weight.eq(D::zero());
        if left_out.any() {
            cold_path();
            pair = each!(2, |side| pair[side].keep_if(!left_out));
        }
        let weighted = each!(2, |side| pair[side] * weight);
        self.weight = self.weight + weight;
        for side in 0..2 {
            self.squares[side] = self.squares[side] + weighted[side].dot(pair[side]);
            self.points[side] = self.points[side] + weighted[side];
        }
        for c in 0..3 {
            self.products[c] = weighted[1].mul_add(pair[0].to_array()[c], self.products[c]);
        }
    }

    /// The sums over all lanes, repeated in every lane.
    #[inline(always)]
    pub fn across_lanes(self) -> Self {
        Self {
            weight: total(self.weight),
            points: each!(2, |side| total_vector(self.points[side])),
            squares: each!(2, |side| total(self.squares[side])),
            products: each!(3, |c| total_vector(self.products[c])),
        }
    }

    #[inline(always)]
    pub fn weight(&self) -> D {
        self.weight
    }

    /// 0 if all that was added is finite, else NaN.
    #[inline(always)]
    pub fn taint(&self) -> D {
        D::zero().tainted_by(self.weight + self.squares[0] * self.squares[1])
    }
}

/// The sum of the lanes, repeated in every lane.
#[inline(always)]
pub fn total<D: DoubleLanes>(lanes: D) -> D {
    let [a, b, c, d] = lanes.to_doubles();
    D::splat((a + c) + (b + d))
}

#[inline(always)]
fn total_vector<D: DoubleLanes>(v: Vector<D>) -> Vector<D> {
    Vector::new(total(v.x), total(v.y), total(v.z))
}

#[inline(always)]
fn norm_square<D: DoubleLanes>(m: Linear<D>) -> D {
    m[0].dot(m[0]) + m[1].dot(m[1]) + m[2].dot(m[2])
}

/// The state of the solver, with one fit in each lane. A lane whose set is unusable holds NaN.
#[derive(Clone, Copy)]
pub struct Fitting<D: DoubleLanes> {
    centres: [Vector<D>; 2],
    /// The mean squares about the centres.
    spreads: [D; 2],
    /// The matrix M. Solving divides it by `size`, the largest norm that those spreads allow.
    products: Linear<D>,
    size: D,
    /// The iterate, which converges to a multiple of the rotation matrix.
    estimate: Linear<D>,
    estimate_square: D,
    /// The lanes that have not settled yet.
    moving: D::Mask,
    /// The lanes in which several rotations fit equally well, so the iteration cannot choose.
    tied: D::Mask,
    pub rotation: Quaternion<D>,
}

impl<D: DoubleLanes> Fitting<D> {
    #[inline(always)]
    pub fn idle() -> Self {
        let Sums { weight: zero, points, squares, products } = Sums::zero();
        Self {
            centres: points,
            spreads: squares,
            products,
            size: zero,
            estimate: products,
            estimate_square: zero,
            moving: zero.is_negative(),
            tied: zero.is_negative(),
            rotation: Quaternion::identity(),
        }
    }

    /// `origins` are what was subtracted from the points before they were summed. A fit of vectors
    /// passes `None`, and is not centred.
    #[inline(always)]
    pub fn new(sums: &Sums<D>, origins: Option<&[Vector<D>; 2]>) -> Self {
        let share = D::select(D::zero().lt(sums.weight), sums.weight.recip(), D::splat(f64::NAN));
        let (mut means, mut centres) = ([Vector::zero(); 2], [Vector::zero(); 2]);
        if let Some(origins) = origins {
            means = each!(2, |side| sums.points[side] * share);
            centres = each!(2, |side| origins[side] + means[side]);
        }
        let spreads = each!(2, |side| sums.squares[side] * share - means[side].dot(means[side]));
        let products =
            each!(3, |c| means[1].mul_add(-means[0].to_array()[c], sums.products[c] * share));
        Self { centres, spreads, products, ..Self::idle() }
    }

    /// Finds the rotation of each fit. Each stage loops over all the fits, so that their latencies
    /// overlap. Unless it is `for_doubles`, it stops at the accuracy that a float can hold.
    #[inline(always)]
    pub fn solve(fits: &mut [Self], for_doubles: bool) {
        let settled = if for_doubles { SETTLED_FOR_DOUBLES } else { SETTLED };
        for index in 0..fits.len() {
            fits[index].start();
        }
        for _ in 0..MOST_STEPS {
            let mut moving = D::zero().is_negative();
            for index in 0..fits.len() {
                if fits[index].moving.any() {
                    fits[index].step(settled);
                    moving = moving | fits[index].moving;
                }
            }
            if !moving.any() {
                break;
            }
        }
        for index in 0..fits.len() {
            fits[index].rotation = fits[index].unnormalized_rotation(for_doubles);
        }
        for index in 0..fits.len() {
            let q = fits[index].rotation;
            let unit = q.scaled(q.dot(q).sqrt().recip().negate_if(q.w.is_negative())).to_array();
            // Adding 0 turns −0 into 0, whose sign could depend on how many steps other lanes took.
            fits[index].rotation = Quaternion::from_array(each!(4, |c| unit[c] + 0.0));
        }
    }

    #[inline(always)]
    fn start(&mut self) {
        // `square` exceeds `most` only if some weights are negative.
        let (most, square) = (self.spreads[0] * self.spreads[1], norm_square(self.products));
        self.size = (most.max(square) + TINY).sqrt().tainted_by(most);
        let inverse = self.size.recip();
        self.products = each!(3, |c| self.products[c] * inverse);
        (self.estimate, self.estimate_square) = (self.products, square * inverse * inverse);
        self.moving = inverse.eq(inverse);
    }

    #[inline(always)]
    fn step(&mut self, settled: f64) {
        let (m, square) = (self.estimate, self.estimate_square);
        let cofactors = each!(3, |c| m[(c + 1) % 3].cross(m[(c + 2) % 3]));
        let cofactor_square = norm_square(cofactors);
        let has_width = (square * square * ROUNDING_ONLY).lt(cofactor_square);
        let gain = (square / cofactor_square).sqrt().keep_if(self.moving & has_width);
        self.estimate = each!(3, |c| cofactors[c].mul_add(gain, m[c]));
        // Two matrices of equal norm sum to twice that norm only if they are equal, so a squared
        // norm that nearly quadruples means convergence.
        let next_square = norm_square(self.estimate);
        let is_sound = has_width & (square * ROUNDING_ONLY).lt(next_square);
        self.estimate_square = D::select(self.moving, next_square, square);
        self.tied = self.tied | (self.moving & !is_sound);
        self.moving = self.moving & is_sound & next_square.lt(square * (4.0 - settled));
    }

    /// The symmetric K for which qᵀKq is the agreement of the rotation q with the data.
    #[inline(always)]
    pub fn agreement(&self) -> Symmetric<D> {
        agreement(self.products, D::zero())
    }

    /// The rotation, not yet of unit length.
    #[inline(always)]
    fn unnormalized_rotation(&self, for_doubles: bool) -> Quaternion<D> {
        let (q, tied) = (rotation_of(self.estimate, self.estimate_square), self.tied | self.moving);
        if !tied.any() {
            return q;
        }
        cold_path();
        let columns = each!(3, |c| self.products[c].to_array());
        let lanes = &each!(3, |c| each!(3, |r| columns[c][r].to_doubles()));
        let others =
            if for_doubles { any_of_the_best::<f64>(lanes) } else { any_of_the_best::<f32>(lanes) };
        let others = Quaternion::from_array(each!(4, |c| D::from_doubles(others[c])));
        Quaternion::select(tied, others, q)
    }

    /// s₁ + s₂ + s₃, divided by `size`.
    #[inline(always)]
    fn singular_sum(&self) -> D {
        self.rotation.dot(self.agreement().apply(self.rotation))
    }

    #[inline(always)]
    pub fn doubt(&self) -> D {
        let (m, sum) = (self.products, self.singular_sum());
        // Twice (s₁ + s₂)(s₁ + s₃)(s₂ + s₃).
        let pairs = (sum * sum - norm_square(m)) * sum - m[0].dot(m[1].cross(m[2])) * 2.0;
        faintness(pairs, sum * sum * 2.0) * 0.5 + faintness(sum, D::one()) * 0.25
    }

    /// The least-squares scale, or 1 if all the `from` points coincide.
    #[inline(always)]
    pub fn scale(&self) -> D {
        let spread = self.spreads[0];
        D::select(D::zero().lt(spread), self.singular_sum() * self.size / spread, D::one())
    }

    /// The translation that makes the centres meet.
    #[inline(always)]
    pub fn translation(&self, rotation: Quaternion<D>, scale: D) -> Vector<D> {
        rotation.rotate(self.centres[0]).mul_add(-scale, self.centres[1])
    }

    /// The squared distance between one fitted point and its target.
    #[inline(always)]
    pub fn square_of_miss(&self, [from, to]: [Vector<D>; 2], scale: D) -> D {
        let miss =
            self.rotation.rotate(from - self.centres[0]).mul_add(-scale, to - self.centres[1]);
        miss.dot(miss)
    }

    /// The weighted root-mean-square distance between the fitted points and their targets, from the
    /// sums alone. They cancel, which leaves an error of up to 3e-8 of the spread of the points.
    #[inline(always)]
    pub fn residual(&self, scale: D) -> D {
        let [from, to] = self.spreads;
        D::zero()
            .max(scale.mul_add(scale * from - self.singular_sum() * self.size * 2.0, to))
            .sqrt()
    }
}

/// 1 where `value` is negligible compared with `whole`, falling towards 0 with the square of their
/// ratio.
#[inline(always)]
fn faintness<D: DoubleLanes>(value: D, whole: D) -> D {
    let floor = (whole * FAINT) * (whole * FAINT) + TINY;
    floor / value.mul_add(value, floor)
}

/// The unnormalised quaternion of `m`, which is close to a multiple of a rotation and has the
/// squared norm `square`. K + I is then close to a multiple of qqᵀ, and multiplying its heaviest
/// column by it once more squares the error.
#[inline(always)]
fn rotation_of<D: DoubleLanes>(m: Linear<D>, square: D) -> Quaternion<D> {
    let k = agreement(m, (square * (1.0 / 3.0)).sqrt());
    k.apply(k.heaviest_column())
}

/// Picks a rotation for lanes in which several fit equally well, computing in `F`. Points on a line
/// get the smallest rotation that fits.
#[inline(never)]
fn any_of_the_best<F: Scalar + Lanes<Mask = bool>>(
    lanes: &[[[f64; DOUBLES]; 3]; 3],
) -> [[f64; DOUBLES]; 4] {
    let mut rotations = [[0.0; DOUBLES]; 4];
    for lane in 0..DOUBLES {
        let m = lanes.map(|column| Vector::from_array(column.map(|entry| F::nearest(entry[lane]))));
        let longest = m.into_iter().fold(m[0], |a, b| if b.dot(b).gt(a.dot(a)) { b } else { a });
        let to = Vector::from_array(longest.rescale().unit());
        let is_line = m.iter().all(|column| {
            let aside = column.cross(to);
            aside.dot(aside).le(F::by_precision(1e-12, 1e-12) * longest.dot(longest))
        });
        let rotation = match is_line {
            true => {
                geometry::rotation_between(Vector::from_array(m.map(|column| column.dot(to))), to)
            }
            false => nearest_rotation(m),
        };
        for (c, component) in rotation.to_array().into_iter().enumerate() {
            rotations[c][lane] = component.into();
        }
    }
    rotations
}
