//! Check values of the spline segments, and how their forms differ.

use crate::edge_cases::{gives, gives_vector};
use crate::formulas::{self, displacement};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, worst};
use glam::{DQuat, DVec3};
use quatkern::{Kernels, Quat, SplineForm, Vec3, VectorSpace};
use std::f64::consts::FRAC_2_PI;

#[test]
fn hermite_gives_the_check_values() {
    let (b, start, end) = (narrow(rz(90.0)), Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0));
    let cases = [
        (
            SplineForm::Holden,
            0.5,
            [0.060826, -0.060826, 0.382180, 0.920075],
            [-0.25, -0.25, 2.356194],
        ),
        (
            SplineForm::Exact,
            0.5,
            [0.013065, -0.047815, 0.382517, 0.922618],
            [-0.429662, -0.402212, 2.329892],
        ),
        (SplineForm::Exact, 1.0, rz(90.0).to_array(), [0.0, 1.0, 0.0]),
    ];
    for (form, t, value, velocity) in cases {
        gives(DQuat::from_array(value), 2e-6, |k, out| {
            k.hermite(out, None, Quat::IDENTITY, b, start, end, t, 1.0, form)
        });
        gives_vector(velocity.into(), 2e-6, |k, out| {
            k.hermite(&mut [b], Some(out.into()), Quat::IDENTITY, b, start, end, t, 1.0, form)
        });
    }
    // What Holden's curve really does, by finite differences of the library's own values.
    for (t, velocity) in
        [(0.5, [-0.233027, -0.493645, 2.314716]), (1.0, [-FRAC_2_PI, FRAC_2_PI, 0.0])]
    {
        let mut ends = [b; 2];
        Kernels::fastest()
            .hermite(
                &mut ends,
                None,
                Quat::IDENTITY,
                b,
                start,
                end,
                [t - 0.002, t + 0.002],
                1.0,
                SplineForm::Holden,
            )
            .unwrap();
        assert_within(
            (displacement(wide(ends[0]), wide(ends[1])) / 0.004).distance(velocity.into()),
            3e-4,
            t,
        );
    }
}

#[test]
fn scale_keys_give_the_check_values() {
    let [a, b, c, d] = [1.0, 2.0, 8.0, 4.0].map(|s| Vec3::new(s, s, s));
    let space = VectorSpace::Scale;
    gives_vector(DVec3::splat(4.362031), 4e-6, |k, out| {
        k.catmull_rom_vectors(out, None, a, b, c, d, 0.5, space)
    });
    gives_vector(DVec3::splat(1.732868), 2e-6, |k, out| {
        k.catmull_rom_vectors(&mut [a], Some(out.into()), a, b, c, d, 0.5, space)
    });

    let (mut out, mirrored) = ([a], Vec3::new(-1.0, 0.0, 1.0));
    Kernels::fastest()
        .catmull_rom_vectors(&mut out, None, mirrored, mirrored, mirrored, mirrored, 0.5, space)
        .unwrap();
    assert_eq!(out[0], mirrored);
}

#[test]
fn fast_spins_keep_their_true_velocity_past_a_half_turn() {
    let mut random = Random(1);
    for _ in 0..200 {
        let [a, b] = [random.rotation(), random.rotation()].map(narrow);
        let ([start, end], t) = (
            [(); 2].map(|()| narrow_vector(random.direction() * 40.0)),
            random.uniform(0.0, 1.0) as f32,
        );
        let truth = formulas::hermite(
            [a, b].map(wide),
            [start, end].map(wide_vector),
            t.into(),
            1.0,
            SplineForm::Exact,
        );
        gives_vector(truth.1, 1e-4, |k, out| {
            k.hermite(&mut [a], Some(out.into()), a, b, start, end, t, 1.0, SplineForm::Exact)
        });
    }
}

/// The published figures are maxima over random samples, so they are met within a margin.
#[test]
fn holdens_form_strays_as_published() {
    let (mut random, kernels) = (Random(2), Kernels::fastest());
    let t: Vec<f32> = (0..=32).map(|i| i as f32 / 32.0).collect();
    let table = [
        (1.0, 0.44, 0.0007, 0.0007),
        (5.0, 2.2, 0.016, 0.016),
        (15.0, 6.5, 0.15, 0.15),
        (30.0, 13.0, 0.58, 0.58),
        (60.0, 25.0, 2.3, 2.3),
        (90.0, 37.0, 5.2, 5.0),
    ];
    for (degrees, percent, from_exact, from_raw) in table {
        let (step, mut most) = (f64::to_radians(degrees), [0.0; 3]);
        for _ in 0..200 {
            let mut key = random.rotation();
            let [a, b, c, d] = [(); 4].map(|()| {
                key = random.turned(key, step);
                narrow(key)
            });
            let [holden, exact, raw] = [SplineForm::Holden, SplineForm::Exact, SplineForm::Raw]
                .map(|form| {
                    let (mut values, mut velocities) = ([a; 33], [Vec3::ZERO; 33]);
                    kernels
                        .catmull_rom_timed(
                            &mut values,
                            Some((&mut velocities).into()),
                            a,
                            b,
                            c,
                            d,
                            &t,
                            1.0,
                            1.0,
                            1.0,
                            form,
                        )
                        .unwrap();
                    (values.map(wide), wide_vector(velocities[32]))
                });
            let curve = |x| {
                formulas::catmull_rom([a, b, c, d].map(wide), x, [1.0; 3], SplineForm::Holden).0
            };
            let jump = formulas::with_spin(curve, 1.0, 1.0).1.distance(holden.1) / step * 100.0;
            let apart = |other: [DQuat; 33]| {
                worst(holden.0.iter().zip(other).map(|(&a, b)| angle(a, b).to_degrees()))
            };
            let found = [jump, apart(exact.0), apart(raw.0)];
            most = [0, 1, 2].map(|i| worst([most[i], found[i]]));
        }
        for (found, published) in most.into_iter().zip([percent, from_exact, from_raw]) {
            assert_within((found / published - 1.0).abs(), 0.1, (degrees, most));
        }
    }
}
