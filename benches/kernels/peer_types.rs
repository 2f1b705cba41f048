//! Inputs into the peers' types, and their results back into quatkern's order.

use crate::work::Results;
use nalgebra::{Matrix4, Quaternion, SVector, UnitQuaternion, Vector4};
use simba::simd::WideF32x8;
use ultraviolet::{Bivec3x8, Mat3x8, Rotor3x8, Vec3x8, f32x8};

/// A value in each peer's types: one, or eight at a time.
pub trait Peers: bytemuck::Pod {
    type Glam: Copy;
    type Ultraviolet: Copy;
    type Nalgebra: Copy;
    fn glam(self) -> Self::Glam;
    fn ultraviolet(component: impl Fn(usize) -> f32x8) -> Self::Ultraviolet;
    fn nalgebra(component: impl Fn(usize) -> WideF32x8) -> Self::Nalgebra;
}

macro_rules! peers {
    ($value:ty, |$one:ident| $glam:ty = $to_glam:expr, |$c:ident| $uv:ty = $to_uv:expr, $na:ty = $to_na:expr) => {
        impl Peers for $value {
            type Glam = $glam;
            type Ultraviolet = $uv;
            type Nalgebra = $na;

            fn glam(self) -> $glam {
                let $one = self;
                $to_glam
            }

            fn ultraviolet($c: impl Fn(usize) -> f32x8) -> $uv {
                $to_uv
            }

            fn nalgebra($c: impl Fn(usize) -> WideF32x8) -> $na {
                $to_na
            }
        }
    };
}

type Quat8 = UnitQuaternion<WideF32x8>;
peers!(f32, |x| f32 = x, |c| f32x8 = c(0), WideF32x8 = c(0));
peers!(
    quatkern::Vec3,
    |v| glam::Vec3A = v.to_array().into(),
    |c| Vec3x8 = Vec3x8::new(c(0), c(1), c(2)),
    nalgebra::Vector3<WideF32x8> = nalgebra::Vector3::new(c(0), c(1), c(2))
);
peers!(
    quatkern::Quat,
    |q| glam::Quat = glam::Quat::from_array(q.to_array()),
    |c| Rotor3x8 = Rotor3x8::from_quaternion_array([0, 1, 2, 3].map(c)),
    Quat8 = Quat8::new_unchecked(Quaternion::new(c(3), c(0), c(1), c(2)))
);

pub fn in_glam<T: Peers>(values: Vec<T>) -> Vec<T::Glam> {
    values.into_iter().map(T::glam).collect()
}

fn component<T: Peers>(eight: &[T], index: usize) -> [f32; 8] {
    std::array::from_fn(|lane| bytemuck::cast_slice(&eight[lane..=lane])[index])
}

pub fn in_ultraviolet<T: Peers>(values: Vec<T>) -> Vec<T::Ultraviolet> {
    values.chunks(8).map(|eight| T::ultraviolet(|c| component(eight, c).into())).collect()
}

pub fn in_nalgebra<T: Peers>(values: Vec<T>) -> Vec<T::Nalgebra> {
    values.chunks(8).map(|eight| T::nalgebra(|c| component(eight, c).into())).collect()
}

/// A peer's result: one element, or eight.
pub trait Lanes {
    /// Each component's lanes.
    fn components(&self) -> Vec<Vec<f32>>;
}

impl<T: Lanes> Results for Vec<T> {
    fn elements(&self) -> Vec<Vec<f32>> {
        let elements = |components: Vec<Vec<f32>>| {
            (0..components[0].len()).map(move |i| components.iter().map(|lanes| lanes[i]).collect())
        };
        self.iter().map(T::components).flat_map(elements).collect()
    }
}

impl Results for Matrix4<f32> {
    fn elements(&self) -> Vec<Vec<f32>> {
        vec![self.as_slice().to_vec()]
    }
}

impl Lanes for f32 {
    fn components(&self) -> Vec<Vec<f32>> {
        vec![vec![*self]]
    }
}

impl Lanes for f32x8 {
    fn components(&self) -> Vec<Vec<f32>> {
        vec![self.to_array().to_vec()]
    }
}

impl Lanes for WideF32x8 {
    fn components(&self) -> Vec<Vec<f32>> {
        vec![self.0.to_array().to_vec()]
    }
}

/// `Type: |value| parts` reads a type as its parts, in order.
macro_rules! made_of {
    ($($Type:ty: |$value:ident| $parts:expr;)+) => {$(
        impl Lanes for $Type {
            fn components(&self) -> Vec<Vec<f32>> {
                let $value = self;
                $parts.iter().flat_map(Lanes::components).collect()
            }
        }
    )+};
}

made_of! {
    (f32, f32, f32): |angles| [angles.0, angles.1, angles.2];
    glam::Quat: |q| q.to_array();
    glam::Vec3: |v| v.to_array();
    glam::Vec3A: |v| v.to_array();
    glam::Mat3: |m| m.to_cols_array();
    Rotor3x8: |rotor| rotor.into_quaternion_array();
    Vec3x8: |v| [v.x, v.y, v.z];
    // The axis that is normal to the plane.
    Bivec3x8: |plane| [plane.yz, -plane.xz, plane.xy];
    Mat3x8: |m| m.cols;
    Quat8: |q| q.coords;
    Quaternion<WideF32x8>: |q| q.coords;
    SVector<WideF32x8, 3>: |v| v;
    Vector4<WideF32x8>: |v| v;
    Vector4<f32>: |v| v;
}
