//! `inspect` and `preview`.

use crate::Folder;
use serde_json::json;

#[test]
fn a_model_a_rig_and_a_clip_are_described() {
    let folder = Folder::new("inspect");
    folder.run("cook walker.gltf --loop --marker hit=0.5");
    let report = folder.run("inspect walker.gltf walker.qkrig walker_Walk.qkclip");
    let [model, rig, clip] = [0, 1, 2].map(|index| &report["files"][index]);
    assert_eq!(
        [&model["format"], &model["forward"], &rig["format"], &rig["forward"]],
        ["glTF", "-z", "rig", "-z"]
    );
    assert_eq!(
        (&model["feet"], &model["triangles"]),
        (&json!(["LeftFoot", "RightFoot"]), &json!(16))
    );
    assert_eq!(
        (&model["animations"][0]["name"], &model["joints"][1]["parent"]),
        (&json!("Walk"), &json!("Armature"))
    );
    assert_eq!([&clip["loops"], &clip["root_motion"]], [true, false]);
    assert_eq!(clip["markers"], json!([{"time": 0.5, "id": 0, "name": "hit"}]));
    let text = String::from_utf8(folder.output("inspect walker_Walk.qkclip").stdout).unwrap();
    assert!(text.contains("loops: yes\n") && text.contains("  0.5   0   hit\n"), "{text}");

    let mut damaged = folder.read("walker_Walk.qkclip");
    damaged[60] ^= 1;
    folder.with("bad.qkclip", damaged).assert_fails(
        "inspect bad.qkclip walker.qkrig",
        1,
        "bad.qkclip: ",
    );
}

const SIZE: usize = 80;

/// For each frame, the pixels that show the character. The sky and the ground are greys.
fn silhouettes(folder: &Folder, words: &str) -> Vec<Vec<usize>> {
    folder.run(&format!("preview {words} --size {SIZE} --end 0.2 -o a.gif"));
    let bytes = folder.read("a.gif");
    let (mut film, mut frames) = (gif::Decoder::new(&bytes[..]).unwrap(), Vec::new());
    while let Some(frame) = film.read_next_frame().unwrap() {
        frames.push((0..SIZE * SIZE).filter(|&pixel| frame.buffer[pixel] >= 16).collect());
    }
    frames
}

#[test]
fn a_preview_shows_the_whole_character_with_its_rigid_meshes() {
    let hatless = crate::WALKER.replace(r#""Hat", "mesh": 1"#, r#""Hat""#);
    let folder = Folder::new("preview").with("hatless.gltf", hatless);
    let frames = silhouettes(&folder, "walker.gltf");
    assert!(frames.len() == 5 && frames[0] != frames[4]);
    let is_inside =
        |&pixel: &usize| [pixel % SIZE, pixel / SIZE].iter().all(|at| (2..SIZE - 2).contains(at));
    assert!(frames.iter().all(|frame| frame.len() > 50 && frame.iter().all(is_inside)));
    assert_ne!(silhouettes(&folder, "hatless.gltf"), frames);

    folder.run("cook walker.gltf --root-motion ground");
    assert!(silhouettes(&folder, "walker_Walk.qkclip").iter().all(|frame| frame.len() > 50));
    for (cooked, source) in [
        ("--rig walker.gltf", frames),
        ("--rig walker.gltf --skeleton", silhouettes(&folder, "walker.gltf --skeleton")),
    ] {
        let cooked = silhouettes(&folder, &format!("walker_Walk.qkclip {cooked}"));
        let shared = cooked[3].iter().filter(|pixel| source[3].contains(pixel)).count();
        assert!(20 * shared > 19 * source[3].len().max(cooked[3].len()));
    }
    folder.assert_fails("preview walker.gltf --clip Run", 1, "it has \"Walk\"");
    std::fs::remove_file(folder.0.join("walker.qkrig")).unwrap();
    folder.assert_fails("preview walker_Walk.qkclip", 1, "give one with --rig");
}
