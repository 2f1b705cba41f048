//! glTF files, imported, played and skinned, against the specification's formulas on what another
//! reader finds in them.

// Most of it serves the crowd tests.
#[allow(dead_code, unused_imports)]
#[path = "../../tests/crowd/fixtures.rs"]
mod fixtures;
#[path = "../../tests/support/mod.rs"]
mod support;

use base64::Engine;
use fixtures::*;
use gltf::animation::Interpolation as Sampler;
use gltf::animation::util::ReadOutputs;
use gltf::{Gltf, Node};
use quatkern_tool::import::{Contents, Model};
use std::path::PathBuf;

/// A glTF channel. Vectors have a fourth component of 0.
struct Channel {
    node: usize,
    property: gltf::animation::Property,
    sampler: Sampler,
    times: Vec<f32>,
    values: Vec<[f32; 4]>,
}

impl Channel {
    fn read(channel: &gltf::animation::Channel<'_>, buffer: &[u8]) -> Self {
        let reader = channel.reader(|_| Some(buffer));
        let values: Vec<_> = match reader.read_outputs().unwrap() {
            ReadOutputs::Rotations(values) => values.into_f32().collect(),
            ReadOutputs::Translations(values) | ReadOutputs::Scales(values) => {
                values.map(|[x, y, z]| [x, y, z, 0.0]).collect()
            }
            ReadOutputs::MorphTargetWeights(_) => panic!("these files have no morph targets"),
        };
        Self {
            node: channel.target().node().index(),
            property: channel.target().property(),
            sampler: channel.sampler().interpolation(),
            times: reader.read_inputs().unwrap().collect(),
            values,
        }
    }

    /// By the formulas of the glTF 2.0 specification's appendix on interpolation.
    fn apply(&self, time: f64, node: &mut Exact) {
        let key = self
            .times
            .partition_point(|&key| f64::from(key) <= time)
            .clamp(1, self.times.len() - 1)
            - 1;
        let (start, duration) = (
            f64::from(self.times[key]),
            f64::from(self.times[key + 1]) - f64::from(self.times[key]),
        );
        let t = ((time - start) / duration).clamp(0.0, 1.0);
        let value = |index: usize| DQuat::from_array(self.values[index].map(f64::from));
        let is_rotation = self.property == gltf::animation::Property::Rotation;
        let result = match self.sampler {
            Sampler::Step => value(key + t as usize),
            Sampler::Linear if is_rotation => {
                slerp(value(key).normalize(), value(key + 1).normalize(), t)
            }
            Sampler::Linear => value(key) * (1.0 - t) + value(key + 1) * t,
            Sampler::CubicSpline => {
                value(3 * key + 1) * (2.0 * t.powi(3) - 3.0 * t * t + 1.0)
                    + value(3 * key + 2) * (duration * (t.powi(3) - 2.0 * t * t + t))
                    + value(3 * key + 4) * (3.0 * t * t - 2.0 * t.powi(3))
                    + value(3 * key + 3) * (duration * (t.powi(3) - t * t))
            }
        };
        match self.property {
            gltf::animation::Property::Rotation => node.rotation = result.normalize(),
            gltf::animation::Property::Translation => node.translation = result.xyz(),
            _ => node.scale = result.xyz(),
        }
    }
}

/// A node's matrix in the scene at a time, by the specification.
fn scene_matrix(file: &Gltf, channels: &[Channel], node: &Node<'_>, time: f64) -> DMat4 {
    let own = match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => {
            glam::Mat4::from_cols_array_2d(&matrix).as_dmat4()
        }
        _ => posed(channels, node, time).matrix(),
    };
    let parent = file.nodes().find(|other| other.children().any(|c| c.index() == node.index()));
    parent.map_or(own, |parent| scene_matrix(file, channels, &parent, time) * own)
}

fn posed(channels: &[Channel], node: &Node<'_>, time: f64) -> Exact {
    let (t, r, s) = node.transform().decomposed();
    let mut own = Transform { rotation: r.into(), translation: t.into(), scale: s.into() }.into();
    channels.iter().filter(|c| c.node == node.index()).for_each(|c| c.apply(time, &mut own));
    own
}

/// Plays every animation of a file and gives their number.
fn check(model: &Model, file: &Gltf, buffer: Vec<u8>) -> usize {
    let (rig, buffers) = (model.rig().unwrap(), [buffer]);
    let joint_of = |node: &Node<'_>| {
        model.joints.iter().position(|own| own.index_in_file == node.index()).unwrap()
    };
    for animation in file.animations() {
        let channels: Vec<_> =
            animation.channels().map(|channel| Channel::read(&channel, &buffers[0])).collect();
        let clip = model
            .clip(rig.skeleton(), &model.animations[animation.index()], &Default::default())
            .unwrap();
        // A step shows its key from a rounding error before it, so these fall clear of the keys.
        let between = (-2..=43).map(|step| clip.duration() * f64::from(step) / 41.0);
        let times: Vec<_> =
            between.chain(channels[0].times.iter().map(|&time| time.into())).collect();
        for kernels in every_backend() {
            for &time in &times {
                let local = sample(kernels, &clip, time);
                for node in animation.channels().map(|channel| channel.target().node()) {
                    assert_close(local[joint_of(&node)], posed(&channels, &node, time), 2e-6);
                }
            }
        }
        for skin in file.skins() {
            let palette = rig.skin(skin.index()).unwrap();
            let mut matrices = vec![Mat4::ZERO; times.len() * palette.joints.len()];
            let scratch = &mut scratch(rig.skeleton().joint_count(), 1);
            let (clips, mut out) = ([&clip], Outputs::default());
            out.skinning =
                Some(GridMut::<Mat4>::new(&mut matrices, palette.joints.len()).unwrap().into());
            let layers = [Layer::new(Playback::new(&clips, 0, &times))];
            let options = AnimateOptions::default().with_skin(palette.into());
            Kernels::fastest().animate(&out, rig.skeleton(), &layers, &options, scratch).unwrap();
            for (row, &time) in matrices.chunks(palette.joints.len()).zip(&times) {
                let mut binds = skin
                    .reader(|_| Some(&buffers[0]))
                    .read_inverse_bind_matrices()
                    .into_iter()
                    .flatten();
                for (&got, node) in row.iter().zip(skin.joints()) {
                    let bind = binds
                        .next()
                        .map_or(DMat4::IDENTITY, |m| glam::Mat4::from_cols_array_2d(&m).as_dmat4());
                    // The translations are differences of lengths up to 100.
                    assert_matrix(got, scene_matrix(file, &channels, &node, time) * bind, 1e-4);
                }
            }
        }
    }
    file.animations().count()
}

fn shared(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("QUATKERN_SHARED").expect("QUATKERN_SHARED"))
        .join("data/gltf")
        .join(name)
}

fn check_gltf(name: &str) -> usize {
    let path = shared(name);
    let file = Gltf::open(&path).unwrap();
    let beside = || std::fs::read(path.with_extension("bin")).unwrap();
    check(
        &Model::read(&path, Contents::All).unwrap(),
        &file,
        file.blob.clone().unwrap_or_else(beside),
    )
}

/// Children come first, under a matrix that mirrors, changes the up axis and scales by 0.01. One
/// skin has no inverse bind matrices.
#[test]
fn an_exported_arm_plays_and_skins() {
    let times = [0.0f32, 1.5];
    let rotations = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]];
    let translations = [[0.0, 0.0, 100.0], [20.0, 0.0, 90.0]];
    let binds =
        [60.0, 30.0].map(|x| glam::Mat4::from_translation(glam::Vec3::X * -x).to_cols_array());
    let floats =
        [&times, rotations.as_flattened(), translations.as_flattened(), binds.as_flattened()];
    let file = Gltf::from_slice(include_bytes!("files/arm.gltf")).unwrap();
    let buffer: Vec<u8> = floats.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    let uri = format!(
        r#"[{{ "uri": "data:;base64,{}", "byteLength""#,
        base64::prelude::BASE64_STANDARD.encode(&buffer)
    );
    let text = include_str!("files/arm.gltf").replace(r#"[{ "byteLength""#, &uri);
    let model = Model::parse(text.as_bytes(), None, Contents::All).unwrap();
    assert_eq!(check(&model, &file, buffer), 1);
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn the_fox_plays_and_skins() {
    assert_eq!(check_gltf("Fox.glb"), 3);
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn the_interpolation_test_gives_the_values_of_the_specification() {
    assert_eq!(check_gltf("interpolation_test.gltf"), 9);
}

/// The Fox's hips have axes of their own, under two turned parents.
#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn the_fox_faces_forward_by_default() {
    let model = Model::read(shared("Fox.glb"), Contents::Motion).unwrap();
    let (skeleton, hips) = (model.skeleton().unwrap(), model.find_joint("b_Hip_01").unwrap());
    let in_model =
        |pose: &[Transform]| exact_model(&skeleton, Transform::IDENTITY, pose)[hips].rotation;
    let mut options = ClipOptions::default();
    (options.root_motion, options.root_joint) =
        (RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0)), hips);
    assert_eq!(model.animations.len(), 3);
    for animation in &model.animations {
        let clip = model.clip(&skeleton, animation, &options).unwrap();
        let sideways = support::worst(animation.channels[0].times.iter().map(|&time| {
            let shown = in_model(&sample(Kernels::fastest(), &clip, time));
            let nose = shown * in_model(&model.rest()).conjugate() * DVec3::Z;
            nose.x.atan2(nose.z).abs().to_degrees()
        }));
        assert_within(sideways, 2.0, "the degrees sideways");
    }
}
