//! The inputs that every contender gets, and the layouts that quatkern takes them in.

use crate::support::random::Random;
use glam::DQuat;
use quatkern::{Floats, FloatsMut, Input, Mat3, Mat4, Output, Quat, Soa, Vec3, View, ViewMut};

/// Longer inputs repeat, since drawing millions takes longer than timing them.
const DISTINCT: usize = 4096;

fn repeated<T: Clone>(count: usize, seed: u64, mut draw: impl FnMut(&mut Random) -> T) -> Vec<T> {
    let mut random = Random(seed);
    let distinct: Vec<T> = (0..count.min(DISTINCT)).map(|_| draw(&mut random)).collect();
    distinct.into_iter().cycle().take(count).collect()
}

fn narrow(q: DQuat) -> Quat {
    q.as_quat().to_array().into()
}

/// Uniformly random, with either sign.
pub fn rotations(count: usize, seed: u64) -> Vec<Quat> {
    repeated(count, seed, |random| narrow(random.rotation()))
}

/// Each within 60° of its element of `rotations(count, 0)`, with either sign: poses to blend, or
/// the keys of a track.
pub fn nearby(count: usize, seed: u64) -> Vec<Quat> {
    let mut centres = Random(0);
    repeated(count, seed + 1, |random| {
        narrow(random.near(centres.rotation(), 60f64.to_radians()) * random.sign())
    })
}

/// Half-angle vectors of turns up to a half turn.
pub fn vectors(count: usize, seed: u64) -> Vec<Vec3> {
    repeated(count, seed, |random| {
        (random.direction() * random.uniform(0.0, 1.57)).as_vec3().to_array().into()
    })
}

pub fn fractions(count: usize, seed: u64) -> Vec<f32> {
    repeated(count, seed, |random| random.uniform(0.01, 1.0) as f32)
}

pub fn matrices(count: usize, seed: u64) -> Vec<Mat3> {
    repeated(count, seed, |random| {
        glam::Mat3::from_quat(random.rotation().as_quat()).to_cols_array_2d().into()
    })
}

/// Sums of 8 outer products of rotations within 60° of `rotations(count, 0)`.
pub fn moments(count: usize, seed: u64) -> Vec<Mat4> {
    let mut centres = Random(0);
    repeated(count, seed + 1, |random| {
        let centre = centres.rotation();
        let outer = |q: glam::Quat| {
            glam::Mat4::from_cols_array_2d(&q.to_array().map(|c| (q * c).to_array()))
        };
        let terms = (0..8).map(|_| outer(random.near(centre, 60f64.to_radians()).as_quat()));
        terms.sum::<glam::Mat4>().to_cols_array_2d().into()
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Blocks,
    Arrays,
    Packed,
}

/// Values in one of the layouts.
pub enum Stored<T: quatkern::Value> {
    Blocks(Soa<T>),
    /// One array after another, a cache line apart so that they do not share sets.
    Arrays(Soa<f32>, usize),
    Packed(Vec<T>),
}

const ARRAY_GAP: usize = 16;

impl<T: Joined> Stored<T> {
    pub fn new(layout: Layout, values: Vec<T>) -> Self {
        match layout {
            Layout::Blocks => Self::Blocks(values.into_iter().collect()),
            Layout::Packed => Self::Packed(values),
            Layout::Arrays => {
                let floats = size_of::<T>() / 4 * (values.len() + ARRAY_GAP);
                let mut arrays = Self::Arrays(Soa::new(floats).unwrap(), values.len());
                quatkern::Kernels::fastest().copy(arrays.output(), &values).unwrap();
                arrays
            }
        }
    }

    pub fn input(&self) -> View<'_, T> {
        match self {
            Self::Blocks(blocks) => blocks.view(),
            Self::Packed(values) => values.view(),
            Self::Arrays(floats, len) => {
                T::join(|c| floats.view().slice(c * (len + ARRAY_GAP), *len).unwrap())
            }
        }
    }

    pub fn output(&mut self) -> ViewMut<'_, T> {
        match self {
            Self::Blocks(blocks) => blocks.view_mut(),
            Self::Packed(values) => values.view_mut(),
            Self::Arrays(floats, len) => {
                let all = floats.view_mut();
                T::join_mut(|c| all.slice(c * (*len + ARRAY_GAP), *len).unwrap())
            }
        }
    }
}

/// Values that can be viewed in separate arrays.
pub trait Joined: quatkern::Value {
    fn join<'a>(_component: impl Fn(usize) -> Floats<'a>) -> View<'a, Self> {
        unreachable!("matrices are not benchmarked in separate arrays")
    }

    fn join_mut<'a>(_component: impl Fn(usize) -> FloatsMut<'a>) -> ViewMut<'a, Self> {
        unreachable!("matrices are not benchmarked in separate arrays")
    }
}

macro_rules! joined {
    ($($value:ty: |$component:ident| $view:expr, $view_mut:expr;)*) => {$(
        impl Joined for $value {
            fn join<'a>($component: impl Fn(usize) -> Floats<'a>) -> View<'a, Self> {
                $view
            }

            fn join_mut<'a>($component: impl Fn(usize) -> FloatsMut<'a>) -> ViewMut<'a, Self> {
                $view_mut
            }
        }
    )*};
}

joined! {
    f32: |c| c(0), c(0);
    Vec3: |c| View::<Vec3>::from_components([0, 1, 2].map(c)).unwrap(), ViewMut::<Vec3>::from_components([0, 1, 2].map(c)).unwrap();
    Quat: |c| View::<Quat>::from_components([0, 1, 2, 3].map(c)).unwrap(), ViewMut::<Quat>::from_components([0, 1, 2, 3].map(c)).unwrap();
}
impl Joined for Mat3 {}
impl Joined for Mat4 {}
