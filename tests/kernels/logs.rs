//! Resampling what sensors record: repeats, gaps, lost keys, uneven times and far positions.

use crate::formulas::{self, displacement};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{
    allocations, assert_within, bits, every_backend, property_config, reproducible_backends,
};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use quatkern::Interpolation::{self, *};
use quatkern::{
    Ends, ErrorKind, Gaps, Kernels, Outside, Quat, RepeatedTimes, ResampleOptions, Vec3,
    VectorSpace,
};

const KINDS: [Interpolation; 7] = [Step, Linear, CatmullRom, Hermite, Squad, GltfCubic, Monotone];
/// A place in projected map coordinates, in metres.
const FAR: DVec3 = DVec3::new(412_345.6, 5_429_380.1, 150.3);

#[derive(Clone)]
struct Log {
    times: Vec<f64>,
    rotations: Vec<Quat>,
    points: Vec<DVec3>,
    slopes: Vec<Vec3>,
}

/// At one time: the rotation, and the position from floats and from doubles, with velocities.
/// Squad has a rotation alone.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sample {
    rotation: Quat,
    spin: Vec3,
    near: [Vec3; 2],
    precise: [[f64; 3]; 2],
}

impl Sample {
    fn is_nan(&self) -> bool {
        self.rotation.w.is_nan() && self.near[0].x.is_nan() && self.precise[0][0].is_nan()
    }

    fn points(&self) -> [[DVec3; 2]; 2] {
        [self.near.map(wide_vector), self.precise.map(DVec3::from)]
    }
}

impl Log {
    fn new(random: &mut Random, times: &[f64]) -> Self {
        let centre = random.rotation();
        Self {
            times: times.to_vec(),
            rotations: times
                .iter()
                .map(|_| narrow(random.near(centre, 0.7) * random.sign()))
                .collect(),
            points: times.iter().map(|_| random.direction()).collect(),
            slopes: times.iter().map(|_| narrow_vector(random.direction())).collect(),
        }
    }

    fn only(&self, keys: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            times: keys.clone().map(|key| self.times[key]).collect(),
            rotations: keys.clone().map(|key| self.rotations[key]).collect(),
            points: keys.clone().map(|key| self.points[key]).collect(),
            slopes: keys.map(|key| self.slopes[key]).collect(),
        }
    }

    fn sample(&self, kernels: Kernels, times: &[f64], options: &ResampleOptions) -> Vec<Sample> {
        let tangents: Vec<_> = self.slopes.iter().map(|v| Quat::new(v.x, v.y, v.z, 0.0)).collect();
        let mut options = *options;
        (options.leaving_velocities, options.leaving_tangents) =
            (Some((&self.slopes).into()), Some((&tangents).into()));
        let (count, squad) = (times.len(), options.interpolation == Squad);
        let (mut rotations, [mut spins, mut near, mut near_rates]) =
            (vec![Quat::IDENTITY; count], [(); 3].map(|()| vec![Vec3::ZERO; count]));
        let [mut far, mut far_rates] = [(); 2].map(|()| vec![[0.0f64; 3]; count]);
        let points: Vec<_> = self.points.iter().map(DVec3::to_array).collect();
        let allocated = allocations::during(|| {
            let spins = (!squad).then_some((&mut spins).into());
            kernels
                .resample(&mut rotations, spins, &self.times, &self.rotations, times, &options)
                .unwrap();
            options.interpolation = if squad { CatmullRom } else { options.interpolation };
            kernels
                .resample_vectors(
                    &mut near,
                    Some((&mut near_rates).into()),
                    &self.times,
                    &points,
                    times,
                    &options,
                )
                .unwrap();
            kernels
                .resample_vectors(
                    &mut far,
                    Some((&mut far_rates).into()),
                    &self.times,
                    &points,
                    times,
                    &options,
                )
                .unwrap();
        });
        assert_eq!(allocated, 0);
        let sample = |i: usize| Sample {
            rotation: rotations[i],
            spin: spins[i],
            near: [near[i], near_rates[i]],
            precise: [far[i], far_rates[i]],
        };
        (0..count).map(sample).collect()
    }
}

fn every(step: f64, from: f64, to: f64) -> Vec<f64> {
    (0..=((to - from) / step) as u32).map(|i| from + f64::from(i) * step).collect()
}

#[test]
fn a_key_beside_a_lost_one_is_itself() {
    let mut log = Log::new(&mut Random(1), &[0.0, 1.0, 2.0, 3.0, 4.0]);
    (log.rotations[1].y, log.points[1].y) = (f32::NAN, f64::NAN);
    (log.rotations[3].w, log.points[3].x) = (f32::INFINITY, f64::INFINITY);
    for (kind, kernels) in KINDS.into_iter().flat_map(|kind| every_backend().map(|k| (kind, k))) {
        let found = log.sample(kernels, &[-1.0, 0.0, 2.0, 4.0, 9.0, 1.0], &kind.into());
        for (sample, key) in found.iter().zip([0, 0, 2, 4, 4]) {
            assert_within(
                angle(wide(sample.rotation), wide(log.rotations[key])),
                2e-7,
                (kind, key),
            );
            assert_eq!(
                (sample.near[0], sample.precise[0]),
                (narrow_vector(log.points[key]), log.points[key].into())
            );
        }
        assert_eq!([found[0].spin, found[0].near[1], found[4].spin], [Vec3::ZERO; 3], "{kind:?}");
        assert!(found[5].rotation.y.is_nan() && found[5].near[0].y.is_nan(), "{kind:?}");
    }
}

#[test]
fn times_outside_the_keys_can_be_nan_or_an_error() {
    let (log, times) =
        (Log::new(&mut Random(2), &[1.0, 2.0, 3.0]), [1.0, 3.0, f64::NAN, 0.99, 3.01]);
    for kind in KINDS {
        let mut options = ResampleOptions::from(kind);
        options.outside = Outside::Nan;
        let lost = |options: &ResampleOptions| {
            log.sample(Kernels::fastest(), &times, options)
                .iter()
                .map(Sample::is_nan)
                .collect::<Vec<_>>()
        };
        assert_eq!(lost(&options), [false, false, true, true, true]);
        options.outside = Outside::Error;
        assert_eq!(lost(&options.with_ends(Ends::Loop)), [false, false, true, false, false]);
    }
    let (mut options, mut out) = (ResampleOptions::from(Linear), [Quat::IDENTITY; 5]);
    options.outside = Outside::Error;
    let error = Kernels::fastest()
        .resample(&mut out, None, &log.times, &log.rotations, times, &options)
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.index(), out),
        (ErrorKind::TimeOutsideKeys, Some(3), [Quat::IDENTITY; 5])
    );
}

#[test]
fn a_gap_is_straight_or_nan_and_parts_the_track() {
    let log = Log::new(&mut Random(3), &[0.0, 0.25, 0.5, 1.0, 13.0, 13.25, 13.5]);
    let (sides, inside) =
        ([every(0.0625, 0.0, 0.99), every(0.0625, 13.0, 13.5)], every(0.37, 1.01, 12.99));
    for (kind, kernels) in KINDS.into_iter().flat_map(|kind| every_backend().map(|k| (kind, k))) {
        let mut options = ResampleOptions::from(kind);
        options.longest_gap = 0.5;
        let found = log.sample(kernels, &[&sides[0][..], &inside, &sides[1]].concat(), &options);
        let wanted = [
            log.only(0..4).sample(kernels, &sides[0], &kind.into()),
            log.sample(kernels, &inside, &if kind == Step { Step } else { Linear }.into()),
            log.only(4..7).sample(kernels, &sides[1], &kind.into()),
        ];
        for (found, wanted) in found.iter().zip(wanted.concat()) {
            assert_eq!(
                *found,
                Sample { spin: if kind == Squad { Vec3::ZERO } else { wanted.spin }, ..wanted },
                "{kind:?}"
            );
        }
        options.gaps = Gaps::Nan;
        assert!(log.sample(kernels, &inside, &options).iter().all(Sample::is_nan), "{kind:?}");
        assert!(
            !log.sample(kernels, &[0.75, 1.0, 13.0], &options).iter().any(Sample::is_nan),
            "{kind:?}"
        );
    }
    for longest_gap in [-1.0, f64::NAN] {
        let mut options = ResampleOptions::default();
        options.longest_gap = longest_gap;
        let result = Kernels::fastest().resample(
            &mut [Quat::IDENTITY],
            None,
            0.0,
            Quat::IDENTITY,
            0.0,
            &options,
        );
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidOption);
    }
}

#[test]
fn keys_of_any_length_can_be_normalised() {
    let mut random = Random(4);
    let unit = Log::new(&mut random, &[0.0, 1.0, 2.0, 3.0]);
    let mut printed = unit.clone();
    printed.rotations.iter_mut().for_each(|q| *q = narrow(wide(*q) * random.magnitude(0.1, 10.0)));
    let times = every(0.1, 0.0, 3.0);
    for (kind, kernels) in KINDS.into_iter().flat_map(|kind| every_backend().map(|k| (kind, k))) {
        let mut options = ResampleOptions::from(kind);
        options.normalize_keys = true;
        for (found, wanted) in printed.sample(kernels, &times, &options).iter().zip(unit.sample(
            kernels,
            &times,
            &kind.into(),
        )) {
            assert_within((wide(found.rotation) - wide(wanted.rotation)).length(), 2e-6, kind);
        }
        let mut lost = unit.clone();
        lost.rotations[1] = Quat::new(0.0, 0.0, 0.0, 0.0);
        assert!(lost.sample(kernels, &[1.5], &options)[0].rotation.w.is_nan());
    }
}

#[test]
fn the_monotone_cubic_stays_between_uneven_keys() {
    let (values, times) = ([0.0, 0.0, 1.0, 1.0], every(0.001, 0.0, 2.0));
    let mut log = Log::new(&mut Random(5), &[0.0, 1.0, 1.033, 2.0]);
    (log.points, log.rotations) = (
        values.map(|x| DVec3::X * x).into(),
        values.map(|x| narrow(DQuat::from_rotation_x(x))).into(),
    );
    for kernels in every_backend() {
        for (&time, sample) in times.iter().zip(log.sample(kernels, &times, &Monotone.into())) {
            let t = ((time - 1.0) / 0.033).clamp(0.0, 1.0);
            for found in [
                2.0 * log_between(DQuat::IDENTITY, wide(sample.rotation)).x,
                sample.near[0].x.into(),
                sample.precise[0][0],
            ] {
                assert_within((found - t * t * (3.0 - 2.0 * t)).abs(), 1e-6, time);
            }
        }
    }
}

#[test]
fn far_doubles_keep_their_digits_in_the_vector_splines() {
    let mut random = Random(6);
    let near = [(); 4].map(|()| random.direction());
    let [a, b, c, d] = near.map(|point| [(point + FAR).to_array()]);
    let (t, durations, space) = (0.37f64, [0.5f64, 0.8, 0.7], VectorSpace::Position);
    let [before, own, after] = durations;
    for kernels in every_backend() {
        let [mut out, mut rates] = [[[[0.0f64; 3]]; 3]; 2];
        let ([even, timed, hermite], velocities) =
            (&mut out, rates.each_mut().map(|rate| Some(rate.into())));
        kernels.catmull_rom_vectors(even, velocities[0], a, b, c, d, t, space).unwrap();
        kernels
            .catmull_rom_vectors_timed(
                timed,
                velocities[1],
                a,
                b,
                c,
                d,
                t,
                before,
                own,
                after,
                space,
            )
            .unwrap();
        let [start, end] = [near[0], near[3]].map(|v| [v.to_array()]);
        kernels.hermite_vectors(hermite, velocities[2], b, c, start, end, t, own, space).unwrap();
        let wanted = [
            formulas::catmull_rom_vector(near, t, [1.0; 3]),
            formulas::catmull_rom_vector(near, t, durations),
            formulas::hermite_vector([near[1], near[2]], [near[0], near[3]], t, own),
        ];
        for (([value], [rate]), wanted) in out.into_iter().zip(rates).zip(wanted) {
            assert_within((DVec3::from(value) - FAR).distance(wanted.0), 1e-8, value);
            assert_within(DVec3::from(rate).distance(wanted.1), 1e-7, rate);
        }
    }
}

/// The velocity at the middle of three keys, from the mean velocity on each side: the parabola's,
/// within three times the slower of them, less what the corner between them costs.
fn limited_velocity([from, to]: [DVec3; 2], [since, until]: [f64; 2]) -> DVec3 {
    let cosine = from.normalize_or_zero().dot(to.normalize_or_zero()).max(0.0);
    ((from * until + to * since) / (since + until))
        .clamp_length_max(3.0 * from.length().min(to.length()) * cosine)
}

proptest! {
    #![proptest_config(property_config(24))]

    #[test]
    fn repeated_times_count_as_their_first_or_last_key(seed: u64, len in 1..24usize, looped: bool) {
        let mut random = Random(seed);
        let mut key_times: Vec<_> = (0..len).map(|_| random.below(6) as f64).collect();
        key_times.sort_by(f64::total_cmp);
        let log = Log::new(&mut random, &key_times);
        let times: Vec<_> = (0..40).map(|_| random.below(32) as f64 / 4.0 - 1.0).collect();
        for (kind, (repeats, side)) in KINDS.into_iter().flat_map(|kind| [(kind, (RepeatedTimes::KeepFirst, -1)), (kind, (RepeatedTimes::KeepLast, 1))]) {
            let kept = |&key: &usize| key.checked_add_signed(side).and_then(|other| key_times.get(other)) != Some(&key_times[key]);
            let mut options = ResampleOptions::from(kind).with_ends(if looped { Ends::Loop } else { Ends::Clamp });
            let wanted = log.only((0..len).filter(kept)).sample(Kernels::fastest(), &times, &options);
            options.repeated_times = repeats;
            prop_assert_eq!(log.sample(Kernels::fastest(), &times, &options), wanted);
        }
    }

    /// Floats near the origin are checked against the reference elsewhere.
    #[test]
    fn far_doubles_follow_the_curve_of_near_floats(seed: u64, len in 1..9usize, looped: bool) {
        let mut random = Random(seed);
        let key_times: Vec<_> = (0..len).map(|key| key as f64 + random.uniform(0.0, 0.4)).collect();
        let near = Log::new(&mut random, &key_times);
        let far = Log { points: near.points.iter().map(|&point| point + FAR).collect(), ..near.clone() };
        let times: Vec<_> = (0..40).map(|_| random.uniform(-3.0, 12.0)).collect();
        for kind in KINDS {
            let options = ResampleOptions::from(kind).with_ends(if looped { Ends::Loop } else { Ends::Clamp });
            let [near, far] = [&near, &far].map(|log| log.sample(Kernels::fastest(), &times, &options));
            for (near, far) in near.iter().zip(far) {
                let ([floats, doubles], [_, moved]) = (near.points(), far.points());
                assert_within(floats[0].distance(doubles[0]), 1e-6, kind);
                assert_within(floats[1].distance(doubles[1]), 5e-6, kind);
                assert_within((moved[0] - FAR).distance(doubles[0]) + moved[1].distance(doubles[1]), 2e-8, kind);
            }
        }
    }

    #[test]
    fn the_monotone_cubic_matches_its_reference_and_never_turns_back(seed: u64) {
        let mut random = Random(seed);
        let durations = [(); 3].map(|()| random.magnitude(0.02, 2.0));
        let key_times = [-durations[0], 0.0, durations[1], durations[1] + durations[2]];
        let mut log = Log::new(&mut random, &key_times);
        let (axis, mut rotation) = (random.direction(), random.rotation());
        for key in &mut log.rotations {
            rotation = exp((axis + random.direction()) * random.uniform(0.0, 0.3)) * rotation;
            *key = narrow(rotation * random.sign());
        }
        let (q, p) = (log.rotations.iter().map(|&q| wide(q)).collect::<Vec<_>>(), &log.points);
        let at_keys = |step: &dyn Fn(usize) -> DVec3| [0, 1].map(|i| {
            limited_velocity([i, i + 1].map(|i| step(i) / durations[i]), [durations[i], durations[i + 1]])
        });
        let spins = at_keys(&|i| displacement(q[i], q[i + 1]));
        let by_axis = DVec3::AXES.map(|axis| at_keys(&|i| (p[i + 1] - p[i]) * axis));
        let velocities = [0, 1].map(|end| by_axis.iter().map(|both| both[end]).sum());
        let (h, times) = (durations[1], every(durations[1] / 16.0, 0.0, durations[1] * 0.99));
        let options = ResampleOptions::from(Monotone);
        for kernels in every_backend() {
            for (&time, sample) in times.iter().zip(log.sample(kernels, &times, &options)) {
                let turned = formulas::hermite([q[1], q[2]], spins, time / h, h, options.form);
                assert_within(angle(wide(sample.rotation), turned.0), 2e-5, time);
                assert_within(wide_vector(sample.spin).distance(turned.1) * h, 1e-4, time);
                let chord = displacement(q[1], q[2]);
                let along = displacement(q[1], wide(sample.rotation)).dot(chord) / chord.length_squared();
                prop_assert!((-1e-4..1.0001).contains(&along));
                let moved = formulas::hermite_vector([p[1], p[2]], velocities, time / h, h);
                for [value, rate] in sample.points() {
                    assert_within(value.distance(moved.0) + rate.distance(moved.1) * h, 1e-5, time);
                    prop_assert!((rate * (p[2] - p[1])).min_element() * h > -1e-6);
                }
            }
        }
        let found = reproducible_backends().map(|kernels| {
            log.sample(kernels, &times, &options).iter().flat_map(|s| [bits(&[s.rotation]), bits(&s.near)]).collect::<Vec<_>>()
        });
        prop_assert!(found.iter().all(|other| *other == found[0]));
    }
}
