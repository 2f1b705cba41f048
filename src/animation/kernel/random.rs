//! Seeded random rotations. Each element has a stream of its own, so that its value depends on
//! nothing but the seed and its place.

use super::joint::{Joint, field};
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{BLOCK, FloatLanes, Mask};
use core::f32::consts::{FRAC_PI_2, TAU};

/// About a tenth of the proposals are accepted at worst, so this many all fail once in 1e8.
const ATTEMPTS: usize = 176;

/// If a range's half width is below this many deviations, a uniform proposal is accepted more often
/// than a normal one.
const NARROW: f32 = 1.25;

const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// The output function of Steele, Lea and Flood's SplitMix64.
#[inline(always)]
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The middle of one of 2²³ equal parts of 0..1, chosen by the top bits.
#[inline(always)]
fn fraction(bits: u32) -> f32 {
    ((bits >> 8 | 1) as i32) as f32 * (1.0 / 16_777_216.0)
}

/// One generator per lane.
pub struct Generators([u64; BLOCK]);

impl Generators {
    /// Generators for consecutive elements from (`row`, `column`). The lanes go down the rows if
    /// `down`, and otherwise along the columns.
    #[inline(always)]
    pub fn new<L: FloatLanes>(seed: u64, row: u64, column: usize, down: bool) -> Self {
        let (seed, mut states) = (mix(seed.wrapping_add(GOLDEN_STEP)), [0; BLOCK]);
        for lane in 0..L::WIDTH {
            let (below, beside) = if down { (lane, 0) } else { (0, lane) };
            let of_row = mix(row.wrapping_add(below as u64).wrapping_mul(GOLDEN_STEP) ^ seed);
            states[lane] = mix(of_row.wrapping_add((column + beside) as u64));
        }
        Self(states)
    }

    /// Two uniform numbers strictly between 0 and 1.
    #[inline(always)]
    fn pair<L: FloatLanes>(&mut self) -> (L, L) {
        let (mut high, mut low) = ([0.0; BLOCK], [0.0; BLOCK]);
        for lane in 0..L::WIDTH {
            self.0[lane] = self.0[lane].wrapping_add(GOLDEN_STEP);
            let bits = mix(self.0[lane]);
            (high[lane], low[lane]) = (fraction((bits >> 32) as u32), fraction(bits as u32));
        }
        (L::load(&high), L::load(&low))
    }

    /// Uniform over all rotations, as in Shoemake's *Uniform Random Rotations*.
    #[inline(always)]
    pub fn rotation<L: FloatLanes>(&mut self) -> Quaternion<L> {
        let ((split, _), (first, second)) = (self.pair::<L>(), self.pair::<L>());
        let (near, far) = (split.sqrt(), (L::one() - split).sqrt());
        let ((x, y), (z, w)) = (math::sin_cos(first * TAU), math::sin_cos(second * TAU));
        Quaternion::new(Vector::new(x * near, y * near, z * far), w * far)
    }

    /// One attempt of rejection sampling from a standard normal cut off at `low` and `high`: the
    /// proposal, and whether it is accepted.
    #[inline(always)]
    fn cut_normal<L: FloatLanes>(&mut self, low: L, high: L) -> (L, L::Mask) {
        let (height, place) = self.pair::<L>();
        let radius_square = math::ln(height) * -2.0;
        let normal = radius_square.sqrt() * math::sin_cos(place * TAU).0;
        let (middle, half_width) = ((low + high) * 0.5, (high - low) * 0.5);
        let uniform = ((place + place) - 1.0) * half_width + middle;
        let narrow = half_width.lt(L::splat(NARROW));
        let uniform_stands = narrow & (uniform * uniform).le(radius_square);
        let normal_stands = !narrow & low.le(normal) & normal.le(high);
        (L::select(narrow, uniform, normal), uniform_stands | normal_stands)
    }

    /// Draws a rotation from the joint's Gaussian, cut off at its limit and at a half turn. Each
    /// axis is first sampled within its own range, which keeps the rejections few however small the
    /// limit is.
    #[inline(always)]
    pub fn sample<L: FloatLanes>(&mut self, joint: impl Joint<L>) -> Quaternion<L> {
        let inverse_deviation = joint.vector(field::INVERSE_DEVIATION).to_array();
        let radius = joint.field(field::RADIUS);
        let (mut found, mut done) = (Vector::zero(), L::one().lt(L::zero()));
        for _ in 0..ATTEMPTS {
            let (mut scaled, mut accepted) = ([L::zero(); 3], !done);
            for k in 0..3 {
                let low = (-radius).max(inverse_deviation[k] * joint.field(field::LOW + k));
                let high = radius.min(inverse_deviation[k] * joint.field(field::HIGH + k));
                let (value, stands) = self.cut_normal(low, high);
                (scaled[k], accepted) = (value, accepted & stands);
            }
            let scaled = Vector::from_array(scaled);
            let tangent = scaled.scaled_by(joint.vector(field::DEVIATION));
            accepted = accepted
                & scaled.dot(scaled).le(radius * radius)
                & tangent.dot(tangent).le(L::splat(FRAC_PI_2 * FRAC_PI_2));
            (found, done) = (Vector::select(accepted, tangent, found), done | accepted);
            if done.all() {
                break;
            }
        }
        joint.rotation(found)
    }
}
