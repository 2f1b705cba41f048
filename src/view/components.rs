//! The components of each type of value, and the form that it takes inside a kernel.

use crate::kernel::{Quaternion, Vector};
use crate::simd::{FloatLanes, Lanes, Twice, each};
use crate::{Mat3, Mat3x4, Mat4, Quat, Vec3};
use bytemuck::{Pod, Zeroable};
use core::ops::IndexMut;

/// How a [`Value`](crate::Value) splits into components, and the form that it takes in lanes. It is
/// outside the stable interface. Matrices count their components column by column.
#[doc(hidden)]
pub trait Components: bytemuck::Pod {
    const COUNT: usize;
    type Array<E: Copy>: Copy + AsRef<[E]> + AsMut<[E]> + IndexMut<usize, Output = E>;
    type Lanes<L: Lanes>: Copy;

    fn repeat<E: Copy>(entry: E) -> Self::Array<E>;
    fn assemble<L: Lanes>(components: Self::Array<L>) -> Self::Lanes<L>;
    fn split<L: Lanes>(lanes: Self::Lanes<L>) -> Self::Array<L>;

    #[inline(always)]
    fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(core::slice::from_ref(self))
    }

    #[inline]
    fn all_finite(&self) -> bool {
        self.floats().iter().all(|float| float.is_finite())
    }

    #[inline(always)]
    fn floats_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(core::slice::from_mut(self))
    }

    #[inline(always)]
    fn narrowed(exact: Self::Array<f64>) -> Self {
        let mut value = Self::zeroed();
        for c in 0..Self::COUNT {
            value.floats_mut()[c] = exact[c] as f32;
        }
        value
    }

    /// The value in every lane.
    #[inline(always)]
    fn broadcast<L: Lanes>(self) -> Self::Lanes<L> {
        let mut components = Self::repeat(L::zero());
        for c in 0..Self::COUNT {
            components[c] = L::constant(self.floats()[c].into());
        }
        Self::assemble(components)
    }

    /// Joins two registers' worth of values into one value of double width.
    #[inline(always)]
    fn paired<L: FloatLanes>([low, high]: [Self::Lanes<L>; 2]) -> Self::Lanes<Twice<L>> {
        let (low, high) = (Self::split(low), Self::split(high));
        let mut components = Self::repeat(Twice::zero());
        for c in 0..Self::COUNT {
            components[c] = Twice(low[c], high[c]);
        }
        Self::assemble(components)
    }

    /// The inverse of [`Self::paired`].
    #[inline(always)]
    fn halves<L: FloatLanes>(pair: Self::Lanes<Twice<L>>) -> [Self::Lanes<L>; 2] {
        let (pair, [mut low, mut high]) = (Self::split(pair), [Self::repeat(L::zero()); 2]);
        for c in 0..Self::COUNT {
            Twice(low[c], high[c]) = pair[c];
        }
        [Self::assemble(low), Self::assemble(high)]
    }

    /// The value in the first lane.
    #[inline(always)]
    fn from_first<L: FloatLanes>(lanes: Self::Lanes<L>) -> Self {
        let (components, mut value) = (Self::split(lanes), Self::zeroed());
        for c in 0..Self::COUNT {
            value.floats_mut()[c] = components[c].first();
        }
        value
    }
}

macro_rules! components {
    (
        $name:ty, $count:literal, $lanes:ty,
        |$components:ident| $assemble:expr, |$value:ident| $split:expr
    ) => {
        impl Components for $name {
            const COUNT: usize = $count;
            type Array<E: Copy> = [E; $count];
            type Lanes<L: Lanes> = $lanes;

            #[inline(always)]
            fn repeat<E: Copy>(entry: E) -> [E; $count] {
                [entry; $count]
            }

            #[inline(always)]
            fn assemble<L: Lanes>($components: [L; $count]) -> $lanes {
                $assemble
            }

            #[inline(always)]
            fn split<L: Lanes>($value: $lanes) -> [L; $count] {
                $split
            }
        }
    };
}

components!(f32, 1, L, |c| c[0], |x| [x]);
components!(Vec3, 3, Vector<L>, |c| Vector::from_array(c), |v| v.to_array());
components!(Quat, 4, Quaternion<L>, |c| Quaternion::from_array(c), |q| q.to_array());
components!(
    Mat3,
    9,
    [Vector<L>; 3],
    |c| each!(3, |i| Vector::new(c[3 * i], c[3 * i + 1], c[3 * i + 2])),
    |m| each!(9, |i| m[i / 3].to_array()[i % 3])
);
components!(
    Mat3x4,
    12,
    [Vector<L>; 4],
    |c| each!(4, |i| Vector::new(c[3 * i], c[3 * i + 1], c[3 * i + 2])),
    |m| each!(12, |i| m[i / 3].to_array()[i % 3])
);
components!(
    Mat4,
    16,
    [[L; 4]; 4],
    |c| each!(4, |i| [c[4 * i], c[4 * i + 1], c[4 * i + 2], c[4 * i + 3]]),
    |m| each!(16, |i| m[i / 4][i % 4])
);

// SAFETY: `Vector` is `repr(C)` and holds only values of `L`, so it has no padding and accepts any
// bits that `L` does.
unsafe impl<L: Pod> Pod for Vector<L> {}
// SAFETY: `Vector` holds only values of `L`, for which zero bits are valid.
unsafe impl<L: Zeroable> Zeroable for Vector<L> {}
