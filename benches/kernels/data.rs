//! The inputs that every contender gets, and the layouts that quatkern takes them in.

use crate::support::random::Random;
use glam::DQuat;
use quatkern::{FloatsMut, Mat3, Mat4, Output, Quat, Soa, Vec3, View, ViewMut};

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

/// The short way round, which is the common case of `log`.
pub fn positive(count: usize, seed: u64) -> Vec<Quat> {
    let flip = |q: Quat| if q.w < 0.0 { q.to_array().map(|c| -c).into() } else { q };
    rotations(count, seed).into_iter().map(flip).collect()
}

/// All within 60° of one rotation, with either sign: a set that has a mean.
pub fn clustered(count: usize, seed: u64) -> Vec<Quat> {
    let centre = Random(seed).rotation();
    repeated(count, seed + 1, |random| {
        narrow(random.near(centre, 60f64.to_radians()) * random.sign())
    })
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

impl Layout {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocks => "blocks",
            Self::Arrays => "arrays",
            Self::Packed => "packed",
        }
    }
}

/// Values in one of the layouts. The view is made once, as the peers' slices are.
pub struct Stored<T: quatkern::Value> {
    pub len: usize,
    view: ViewMut<'static, T>,
    _memory: (Soa<T>, Soa<f32>, Vec<T>),
}

/// Separate arrays are a cache line apart, so that they do not share sets.
const ARRAY_GAP: usize = 16;

impl<T: Joined> Stored<T> {
    pub fn new(layout: Layout, values: Vec<T>) -> Self {
        let (len, mut memory) = (values.len(), <(Soa<T>, Soa<f32>, Vec<T>)>::default());
        let view = match layout {
            Layout::Blocks => {
                memory.0 = Soa::new(len).unwrap();
                memory.0.view_mut()
            }
            Layout::Arrays => {
                memory.1 = Soa::new(size_of::<T>() / 4 * (len + ARRAY_GAP)).unwrap();
                let all = memory.1.view_mut();
                T::join(|c| all.slice(c * (len + ARRAY_GAP), len).unwrap())
            }
            Layout::Packed => {
                memory.2 = vec![T::default(); len];
                memory.2.view_mut()
            }
        };
        quatkern::Kernels::fastest().copy(view, &values).unwrap();
        // SAFETY: the heap memory stays put and is used through the view alone, which is lent out
        // only for as long as `self` is borrowed.
        let view = unsafe { std::mem::transmute::<ViewMut<'_, T>, ViewMut<'static, T>>(view) };
        Self { len, view, _memory: memory }
    }

    #[inline]
    pub fn input(&self) -> View<'_, T> {
        self.view.into()
    }

    #[inline]
    pub fn output(&mut self) -> ViewMut<'_, T> {
        self.view
    }
}

/// Values that can be viewed in separate arrays.
pub trait Joined: quatkern::Value + bytemuck::Pod {
    fn join<'a>(_component: impl Fn(usize) -> FloatsMut<'a>) -> ViewMut<'a, Self> {
        unreachable!("only quaternions, vectors and numbers are timed in separate arrays")
    }
}

impl Joined for f32 {
    fn join<'a>(component: impl Fn(usize) -> FloatsMut<'a>) -> ViewMut<'a, Self> {
        component(0)
    }
}

impl Joined for Vec3 {
    fn join<'a>(component: impl Fn(usize) -> FloatsMut<'a>) -> ViewMut<'a, Self> {
        ViewMut::<Self>::from_components([0, 1, 2].map(component)).unwrap()
    }
}

impl Joined for Quat {
    fn join<'a>(component: impl Fn(usize) -> FloatsMut<'a>) -> ViewMut<'a, Self> {
        ViewMut::<Self>::from_components([0, 1, 2, 3].map(component)).unwrap()
    }
}

impl Joined for Mat3 {}
impl Joined for Mat4 {}
