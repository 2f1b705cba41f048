//! The `cook` example, on files that are written here.

use super::{SCRATCH, example, printed_by, support};
use base64::Engine;
use glam::{DQuat, DVec3};
use quatkern::clip::{Clip, Playback};
use quatkern::skeleton::{PosesMut, Transform};
use quatkern::{GridMut, Kernels, crowd};
use std::path::{Path, PathBuf};
use support::assert_within;
use support::reference::{angle, wide, wide_vector};

/// A hand, which comes before its parent, and an arm that is a matrix: a quarter turn about z, twice
/// the size. Its weights are bytes, and outlast the joints.
const GLTF: &str = r#"{"asset": {"version": "2.0"},
  "extensionsRequired": ["KHR_draco_mesh_compression"],
  "nodes": [{"name": "hand", "translation": [1, 0, 0]},
    {"name": "arm", "children": [0], "matrix": [0,2,0,0, -2,0,0,0, 0,0,2,0, 5,6,7,1]}],
  "buffers": [{URI "byteLength": 52}],
  "bufferViews": [{"buffer": 0, "byteLength": 52}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
    {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC4"},
    {"bufferView": 0, "byteOffset": 40, "componentType": 5126, "count": 2, "type": "SCALAR"},
    {"bufferView": 0, "byteOffset": 48, "componentType": 5121, "normalized": true, "count": 4, "type": "SCALAR"}],
  "animations": [{"name": "../Wave", "samplers": [{"input": 0, "output": 1}, {"input": 2, "output": 3}],
      "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}},
        {"sampler": 1, "target": {"node": 0, "path": "weights"}}]},
    {"name": "../wave", "samplers": [{"input": 0, "output": 1, "interpolation": "STEP"}],
      "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]}]}"#;

fn buffer() -> Vec<u8> {
    let floats = [0.0f32, 1.0, 0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8, 0.0, 2.0];
    floats.into_iter().flat_map(f32::to_le_bytes).chain([0, 255, 255, 0]).collect()
}

fn embedded() -> String {
    let text = base64::prelude::BASE64_STANDARD.encode(buffer());
    GLTF.replace("URI", &format!(r#""uri": "data:application/octet-stream;base64,{text}","#))
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(SCRATCH).join("cook").join(name);
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn cook(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> std::process::Command {
    std::fs::write(folder.join(name), contents).unwrap();
    let mut command = example("cook");
    command.current_dir(folder).args([name, "--tolerance", "0.001", "--out", "out"]);
    command.args(["--skin-distance", "1"]);
    command
}

/// Loads a clip that the example saved, and checks its row of the printed table.
fn saved(folder: &Path, name: &str, printed: &str) -> Clip {
    let bytes = std::fs::read(folder.join("out").join(name)).unwrap();
    let row = printed.lines().find_map(|line| line.strip_prefix(name)).expect(printed);
    let numbers: Vec<f64> = row.split_whitespace().take(4).map(|n| n.parse().unwrap()).collect();
    assert!(numbers[0] == bytes.len() as f64 && numbers[1] > 0.0 && numbers[3] <= 0.001, "{row}");
    Clip::from_bytes(&bytes).unwrap()
}

fn assert_pose(clip: &Clip, time: f64, wanted: [(DQuat, [f64; 3], f64); 2]) {
    let (clips, times, mut pose) = ([clip], [time], [Transform::IDENTITY; 2]);
    let (out, playback) = (PosesMut::new(&mut pose, 2).unwrap(), Playback::new(&clips, 0, &times));
    Kernels::fastest()
        .sample(out, None, playback, &mut vec![0; crowd::scratch_size(2, 0)])
        .unwrap();
    for (got, (rotation, translation, scale)) in pose.into_iter().zip(wanted) {
        let errors = [
            angle(wide(got.rotation), rotation),
            wide_vector(got.translation).distance(translation.into()),
            wide_vector(got.scale).distance(DVec3::splat(scale)),
        ];
        assert_within(support::worst(errors), 0.0015, got);
    }
}

#[test]
fn a_bvh_file_is_cooked_and_plotted() {
    let text = "HIERARCHY\nROOT Hip\n{\nOFFSET 0 0 0\nCHANNELS 2 Zposition Zrotation\n\
                JOINT Knee\n{\nOFFSET 2 0 0\nCHANNELS 1 Xrotation\n}\n}\n\
                MOTION\nFrames: 3\nFrame Time: 0.5\n0 0 0\n4 30 -45\n0 0 0\n";
    let folder = empty_folder("bvh");
    let printed = printed_by(cook(&folder, "leg.BVH", text).args(["--plot", "--loop"]));
    let (hip, knee) =
        (DQuat::from_rotation_z(30f64.to_radians()), DQuat::from_rotation_x(-45f64.to_radians()));
    let wanted = [(hip, [0.0, 0.0, 4.0], 1.0), (knee, [2.0, 0.0, 0.0], 1.0)];
    assert_pose(&saved(&folder, "leg.qkclip", &printed), 7.5, wanted);
    let svg = std::fs::read_to_string(folder.join("out/sizes.svg")).unwrap();
    assert!(svg.trim_end().ends_with("</svg>") && svg.contains("<circle") && !svg.contains("NaN"));
}

#[test]
fn each_form_of_gltf_gives_its_joints_and_weights() {
    let mut json = GLTF.replace("URI", "");
    json += &" ".repeat(json.len().wrapping_neg() % 4);
    let word = |number: usize| (number as u32).to_le_bytes();
    let glb = [
        &b"glTF"[..],
        &word(2),
        &word(28 + json.len() + 52),
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(52),
        b"BIN\0",
        &buffer(),
    ]
    .concat();
    let beside = format!("\u{feff}{}", GLTF.replace("URI", r#""uri": "the%20keys.bin","#));
    for (name, contents) in
        [("a.glb", glb), ("a.gltf", embedded().into()), ("a.GLTF", beside.into())]
    {
        let folder = empty_folder("gltf");
        std::fs::write(folder.join("the keys.bin"), buffer()).unwrap();
        let printed = printed_by(cook(&folder, name, contents).arg("--names"));
        assert!(printed.contains("joint 0: arm\njoint 1: hand\ncurve 0: hand, morph target 0\n"));
        let arm = (DQuat::from_rotation_z(90f64.to_radians()), [5.0, 6.0, 7.0], 2.0);
        let hand = |turn: f64| (DQuat::from_rotation_x(turn), [1.0, 0.0, 0.0], 1.0);
        let clips =
            ["a____Wave.qkclip", "a____wave_2.qkclip"].map(|name| saved(&folder, name, &printed));
        assert_pose(&clips[0], 0.5, [arm, hand(0.6f64.asin())]);
        assert_pose(&clips[1], 0.9, [arm, hand(0.0)]);
        let mut weights = [0.0f32; 2];
        let (out, playback) =
            (GridMut::new(&mut weights, 2).unwrap(), Playback::new(&clips, 0, &[1.5f32]));
        Kernels::fastest().sample_curves(out, playback).unwrap();
        assert_eq!(weights, [0.75, 0.25]);
    }
}

#[test]
fn a_fault_in_a_gltf_file_is_named() {
    let folder = empty_folder("faults");
    for (sound, faulty, message) in [
        (r#""children": [0]"#, r#""children": [0, 1]"#, "its own ancestor"),
        (r#""children": [0]"#, r#""children": [9]"#, "node 9 is missing"),
        ("-2,0,0,0", "-2,1,0,0", "node 1 has a matrix that shears"),
        (r#""node": 0"#, r#""node": 2"#, "channel 0: "),
        (r#""path": "weights""#, r#""path": "colour""#, "channel 1: "),
        (r#""output": 3"#, r#""output": 4"#, "animation ../Wave: "),
        (r#""output": 3"#, r#""output": 1"#, "accessor 1: its type does not suit"),
        (r#""count": 4"#, r#""count": 0"#, "accessor 3: its count"),
        (r#""count": 4"#, r#""count": 6"#, "outside their buffer"),
        (r#""count": 4"#, r#""count": 3"#, "channel 1: the arguments differ in length"),
        (r#""buffer": 0"#, r#""buffer": 1"#, "bufferViews[0].buffer: "),
        (r#""byteOffset": 40"#, r#""byteOffset": 8"#, "channel 1: a key time equals"),
        ("data:", "gone.bin", "buffer 0: "),
        (r#""animations""#, r#""others""#, "no animations"),
        ("]}]}", "]}", "line "),
    ] {
        let output = cook(&folder, "bad.gltf", embedded().replace(sound, faulty)).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{faulty}: {said}");
        assert!(said.starts_with("cook: bad.gltf: ") && said.contains(message), "{faulty}: {said}");
    }
}

#[test]
fn a_tolerance_that_is_bad_or_out_of_reach_is_an_error() {
    let folder = empty_folder("tolerance");
    for (tolerance, message) in [("0,01", "needs a positive number"), ("1e-12", "cannot be met")] {
        let output =
            cook(&folder, "a.gltf", embedded()).args(["--tolerance", tolerance]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(message), "{said}");
    }
}

#[test]
fn a_far_camera_does_not_set_the_default_tolerance() {
    let folder = empty_folder("camera");
    let first_line = |text: String| {
        std::fs::write(folder.join("a.gltf"), text).unwrap();
        let mut command = example("cook");
        let printed = printed_by(command.current_dir(&folder).args(["a.gltf", "--max-rate", "60"]));
        printed.lines().next().unwrap().split_once(',').unwrap().1.to_owned()
    };
    let with_camera =
        embedded().replace("5,6,7,1]}", r#"5,6,7,1]}, {"translation": [0, 5e3, 2e4]}"#);
    assert_eq!(first_line(with_camera), first_line(embedded()));
}
