//! `integrate_track` against a plain loop in `f64`, and against closed forms.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{allocations, assert_within, bits, every_backend, long_run, worst};
use glam::{DQuat, DVec3};
use quatkern::ffi::*;
use quatkern::{ErrorKind, FloatsMut, Frame, GridMut, Kernels, Quat, QuatsMut, Vec3s};

fn stepped(start: DQuat, steps: impl Iterator<Item = DVec3>, frame: Frame) -> Vec<DQuat> {
    let turn = |q: &mut DQuat, step: DVec3| {
        *q = if frame == Frame::Body { *q * exp(step / 2.0) } else { exp(step / 2.0) * *q };
        Some(*q)
    };
    steps.scan(start.normalize(), turn).collect()
}

#[test]
fn an_hour_at_a_kilohertz_is_right_at_any_rate() {
    let (mut random, minutes, steps) = (Random(1), long_run(60), 60_000);
    let mut out = vec![[0.0f64; 4]; steps];
    let rates = [2e-5, 7.292e-5, 35.0, 2500.0, 1e5];
    for (kernels, rate) in every_backend().into_iter().zip(rates) {
        let (start, velocity) = (random.rotation(), random.direction() * rate);
        let mut reached = start.to_array();
        for _ in 0..minutes {
            kernels
                .integrate_track(
                    &mut out,
                    [reached],
                    [velocity.to_array()].repeat(steps).as_slice(),
                    0.001f64,
                    Frame::Body,
                )
                .unwrap();
            reached = out[steps - 1];
        }
        let truth = start * exp(velocity * (30.0 * minutes as f64));
        assert_within(angle(DQuat::from_array(reached), truth), 1e-6, rate);
    }
}

#[test]
fn steps_of_any_size_match_a_plain_loop() {
    let mut random = Random(2);
    for (frame, fastest) in [(Frame::Body, 100.0), (Frame::World, 100.0), (Frame::World, 1e5)] {
        let mut draw = |_| random.direction() * random.magnitude(1e-9, fastest);
        let velocities: Vec<_> = (0..3001).map(&mut draw).map(|v| v.to_array()).collect();
        let durations: Vec<_> = velocities.iter().map(|_| random.uniform(-0.001, 0.01)).collect();
        let start = random.rotation() * 3.0;
        let steps = velocities.iter().zip(&durations).map(|(&v, &time)| DVec3::from(v) * time);
        let truth = stepped(start, steps, frame);
        for kernels in every_backend() {
            let mut out = vec![[0.0f64; 4]; truth.len()];
            kernels
                .integrate_track(&mut out, [start.to_array()], &velocities, &durations, frame)
                .unwrap();
            // Comparing components checks the signs and the length too.
            let errors = out.iter().zip(&truth).map(|(&q, &t)| (DQuat::from_array(q) - t).length());
            assert_within(worst(errors), 1e-11, (frame, fastest, kernels));
        }
    }
}

#[test]
fn layout_and_length_change_no_bit() {
    let mut random = Random(3);
    let numbers: Vec<f32> = (0..450).map(|_| (random.normal() * 0.4) as f32).collect();
    let run = |backend: u32, layout: Layout, count: usize| {
        let filled = |components, len| {
            Buffer::new(layout, components, len).filled(numbers.chunks(components))
        };
        let [out, start, velocities, durations] =
            [Buffer::new(layout, 4, count), filled(4, 1), filled(3, count), filled(1, count)];
        let allocated = allocations::during(|| {
            // SAFETY: the buffers have the lengths that are passed.
            let status = unsafe {
                qk_integrate_track(
                    backend,
                    count,
                    (&out).into(),
                    (&start).into(),
                    (&velocities).into(),
                    (&durations).into(),
                    QK_FRAME_BODY,
                )
            };
            assert_eq!(status, QK_OK);
        });
        assert!(allocated == 0 && out.guards_are_intact());
        bits(&out.values())
    };
    for backend in crate::support::DISTINCT_BACKENDS {
        let whole = run(crate::support::with_same_bits(backend), Layout::Arrays, 150);
        for (layout, count) in
            LAYOUTS.into_iter().flat_map(|l| [0, 1, 15, 17, 64, 65, 150].map(|n| (l, n)))
        {
            assert_eq!(
                run(backend, layout, count),
                whole[..4 * count],
                "{backend} {layout:?} {count}"
            );
        }
    }
}

#[test]
fn lost_readings_are_interpolated_and_held_at_the_ends() {
    // Both lists are linear in the index, so interpolation gives back what was lost.
    let velocity = |i: usize| DVec3::new(0.5, -1.0, 2.0) + DVec3::new(0.02, 0.01, -0.03) * i as f64;
    let duration = |i: usize| 0.01 + 1e-5 * i as f64;
    for lost in [0..1, 0..70, 15..17, 63..64, 64..65, 40..200, 250..300, 299..300, 1..300] {
        let held = |i: usize| match lost.contains(&i) {
            true if lost.start == 0 => lost.end,
            true if lost.end == 300 => lost.start - 1,
            _ => i,
        };
        let steps = (0..300).map(|i| velocity(held(i)) * duration(held(i)));
        let truth = stepped(DQuat::IDENTITY, steps, Frame::Body);
        for (kernels, spoiler) in
            every_backend().into_iter().zip([f64::NAN, f64::INFINITY].into_iter().cycle())
        {
            // Each result overwrites its own reading, so a filler cannot look back.
            let mut log: Vec<[f64; 4]> =
                (0..300).map(|i| velocity(i).extend(duration(i)).to_array()).collect();
            log[lost.clone()].iter_mut().for_each(|r| (r[1], r[3]) = (spoiler, spoiler));
            let numbers = FloatsMut::from(log.as_flattened_mut());
            let rows = GridMut::new(numbers, 4).unwrap().transposed().unwrap();
            let [x, y, z, durations] = [0, 1, 2, 3].map(|c| rows.row(c).unwrap());
            let out = QuatsMut::from_components([x, y, z, durations]).unwrap();
            let velocities = Vec3s::from_components([x, y, z]).unwrap();
            kernels
                .integrate_track(out, Quat::IDENTITY, velocities, durations, Frame::Body)
                .unwrap();
            let errors = log.iter().zip(&truth).map(|(&q, &t)| (DQuat::from_array(q) - t).length());
            assert_within(worst(errors), 1e-12, (&lost, kernels));
        }
    }
}

#[test]
fn a_log_with_no_valid_reading_is_an_error() {
    let mut out = [Quat::IDENTITY; 3];
    for (rate, duration) in [(f32::NAN, 0.01), (1.0, f32::NAN)] {
        let spin = [[rate, 0.0, 0.0]; 3];
        let result = Kernels::fastest().integrate_track(
            &mut out,
            Quat::IDENTITY,
            spin,
            duration,
            Frame::Body,
        );
        assert_eq!((result.unwrap_err().kind(), out), (ErrorKind::NonFinite, [Quat::IDENTITY; 3]));
    }
}

#[test]
fn the_start_is_one_rotation_of_any_length_and_may_be_in_the_output() {
    let (kernels, mut out) = (Kernels::fastest(), [Quat::IDENTITY; 70]);
    let spin = [[0.0f32, 0.0, 1.0]; 70];
    for w in [0.0, 1e-200, 1e200] {
        kernels
            .integrate_track(&mut out, [[0.0, 0.0, 0.0, w]], spin, 0.01f64, Frame::Body)
            .unwrap();
        assert_within(angle(wide(out[69]), DQuat::from_rotation_z(0.7)), 2e-7, w);
    }
    let both = QuatsMut::from(&mut out);
    kernels.integrate_track(both, both.slice(69, 1).unwrap(), spin, 0.01f64, Frame::Body).unwrap();
    assert_within(angle(wide(out[69]), DQuat::from_rotation_z(1.4)), 3e-7, "again");
    for (starts, steps) in [(70, 70), (0, 70), (1, 69)] {
        let starts = vec![Quat::IDENTITY; starts];
        let result = kernels.integrate_track(&mut out, &starts, &spin[..steps], 0.01, Frame::Body);
        assert_eq!(result.unwrap_err().kind(), ErrorKind::LengthMismatch);
    }
}

#[test]
fn stepping_integrate_stalls_where_its_docs_say() {
    let start = [narrow(Random(4).rotation())];
    let mut q = start;
    let both = QuatsMut::from(&mut q);
    for _ in 0..10_000 {
        Kernels::reproducible()
            .integrate(both, both, [[0.0, 0.0, 2e-5]], 0.001, Frame::Body)
            .unwrap();
    }
    assert_within(angle(wide(q[0]), wide(start[0])), 2e-5, "a tenth of the true turn");
}
