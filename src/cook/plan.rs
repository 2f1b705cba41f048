//! Chooses each component's quantisation step, so that one step of any component moves the skin by
//! the same weighted distance.
//!
//! A change d to a component costs curvature·d², so its step is 1/√curvature.

use super::leverage::Lever;
use super::quadratic::NearestPlane;
use super::survey::COMPONENTS;
use crate::animation::pose::Channel;
use crate::kernel::Vector;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;

/// A component that stays within this many steps of its centre is constant.
const STILL_WITHIN: f64 = 0.75;
/// The finest and the coarsest step of a rotation's coordinate. The finest is the spacing of
/// floats. Beyond the coarsest, the cost is no longer close to a quadratic.
const TURN_STEPS: [f64; 2] = [1.0 / (1 << 24) as f64, 1.0 / 32.0];
/// A vector that is this many steps from 0 is stored exactly, since floats are nearly as coarse.
const MOST_STEPS: f64 = (1 << 20) as f64;
/// No rotation can make up for an error of scale, so it counts for this many times its true cost.
const SCALE_COST: f64 = 4.0;

/// A component is `centre` plus an integer times `step`. With a step of 0, the integer is its bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Quantiser {
    pub centre: f32,
    /// The step, or `None` if the component is constant.
    pub step: Option<f32>,
}

impl Quantiser {
    /// Rounds a value to its integer, after moving it by `nudge` steps.
    pub fn encode(self, value: f64, nudge: f64) -> i32 {
        match self.step {
            None => 0,
            Some(0.0) => (value as f32).to_bits() as i32,
            Some(step) => {
                let steps = (value - f64::from(self.centre)) / f64::from(step) + nudge;
                (steps + 0.5f64.copysign(steps)) as i32
            }
        }
    }

    /// The value of an integer, with exactly the bits that the reproducible decoder gives.
    pub fn decode(self, integer: i32) -> f32 {
        match self.step {
            None => self.centre,
            Some(0.0) => f32::from_bits(integer as u32),
            Some(step) => integer as f32 * step + self.centre,
        }
    }

    /// The quantiser of a component with this range, and this curvature of its cost.
    fn new(channel: Channel, [low, high]: [f64; 2], curvature: f64) -> Self {
        let (step, middle) = (curvature.sqrt().recip(), (low + high) / 2.0);
        let stays_near = |centre: f64| (high - centre).max(centre - low) <= STILL_WITHIN * step;
        // Scales of exactly 1 play quicker, and take no bytes.
        let near_one = if curvature > 0.0 { 0.01 } else { 1e-6 };
        if channel == Channel::Scale && stays_near(1.0) && (middle - 1.0).abs() < near_one {
            return Self { centre: 1.0, step: None };
        } else if stays_near(middle) || low == high {
            return Self { centre: middle as f32, step: None };
        }
        if channel == Channel::Rotation {
            let step = step.clamp(TURN_STEPS[0], TURN_STEPS[1]);
            return Self { centre: middle as f32, step: Some(step as f32) };
        } else if !(1e-30..1e30).contains(&step) || high.max(-low) > MOST_STEPS * step {
            return Self { centre: 0.0, step: Some(0.0) };
        }
        // A scale's step is a power of two, which keeps 0, 1 and −1 exact.
        let kept_bits = if channel == Channel::Scale { f32::INFINITY.to_bits() } else { u32::MAX };
        let step = f32::from_bits((step as f32).to_bits() & kept_bits);
        Self { centre: (middle as f32 / step).round() * step, step: Some(step) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct JointPlan {
    pub components: [Quantiser; COMPONENTS],
    /// The order in which the rotation's coordinates are rounded: the constants, and then from
    /// coarse to fine.
    pub order: [usize; 3],
}

impl JointPlan {
    pub const STILL: Self =
        Self { components: [Quantiser { centre: 0.0, step: None }; COMPONENTS], order: [0, 1, 2] };

    pub fn turns(&self) -> bool {
        self.constant_coordinates() < 3
    }

    pub fn constant_coordinates(&self) -> usize {
        self.components[..3].iter().filter(|coordinate| coordinate.step.is_none()).count()
    }

    /// Plans a joint whose components have these ranges and curvatures. The channels that are
    /// `exact` are stored as kept tracks, and so are constant in the stream.
    pub fn new(ranges: &[[f64; 2]; COMPONENTS], stiffness: &Stiffness, exact: [bool; 3]) -> Self {
        let quantiser = |c: usize, curvature: f64| {
            let curvature = if exact[c / 3] { 0.0 } else { curvature };
            Quantiser::new(Channel::ALL[c / 3], ranges[c], curvature)
        };
        let mut components = core::array::from_fn(|c| quantiser(c, stiffness.alone[c]));
        let (mut order, moves) = ([0, 1, 2], |c: usize| components[c].step.is_some());
        let rank = |c: usize| (moves(c), stiffness.alone[c]);
        for (a, b) in [(0, 1), (1, 2), (0, 1)] {
            if rank(order[a]) > rank(order[b]) {
                order.swap(a, b);
            }
        }
        // A coordinate can be coarser when later ones make up for it.
        let curvatures = [stiffness.first[order[0]], stiffness.second[order[0]][order[1]]];
        for (c, curvature) in order.into_iter().zip(curvatures) {
            let coarser = quantiser(c, curvature);
            if components[c].step.is_some() && coarser.step.is_some() {
                components[c] = coarser;
            }
        }
        Self { components, order }
    }
}

/// The greatest curvature of a joint's cost in each component, over the frames that were seen.
#[derive(Clone, Copy, Default)]
pub struct Stiffness {
    /// The curvature of each component when no other component makes up for its error.
    alone: [f64; COMPONENTS],
    /// The curvature of each coordinate of the rotation when it is rounded first, and the other two
    /// make up for it.
    first: [f64; 3],
    /// `second[a][b]` is the curvature of coordinate b when it is rounded second, after a.
    second: [[f64; 3]; 3],
}

impl Stiffness {
    /// Raises the curvatures to those of one more frame, in which the joint has the stereographic
    /// coordinates `s`.
    pub fn include(&mut self, lever: &Lever, s: Vector<f64>, any_axis: bool) {
        let raise =
            |most: &mut f64, curvature: f64| *most = most.max(curvature * lever.magnification);
        let curvature = lever.turn_cost(s, any_axis).curvature;
        for c in 0..3 {
            raise(&mut self.alone[c], curvature.0[c].to_array()[c]);
            raise(&mut self.alone[3 + c], lever.turned.weight);
            raise(&mut self.alone[6 + c], SCALE_COST * lever.own.second.0[c].to_array()[c]);
            for next in [(c + 1) % 3, (c + 2) % 3] {
                let problem =
                    NearestPlane::new(&curvature, Vector::zero(), [c, next, 3 - c - next], 0);
                raise(&mut self.first[c], problem.curvature(0));
                raise(&mut self.second[c][next], problem.curvature(1));
            }
        }
    }
}
