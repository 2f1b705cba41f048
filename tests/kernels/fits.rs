//! Fits of vectors and points against a singular value decomposition in `f64`.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{allocations, assert_within, bits, double_bits, every_backend, long_run};
use glam::{DMat3, DQuat, DVec3};
use quatkern::ffi::*;
use quatkern::{ErrorKind, FitKind, Grid, Kernels, Quat};
use quatkern::{Transform, TransformsMut};

/// The nearest rotation and the singular values, the last with the sign of the determinant, by
/// Jacobi's one-sided method.
fn by_svd(mut m: DMat3) -> (DQuat, [f64; 3]) {
    let mut v = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].repeat(8) {
        let (a, b) = (m.col(p), m.col(q));
        let (sin, cos) = (0.5 * (2.0 * a.dot(b)).atan2(a.dot(a) - b.dot(b))).sin_cos();
        for matrix in [&mut m, &mut v] {
            let (a, b) = (matrix.col(p), matrix.col(q));
            (*matrix.col_mut(p), *matrix.col_mut(q)) = (a * cos + b * sin, b * cos - a * sin);
        }
    }
    let [x, y] = [0, 1].map(|c| m.col(c).normalize());
    let u = DMat3::from_cols(x, y, x.cross(y));
    (DQuat::from_mat3(&(u * v.transpose())), [0, 1, 2].map(|c| m.col(c).dot(u.col(c))))
}

#[derive(Clone)]
struct Set {
    from: Vec<[f64; 3]>,
    to: Vec<[f64; 3]>,
    weights: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    rotation: DQuat,
    translation: DVec3,
    scale: f64,
    residual: f64,
    doubt: f32,
}

impl Set {
    /// A cloud with these spreads, and the same turned, scaled and moved, with noise.
    fn new(random: &mut Random, len: usize, spreads: [f64; 3], offset: f64, noise: f64) -> Self {
        let (tilt, turn, scale) = (random.rotation(), random.rotation(), random.uniform(0.5, 2.0));
        let centres = [random.direction() * offset, random.direction() * offset];
        let mut pair = |_| {
            let point = tilt * DVec3::from(spreads.map(|spread| spread * random.normal()));
            let moved = turn * point * scale + random.direction() * noise;
            ((centres[0] + point).to_array(), (centres[1] + moved).to_array())
        };
        let (from, to) = (0..len).map(&mut pair).unzip();
        Self { from, to, weights: (0..len).map(|_| random.uniform(0.1, 2.0)).collect() }
    }

    fn plain(from: &[[f64; 3]], to: &[[f64; 3]]) -> Self {
        Self { from: from.to_vec(), to: to.to_vec(), weights: vec![1.0; from.len()] }
    }

    fn mean<T: std::iter::Sum + std::ops::Mul<f64, Output = T>>(
        &self,
        of: impl Fn(DVec3, DVec3) -> T,
    ) -> T {
        let total: f64 = self.weights.iter().sum();
        let term =
            |i: usize| of(self.from[i].into(), self.to[i].into()) * (self.weights[i] / total);
        (0..self.from.len()).map(term).sum()
    }

    fn residual(&self, Found { rotation, translation, scale, .. }: Found) -> f64 {
        self.mean(|from, to| {
            (rotation.normalize() * from * scale + translation).distance_squared(to)
        })
        .sqrt()
    }

    /// The best fit and its gap. `None` is the fit of vectors.
    fn truth(&self, kind: Option<FitKind>) -> (Found, f64) {
        let [a, b] = kind.map_or([DVec3::ZERO; 2], |_| [self.mean(|f, _| f), self.mean(|_, t| t)]);
        let outer = |f: DVec3, t: DVec3| DMat3::from_cols(t * f.x, t * f.y, t * f.z);
        let (rotation, [s1, s2, s3]) = by_svd(self.mean(|f, t| outer(f - a, t - b)));
        let best_scale = (s1 + s2 + s3) / self.mean(|f, _| f.distance_squared(a));
        let scale = if kind == Some(FitKind::Scaled) { best_scale } else { 1.0 };
        let fit = Found {
            rotation,
            translation: b - rotation * a * scale,
            scale,
            residual: 0.0,
            doubt: 0.0,
        };
        (Found { residual: self.residual(fit), ..fit }, (2.0 * (s2 + s3) / (s1 + s2 + s3)).min(1.0))
    }

    /// As one large set and as one of many, and the gap.
    fn fit(&self, kernels: Kernels, kind: Option<FitKind>) -> ([Found; 2], f32) {
        let Self { from, to, weights } = self;
        let (mut q, mut t, mut s) = ([[0.0f64; 4]], [[0.0f64; 3]], [[1.0f64; 3]]);
        let (mut doubt, mut residual) = ([0.0f32], [0.0f32]);
        let out =
            TransformsMut { scales: Some((&mut s).into()), ..TransformsMut::new(&mut q, &mut t) };
        let (doubts, residuals) = (Some((&mut doubt).into()), Some((&mut residual).into()));
        let rows = (Grid::shared(from), Grid::shared(to), Grid::shared(weights));
        match kind {
            Some(kind) => {
                kernels.fit_transforms(out, doubts, residuals, rows.0, rows.1, rows.2, kind)
            }
            None => kernels.fit_rotations(out.rotations, doubts, rows.0, rows.1, rows.2),
        }
        .unwrap();
        let found = |q: [[f64; 4]; 1], t: [[f64; 3]; 1], s: [[f64; 3]; 1], doubt, residual: f32| {
            let (rotation, translation) = (DQuat::from_array(q[0]), t[0].into());
            Found { rotation, translation, scale: s[0][2], residual: residual.into(), doubt }
        };
        let of_many = found(q, t, s, doubt[0], residual[0]);
        let Some(kind) = kind else {
            let fit = kernels.fit_rotation(from, to, weights).unwrap();
            return (
                [of_many, Found { rotation: wide(fit.rotation), doubt: fit.doubt, ..of_many }],
                fit.gap,
            );
        };
        let out =
            TransformsMut { scales: Some((&mut s).into()), ..TransformsMut::new(&mut q, &mut t) };
        let fit = kernels.fit_transform(out, from, to, weights, kind).unwrap();
        ([of_many, found(q, t, s, fit.doubt, fit.residual)], fit.gap)
    }

    #[track_caller]
    fn check(&self, kind: Option<FitKind>) {
        let (truth, true_gap) = self.truth(kind);
        let size =
            self.mean(|_, to| to.distance_squared(self.to[0].into())).sqrt() + truth.residual;
        for kernels in [Kernels::fastest(), Kernels::reproducible()] {
            let (both, gap) = self.fit(kernels, kind);
            assert_within(
                (f64::from(gap) - true_gap).abs(),
                if true_gap > 1e-8 { 1e-3 * true_gap } else { 1e-8 },
                ("gap", true_gap),
            );
            for found in both {
                if true_gap > 1e-8 {
                    assert_within(angle(found.rotation, truth.rotation), 1e-6, (kind, true_gap));
                }
                assert!(found.rotation.w >= 0.0 && (found.rotation.length() - 1.0).abs() < 2e-7);
                assert_within((found.scale / truth.scale - 1.0).abs(), 1e-7, "scale");
                // Below the stated gap the roll is free, which moves points by their width.
                let slack = if true_gap > 1e-8 { 1e-6 } else { 1e-6 + 2.0 * true_gap.abs().sqrt() };
                assert_within(
                    self.residual(found) - truth.residual,
                    slack * size,
                    (kind, true_gap),
                );
                if kind.is_some() {
                    assert_within(
                        (found.residual - self.residual(found)).abs(),
                        3e-7 * size,
                        "residual",
                    );
                }
            }
        }
    }
}

const KINDS: [Option<FitKind>; 3] = [None, Some(FitKind::Rigid), Some(FitKind::Scaled)];

#[test]
fn clouds_of_every_shape_match_an_svd() {
    let mut random = Random(1);
    for _ in 0..long_run(1500) {
        let spreads = [
            1.0,
            random.magnitude(1e-4, 1.0),
            random.magnitude(1e-6, 1.0) * random.below(2) as f64,
        ];
        let (len, noise) = (3 + random.below(12), random.magnitude(1e-9, 10.0));
        let set = Set::new(&mut random, len, spreads, 1.0, noise);
        KINDS.into_iter().for_each(|kind| set.check(kind));
    }
}

#[test]
fn a_nearly_straight_path_is_determined_even_far_away() {
    let mut random = Random(2);
    for (len, offset) in [(8, 0.0), (1001, 0.0), (long_run(50_000), 0.0), (1001, 5e6)] {
        let set = Set::new(&mut random, len, [100.0, 0.3, 0.1], offset, 0.01);
        for kind in KINDS.into_iter().filter(|kind| kind.is_some() || offset == 0.0) {
            set.check(kind);
            let (both, _) = set.fit(Kernels::fastest(), kind);
            assert!(len == 8 || both.iter().all(|found| found.doubt < 1e-6), "{both:?}");
        }
    }
}

#[test]
fn mirrors_half_turns_and_extreme_units_are_right() {
    let mut random = Random(3);
    for factors in [[-1.0, 1.0, 1.0], [-1.0; 3], [-1.0, -1.0, 1.0], [1.0; 3], [1e-30; 3], [1e30; 3]]
    {
        let mut set = Set::new(&mut random, 9, [3.0, 2.0, 1.0], 0.0, 0.0);
        set.to =
            set.from.iter().map(|&p| (DVec3::from(p) * DVec3::from(factors)).to_array()).collect();
        set.weights.iter_mut().for_each(|weight| *weight *= factors[1].abs());
        set.weights[4] *= -0.1;
        KINDS.into_iter().for_each(|kind| set.check(kind));
    }
}

#[test]
fn a_tie_gives_a_best_fit_and_says_so() {
    let (mut random, [x, y, z]) = (Random(4), DVec3::AXES);
    for case in 0..long_run(200) {
        let [tilt, turn] = [random.rotation(), random.rotation()]
            .map(|q| if case == 0 { DQuat::IDENTITY } else { q });
        let line = [x * 2.0, -x * 2.0];
        let ties: [(&[DVec3], DVec3, f32); 5] = [
            (&line, DVec3::ONE, 0.5),
            (&line, -DVec3::ONE, 0.5),
            (&[x * 2.0, y, z, -x * 2.0, -y, -z], DVec3::new(1.0, 1.0, -1.0), 0.5),
            (&[x, y, z, -x, -y, -z], -DVec3::ONE, 0.5),
            (&line, DVec3::ZERO, 0.75),
        ];
        for (points, factors, doubt) in ties {
            let from: Vec<_> = points.iter().map(|&p| (tilt * p).to_array()).collect();
            let to: Vec<_> = points.iter().map(|&p| (turn * (p * factors)).to_array()).collect();
            let set = Set::plain(&from, &to);
            let best = Found {
                rotation: DQuat::IDENTITY,
                translation: DVec3::ZERO,
                scale: 1.0,
                residual: 0.0,
                doubt,
            };
            // Each case is fitted best by undoing the tilt, and then a half turn or none.
            let half_turn = if factors.x < 0.0 { rz(180.0) } else { DQuat::IDENTITY };
            let least = set.residual(Found { rotation: turn * half_turn * tilt.inverse(), ..best });
            for kind in [None, Some(FitKind::Rigid)] {
                let (both, gap) = set.fit(every_backend()[case % 5], kind);
                for found in both {
                    assert!(
                        (found.doubt - doubt).abs() < 0.01 && gap < 1e-5,
                        "{found:?} {gap} {factors}"
                    );
                    assert_within(set.residual(found) - least, 3e-6, (case, factors));
                }
            }
        }
    }
}

#[test]
fn vectors_on_a_line_get_the_least_turn_even_as_floats() {
    let mut random = Random(5);
    for _ in 0..100 {
        let [a, b] = [random.direction(), random.direction()];
        let [from, to] = [a, b].map(|v| [1.0, -0.3, 7.7].map(|length| narrow_vector(v * length)));
        let fit = Kernels::fastest().fit_rotation(from, to, 1.0).unwrap();
        assert_within(angle(wide(fit.rotation), DQuat::from_rotation_arc(a, b)), 1e-5, (a, b));
        assert!(fit.doubt > 0.49 && fit.gap < 1e-6, "{fit:?}");
    }
}

#[test]
fn a_rotation_in_floats_leaves_far_points_in_place() {
    let set = Set::new(&mut Random(6), 20, [1.0; 3], 5e6, 0.0);
    let (mut q, mut t, mut s) = ([Quat::IDENTITY], [[0.0f64; 3]], [[0.0f32; 3]]);
    let out = TransformsMut { scales: Some((&mut s).into()), ..TransformsMut::new(&mut q, &mut t) };
    Kernels::fastest().fit_transform(out, &set.from, &set.to, 1.0, FitKind::Scaled).unwrap();
    let found = Found {
        rotation: wide(q[0]),
        translation: t[0].into(),
        scale: s[0][0].into(),
        residual: 0.0,
        doubt: 0.0,
    };
    assert_within(set.residual(found), 1e-6, "at 5,000 km");
}

#[test]
fn hidden_markers_are_left_out_and_a_bad_row_spoils_itself_alone() {
    let set = Set::new(&mut Random(7), 5, [1.0; 3], 1e6, 0.01);
    let mut rows = vec![set.clone(); 6];
    (rows[1].to[0], rows[1].weights[0]) = ([f64::NAN; 3], 0.0);
    rows[2].to[3][1] = f64::INFINITY;
    rows[3].weights.fill(0.0);
    rows[4].weights[2] = f64::NAN;
    let to: Vec<_> = rows.iter().flat_map(|row| row.to.clone()).collect();
    let weights: Vec<_> = rows.iter().flat_map(|row| row.weights.clone()).collect();
    let seen = Set {
        from: set.from[1..].into(),
        to: set.to[1..].into(),
        weights: set.weights[1..].into(),
    };
    let rigid = FitKind::Rigid;
    for kernels in every_backend() {
        let (mut out, mut doubt) = ([Transform::IDENTITY; 6], [0.0f32; 6]);
        let grids =
            (Grid::shared(&set.from), Grid::new(&to, 5).unwrap(), Grid::new(&weights, 5).unwrap());
        let doubts = Some((&mut doubt).into());
        kernels.fit_transforms(&mut out, doubts, None, grids.0, grids.1, grids.2, rigid).unwrap();
        assert_eq!(out[0], out[5]);
        for (row, truth) in [(0, &set), (1, &seen)] {
            assert_within(
                angle(wide(out[row].rotation), truth.truth(Some(rigid)).0.rotation),
                1e-6,
                row,
            );
        }
        use ErrorKind::*;
        for (row, kind) in [(2, NonFinite), (3, WeightSumNotPositive), (4, NonFinite)] {
            let Transform { rotation, translation, scale } = out[row];
            assert!(
                [rotation.x, rotation.w, translation.y, scale.z, doubt[row]]
                    .iter()
                    .all(|x| x.is_nan())
            );
            let (Set { from, to, weights }, mut one) = (&rows[row], [Transform::IDENTITY]);
            let error = kernels.fit_transform(&mut one, from, to, weights, rigid).unwrap_err();
            assert_eq!((error.kind(), one[0]), (kind, Transform::IDENTITY));
            assert_eq!(kernels.fit_rotation(from, to, weights).unwrap_err().kind(), kind);
        }
    }
}

#[test]
fn wrong_shapes_are_refused() {
    let (kernels, points) = (Kernels::fastest(), [[1.0f32, 2.0, 3.0]; 6]);
    let kind = |result: quatkern::Result<()>| result.unwrap_err().kind();
    assert_eq!(
        kind(kernels.fit_rotation(&points[..0], &points[..0], 1.0).map(drop)),
        ErrorKind::Empty
    );
    assert_eq!(
        kind(kernels.fit_rotation(points, &points[1..], 1.0).map(drop)),
        ErrorKind::LengthMismatch
    );
    let (mut q, mut t, ones) = ([Quat::IDENTITY; 2], [[0.0f32; 3]; 2], Grid::shared(&1.0f32));
    let (out, [pairs, triples]) =
        (TransformsMut::new(&mut q, &mut t), [2, 3].map(|n| Grid::new(&points, n).unwrap()));
    let many = |from, to, kind| kernels.fit_transforms(out, None, None, from, to, ones, kind);
    assert_eq!(kind(many(triples, triples, FitKind::Scaled)), ErrorKind::InvalidOption);
    assert_eq!(kind(many(pairs, pairs, FitKind::Rigid)), ErrorKind::LengthMismatch);
    assert_eq!(kind(many(triples, pairs, FitKind::Rigid)), ErrorKind::LengthMismatch);
    assert_eq!(
        kind(kernels.fit_transform(out, points, points, 1.0, FitKind::Rigid).map(drop)),
        ErrorKind::LengthMismatch
    );
    many(Grid::shared(&points[..0]), Grid::shared(&points[..0]), FitKind::Rigid).unwrap();
    assert!(q[1].w.is_nan());
}

#[test]
fn layout_and_neighbours_change_no_bit() {
    let (mut random, pairs) = (Random(8), 11);
    let mut draw = |row: usize| {
        Set::new(
            &mut random,
            pairs,
            [1.0, [1.0, 1e-3, 0.0][row % 3], 0.0],
            1.0,
            [0.0, 1.0][row % 2],
        )
    };
    let sets: Vec<_> = (0..21).map(&mut draw).collect();
    // The outputs of each row, and then those of the first row as one large set.
    let run = |backend: u32, layout: Layout, sets: &[Set]| {
        let filled = |components, part: &dyn Fn(&Set) -> &[f64]| {
            let floats: Vec<_> = sets.iter().flat_map(part).map(|&x| x as f32).collect();
            Buffer::with_rows(layout, components, sets.len(), pairs)
                .filled(floats.chunks(components))
        };
        let [from, to] =
            [filled(3, &|set| set.from.as_flattened()), filled(3, &|set| set.to.as_flattened())];
        let weights = filled(1, &|set| &set.weights);
        let [q, s, doubt, residual] =
            [4, 3, 1, 1].map(|components| Buffer::new(layout, components, sets.len()));
        let (t, one) = (Buffer::new(layout, 3, sets.len()), &mut [0.0; 4]);
        let out = qk_transforms_mut {
            rotations: (&q).into(),
            translations: (&t).into(),
            scales: (&s).into(),
        };
        let allocated = allocations::during(|| {
            // SAFETY: the buffers have the shapes that are passed.
            let statuses = unsafe {
                [
                    qk_fit_transforms(
                        backend,
                        sets.len(),
                        pairs,
                        out,
                        (&doubt).into(),
                        (&residual).into(),
                        (&from).into(),
                        (&to).into(),
                        (&weights).into(),
                        QK_FIT_SCALED,
                    ),
                    qk_fit_rotation(
                        backend,
                        pairs,
                        one.as_mut_ptr(),
                        (&from).into(),
                        (&to).into(),
                        (&weights).into(),
                        std::ptr::null_mut(),
                    ),
                ]
            };
            assert_eq!(statuses, [QK_OK; 2]);
        });
        assert!(
            allocated == 0
                && [&q, &t, &s, &doubt, &residual].iter().all(|out| out.guards_are_intact())
        );
        ([q, t, s, doubt, residual].map(|out| double_bits(&out.doubles())), bits(one))
    };
    for backend in crate::support::DISTINCT_BACKENDS {
        for plain in [Layout::Packed, Layout::Doubles] {
            let whole = run(crate::support::with_same_bits(backend), plain, &sets);
            for layout in LAYOUTS
                .into_iter()
                .filter(|own| own.is_always_doubles() == plain.is_always_doubles())
            {
                assert_eq!(run(backend, layout, &sets), whole, "{backend} {layout:?}");
            }
            for row in 0..sets.len() {
                assert_eq!(run(backend, plain, &sets[row..=row]).0[0], whole.0[0][4 * row..][..4]);
            }
        }
    }
}
