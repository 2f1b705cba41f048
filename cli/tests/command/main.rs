//! The `quatkern` command, run as a user would.
#![cfg(feature = "command")]

mod cooking;
mod files;
mod looking;
mod rigs;
mod root_motion;
#[path = "../writing/mod.rs"]
mod writing;

use glam::{Mat4, Vec3};
use quatkern::clip::{Clip, Playback};
use quatkern::rig::Rig;
use quatkern::{Kernels, Transform};
use quatkern_tool::body::poses;
use quatkern_tool::import::{Contents, Model};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// See `files/README.md`.
const WALKER: &str = include_str!("../files/walker.gltf");

/// A new folder that the command runs in. It starts with `walker.gltf`.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command").join(name);
        let _ = std::fs::remove_dir_all(&path);
        std::fs::create_dir_all(&path).unwrap();
        Self(path).with("walker.gltf", WALKER)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.join(name), contents).unwrap();
        self
    }

    fn output(&self, words: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quatkern"));
        command.current_dir(&self.0).args(words.split_whitespace()).output().unwrap()
    }

    /// The JSON of a run that succeeds.
    #[track_caller]
    fn run(&self, words: &str) -> Value {
        let output = self.output(&format!("{words} --json"));
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, words: &str, code: i32, message: &str) {
        let output = self.output(words);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && said.contains(message), "{words}: {said}");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.join(name)).expect(name)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.0.join(folder).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|own| own.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A cooked clip with its rig, by their names without extensions.
    fn shipped(&self, rig: &str, clip: &str) -> Player {
        let rig = Rig::from_bytes(&self.read(&format!("{rig}.qkrig"))).unwrap();
        let clip = Clip::from_bytes(&self.read(&format!("{clip}.qkclip"))).unwrap();
        clip.check_skeleton(rig.skeleton()).unwrap();
        Player { rig, clip }
    }
}

struct Player {
    rig: Rig,
    clip: Clip,
}

impl Player {
    /// The first animation of a file, not cooked.
    fn of_source(contents: impl AsRef<[u8]>) -> Self {
        let model = Model::parse(contents.as_ref(), None, Contents::All).unwrap();
        let rig = model.rig().unwrap();
        Self {
            clip: model.clip(rig.skeleton(), &model.animations[0], &Default::default()).unwrap(),
            rig,
        }
    }

    /// Where root motion has put the character.
    fn root(&self, time: f64) -> Mat4 {
        let (mut root, clips, start) = ([Transform::IDENTITY], [&self.clip], self.clip.start());
        Kernels::fastest().root_motion(&mut root, Playback::new(&clips, 0, start), [time]).unwrap();
        let (turn, place) = (root[0].rotation.to_array(), root[0].translation.to_array());
        Mat4::from_rotation_translation(glam::Quat::from_array(turn), place.into())
    }

    /// A joint's matrix in model space.
    fn matrix(&self, joint: &str, time: f64) -> Mat4 {
        let pose = poses::local(&self.clip, &[time]).unwrap();
        poses::matrices(self.rig.skeleton(), &pose).unwrap()[self.rig.find_joint(joint).unwrap()]
    }

    fn place(&self, joint: &str, time: f64) -> Vec3 {
        self.matrix(joint, time).w_axis.truncate()
    }

    #[track_caller]
    fn assert_markers(&self, wanted: &[(&str, f64)], bound: f64) {
        let markers = (0..).map_while(|index| self.clip.marker(index));
        let got: Vec<_> =
            markers.map(|own| (self.rig.marker_name(own.id).unwrap(), own.time)).collect();
        let agree = got.iter().zip(wanted).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= bound);
        assert!(agree && got.len() == wanted.len(), "{got:?}");
    }
}

#[track_caller]
fn assert_near(got: Vec3, wanted: impl Into<Vec3>, bound: f32) {
    let wanted = wanted.into();
    assert!(got.distance(wanted) <= bound, "{got} is not within {bound} of {wanted}");
}
