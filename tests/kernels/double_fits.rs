//! Fits whose output is doubles, against a reference of 32 digits, and applying them.

use crate::support::exact::{self, Quaternion, Real, Vector};
use crate::support::random::Random;
use crate::support::{assert_within, every_backend, worst};
use glam::DVec3;
use quatkern::{FitKind, Grid, Kernels, Quats, Transforms, TransformsMut, Vec3s};
use std::array::from_fn;

struct Pairs {
    from: Vec<[f64; 3]>,
    to: Vec<[f64; 3]>,
    weights: Vec<f64>,
}

/// The rotation, the translation, the scale and the residual.
type Found = ([f64; 4], [f64; 3], [f64; 3], f64);

impl Pairs {
    /// A cloud `offset` from the origin, and the same turned, scaled and moved, with noise.
    fn new(random: &mut Random, len: usize, offset: f64, noise: f64) -> Self {
        let (turn, scale) = (random.rotation(), random.uniform(0.5, 2.0));
        let centres = [random.direction() * offset, random.direction() * offset];
        let pair = |_| {
            let point = DVec3::new(random.normal(), random.normal(), 0.3 * random.normal());
            let moved = turn * point * scale + random.direction() * noise;
            ((centres[0] + point).to_array(), (centres[1] + moved).to_array())
        };
        let (from, to) = (0..len).map(pair).unzip();
        Self { from, to, weights: (0..len).map(|_| random.uniform(0.1, 2.0)).collect() }
    }

    fn mean(&self, of: impl Fn(Vector, Vector) -> Vector) -> Vector {
        let term = |i: usize| of(self.from[i].into(), self.to[i].into()) * self.weights[i];
        (0..self.from.len()).map(term).sum::<Vector>()
            / self.weights.iter().map(|&w| Real::from(w)).sum::<Real>()
    }

    fn mean_number(&self, of: impl Fn(Vector, Vector) -> Real) -> Real {
        self.mean(|from, to| Vector::axis(0) * of(from, to)).0[0]
    }

    /// The best rotation about these centres.
    fn rotation(&self, [a, b]: [Vector; 2]) -> Quaternion {
        let products = from_fn(|c| self.mean(|from, to| (to - b) * (from - a).0[c]));
        exact::positive(exact::polar_rotation(products))
    }

    /// As one of many sets, and as one large set.
    fn fit(&self, kernels: Kernels) -> [Found; 2] {
        let Self { from, to, weights } = self;
        [true, false].map(|is_one_of_many| {
            let (mut q, mut t, mut s, mut residual) =
                ([[0.0; 4]], [[0.0; 3]], [[0.0; 3]], [0.0f64]);
            let out = TransformsMut {
                scales: Some((&mut s).into()),
                ..TransformsMut::new(&mut q, &mut t)
            };
            if is_one_of_many {
                let (from, to, weights) =
                    (Grid::shared(from), Grid::shared(to), Grid::shared(weights));
                kernels
                    .fit_transforms(
                        out,
                        None,
                        Some((&mut residual).into()),
                        from,
                        to,
                        weights,
                        FitKind::Scaled,
                    )
                    .unwrap();
            } else {
                residual = [kernels
                    .fit_transform(out, from, to, weights, FitKind::Scaled)
                    .unwrap()
                    .residual
                    .into()];
            }
            (q[0], t[0], s[0], residual[0])
        })
    }
}

#[test]
fn rotations_scales_and_residuals_have_the_digits_of_doubles() {
    let mut random = Random(1);
    for (case, kernels) in every_backend().into_iter().cycle().take(60).enumerate() {
        let (offset, noise) = ([1.0, 5e6][case % 2], [0.0, 1e-9, 0.01][case % 3]);
        let pairs = Pairs::new(&mut random, 6 + case, offset, noise);
        let centres @ [a, b] = [pairs.mean(|from, _| from), pairs.mean(|_, to| to)];
        let rotation = pairs.rotation(centres);
        let scale = pairs.mean_number(|from, to| rotation.rotate(from - a).dot(to - b))
            / pairs.mean_number(|from, _| (from - a).dot(from - a));
        let miss = |from: Vector, to: Vector| rotation.rotate(from - a) * scale - (to - b);
        let residual = pairs.mean_number(|from, to| miss(from, to).dot(miss(from, to))).sqrt();
        let spacing = 4e-15 * offset;
        for (q, t, s, found_residual) in pairs.fit(kernels) {
            assert_within(2.0 * rotation.distance(q), 1e-13, case);
            assert_within(scale.distance(s[1]), 1e-13, case);
            assert_within(residual.distance(found_residual), spacing + 1e-7 * found_residual, case);

            let one = Transforms {
                scales: Vec3s::one(&s),
                ..Transforms::new(Quats::one(&q), Vec3s::one(&t))
            };
            let mut moved = pairs.from.clone();
            kernels.transform_points(&mut moved, one, &pairs.from).unwrap();
            let error = |(&from, &moved): (&[f64; 3], &[f64; 3])| {
                (rotation.rotate(Vector::from(from) - a) * scale + b).distance(moved)
            };
            assert_within(worst(pairs.from.iter().zip(&moved).map(error)), spacing + 1e-13, case);
        }
        if offset == 1.0 && noise < 1e-6 {
            // Vectors are fitted about the origin, so these are turned about it too.
            let to =
                pairs.from.iter().map(|&from| rotation.rotate(from.into()).rounded()).collect();
            let vectors = Pairs { to, ..pairs };
            let found =
                kernels.fit_rotation_f64(&vectors.from, &vectors.to, &vectors.weights).unwrap();
            assert_within(
                2.0 * vectors.rotation([Vector::ZERO; 2]).distance(found.rotation),
                1e-13,
                case,
            );
        }
    }
}

#[test]
fn a_thin_cloud_keeps_the_stated_bound() {
    let mut random = Random(2);
    for kernels in every_backend().into_iter().cycle().take(50) {
        let [tilt, turn] = [random.rotation(), random.rotation()];
        let from = (DVec3::from_array([1.0, 0.025, 0.01]).to_array().into_iter().zip(DVec3::AXES))
            .map(|(length, axis)| tilt * axis * length);
        let (from, to) = from.map(|v| (v.to_array(), (turn * v).to_array())).unzip();
        let pairs = Pairs { from, to, weights: vec![1.0; 3] };
        let found = kernels.fit_rotation_f64(&pairs.from, &pairs.to, 1.0).unwrap();
        assert!((1e-3..2e-3).contains(&found.gap));
        assert_within(
            2.0 * pairs.rotation([Vector::ZERO; 2]).distance(found.rotation),
            1e-12,
            kernels,
        );
    }
}

#[test]
fn one_pair_of_vectors_is_matched_to_the_last_digits() {
    let mut random = Random(3);
    for kernels in every_backend().into_iter().cycle().take(50) {
        let [from, to] = [random.direction(), random.direction()];
        let found = kernels.fit_rotation_f64([from.to_array()], [to.to_array()], 1.0).unwrap();
        assert_within(
            Quaternion::from(found.rotation).rotate(from.into()).distance(to),
            1e-14,
            kernels,
        );
        assert!((found.doubt - 0.5).abs() < 0.01);
    }
}
