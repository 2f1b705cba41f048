//! The `character` example.

use super::{SCRATCH, example, printed_by};
use base64::Engine;
use std::path::{Path, PathBuf};
use std::process::Command;

/// One triangle on two joints, of which the upper one nods.
const GLTF: &str = r#"{"asset": {"version": "2.0"},
  "nodes": [{"name": "Head", "translation": [0, 1, 0]}, {"children": [0]}, {"mesh": 0, "skin": 0}],
  "skins": [{"joints": [1, 0]}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 2, "JOINTS_0": 3, "WEIGHTS_0": 4}, "indices": 5}]}],
  "buffers": [{"uri": "data:application/octet-stream;base64,DATA", "byteLength": 103}],
  "bufferViews": [{"buffer": 0, "byteLength": 103}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
    {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC4"},
    {"bufferView": 0, "byteOffset": 40, "componentType": 5126, "count": 3, "type": "VEC3"},
    {"bufferView": 0, "byteOffset": 76, "componentType": 5121, "count": 3, "type": "VEC4"},
    {"bufferView": 0, "byteOffset": 88, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC4"},
    {"bufferView": 0, "byteOffset": 100, "componentType": 5121, "count": 3, "type": "SCALAR"}],
  "animations": [{"name": "Nod", "samplers": [{"input": 0, "output": 1}],
      "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]}]}"#;

fn character(name: &str) -> (Command, PathBuf) {
    let (mut command, folder) =
        (example("character"), Path::new(SCRATCH).join("character").join(name));
    std::fs::create_dir_all(&folder).unwrap();
    command.arg("--out").arg(&folder);
    (command, folder)
}

fn with_model(name: &str, text: &str) -> Command {
    let keys = [0.0f32, 1.0, 0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.0, 0.8];
    let floats = keys.into_iter().chain([-0.3, 0.0, 0.0, 0.3, 0.0, 0.0, 0.0, 0.2, 0.0]);
    let bytes =
        [[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0], [255, 0, 0, 0], [255, 0, 0, 0], [255, 0, 0, 0]];
    let data: Vec<u8> =
        floats.flat_map(f32::to_le_bytes).chain(bytes.concat()).chain([0, 1, 2]).collect();
    let (mut command, folder) = character(name);
    let path = folder.join("model.gltf");
    std::fs::write(&path, text.replace("DATA", &base64::prelude::BASE64_STANDARD.encode(data)))
        .unwrap();
    command.arg(path);
    command
}

fn number_after(printed: &str, words: &str) -> f32 {
    printed.split_once(words).unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

/// Runs the example, and returns what it printed.
fn assert_drives((mut command, folder): (Command, PathBuf)) -> String {
    let printed = printed_by(&mut command);
    let [cut, crossfade, transition] =
        ["cut: ", "crossfade: ", "transition: "].map(|name| number_after(&printed, name));
    assert!(cut > 10.0 * crossfade && crossfade > 4.0 * transition, "{printed}");
    assert!(number_after(&printed, "worst miss: ") < 0.1, "{printed}");
    let svg = std::fs::read_to_string(folder.join("switch.svg")).unwrap();
    assert!(svg.trim_end().ends_with("</svg>") && !svg.contains("NaN"));

    let mut film =
        gif::Decoder::new(std::fs::File::open(folder.join("character.gif")).unwrap()).unwrap();
    let mut frame = || film.read_next_frame().unwrap().unwrap().buffer.to_vec();
    let (first, second) = (frame(), frame());
    let colours: std::collections::HashSet<_> = first.iter().collect();
    assert!(colours.len() > 15 && first != second, "the mesh is shaded, and moves");
    printed
}

#[test]
fn a_generated_character_is_driven_and_drawn() {
    let printed = assert_drives(character("generated"));
    // 2 s at 1.1 m/s, 1 s of speeding up, and 1.75 s at 3 m/s.
    assert!((number_after(&printed, "vertices, ") - 9.5).abs() < 0.3, "{printed}");
}

#[test]
#[ignore = "needs Fox.glb in QUATKERN_SHARED"]
fn the_fox_is_driven_and_drawn() {
    let (mut command, folder) = character("fox");
    command.arg(Path::new(&std::env::var_os("QUATKERN_SHARED").unwrap()).join("data/gltf/Fox.glb"));
    assert!(assert_drives((command, folder)).contains("1728 vertices"));
}

#[test]
fn a_model_is_read_and_its_faults_are_named() {
    assert!(printed_by(&mut with_model("sound", GLTF)).starts_with("3 joints, 3 vertices"));
    let clothed = GLTF.replace(
        r#""skin": 0}"#,
        r#""skin": 0}, {"name": "Headgear", "mesh": 0, "skin": 0}, {"mesh": 0, "skin": 0}"#,
    );
    assert!(printed_by(&mut with_model("clothed", &clothed)).starts_with("5 joints, 9 vertices"));
    let mirrored =
        GLTF.replace(r#"{"children": [0]}"#, r#"{"children": [0], "scale": [1, 1, -1]}"#);
    let [plain, mirrored] = [GLTF, &mirrored].map(|text| printed_by(&mut with_model("gaze", text)));
    let [plain, mirrored] = [plain, mirrored].map(|printed| number_after(&printed, "worst miss: "));
    assert!(plain < 45.0 && mirrored < 45.0, "{plain} {mirrored}");
    for (sound, faulty, complaint) in [
        (r#""mesh": 0, "#, "", "no triangles"),
        (r#""animations""#, r#""others""#, "no animations"),
        (r#""skin": 0"#, r#""skin": 1"#, "skin 1 is missing"),
        ("[1, 0]", "[1]", "a joint that its skin lacks"),
        (r#""POSITION": 2"#, r#""POSITION": 9"#, "accessor 9 is missing"),
        (r#""JOINTS_0": 3"#, r#""JOINTS_0": 2"#, "accessor 2: its type is"),
        (r#""byteOffset": 100"#, r#""byteOffset": 88"#, "a vertex that the mesh lacks"),
    ] {
        let output = with_model("faulty", &GLTF.replace(sound, faulty)).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(complaint), "{faulty}: {said}");
    }
}
