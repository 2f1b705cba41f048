//! The files that the command writes, and how it fails.

use crate::Folder;
use crate::writing::Gltf;
use serde_json::{Value, json};

fn with_clips(joint: &str, names: &[&str]) -> Vec<u8> {
    let mut file = Gltf::new(json!([{"name": joint}]));
    for name in names {
        file.animation(name);
        file.channel(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0, 2.0, 3.0]]);
    }
    file.glb()
}

#[test]
fn names_from_a_file_stay_text() {
    let (joint, long) = ("<b>\"\u{1b}[2J", "é".repeat(300));
    let model = with_clips(joint, &["../x", "a/b", "a\\b", "same", "Same", "<b>&", &long]);
    let folder = Folder::new("names")
        .with("m.glb", model)
        .with("a.toml", "[clips.con]\nfrom = 'same'\n[clips.same]");
    let report = folder.run("cook m.glb -o out --plot --settings a.toml");
    assert_eq!(folder.list("."), ["a.toml", "m.glb", "out", "walker.gltf"]);
    let stems = [
        "_con",
        "m_Same_2",
        "m____x",
        "m__b__",
        "m_a_b",
        "m_a_b_2",
        "m_same",
        &format!("m_{}", &long[..198]),
    ];
    let mut wanted: Vec<_> = stems.map(|stem| format!("{stem}.qkclip")).into();
    wanted.extend(["m.qkrig".to_owned(), "sizes.svg".to_owned()]);
    wanted.sort();
    assert_eq!(folder.list("out"), wanted);
    assert_eq!(report["clips"][0]["worst_joint"], joint);
    let svg = String::from_utf8(folder.read("out/sizes.svg")).unwrap();
    assert!(svg.trim_end().ends_with("</svg>") && svg.contains("<circle") && !svg.contains("<b>"));
    assert!(!folder.output("inspect m.glb").stdout.contains(&0x1b));
    assert_eq!(folder.run("preview m.glb --size 16")["picture"], "m____x.gif");
}

#[test]
fn a_clip_that_fails_leaves_no_file_and_does_not_stop_the_others() {
    let folder = Folder::new("failing").with("m.glb", with_clips("a", &["good", "bad", "blocked"]));
    let folder = folder.with("a.toml", "[clips.bad]\nstart = 5");
    std::fs::create_dir_all(folder.0.join("out/m_blocked.qkclip")).unwrap();
    let output = folder.output("cook m.glb -o out --settings a.toml --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), report["clips"].as_array().unwrap().len()), (Some(1), 1));
    assert!(report["errors"][0].as_str().unwrap().starts_with("m_bad: "), "{report}");
    assert!(report["errors"][1].as_str().unwrap().starts_with("cannot write "), "{report}");
    assert_eq!(folder.list("out"), ["m.qkrig", "m_blocked.qkclip", "m_good.qkclip"]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_nothing_is_written() {
    let folder = Folder::new("unreadable").with("bad.bvh", "HIERARCHY\nROOT a\n{\nOFFSET 1 2\n}");
    folder.assert_fails(
        "cook walker.gltf bad.bvh -o out",
        1,
        "bad.bvh: line 5: expected three numbers",
    );
    folder.assert_fails("cook gone.glb -o out", 1, "gone.glb: ");
    folder.assert_fails("preview walker.gltf -o walker.gltf", 1, "must end in .gif");
    assert_eq!(folder.list("."), ["bad.bvh", "walker.gltf"]);
}

#[test]
fn a_far_camera_does_not_set_the_tolerance() {
    let mut walker: Value = serde_json::from_str(crate::WALKER).unwrap();
    walker["nodes"].as_array_mut().unwrap().push(json!({"translation": [0, 50, 200]}));
    let folder = Folder::new("camera").with("a.gltf", walker.to_string());
    assert_eq!(folder.run("cook a.gltf")["clips"][0]["tolerance"], 1e-4);
}

#[test]
fn a_name_is_found_however_its_accents_are_written() {
    let folder =
        Folder::new("accents").with("m.glb", with_clips("Hu\u{308}fte\0", &["cafe\u{301}"]));
    let report =
        folder.run("cook m.glb -o out --clip caf\u{e9} --root-motion full --root-joint H\u{fc}fte");
    assert_eq!(report["clips"][0]["root_joint"], "Hu\u{308}fte");
    assert!(folder.shipped("out/m", "out/m_caf\u{e9}").clip.travels());
}
