//! Symmetric 4x4 matrices and the eigenvector of their largest eigenvalue.
//!
//! The solver is power iteration by repeated squaring:
//!
//! 1. Shift and scale the matrix so that its trace is 1 and its largest eigenvalue is also the
//!    largest in magnitude.
//! 2. Square it again and again. Each squaring squares the ratios of the eigenvalues, so the matrix
//!    tends to qqᵀ, where q is the eigenvector.
//! 3. Read q from the column with the largest diagonal entry.
//!
//! The "doubt" is 1 minus the squared norm of the last power. It is 0 if only one eigenvalue is
//! left.

use super::Quaternion;
use crate::math;
use crate::simd::{Lanes, Mask, Scalar, cold_path, each};

/// The squarings that resolve a relative gap of 2e-4 in floats.
pub const DEFAULT_SQUARINGS: u32 = 16;

/// Doubles have more digits to resolve. More would also resolve ties that only noise has broken.
const SQUARINGS_FOR_DOUBLES: u32 = 20;

/// How often the matrix is squared before it is rescaled. More could underflow.
const SQUARINGS_PER_ROUND: u32 = 4;

/// The index in a [`Symmetric`] of entry (row, column).
pub const ENTRY: [[usize; 4]; 4] = [[0, 1, 2, 3], [1, 4, 5, 6], [2, 5, 7, 8], [3, 6, 8, 9]];
/// The (row, column) of each stored entry.
pub const PLACE: [(usize, usize); 10] =
    [(0, 0), (0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 3)];
const IDENTITY: [f32; 10] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0];

/// A symmetric 4x4 matrix, stored as its upper triangle, row by row.
#[derive(Clone, Copy)]
pub struct Symmetric<L>(pub [L; 10]);

impl<L: Lanes> Symmetric<L> {
    #[inline(always)]
    pub fn from_columns(columns: [[L; 4]; 4]) -> Self {
        Self(each!(10, |i| columns[PLACE[i].1][PLACE[i].0]))
    }

    #[inline(always)]
    pub fn to_columns(self) -> [[L; 4]; 4] {
        [self.column(0), self.column(1), self.column(2), self.column(3)]
    }

    #[inline(always)]
    fn column(self, index: usize) -> [L; 4] {
        each!(4, |row| self.0[ENTRY[index][row]])
    }

    /// `self + weight·qqᵀ`
    #[inline(always)]
    pub fn add_outer_product(self, q: Quaternion<L>, weight: L) -> Self {
        let (plain, weighted) = (q.to_array(), q.scaled(weight).to_array());
        Self(each!(10, |i| weighted[PLACE[i].0].mul_add(plain[PLACE[i].1], self.0[i])))
    }

    #[inline(always)]
    pub fn trace(self) -> L {
        (self.0[0] + self.0[4]) + (self.0[7] + self.0[9])
    }

    #[inline(always)]
    pub fn apply(self, q: Quaternion<L>) -> Quaternion<L> {
        Quaternion::from_array(each!(4, |row| math::dot(self.column(row), q.to_array())))
    }

    /// The column with the largest diagonal entry; the later one at a tie, so that the identity
    /// matrix gives the identity rotation.
    #[inline(always)]
    pub fn heaviest_column(self) -> Quaternion<L> {
        let [x, y, z, w] = self.to_columns();
        let (x_wins, z_wins) = (x[0].gt(y[1]), z[2].gt(w[3]));
        let early_wins = x[0].max(y[1]).gt(z[2].max(w[3]));
        Quaternion::from_array(each!(4, |i| {
            L::select(early_wins, L::select(x_wins, x[i], y[i]), L::select(z_wins, z[i], w[i]))
        }))
    }

    /// The sum of the squares of all 16 entries.
    #[inline(always)]
    fn norm_square(self) -> L {
        let m = self.0;
        let (on, off) = ([m[0], m[4], m[7], m[9]], [m[1], m[2], m[3], m[5], m[6], m[8]]);
        math::dot(off, off).mul_add(L::constant(2.0), math::dot(on, on))
    }

    #[inline(always)]
    fn scaled(self, factor: L) -> Self {
        Self(each!(10, |i| self.0[i] * factor))
    }

    #[inline(always)]
    fn add_to_diagonal(mut self, amount: L) -> Self {
        for i in 0..4 {
            self.0[ENTRY[i][i]] = self.0[ENTRY[i][i]] + amount;
        }
        self
    }

    #[inline(always)]
    fn square(self) -> Self {
        let [a, b, c, d] = self.to_columns();
        Self([
            floored_square(a),
            math::dot(a, b),
            math::dot(a, c),
            math::dot(a, d),
            floored_square(b),
            math::dot(b, c),
            math::dot(b, d),
            floored_square(c),
            math::dot(c, d),
            floored_square(d),
        ])
    }

    /// A matrix with the same eigenvectors and trace 1, whose largest eigenvalue is also the
    /// largest in magnitude, as power iteration needs.
    ///
    /// If the eigenvalues have standard deviation s, the two extreme ones average at least s/√3
    /// below the mean. So moving the mean to 0.625·s suffices, whatever the signs of the weights
    /// were. A mean that is already further from zero keeps its size: lowering it would blow up
    /// the rounding noise of a tie into a confident answer.
    #[inline(always)]
    fn conditioned(self) -> Self {
        let unit = Self(math::rescale(self.0, IDENTITY).vector);
        let mean = unit.trace() * L::constant(0.25);
        let centred = unit.add_to_diagonal(-mean);
        let new_mean = mean.abs().max(centred.norm_square().sqrt() * L::constant(0.625 / 2.0));
        centred.add_to_diagonal(new_mean).scaled((new_mean * L::constant(4.0)).recip())
    }

    /// The eigenvector, with w ≥ 0, and the doubt about it: 0 if the largest eigenvalue is
    /// distinct, ½ if two eigenvalues tie and ¾ if all four do.
    #[inline(always)]
    pub fn eigenvector(self, squarings: u32) -> (Quaternion<L>, L) {
        L::out_of_line(
            #[inline(always)]
            move || self.eigenvector_in_line(squarings),
        )
    }

    /// [`Self::eigenvector`] inlined into the caller, for hot loops.
    #[inline(always)]
    pub fn eigenvector_in_line(self, squarings: u32) -> (Quaternion<L>, L) {
        self.conditioned().isolate::<false>(squarings)
    }

    /// The eigenvector of a matrix with many zero or tiny entries, such as that of a rotation about
    /// one axis. Squaring would make those entries subnormal and slow, so they are rounded to zero.
    #[inline(always)]
    pub fn sparse_eigenvector(self) -> Quaternion<L> {
        L::out_of_line(
            #[inline(always)]
            move || self.conditioned().rounded().isolate::<true>(DEFAULT_SQUARINGS).0,
        )
    }

    /// Rounds the entries of a matrix of trace 1 to multiples of about 1e-8, or 3e-17 in doubles.
    #[inline(always)]
    fn rounded(self) -> Self {
        Self(each!(10, |i| (self.0[i] + L::constant(0.125)) - L::constant(0.125)))
    }

    /// The eigenvector and its doubt, by repeated squaring of a [conditioned](Self::conditioned)
    /// matrix. A lane is frozen once it converges, so its bits do not depend on the other lanes.
    #[inline(always)]
    fn isolate<const SPARSE: bool>(self, squarings: u32) -> (Quaternion<L>, L) {
        let mut power = self;
        let mut frozen = L::one().is_negative();
        let is_default_for_doubles = L::Scalar::IS_DOUBLE && squarings == DEFAULT_SQUARINGS;
        let mut remaining = if is_default_for_doubles { SQUARINGS_FOR_DOUBLES } else { squarings };
        while remaining > 0 && !frozen.all() {
            let round = remaining.min(if SPARSE { 1 } else { SQUARINGS_PER_ROUND });
            remaining -= round;
            let (mut next, mut earlier_trace) = (power, L::one());
            for _ in 0..round {
                earlier_trace = next.trace();
                next = next.square();
            }
            // The trace of M² is the squared norm of M, so the doubt before the last squaring comes
            // for free.
            let trace = next.trace();
            let certainty = trace / (earlier_trace * earlier_trace);
            // A squaring squares the doubt, so after it a doubt this small is below rounding.
            let settled = !(certainty - L::one()).abs().gt(L::by_precision(1e-4, 1e-8));
            next = next.scaled(trace.recip());
            if SPARSE {
                next = next.rounded();
            }
            power = if frozen.any() {
                Self(each!(10, |i| L::select(frozen, power.0[i], next.0[i])))
            } else {
                next
            };
            frozen = frozen | settled;
        }
        // Two multiplications by the original matrix remove the rounding error of the squarings.
        let polished = self.apply(self.apply(power.heaviest_column()));
        (polished.normalize().positive(), (L::one() - power.norm_square()).abs())
    }

    /// Classic power iteration: the eigenvector, with w ≥ 0, and the length of the last step.
    #[inline(always)]
    pub fn power_iteration(
        self,
        start: Quaternion<L>,
        max_steps: u32,
        tolerance: f64,
    ) -> (Quaternion<L>, L) {
        let matrix = self.conditioned();
        let tolerance_square = L::constant(tolerance * tolerance);
        let mut vector = start.normalize();
        let mut step_square = L::constant(f64::INFINITY);
        let mut moving = L::zero().lt(L::one());
        for _ in 0..max_steps {
            let next = matrix.apply(vector).normalize().aligned_to(vector);
            let step = next - vector;
            vector = Quaternion::select(moving, next, vector);
            step_square = L::select(moving, step.dot(step), step_square);
            moving = step_square.gt(tolerance_square);
            if !moving.any() {
                break;
            }
        }
        // A start that is orthogonal to the answer converges to another eigenvector. Where a larger
        // eigenvalue might exist, check against the squaring solver.
        let value = vector.dot(matrix.apply(vector));
        let suspect = !moving & value.lt(matrix.bound_on_others(value));
        if suspect.any() {
            cold_path();
            let rival = self.eigenvector(DEFAULT_SQUARINGS).0;
            let beaten = (value + L::by_precision(1e-5, 1e-13)).lt(rival.dot(matrix.apply(rival)));
            vector = Quaternion::select(suspect & beaten, rival, vector);
        }
        (vector.positive(), step_square.sqrt())
    }

    /// An upper bound on the other three eigenvalues of a matrix of trace 1, given one of them.
    #[inline(always)]
    fn bound_on_others(self, value: L) -> L {
        let mean = (L::one() - value) * L::constant(1.0 / 3.0);
        let mean_square = value.neg_mul_add(value, self.norm_square()) * L::constant(1.0 / 3.0);
        mean + (L::zero().max(mean.neg_mul_add(mean, mean_square)) * L::constant(2.0)).sqrt()
    }

    /// 1 − λ₂/λ₁, given the eigenvector of λ₁; 0 unless λ₁ is positive.
    #[inline(always)]
    pub fn relative_gap(self, first: Quaternion<L>) -> L {
        let largest = first.dot(self.apply(first));
        // Sink the first eigenvalue below all the others; the second is then the largest.
        let rest = self.add_outer_product(first, -(largest + self.norm_square().sqrt()));
        let second = rest.eigenvector(DEFAULT_SQUARINGS).0;
        L::zero()
            .max(L::one() - second.dot(rest.apply(second)) / largest)
            .keep_if(largest.gt(L::zero()))
    }
}

/// A diagonal entry of the squared matrix: the column's squared length, plus a floor. The floor
/// moves no eigenvector, and stops the small eigenvalues from decaying into subnormal numbers.
#[inline(always)]
fn floored_square<L: Lanes>(column: [L; 4]) -> L {
    let mut sum = L::by_precision(1e-17, 1e-140);
    for i in 0..4 {
        sum = column[i].mul_add(column[i], sum);
    }
    sum
}
