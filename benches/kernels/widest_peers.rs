//! The quickest code that a user could write for one CPU: a plain loop over separate arrays, which
//! the compiler vectorises, and the same formulas on the `f32x16` of the `wide` crate.
//!
//! Neither checks its arguments or handles a singular case. They are at their best in the build with
//! `target-cpu=native`.

use crate::data::{fractions, positive, rotations, vectors};
use crate::work::{Race, Results, work};
use std::array::from_fn;
use std::hint::black_box;
use std::ops::{Add, Div, Mul, Neg, Sub};
use wide::f32x16;

/// One float, or sixteen.
trait Number:
    Copy
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `self * factor + addend`, fused if the build has the instruction.
    fn times_plus(self, factor: Self, addend: Self) -> Self;
    fn root(self) -> Self;
    /// `self`, negated where `sign` is negative.
    fn flipped(self, sign: Self) -> Self;
}

impl Number for f32 {
    #[inline(always)]
    fn times_plus(self, factor: f32, addend: f32) -> f32 {
        let is_fused = cfg!(any(target_feature = "fma", target_arch = "aarch64"));
        if is_fused { self.mul_add(factor, addend) } else { self * factor + addend }
    }

    #[inline(always)]
    fn root(self) -> f32 {
        self.sqrt()
    }

    #[inline(always)]
    fn flipped(self, sign: f32) -> f32 {
        f32::from_bits(self.to_bits() ^ (sign.to_bits() & 1 << 31))
    }
}

impl Number for f32x16 {
    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn flipped(self, sign: Self) -> Self {
        self.flipsign(sign)
    }
}

#[inline(always)]
fn dot<T: Number, const N: usize>(a: [T; N], b: [T; N]) -> T {
    (1..N).fold(a[0] * b[0], |sum, i| a[i].times_plus(b[i], sum))
}

#[inline(always)]
fn mul<T: Number>([x, y, z, w, p, q, r, s]: [T; 8]) -> [T; 4] {
    [
        dot([w, x, y, -z], [p, s, r, q]),
        dot([w, y, z, -x], [q, s, p, r]),
        dot([w, z, x, -y], [r, s, q, p]),
        dot([w, -x, -y, -z], [s, p, q, r]),
    ]
}

#[inline(always)]
fn rotate<T: Number>([x, y, z, w, p, q, r]: [T; 7]) -> [T; 3] {
    let (e, f, g) =
        (dot([y, -z, w], [r, q, p]), dot([z, -x, w], [p, r, q]), dot([x, -y, w], [q, p, r]));
    let two = T::from(2.0);
    [
        dot([y, -z], [g, f]).times_plus(two, p),
        dot([z, -x], [e, g]).times_plus(two, q),
        dot([x, -y], [f, e]).times_plus(two, r),
    ]
}

#[inline(always)]
fn nlerp<T: Number>([x, y, z, w, p, q, r, s, t]: [T; 9]) -> [T; 4] {
    let (a, b, one) = ([x, y, z, w], [p, q, r, s], T::from(1.0));
    let weights = [one - t, t.flipped(dot(a, b))];
    let mix: [T; 4] = from_fn(|c| dot([a[c], b[c]], weights));
    let gain = one / dot(mix, mix).root();
    from_fn(|c| mix[c] * gain)
}

#[inline(always)]
fn slerp([x, y, z, w, p, q, r, s, t]: [f32x16; 9]) -> [f32x16; 4] {
    let (a, b) = ([x, y, z, w], [p, q, r, s]);
    let signed = dot(a, b);
    let cosine = signed.abs().fast_min(f32x16::splat(0.999_999_9));
    // One sine and cosine give both weights, by the formula for the sine of a difference.
    let (sin, cos) = (cosine.acos() * t).sin_cos();
    let toward_b = sin / cosine.mul_neg_add(cosine, f32x16::ONE).sqrt();
    let weights = [cosine.mul_neg_add(toward_b, cos), toward_b.flipsign(signed)];
    from_fn(|c| dot([a[c], b[c]], weights))
}

#[inline(always)]
fn exp(v @ [x, y, z]: [f32x16; 3]) -> [f32x16; 4] {
    let length = dot(v, v).sqrt();
    let (sin, cos) = length.sin_cos();
    let gain = sin / length;
    [x * gain, y * gain, z * gain, cos]
}

#[inline(always)]
fn log([x, y, z, w]: [f32x16; 4]) -> [f32x16; 3] {
    let sine = dot([x, y, z], [x, y, z]).sqrt();
    let gain = sine.atan2(w) / sine;
    [x * gain, y * gain, z * gain]
}

/// A list of numbers for each component of some values.
fn columns<T: bytemuck::Pod>(values: Vec<T>) -> Vec<Vec<f32>> {
    let (floats, width) = (bytemuck::cast_slice::<T, f32>(&values), size_of::<T>() / 4);
    (0..width).map(|c| floats.iter().skip(c).step_by(width).copied().collect()).collect()
}

/// Arrays that each start a cache line. They are a line apart, so that they do not share sets.
struct Arrays {
    lines: Vec<f32x16>,
    len: usize,
}

impl Arrays {
    fn new(columns: &[Vec<f32>]) -> Self {
        let len = columns[0].len();
        let mut arrays = Self { lines: vec![f32x16::ZERO; (len / 16 + 1) * columns.len()], len };
        arrays.each_mut().zip(columns).for_each(|(array, column)| array.copy_from_slice(column));
        arrays
    }

    fn each(&self) -> impl Iterator<Item = &[f32]> {
        self.lines.chunks(self.len / 16 + 1).map(|lines| &bytemuck::cast_slice(lines)[..self.len])
    }

    fn each_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let len = self.len;
        self.lines
            .chunks_mut(len / 16 + 1)
            .map(move |lines| &mut bytemuck::cast_slice_mut(lines)[..len])
    }
}

/// The arrays of an output, and how many of them hold components.
struct Written(Arrays, usize);

impl Results for Written {
    fn elements(&self) -> Vec<Vec<f32>> {
        (0..self.0.len)
            .map(|i| self.0.each().take(self.1).map(|array| array[i]).collect())
            .collect()
    }
}

/// The outputs are separate arguments, since only then does the compiler know that they are apart.
#[inline(never)]
fn each_element<const IN: usize, const OUT: usize>(
    x: &mut [f32],
    y: &mut [f32],
    z: &mut [f32],
    w: &mut [f32],
    inputs: [&[f32]; IN],
    formula: impl Fn([f32; IN]) -> [f32; OUT],
) {
    let len = x.len();
    assert!(y.len() == len && z.len() == len && w.len() == len);
    assert!(inputs.iter().all(|input| input.len() == len));
    for i in 0..len {
        // SAFETY: every input has `len` numbers, as was just asserted.
        let result = formula(from_fn(|c| unsafe { *inputs[c].get_unchecked(i) }));
        (x[i], y[i], z[i]) = (result[0], result[1], result[2]);
        if let Some(&last) = result.get(3) {
            w[i] = last;
        }
    }
}

type Inputs<'a> = &'a dyn Fn(usize) -> Vec<Vec<f32>>;

fn plain_loop<const IN: usize, const OUT: usize>(
    race: &mut Race,
    (name, count, inputs): (&str, usize, Inputs),
    formula: impl Fn([f32; IN]) -> [f32; OUT] + Copy + 'static,
) {
    race.case(name, "plain_loop", count, &|count| {
        let inputs = Arrays::new(&inputs(count));
        work(Written(Arrays::new(&vec![vec![0.0; count]; 4]), OUT), move |out| {
            let (mut outputs, mut inputs) = (out.0.each_mut(), black_box(&inputs).each());
            let [x, y, z, w] = from_fn(|_| outputs.next().unwrap());
            each_element(x, y, z, w, from_fn(|_| inputs.next().unwrap()), formula);
        })
    });
}

/// Blocks of sixteen values.
struct Blocks<const N: usize>(Vec<[f32x16; N]>);

impl<const N: usize> Blocks<N> {
    fn new(columns: &[Vec<f32>]) -> Self {
        let block =
            |first| from_fn(|c| f32x16::from_array(from_fn(|lane| columns[c][first + lane])));
        Self((0..columns[0].len()).step_by(16).map(block).collect())
    }
}

impl<const N: usize> Results for Blocks<N> {
    fn elements(&self) -> Vec<Vec<f32>> {
        let element = |i: usize| self.0[i / 16].map(|lanes| lanes.to_array()[i % 16]).to_vec();
        (0..16 * self.0.len()).map(element).collect()
    }
}

fn sixteen_lanes<const IN: usize, const OUT: usize>(
    race: &mut Race,
    (name, count, inputs): (&str, usize, Inputs),
    formula: impl Fn([f32x16; IN]) -> [f32x16; OUT] + Copy + 'static,
) {
    race.case(name, "wide", count, &|count| {
        let inputs = Blocks::new(&inputs(count));
        work(Blocks(vec![[f32x16::ZERO; OUT]; count / 16]), move |out| {
            for (out, &block) in out.0.iter_mut().zip(&black_box(&inputs).0) {
                *out = formula(block);
            }
        })
    });
}

/// `count` is a multiple of 16.
pub fn run(race: &mut Race, count: usize) {
    let pair = |count| [columns(rotations(count, 0)), columns(rotations(count, 1))].concat();
    let turned = |count| [columns(rotations(count, 0)), columns(vectors(count, 1))].concat();
    let mixed = |count| [pair(count), columns(fractions(count, 2))].concat();
    plain_loop(race, ("mul", count, &pair), mul);
    plain_loop(race, ("rotate", count, &turned), rotate);
    plain_loop(race, ("nlerp", count, &mixed), nlerp);
    sixteen_lanes(race, ("mul", count, &pair), mul);
    sixteen_lanes(race, ("rotate", count, &turned), rotate);
    sixteen_lanes(race, ("nlerp", count, &mixed), nlerp);
    sixteen_lanes(race, ("slerp", count, &mixed), slerp);
    sixteen_lanes(race, ("exp", count, &|count| columns(vectors(count, 0))), exp);
    sixteen_lanes(race, ("log", count, &|count| columns(positive(count, 0))), log);
    sixteen_lanes(race, ("log_either_sign", count, &|count| columns(rotations(count, 0))), log);
}
