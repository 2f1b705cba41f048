//! Resampling whole tracks.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::edge_cases::{gives, gives_vector};
use crate::formulas::{self, displacement};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{allocations, assert_within, double_bits, every_backend, property_config};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use quatkern::Interpolation::*;
use quatkern::ffi::*;
use quatkern::{
    Ends, ErrorKind, Interpolation, Kernels, Quat, ResampleOptions, SplineForm, Vec3, VectorSpace,
};

/// Unevenly spaced keys of either sign, stamped by a clock. The last equals the first.
struct Track {
    times: Vec<f64>,
    keys: Vec<Quat>,
    points: Vec<Vec3>,
}

impl Track {
    fn new(random: &mut Random, len: usize) -> Self {
        let (centre, mut time) = (random.rotation(), 1.7e9);
        let mut track = Self { times: vec![], keys: vec![], points: vec![] };
        for _ in 0..len {
            time += random.uniform(0.5, 1.0);
            track.times.push(time);
            track.keys.push(narrow(random.near(centre, 0.7) * random.sign()));
            track.points.push(narrow_vector(random.direction() + 2.0));
        }
        (track.keys[len - 1], track.points[len - 1]) = (track.keys[0], track.points[0]);
        track
    }

    fn sample(
        &self,
        kernels: Kernels,
        times: &[f64],
        options: &ResampleOptions,
    ) -> Vec<(DQuat, DVec3)> {
        let (mut values, mut velocities) =
            (vec![Quat::IDENTITY; times.len()], vec![Vec3::ZERO; times.len()]);
        let velocity = (options.interpolation != Squad).then_some((&mut velocities).into());
        let allocated = allocations::during(|| {
            kernels
                .resample(&mut values, velocity, &self.times, &self.keys, times, options)
                .unwrap()
        });
        assert_eq!(allocated, 0);
        values.into_iter().map(wide).zip(velocities.into_iter().map(wide_vector)).collect()
    }

    fn sample_points(
        &self,
        kernels: Kernels,
        times: &[f64],
        options: &ResampleOptions,
    ) -> Vec<[DVec3; 2]> {
        let [mut values, mut velocities] = [(); 2].map(|()| vec![Vec3::ZERO; times.len()]);
        kernels
            .resample_vectors(
                &mut values,
                Some((&mut velocities).into()),
                &self.times,
                &self.points,
                times,
                options,
            )
            .unwrap();
        values.into_iter().zip(velocities).map(|(p, v)| [p, v].map(wide_vector)).collect()
    }

    /// The four keys around a time within the track, the place on the segment, and the durations.
    fn segment(&self, time: f64, looped: bool) -> ([usize; 4], f64, [f64; 3]) {
        let (last, times) = (self.times.len() - 1, &self.times);
        let i = times.iter().rposition(|&key| key <= time).unwrap().min(last - 1);
        let span = |i: usize| times[i + 1] - times[i];
        let at_seam = |key: usize, duration: f64| (key, if looped { duration } else { 0.0 });
        let before = if i > 0 { (i - 1, span(i - 1)) } else { at_seam(last - 1, span(last - 1)) };
        let after = if i + 1 < last { (i + 2, span(i + 1)) } else { at_seam(1, span(0)) };
        ([before.0, i, i + 1, after.0], (time - times[i]) / span(i), [before.1, span(i), after.1])
    }

    fn random_times(&self, random: &mut Random, count: usize) -> Vec<f64> {
        (0..count)
            .map(|_| random.uniform(self.times[0], self.times[self.times.len() - 1]))
            .collect()
    }
}

fn options(interpolation: Interpolation, looped: bool) -> ResampleOptions<'static> {
    if looped {
        ResampleOptions::from(interpolation).with_ends(Ends::Loop)
    } else {
        interpolation.into()
    }
}

proptest! {
    #![proptest_config(property_config(24))]

    #[test]
    fn tracks_match_the_reference_at_unordered_times(seed: u64, len in 2..40usize, looped: bool) {
        let mut random = Random(seed);
        let track = Track::new(&mut random, len);
        let times = track.random_times(&mut random, 70);
        let laps: Vec<_> = times.iter().map(|time| {
            let lap = if looped { random.below(7) as f64 - 3.0 } else { 0.0 };
            time + lap * (track.times[len - 1] - track.times[0])
        }).collect();
        let slopes: Vec<_> = (0..len).map(|_| narrow_vector(random.direction())).collect();
        for kernels in every_backend() {
            for (interpolation, form) in [(Step, 0), (Linear, 0), (CatmullRom, 0), (CatmullRom, 1), (CatmullRom, 2), (Hermite, 0)] {
                let mut options = options(interpolation, looped);
                options.form = [SplineForm::Exact, SplineForm::Holden, SplineForm::Raw][form];
                options.space = [VectorSpace::Position, VectorSpace::Scale][form % 2];
                options.leaving_velocities = Some((&slopes).into());
                let found = track.sample(kernels, &laps, &options).into_iter().zip(track.sample_points(kernels, &laps, &options));
                for (&time, ((value, spin), [point, rate])) in times.iter().zip(found) {
                    let (keys, x, durations) = track.segment(time, looped);
                    let linearised = |p: DVec3| if options.space == VectorSpace::Scale { p.map(f64::ln) } else { p };
                    let (q, p) = (keys.map(|i| wide(track.keys[i])), keys.map(|i| linearised(wide_vector(track.points[i]))));
                    let (h, v) = (durations[1], [keys[1], keys[2]].map(|i| wide_vector(slopes[i])));
                    let (rotation, position) = match interpolation {
                        Step => ((q[1], DVec3::ZERO), (p[1], DVec3::ZERO)),
                        Linear => ((slerp(q[1], q[2], x), displacement(q[1], q[2]) / h), (p[1].lerp(p[2], x), (p[2] - p[1]) / h)),
                        Hermite => (formulas::hermite([q[1], q[2]], v, x, h, options.form), formulas::hermite_vector([p[1], p[2]], v, x, h)),
                        _ => (formulas::catmull_rom(q, x, durations, options.form), formulas::catmull_rom_vector(p, x, durations)),
                    };
                    assert_within(angle(value, rotation.0), 2e-6, (interpolation, form));
                    assert_within(spin.distance(rotation.1), 1e-5, (interpolation, form));
                    assert_within(linearised(point).distance(position.0), 2e-6, (interpolation, form));
                    assert_within(rate.distance(position.1), 1e-5, (interpolation, form));
                }
            }
        }
    }

    /// By finite differences of the library's own values, so squad is covered too.
    #[test]
    fn exact_curves_and_squad_have_no_corner_at_keys_or_the_seam(seed: u64, len in 3..9usize) {
        let mut track = Track::new(&mut Random(seed), len);
        track.times.iter_mut().for_each(|time| *time -= 1.7e9);
        for interpolation in [CatmullRom, Squad] {
            for (key, &time) in track.times.iter().enumerate() {
                let times = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|steps| time + steps * 2e-3);
                let around = track.sample(Kernels::fastest(), &times, &options(interpolation, true));
                let from_key = |i: usize| displacement(around[2].0, around[i].0);
                let (before, after) = ((from_key(0) - from_key(1) * 4.0) / 4e-3, (from_key(3) * 4.0 - from_key(4)) / 4e-3);
                assert_within(angle(around[2].0, wide(track.keys[key])), 1e-6, interpolation);
                assert_within(before.distance(after), 3e-3, (interpolation, key));
                if interpolation == CatmullRom {
                    assert_within(after.distance(around[2].1), 2e-3, key);
                }
            }
        }
    }
}

#[test]
fn evenly_spaced_squad_is_shoemakes() {
    let mut random = Random(1);
    let mut track = Track::new(&mut random, 12);
    track.times = (0..12).map(f64::from).collect();
    let times = track.random_times(&mut random, 100);
    for kernels in every_backend() {
        for (&time, (found, _)) in
            times.iter().zip(track.sample(kernels, &times, &options(Squad, true)))
        {
            let (keys, x, _) = track.segment(time, true);
            let [a, b, c, d] = keys.map(|i| wide(track.keys[i]));
            let controls = [formulas::squad_control(a, b, c), formulas::squad_control(b, c, d)];
            assert_within(angle(found, formulas::squad([b, c], controls, x)), 2e-6, time);
        }
    }
}

#[test]
fn uneven_keys_reproduce_a_steady_acceleration() {
    let turn = |time: f64| DQuat::from_rotation_z(2.0 * time * time + time);
    let times = [0.0, 0.1, 0.5, 0.6];
    let (keys, options) = (times.map(|time| narrow(turn(time))), CatmullRom.into());
    for time in [0.1, 0.17, 0.3, 0.49] {
        gives(turn(time), 1e-6, |k, out| k.resample(out, None, times, keys, [time], &options));
        gives_vector(DVec3::Z * (4.0 * time + 1.0), 5e-6, |k, out| {
            k.resample(&mut [keys[0]], Some(out.into()), times, keys, [time], &options)
        });
    }
}

#[test]
fn a_clamped_track_rests_beyond_its_ends_and_one_key_is_enough() {
    let keys = [rx(20.0), ry(50.0)].map(narrow);
    for interpolation in [Step, Linear, CatmullRom, Squad] {
        for (time, key) in [(-1e300, 0), (0.9, 0), (1.0, 0), (2.0, 1), (2.1, 1), (1e300, 1)] {
            gives(wide(keys[key]), 1e-6, |k, out| {
                k.resample(out, None, [1.0, 2.0], keys, [time], &interpolation.into())
            });
            for looped in [false, true] {
                gives(wide(keys[1]), 1e-6, |k, out| {
                    k.resample(out, None, [1.0], [keys[1]], [time], &options(interpolation, looped))
                });
            }
            if interpolation != Squad && !(1.0..=2.0).contains(&time) {
                gives_vector(DVec3::ZERO, 0.0, |k, out| {
                    k.resample(
                        &mut [keys[0]],
                        Some(out.into()),
                        [1.0, 2.0],
                        keys,
                        [time],
                        &interpolation.into(),
                    )
                });
            }
        }
    }
    // Two keys give slerp, and a step holds up to the last instant.
    gives(slerp(wide(keys[0]), wide(keys[1]), 0.3), 1e-6, |k, out| {
        k.resample(out, None, [1.0, 2.0], keys, [1.3], &CatmullRom.into())
    });
    gives(wide(keys[0]), 0.0, |k, out| {
        k.resample(out, None, [1.0, 2.0], keys, [2.0 - 1e-12], &Step.into())
    });
}

#[test]
fn a_time_that_is_not_finite_gives_nan() {
    let track = Track::new(&mut Random(2), 4);
    let times = [f64::NAN, track.times[1], f64::INFINITY];
    for (interpolation, looped) in
        [Step, Linear, CatmullRom].into_iter().flat_map(|i| [(i, false), (i, true)])
    {
        let (kernels, options) = (Kernels::fastest(), options(interpolation, looped));
        let found = track
            .sample(kernels, &times, &options)
            .into_iter()
            .zip(track.sample_points(kernels, &times, &options));
        let spoiled: Vec<_> = found
            .map(|((q, spin), [p, rate])| [q.is_nan(), spin.is_nan(), p.is_nan(), rate.is_nan()])
            .collect();
        assert_eq!(spoiled, [[true; 4], [false; 4], [true; 4]], "{interpolation:?}");
    }
}

#[test]
fn bad_tracks_get_specific_errors_that_name_the_key() {
    let refusal = |times: &[f64], keys: usize, options: ResampleOptions| {
        let (mut out, mut spin) = ([Quat::new(1.0, 2.0, 3.0, 4.0)], [Vec3::ONE]);
        let error = Kernels::fastest()
            .resample(
                &mut out,
                Some((&mut spin).into()),
                times,
                vec![Quat::IDENTITY; keys],
                0.5,
                &options,
            )
            .unwrap_err();
        assert_eq!((out[0].w, spin[0]), (4.0, Vec3::ONE));
        (error.kind(), error.index())
    };
    assert_eq!(refusal(&[0.0, 2.0, 1.0], 3, Linear.into()), (ErrorKind::UnsortedTimes, Some(2)));
    assert_eq!(refusal(&[0.0, 0.0, 1.0], 3, Linear.into()), (ErrorKind::RepeatedTime, Some(1)));
    assert_eq!(refusal(&[f64::NAN, 1.0], 2, Linear.into()), (ErrorKind::NonFiniteTime, Some(0)));
    assert_eq!(refusal(&[], 0, Linear.into()), (ErrorKind::Empty, None));
    assert_eq!(refusal(&[0.0, 1.0], 3, Linear.into()), (ErrorKind::LengthMismatch, None));
    for lacking in [Hermite, GltfCubic, Squad] {
        assert_eq!(refusal(&[0.0, 1.0], 2, lacking.into()), (ErrorKind::InvalidOption, None));
    }
}

#[test]
fn layout_and_back_end_change_no_bit() {
    let mut random = Random(3);
    let track = Track::new(&mut random, 21);
    let times = track.random_times(&mut random, 139);
    let doubles = |values: &[f64]| qk_floats {
        value: values.as_ptr().cast(),
        stride: 8,
        lanes: 1,
        element: QK_F64,
    };
    let run = |backend: u32, layout: Layout, in_doubles: bool| {
        let buffer =
            |components, len| Buffer::with_precision(layout, in_doubles, components, 1, len);
        let keys = buffer(4, 21).filled(bytemuck::cast_slice(&track.keys).chunks(4));
        let (out, spin) = (buffer(4, 139), buffer(3, 139));
        // SAFETY: the views have the lengths that are passed.
        let status = unsafe {
            qk_resample(
                backend,
                139,
                21,
                (&out).into(),
                (&spin).into(),
                doubles(&track.times),
                (&keys).into(),
                doubles(&times),
                std::ptr::null(),
                std::ptr::null_mut(),
            )
        };
        assert!(status == QK_OK && out.guards_are_intact() && spin.guards_are_intact());
        double_bits(&[out.doubles(), spin.doubles()].concat())
    };
    for in_doubles in [false, true] {
        let expected = run(QK_SCALAR, Layout::Arrays, in_doubles);
        for layout in LAYOUTS.into_iter().filter(|layout| in_doubles || !layout.is_always_doubles())
        {
            for backend in [QK_SCALAR, QK_SIMD4, QK_SIMD8] {
                assert!(run(backend, layout, in_doubles) == expected, "{layout:?} {in_doubles}");
            }
        }
    }
}

fn assert_splines_beat_slerp(clips: &[crate::mocap::motion::Motion], share: f64) {
    let [slerp, splines @ ..] = crate::rebuild::curves()
        .map(|(name, options)| (name, crate::rebuild::errors(clips, &options).unwrap().unwrap()));
    for (name, errors) in splines {
        println!("{name}: {errors:?} against {:?}", slerp.1);
        assert!(
            errors.mean < share * slerp.1.mean && errors.median < share * slerp.1.median,
            "{name}"
        );
        assert!(errors.percentile_99 < slerp.1.percentile_99 && errors.largest <= 180.0, "{name}");
    }
}

#[test]
fn splines_rebuild_generated_clips_better_than_slerp() {
    let clips: Vec<_> = crate::mocap::generated::all().into_iter().map(|(_, clip)| clip).collect();
    assert_splines_beat_slerp(&clips, 0.8);
}

#[test]
#[ignore = "needs recorded motion in QUATKERN_SHARED"]
fn splines_rebuild_recorded_clips_better_than_slerp() {
    let clips: Vec<_> = crate::mocap::recorded_clips()
        .iter()
        .map(|path| crate::mocap::bvh::read(path).unwrap())
        .collect();
    assert_splines_beat_slerp(&clips, 1.0);
}

#[test]
fn times_keep_their_precision_beside_a_distant_key_and_as_literals() {
    let (keys, options) =
        ([0.0, 0.0, 40.0, 80.0].map(|degrees| narrow(rx(degrees))), Linear.into());
    gives(rx(20.0), 1e-6, |k, out| {
        k.resample(out, None, [-1e30, 0.0, 1.0, 2.0], keys, 0.5, &options)
    });
    gives(rx(10.0), 1e-6, |k, out| {
        k.resample(out, None, [0.0, 1.7e9, 1.7e9 + 1.0, 2e9], keys, 1.7e9 + 0.25, &options)
    });
}

#[test]
fn a_track_cannot_be_resampled_onto_itself() {
    let mut keys = [Quat::IDENTITY; 2];
    let both = quatkern::QuatsMut::from(&mut keys);
    let result =
        Kernels::fastest().resample(both, None, [0.0, 1.0], both, [0.0, 0.5], &Linear.into());
    assert_eq!(result.unwrap_err().kind(), ErrorKind::OverlappingOutput);
}

#[test]
fn an_output_over_the_key_times_does_not_panic() {
    let mut memory: Vec<_> = (0..200).map(|i| Quat::new(i as f32 - 300.0, 0.0, 0.0, 1.0)).collect();
    let whole = std::cell::Cell::from_mut(&mut memory[..]).as_slice_of_cells();
    let [x, y, z, w]: [quatkern::FloatsMut; 4] = [
        quatkern::field_mut!(whole, Quat, x),
        quatkern::field_mut!(whole, Quat, y),
        quatkern::field_mut!(whole, Quat, z),
        quatkern::field_mut!(whole, Quat, w),
    ];
    let out = quatkern::QuatsMut::from_components([x, y, z, w]).unwrap();
    let options = ResampleOptions::from(Linear).with_ends(Ends::Loop);
    let keys = [Quat::IDENTITY; 200];
    assert_eq!(Kernels::fastest().resample(out, None, x, keys, [1e3; 200], &options), Ok(()));
}
