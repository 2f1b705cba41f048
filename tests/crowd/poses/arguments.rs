//! What a row of the table says of each argument, and the values that it holds.

use crate::fixtures::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Transform,
    Rotation,
    /// Up to a unit from the origin.
    Vector,
    /// From 0.05 to 1.
    Number,
    Affine3x4,
    Affine4x4,
}

/// What an argument has one element for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// Each joint of each character, as a grid.
    Grid,
    /// The same, as one run.
    Run,
    Characters,
    /// Each joint, for all characters alike.
    Joints,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument(pub Kind, pub Extent);

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub characters: usize,
    pub joints: usize,
}

impl Kind {
    /// The components of each view that it takes.
    pub fn parts(self) -> &'static [usize] {
        match self {
            Self::Transform => &[4, 3, 3],
            Self::Rotation => &[4],
            Self::Vector => &[3],
            Self::Number => &[1],
            Self::Affine3x4 => &[12],
            Self::Affine4x4 => &[16],
        }
    }

    /// The first component of each part.
    pub fn starts(self) -> impl Iterator<Item = usize> {
        (0..self.parts().len()).map(move |part| self.parts()[..part].iter().sum())
    }

    pub fn draw(self, random: &mut Random) -> Element {
        let transform = random_transforms(random, 1)[0];
        let matrix = Exact::from(transform).matrix().as_mat4().to_cols_array_2d();
        Element(match self {
            Self::Transform => bytemuck::cast_slice(&[transform]).to_vec(),
            Self::Rotation => transform.rotation.to_array().to_vec(),
            Self::Vector => {
                (random.direction() * random.uniform(0.0, 1.0)).as_vec3().to_array().to_vec()
            }
            Self::Number => vec![random.uniform(0.05, 1.0) as f32],
            Self::Affine3x4 => matrix.iter().flat_map(|column| &column[..3]).copied().collect(),
            Self::Affine4x4 => matrix.concat(),
        })
    }
}

impl Extent {
    /// Its rows and columns in memory.
    pub fn size(self, Shape { characters, joints }: Shape) -> (usize, usize) {
        match self {
            Self::Grid => (characters, joints),
            Self::Run => (1, characters * joints),
            Self::Characters => (1, characters),
            Self::Joints => (1, joints),
        }
    }

    /// The elements that one character uses.
    pub fn range(self, character: usize, joints: usize) -> std::ops::Range<usize> {
        match self {
            Self::Grid | Self::Run => character * joints..(character + 1) * joints,
            Self::Characters => character..character + 1,
            Self::Joints => 0..joints,
        }
    }
}

/// The components of one value. Those of a matrix go by columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Element(pub Vec<f32>);

impl Element {
    pub fn x(&self) -> f64 {
        self.0[0].into()
    }

    pub fn v(&self) -> DVec3 {
        glam::Vec3::from_slice(&self.0).as_dvec3()
    }

    pub fn q(&self) -> DQuat {
        glam::Quat::from_slice(&self.0).as_dquat()
    }

    pub fn transform(&self) -> Transform {
        bytemuck::cast_slice(&self.0)[0]
    }

    pub fn exact(&self) -> Exact {
        self.transform().into()
    }

    pub fn mat4(&self) -> DMat4 {
        glam::Mat4::from_cols_slice(&self.0).as_dmat4()
    }
}
