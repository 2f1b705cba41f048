//! The geodesic median, where it differs from the other averages.

use crate::formulas::{self, mean_angle};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend, long_run};
use glam::DQuat;
use quatkern::AverageMethod::Median;
use quatkern::{Average, AverageOptions, Kernels};

fn median(kernels: Kernels, set: &[(DQuat, f64)], options: &AverageOptions) -> Average {
    let (q, weights): (Vec<_>, Vec<_>) = set.iter().map(|&(q, weight)| (narrow(q), weight)).unzip();
    kernels.average(&q, &weights, options).unwrap()
}

#[test]
fn a_fifth_of_outliers_barely_move_it() {
    let mut random = Random(1);
    for kernels in every_backend() {
        let centre = random.rotation();
        let stray = random.turned(centre, 1.4);
        let mut draw =
            |i| (random.near(if i % 5 == 0 { stray } else { centre }, 0.02) * random.sign(), 1.0);
        let set: Vec<_> = (0..500).map(&mut draw).collect();
        let (found, mean) =
            (median(kernels, &set, &Median.into()), median(kernels, &set, &Default::default()));
        assert!(angle(wide(mean.rotation), centre).to_degrees() > 10.0);
        assert_within(angle(wide(found.rotation), centre).to_degrees(), 0.35, kernels);
        assert_within(
            angle(wide(found.rotation), formulas::average(Median, &set, centre)),
            2e-6,
            kernels,
        );
        assert!(found.doubt <= 1e-6 && found.steps < 20, "{found:?}");
    }
}

#[test]
fn about_one_axis_it_is_the_middle_angle() {
    let mut random = Random(2);
    for case in 0..long_run(300) {
        let (base, len) = (random.rotation(), 3 + 2 * random.below(8));
        let mut angles: Vec<_> = (0..len).map(|_| random.uniform(-40.0, 40.0)).collect();
        let set: Vec<_> = angles.iter().map(|&degrees| (base * rz(degrees), 1.0)).collect();
        angles.sort_by(f64::total_cmp);
        let found = median(every_backend()[case % 5], &set, &Median.into());
        assert_within(
            angle(wide(found.rotation), base * rz(angles[len / 2])),
            1e-5,
            (found, angles),
        );
    }
}

#[test]
fn it_leaves_a_start_on_members_and_ends_on_a_majority() {
    let mut random = Random(3);
    for case in 0..long_run(200) {
        let start = random.rotation();
        let goal = random.turned(start, 1.0);
        // The same up to rounding, or exactly.
        let mut set: Vec<_> =
            (0..3).map(|_| (random.near(start, (case % 3) as f64 * 2e-7), 1.0)).collect();
        set.extend([(goal, 2.0), (-goal, 2.0)]);
        let start = narrow(start);
        let found = median(
            every_backend()[case % 5],
            &set,
            &AverageOptions::from(Median).with_reference(&start),
        );
        assert_within(angle(wide(found.rotation), goal), 2e-6, (case, found));
    }
}

#[test]
fn it_reaches_the_least_mean_angle_or_reports_its_cap() {
    let (mut random, cases, mut capped) = (Random(4), long_run(1000), 0);
    for case in 0..cases {
        let (centre, spread, len) =
            (random.rotation(), random.magnitude(1e-5, 0.78), 2 + random.below(9));
        let set: Vec<_> =
            (0..len).map(|_| (random.near(centre, spread), random.uniform(0.1, 2.0))).collect();
        let found = median(every_backend()[case % 5], &set, &Median.into());
        let least = mean_angle(&set, formulas::average(Median, &set, centre));
        if found.doubt > 1e-6 {
            assert_eq!(found.steps, 32);
            capped += 1;
        } else {
            assert_within(
                mean_angle(&set, wide(found.rotation)) - least,
                2e-6,
                (case, spread, found),
            );
        }
    }
    assert!(capped <= cases / 100, "{capped}");
}

#[test]
fn scattered_data_ends_no_worse_than_the_mean() {
    let mut random = Random(5);
    for _ in 0..long_run(300) {
        let set: Vec<_> = (0..3 + random.below(30)).map(|_| (random.rotation(), 1.0)).collect();
        let [found, mean] =
            [Median.into(), Default::default()].map(|o| median(Kernels::fastest(), &set, &o));
        assert_within(
            mean_angle(&set, wide(found.rotation)) - mean_angle(&set, wide(mean.rotation)),
            1e-6,
            found,
        );
    }
}
