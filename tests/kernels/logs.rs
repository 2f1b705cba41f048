//! Resampling what sensors record: repeats, gaps, lost keys, uneven times and far positions.

use crate::formulas::{self, displacement};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{
    allocations, assert_within, bits, every_backend, property_config, reproducible_backends, worst,
};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use quatkern::Interpolation::{self, *};
use quatkern::{
    Ends, ErrorKind, Frame, Gaps, Kernels, Outside, Quat, RepeatedTimes, ResampleOptions,
    SplineForm, Vec3, VectorSpace,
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

impl Log {
    /// Loses a key in one of the ways that recorders do.
    fn lose(&mut self, key: usize) {
        let (rotation, point) = (&mut self.rotations[key], &mut self.points[key]);
        match key % 3 {
            0 => (*rotation, point.z) = (Quat::new(0.0, -0.0, 0.0, 0.0), f64::NAN),
            1 => (rotation.y, point.y) = (f32::NAN, f64::NAN),
            _ => (rotation.w, point.x) = (f32::INFINITY, f64::NEG_INFINITY),
        }
    }

    fn losing(&self, keys: &[usize]) -> Self {
        let mut log = self.clone();
        keys.iter().for_each(|&key| log.lose(key));
        log
    }
}

#[test]
fn lost_keys_are_bridged_by_slerp_and_those_at_the_ends_are_outside() {
    let whole = Log::new(&mut Random(1), &every(1.0, 0.0, 6.0));
    let (log, q, p) = (whole.losing(&[0, 2, 3, 6]), &whole.rotations, &whole.points);
    for kernels in every_backend() {
        let times = [1.0, 1.5, 2.0, 3.0, 3.9, 4.0];
        for (time, found) in times.into_iter().zip(log.sample(kernels, &times, &Default::default()))
        {
            let t = (time - 1.0) / 3.0;
            assert_within((wide(found.rotation).length() - 1.0).abs(), 1e-6, time);
            assert_within(
                angle(wide(found.rotation), slerp(wide(q[1]), wide(q[4]), t)),
                1e-6,
                time,
            );
            for [point, _] in found.points() {
                assert_within(point.distance(p[1].lerp(p[4], t)), 1e-6, time);
            }
        }
        let ends = log.sample(kernels, &[0.0, 5.5], &Default::default());
        assert_eq!(
            [ends[0].precise, ends[1].precise],
            [1, 5].map(|key| [p[key].to_array(), [0.0; 3]])
        );
    }
}

#[test]
fn a_loop_keeps_its_period_and_bridges_lost_keys_over_its_seam() {
    let mut whole = Log::new(&mut Random(7), &every(1.0, 0.0, 6.0));
    (whole.rotations[6], whole.points[6]) = (whole.rotations[0], whole.points[0]);
    // The lost keys, and the keys on either side of the gap with their times.
    let cases: [(&[usize], _, _); 4] = [
        (&[0, 1, 6], [5, 2], [5.0, 8.0]),
        (&[0], [6, 1], [6.0, 7.0]),
        (&[5, 6], [4, 0], [4.0, 6.0]),
        (&[0, 1, 2, 4, 5, 6], [3, 3], [3.0, 9.0]),
    ];
    for (lost, [a, b], [start, end]) in cases {
        let (times, options) =
            (every(0.25, start, end), ResampleOptions::default().with_ends(Ends::Loop));
        for kernels in every_backend() {
            for (time, found) in
                times.iter().zip(whole.losing(lost).sample(kernels, &times, &options))
            {
                let t = (time - start) / (end - start);
                let rotation = slerp(wide(whole.rotations[a]), wide(whole.rotations[b]), t);
                assert_within(angle(wide(found.rotation), rotation), 1e-6, (lost, time));
                for [point, _] in found.points() {
                    assert_within(
                        point.distance(whole.points[a].lerp(whole.points[b], t)),
                        1e-6,
                        (lost, time),
                    );
                }
            }
        }
    }
}

#[test]
fn a_track_of_only_lost_keys_is_an_error() {
    let (kernels, options) = (Kernels::fastest(), &Default::default());
    let (keys, points) = ([[0.0f32; 4], [f32::NAN; 4]], [[f64::NAN; 3]; 2]);
    let of_rotations =
        kernels.resample(&mut [Quat::IDENTITY], None, [0.0, 1.0], keys, 0.5, options);
    let of_points =
        kernels.resample_vectors(&mut [Vec3::ZERO], None, [0.0, 1.0], points, 0.5, options);
    assert_eq!([of_rotations, of_points], [Err(ErrorKind::NoValidKeys.into()); 2]);
}

#[test]
fn a_lost_key_has_no_angular_velocity() {
    let log = Log::new(&mut Random(8), &every(1.0, 0.0, 5.0)).losing(&[1, 3]).rotations;
    for kernels in every_backend() {
        let mut spins = [Vec3::ZERO; 5];
        kernels.angular_velocity(&mut spins, &log[..5], &log[1..], 1.0, Frame::World).unwrap();
        assert!(spins[..4].iter().all(|&spin| wide_vector(spin).is_nan_mask().all()));
        assert_within(
            wide_vector(spins[4]).distance(displacement(wide(log[4]), wide(log[5]))),
            1e-6,
            kernels,
        );
    }
}

#[test]
fn keys_of_zeros_pull_no_average() {
    use quatkern::AverageMethod::*;
    let mut random = Random(9);
    let centre = rx(50.0) * ry(30.0);
    let mut keys: Vec<_> = (0..9).map(|_| narrow(random.near(centre, 0.05))).collect();
    keys.extend([narrow(rz(80.0) * centre); 2]);
    let with_lost = [&keys[..], &[Quat::new(0.0, 0.0, 0.0, 0.0); 8]].concat();
    for (method, kernels) in [Eigenvector, Flerp, Circular, Median]
        .into_iter()
        .flat_map(|m| every_backend().map(|k| (m, k)))
    {
        let [found, wanted] = [&with_lost, &keys]
            .map(|keys| kernels.average(keys, 1.0, &method.into()).unwrap().rotation);
        assert_within(angle(wide(found), wide(wanted)), 1e-5, method);
    }
}

#[test]
fn the_default_curve_stays_between_the_keys_of_a_dropout() {
    let mut random = Random(10);
    let key_times = [every(0.01, 0.0, 0.1), every(0.01, 2.1, 2.2)].concat();
    let (centre, mut log) = (random.rotation(), Log::new(&mut random, &key_times));
    log.rotations.fill_with(|| narrow(random.turned(centre, 0.2f64.to_radians())));
    for kernels in every_backend() {
        let found = log.sample(kernels, &every(0.01, 0.0, 2.2), &Default::default());
        let swing = worst(found.iter().map(|sample| angle(wide(sample.rotation), centre)));
        assert_within(swing.to_degrees(), 0.41, kernels);
    }
    assert_eq!(
        quatkern::ffi::qk_resample_options::default().interpolation,
        quatkern::ffi::QK_INTERPOLATION_MONOTONE
    );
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
fn keys_of_any_length_are_normalised() {
    let mut random = Random(4);
    let unit = Log::new(&mut random, &[0.0, 1.0, 2.0, 3.0]);
    let (mut scaled, mut printed) = (unit.clone(), unit.clone());
    scaled.rotations.iter_mut().for_each(|q| *q = narrow(wide(*q) * random.magnitude(0.1, 10.0)));
    printed
        .rotations
        .iter_mut()
        .for_each(|q| *q = q.to_array().map(|c| (c * 1e3).round() / 1e3).into());
    let times = every(0.1, 0.0, 3.0);
    for (kind, kernels) in KINDS.into_iter().flat_map(|kind| every_backend().map(|k| (kind, k))) {
        let [scaled, printed, unit] =
            [&scaled, &printed, &unit].map(|log| log.sample(kernels, &times, &kind.into()));
        assert_within(
            worst(printed.iter().map(|found| (wide(found.rotation).length() - 1.0).abs())),
            1e-6,
            kind,
        );
        for (found, wanted) in scaled.iter().zip(unit) {
            assert_within((wide(found.rotation) - wide(wanted.rotation)).length(), 2e-6, kind);
        }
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

    /// Keys are a second apart or at one time, so any longer step of the valid ones is a gap.
    #[test]
    fn lost_keys_are_a_gap_between_the_valid_ones(seed: u64, len in 1..24usize, gaps_are_nan: bool, keeps_last: bool) {
        let (mut random, mut time) = (Random(seed), 0.0);
        let key_times: Vec<_> = (0..len).map(|_| { time += random.below(4).min(1) as f64; time }).collect();
        let (whole, survivor) = (Log::new(&mut random, &key_times), random.below(len));
        let (lost, valid): (Vec<_>, Vec<_>) = (0..len).partition(|&key| key != survivor && random.below(3) == 0);
        let times: Vec<_> = (0..60).map(|_| random.below(4 * len + 8) as f64 / 4.0 - 1.0).collect();
        for (kind, kernels) in KINDS.into_iter().zip(every_backend().into_iter().cycle()) {
            let mut options = ResampleOptions::from(kind);
            options.repeated_times = if keeps_last { RepeatedTimes::KeepLast } else { RepeatedTimes::KeepFirst };
            options.gaps = if gaps_are_nan { Gaps::Nan } else { Gaps::Straight };
            let found = whole.losing(&lost).sample(kernels, &times, &options);
            options.longest_gap = 1.5;
            let wanted = whole.only(valid.iter().copied()).sample(kernels, &times, &options);
            for ((found, wanted), time) in found.iter().zip(wanted).zip(&times) {
                prop_assert!(*found == wanted || found.is_nan() && wanted.is_nan(), "{kind:?} at {time}: {found:?} {wanted:?}");
            }
        }
    }

    /// A rotation stays in the ball whose diameter joins its two keys, and a vector in their box.
    #[test]
    fn the_default_curve_never_overshoots_however_uneven_the_keys(seed: u64) {
        let mut random = Random(seed);
        let durations = [(); 3].map(|()| random.magnitude(1e-6, 1e6));
        let mut log = Log::new(&mut random, &[-durations[0], 0.0, durations[1], durations[1] + durations[2]]);
        let (axis, mut rotation) = (random.direction(), random.rotation());
        for (key, point) in log.rotations.iter_mut().zip(&mut log.points) {
            let half_angle = if random.below(2) == 0 { random.magnitude(1e-6, 1.5) } else { random.uniform(0.0, 1.5) };
            rotation = exp((axis + random.direction()).normalize() * half_angle) * rotation;
            (*key, *point) = (narrow(rotation * random.sign()), *point * random.magnitude(1e-3, 1.0));
        }
        let ([a, b], [from, to]) = ([1, 2].map(|key| wide(log.rotations[key])), [1, 2].map(|key| log.points[key]));
        let times = every(durations[1] / 32.0, 0.0, durations[1] * 0.99);
        let forms = [SplineForm::Exact, SplineForm::Holden, SplineForm::Raw];
        for (kernels, form) in every_backend().into_iter().flat_map(|k| forms.map(|form| (k, form))) {
            let mut options = ResampleOptions::default();
            (options.form, options.space) = (form, if form == SplineForm::Raw { VectorSpace::Scale } else { VectorSpace::Position });
            for sample in log.sample(kernels, &times, &options) {
                assert_within(angle(wide(sample.rotation), slerp(a, b, 0.5)), angle(a, b) / 2.0 + 2e-6, form);
                for [point, _] in sample.points() {
                    assert_within(point.distance(point.clamp(from.min(to), from.max(to))), 1e-6, options.space);
                }
            }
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
