//! Transitions, on their own and in a frame.

use crate::fixtures::*;
use crate::motion_data::{bvh, recorded_clips};
use crate::support::{allocations, worst};
use quatkern::ik::{Limb, TwoBoneGoals};
use quatkern::{QuatsMut, SoaGrid, View};

/// Poses with their angular, linear and scale rates.
#[derive(Clone)]
struct Moving {
    joints: usize,
    poses: Vec<Transform>,
    rates: [Vec<Vec3>; 3],
}

impl Moving {
    fn random(random: &mut Random, rows: usize, joints: usize) -> Self {
        let mut rate = |_| narrow_vector(random.direction() * random.uniform(0.0, 3.0));
        let rates = [(); 3].map(|()| (0..rows * joints).map(&mut rate).collect());
        Self { joints, poses: random_transforms(random, rows * joints), rates }
    }

    fn sampled(kernels: Kernels, clip: &Clip, time: f64) -> Self {
        let (poses, rates) = sample_with_rates(kernels, clip, time, true);
        Self { joints: poses.len(), poses, rates }
    }

    fn view(&self) -> MovingPoses<'_> {
        let mut moving = MovingPoses::new(Poses::new(&self.poses, self.joints).unwrap());
        [moving.angular, moving.linear, moving.scale] =
            self.rates.each_ref().map(|rates| Grid::new(rates, self.joints).ok());
        moving
    }

    fn through(mut self, kernels: Kernels, states: &[f32], duration: f64, elapsed: f64) -> Self {
        let (joints, mut velocities) = (self.joints, Velocities::default());
        [velocities.angular, velocities.linear, velocities.scale] =
            self.rates.each_mut().map(|rates| GridMut::new(rates, joints).ok());
        let poses = PosesMut::new(&mut self.poses, joints).unwrap();
        let transitions = at(states, joints, &duration, &elapsed);
        kernels.apply_transitions(poses, Some(&velocities), &transitions).unwrap();
        self
    }

    fn exact(&self, index: usize) -> (Exact, [DVec3; 3]) {
        (self.poses[index].into(), self.rates.each_ref().map(|rates| wide_vector(rates[index])))
    }

    #[track_caller]
    fn assert_is(&self, truth: impl Fn(usize) -> (Exact, [DVec3; 3]), bounds: [f64; 2]) {
        for index in 0..self.poses.len() {
            let (pose, rates) = truth(index);
            assert_close(self.poses[index], pose, bounds[0]);
            for (got, wanted) in self.exact(index).1.into_iter().zip(rates) {
                assert_within(got.distance(wanted), bounds[1], (index, got, wanted));
            }
        }
    }
}

fn at<'a>(
    states: &'a [f32],
    joints: usize,
    duration: &'a f64,
    elapsed: &'a f64,
) -> Transitions<'a> {
    let states = Grid::new(states, transition_size(joints)).unwrap();
    Transitions::new(states, View::one(duration), View::one(elapsed))
}

/// In memory full of NaNs, which would show if anything were read that was not written.
fn started(kernels: Kernels, from: &MovingPoses<'_>, to: &MovingPoses<'_>) -> Vec<f32> {
    let size = transition_size(from.poses.rotations.columns().unwrap());
    let mut states = vec![f32::NAN; size * from.poses.rotations.rows().unwrap()];
    kernels.start_transitions(GridMut::new(&mut states, size).unwrap(), from, to, None).unwrap();
    states
}

fn spin_between(a: DQuat, b: DQuat, seconds: f64) -> DVec3 {
    2.0 * log(positive(b * a.conjugate())) / seconds
}

/// A joint's pose after `seconds` at constant rates.
fn carried_on((pose, [angular, linear, scale]): (Exact, [DVec3; 3]), seconds: f64) -> Exact {
    Exact {
        rotation: exp(angular * seconds / 2.0) * pose.rotation,
        translation: pose.translation + linear * seconds,
        scale: pose.scale + scale * seconds,
    }
}

/// Every rate is a central difference, so no Jacobian is shared with the library.
fn truth(
    [old, new, now]: [(Exact, [DVec3; 3]); 3],
    duration: f64,
    elapsed: f64,
) -> (Exact, [DVec3; 3]) {
    const STEP: f64 = 1e-7;
    let offsets = |time: f64| {
        let (old, new) = (carried_on(old, time), carried_on(new, time));
        let turn = spin_between(new.rotation, old.rotation, 1.0);
        [turn, old.translation - new.translation, old.scale - new.scale]
    };
    let output = |time: f64| {
        let u = (elapsed + time) / duration;
        let [turn, shift, growth] = [0, 1, 2].map(|c| {
            let slope = (offsets(STEP)[c] - offsets(-STEP)[c]) / (2.0 * STEP) * duration;
            offsets(0.0)[c] * (2.0 * u.powi(3) - 3.0 * u * u + 1.0)
                + slope * (u.powi(3) - 2.0 * u * u + u)
        });
        carried_on((carried_on(now, time), [turn, shift, growth]), 1.0)
    };
    let (a, b) = (output(-STEP), output(STEP));
    let changes = [
        spin_between(a.rotation, b.rotation, 1.0),
        b.translation - a.translation,
        b.scale - a.scale,
    ];
    (output(0.0), changes.map(|change| change / (2.0 * STEP)))
}

#[test]
fn poses_and_velocities_match_the_reference() {
    let mut random = Random(1);
    for (rows, joints) in [(1, 1), (3, 31), (2, 64), (2, 150)] {
        let [old, new, now] = [(); 3].map(|()| Moving::random(&mut random, rows, joints));
        for elapsed in [0.0, 0.03, 0.125, 0.2499] {
            let wanted: Vec<_> = (0..rows * joints)
                .map(|i| truth([&old, &new, &now].map(|m| m.exact(i)), 0.25, elapsed))
                .collect();
            let results = every_backend().map(|kernels| {
                let states = started(kernels, &old.view(), &new.view());
                let result = now.clone().through(kernels, &states, 0.25, elapsed);
                result.assert_is(|i| wanted[i], [3e-6, 3e-5]);
                (bits(&result.poses), bits(&result.rates.concat()))
            });
            assert!(results[2..].iter().all(|result| *result == results[1]));
        }
    }
}

#[test]
fn the_worked_example_keeps_its_velocity() {
    let one = |rotation, spin: Vec3| Moving {
        joints: 1,
        poses: vec![Transform::new(narrow(rotation), Vec3::ZERO)],
        rates: [vec![spin], vec![Vec3::ZERO], vec![Vec3::ZERO]],
    };
    let (old, spin) = (one(rx(90.0), Vec3::new(0.0, 2.0, 0.0)), Vec3::new(1.0, 0.0, 0.0));
    let new = |time: f64| one(DQuat::from_rotation_x(time) * rz(30.0), spin);
    for kernels in every_backend() {
        let states = started(kernels, &old.view(), &new(0.0).view());
        new(0.0).through(kernels, &states, 0.25, 0.0).assert_is(|_| old.exact(0), [1e-6, 3e-6]);
        let halfway = new(0.125).through(kernels, &states, 0.25, 0.125).poses[0].rotation;
        let wanted = DQuat::from_xyzw(0.426540, 0.007996, 0.108869, 0.897857);
        assert_within(angle(wide(halfway), wanted), 3e-6, halfway);
    }
}

#[test]
fn motion_is_continuous_at_a_switch_an_interruption_and_the_end() {
    let mut random = Random(2);
    let [first, second, later, third] = [(); 4].map(|()| Moving::random(&mut random, 2, 31));
    for kernels in every_backend() {
        let states = started(kernels, &first.view(), &second.view());
        second
            .clone()
            .through(kernels, &states, 0.3, 0.0)
            .assert_is(|i| first.exact(i), [2e-6, 2e-5]);
        let shown = later.clone().through(kernels, &states, 0.3, 0.11);
        let states = started(kernels, &shown.view(), &third.view());
        third
            .clone()
            .through(kernels, &states, 0.2, 0.0)
            .assert_is(|i| shown.exact(i), [2e-6, 5e-5]);
        let ending = later.clone().through(kernels, &states, 0.2, 0.2 - 1e-8);
        ending.assert_is(|i| later.exact(i), [3e-7, 1e-5]);
    }
}

/// The motions are in the same pose, so all of the offset is overshoot.
#[test]
fn a_great_difference_in_velocity_is_kept_and_overshoots_only_so_far() {
    let (mut random, joints) = (Random(11), 70);
    let mut new = Moving::random(&mut random, 1, joints);
    new.rates.iter_mut().for_each(|rates| rates.fill(Vec3::ZERO));
    new.poses[0].translation.z = 50.0;
    new.poses[66].translation = Vec3::new(0.0, 0.45, 0.0);
    let mut old = new.clone();
    for (joint, rate) in old.rates.iter_mut().flat_map(|rates| rates.iter_mut().enumerate()) {
        *rate = narrow_vector(random.direction() * 0.5 * 1.1f64.powi(joint as i32));
    }
    let limits = [30f64.to_radians(), 0.45, 0.5];
    // Each rate fades along the cubic, in the time that brings its peak to the limit if need be.
    let truth = |joint: usize, duration: f64, elapsed: f64| {
        let offsets = |time: f64| {
            [0, 1, 2].map(|c| {
                let rate = old.exact(joint).1[c];
                let fading = duration.min(limits[c] / (rate.length() * 4.0 / 27.0));
                rate * time * (1.0 - time / fading).max(0.0).powi(2)
            })
        };
        let [before, now, after] = [-1e-8, 0.0, 1e-8].map(|step| offsets(elapsed + step));
        let pose = carried_on((new.exact(joint).0, now), 1.0);
        (pose, [0, 1, 2].map(|c| (after[c] - before[c]) / 2e-8))
    };
    let results = every_backend().map(|kernels| {
        let (states, mut all) = (started(kernels, &old.view(), &new.view()), Vec::new());
        for duration in [0.25, 2.0] {
            let mut widest = [0.0; 3];
            for elapsed in (0..40).map(|step| duration * (f64::from(step) / 40.0).powi(3)) {
                let result = new.clone().through(kernels, &states, duration, elapsed);
                for joint in 0..joints {
                    let ((got, rates), base) = (result.exact(joint), new.exact(joint).0);
                    let (wanted, wanted_rates) = truth(joint, duration, elapsed);
                    assert_close(result.poses[joint], wanted, 3e-6);
                    for c in 0..3 {
                        let speed = old.exact(joint).1[c].length().max(1.0);
                        assert_within(rates[c].distance(wanted_rates[c]) / speed, 3e-6, (joint, c));
                    }
                    let offsets = [
                        angle(got.rotation, base.rotation),
                        got.translation.distance(base.translation),
                        got.scale.distance(base.scale),
                    ];
                    widest = [0, 1, 2].map(|c| offsets[c].max(widest[c]));
                }
                all.push(bits(&result.poses));
            }
            (0..3).for_each(|c| assert_within((widest[c] - limits[c]).abs(), 1e-3, widest));
        }
        all
    });
    assert!(results[2..].iter().all(|result| *result == results[1]));
}

#[test]
fn nearby_poses_stand_in_for_velocities() {
    let mut random = Random(3);
    let [old, new] = [(); 2].map(|()| Moving::random(&mut random, 2, 70));
    let intervals = [-0.02f32, 0.05];
    let nearby = |motion: &Moving| -> Vec<_> {
        (0..140).map(|i| carried_on(motion.exact(i), intervals[i / 70].into()).narrow()).collect()
    };
    let others = [nearby(&old), nearby(&new)];
    let [from, to] = [(&old, &others[0]), (&new, &others[1])].map(|(motion, nearby)| {
        MovingPoses::new(motion.view().poses)
            .with_nearby(Poses::new(nearby, 70).unwrap(), &intervals)
    });
    for kernels in every_backend() {
        let states = started(kernels, &from, &to);
        new.clone().through(kernels, &states, 0.3, 0.0).assert_is(|i| old.exact(i), [2e-6, 1e-4]);
        let still = |moving: &MovingPoses<'_>| started(kernels, moving, &to);
        let instant = from.with_nearby(from.nearby.unwrap(), &0.0f32);
        let [a, b] = [still(&instant), still(&MovingPoses::new(from.poses))];
        assert!(a.iter().zip(b).all(|(a, b)| *a == b || b.is_nan()));
    }
}

#[test]
fn only_the_chosen_characters_start_and_channels_at_rest_keep_their_bits() {
    let (mut random, kernels, joints) = (Random(4), Kernels::fastest(), 150);
    let (new, size) = (Moving::random(&mut random, 2, joints), transition_size(joints));
    let mut old = new.clone();
    old.poses[140].translation.x += 1.0;
    old.poses[joints + 3].scale.y *= -1.0;
    let mut states = vec![f32::NAN; 4 * size];
    let grid = GridMut::new(&mut states, size).unwrap();
    kernels.start_transitions(grid, &old.view(), &new.view(), Some((&[3u8, 1]).into())).unwrap();
    assert!(states[..size].iter().chain(&states[2 * size..3 * size]).all(|x| x.is_nan()));
    let both = [&states[3 * size..], &states[size..2 * size]].concat();
    let result = new.clone().through(kernels, &both, 1.0, 0.0);
    result.assert_is(|i| old.exact(i), [1e-6, 1e-5]);
    let mut pairs = result.poses.iter().zip(&new.poses).enumerate();
    assert!(pairs.all(|(i, (a, b))| i == 140 || a.translation == b.translation));
}

#[test]
fn singular_input_has_its_documented_answer() {
    let mut random = Random(5);
    let [mut old, new] = [(); 2].map(|()| Moving::random(&mut random, 1, 9));
    for (joint, turn) in [rx(180.0), -DQuat::IDENTITY, DQuat::IDENTITY].into_iter().enumerate() {
        old.poses[joint].rotation = narrow(turn * wide(new.poses[joint].rotation));
    }
    for kernels in every_backend() {
        let states = started(kernels, &old.view(), &new.view());
        let after = |duration, elapsed| new.clone().through(kernels, &states, duration, elapsed);
        after(0.2, 0.0).assert_is(|i| old.exact(i), [2e-6, 2e-5]);
        for (duration, elapsed) in
            [(0.0, 0.0), (0.0, -1.0), (-1.0, -2.0), (1e-40, 0.0), (0.2, 0.2), (0.2, f64::INFINITY)]
        {
            assert_eq!(bits(&after(duration, elapsed).poses), bits(&new.poses));
        }
        assert_eq!(bits(&after(0.2, -5.0).poses), bits(&after(0.2, 0.0).poses));
        for pose in after(1e30, 5e29).poses {
            assert_within((wide(pose.rotation).length() - 1.0).abs(), 1e-6, pose);
        }
        let zeros = vec![0.0; states.len()];
        new.clone().through(kernels, &zeros, 1.0, 0.5).assert_is(|i| new.exact(i), [2e-7, 0.0]);

        let mut spoilt = old.clone();
        spoilt.poses[4].rotation.x = f32::NAN;
        let states = started(kernels, &spoilt.view(), &new.view());
        let result = new.clone().through(kernels, &states, 0.2, 0.1);
        assert!((0..9).all(|joint| result.poses[joint].rotation.w.is_nan() == (joint == 4)));
    }
}

#[test]
fn faults_are_named_before_anything_is_written() {
    let (kernels, size) = (Kernels::fastest(), transition_size(9));
    let motion = Moving::random(&mut Random(6), 2, 9);
    let (view, mut states, mut doubles) =
        (motion.view(), vec![7.0f32; 2 * size], vec![0.0f64; 2 * size]);
    let grid = GridMut::new(&mut states, size).unwrap();
    let start = |grid, from, characters| kernels.start_transitions(grid, from, &view, characters);
    assert_fails(start(grid, &view, Some((&[0u8, 2]).into())), ErrorKind::IndexOutOfRange, Some(1));
    assert_fails(start(grid, &view, Some((&[0u8]).into())), ErrorKind::LengthMismatch, None);
    let narrower = grid.slice_columns(0, size - 8).unwrap();
    assert_fails(start(narrower, &view, None), ErrorKind::JointCountMismatch, None);
    let doubles = GridMut::new(&mut doubles, size).unwrap();
    assert_fails(start(doubles, &view, None), ErrorKind::LayoutMismatch, None);
    let both = view.with_nearby(view.poses, &1.0f32);
    assert_fails(start(grid, &both, None), ErrorKind::InvalidOption, None);
    assert!(states.iter().all(|&x| x == 7.0));

    let (skeleton, mut poses) = (random_skeleton(&mut Random(6), 9), motion.poses.clone());
    for (durations, elapsed) in [([1.0, f32::INFINITY], [0.0f32; 2]), ([1.0; 2], [0.0, f32::NAN])] {
        let transitions = Transitions::new(Grid::new(&states, size).unwrap(), &durations, &elapsed);
        let (mut out, poses) = (Outputs::default(), PosesMut::new(&mut poses, 9).unwrap());
        let result = kernels.apply_transitions(poses, None, &transitions);
        assert_fails(result, ErrorKind::NonFiniteTime, Some(1));
        out.local = Some(poses);
        let options = AnimateOptions::default().with_transitions(transitions);
        let result = kernels.animate(&out, &skeleton, &[], &options, &mut scratch(9, 0));
        assert_fails(result, ErrorKind::NonFiniteTime, Some(1));
    }
    assert_eq!(bits(&poses), bits(&motion.poses));
}

#[test]
fn blocks_give_the_bits_of_structs_and_nothing_is_allocated() {
    let (mut random, kernels) = (Random(7), Kernels::fastest());
    let [old, new] = [(); 2].map(|()| Moving::random(&mut random, 3, 31));
    let skeleton = random_skeleton(&mut random, 31);
    let copy = |to: PosesMut<'_>, from: Poses<'_>| {
        kernels.blend(to, &skeleton, &[Layer::new(from)], &Default::default(), &mut scratch(31, 1))
    };
    let mut buffer = PoseBuffer::new(3, 31).unwrap();
    copy(buffer.poses_mut(), new.view().poses).unwrap();
    let mut states = SoaGrid::<f32>::new(3, transition_size(31)).unwrap();
    let (from, mut to) = (old.view(), new.view());
    let blocks = buffer.poses_mut();
    to.poses = blocks.into();
    let allocated = allocations::during(|| {
        kernels.start_transitions(states.grid_mut(), &from, &to, None).unwrap();
        let transitions = Transitions::new(states.grid(), &0.25f32, &0.125f32);
        kernels.apply_transitions(blocks, None, &transitions).unwrap();
    });
    let wanted = new.clone().through(kernels, &started(kernels, &from, &new.view()), 0.25, 0.125);
    let got = poses_from(3, 31, |out| copy(out, buffer.poses()));
    assert_eq!((allocated, bits(&got)), (0, bits(&wanted.poses)));
}

/// With the real part first, rotations go through tiles, and so do the other channels.
#[test]
fn another_order_gives_the_same_bits() {
    let mut random = Random(10);
    let [old, new] = [(); 2].map(|()| Moving::random(&mut random, 2, 75));
    for kernels in every_backend() {
        let (states, mut poses) = (started(kernels, &old.view(), &new.view()), new.poses.clone());
        let mut rotations: Vec<_> = poses.iter().map(|pose| pose.rotation.to_array()).collect();
        rotations.iter_mut().for_each(|rotation| rotation.rotate_right(1));
        let mut all = TransformsMut::from(&mut poses);
        all.rotations = QuatsMut::from(&mut rotations).wxyz();
        let all = PosesMut::new(all, 75).unwrap();
        kernels.apply_transitions(all, None, &at(&states, 75, &0.3, &0.1)).unwrap();
        for (pose, [w, x, y, z]) in poses.iter_mut().zip(rotations) {
            pose.rotation = Quat::new(x, y, z, w);
        }
        assert_eq!(poses, new.clone().through(kernels, &states, 0.3, 0.1).poses);
    }
}

/// The old poses have scales that the clip lacks, so matrices cannot take its scales for 1.
#[test]
fn a_frame_equals_the_calls_in_turn() {
    let (mut random, rows, joints) = (Random(8), 11, 31);
    let parents: Vec<_> =
        (0..joints).map(|joint: usize| joint.checked_sub(1 + joint / 9)).collect();
    let skeleton = Skeleton::new(&parents, &random_transforms(&mut random, joints)).unwrap();
    let mut frames = random_frames(&mut random, 4, joints, 0.4);
    frames.iter_mut().for_each(|key| key.scale = Vec3::ONE);
    let clips = [clip_of(&frames, joints, 3.0, &Default::default())];
    let mut old = Moving::random(&mut random, rows, joints);
    old.poses[..3 * joints].iter_mut().for_each(|pose| pose.scale = Vec3::ONE);
    old.rates[2][..3 * joints].fill(Vec3::ZERO);
    let elapsed: Vec<_> = (0..rows).map(|row| (row % 4) as f32 * 0.1).collect();
    let (roots, target) = (random_transforms(&mut random, rows), Vec3::new(0.1, 0.2, 0.3));
    let counts: Vec<_> = (0..rows).map(|row| [31u8, 0, 5, 17][row % 4]).collect();
    let layers = [Layer::new(Playback::new(&clips, 0, &elapsed))];
    let limbs = [Limb::new([1, 2, 3], TwoBoneGoals::new(&target))];
    for kernels in every_backend() {
        let memory = &mut scratch(joints, 1);
        let mut local = poses_from(rows, joints, |out| {
            kernels.blend(out, &skeleton, &layers, &Default::default(), memory)
        });
        let local = PosesMut::new(&mut local, joints).unwrap();
        let states = started(kernels, &old.view(), &MovingPoses::new(local));
        let grid = Grid::new(&states, transition_size(joints)).unwrap();
        let transitions = Transitions::new(grid, &0.25f32, &elapsed);
        kernels.apply_transitions(local, None, &transitions).unwrap();
        let mut matrices = |layers: &[Layer<'_>], options: &AnimateOptions<'_>| {
            let mut matrices = vec![Mat4::ZERO; rows * joints];
            let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, joints).unwrap());
            let crowd = Crowd::new(&out, &skeleton, layers, options).unwrap();
            for (first, count) in [(2, rows - 2), (1, 1), (0, 1)] {
                kernels.animate_range(&crowd, first, count, memory).unwrap();
            }
            matrices
        };
        let plain = AnimateOptions::default().with_roots(&roots);
        for options in [plain, plain.with_limbs(&limbs), plain.with_joint_counts(&counts)] {
            let wanted = matrices(&[Layer::new(Poses::from(local))], &options);
            assert_eq!(matrices(&layers, &options.with_transitions(transitions)), wanted);
        }
    }
}

#[test]
fn translations_in_doubles_keep_their_precision() {
    let (kernels, far) = (Kernels::fastest(), 5e6f64);
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let [old, before, new] = [0.013, 0.012, 0.001].map(|x| [[far + x, 0.0, 0.0]]);
    let poses = |places| Poses::new(Transforms::new(&Quat::IDENTITY, places), 1).unwrap();
    let from = MovingPoses::new(poses(&old)).with_nearby(poses(&before), &-0.01f32);
    let (mut states, size) = (vec![0.0f32; transition_size(1)], transition_size(1));
    let grid = GridMut::new(&mut states, size).unwrap();
    kernels.start_transitions(grid, &from, &MovingPoses::new(poses(&new)), None).unwrap();
    let transitions = at(&states, 1, &0.4, &0.2);
    let (mut rotations, mut alone, mut framed) = ([Quat::IDENTITY], new, [[0.0; 3]]);
    let in_place = TransformsMut::new(&mut rotations, &mut alone).into();
    kernels.apply_transitions(in_place, None, &transitions).unwrap();
    let mut out = Outputs::default();
    out.model = Some(TransformsMut::new(&mut rotations, &mut framed).into());
    let options = AnimateOptions::default().with_transitions(transitions);
    let layers = [Layer::new(poses(&new))];
    kernels.animate(&out, &skeleton, &layers, &options, &mut scratch(1, 1)).unwrap();
    for got in [alone, framed] {
        assert_within((got[0][0] - far - (0.001 + 0.012 / 2.0 + 0.1 * 0.4 / 8.0)).abs(), 1e-8, got);
    }
}

/// Velocities are also measured from the poses alone, over a step on each side of the switch.
#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn switching_recorded_clips_keeps_the_angular_velocity() {
    const STEP: f64 = 2e-5;
    const FRAME: f64 = 1.0 / 60.0;
    let (kernels, mut random) = (Kernels::fastest(), Random(9));
    let motions: Vec<_> =
        recorded_clips().into_iter().map(|path| bvh::read(path).unwrap()).collect();
    for joints in [22, 31] {
        let clips: Vec<_> = (motions.iter().filter(|motion| motion.joint_count() == joints))
            .map(|motion| {
                (crate::rig::clip(motion, &Default::default()).unwrap(), motion.frame_time)
            })
            .collect();
        // For each step: no switch, a cut, and a transition.
        let mut jumps = [[0.0; 3]; 2];
        // In the velocities that the calls give: a cut, and a transition.
        let mut given = [0.0; 2];
        for _ in 0..2000 {
            // Between two keys, where a linear clip has one velocity, and after any T-pose.
            let [old, new] = [(); 2].map(|()| {
                let (clip, spacing) = &clips[random.below(clips.len())];
                let key = (random.uniform(0.1, clip.duration() - 0.1) / spacing).floor();
                let time = (key + random.uniform(0.1, 0.9)) * spacing;
                move |later: f64| Moving::sampled(kernels, clip, time + later)
            });
            let states = started(kernels, &old(0.0).view(), &new(0.0).view());
            let (shown, afters) =
                (old(0.0), [new(0.0), new(0.0).through(kernels, &states, 0.25, 0.0)]);
            for (most, after) in given.iter_mut().zip(afters) {
                let jump = |joint: usize| shown.exact(joint).1[0].distance(after.exact(joint).1[0]);
                *most = worst((0..joints).map(jump).chain([*most]));
            }
            for (jumps, step) in jumps.iter_mut().zip([STEP, FRAME]) {
                let (before, now) = (old(-step), old(0.0));
                let afters =
                    [old(step), new(step), new(step).through(kernels, &states, 0.25, step)];
                for (most, after) in jumps.iter_mut().zip(afters) {
                    let jump = |joint: usize| {
                        let [a, b, c] = [&before, &now, &after].map(|m| m.exact(joint).0.rotation);
                        spin_between(a, b, step).distance(spin_between(b, c, step))
                    };
                    *most = worst((0..joints).map(jump).chain([*most]));
                }
            }
        }
        for (over, [none, cut, transition]) in ["20 µs", "a frame at 60 Hz"].iter().zip(jumps) {
            println!(
                "{joints} joints, worst jump in rad/s over {over}: no switch {none:.2}, \
                 cut {cut:.2}, transition {transition:.2}"
            );
        }
        let [cut, transition] = given;
        println!("{joints} joints, at the instant: cut {cut:.2}, transition {transition:.5}");
        assert_within(transition, 1e-5 * cut, "the jump at the instant");
        // Over a step there is the rounding of the poses, and the offset's own acceleration.
        assert_within(jumps[0][2], 0.1 + STEP * cut * cut, "the jump over a short step");
        assert!(jumps[1][2] < jumps[1][1]);
    }
}

/// A joint's throw is how much further from the new motion it gets than it was at the switch.
#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn switching_out_of_a_recorded_leap_throws_no_joint() {
    const SWITCHES: usize = 1000;
    let (kernels, mut random) = (Kernels::fastest(), Random(12));
    let [leap, walk] = ["05_08_leap_turn.bvh", "02_01_walk.bvh"].map(|name| {
        let path = recorded_clips().into_iter().find(|path| path.ends_with(name)).unwrap();
        crate::rig::clip(&bvh::read(path).unwrap(), &Default::default()).unwrap()
    });
    let throws = [(); SWITCHES].map(|()| {
        let [old, new] = [&leap, &walk]
            .map(|clip| Moving::sampled(kernels, clip, random.uniform(0.1, clip.duration())));
        let states = started(kernels, &old.view(), &new.view());
        worst((1..15).flat_map(|frame| {
            let shown = new.clone().through(kernels, &states, 0.25, f64::from(frame) / 60.0);
            let away = |from: &Moving, joint| {
                angle(from.exact(joint).0.rotation, new.exact(joint).0.rotation).to_degrees()
            };
            (0..new.joints).map(|joint| away(&shown, joint) - away(&old, joint)).collect::<Vec<_>>()
        }))
    });
    let far = throws.iter().filter(|&&throw| throw > 90.0).count();
    println!(
        "{far} of {SWITCHES} switches throw a joint over 90°; the worst {:.1}°",
        worst(throws)
    );
    assert_within(worst(throws), 30.001, "the worst throw");
}
