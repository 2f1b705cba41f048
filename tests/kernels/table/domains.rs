//! Where inputs are drawn from. Each domain mixes the ordinary with its worst cases.

use super::{Element, Precision};
use crate::support::exact::{Quaternion, to_matrix};
use crate::support::random::Random;
use glam::{DMat3, DMat4, DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};

#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// Unit within rounding: uniform, near the identity, near a half turn, or near gimbal lock.
    Unit,
    /// The same, with a length within 1e-6 of 1, or as many roundings of a double.
    NearlyUnit,
    /// With a length between the two.
    Scaled(f64, f64),
    /// From the previous input: unrelated, nearly equal, or nearly a half turn off.
    Partner,
    /// The same, with a length within 1e-6 of 1, or as many roundings of a double.
    NearlyUnitPartner,
    /// At most this angle from the input so many places back, with either sign.
    Within(f64, usize),
    /// A four-vector with components up to this.
    Tangent(f64),
    /// With a length between the two.
    Vector(f64, f64),
    /// Any length; from the previous input: unrelated, nearly parallel or nearly opposite.
    PartnerVector,
    /// With each component between the two.
    Cube(f64, f64),
    /// Between the two, ends included.
    Number(f64, f64),
    /// With either sign, and a size between the two.
    Magnitude(f64, f64),
    RotationMatrix,
    /// A rotation with scales from 1e-4 to 1e4: one for all axes, one for each before or after it,
    /// or one with shear.
    StretchedMatrix,
    /// A weighted sum of outer products, at any scale.
    Moments,
}

fn tiny(random: &mut Random, precision: Precision) -> f64 {
    if random.below(16) == 0 { 0.0 } else { random.magnitude(1e-9 * precision.fineness(), 0.1) }
}

fn offset(random: &mut Random, from: DQuat, precision: Precision) -> DQuat {
    let angle = match random.below(4) {
        0 => tiny(random, precision),
        1 => PI + random.sign() * tiny(random, precision),
        _ => return random.rotation(),
    };
    random.turned(from.normalize(), angle) * random.sign()
}

fn unit(random: &mut Random, precision: Precision) -> DQuat {
    if random.below(4) > 0 {
        return offset(random, DQuat::IDENTITY, precision);
    }
    // Gimbal lock of some order: a multiple of a quarter turn between two free turns.
    let middle = random.below(4) as f64 * FRAC_PI_2 + random.sign() * tiny(random, precision);
    let angles = [random.uniform(-PI, PI), middle, random.uniform(-PI, PI)];
    angles
        .map(|angle| DQuat::from_axis_angle(DVec3::AXES[random.below(3)], angle))
        .into_iter()
        .product()
}

fn length_between(random: &mut Random, low: f64, high: f64) -> f64 {
    if random.below(2) == 0 { random.uniform(low, high) } else { random.magnitude(low, high) }
}

impl Domain {
    pub fn components(self) -> usize {
        match self {
            Self::Vector(..) | Self::PartnerVector | Self::Cube(..) => 3,
            Self::Number(..) | Self::Magnitude(..) => 1,
            Self::RotationMatrix | Self::StretchedMatrix => 9,
            Self::Moments => 16,
            _ => 4,
        }
    }

    pub fn draw(self, random: &mut Random, earlier: &[Element], precision: Precision) -> Element {
        let back = |places: usize| earlier[earlier.len() - places];
        let rotation = |places: usize| DQuat::from(back(places).q().normalize());
        let rounded = |values: &[f64]| Element::rounded(values, precision);
        let of_length =
            |q: DQuat, length: f64| rounded(&(Quaternion::from(q).normalize() * length).rounded());
        let quaternion = |q: DQuat| of_length(q, 1.0);
        let vector = |v: DVec3| rounded(&v.to_array());
        let nearly_one = 1.0 + random.uniform(-0.94e-6, 0.94e-6) * precision.fineness();
        // A size near the limits of floats stands for one near the limits of doubles.
        let far = |size: f64| {
            if (1e-19..1e19).contains(&size) { size } else { size.powi(precision.pick(1, 7)) }
        };
        let size = |random: &mut Random, low, high| length_between(random, far(low), far(high));
        match self {
            Self::Unit => quaternion(unit(random, precision)),
            Self::NearlyUnit => of_length(unit(random, precision), nearly_one),
            Self::Scaled(low, high) => of_length(unit(random, precision), size(random, low, high)),
            Self::Partner => quaternion(offset(random, rotation(1), precision)),
            Self::NearlyUnitPartner => {
                of_length(offset(random, rotation(1), precision), nearly_one)
            }
            Self::Within(angle, places) => {
                let angle = length_between(random, 1e-9, angle);
                quaternion(random.turned(rotation(places), angle) * random.sign())
            }
            Self::Tangent(most) => rounded(&[(); 4].map(|()| random.uniform(-most, most))),
            Self::Vector(low, high) => vector(random.direction() * size(random, low, high)),
            Self::PartnerVector => {
                let near = DVec3::from(back(1).v().normalize()) * random.sign()
                    + random.direction() * tiny(random, precision);
                let direction = if random.below(3) == 0 { random.direction() } else { near };
                vector(direction * random.magnitude(far(1e-30), far(1e30)))
            }
            Self::Cube(low, high) => rounded(&[(); 3].map(|()| random.uniform(low, high))),
            Self::Number(low, high) => {
                let inside = random.uniform(low, high);
                rounded(&[*[low, high].get(random.below(16)).unwrap_or(&inside)])
            }
            Self::Magnitude(low, high) => rounded(&[random.sign() * size(random, low, high)]),
            Self::RotationMatrix => rounded(
                to_matrix(unit(random, precision).into()).map(|c| c.rounded()).as_flattened(),
            ),
            Self::StretchedMatrix => {
                let scale = DVec3::from_array([(); 3].map(|()| random.magnitude(1e-4, 1e4)));
                let (turn, stretch) =
                    (DMat3::from_quat(unit(random, precision)), DMat3::from_diagonal(scale));
                let shear = DMat3::from_cols_array(&[(); 9].map(|()| random.uniform(-0.3, 0.3)));
                let forms =
                    [turn * scale.x, turn * stretch, stretch * turn, (turn + shear) * scale.x];
                rounded(&forms[random.below(4)].to_cols_array())
            }
            Self::Moments => {
                let (centre, spread) = (unit(random, precision), length_between(random, 1e-4, PI));
                let scale = random.magnitude(far(1e-20), far(1e20));
                let terms = (0..1 + random.below(6))
                    .map(|_| outer(random.near(centre, spread)) * random.uniform(0.1, 1.0));
                rounded(&(terms.sum::<DMat4>() * scale).to_cols_array())
            }
        }
    }
}

fn outer(q: DQuat) -> DMat4 {
    DMat4::from_cols_array_2d(&q.to_array().map(|c| (q * c).to_array()))
}
