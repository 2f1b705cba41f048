//! Whole clips: generated ones, and recorded ones where they are present.

use crate::joint::{all_inside, assert_projection_settles};
use crate::mocap::motion::Motion;
use crate::mocap::{bvh, generated, recorded_clips};
use crate::reach::{Limb, METHODS, Solved};
use crate::recording::Recording;
use crate::support::random::Random;
use crate::support::reference::wide;
use crate::support::{assert_within, every_backend};
use crate::{blend, grid, joint, narrowed, posture, worst_angle};
use glam::DVec3;
use quatkern::Quat;

fn assert_models_hold(clip: &Motion) {
    let Recording { rotations, .. } = Recording::of([clip]);
    let (joints, mut random) = (clip.joint_count(), Random(21));
    let models = joint::fit(&rotations, joints);
    assert!(all_inside(&models, &rotations));
    for kernels in every_backend() {
        assert!(joint::project(kernels, &models, &rotations, Default::default(), 0.0) == rotations);
    }
    assert_projection_settles(&models, &narrowed((0..100 * joints).map(|_| random.rotation())));

    let postures = posture::fit(&rotations, joints, |_| {});
    for kernels in every_backend() {
        assert_within(
            worst_angle(&posture::project(kernels, &postures, &rotations), &rotations),
            1e-5,
            kernels,
        );
    }

    let frames = (0..49).map(|i| &rotations[i * clip.frame_count() / 49 * joints..][..joints]);
    let examples: Vec<Quat> = frames.flatten().copied().collect();
    blend::assert_returns_examples(grid(&blend::square(7), 2).into(), &examples, joints);
}

/// Learns a limb from all clips but one, and reaches for the goals of that one.
fn held_out(clips: &[Motion], test: usize, [base, tip]: [&str; 2]) -> [Solved; 3] {
    let training = Recording::of(clips[..test].iter().chain(&clips[test + 1..]));
    let [base, tip] = [base, tip].map(|name| training.joint_named(name).unwrap());
    let limb = Limb::learn(&training, base, tip).unwrap();
    let solved = limb.solve(&Recording::of([&clips[test]])).unwrap();
    let limits = limb.chain.joints().iter().map(|&joint| limb.models.joint(joint).unwrap());
    let limits = quatkern::model::JointModels::new(&limits.collect::<Vec<_>>()).unwrap();
    for limited in &solved[1..] {
        let poses = limited.rotations.chunks(training.joints.len());
        let chains: Vec<Quat> =
            poses.flat_map(|pose| limb.chain.joints().iter().map(|&joint| pose[joint])).collect();
        assert!(all_inside(&limits, &chains));
    }
    solved
}

const ARM: [&str; 2] = ["RightArm", "RightHand"];
const LEG: [&str; 2] = ["LeftUpLeg", "LeftFoot"];

#[test]
fn the_models_hold_on_generated_clips() {
    for (_, clip) in generated::all() {
        assert_models_hold(&clip);
    }
    let clip = generated::reach();
    let models = joint::fit(&Recording::of([&clip]).rotations, clip.joint_count());
    let freedom =
        |name| models.joint(clip.joint_named(name).unwrap()).unwrap().degrees_of_freedom();
    assert_eq!(["LHipJoint", "LeftLeg", "RightForeArm", "RightArm"].map(freedom), [0, 1, 1, 3]);
}

#[test]
fn a_held_out_walk_is_reached_and_its_arm_comes_closer_to_the_recording() {
    let clips: Vec<Motion> = generated::all().into_iter().map(|(_, clip)| clip).collect();
    let [plain, _, expressive] =
        held_out(&clips, 0, ARM).map(|s| (s.percent_reached(), s.mean_distance()));
    assert!(
        plain.0 >= 99.0 && expressive.0 >= 99.0 && expressive.1 < plain.1,
        "{plain:?} {expressive:?}"
    );

    // The walk swings the thigh further back than the other clips do, which their limit forbids.
    let (walk, others) = (Recording::of(&clips[..1]), Recording::of(&clips[1..]));
    let (joints, hip) = (walk.joints.len(), walk.joint_named(LEG[0]).unwrap());
    let hips = |all: &Recording| -> Vec<f64> {
        all.rotations.chunks(joints).map(|pose| (wide(pose[hip]) * DVec3::Y).z).collect()
    };
    let furthest = hips(&others).into_iter().fold(f64::MIN, f64::max);
    let [plain, _, expressive] = held_out(&clips, 0, LEG);
    assert!(plain.percent_reached() >= 99.0 && expressive.percent_reached() >= 80.0);
    for (frame, swing) in hips(&walk).into_iter().enumerate() {
        assert!(expressive.reached[frame] || swing > furthest, "{frame}");
    }
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn the_models_hold_on_recorded_clips() {
    for path in recorded_clips() {
        println!("{}", path.display());
        let clip = bvh::read(path).unwrap();
        assert_models_hold(&clip);

        // Inputs that crowd together, as a hand's positions do when it rests.
        let (joints, hand) =
            (clip.joint_count(), clip.joint_named(ARM[1]).unwrap_or(clip.joint_count() - 1));
        let frames: Vec<usize> =
            (0..clip.frame_count()).step_by(clip.frame_count().div_ceil(100)).collect();
        let positions: Vec<f32> =
            frames.iter().flat_map(|&f| clip.model_pose(f)[hand].1.map(|c| c as f32)).collect();
        let all = Recording::of([&clip]).rotations;
        let examples: Vec<Quat> =
            frames.iter().flat_map(|&f| &all[f * joints..][..joints]).copied().collect();
        blend::assert_returns_examples(grid(&positions, 3).into(), &examples, joints);
    }
}

/// Run with `--nocapture` for the table in the docs.
#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn each_recorded_clip_is_reached_by_what_the_others_teach() {
    let paths = recorded_clips()
        .into_iter()
        .filter(|path| path.parent().is_some_and(|folder| folder.ends_with("cmu")));
    let clips: Vec<Motion> = paths.map(|path| bvh::read(path).unwrap()).collect();
    for limb in [ARM, LEG] {
        let mut totals =
            METHODS.map(|_| Solved { rotations: vec![], reached: vec![], distances: vec![] });
        for test in 0..clips.len() {
            for (total, solved) in totals.iter_mut().zip(held_out(&clips, test, limb)) {
                total.reached.extend(solved.reached);
                total.distances.extend(solved.distances);
            }
        }
        for (method, total) in METHODS.iter().zip(&totals) {
            let (goals, reached, distance) =
                (total.reached.len(), total.percent_reached(), total.mean_distance());
            println!(
                "{limb:?} {method}: {reached:.1}% of {goals} reached, {distance:.1} degrees from the recording"
            );
        }
        assert!(totals[0].percent_reached() >= 99.0);
    }
}
