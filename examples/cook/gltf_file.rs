//! From a glTF file to a skeleton and clips. Every node is a joint, and morph weights are curves.

use crate::{Result, in_file};
use base64::Engine;
use gltf::accessor::{DataType, Dimensions};
use gltf::animation::util::ReadOutputs;
use gltf::animation::{Interpolation as Sampler, Property};
use gltf::json::validation::Validate;
use gltf::{Gltf, json};
use quatkern::clip::{Clip, ClipOptions, CurveTrack, Keys, Track};
use quatkern::skeleton::{JointOrder, PosesMut, Skeleton, Transform};
use quatkern::{Grid, GridMut, Interpolation, Kernels, Mat4, Vec3};
use std::path::Path;

/// A sparse accessor can claim any count in a few bytes.
const MOST_VALUES: usize = 1 << 26;
const FLOATS: &[DataType] = &[DataType::F32];
const FRACTIONS: &[DataType] =
    &[DataType::F32, DataType::I8, DataType::U8, DataType::I16, DataType::U16];

pub struct File {
    pub gltf: Gltf,
    pub skeleton: Skeleton,
    /// From joints to nodes, and back.
    pub order: JointOrder,
    buffers: Vec<Result<Vec<u8>>>,
}

/// Each clip with the name of its animation, and the name of each float curve.
type Animations = (Vec<(String, Clip)>, Vec<String>);

impl File {
    /// It has at least one animation.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        // Only what is read is validated, so that an extension of something else does no harm.
        let gltf = Gltf::from_slice_without_validation(bytes)?;
        if gltf.animations().len() == 0 {
            return Err("the file has no animations".into());
        }
        validate(&gltf.as_json().buffer_views, &gltf)
            .map_err(|error| format!("bufferViews{error}"))?;
        let (skeleton, order) = skeleton(gltf.as_json())?;
        let buffers = gltf.buffers().map(|buffer| contents(&gltf, &buffer, path)).collect();
        Ok(Self { gltf, skeleton, order, buffers })
    }

    pub fn joint_names(&self) -> Vec<String> {
        self.order.old_of_new.iter().map(|&node| self.node_name(node)).collect()
    }

    fn node_name(&self, node: usize) -> String {
        self.gltf.as_json().nodes[node].name.clone().unwrap_or_else(|| format!("node {node}"))
    }

    pub fn buffer(&self, buffer: &gltf::Buffer<'_>) -> Option<&[u8]> {
        self.buffers[buffer.index()].as_deref().ok()
    }

    pub fn clips(&self, options: &ClipOptions<'_>) -> Result<Animations> {
        let Self { gltf, skeleton, order, .. } = self;
        // For each node, the number of its first curve and its count of morph targets.
        let (mut morphs, mut curves) = (vec![None; gltf.nodes().len()], Vec::new());
        let mut clips = Vec::new();
        for (animation, raw) in gltf.animations().zip(&gltf.as_json().animations) {
            let name = animation.name().map_or(animation.index().to_string(), str::to_owned);
            let mut build = || -> Result<Clip> {
                validate(raw, gltf)?;
                let mut channels = Vec::new();
                for (index, channel) in animation.channels().enumerate() {
                    let read = validate(&raw.channels[index].target, gltf)
                        .and_then(|()| Channel::read(self, &channel));
                    let channel = read.map_err(|error| format!("channel {index}: {error}"))?;
                    if let Values::Weights(_, count) = channel.values {
                        let (_, known) = *morphs[channel.node].get_or_insert_with(|| {
                            let node = self.node_name(channel.node);
                            curves.extend(
                                (0..count).map(|target| format!("{node}, morph target {target}")),
                            );
                            (curves.len() - count, count)
                        });
                        if known != count {
                            return Err(
                                format!("channel {index}: {count} weights, not {known}").into()
                            );
                        }
                    }
                    channels.push(channel);
                }
                let first_curve = |node: usize| morphs[node].map_or(0, |(first, _)| first);
                clip(skeleton, &channels, &|node| order.new_of_old[node], &first_curve, *options)
            };
            let clip = build().map_err(|error| format!("animation {name}: {error}"))?;
            clips.push((name, clip));
        }
        Ok((clips, curves))
    }

    /// What the glTF reader takes on trust.
    pub fn check_accessor(
        &self,
        index: usize,
        dimensions: Dimensions,
        types: &[DataType],
    ) -> Result<()> {
        let Self { gltf, buffers, .. } = self;
        let check = || -> Result<()> {
            let accessor = gltf.accessors().nth(index).ok_or("it is missing")?;
            validate(&gltf.as_json().accessors[index], gltf)?;
            if !types.contains(&accessor.data_type()) || accessor.dimensions() != dimensions {
                return Err("its type does not suit its use".into());
            }
            let (mut views, mut counts) = (Vec::from_iter(accessor.view()), vec![accessor.count()]);
            let mut offsets = vec![accessor.offset()];
            if let Some(sparse) = accessor.sparse() {
                views.extend([sparse.indices().view(), sparse.values().view()]);
                offsets.extend([sparse.indices().offset(), sparse.values().offset()]);
                counts.push(sparse.count());
            }
            if !counts.iter().all(|count| (1..=MOST_VALUES).contains(count)) {
                return Err(format!("its count is not from 1 to {MOST_VALUES}").into());
            }
            for view in views {
                let buffer = view.buffer().index();
                let bytes = buffers[buffer]
                    .as_ref()
                    .map_err(|error| format!("buffer {buffer}: {error}"))?;
                if offsets.iter().chain(&[view.offset(), view.length()]).any(|&at| at > bytes.len())
                    || view.stride().is_some_and(|stride| stride < accessor.size())
                {
                    return Err(format!(
                        "buffer view {} does not fit it or its buffer",
                        view.index()
                    )
                    .into());
                }
            }
            Ok(())
        };
        Ok(check().map_err(|error| format!("accessor {index}: {error}"))?)
    }
}

pub fn validate(part: &impl Validate, file: &Gltf) -> Result<()> {
    let mut faults = Vec::new();
    part.validate(file.as_json(), json::Path::new, &mut |path, fault| faults.push((path(), fault)));
    faults.first().map_or(Ok(()), |(path, fault)| Err(format!("{path}: {fault}").into()))
}

/// Parents come first among its joints, whatever the order of the nodes.
fn skeleton(file: &json::Root) -> Result<(Skeleton, JointOrder)> {
    let mut parents = vec![None; file.nodes.len()];
    let mut rest = vec![Transform::IDENTITY; file.nodes.len()];
    for (index, node) in file.nodes.iter().enumerate() {
        for child in node.children.iter().flatten().map(json::Index::value) {
            match parents.get_mut(child) {
                Some(parent @ None) => *parent = Some(index),
                _ => return Err(format!("node {child} is missing, or has two parents").into()),
            }
        }
        match node.matrix {
            Some(matrix) => {
                let matrix: [Mat4; 1] = [bytemuck::cast(matrix)];
                let (pose, mut shear) = (PosesMut::new(&mut rest[index..=index], 1)?, [0f32]);
                let (sheared, matrix) =
                    (GridMut::new(&mut shear, 1)?, Grid::<Mat4>::new(&matrix, 1)?);
                Kernels::reproducible().decompose(pose, Some(sheared), matrix)?;
                // Files round their matrices to a few digits.
                if shear[0] > 1e-3 {
                    return Err(format!(
                        "node {index} has a matrix that shears, which glTF forbids"
                    )
                    .into());
                }
            }
            None => {
                rest[index].rotation = node.rotation.unwrap_or_default().0.into();
                rest[index].translation = node.translation.unwrap_or_default().into();
                rest[index].scale = node.scale.map_or(Vec3::ONE, Vec3::from);
            }
        }
    }
    let order = JointOrder::parents_first(&parents).map_err(|error| format!("nodes: {error}"))?;
    let rest: Vec<_> = order.old_of_new.iter().map(|&node| rest[node]).collect();
    let named = |error| named(error, "node", &order.old_of_new);
    Ok((Skeleton::new(&order.parents, &rest).map_err(named)?, order))
}

/// The error, with the file's own number for what it concerns.
fn named(error: quatkern::Error, kind: &str, numbers: &[usize]) -> String {
    match error.index().and_then(|index| numbers.get(index)) {
        Some(number) => format!("{kind} {number}: {}", quatkern::Error::from(error.kind())),
        None => error.to_string(),
    }
}

/// An error matters only if an animation needs the buffer.
fn contents(file: &Gltf, buffer: &gltf::Buffer<'_>, path: &Path) -> Result<Vec<u8>> {
    let gltf::buffer::Source::Uri(uri) = buffer.source() else {
        let blob = file.blob.clone().filter(|_| buffer.index() == 0);
        return Ok(blob.ok_or("it has no data, and compressed animations cannot be read")?);
    };
    if let Some((_, text)) = uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,"))
    {
        return Ok(base64::prelude::BASE64_STANDARD.decode(text)?);
    }
    let beside = path.with_file_name(&*percent_encoding::percent_decode_str(uri).decode_utf8()?);
    if !beside.is_file() {
        return Err(in_file(&beside, "there is no such file").into());
    }
    Ok(std::fs::read(&beside).map_err(|error| in_file(&beside, error))?)
}

struct Channel {
    node: usize,
    times: Vec<f32>,
    values: Values,
    interpolation: Interpolation,
}

enum Values {
    Rotations(Vec<[f32; 4]>),
    Translations(Vec<[f32; 3]>),
    Scales(Vec<[f32; 3]>),
    /// With the number of morph targets.
    Weights(Vec<f32>, usize),
}

impl Channel {
    fn read(file: &File, channel: &gltf::animation::Channel<'_>) -> Result<Self> {
        let (sampler, target) = (channel.sampler(), channel.target());
        let (dimensions, types) = match target.property() {
            Property::Rotation => (Dimensions::Vec4, FRACTIONS),
            Property::MorphTargetWeights => (Dimensions::Scalar, FRACTIONS),
            Property::Translation | Property::Scale => (Dimensions::Vec3, FLOATS),
        };
        file.check_accessor(sampler.input().index(), Dimensions::Scalar, FLOATS)?;
        file.check_accessor(sampler.output().index(), dimensions, types)?;
        let (interpolation, per_key) = match sampler.interpolation() {
            Sampler::Step => (Interpolation::Step, 1),
            Sampler::Linear => (Interpolation::Linear, 1),
            Sampler::CubicSpline => (Interpolation::GltfCubic, 3),
        };

        let reader = channel.reader(|buffer| file.buffer(&buffer));
        let (times, outputs) = reader
            .read_inputs()
            .zip(reader.read_outputs())
            .ok_or("its keys are outside their buffer")?;
        let times: Vec<f32> = times.collect();
        let values = match outputs {
            ReadOutputs::Rotations(values) => Values::Rotations(values.into_f32().collect()),
            ReadOutputs::Translations(values) => Values::Translations(values.collect()),
            ReadOutputs::Scales(values) => Values::Scales(values.collect()),
            ReadOutputs::MorphTargetWeights(values) => {
                let targets = sampler.output().count().div_ceil(per_key * sampler.input().count());
                Values::Weights(values.into_f32().collect(), targets)
            }
        };
        Ok(Self { node: target.node().index(), times, values, interpolation })
    }
}

fn clip(
    skeleton: &Skeleton,
    channels: &[Channel],
    joint_of: &dyn Fn(usize) -> usize,
    first_curve_of: &dyn Fn(usize) -> usize,
    options: ClipOptions<'_>,
) -> Result<Clip> {
    // Each with the index of its channel, for errors.
    let (mut tracks, mut curves): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = Default::default();
    for (index, Channel { node, times, values, interpolation }) in channels.iter().enumerate() {
        let keys = match values {
            Values::Rotations(values) => Keys::Rotations(values.into()),
            Values::Translations(values) => Keys::Translations(values.into()),
            Values::Scales(values) => Keys::Scales(values.into()),
            Values::Weights(values, targets) => {
                let values = Grid::new(values, *targets)
                    .map_err(|error| format!("channel {index}: {error}"))?;
                curves.extend([(
                    CurveTrack::new(first_curve_of(*node), times, values, *interpolation),
                    index,
                )]);
                continue;
            }
        };
        tracks.extend([(Track::new(joint_of(*node), times, keys, *interpolation), index)]);
    }
    let mut clip = Clip::from_tracks(skeleton, &tracks.0, &options)
        .map_err(|error| named(error, "channel", &tracks.1))?;
    clip.set_curves(&curves.0).map_err(|error| named(error, "channel", &curves.1))?;
    Ok(clip)
}
