//! The rotation, translation and scale that best take one set of points to another, in doubles.
//!
//! The rotation is the one nearest to M = Σ wᵢ·toᵢ·fromᵢᵀ. Call the singular values of M s₁, s₂ and
//! s₃, the last with the sign of the determinant. Its cofactors have the same singular vectors, with
//! s₂s₃, s₁s₃ and s₁s₂, so adding them at equal size evens the values out and keeps the answer.
//! Repeating that is Newton's iteration for the polar decomposition, in a form that needs no inverse
//! and never ends at a mirror. The answer is unique unless s₂ + s₃ is 0.

use super::doubles::{cross, dot, rotate, scaled};
use super::eigen::ENTRY;
use super::matrix::{agreement_entries, nearest_rotation};
use super::{Vector, geometry};
use crate::simd::{DOUBLES, Doubles, cold_path, each};

/// Columns.
type Matrix<D> = [[D; 3]; 3];

/// A step that moves a matrix by less than the root of this share leaves it close enough to a
/// rotation for [`rotation_of`] to be within 1e-8 rad.
const SETTLED: f64 = 4e-4;
/// A square this far below its terms holds little but their rounding.
const LOST: f64 = 1e-18;
/// Each step at least doubles s₂ + s₃, so this many resolve all that is not lost.
const MOST_STEPS: usize = 40;
/// The share of the sums at which s₂ + s₃ is half in doubt: about the rounding of a float.
const FAINT: f64 = 1e-8;
/// Keeps 0/0 away, far below anything that floats can give.
const TINY: f64 = 1e-290;

/// Weighted sums over pairs of points.
#[derive(Clone, Copy)]
pub struct Sums<D> {
    weight: D,
    /// Of `from`, then of `to`.
    points: [[D; 3]; 2],
    squares: [D; 2],
    products: Matrix<D>,
}

impl<D: Doubles> Sums<D> {
    #[inline(always)]
    pub fn zero() -> Self {
        let zero = D::zero();
        Self { weight: zero, points: [[zero; 3]; 2], squares: [zero; 2], products: [[zero; 3]; 3] }
    }

    /// A pair of weight 0 adds nothing, whatever it holds.
    #[inline(always)]
    pub fn add(&mut self, mut pair: [[D; 3]; 2], weight: D) {
        let left_out = weight.eq(D::zero());
        if left_out.any() {
            cold_path();
            pair = each!(2, |side| each!(3, |c| pair[side][c] & !left_out));
        }
        let weighted = each!(2, |side| scaled(pair[side], weight));
        self.weight = self.weight + weight;
        for side in 0..2 {
            self.squares[side] = self.squares[side] + dot(weighted[side], pair[side]);
            self.points[side] = each!(3, |c| self.points[side][c] + weighted[side][c]);
        }
        for c in 0..3 {
            self.products[c] =
                each!(3, |r| weighted[1][r].mul_add(pair[0][c], self.products[c][r]));
        }
    }

    /// The total of all lanes, in each.
    #[inline(always)]
    pub fn across_lanes(self) -> Self {
        Self {
            weight: total(self.weight),
            points: each!(2, |side| each!(3, |c| total(self.points[side][c]))),
            squares: each!(2, |side| total(self.squares[side])),
            products: each!(3, |c| each!(3, |r| total(self.products[c][r]))),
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

#[inline(always)]
fn total<D: Doubles>(lanes: D) -> D {
    let [a, b, c, d] = lanes.to_array();
    D::splat((a + c) + (b + d))
}

#[inline(always)]
fn norm_square<D: Doubles>(m: Matrix<D>) -> D {
    dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])
}

/// A fit in each lane, on its way to the answer. A lane whose set is unusable holds NaN.
#[derive(Clone, Copy)]
pub struct Fitting<D> {
    centres: [[D; 3]; 2],
    /// The mean squares about the centres.
    spreads: [D; 2],
    /// M. Solving divides it by `size`, which is the most that it could be for those spreads.
    products: Matrix<D>,
    size: D,
    /// Tends to a multiple of the rotation.
    estimate: Matrix<D>,
    estimate_square: D,
    moving: D,
    /// Where the iteration has nothing to go by.
    tied: D,
    pub rotation: [D; 4],
}

impl<D: Doubles> Fitting<D> {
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
            moving: zero,
            tied: zero,
            rotation: [zero; 4],
        }
    }

    /// `origins` are what was taken off the points before they were summed. Vectors have none, and
    /// are not centred.
    #[inline(always)]
    pub fn new(sums: &Sums<D>, origins: Option<&[[D; 3]; 2]>) -> Self {
        let share = sums.weight.recip() | !D::zero().lt(sums.weight);
        let (mut means, mut centres) = ([[D::zero(); 3]; 2], [[D::zero(); 3]; 2]);
        if let Some(origins) = origins {
            means = each!(2, |side| scaled(sums.points[side], share));
            centres = each!(2, |side| each!(3, |c| origins[side][c] + means[side][c]));
        }
        let spreads = each!(2, |side| sums.squares[side] * share - dot(means[side], means[side]));
        let products = each!(3, |c| each!(3, |r| {
            means[1][r].neg_mul_add(means[0][c], sums.products[c][r] * share)
        }));
        Self { centres, spreads, products, ..Self::idle() }
    }

    /// Each stage is a loop over several fits, so that they fill each other's waits.
    #[inline(always)]
    pub fn solve(fits: &mut [Self]) {
        for index in 0..fits.len() {
            fits[index].start();
        }
        for _ in 0..MOST_STEPS {
            let mut moving = D::zero();
            for index in 0..fits.len() {
                if fits[index].moving.any() {
                    fits[index].step();
                    moving = moving | fits[index].moving;
                }
            }
            if !moving.any() {
                break;
            }
        }
        for index in 0..fits.len() {
            fits[index].rotation = fits[index].long_rotation();
        }
        for index in 0..fits.len() {
            let q = fits[index].rotation;
            let inverse = dot(q, q).sqrt().recip();
            let inverse = D::select(q[3].lt(D::zero()), -inverse, inverse);
            // The sign of a zero could depend on how long the other lanes took.
            fits[index].rotation = each!(4, |c| q[c] * inverse + 0.0);
        }
    }

    #[inline(always)]
    fn start(&mut self) {
        // Only negative weights can make the products the larger.
        let (most, square) = (self.spreads[0] * self.spreads[1], norm_square(self.products));
        self.size = (most.max(square) + TINY).sqrt().tainted_by(most);
        let inverse = self.size.recip();
        self.products = each!(3, |c| scaled(self.products[c], inverse));
        (self.estimate, self.estimate_square) = (self.products, square * inverse * inverse);
        self.moving = inverse.eq(inverse);
    }

    #[inline(always)]
    fn step(&mut self) {
        let (m, square) = (self.estimate, self.estimate_square);
        let cofactors = each!(3, |c| cross(m[(c + 1) % 3], m[(c + 2) % 3]));
        let cofactor_square = norm_square(cofactors);
        let has_width = (square * square * LOST).lt(cofactor_square);
        let gain = (square / cofactor_square).sqrt() & self.moving & has_width;
        self.estimate = each!(3, |c| each!(3, |r| cofactors[c][r].mul_add(gain, m[c][r])));
        // The sum of two matrices of one size is twice that only if they are equal.
        let next_square = norm_square(self.estimate);
        let is_sound = has_width & (square * LOST).lt(next_square);
        self.estimate_square = D::select(self.moving, next_square, square);
        self.tied = self.tied | (self.moving & !is_sound);
        self.moving = self.moving & is_sound & next_square.lt(square * (4.0 - SETTLED));
    }

    /// The symmetric K for which qᵀKq is the agreement of the rotation q with the data.
    #[inline(always)]
    pub fn agreement(&self) -> [D; 10] {
        agreement_entries(self.products, D::zero())
    }

    /// The answer, at some length.
    #[inline(always)]
    fn long_rotation(&self) -> [D; 4] {
        let (q, tied) = (rotation_of(self.estimate, self.estimate_square), self.tied | self.moving);
        if !tied.any() {
            return q;
        }
        cold_path();
        let others = any_of_the_best(&each!(3, |c| each!(3, |r| self.products[c][r].to_array())));
        each!(4, |c| D::select(tied, D::from_array(others[c]), q[c]))
    }

    /// s₁ + s₂ + s₃, as a share of the size.
    #[inline(always)]
    fn singular_sum(&self) -> D {
        dot(self.rotation, apply(self.agreement(), self.rotation))
    }

    #[inline(always)]
    pub fn doubt(&self) -> D {
        let (m, sum) = (self.products, self.singular_sum());
        // Twice (s₁ + s₂)(s₁ + s₃)(s₂ + s₃).
        let pairs = (sum * sum - norm_square(m)) * sum - dot(m[0], cross(m[1], m[2])) * 2.0;
        faintness(pairs, sum * sum * 2.0) * 0.5 + faintness(sum, D::one()) * 0.25
    }

    /// The scale of least squares; 1 if `from` is a single point.
    #[inline(always)]
    pub fn scale(&self) -> D {
        let spread = self.spreads[0];
        D::select(D::zero().lt(spread), self.singular_sum() * self.size / spread, D::one())
    }

    /// That which makes the centres meet.
    #[inline(always)]
    pub fn translation(&self, rotation: [D; 4], scale: D) -> [D; 3] {
        let moved = rotate(rotation, self.centres[0]);
        each!(3, |c| moved[c].neg_mul_add(scale, self.centres[1][c]))
    }

    /// The root of the mean square of the distances that remain.
    #[inline(always)]
    pub fn residual(&self, scale: D) -> D {
        let [from, to] = self.spreads;
        D::zero()
            .max(scale.mul_add(scale * from - self.singular_sum() * self.size * 2.0, to))
            .sqrt()
    }
}

/// 1 where `value` is nothing beside `whole`, falling with the square of their ratio.
#[inline(always)]
fn faintness<D: Doubles>(value: D, whole: D) -> D {
    let floor = (whole * FAINT) * (whole * FAINT) + TINY;
    floor / value.mul_add(value, floor)
}

#[inline(always)]
fn apply<D: Doubles>(symmetric: [D; 10], q: [D; 4]) -> [D; 4] {
    each!(4, |row| dot(each!(4, |c| symmetric[ENTRY[row][c]]), q))
}

/// The quaternion, of some length, of nearly a multiple of a rotation. K + I is then nearly a
/// multiple of qqᵀ, and applying it to its heaviest column squares the error.
#[inline(always)]
fn rotation_of<D: Doubles>(m: Matrix<D>, square: D) -> [D; 4] {
    let k = agreement_entries(m, (square * (1.0 / 3.0)).sqrt());
    let (mut heaviest, mut most) = (each!(4, |row| k[ENTRY[0][row]]), k[0]);
    for c in 1..4 {
        let wins = most.lt(k[ENTRY[c][c]]);
        heaviest = each!(4, |row| D::select(wins, k[ENTRY[c][row]], heaviest[row]));
        most = D::select(wins, k[ENTRY[c][c]], most);
    }
    apply(k, heaviest)
}

/// For ties, which floats resolve as well as anything. Points on a line get the least turn.
#[inline(never)]
fn any_of_the_best(lanes: &Matrix<[f64; DOUBLES]>) -> [[f64; DOUBLES]; 4] {
    let mut rotations = [[0.0; DOUBLES]; 4];
    for lane in 0..DOUBLES {
        let m = lanes.map(|column| Vector::from_array(column.map(|entry| entry[lane] as f32)));
        let longest = m.into_iter().fold(m[0], |a, b| if b.dot(b) > a.dot(a) { b } else { a });
        let to = Vector::from_array(longest.rescale().unit());
        let is_line = m.iter().all(|column| {
            let aside = column.cross(to);
            aside.dot(aside) <= 1e-12 * longest.dot(longest)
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
