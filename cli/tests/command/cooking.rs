//! The settings of each clip.

use crate::writing::{Gltf, arm};
use crate::{Folder, Player, WALKER, assert_near};
use glam::Vec3;
use quatkern::clip::Playback;
use quatkern::crowd::{Layer, LayerMode, Outputs, scratch_size};
use quatkern::skeleton::Poses;
use quatkern::{Frame, GridMut, Kernels, Mat4};
use quatkern_tool::body::{Body, poses};
use quatkern_tool::import::{Contents, Model};
use serde_json::json;

#[test]
fn the_mesh_stays_within_the_tolerance_and_the_legs_come_before_the_hands() {
    let folder = Folder::new("plain");
    let report = folder.run("cook walker.gltf --out out");
    assert_eq!(folder.list("out"), ["walker.qkrig", "walker_Walk.qkclip"]);
    assert_eq!(report["clips"][0]["tolerance"], 1e-4);
    assert_eq!(report["clips"][0]["bytes"], folder.read("out/walker_Walk.qkclip").len());

    let (cooked, source) =
        (folder.shipped("out/walker", "out/walker_Walk"), Player::of_source(WALKER));
    let model = Model::parse(WALKER.as_bytes(), None, Contents::All).unwrap();
    let surface = Body::of(&model).unwrap().surface;
    for time in [0.0, 0.21, 0.5, 0.87, 1.0] {
        for (&position, entries) in surface.positions.iter().zip(surface.entries.chunks(4)) {
            let entry = usize::from(entries[0]);
            let point = glam::Mat4::from_cols_array_2d(&surface.inverse_binds[entry])
                .transform_point3(position.into());
            let name = &model.joints[surface.joints[entry]].name;
            let [got, wanted] =
                [&cooked, &source].map(|own| own.matrix(name, time).transform_point3(point));
            // The tolerance holds along three axes, and other directions reach 1.8 times as far.
            assert_near(got, wanted, 1.8e-4);
        }
    }
    let index = |name| cooked.rig.find_joint(name).unwrap();
    assert!(index("RightLeg") < index("LeftHand") && index("LeftHand") < index("Body"));
    assert_eq!(cooked.rig.skin(0).unwrap().joints[2] as usize, index("Head"));
}

#[test]
fn a_loop_gets_root_motion_footfalls_markers_and_a_mirrored_copy() {
    let folder = Folder::new("loop");
    folder.run(
        "cook walker.gltf --close-loop --root-motion ground --footfalls --marker clap=0.4 --mirror",
    );
    let [walk, image] =
        ["walker_Walk", "walker_Walk_mirrored"].map(|own| folder.shipped("walker", own));
    walk.assert_markers(&[("LeftFoot", 0.2), ("clap", 0.4), ("RightFoot", 0.7)], 0.04);
    image.assert_markers(&[("RightFoot", 0.2), ("clap", 0.4), ("LeftFoot", 0.7)], 0.04);
    for own in [&walk, &image] {
        assert_near(own.root(2.5).w_axis.truncate(), [0.0, 0.0, -2.25], 1e-3);
        assert_near(own.place("Hips", 0.6), [0.0, 0.86, 0.0], 1e-3);
    }
    for (left, right) in [("LeftHand", "RightHand"), ("RightFoot", "LeftFoot")] {
        assert_near(
            image.place(right, 0.31),
            walk.place(left, 0.31) * Vec3::new(-1.0, 1.0, 1.0),
            4e-4,
        );
    }
}

#[test]
fn footfalls_are_found_in_a_clip_that_was_made_on_the_spot() {
    let mut walker: serde_json::Value = serde_json::from_str(WALKER).unwrap();
    walker["animations"][0]["channels"].as_array_mut().unwrap().remove(0);
    let folder = Folder::new("spot").with("spot.gltf", walker.to_string());
    folder.run("cook spot.gltf --loop --footfalls");
    folder
        .shipped("spot", "spot_Walk")
        .assert_markers(&[("LeftFoot", 0.2), ("RightFoot", 0.7)], 0.04);
    let report = folder.run("cook spot.gltf --feet RightHand");
    assert!(report["warnings"][0].as_str().unwrap().contains("no foot lands"));
}

#[test]
fn a_trimmed_clip_starts_at_zero_and_can_be_closed() {
    let folder = Folder::new("trim");
    folder.run("cook walker.gltf --start 0.205 --end 0.7 --marker hit=0.5");
    let (cut, source) = (folder.shipped("walker", "walker_Walk"), Player::of_source(WALKER));
    assert!((cut.clip.duration() - 0.5).abs() < 1e-6, "the cut moves to the key at 0.2 s");
    assert_near(cut.place("RightFoot", 0.3), source.place("RightFoot", 0.5), 2e-4);
    cut.assert_markers(&[("hit", 0.3)], 1e-6);

    folder.run("cook walker.gltf --start 0.2 --end 0.7 --close-loop --root-motion ground");
    let closed = folder.shipped("walker", "walker_Walk");
    assert_near(closed.place("RightFoot", 0.49999), closed.place("RightFoot", 0.0), 1e-3);
    folder.assert_fails("cook walker.gltf --start 2", 1, "its keys run from 0.000 s to 1.000 s");
    folder.assert_fails(
        "cook walker.gltf --end 0.5 --marker late=0.9",
        1,
        "\"late\" at 0.9 s is outside",
    );
}

#[test]
fn an_additive_clip_over_its_reference_gives_the_source() {
    let (folder, source) = (Folder::new("additive"), Player::of_source(WALKER));
    folder.run("cook walker.gltf -o plain --tolerance 1e-5");
    for (flags, reference_time, frame) in [
        ("rest", None, Frame::Body),
        ("first-frame --additive-frame world", Some(0.0), Frame::World),
        ("Walk --additive-time 0.5", Some(0.5), Frame::Body),
    ] {
        folder.run(&format!("cook walker.gltf --additive {flags}"));
        let Player { rig, clip } = folder.shipped("walker", "walker_Walk");
        let base = folder.shipped("walker", "plain/walker_Walk").clip;
        let base = reference_time
            .map_or(Model::from(&rig).rest(), |time| poses::local(&base, &[time]).unwrap());
        let (clips, mut matrices) = ([clip], vec![Mat4::ZERO; base.len()]);
        let added = Layer::new(Playback::new(&clips, 0, 0.8)).with_mode(LayerMode::Additive(frame));
        let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, base.len()).unwrap());
        let (layers, scratch) =
            ([Layer::new(Poses::shared(&base)), added], &mut vec![0; scratch_size(base.len(), 2)]);
        Kernels::fastest()
            .animate(&out, rig.skeleton(), &layers, &Default::default(), scratch)
            .unwrap();
        let foot = matrices[rig.find_joint("LeftFoot").unwrap()].columns[3];
        assert_near(Vec3::from_slice(&foot), source.place("LeftFoot", 0.8), 1e-3);
    }
}

fn curves(Player { rig, clip }: &Player, time: f64) -> Vec<f32> {
    let (clips, mut values) = ([clip], vec![f32::NAN; rig.curve_count()]);
    let (out, layers) = (
        GridMut::new(&mut values, rig.curve_count()).unwrap(),
        [Layer::new(Playback::new(&clips, 0, time))],
    );
    Kernels::fastest().blend_curves(out, rig.skeleton(), &layers, &rig.curve_options()).unwrap();
    values
}

#[test]
fn morph_weights_keep_their_keys_and_their_defaults() {
    let mut file = arm();
    file.animation("still");
    file.channel(0, "scale", &[0.0], &[[1.0; 3]]);
    let folder = Folder::new("morphs").with("arm.glb", file.glb());
    folder.run("cook arm.glb");
    assert_eq!(curves(&folder.shipped("arm", "arm_wave"), 1.5), [0.75, 0.25]);
    assert_eq!(curves(&folder.shipped("arm", "arm_still"), 0.0), [0.25, 0.5]);
}

#[test]
fn mirroring_keeps_steps_and_exchanges_curves() {
    let mut file = Gltf::new(json!([{"name": "face", "mesh": 0}]));
    file.json["meshes"] = json!([{"primitives": [{"targets": [{}, {}, {}]}], "extras": {"targetNames": ["winkLeft", "jaw", "winkRight"]}}]);
    file.animation("wink");
    file.channel(
        0,
        "translation",
        &[0.0, 0.3, 1.0],
        &[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [3.0, 0.0, 0.0]],
    );
    file.channel(0, "weights", &[0.0], &[[1.0], [0.5], [0.0]]);
    file.json["animations"][0]["samplers"][0]["interpolation"] = json!("STEP");
    let folder = Folder::new("wink").with("a.glb", file.glb());
    folder.run("cook a.glb --mirror");
    let image = folder.shipped("a", "a_wink_mirrored");
    assert_eq!(curves(&image, 0.5), [0.0, 0.5, 1.0]);
    assert_near(image.place("face", 0.29), [-1.0, 0.0, 0.0], 1e-4);
    assert_near(image.place("face", 0.3), [-2.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_loop_whose_keys_start_late_does_not_freeze() {
    let mut file = Gltf::new(json!([{"name": "top"}]));
    file.animation("spin");
    let times: Vec<_> = (1..=25u8).map(|frame| f32::from(frame) / 24.0).collect();
    let heights: Vec<_> = (0..25u8)
        .map(|key| [0.0, (f32::from(key) * std::f32::consts::TAU / 24.0).sin(), 0.0])
        .collect();
    file.channel(0, "translation", &times, &heights);
    let folder = Folder::new("late").with("a.glb", file.glb());
    for clip in folder.run("cook a.glb --loop --mirror")["clips"].as_array().unwrap() {
        assert!((clip["seconds"].as_f64().unwrap() - 1.0).abs() < 1e-6, "{clip}");
    }
}

#[test]
fn a_clips_table_beats_the_flags_which_beat_the_defaults() {
    let settings = r#"
        [defaults]
        tolerance = 0.002
        loop = true

        [clips.Walk]
        root-motion = "ground"

        [clips.step]
        from = "Walk"
        end = 0.5
        loop = false
        tolerance = 1
        markers = [{ name = "hit", time = 0.25 }]

        [clips.unused]
        from = "walker"
        skip = true
    "#;
    let folder = Folder::new("settings")
        .with("a.toml", format!("\u{feff}{}", settings.replace('\n', "\r\n")));
    let report = folder.run("cook walker.gltf --settings a.toml --tolerance 0.001 -o out");
    assert_eq!(folder.list("out"), ["step.qkclip", "walker.qkrig", "walker_Walk.qkclip"]);
    assert_eq!([&report["clips"][0]["tolerance"], &report["clips"][1]["tolerance"]], [0.001, 1.0]);
    let [walk, step] = ["out/walker_Walk", "out/step"].map(|own| folder.shipped("out/walker", own));
    assert_eq!(
        [&walk, &step].map(|own| (own.clip.loops(), own.clip.travels())),
        [(true, true), (false, false)]
    );
    step.assert_markers(&[("hit", 0.25)], 1e-9);
    folder.run("cook walker.gltf --settings a.toml --clip step -o one");
    assert_eq!(folder.list("one"), ["step.qkclip", "walker.qkrig"]);
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    for (settings, message) in [
        ("[defaults]\nlooop = true", "a.toml: line 2: unknown field `looop`"),
        ("[clips.Walk]\n\ntolerance = 0", "line 3: expected a positive number"),
        ("[clips.Walk]\nstart = 0,5", "a.toml: line 2: "),
        ("[clips.Run]", "no animation is called \"Run\"; there are \"Walk\""),
        ("[clips.Walk]\n[clips.walker]", "two tables"),
        ("[clips.Walk]\nfeet = ['Paw']", "the rig has no joint \"Paw\""),
        ("[joints]\nHips = 'pelvis'", "no file has a joint \"pelvis\""),
        ("[defaults]\nadditive = 'rest'\nroot-motion = 'full'", "cannot have root motion"),
    ] {
        let folder = Folder::new("mistakes").with("a.toml", settings);
        folder.assert_fails("cook walker.gltf --settings a.toml", 1, message);
        assert_eq!(folder.list("."), ["a.toml", "walker.gltf"]);
    }
    let folder = Folder::new("mistakes");
    folder.assert_fails("cook walker.gltf --tolerance 0,01", 2, "a number such as 0.25");
    folder.assert_fails("cook", 2, "Usage");
}

#[test]
fn the_settings_of_the_manual_are_valid() {
    let manual = include_str!("../../../docs/tool.md");
    let settings = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    let mut hero: serde_json::Value = serde_json::from_str(WALKER).unwrap();
    let named = |name| json!({"name": name, "samplers": hero["animations"][0]["samplers"], "channels": hero["animations"][0]["channels"]});
    hero["animations"] = ["Walk", "Attack", "Breathe", "TPose"].map(named).into_iter().collect();
    let folder =
        Folder::new("manual").with("hero.glb", hero.to_string()).with("hero.toml", settings);
    folder.run("cook hero.glb --settings hero.toml --out shipped");
    let wanted = [
        "hero.qkrig",
        "hero_Breathe.qkclip",
        "hero_Walk.qkclip",
        "hero_Walk_mirrored.qkclip",
        "jab.qkclip",
    ];
    assert_eq!(folder.list("shipped"), wanted);
}
