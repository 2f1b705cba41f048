//! With root motion, the tolerance holds between frames too: on the spot, and along the path.

use crate::key_times::{nearly_even, sparse};
use crate::motion_data::{bvh, recorded_clips};
use crate::playing::root_motion;
use crate::support::worst;
use crate::truth::*;

const GROUND: RootMotion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));

/// The larger of the errors on the spot, and where each clip has taken the character.
fn error_at(kernels: Kernels, skeleton: &Skeleton, clips: [&Clip; 2], time: f64, skin: f32) -> f64 {
    let on_the_spot = clips.map(|clip| exact(&sample(kernels, clip, time)));
    let steps = clips.map(|clip| root_motion(kernels, clip, clip.start(), time));
    let steps = steps.map(|step| Exact { rotation: step.rotation.normalize(), ..step }.matrix());
    worst([[DMat4::IDENTITY; 2], steps].map(|roots| {
        worst(placed_errors(skeleton, [&on_the_spot[0], &on_the_spot[1]], roots, skin))
    }))
}

/// The worst error at `count` times through a clip, short of its end.
fn worst_error(skeleton: &Skeleton, clips: [&Clip; 2], count: usize, skin: f32) -> f64 {
    let length = clips[0].duration() - clips[0].start();
    worst((0..count).map(|check| {
        let time = clips[0].start() + length * check as f64 / count as f64;
        error_at(every_backend()[check % 5], skeleton, clips, time, skin)
    }))
}

/// Cooks a clip, and checks that the tolerance holds and that the report is true.
#[track_caller]
pub fn assert_travels(skeleton: &Skeleton, source: &Clip) -> (Clip, CookInfo) {
    let (cooked, info) = cook(source, skeleton);
    assert_same_travel(skeleton, source, &cooked);
    if info.time < source.duration() {
        let there = error_at(Kernels::reproducible(), skeleton, [source, &cooked], info.time, SKIN);
        assert_within((there - f64::from(info.error)).abs(), 3e-4, info);
    }
    (cooked, info)
}

#[track_caller]
pub fn assert_same_travel(skeleton: &Skeleton, source: &Clip, cooked: &Clip) {
    assert_within(worst_error(skeleton, [source, cooked], 157, SKIN), TOLERANCE.into(), source);
}

/// Hips that turn and lean quickly, and for a while are upside down.
fn tumbling(time: f64) -> Exact {
    let rotation =
        ry(300.0 * time) * rx(170.0 * (3.0 * time).sin()) * rz(25.0 * (11.0 * time).sin());
    Exact::rigid(
        rotation,
        DVec3::new(90.0 * time, 50.0 + 9.0 * (7.0 * time).sin(), 200.0 * time * time),
    )
}

/// The tumbling hips as joint 1, under a parent that `parent` gives at each time.
fn tumbler(parent: impl Fn(f64) -> Exact) -> Take {
    let plain = body(7);
    let mut locals: Vec<_> = (0..7).map(|joint| rest(&plain, joint).narrow()).collect();
    (locals[0], locals[1]) = (parent(0.0).narrow(), Transform::IDENTITY);
    let parents = [None, Some(0), Some(1), Some(2), Some(1), Some(4), Some(5)];
    Take::new(Skeleton::new(&parents, &locals).unwrap(), 31, |frame, joint, local| match joint {
        0 => *local = parent(frame as f64 / 30.0),
        1 => *local = tumbling(frame as f64 / 30.0),
        _ => (),
    })
}

fn over_ground(skeleton: &Skeleton) -> ClipOptions<'_> {
    let mut options = ClipOptions::from(Ends::Loop);
    (options.root_motion, options.root_joint, options.skeleton) = (GROUND, 1, Some(skeleton));
    options
}

fn spin_of_hips(clip: &Clip, time: f64) -> DVec3 {
    sample_with_rates(Kernels::fastest(), clip, time, true).1[0][1].to_array().map(f64::from).into()
}

#[test]
fn a_quick_turn_holds_between_frames_and_needs_no_more_of_them() {
    let turned = Exact::rigid(rx(-90.0) * rz(20.0), DVec3::new(3.0, 4.0, 5.0));
    for (scale, extras) in [(DVec3::ONE, false), (DVec3::new(-0.5, 0.5, 0.5), true)] {
        let take = tumbler(|_| Exact { scale, ..turned });
        let mut options = over_ground(&take.skeleton);
        (options.vertical_travel, options.close_heading) = (extras, extras);
        let source = take.clip(&options);
        let (cooked, info) = assert_travels(&take.skeleton, &source);
        assert_eq!((info.frames, info.kept_tracks), (31, 0));
        for time in [0.05, 0.45, 0.95] {
            let [wanted, got] = [&source, &cooked].map(|clip| spin_of_hips(clip, time));
            assert_within(wanted.distance(got), 0.01, time);
        }
        assert_travels(&take.skeleton, &cooked);
    }
}

#[test]
fn a_root_joint_whose_parent_moves_holds() {
    let take =
        tumbler(|time| Exact::rigid(rz(40.0 * time) * ry(200.0 * time), DVec3::X * 70.0 * time));
    for motion in [GROUND, RootMotion::Full] {
        let mut options = over_ground(&take.skeleton);
        options.root_motion = motion;
        let source = take.clip(&options);
        let (cooked, info) = assert_travels(&take.skeleton, &source);
        assert_eq!((info.frames, info.kept_tracks), (31, 4));
        assert_within(
            spin_of_hips(&source, 0.21).distance(spin_of_hips(&cooked, 0.21)),
            1e-4,
            motion,
        );
        assert_travels(&take.skeleton, &cooked);
    }
}

/// The tumbling hips and three more joints, at key times just off a grid, and a joint that steps.
pub fn uneven_tumble() -> (Skeleton, Clip) {
    let (skeleton, times) =
        (tumbler(|_| Exact::rigid(ry(30.0), DVec3::Y)).skeleton, nearly_even(40));
    let local = |joint, time| {
        if joint == 1 { tumbling(time) } else { swinging(&skeleton, joint, 9.0 * time) }
    };
    let of = |joint| times.iter().map(|&time| local(joint, time.into()).narrow()).collect();
    let locals: Vec<Vec<Transform>> = (0..6).map(of).collect();
    let views: Vec<Transforms<'_>> = locals.iter().map(Into::into).collect();
    let linear = |joint: usize, keys| Track::new(joint, &times, keys, Interpolation::Linear);
    let mut tracks: Vec<_> =
        (1..6).map(|joint| linear(joint, Keys::Rotations(views[joint].rotations))).collect();
    let turns = [Quat::IDENTITY, narrow(rz(50.0))];
    tracks.push(linear(1, Keys::Translations(views[1].translations)));
    tracks.push(Track::new(
        6,
        &[0.0, 0.567],
        Keys::Rotations((&turns).into()),
        Interpolation::Step,
    ));
    let clip = Clip::from_tracks(&skeleton, &tracks, &over_ground(&skeleton)).unwrap();
    (skeleton, clip)
}

#[test]
fn uneven_keys_travel() {
    let (skeleton, source) = uneven_tumble();
    let (_, info) = assert_travels(&skeleton, &source);
    assert_eq!((info.frames, info.kept_tracks), (40, 1));
}

/// [`sparse`] with root motion from a joint whose parents move, one of them in steps.
pub fn sparse_traveller(root_joint: usize) -> (Skeleton, Clip) {
    let mut options = ClipOptions::from(Ends::Loop);
    (options.root_motion, options.root_joint, options.close_heading) = (GROUND, root_joint, true);
    sparse(&options)
}

#[test]
fn sparse_keys_travel_exactly_and_do_not_grow() {
    for root_joint in [0, 2, 5] {
        let (skeleton, source) = sparse_traveller(root_joint);
        let (cooked, info) = assert_travels(&skeleton, &source);
        assert!(info.error == 0.0 && cooked.size() < source.size(), "{info:?}");
    }
}

#[test]
fn a_heading_that_steps_off_any_grid_travels_smoothly() {
    let (skeleton, turns) =
        (body(2), [0.0, 50.0, 120.0].map(|degrees| narrow(ry(degrees) * rx(9.0))));
    let places = [Vec3::ZERO, Vec3::new(80.0, 1.0, 30.0)];
    let tracks = [
        Track::new(
            0,
            &[0.0, 0.317_31, 0.771_13],
            Keys::Rotations((&turns).into()),
            Interpolation::Step,
        ),
        Track::new(0, &[0.0, 1.0], Keys::Translations((&places).into()), Interpolation::Linear),
    ];
    let mut options = ClipOptions::default();
    (options.root_motion, options.close_heading) = (GROUND, true);
    assert_travels(&skeleton, &Clip::from_tracks(&skeleton, &tracks, &options).unwrap());
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn recorded_motion_holds_between_frames_at_its_own_rate() {
    let is_accad = |path: &std::path::PathBuf| path.to_string_lossy().contains("accad");
    for path in recorded_clips().into_iter().filter(is_accad) {
        let (motion, mut options) = (bvh::read(&path).unwrap(), ClipOptions::default());
        options.root_motion = GROUND;
        let skeleton = crate::rig::skeleton(&motion).unwrap();
        let source = crate::rig::clip(&motion, &options).unwrap();
        let (cooked, info) = cook(&source, &skeleton);
        let error = worst_error(&skeleton, [&source, &cooked], 7 * motion.frame_count(), SKIN);
        println!("{}: {error:.5}, {info:?}", path.display());
        assert_within(error, f64::from(TOLERANCE).min(1.05 * f64::from(info.error)), &path);
        assert_eq!((info.frames, info.kept_tracks), (motion.frame_count(), 0));
    }
}
