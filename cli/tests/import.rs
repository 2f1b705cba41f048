//! The glTF importer, on the forms that exporters write and on damaged files.

mod writing;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quatkern_tool::body::{Body, BoneName, Side};
use quatkern_tool::import::{Contents, Format, Model, Property, Surface};
use serde_json::{Value, json};
use std::path::Path;
use writing::{Gltf, arm};

fn parse(bytes: impl AsRef<[u8]>) -> Model {
    Model::parse(bytes.as_ref(), None, Contents::All).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Model::parse(bytes.as_ref(), None, Contents::All).expect_err("a refusal").to_string()
}

fn edited(pointer: &str, value: Value) -> String {
    let (mut file, (parent, key)) = (arm(), pointer.rsplit_once('/').unwrap());
    file.json.pointer_mut(parent).expect(pointer)[key] = value;
    file.text()
}

#[track_caller]
fn assert_is_the_arm(model: &Model) {
    assert_eq!(format!("{model:?}"), format!("{:?}", parse(arm().text())));
}

#[test]
fn joints_skins_curves_and_meshes_are_read() {
    let model = parse(arm().text());
    let joints: Vec<_> =
        model.joints.iter().map(|own| (&*own.name, own.parent, own.index_in_file)).collect();
    assert_eq!(
        joints,
        [("arm", None, 1), ("hand", Some(0), 0), ("face", None, 2), ("hand_2", Some(1), 3)]
    );
    assert_eq!(model.joints[0].rest.scale.to_array(), [2.0; 3]);
    assert_eq!(model.skins[0].joints, [0, 1]);
    let curves: Vec<_> = model.curves.iter().map(|own| (&*own.name, own.rest)).collect();
    assert_eq!(curves, [("face.smile", 0.25), ("face.blink", 0.5)]);
    let channels = &model.animations[0].channels;
    assert_eq!((channels[0].target, channels[1].property), (1, Property::Curves(2)));
    assert!(model.warnings.is_empty());

    let surface = Surface::of(&model).unwrap();
    assert_eq!((surface.influences, &surface.joints[..]), (8, &[0, 1, 3][..]));
    assert_eq!((&surface.entries[..2], &surface.weights[..3]), (&[0, 1][..], &[0.5, 0.5, 0.0][..]));
    assert_eq!(
        (surface.entries[24], surface.weights[24]),
        (2, 1.0),
        "the rigid mesh follows its node"
    );
    assert_eq!(surface.morphed(&[0.25, 0.5])[1], [1.25, 0.0, 0.0]);

    let stored = parse(model.rig().unwrap().to_bytes().unwrap());
    assert_eq!(
        (stored.format, &stored.curves, &stored.skins),
        (Format::Rig, &model.curves, &model.skins)
    );
}

#[test]
fn a_nodes_own_weights_replace_those_of_its_mesh() {
    let model = parse(edited("/nodes/2/weights", json!([1, 0.75])));
    assert_eq!([model.curves[0].rest, model.curves[1].rest], [1.0, 0.75]);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    fn as_floats(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64()),
            Value::Array(items) => items.iter_mut().for_each(as_floats),
            Value::Object(members) => members.values_mut().for_each(as_floats),
            _ => {}
        }
    }
    let (text, mut floats) = (arm().text(), arm());
    as_floats(&mut floats.json);
    assert!(floats.text().contains(r#""node":0.0"#));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [arm().glb(), floats.glb(), format!("\u{feff}\r\n{text}\0\0").into(), utf16] {
        assert_is_the_arm(&parse(bytes));
    }
}

#[test]
fn buffers_are_found_beside_the_model_and_nowhere_else() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("buffers");
    std::fs::create_dir_all(folder.join("model")).unwrap();
    for name in ["model/the keys.bin", "shared.bin", "private.txt"] {
        std::fs::write(folder.join(name), arm().buffer).unwrap();
    }
    let read = |uri: &str| {
        std::fs::write(folder.join("model/a.txt"), arm().with_uri(Some(uri))).unwrap();
        Model::read(folder.join("model/a.txt"), Contents::All)
    };
    for uri in ["the%20keys.bin", "./the keys.bin", "..\\shared.bin"] {
        assert_is_the_arm(&read(uri).unwrap());
    }
    for (uri, message) in [
        ("gone.bin", "buffer 0: \"gone.bin\": there is no such file"),
        ("../private.txt", "must be a .bin file"),
        (folder.join("shared.bin").to_str().unwrap(), "only paths that are relative"),
    ] {
        let said = read(uri).unwrap_err().to_string();
        assert!(said.contains("a.txt: ") && said.contains(message), "{said}");
    }
}

#[test]
fn channels_that_move_no_node_are_skipped_with_a_warning() {
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}});
    for (target, warning) in [
        (json!({"path": "weights"}), "skipped channel 1, which has no node"),
        (json!({"path": "pointer", "extensions": pointer}), "pointer \"/materials/0/alphaCutoff\""),
        (json!({"path": "colour", "node": 0}), "animates \"colour\""),
    ] {
        let model = parse(edited("/animations/0/channels/1/target", target));
        assert_eq!(model.animations[0].channels.len(), 1);
        assert!(model.warnings[0].contains(warning), "{:?}", model.warnings);
    }
}

fn first_values(file: &Gltf) -> Vec<f32> {
    parse(file.text()).animations.remove(0).channels.remove(0).values
}

#[test]
fn accessors_may_be_zeros_sparse_strided_or_quantised() {
    let mut file = Gltf::new(json!([{}]));
    file.animation("");
    file.channel(0, "translation", &[0.0, 1.0], &[[9.0; 3]; 2]);
    file.json["accessors"][1] = json!({"componentType": 5126, "type": "VEC3", "count": 2});
    assert_eq!(first_values(&file), [0.0; 6]);

    let (indices, values) = (file.view(&[1]), file.view(bytemuck::cast_slice(&[1f32, 2.0, 3.0])));
    file.json["accessors"][1]["sparse"] = json!({"count": 1,
        "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    assert_eq!(first_values(&file), [0.0, 0.0, 0.0, 1.0, 2.0, 3.0]);

    let view = file.view(bytemuck::cast_slice(&[i16::MIN, 0, i16::MAX, 7, -32767, 0, 0]));
    file.json["bufferViews"][view]["byteStride"] = json!(8);
    file.json["accessors"][1] =
        json!({"bufferView": view, "componentType": 5122, "type": "VEC3", "count": 2});
    assert_eq!(first_values(&file), [-32768.0, 0.0, 32767.0, -32767.0, 0.0, 0.0]);
    file.json["accessors"][1]["normalized"] = json!(true);
    assert_eq!(first_values(&file), [-1.0, 0.0, 1.0, -1.0, 0.0, 0.0]);
}

/// Each of these is what gltfpack 1.3 makes of `files/walker.gltf`, with the flags in its name.
const PACKED: [&[u8]; 3] = [
    include_bytes!("files/walker-kn.glb"),
    include_bytes!("files/walker-kn-cc.glb"),
    include_bytes!("files/walker-kn-cz.glb"),
];

#[test]
fn gltfpacks_files_move_as_their_source_does() {
    use quatkern_tool::body::poses;
    let moved = |model: &Model| {
        let body = Body::of(model).unwrap();
        let clip = model.clip(&body.skeleton, &model.animations[0], &Default::default()).unwrap();
        let pose = poses::matrices(&body.skeleton, &poses::local(&clip, &[0.3]).unwrap()).unwrap();
        let (surface, palette) = (&body.surface, poses::palette(&body.surface, &pose));
        let vertex = |index: u32| {
            let entry = surface.entries[index as usize * surface.influences];
            palette[usize::from(entry)].transform_point3(surface.positions[index as usize].into())
        };
        let centre = |corners: &[u32; 3]| corners.map(vertex).iter().sum::<glam::Vec3>() / 3.0;
        surface.triangles.iter().map(centre).collect::<Vec<_>>()
    };
    let wanted = moved(&parse(include_bytes!("files/walker.gltf")));
    for model in PACKED.map(parse) {
        let got = moved(&model);
        assert!(model.warnings.is_empty() && got.len() == wanted.len() && !got.is_empty());
        assert!(wanted.iter().all(|centre| got.iter().any(|own| own.distance(*centre) < 2e-3)));
    }
}

#[test]
fn vrm_bones_and_expressions_are_read() {
    let old = json!({"VRM": {"humanoid": {"humanBones": [{"bone": "leftThumbProximal", "node": 0}]},
        "blendShapeMaster": {"blendShapeGroups": [{"name": "Joy", "presetName": "joy"}]}}});
    let bones = json!({"humanBones": {"leftThumbMetacarpal": {"node": 0}}});
    let new = json!({"VRMC_vrm": {"humanoid": bones, "expressions": {"preset": {"happy": {}}}}});
    for model in [old, new].map(|extension| parse(edited("/extensions", extension))) {
        assert_eq!((model.format, &*model.curves[2].name), (Format::Vrm, "happy"));
        assert_eq!(model.joints[1].humanoid_bone.as_deref(), Some("leftThumbMetacarpal"));
    }
    let mut file = Gltf::new(json!([{}, {}]));
    file.json["extensions"] = json!({"VRMC_vrm_animation": {"humanoid": bones, "expressions": {"custom": {"wink": {"node": 1}}}}});
    file.animation("");
    file.channel(1, "translation", &[0.0, 1.0], &[[0.25, 9.0, 9.0], [1.5, 9.0, 9.0]]);
    let model = parse(file.glb());
    assert_eq!((model.format, &*model.curves[0].name), (Format::Vrma, "wink"));
    assert_eq!(first_values(&file), [0.25, 1.0]);
}

#[test]
fn a_fault_is_named() {
    for (pointer, value, message) in [
        ("/asset/version", json!("1.0"), "glTF version 1.0"),
        ("/nodes/0/children", json!([1]), "its own ancestor"),
        ("/nodes/0/scale", json!(["1", 1, 1]), "expected a number at line 1"),
        ("/nodes/0/children", json!([9]), "node 9 is missing"),
        ("/nodes/2/children", json!([0]), "node 0 has two parents"),
        ("/nodes/0/children", json!([0.5]), "nodes[0].children[0]: 0.5 is not a whole number"),
        (
            "/nodes/1/matrix",
            json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]),
            "node 1: its matrix shears",
        ),
        (
            "/animations/0/channels/0/target/node",
            json!(4),
            "\"wave\": channel 0: node 4 is missing",
        ),
        ("/animations/0/samplers/1/output", json!(40), "channel 1: accessor 40 is missing"),
        ("/animations/0/samplers/1/output", json!(5), "accessor 5: its type is \"VEC4\""),
        ("/animations/0/samplers/1/input", json!(7), "key 2 is at 1 s"),
        ("/animations/0/samplers/1/interpolation", json!("CUBICSPLINE"), "do not suit its 2 keys"),
        ("/accessors/7/count", json!(2), "it has 1 weights for 2 morph targets"),
        ("/accessors/7/count", json!(6), "accessor 7: it does not fit buffer view 7"),
        ("/accessors/7/count", json!(4e9), "its count is 4000000000"),
        ("/bufferViews/7/buffer", json!(1), "buffer 1 is missing"),
        ("/bufferViews/7/byteLength", json!(1000), "runs past the end of buffer 0"),
    ] {
        let said = refusal(edited(pointer, value));
        assert!(said.contains(message), "{pointer}: {said}");
    }
    let glb = arm().glb();
    assert!((4..glb.len()).all(|end| !refusal(&glb[..end]).is_empty()));
    assert!(
        refusal("Kaydara FBX Binary").contains("FBX") && refusal("<html>").contains("not a glTF")
    );
}

#[test]
fn a_mesh_that_cannot_be_read_costs_only_itself() {
    let mut draco = arm();
    draco.json["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_draco_mesh_compression": {}});
    draco.json["accessors"][0]["bufferView"] = Value::Null;
    for (text, warning) in
        [(draco.text(), "Draco"), (edited("/skins/0/joints", json!([1])), "its skin lacks")]
    {
        let model = parse(text);
        assert_eq!((model.meshes.len(), model.animations.len()), (1, 1));
        assert!(model.warnings[0].contains(warning), "{:?}", model.warnings);
    }
}

#[test]
fn bones_are_known_by_the_names_of_the_usual_rigs() {
    let thighs = [
        "mixamorig:LeftUpLeg",
        "mixamorigLeftUpLeg",
        "thigh_l",
        "DEF-thigh.L",
        "lThigh",
        "Bip01 L Thigh",
        "J_Bip_L_UpperLeg",
        "leftUpperLeg",
        "LeftHip",
        "CC_Base_L_Thigh",
    ];
    for name in thighs {
        assert!(BoneName::new(name).is(Side::Left, "upperleg"), "{name}");
    }
    for name in ["RightHandPinky2", "pinky_02_r", "rightLittleIntermediate", "f_pinky.02.R"] {
        assert!(BoneName::new(name).is(Side::Right, "little2"), "{name}");
    }
    for name in ["LHipJoint", "ik_foot_l", "LeftToe_End", "Armature"] {
        assert_eq!(BoneName::new(name).part, None, "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn damaged_bytes_give_a_refusal_or_a_model_that_can_be_used(
        which in 0..4usize,
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = PACKED.get(which).map_or(arm().glb(), |packed| packed.to_vec());
        // Other damage to the JSON only breaks its syntax.
        let json_end = 20 + usize::from(u16::from_le_bytes([bytes[12], bytes[13]]));
        let places: Vec<_> = (20..bytes.len()).filter(|&at| at >= json_end || bytes[at].is_ascii_digit()).collect();
        for (place, byte) in damage {
            let at = *place.get(&places);
            bytes[at] = if at < json_end { b'0' + byte % 10 } else { byte };
        }
        if let Ok(model) = Model::parse(&bytes, None, Contents::All) && let Ok(body) = Body::of(&model) {
            prop_assert!(body.size > 0.0 && body.hips() < model.joints.len());
            for animation in &model.animations {
                if let Ok(clip) = model.clip(&body.skeleton, animation, &Default::default()) {
                    prop_assert_eq!(clip.joint_count(), model.joints.len());
                    prop_assert!(body.root_joint(animation) < model.joints.len());
                }
            }
        }
    }
}
