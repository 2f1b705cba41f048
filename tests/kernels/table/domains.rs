//! Where inputs are drawn from. Each domain mixes the ordinary with its worst cases.

use crate::support::random::Random;
use glam::{DMat3, DMat4, DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};

/// Up to 16 components.
#[derive(Clone, Copy, PartialEq)]
pub struct Element(pub [f32; 16], pub usize);

impl Element {
    pub fn new(values: &[f32]) -> Self {
        let mut all = [0.0; 16];
        all[..values.len()].copy_from_slice(values);
        Self(all, values.len())
    }

    fn rounded(values: &[f64]) -> Self {
        Self(std::array::from_fn(|i| values.get(i).map_or(0.0, |&x| x as f32)), values.len())
    }

    pub fn floats(&self) -> &[f32] {
        &self.0[..self.1]
    }

    pub fn x(self) -> f64 {
        self.0[0].into()
    }

    pub fn v(self) -> DVec3 {
        DVec3::from_slice(&self.0.map(f64::from))
    }

    pub fn q(self) -> DQuat {
        DQuat::from_slice(&self.0.map(f64::from))
    }

    pub fn mat3(self) -> DMat3 {
        DMat3::from_cols_slice(&self.0.map(f64::from))
    }

    pub fn mat4(self) -> DMat4 {
        DMat4::from_cols_slice(&self.0.map(f64::from))
    }
}

impl std::fmt::Debug for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.floats().fmt(f)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// Unit within rounding: uniform, near the identity, near a half turn, or near gimbal lock.
    Unit,
    /// The same, with a length within 1e-6 of 1.
    NearlyUnit,
    /// With a length between the two.
    Scaled(f64, f64),
    /// From the previous input: unrelated, nearly equal, or nearly a half turn off.
    Partner,
    /// The same, with a length within 1e-6 of 1.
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

fn tiny(random: &mut Random) -> f64 {
    if random.below(16) == 0 { 0.0 } else { random.magnitude(1e-9, 0.1) }
}

fn offset(random: &mut Random, from: DQuat) -> DQuat {
    let angle = match random.below(4) {
        0 => tiny(random),
        1 => PI + random.sign() * tiny(random),
        _ => return random.rotation(),
    };
    random.turned(from.normalize(), angle) * random.sign()
}

fn unit(random: &mut Random) -> DQuat {
    if random.below(4) > 0 {
        return offset(random, DQuat::IDENTITY);
    }
    // Gimbal lock of some order: a multiple of a quarter turn between two free turns.
    let middle = random.below(4) as f64 * FRAC_PI_2 + random.sign() * tiny(random);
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

    pub fn draw(self, random: &mut Random, earlier: &[Element]) -> Element {
        let back = |places: usize| earlier[earlier.len() - places];
        let quaternion = |q: DQuat| Element::rounded(&q.to_array());
        let vector = |v: DVec3| Element::rounded(&v.to_array());
        let nearly_one = 1.0 + random.uniform(-0.94e-6, 0.94e-6);
        match self {
            Self::Unit => quaternion(unit(random)),
            Self::NearlyUnit => quaternion(unit(random) * nearly_one),
            Self::Scaled(low, high) => quaternion(unit(random) * length_between(random, low, high)),
            Self::Partner => quaternion(offset(random, back(1).q())),
            Self::NearlyUnitPartner => quaternion(offset(random, back(1).q()) * nearly_one),
            Self::Within(angle, places) => {
                let angle = length_between(random, 1e-9, angle);
                quaternion(random.turned(back(places).q().normalize(), angle) * random.sign())
            }
            Self::Tangent(most) => Element::rounded(&[(); 4].map(|()| random.uniform(-most, most))),
            Self::Vector(low, high) => {
                vector(random.direction() * length_between(random, low, high))
            }
            Self::PartnerVector => {
                let near =
                    back(1).v().normalize() * random.sign() + random.direction() * tiny(random);
                let direction = if random.below(3) == 0 { random.direction() } else { near };
                vector(direction * random.magnitude(1e-30, 1e30))
            }
            Self::Cube(low, high) => Element::rounded(&[(); 3].map(|()| random.uniform(low, high))),
            Self::Number(low, high) => {
                let inside = random.uniform(low, high);
                Element::rounded(&[*[low, high].get(random.below(16)).unwrap_or(&inside)])
            }
            Self::Magnitude(low, high) => {
                Element::rounded(&[random.sign() * length_between(random, low, high)])
            }
            Self::RotationMatrix => {
                Element::rounded(&DMat3::from_quat(unit(random)).to_cols_array())
            }
            Self::StretchedMatrix => {
                let scale = DVec3::from_array([(); 3].map(|()| random.magnitude(1e-4, 1e4)));
                let (turn, stretch) = (DMat3::from_quat(unit(random)), DMat3::from_diagonal(scale));
                let shear = DMat3::from_cols_array(&[(); 9].map(|()| random.uniform(-0.3, 0.3)));
                let forms =
                    [turn * scale.x, turn * stretch, stretch * turn, (turn + shear) * scale.x];
                Element::rounded(&forms[random.below(4)].to_cols_array())
            }
            Self::Moments => {
                let (centre, spread) = (unit(random), length_between(random, 1e-4, PI));
                let scale = random.magnitude(1e-20, 1e20);
                let terms = (0..1 + random.below(6))
                    .map(|_| outer(random.near(centre, spread)) * random.uniform(0.1, 1.0));
                Element::rounded(&(terms.sum::<DMat4>() * scale).to_cols_array())
            }
        }
    }
}

pub fn outer(q: DQuat) -> DMat4 {
    DMat4::from_cols_array_2d(&q.to_array().map(|c| (q * c).to_array()))
}
