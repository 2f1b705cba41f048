//! The calls on tracks with outputs of doubles, against the reference of 32 digits.

use crate::formulas::ORDERS;
use crate::support::exact::{self, Quaternion, Real, Vector, curves};
use crate::support::random::Random;
use crate::support::{
    allocations, assert_within, double_bits, every_backend, reproducible_backends,
};
use quatkern::Interpolation::{self, *};
use quatkern::{AverageMethod, Ends, Frame, Kernels, ResampleOptions, SplineForm, VectorSpace};
use std::f64::consts::{FRAC_PI_2, PI};

const BOUND: f64 = 1e-14;
/// In radians per second.
const EARTH_RATE: f64 = 7.292_115e-5;
const AXIS: [f64; 3] = [0.6, -0.48, 0.64];

fn rotation(random: &mut Random) -> Quaternion {
    Quaternion::from(random.rotation()).normalize()
}

/// `start` after it has turned about [`AXIS`] in the world frame.
fn turned_by(start: Quaternion, angle: Real) -> Quaternion {
    exact::exp(Vector::from(AXIS).normalize() * angle * 0.5) * start
}

/// Unevenly spaced keys, stamped by a clock, that differ by about `size`. The last equals the first.
struct Track {
    size: f64,
    times: Vec<f64>,
    keys: Vec<[f64; 4]>,
    positions: Vec<[f64; 3]>,
    scales: Vec<[f64; 3]>,
    velocities: Vec<[f64; 3]>,
    tangents: Vec<[f64; 4]>,
}

/// A time's place on a track.
struct Place {
    /// The key before its segment, the segment's own two, and the one after.
    keys: [usize; 4],
    x: Real,
    durations: [Real; 3],
}

impl Track {
    const KEYS: usize = 6;

    fn new(random: &mut Random, size: f64) -> Self {
        fn closed<T: Copy>(mut draw: impl FnMut() -> T) -> Vec<T> {
            let mut keys: Vec<_> = (1..Track::KEYS).map(|_| draw()).collect();
            keys.push(keys[0]);
            keys
        }
        let (centre, mut time) = (rotation(random), 1.7e9);
        let mut next_time = |_| {
            time += random.uniform(0.5, 1.0);
            time
        };
        let times = (0..Self::KEYS).map(&mut next_time).collect();
        let mut step = || Vector::from(random.direction()) * size;
        let mut sign = [1.0, 1.0, -1.0].into_iter().cycle();
        Self {
            size,
            times,
            keys: closed(|| (exact::exp(step() * 0.5) * centre * sign.next().unwrap()).rounded()),
            positions: closed(|| (step() + [4e5, 5e6, 300.0].into()).rounded()),
            scales: closed(|| (step() + [2.0; 3].into()).rounded()),
            velocities: closed(|| step().rounded()),
            tangents: closed(|| (Quaternion::new(step(), Real::ZERO) * centre).rounded()),
        }
    }

    fn options(&self, interpolation: Interpolation, looped: bool) -> ResampleOptions<'_> {
        let mut options = ResampleOptions::from(interpolation);
        options.ends = if looped { Ends::Loop } else { Ends::Clamp };
        options.leaving_velocities = Some((&self.velocities).into());
        options.leaving_tangents = Some((&self.tangents).into());
        options
    }

    /// More than a batch of times: rising ones, and then some in no order.
    fn sample_times(&self, random: &mut Random) -> Vec<f64> {
        let mut times: Vec<_> =
            (0..43).map(|_| random.uniform(self.times[0], self.times[Self::KEYS - 1])).collect();
        times[..30].sort_by(f64::total_cmp);
        times
    }

    fn place(&self, time: f64, looped: bool) -> Place {
        let (last, times) = (Self::KEYS - 1, &self.times);
        let i = times.iter().rposition(|&key| key <= time).unwrap().min(last - 1);
        let span = |i: usize| Real::from(times[i + 1]) - times[i];
        let beyond = |key, own, duration| if looped { (key, duration) } else { (own, Real::ZERO) };
        let before = if i > 0 { (i - 1, span(i - 1)) } else { beyond(last - 1, 0, span(last - 1)) };
        let after = if i + 1 < last { (i + 2, span(i + 1)) } else { beyond(1, last, span(0)) };
        Place {
            keys: [before.0, i, i + 1, after.0],
            x: (Real::from(time) - times[i]) / span(i),
            durations: [before.1, span(i), after.1],
        }
    }

    fn true_rotation(&self, place: &Place, options: &ResampleOptions) -> (Quaternion, Vector) {
        let &Place { keys, x, durations: durations @ [_, h, _] } = place;
        let q @ [_, a, b, _] = keys.map(|key| Quaternion::from(self.keys[key]));
        let turns = [0, 1, 2].map(|i| curves::displacement(q[i], q[i + 1]));
        let hermite = |velocities| curves::hermite([a, b], velocities, x, h, options.form);
        match options.interpolation {
            Step => (a, Vector::ZERO),
            Linear => (exact::exp(turns[1] * x * 0.5) * a, turns[1] / h),
            Hermite => hermite([keys[1], keys[2]].map(|key| self.velocities[key].into())),
            Monotone => hermite(at_both_keys(turns, durations, limited_spin)),
            CatmullRom => curves::catmull_rom(q, x, durations, options.form),
            GltfCubic => curves::raw_cubic(
                [a, b],
                [keys[1], keys[2]].map(|key| self.tangents[key].into()),
                x,
                h,
            ),
            _ => {
                // Each control point gives the curve Catmull-Rom's velocity at its key.
                let [start, end] = at_both_keys(turns, durations, curves::key_velocity);
                let controls = [(start * h - turns[1], a), (turns[1] - end * h, b)]
                    .map(|(excess, key)| exact::exp(excess * 0.25) * key);
                (curves::squad([a, b], controls, x), Vector::ZERO)
            }
        }
    }

    /// `points` are positions, or the logarithms of scales.
    fn true_vector(
        &self,
        points: [Vector; 4],
        place: &Place,
        interpolation: Interpolation,
    ) -> (Vector, Vector) {
        let &Place { keys, x, durations: durations @ [_, h, _] } = place;
        let steps = [0, 1, 2].map(|i| points[i + 1] - points[i]);
        let hermite =
            |velocities| curves::hermite_vector([Vector::ZERO, steps[1]], velocities, x, h);
        let (offset, velocity) = match interpolation {
            Step => (Vector::ZERO, Vector::ZERO),
            Linear => (steps[1] * x, steps[1] / h),
            Monotone => hermite(at_both_keys(steps, durations, limited_velocity)),
            CatmullRom => hermite(at_both_keys(steps, durations, curves::key_velocity)),
            _ => hermite([keys[1], keys[2]].map(|key| self.velocities[key].into())),
        };
        (points[1] + offset, velocity)
    }
}

/// The `velocity` at each key of the middle one of three steps.
fn at_both_keys(
    steps: [Vector; 3],
    durations: [Real; 3],
    velocity: fn(Vector, Real, Vector, Real) -> Vector,
) -> [Vector; 2] {
    [0, 2].map(|side| velocity(steps[side], durations[side], steps[1], durations[1]))
}

fn lesser(a: Real, b: Real) -> Real {
    if a < b { a } else { b }
}

/// The monotone cubic's angular velocity at a key.
fn limited_spin(theirs: Vector, their_time: Real, own: Vector, own_time: Real) -> Vector {
    let free = curves::key_velocity(theirs, their_time, own, own_time);
    if their_time == 0.0 {
        return free;
    }
    let cosine = theirs.normalize().dot(own.normalize()).clamp(0.0, 1.0);
    let most = lesser(theirs.length() / their_time, own.length() / own_time) * cosine * 3.0;
    free * lesser(most / free.length(), Real::ONE)
}

/// The monotone cubic's velocity at a key, which is limited on each axis alone.
fn limited_velocity(theirs: Vector, their_time: Real, own: Vector, own_time: Real) -> Vector {
    let on_axis = |axis: usize| {
        let [theirs, own] = [theirs, own].map(|step| Vector::axis(axis) * step.0[axis]);
        limited_spin(theirs, their_time, own, own_time)
    };
    (0..3).map(on_axis).sum()
}

/// The values and the velocities. Squad has none, so its velocities are zero.
fn resampled(
    kernels: Kernels,
    (key_times, keys): (&[f64], &[[f64; 4]]),
    times: &[f64],
    options: &ResampleOptions,
) -> (Vec<[f64; 4]>, Vec<[f64; 3]>) {
    let (mut values, mut spins) = (vec![[0.0; 4]; times.len()], vec![[0.0; 3]; times.len()]);
    let velocity = (options.interpolation != Squad).then_some((&mut spins).into());
    let call = || kernels.resample(&mut values, velocity, key_times, keys, times, options).unwrap();
    assert_eq!(allocations::during(call), 0);
    (values, spins)
}

fn resampled_vectors(
    kernels: Kernels,
    (key_times, keys): (&[f64], &[[f64; 3]]),
    times: &[f64],
    options: &ResampleOptions,
) -> [Vec<[f64; 3]>; 2] {
    let [mut values, mut rates] = [(); 2].map(|()| vec![[0.0; 3]; times.len()]);
    let velocity = Some((&mut rates).into());
    kernels.resample_vectors(&mut values, velocity, key_times, keys, times, options).unwrap();
    [values, rates]
}

fn assert_reproducible(run: impl Fn(Kernels) -> Vec<f64>) {
    let [first, others @ ..] = reproducible_backends().map(|kernels| double_bits(&run(kernels)));
    assert!(others.iter().all(|bits| *bits == first));
}

/// The size of the steps between keys, and whether the track loops.
const SHAPES: [(f64, bool); 4] = [(0.7, false), (0.7, true), (1e-3, false), (1e-7, true)];

#[test]
fn every_curve_of_rotations_is_exact_at_any_speed() {
    use SplineForm::*;
    let cubics =
        [Monotone, CatmullRom, Hermite].map(|kind| [Exact, Holden, Raw].map(|form| (kind, form)));
    let others = [Step, Linear, GltfCubic, Squad].map(|kind| (kind, Exact));
    let mut random = Random(1);
    for &(interpolation, form) in cubics.as_flattened().iter().chain(&others) {
        for (size, looped) in SHAPES {
            let mut track = Track::new(&mut random, size);
            if interpolation == GltfCubic {
                // It changes no sign, so keys of either sign would take it through zero.
                let first = track.keys[0].into();
                track
                    .keys
                    .iter_mut()
                    .for_each(|key| *key = exact::align((*key).into(), first).rounded());
            }
            let (times, mut options) =
                (track.sample_times(&mut random), track.options(interpolation, looped));
            options.form = form;
            let run = |kernels| resampled(kernels, (&track.times, &track.keys), &times, &options);
            let found = every_backend().map(run);
            for (index, &time) in times.iter().enumerate() {
                let (value, spin) = track.true_rotation(&track.place(time, looped), &options);
                for (values, spins) in &found {
                    let case = (interpolation, form, size, looped);
                    assert_within(2.0 * value.distance(values[index]), BOUND, case);
                    assert_within(spin.distance(spins[index]) / track.size, BOUND, case);
                }
            }
            assert_reproducible(|kernels| {
                let (values, spins) = run(kernels);
                [values.as_flattened(), spins.as_flattened()].concat()
            });
        }
    }
}

#[test]
fn every_curve_of_far_positions_and_of_scales_is_exact() {
    let mut random = Random(2);
    for interpolation in [Step, Linear, Monotone, CatmullRom, Hermite, GltfCubic] {
        for ((size, looped), space) in SHAPES.into_iter().flat_map(|shape| {
            [VectorSpace::Position, VectorSpace::Scale].map(|space| (shape, space))
        }) {
            let track = Track::new(&mut random, size);
            let (times, mut options) =
                (track.sample_times(&mut random), track.options(interpolation, looped));
            options.space = space;
            let in_logs = space == VectorSpace::Scale && interpolation != GltfCubic;
            let keys = if in_logs { &track.scales } else { &track.positions };
            let linearised = |point: [f64; 3]| {
                exact::Tuple(point.map(|c| if in_logs { Real::from(c).ln() } else { c.into() }))
            };
            let run = |kernels| resampled_vectors(kernels, (&track.times, keys), &times, &options);
            let found = every_backend().map(run);
            for (index, &time) in times.iter().enumerate() {
                let place = track.place(time, looped);
                let (value, rate) = track.true_vector(
                    place.keys.map(|key| linearised(keys[key])),
                    &place,
                    interpolation,
                );
                for [values, rates] in &found {
                    let (case, length) =
                        ((interpolation, space, size, looped), value.length().rounded());
                    assert_within(value.distance(linearised(values[index])) / length, 1e-15, case);
                    assert_within(rate.distance(rates[index]) / size, BOUND, case);
                }
            }
            assert_reproducible(|kernels| run(kernels).concat().into_flattened());
        }
    }
}

#[test]
fn a_position_at_the_last_key_is_that_key() {
    let keys = [[1e6, 0.3, -7.0], [0.1, 5e6, 1e-9]];
    for interpolation in [Linear, Monotone, CatmullRom] {
        let [values, _] = resampled_vectors(
            Kernels::fastest(),
            (&[0.0, 1.0], &keys),
            &[0.0, 1.0, 2.0],
            &interpolation.into(),
        );
        assert_eq!(values, [keys[0], keys[1], keys[1]]);
    }
}

#[test]
fn one_output_of_doubles_is_enough_and_keys_may_be_floats() {
    let keys = [[0.0, 0.0, 0.0, 1.0f32], [0.0, 0.6, 0.0, 0.8]];
    let spin = curves::displacement(Quaternion::IDENTITY, keys[1].map(f64::from).into()) / 3.0;
    let (mut value, mut velocity) = ([[0.0f32; 4]], [[0.0f64; 3]]);
    let velocities = Some((&mut velocity).into());
    Kernels::fastest()
        .resample(&mut value, velocities, [0.0, 3.0], keys, 1.0, &Linear.into())
        .unwrap();
    assert_within(spin.distance(velocity[0]), 1e-15, "the velocity");
    assert_eq!(value[0], exact::exp(spin * 0.5).rounded().map(|c| c as f32));
}

#[test]
fn a_gap_is_bridged_in_doubles_and_no_key_is_lost_to_the_range_of_floats() {
    let (start, times) = (rotation(&mut Random(3)), [0.0, 1.0, 2.0, 3.0, 4.0]);
    let mut keys = times.map(|time| turned_by(start, Real::from(time * time) * 0.1));
    (keys[1], keys[2], keys[3]) = (keys[1] * 1e-60, Quaternion::ZERO, keys[3] * 1e60);
    for kernels in every_backend() {
        let (values, spins) =
            resampled(kernels, (&times, &keys.map(Quaternion::rounded)), &[1.7], &Monotone.into());
        assert_within(2.0 * turned_by(start, 0.38.into()).distance(values[0]), BOUND, "the value");
        assert_within((Vector::from(AXIS) * 0.4).distance(spins[0]), BOUND, "the velocity");
    }
}

#[test]
fn slow_turns_at_a_kilohertz_keep_their_velocity() {
    let start = rotation(&mut Random(4));
    let stamps: Vec<f64> = (0..50).map(|key| f64::from(key) / 1000.0).collect();
    let times: Vec<f64> = stamps[..49].iter().map(|stamp| stamp + 4e-4).collect();
    for (rate, kernels) in [1e-3, EARTH_RATE]
        .into_iter()
        .flat_map(|rate| every_backend().map(|kernels| (rate, kernels)))
    {
        let keys: Vec<_> = stamps
            .iter()
            .map(|&time| turned_by(start, Real::from(time) * rate).rounded())
            .collect();
        let mut found = vec![[0.0f64; 3]; 49];
        kernels.angular_velocity(&mut found, &keys[..49], &keys[1..], 0.001, Frame::World).unwrap();
        for (pair, &spin) in keys.windows(2).zip(&found) {
            let of_keys = curves::displacement(pair[0].into(), pair[1].into()) / 0.001;
            assert_within(of_keys.distance(spin) / rate, BOUND, rate);
        }
        for interpolation in [Linear, Monotone, CatmullRom] {
            found.extend(resampled(kernels, (&stamps, &keys), &times, &interpolation.into()).1);
        }
        // Rounding the keys to doubles turns each by 2e-16 rad, which is all that is left.
        for spin in found {
            assert_within((Vector::from(AXIS) * rate).distance(spin), 1e-12, rate);
        }
    }
}

#[test]
fn stepping_at_a_kilohertz_makes_the_whole_of_a_slow_turn() {
    const STEPS: u32 = 2000;
    let (start, velocity) = (rotation(&mut Random(5)), [AXIS.map(|c| c * 2e-5)]);
    let truth = turned_by(start, Real::from(2e-5) * 0.001 * f64::from(STEPS));
    for kernels in every_backend() {
        let mut q = [start.rounded()];
        for _ in 0..STEPS {
            let before = q;
            kernels.integrate(&mut q, before, velocity, 0.001, Frame::World).unwrap();
        }
        // The turn is 4e-5 rad, and each step's result is rounded.
        assert_within(2.0 * truth.distance(q[0]), 1e-16 * f64::from(STEPS), "stepping");
    }
}

#[test]
fn an_integrated_log_is_exact_at_any_rate() {
    let mut random = Random(6);
    for (rate, frame) in [(1e3, Frame::Body), (1.0, Frame::World), (2e-5, Frame::Body)] {
        let velocities: Vec<_> =
            (0..300).map(|_| ((random.direction() + 0.5) * rate).to_array()).collect();
        let durations: Vec<_> = (0..300).map(|_| random.uniform(0.0009, 0.0011)).collect();
        let run = |kernels: Kernels| {
            let mut out = vec![[0.0f64; 4]; 300];
            kernels
                .integrate_track(&mut out, quatkern::Quat::IDENTITY, &velocities, &durations, frame)
                .unwrap();
            out
        };
        let (found, mut truth, mut travelled) =
            (every_backend().map(run), Quaternion::IDENTITY, 0.0);
        for step in 0..300 {
            let turn = Vector::from(velocities[step]) * durations[step];
            truth = curves::turned(truth, exact::exp(turn * 0.5), frame);
            travelled += turn.length().rounded();
            for out in &found {
                let error = exact::angle(truth, out[step].into()).rounded();
                assert_within(error / travelled.min(1.0), BOUND, (rate, step));
            }
        }
        assert_reproducible(|kernels| run(kernels).into_flattened());
    }
}

fn euler_track(
    kernels: Kernels,
    keys: &[[f64; 4]],
    order: quatkern::EulerOrder,
    frame: Frame,
) -> Vec<[f64; 3]> {
    let mut angles = vec![[0.0; 3]; keys.len()];
    kernels.to_euler_track(&mut angles, keys, order, frame).unwrap();
    angles
}

/// Each order in one of the frames, with its second angle at a pole.
fn poles() -> impl Iterator<Item = (quatkern::EulerOrder, Frame, f64)> {
    ORDERS.into_iter().zip([Frame::Body, Frame::World].into_iter().cycle()).map(|(order, frame)| {
        (order, frame, if order.axes()[0] == order.axes()[2] { PI } else { FRAC_PI_2 })
    })
}

#[test]
fn euler_angles_rebuild_keys_at_any_distance_from_a_pole() {
    let mut random = Random(7);
    for (order, frame, pole) in poles() {
        let mut key = |_| {
            let second =
                pole - PI * random.below(2) as f64 + random.sign() * random.magnitude(1e-17, 1.5);
            let angles = [random.uniform(-PI, PI), second, random.uniform(-PI, PI)];
            curves::from_euler(angles.into(), order, frame).rounded()
        };
        let keys: Vec<_> = (0..60).map(&mut key).collect();
        for kernels in [Kernels::fastest(), reproducible_backends()[0]] {
            for (angles, &key) in euler_track(kernels, &keys, order, frame).into_iter().zip(&keys) {
                let error =
                    exact::angle(curves::from_euler(angles.into(), order, frame), key.into());
                let rounding = 3e-16 * angles.iter().map(|angle| angle.abs()).sum::<f64>();
                assert_within(error.rounded(), BOUND + rounding, (order, frame, angles));
            }
        }
        assert_reproducible(|kernels| euler_track(kernels, &keys, order, frame).into_flattened());
    }
}

#[test]
fn a_stay_at_a_pole_is_smooth_for_exact_keys_and_for_widened_floats() {
    let mut random = Random(8);
    for ((order, frame, pole), (noise, bound)) in
        poles().flat_map(|pole| [(pole, (0.0, 1e-13)), (pole, (1e-7, 3e-5))])
    {
        let angles = |key: i32| {
            let second = pole - 0.05 * f64::from(((key - 20).abs() - 10).max(0));
            Vector::from([0.4 - 0.02 * f64::from(key), second, 0.03 * f64::from(key)])
        };
        let mut noisy = |c: f64| c + noise * random.uniform(-1.0, 1.0);
        let keys: Vec<_> = (0..40)
            .map(|key| curves::from_euler(angles(key), order, frame).rounded().map(&mut noisy))
            .collect();
        for (key, found) in (0..).zip(euler_track(Kernels::fastest(), &keys, order, frame)) {
            assert_within(angles(key).distance(found), bound, (order, frame, noise, key));
        }
    }
}

fn smoothed(
    kernels: Kernels,
    keys: &[[f64; 4]],
    window: &[f64],
    method: AverageMethod,
) -> Vec<[f64; 4]> {
    let mut out = vec![[0.0; 4]; keys.len()];
    kernels.smooth_track(&mut out, None, keys, window, &method.into()).unwrap();
    out
}

#[test]
fn smoothing_keeps_a_steady_turn_at_ends_and_gaps() {
    use AverageMethod::*;
    let (start, lost) = (rotation(&mut Random(9)), [1, 25, 26, 27, 28, 34, 69]);
    let mut backends = every_backend().into_iter().cycle();
    let windows: [&[f64]; 3] = [&[0.1, 0.3, 0.7, 0.3, 0.1], &[1e-200; 21], &[1.0; 45]];
    // The last rate wraps around within a window.
    for (rate, window) in
        [1e-7, 0.02, 0.4].into_iter().flat_map(|rate| windows.map(|window| (rate, window)))
    {
        let truth: Vec<_> =
            (0..70).map(|key| turned_by(start, Real::from(rate) * f64::from(key))).collect();
        let mut keys: Vec<_> = truth.iter().map(|key| key.rounded()).collect();
        lost.into_iter().for_each(|key| keys[key] = [0.0; 4]);
        for method in [Eigenvector, Sasquatch, Median, Logarithmic, Linear, Flerp] {
            for (key, found) in
                smoothed(backends.next().unwrap(), &keys, window, method).into_iter().enumerate()
            {
                if lost.contains(&key) {
                    assert!(found[3].is_nan());
                } else {
                    assert_within(
                        2.0 * truth[key].distance(found),
                        1e-12,
                        (method, rate, window.len(), key),
                    );
                }
            }
        }
    }
}

#[test]
fn a_smoothed_key_is_the_mean_of_its_window_and_at_an_end_of_its_carried_keys() {
    let (mut random, window) = (Random(10), [0.1, 0.2, 0.4, 0.7, 0.3, 0.2, 0.3]);
    let centre = rotation(&mut random);
    let keys: Vec<_> = (0..21)
        .map(|_| (exact::exp(Vector::from(random.direction()) * 0.1) * centre).rounded())
        .collect();
    let offset_of_weight =
        (0..7).map(|row| Real::from(window[row]) * (row as f64 - 3.0)).sum::<Real>()
            / window.into_iter().map(Real::from).sum::<Real>();
    let found = every_backend()
        .map(|kernels| smoothed(kernels, &keys, &window, AverageMethod::Eigenvector));
    for index in 0..21usize {
        let (members, key) =
            (index.saturating_sub(3)..21.min(index + 4), |key: usize| Quaternion::from(keys[key]));
        // A window this short estimates the turn twice, both times from adjacent keys.
        let mut rate = Vector::ZERO;
        for _ in 0..if members.len() < 7 { 2 } else { 0 } {
            let error = |first: usize| {
                curves::displacement(exact::exp(rate * 0.5) * key(first), key(first + 1))
            };
            rate = rate
                + (members.start..members.end - 1).map(error).sum::<Vector>()
                    / (members.len() - 1) as f64;
        }
        let carried = members.map(|member| {
            let steps = offset_of_weight + (index as f64 - member as f64);
            (exact::exp(rate * steps * 0.5) * key(member), window[member + 3 - index])
        });
        let truth = exact::align(exact::eigenvector_mean(carried).0, key(index));
        for out in &found {
            assert_within(2.0 * truth.distance(out[index]), 1e-12, index);
        }
    }
}
