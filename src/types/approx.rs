//! `approx`'s comparisons, component by component. So q and −q differ, though they rotate alike.

use super::{Mat3, Mat3x4, Mat4, Quat, Vec3};
use approx::{AbsDiffEq, RelativeEq, UlpsEq};

fn all<T: bytemuck::Pod>(a: &T, b: &T, close: impl Fn(&f32, &f32) -> bool) -> bool {
    let [a, b] = [a, b].map(|value| bytemuck::cast_slice::<u8, f32>(bytemuck::bytes_of(value)));
    a.iter().zip(b).all(|(a, b)| close(a, b))
}

macro_rules! approximately_equal {
    ($($name:ident),*) => {$(
        impl AbsDiffEq for $name {
            type Epsilon = f32;

            fn default_epsilon() -> f32 {
                f32::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &Self, epsilon: f32) -> bool {
                all(self, other, |a, b| a.abs_diff_eq(b, epsilon))
            }
        }

        impl RelativeEq for $name {
            fn default_relative_epsilon() -> f32 {
                f32::default_relative_epsilon()
            }

            fn default_max_relative() -> f32 {
                f32::default_max_relative()
            }

            fn relative_eq(&self, other: &Self, epsilon: f32, max_relative: f32) -> bool {
                all(self, other, |a, b| a.relative_eq(b, epsilon, max_relative))
            }
        }

        impl UlpsEq for $name {
            fn default_max_ulps() -> u32 {
                f32::default_max_ulps()
            }

            fn ulps_eq(&self, other: &Self, epsilon: f32, max_ulps: u32) -> bool {
                all(self, other, |a, b| a.ulps_eq(b, epsilon, max_ulps))
            }
        }
    )*};
}

approximately_equal!(Quat, Vec3, Mat3, Mat3x4, Mat4);
