//! Root motion on rigs like real ones: under parents, mirrored, scaled, and with any axes.

use crate::fixtures::*;
use crate::root_motion::increment;
use crate::support::{property_config, worst};
use Interpolation::Linear;
use proptest::prelude::*;

const UP_Y: RootMotion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));

fn ground(ends: Ends) -> ClipOptions<'static> {
    let mut options = ClipOptions::from(ends);
    options.root_motion = UP_Y;
    options
}

/// One joint for 2 seconds, from its transform at each share of that.
fn lone(options: &ClipOptions<'_>, root: impl Fn(f64) -> Exact) -> Clip {
    let frames: Vec<_> = (0..=60).map(|frame| root(f64::from(frame) / 60.0).narrow()).collect();
    clip_of(&frames, 1, 30.0, options)
}

fn turning(options: &ClipOptions<'_>, root: impl Fn(f64) -> DQuat) -> Clip {
    lone(options, |t| Exact::rigid(root(t), DVec3::new(0.0, 1.0, 3.0 * t)))
}

/// The turn about y from each frame to the next, in degrees.
fn turns(clip: &Clip, frames: u32) -> Vec<f64> {
    let turn = |frame: u32| {
        let [from, to] = [frame, frame + 1].map(|frame| f64::from(frame) / 30.0);
        2.0 * log(wide(increment(Kernels::fastest(), clip, from, to).rotation)).y.to_degrees()
    };
    (0..frames).map(turn).collect()
}

fn range_of_sums(steps: &[f64]) -> f64 {
    let sums = (0..=steps.len()).map(|count| steps[..count].iter().sum::<f64>());
    sums.clone().fold(0.0, f64::max) - sums.fold(0.0, f64::min)
}

/// The last joint's matrix in model space.
fn model_matrix(pose: &[Transform]) -> DMat4 {
    pose.iter().map(|&joint| Exact::from(joint).matrix()).product()
}

#[test]
fn hips_under_a_turned_and_scaled_node_travel_in_model_space() {
    let node = Exact { scale: DVec3::splat(0.01), ..Exact::rigid(rx(90.0), DVec3::ZERO) }.narrow();
    let places = [Vec3::new(0.0, 0.0, -100.0), Vec3::new(0.0, 150.0, -100.0)];
    let hips = |place| Transform::new(narrow(rx(-90.0)), place);
    let skeleton = Skeleton::new(&[None, Some(0)], &[node, hips(places[0])]).unwrap();
    let mut options = ground(Ends::Clamp);
    (options.root_joint, options.skeleton) = (1, Some(&skeleton));
    let track = Track::new(1, &[0.0f32, 1.0], Keys::Translations((&places).into()), Linear);
    let frames = [node, hips(places[0]), node, hips(places[1])];
    let clips = [
        Clip::from_tracks(&skeleton, &[track], &options).unwrap(),
        clip_of(&frames, 2, 1.0, &options),
    ];
    for (clip, kernels) in clips.iter().flat_map(|clip| every_backend().map(|k| (clip, k))) {
        assert_close(
            increment(kernels, clip, 0.0, 1.0),
            Exact::rigid(DQuat::IDENTITY, DVec3::Z * 1.5),
            1e-6,
        );
        let drawn = model_matrix(&sample(kernels, clip, 1.0)).w_axis.truncate();
        assert_within(drawn.distance(DVec3::Y), 1e-6, drawn);
    }
}

/// The hips have axes of their own, a quarter turn from the model's, and walk straight along z.
#[test]
fn by_default_a_character_faces_as_its_rest_pose_does() {
    let axes = ry(90.0) * rx(20.0);
    let frames = [0.0, 1.5].map(|z| Exact::rigid(axes, DVec3::new(0.0, 1.0, z)).narrow());
    let (skeleton, all) = (Skeleton::new(&[None], &frames[0]).unwrap(), Transforms::from(&frames));
    let track = Track::new(0, &[0.0f32, 1.0], Keys::Translations(all.translations), Linear);
    let rotations = Grid::new(all.rotations, 1).unwrap();
    for motion in [UP_Y, RootMotion::Full] {
        let mut options = ClipOptions::default();
        (options.root_motion, options.skeleton) = (motion, Some(&skeleton));
        let clips = [
            Clip::from_tracks(&skeleton, &[track], &options).unwrap(),
            Clip::from_rotations(&skeleton, rotations, Some(all.translations), 1.0, &options)
                .unwrap(),
            clip_of(&frames, 1, 1.0, &options),
        ];
        for (clip, kernels) in clips.iter().flat_map(|clip| every_backend().map(|k| (clip, k))) {
            let kept = wide(sample(kernels, clip, 0.5)[0].rotation);
            assert_within(angle(kept, axes), 1e-6, motion);
            let ahead = Exact::rigid(DQuat::IDENTITY, DVec3::Z * 1.5);
            assert_close(increment(kernels, clip, 0.0, 1.0), ahead, 1e-6);
        }
    }
}

#[test]
fn frames_need_a_skeleton_if_an_earlier_joint_could_move_the_root() {
    let hips = |z| Transform::new(Quat::IDENTITY, Vec3::new(0.0, 1.0, z));
    let mut options = ground(Ends::Clamp);
    options.root_joint = 1;
    let build = |nodes: [Transform; 2]| {
        Clip::from_frames(
            Poses::new(&[nodes[0], hips(0.0), nodes[1], hips(1.5)], 2)?,
            1.0,
            &options,
        )
    };
    let scaled = Transform { scale: Vec3::new(0.01, 0.01, 0.01), ..Transform::IDENTITY };
    for node in [Transform::new(narrow(rx(90.0)), Vec3::ZERO), scaled, hips(0.0)] {
        assert_fails(build([node; 2]), ErrorKind::NeedsSkeleton, Some(0));
        assert_fails(build([Transform::IDENTITY, node]), ErrorKind::NeedsSkeleton, Some(0));
    }
    let step = increment(Kernels::fastest(), &build([Transform::IDENTITY; 2]).unwrap(), 0.0, 1.0);
    assert_close(step, Exact::rigid(DQuat::IDENTITY, DVec3::Z * 1.5), 1e-6);
}

#[test]
fn a_somersault_keeps_its_heading_and_a_spin_turns_in_full() {
    for (ends, phase) in
        [(Ends::Clamp, 0.0), (Ends::Loop, 0.0), (Ends::Clamp, 170.0), (Ends::Loop, 170.0)]
    {
        let flip = |t: f64| rz(3.0) * rx(360.0 * t + phase);
        let clip = turning(&ground(ends), flip);
        let steps = turns(&clip, 120);
        assert_within(range_of_sums(&steps), 11.0, (ends, phase));
        assert_within(worst(steps.iter().map(|step| step.abs())), 0.65, (ends, phase));
        // What the character does not take, the pose keeps, and a loop has no jump at its seam.
        let [first, last] =
            [0.0, 2.0 - 1e-9].map(|time| sample(Kernels::fastest(), &clip, time)[0]);
        if ends == Ends::Loop {
            assert_close(last, first.into(), 1e-5);
        }
        let start = flip(0.0) * wide(first.rotation).conjugate();
        for time in (0..60).map(|frame| f64::from(frame) / 30.0 + 0.01) {
            let turn = start * wide(increment(Kernels::fastest(), &clip, 0.0, time).rotation);
            let kept = wide(sample(Kernels::fastest(), &clip, time)[0].rotation);
            assert_within(angle(turn * kept, flip(time / 2.0)), 1e-5, time);
            assert_rates_are_derivatives(Kernels::fastest(), &clip, time);
        }
    }
    let spin = turns(&turning(&ground(Ends::Clamp), |t| ry(720.0 * t) * rx(20.0)), 60);
    assert_within((spin.iter().sum::<f64>() - 720.0).abs(), 1e-3, spin);
}

#[test]
fn a_somersault_between_distant_keys_keeps_its_heading() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let keys = [0.0, 110.0, 250.0, 360.0].map(|degrees| narrow(rz(3.0) * rx(degrees)));
    let track = Track::new(0, &[0.0, 0.6, 1.4, 2.0], Keys::Rotations((&keys).into()), Linear);
    let clip = Clip::from_tracks(&skeleton, &[track], &ground(Ends::Clamp)).unwrap();
    assert_within(range_of_sums(&turns(&clip, 60)), 11.0, "range");
}

#[test]
fn a_root_bone_that_points_down_walks_straight() {
    let down = rz(180.0);
    let skeleton = Skeleton::new(&[None], &Exact::rigid(down, DVec3::Y).narrow()).unwrap();
    for heading in [Heading::Absolute, Heading::FromRest, Heading::FromFirstFrame] {
        let mut options = ground(Ends::Loop);
        (options.heading, options.skeleton) = (heading, Some(&skeleton));
        let sway = |t: f64| (t * std::f64::consts::TAU).sin_cos();
        let clip = turning(&options, |t| rx(3.0 * sway(t).0) * rz(3.0 * sway(t).1) * down);
        assert_within(range_of_sums(&turns(&clip, 60)), 1.0, heading);
        let lap = increment(Kernels::fastest(), &clip, 0.0, 2.0);
        assert_close(lap, Exact::rigid(DQuat::IDENTITY, DVec3::Z * 3.0), 1e-5);
    }
}

#[test]
fn each_option_takes_its_own_part() {
    let root =
        |t: f64| Exact::rigid(ry(30.0 + 10.0 * t) * rx(5.0), DVec3::new(0.0, 1.0 + t, 3.0 * t));
    let skeleton = Skeleton::new(&[None], &Exact::rigid(ry(90.0), DVec3::ZERO).narrow()).unwrap();
    let (ahead, rising) = (DVec3::Z * 3.0, DVec3::new(0.0, 1.0, 3.0));
    use Heading::{Absolute, FromFirstFrame, FromRest};
    use RootMotion::Full;
    // The options, the step over the clip, and the pose at its end.
    for ((motion, heading, vertical, closed), step, pose) in [
        ((UP_Y, Absolute, false, false), (10.0, ry(-30.0) * ahead), (rx(5.0), 2.0)),
        ((UP_Y, FromRest, false, false), (10.0, ry(60.0) * ahead), (ry(90.0) * rx(5.0), 2.0)),
        ((UP_Y, FromFirstFrame, false, false), (10.0, ahead), (root(0.0).rotation, 2.0)),
        ((UP_Y, Heading::None, false, false), (0.0, ahead), (root(1.0).rotation, 2.0)),
        ((UP_Y, FromFirstFrame, true, false), (10.0, rising), (root(0.0).rotation, 1.0)),
        ((UP_Y, FromFirstFrame, false, true), (0.0, ahead), (root(0.0).rotation, 2.0)),
        ((Full, FromFirstFrame, false, false), (10.0, rising), (root(0.0).rotation, 0.0)),
        ((Full, Heading::None, false, false), (0.0, rising), (root(1.0).rotation, 0.0)),
    ] {
        let mut options = ClipOptions::default();
        (options.root_motion, options.heading, options.skeleton) =
            (motion, heading, Some(&skeleton));
        (options.vertical_travel, options.close_heading) = (vertical, closed);
        let clip = lone(&options, root);
        for kernels in every_backend() {
            assert_close(
                increment(kernels, &clip, 0.0, 2.0),
                Exact::rigid(ry(step.0), step.1),
                2e-6,
            );
            assert_close(
                sample(kernels, &clip, 2.0)[0],
                Exact::rigid(pose.0, DVec3::Y * pose.1),
                2e-6,
            );
            assert_rates_are_derivatives(kernels, &clip, 0.71);
        }
    }
}

#[test]
fn a_closed_loop_does_not_veer_and_keeps_whole_turns() {
    let mut options = ground(Ends::Loop);
    options.close_heading = true;
    let laps = increment(Kernels::fastest(), &turning(&options, |t| ry(4.0 * t)), 0.0, 200.0);
    assert_close(laps, Exact::rigid(DQuat::IDENTITY, DVec3::Z * 300.0), 1e-5);
    let pirouette = turns(&turning(&options, |t| ry(356.0 * t)), 60);
    assert_within(worst(pirouette.iter().map(|turn| (turn - 6.0).abs())), 1e-4, &pirouette);
}

#[test]
fn options_that_cannot_be_met_are_refused() {
    let (frames, skeleton) = ([Transform::IDENTITY; 2], random_skeleton(&mut Random(1), 2));
    let build =
        |options: &ClipOptions<'_>| Clip::from_frames(Poses::new(&frames, 1)?, 1.0, options);
    let [mut without_rest, mut without_up, mut other_rig, mut additive] = [ground(Ends::Loop); 4];
    without_rest.heading = Heading::FromRest;
    (without_up.root_motion, without_up.close_heading) = (RootMotion::Full, true);
    (other_rig.skeleton, additive.additive) = (Some(&skeleton), true);
    for options in [without_up, additive] {
        assert_fails(build(&options), ErrorKind::InvalidOption, None);
    }
    assert_fails(build(&without_rest), ErrorKind::NeedsSkeleton, None);
    assert_fails(build(&other_rig), ErrorKind::JointCountMismatch, None);
}

proptest! {
    #![proptest_config(property_config(48))]

    /// A character walks along an arc about any up axis. The rig only changes how that is written
    /// down, so the steps are those of the arc and the drawn hips are where they were.
    #[test]
    fn any_rig_gives_the_same_walk(seed: u64, depth in 0..4usize, animated: bool, tracks: bool) {
        let mut random = Random(seed);
        let (up, bone_axes) = (random.direction(), random.rotation());
        let (side, lean) = (up.any_orthonormal_vector(), random.direction());
        let carrier = |time: f64| {
            let heading = DQuat::from_axis_angle(up, 0.4 * time);
            Exact::rigid(heading, heading * side * 2.0 - side * 2.0)
        };
        let body = |time: f64| {
            let tilt = exp(lean.reject_from(up) * 0.2 * time.sin());
            Exact::rigid(tilt * bone_axes, up * (1.0 + 0.1 * time.sin()))
        };
        let mut node = |size: f64| Exact {
            scale: DVec3::from_array([(); 3].map(|()| size * random.sign())),
            ..Exact::rigid(random.rotation(), random.direction() * 0.5)
        };
        let nodes: Vec<_> = [1.0, 2.0, 0.01][3 - depth..].iter().map(|&size| node(size)).collect();
        let pose = |time: f64| {
            let drift = if animated { time } else { 0.0 };
            let moved = |node: &Exact| Exact {
                rotation: node.rotation * rx(10.0 * drift),
                translation: node.translation * (1.0 + 0.2 * drift),
                scale: node.scale * (1.0 + 0.1 * drift),
            }.narrow();
            let mut pose: Vec<_> = nodes.iter().map(moved).collect();
            // The hips undo their parents' mirrors, so that the model is right-handed.
            let signs: DVec3 = nodes.iter().map(|node| node.scale.signum()).product();
            let size = DMat4::from_scale(pose.iter().map(|node| wide_vector(node.scale).abs()).product());
            let wanted = carrier(time).compose(body(time)).matrix() * size;
            let local = model_matrix(&pose).inverse() * wanted * DMat4::from_scale(signs);
            let rigid = Exact::rigid(DQuat::from_mat4(&local), local.w_axis.truncate());
            pose.push(Exact { scale: signs, ..rigid }.narrow());
            pose
        };
        let (joints, times) = (depth + 1, (0..=16).map(|frame| f64::from(frame) / 8.0).collect::<Vec<_>>());
        let frames: Vec<_> = times.iter().flat_map(|&time| pose(time)).collect();
        let parents: Vec<_> = (0..joints).map(|joint| joint.checked_sub(1)).collect();
        let skeleton = Skeleton::new(&parents, &frames[..joints]).unwrap();
        let mut options = ClipOptions::default();
        options.root_motion = RootMotion::Ground(narrow_vector(up));
        (options.root_joint, options.heading, options.skeleton) = (depth, Heading::FromRest, Some(&skeleton));
        let clip = if tracks {
            let all = Poses::new(&frames, joints).unwrap();
            let of_joint = |joint| [
                Keys::Rotations(all.rotations.transposed().unwrap().row(joint).unwrap()),
                Keys::Translations(all.translations.transposed().unwrap().row(joint).unwrap()),
                Keys::Scales(all.scales.transposed().unwrap().row(joint).unwrap()),
            ].map(|keys| Track::new(joint, &times, keys, Linear));
            Clip::from_tracks(&skeleton, &(0..joints).flat_map(of_joint).collect::<Vec<_>>(), &options).unwrap()
        } else {
            clip_of(&frames, joints, 8.0, &options)
        };
        for kernels in every_backend() {
            for &time in &times {
                assert_close(increment(kernels, &clip, 0.0, time), carrier(time), 1e-5);
                let drawn = carrier(time).matrix() * model_matrix(&sample(kernels, &clip, time));
                let size = drawn.x_axis.length();
                let unscaled = |matrix: DMat4| matrix * DMat4::from_scale(DVec3::splat(1.0 / size));
                assert_within(matrix_error(unscaled(drawn), unscaled(model_matrix(&pose(time)))), 1e-5, time);
            }
        }
        // In the units of a scaled node, differences of floats are too coarse to check against.
        let (_, [spins, speeds, _]) = sample_with_rates(Kernels::fastest(), &clip, 0.56, true);
        let [a, b] = [0.55, 0.57].map(|time| Exact::from(sample(Kernels::fastest(), &clip, time)[depth]));
        let spin = log(positive(b.rotation * a.rotation.conjugate())) * 100.0;
        assert_within(wide_vector(spins[depth]).distance(spin), 1e-3, spin);
        let speed = (b.translation - a.translation) * 50.0;
        assert_within(wide_vector(speeds[depth]).distance(speed), 1e-3 * a.translation.length().max(1.0), speed);
    }
}
