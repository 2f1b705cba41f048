//! glTF files, played and skinned, against the specification's formulas.

// Most of it serves the crowd tests.
#[allow(dead_code, unused_imports)]
#[path = "../crowd/fixtures.rs"]
mod fixtures;
#[path = "../support/mod.rs"]
mod support;

use fixtures::*;
use gltf::animation::Interpolation as Sampler;
use gltf::animation::util::ReadOutputs;
use std::path::PathBuf;

/// A glTF channel. Vectors have a fourth component of 0.
struct Channel {
    node: usize,
    property: gltf::animation::Property,
    sampler: Sampler,
    times: Vec<f32>,
    values: Vec<[f32; 4]>,
    vectors: Vec<[f32; 3]>,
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
            vectors: values.iter().map(|&[x, y, z, _]| [x, y, z]).collect(),
            values,
        }
    }

    fn track(&self, joint: usize) -> Track<'_> {
        let keys = match self.property {
            gltf::animation::Property::Rotation => Keys::Rotations((&self.values).into()),
            gltf::animation::Property::Translation => Keys::Translations((&self.vectors).into()),
            _ => Keys::Scales((&self.vectors).into()),
        };
        let interpolation = match self.sampler {
            Sampler::Step => Interpolation::Step,
            Sampler::Linear => Interpolation::Linear,
            Sampler::CubicSpline => Interpolation::GltfCubic,
        };
        Track::new(joint, &self.times, keys, interpolation)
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

/// Plays every animation of a file, with each node as a joint, and gives their number.
fn check_gltf(name: &str) -> usize {
    let path = PathBuf::from(std::env::var_os("QUATKERN_SHARED").expect("QUATKERN_SHARED"))
        .join("data/gltf")
        .join(name);
    let file = gltf::Gltf::open(&path).unwrap();
    let buffer =
        file.blob.clone().unwrap_or_else(|| std::fs::read(path.with_extension("bin")).unwrap());
    let mut nodes: Vec<_> =
        file.scenes().next().unwrap().nodes().map(|node| (node, None)).collect();
    let mut next = 0;
    while let Some((node, _)) = nodes.get(next).cloned() {
        nodes.extend(node.children().map(|child| (child, Some(next))));
        next += 1;
    }
    let joint_of = |index: usize| nodes.iter().position(|(node, _)| node.index() == index).unwrap();
    let rest = nodes.iter().map(|(node, _)| node.transform().decomposed());
    let rest: Vec<_> = rest
        .map(|(t, r, s)| Transform { rotation: r.into(), translation: t.into(), scale: s.into() })
        .collect();
    let skeleton =
        Skeleton::new(&nodes.iter().map(|node| node.1).collect::<Vec<_>>(), &rest).unwrap();

    let skin = file.skins().next();
    let palette: Vec<_> =
        skin.iter().flat_map(|skin| skin.joints()).map(|node| joint_of(node.index())).collect();
    let binds: Vec<_> = skin
        .iter()
        .flat_map(|skin| skin.reader(|_| Some(&buffer)).read_inverse_bind_matrices().unwrap())
        .collect();
    let (mut options, mut skin) =
        (AnimateOptions::default(), Skin::new(Grid::<Mat4>::shared(&binds)));
    skin.joints = Some((&palette).into());
    options.skin = Some(skin);

    for animation in file.animations() {
        let channels: Vec<_> =
            animation.channels().map(|channel| Channel::read(&channel, &buffer)).collect();
        let tracks: Vec<_> =
            channels.iter().map(|channel| channel.track(joint_of(channel.node))).collect();
        let clips = [Clip::from_tracks(&skeleton, &tracks, &Default::default()).unwrap()];
        let between = (-2..=42).map(|step| clips[0].duration() * f64::from(step) / 40.0);
        for time in between.chain(channels[0].times.iter().map(|&time| time.into())) {
            let mut wanted: Vec<_> = rest.iter().map(|&rest| Exact::from(rest)).collect();
            channels
                .iter()
                .for_each(|channel| channel.apply(time, &mut wanted[joint_of(channel.node)]));
            let model = accumulate(
                &skeleton,
                DMat4::IDENTITY,
                |joint| wanted[joint].matrix(),
                |a, b| a * b,
            );
            for kernels in every_backend() {
                let mut skinning = vec![Mat4::ZERO; palette.len()];
                let local = poses_from(1, rest.len(), |local| {
                    let mut out = Outputs::default();
                    (out.local, out.skinning) = (
                        Some(local),
                        Some(GridMut::<Mat4>::from(quatkern::ViewMut::from(&mut skinning)).into()),
                    );
                    let layers = [Layer::new(Playback::new(&clips, 0, quatkern::View::one(&time)))];
                    kernels.animate(&out, &skeleton, &layers, &options, &mut scratch(rest.len(), 1))
                });
                local
                    .into_iter()
                    .zip(&wanted)
                    .for_each(|(got, &wanted)| assert_close(got, wanted, 2e-6));
                for ((got, &joint), bind) in skinning.into_iter().zip(&palette).zip(&binds) {
                    // The translations are differences of lengths up to 100.
                    assert_matrix(
                        got,
                        model[joint] * glam::Mat4::from_cols_array_2d(bind).as_dmat4(),
                        1e-4,
                    );
                }
            }
        }
    }
    file.animations().count()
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
