//! What root motion takes from a clip by default.

use crate::writing::Gltf;
use crate::{Folder, Player, WALKER, assert_near};
use glam::{Quat, Vec3};
use serde_json::{Value, json};

/// A figure whose hips go from the origin to `end` in a second, and turn between two headings in degrees.
fn stride(end: [f32; 3], headings: [f32; 2]) -> Vec<u8> {
    let mut file = Gltf::new(json!([
        {"name": "hips", "children": [1]},
        {"name": "head", "translation": [0, 1, 0]},
    ]));
    file.animation("go");
    let turns = headings.map(|own| Quat::from_rotation_y(own.to_radians()).to_array());
    file.channel(0, "rotation", &[0.0, 1.0], &turns);
    file.channel(0, "translation", &[0.0, 0.5, 1.0], &[[0.0; 3], [0.1, 0.0, 0.0], end]);
    file.channel(1, "scale", &[0.0], &[[1.0; 3]]);
    file.glb()
}

fn cooked(name: &str, file: Vec<u8>, flags: &str) -> Player {
    let folder = Folder::new(name).with("a.glb", file);
    folder.run(&format!("cook a.glb --root-motion ground {flags}"));
    folder.shipped("a", "a_go")
}

#[test]
fn a_stance_stays_in_the_pose_and_a_clip_that_faces_elsewhere_is_turned_forwards() {
    let strafe = cooked("stance", stride([1.0, 0.0, 0.0], [45.0; 2]), "");
    assert_near(strafe.root(1.0).w_axis.truncate(), Vec3::X, 1e-4);
    assert_near(
        strafe.matrix("hips", 0.5).z_axis.truncate(),
        Vec3::new(1.0, 0.0, 1.0).normalize(),
        1e-3,
    );

    let walk = cooked("stance", stride([1.0, 0.0, 0.0], [90.0; 2]), "");
    assert_near(walk.root(1.0).w_axis.truncate(), Vec3::Z, 1e-4);
    assert_near(walk.matrix("hips", 0.5).z_axis.truncate(), Vec3::Z, 1e-3);
}

#[test]
fn a_loop_that_nearly_closes_neither_veers_nor_creeps() {
    for flag in ["--loop", "--close-loop"] {
        let idle = cooked("creep", stride([0.005, 0.0, 0.01], [40.0, 43.0]), flag);
        assert!(idle.root(60.0).abs_diff_eq(glam::Mat4::IDENTITY, 1e-4), "{}", idle.root(60.0));
        assert_near(idle.root(0.5).w_axis.truncate(), [0.1, 0.0, 0.0], 0.01);

        let walk = cooked("creep", stride([0.0, 0.0, 1.0], [0.0, 3.0]), flag);
        assert_near(walk.root(60.0).w_axis.truncate(), [0.0, 0.0, 60.0], 1e-2);

        let turn = cooked("creep", stride([0.0; 3], [0.0, 30.0]), flag);
        assert_near(turn.root(3.0).z_axis.truncate(), Vec3::X, 1e-3);
    }
}

#[test]
fn a_loop_that_climbs_on_the_spot_keeps_its_rise() {
    let climb = cooked("climb", stride([0.0, 0.5, 0.0], [0.0; 2]), "--loop");
    assert_near(climb.place("hips", 0.75), [0.0, 0.25, 0.0], 1e-3);
}

/// The walker, with its feet beside its hips in the hierarchy, as IK controls are.
fn walker_with_loose_feet() -> String {
    let mut walker: Value = serde_json::from_str(WALKER).unwrap();
    let nodes = &mut walker["nodes"];
    nodes[0]["children"] = json!([1, 9, 15]);
    for (shin, x) in [(8, -10), (14, 10)] {
        nodes[shin]["children"] = json!([]);
        nodes[shin + 1]["translation"] = json!([x, 6, 0]);
    }
    walker.to_string()
}

#[test]
fn a_root_joint_that_carries_loose_feet_goes_with_the_hips() {
    let folder = Folder::new("loose").with("loose.gltf", walker_with_loose_feet());
    let report = folder.run("cook walker.gltf --rig loose.gltf --root-motion ground");
    assert_eq!(
        (&report["clips"][0]["root_joint"], &report["warnings"]),
        (&json!("Armature"), &json!([]))
    );
    let (walk, source) = (folder.shipped("loose", "walker_Walk"), Player::of_source(WALKER));
    assert_near(walk.root(1.0).w_axis.truncate(), [0.0, 0.0, -0.9], 1e-3);
    for joint in ["Hips", "LeftFoot", "RightFoot", "LeftHand"] {
        for time in [0.0, 0.3, 0.8] {
            let in_world = walk.root(time) * walk.matrix(joint, time);
            assert!(
                in_world.abs_diff_eq(source.matrix(joint, time), 1e-3),
                "{joint} at {time}: {in_world}"
            );
        }
    }
}

#[test]
fn settings_that_need_ground_root_motion_are_reported() {
    let folder = Folder::new("ignored");
    let report = folder.run("cook walker.gltf --close-heading");
    assert!(
        report["warnings"][0].as_str().unwrap().contains("--close-heading does nothing"),
        "{report}"
    );
    assert_eq!(
        folder.run("cook walker.gltf --close-heading --root-motion none")["warnings"],
        json!([])
    );
}

#[test]
fn a_root_joint_that_misses_the_travel_is_reported() {
    let report =
        Folder::new("root").run("cook walker.gltf --root-motion ground --root-joint Armature");
    assert!(report["warnings"][0].as_str().unwrap().contains("\"Hips\" travels"), "{report}");
}
