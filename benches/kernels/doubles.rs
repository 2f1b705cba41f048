//! The core kernels on packed doubles, beside glam's `DQuat`.

use crate::data::{fractions, positive, rotations, vectors};
use crate::work::{Race, Results, work};
use glam::{DQuat, DVec3};
use quatkern::{Backend, Kernels, Quat, Vec3};
use std::hint::black_box;

impl<const N: usize> Results for Vec<[f64; N]> {
    fn elements(&self) -> Vec<Vec<f32>> {
        self.iter().map(|value| value.map(|x| x as f32).to_vec()).collect()
    }
}

/// An input of the rows in floats, as doubles and as glam's type for them.
trait Widen: Copy {
    type Doubles: Copy;
    type Glam;
    fn doubles(self) -> Self::Doubles;
    fn glam(doubles: Self::Doubles) -> Self::Glam;
}

impl Widen for Quat {
    type Doubles = [f64; 4];
    type Glam = DQuat;
    fn doubles(self) -> [f64; 4] {
        DQuat::from_array(self.to_array().map(f64::from)).normalize().to_array()
    }
    #[inline(always)]
    fn glam(doubles: [f64; 4]) -> DQuat {
        DQuat::from_array(doubles)
    }
}

impl Widen for Vec3 {
    type Doubles = [f64; 3];
    type Glam = DVec3;
    fn doubles(self) -> [f64; 3] {
        self.to_array().map(f64::from)
    }
    #[inline(always)]
    fn glam(doubles: [f64; 3]) -> DVec3 {
        doubles.into()
    }
}

impl Widen for f32 {
    type Doubles = f64;
    type Glam = f64;
    fn doubles(self) -> f64 {
        self.into()
    }
    #[inline(always)]
    fn glam(doubles: f64) -> f64 {
        doubles
    }
}

fn widened<T: Widen>(values: Vec<T>) -> Vec<T::Doubles> {
    values.into_iter().map(T::doubles).collect()
}

pub fn run(race: &mut Race, count: usize) {
    /// `row!(method, components of the output, |input: Type = source, …| glam's formula)`
    macro_rules! row {
        ($method:ident, $components:literal, |$($input:ident: $Type:ty = $source:ident),+| $formula:expr) => {
            let inputs = |count| {
                let mut seeds = 0..;
                ($(widened($source(count, seeds.next().unwrap())),)+)
            };
            for (contender, backend) in [("doubles", Backend::Fastest), ("doubles8", Backend::Fastest8)] {
                race.case(stringify!($method), contender, count, &|count| {
                    let (($($input,)+), kernels) = (inputs(count), Kernels::new(backend));
                    work(vec![[0.0; $components]; count], move |out| kernels.$method(out, $(&$input),+).unwrap())
                });
            }
            race.case(stringify!($method), "glam_doubles", count, &|count| {
                let ($($input,)+) = inputs(count);
                work(vec![[0.0; $components]; count], move |out| {
                    $(let $input = &black_box(&$input)[..count];)+
                    for (i, out) in out[..count].iter_mut().enumerate() {
                        $(let $input = <$Type>::glam($input[i]);)+
                        *out = $formula.to_array();
                    }
                })
            });
        };
    }
    let (q, v, x) = (rotations, vectors, fractions);
    row!(mul, 4, |a: Quat = q, b: Quat = q| a * b);
    row!(rotate, 3, |a: Quat = q, b: Vec3 = v| a * b);
    row!(slerp, 4, |a: Quat = q, b: Quat = q, t: f32 = x| a.slerp(b, t));
    row!(exp, 4, |a: Vec3 = v| DQuat::from_scaled_axis(a * 2.0));
    row!(log, 3, |a: Quat = positive| a.to_scaled_axis() * 0.5);
}
