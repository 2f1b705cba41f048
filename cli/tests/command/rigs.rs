//! Cooking several files for one rig.

use crate::writing::Gltf;
use crate::{Folder, Player, WALKER, assert_near};
use glam::{Quat, Vec3};
use quatkern_tool::body::poses;
use quatkern_tool::import::{Contents, Model};
use serde_json::{Value, json};
use std::path::PathBuf;

/// A figure that faces +z in centimetres, with legs half as long as the walker's, and other names.
/// It goes 20 forward, raises its left thigh, and lowers its right arm.
const BVH: &str = "HIERARCHY ROOT pelvis { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition
    JOINT abdomen { OFFSET 0 10 0
        JOINT head { OFFSET 0 20 0 }
        JOINT upperarm_l { OFFSET 10 12 0 JOINT lowerarm_l { OFFSET 14 0 0 JOINT hand_l { OFFSET 12 0 0 } } }
        JOINT upperarm_r { OFFSET -10 12 0 CHANNELS 1 Zrotation
            JOINT lowerarm_r { OFFSET -14 0 0 JOINT hand_r { OFFSET -12 0 0 } } } }
    JOINT thigh_l { OFFSET 5 -2.5 0 CHANNELS 1 Xrotation
        JOINT calf_l { OFFSET 0 -21 0 JOINT foot_l { OFFSET 0 -21 0 } } }
    JOINT thigh_r { OFFSET -5 -2.5 0 JOINT calf_r { OFFSET 0 -21 0 JOINT foot_r { OFFSET 0 -21 0 } } } }
    MOTION Frames: 2 Frame Time: 0.5
    0 47.5 0 0 0
    0 47.5 20 90 -90";

#[track_caller]
fn assert_kicks(kick: &Player) {
    let way = |from, to| kick.place(to, 0.5) - kick.place(from, 0.5);
    assert_near(way("LeftUpLeg", "LeftFoot"), [0.0, 0.0, -0.84], 1e-3);
    assert_near(way("RightArm", "RightHand"), [0.0, -0.53, 0.0], 1e-3);
    assert_near(kick.place("Hips", 0.5), [0.0, 0.95, -0.4], 1e-3);
}

#[test]
fn another_skeleton_is_retargeted_onto_a_model_or_its_rig() {
    let folder = Folder::new("retarget").with("kick.txt", BVH);
    let report = folder.run("cook kick.txt walker.gltf");
    assert_eq!(
        (&report["clips"][0]["retargeted"], &report["clips"][1]["retargeted"]),
        (&json!(true), &Value::Null)
    );
    assert_kicks(&folder.shipped("walker", "kick"));
    folder.run("cook kick.txt --rig walker.qkrig -o later");
    assert_eq!(folder.read("later/walker.qkrig"), folder.read("walker.qkrig"));
    assert_kicks(&folder.shipped("walker", "later/kick"));
}

#[test]
fn joints_that_names_do_not_match_are_reported_and_can_be_paired() {
    let folder = Folder::new("pairs").with(
        "kick.bvh",
        BVH.replace("upperarm_r", "wing").replace("lowerarm_r", "a").replace("hand_r", "b"),
    );
    let report = folder.run("cook kick.bvh --rig walker.gltf");
    assert!(
        report["warnings"][0].as_str().unwrap().contains("no joint of the rig follows \"wing\"")
    );
    folder.run("cook kick.bvh --rig walker.gltf --joint RightArm=wing");
    assert_kicks(&folder.shipped("walker", "kick"));

    let blob =
        "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation } MOTION Frames: 1 Frame Time: 1 0";
    folder.with("blob.bvh", blob).assert_fails(
        "cook blob.bvh --rig walker.gltf",
        1,
        "match none of the rig's",
    );
}

#[test]
fn keys_are_copied_from_a_file_with_the_same_skeleton() {
    let mut other: Value =
        serde_json::from_str(&WALKER.replace(r#""name": ""#, r#""name": "rig:"#)).unwrap();
    other["nodes"][0]["name"] = json!("Take 001");
    other["nodes"][3]["rotation"] = json!([0.0, 0.6, 0.0, 0.8]);
    let folder = Folder::new("same").with("other.gltf", other.to_string());
    let report = folder.run("cook other.gltf --rig walker.gltf");
    assert_eq!(
        (&report["clips"][0]["retargeted"], &report["warnings"]),
        (&Value::Null, &json!([]))
    );
    let (copy, source) =
        (folder.shipped("walker", "other_rig_Walk"), Player::of_source(other.to_string()));
    for joint in ["LeftFoot", "Head"] {
        assert!(
            copy.matrix(joint, 0.4).abs_diff_eq(source.matrix(&format!("rig:{joint}"), 0.4), 2e-4)
        );
    }
}

/// Its nodes have the transforms of some frame, and only its inverse bind matrices are symmetric.
fn posed_walker() -> String {
    let mut posed: Value = serde_json::from_str(WALKER).unwrap();
    posed["nodes"][1]["rotation"] = json!(Quat::from_rotation_y(0.5).to_array());
    posed["nodes"][1]["translation"] = json!([3, 95, 0]);
    posed["nodes"][7]["rotation"] = json!(Quat::from_rotation_x(1.0).to_array());
    posed["nodes"][10]["rotation"] = json!(Quat::from_rotation_z(-1.0).to_array());
    posed.to_string()
}

#[test]
fn a_rig_rests_in_the_bind_pose_and_its_clips_play_as_in_the_file() {
    let folder = Folder::new("bind").with("posed.gltf", posed_walker());
    folder.run("cook posed.gltf");
    let (cooked, source) =
        (folder.shipped("posed", "posed_Walk"), Player::of_source(posed_walker()));
    let (rig, upright) = (
        Model::from(&cooked.rig),
        Model::parse(WALKER.as_bytes(), None, Contents::Motion).unwrap(),
    );
    for joint in &upright.joints {
        let rest = rig.joints[rig.find_joint(&joint.name).unwrap()].rest;
        assert_near(rest.translation.to_array().into(), joint.rest.translation.to_array(), 1e-4);
        assert!(rest.rotation.w.abs() > 0.999999, "{}: {rest:?}", joint.name);
        assert_near(cooked.place(&joint.name, 0.3), source.place(&joint.name, 0.3), 2e-4);
    }
    folder.run("preview posed_Walk.qkclip --rig posed.gltf --end 0.1 --size 16");

    // The right arm has no keys, so it differs in nothing from the file's rest pose.
    folder.run("cook posed.gltf --additive rest");
    let Player { rig, clip } = folder.shipped("posed", "posed_Walk");
    let arm = poses::local(&clip, &[0.3]).unwrap()[rig.find_joint("RightArm").unwrap()];
    assert!(arm.rotation.w.abs() > 0.999999, "{arm:?}");
}

#[test]
fn a_model_that_rests_in_a_pose_is_measured_from_its_bind_pose() {
    let folder = Folder::new("posed").with("posed.gltf", posed_walker());
    folder.run("cook walker.gltf --rig posed.gltf --mirror --root-motion ground");
    let [walk, image] =
        ["walker_Walk", "walker_Walk_mirrored"].map(|own| folder.shipped("posed", own));
    for own in [&walk, &image] {
        assert_near(own.root(1.0).w_axis.truncate(), [0.0, 0.0, -0.9], 1e-3);
    }
    assert_near(
        image.place("RightFoot", 0.3),
        walk.place("LeftFoot", 0.3) * Vec3::new(-1.0, 1.0, 1.0),
        4e-4,
    );
}

#[test]
fn a_vrm_animation_drives_an_avatar_by_its_humanoid_bones() {
    let bones = [
        ("hips", 1),
        ("spine", 2),
        ("head", 3),
        ("leftUpperLeg", 7),
        ("leftLowerLeg", 8),
        ("leftFoot", 9),
        ("rightUpperLeg", 13),
        ("rightLowerLeg", 14),
        ("rightFoot", 15),
    ];
    let humanoid = json!({"humanBones": Value::from_iter(bones.map(|(bone, node)| (bone, json!({"node": node}))))});
    let mut avatar: Value = serde_json::from_str(WALKER).unwrap();
    avatar["extensions"] = json!({"VRMC_vrm": {"humanoid": humanoid, "expressions": {"preset": {"angry": {}, "happy": {}}}}});

    // The animation's nodes have no names. It faces +z, and is twice as large.
    let node = |own: &Value| {
        let place = own["translation"]
            .as_array()
            .map(|xyz| [0, 1, 2].map(|axis| xyz[axis].as_f64().unwrap()));
        let [x, y, z] = place.unwrap_or_default();
        json!({"children": own.get("children").unwrap_or(&json!([])), "translation": [-0.02 * x, 0.02 * y, -0.02 * z]})
    };
    let mut file = Gltf::new(avatar["nodes"].as_array().unwrap().iter().map(node).collect());
    file.json["extensions"] = json!({"VRMC_vrm_animation": {"humanoid": humanoid, "expressions": {"preset": {"happy": {"node": 16}}}}});
    file.animation("kick");
    file.channel(
        7,
        "rotation",
        &[0.0, 0.5],
        &[0.0, -90f32].map(|own| Quat::from_rotation_x(own.to_radians()).to_array()),
    );
    file.channel(16, "translation", &[0.0], &[[0.5, 0.0, 0.0]]);
    let folder = Folder::new("vrm").with("a.vrm", avatar.to_string()).with("b.vrma", file.glb());
    folder.run("cook b.vrma a.vrm");
    let kick = folder.shipped("a", "b_kick");
    assert_near(
        kick.place("LeftFoot", 0.5) - kick.place("LeftUpLeg", 0.5),
        [0.0, 0.0, -0.84],
        1e-3,
    );
    assert_eq!((kick.rig.find_curve("happy"), kick.clip.curve_count()), (Ok(1), 2));
}

#[test]
fn marker_ids_last_from_one_run_to_the_next() {
    let folder = Folder::new("ids").with("kick.bvh", BVH);
    folder.run("cook walker.gltf --marker first=0.5");
    folder.run("cook kick.bvh --rig walker.gltf --marker second=0.25");
    folder.shipped("walker", "walker_Walk").assert_markers(&[("first", 0.5)], 0.0);
    folder.shipped("walker", "kick").assert_markers(&[("second", 0.25)], 0.0);
}

/// ACCAD's rest pose is a heap, and its hips have axes of their own.
#[test]
#[ignore = "needs recorded motion in QUATKERN_SHARED"]
fn recorded_runs_go_forward_on_alternate_feet() {
    let data = PathBuf::from(std::env::var_os("QUATKERN_SHARED").unwrap()).join("data");
    for name in ["cmu/02_03_run.bvh", "other/accad_Male1_C03_Run.bvh"] {
        let folder =
            Folder::new("recorded").with("run.bvh", std::fs::read(data.join(name)).unwrap());
        folder.run("cook run.bvh --rig walker.gltf --start 0.1 --footfalls --root-motion ground --tolerance 0.001");
        let run = folder.shipped("walker", "run");
        let ids: Vec<_> =
            (0..).map_while(|index| run.clip.marker(index)).map(|own| own.id).collect();
        assert!(ids.len() >= 3 && ids.windows(2).all(|pair| pair[0] != pair[1]), "{name}: {ids:?}");
        let step = (run.root(0.5).inverse() * run.root(0.6)).w_axis.truncate();
        assert_near(step.normalize(), Vec3::NEG_Z, 0.3);
        assert!((1.2..1.7).contains(&run.place("Head", 0.5).y), "{name}");

        folder.run("cook run.bvh --end 0.1 -o own");
        folder.run("cook walker.gltf --rig own/run.qkrig -o own");
        let walk = folder.shipped("own/run", "own/walker_Walk");
        assert_near((walk.place("Head", 0.5) - walk.place("Hips", 0.5)).normalize(), Vec3::Y, 0.3);
    }
}
