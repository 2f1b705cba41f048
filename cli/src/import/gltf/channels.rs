//! A glTF file's animations, and the curves that its morph weights and expressions become.

use super::accessors::{SCALAR, VEC3, VEC4};
use super::buffers::Buffers;
use super::schema::{self, Root};
use super::vrm;
use crate::import::{Animation, Channel, Curve, Error, Model, Property, Result, names, quoted};
use quatkern::Interpolation;
use quatkern::clip::Clip;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

/// The curves that belong to each node.
pub struct NodeCurves {
    /// The curves of its mesh's morph targets.
    pub morphs: Vec<Range<usize>>,
    /// In a VRM animation, the curve of the expression that the node stands for.
    expressions: HashMap<usize, usize>,
}

impl NodeCurves {
    /// Gives the model a curve for every morph target and expression, whether or not it is animated.
    pub fn new(root: &Root, model: &mut Model) -> Result<Self> {
        let morphs = vec![0..0; root.nodes.len()];
        let mut all = Self { morphs, expressions: HashMap::new() };
        for (index, node) in root.nodes.iter().enumerate() {
            let Some(mesh) = node.mesh.and_then(|mesh| root.meshes.get(mesh.0)) else { continue };
            let Some(first) = mesh.primitives.first() else { continue };
            let names = [&mesh.extras, &first.extras].map(|extras| &extras["targetNames"]);
            let names = names.into_iter().find_map(|names| names.as_array());
            let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
            all.add_morphs(model, (index, first.targets.len()), &|target| {
                let name = names.and_then(|names| names.get(target)?.as_str());
                (name, weights.get(target).copied().unwrap_or(0.0))
            })?;
        }
        let is_head = |bone: &Option<String>| bone.as_deref() == Some("head");
        let head = model.joints.iter().position(|joint| is_head(&joint.humanoid_bone));
        for (name, node) in vrm::expressions(root) {
            all.expressions.extend(node.map(|node| (node, model.curves.len())));
            model.curves.push(Curve { name: name.to_owned(), rest: 0.0, joint: head.unwrap_or(0) });
        }
        let mut names: Vec<_> = model.curves.iter().map(|curve| curve.name.clone()).collect();
        names::make_unique(&mut names, &|_| false);
        model.curves.iter_mut().zip(names).for_each(|(curve, name)| curve.name = name);
        Ok(all)
    }

    /// `describe` gives a target's name, if it has one, and its default weight.
    fn add_morphs<'a>(
        &mut self,
        model: &mut Model,
        (node, count): (usize, usize),
        describe: &dyn Fn(usize) -> (Option<&'a str>, f32),
    ) -> Result<()> {
        let (first, most) = (model.curves.len(), Clip::MAX_CURVES);
        if first + count > most {
            return Err(Error::new(format!("more than the limit of {most} morph weights")));
        }
        for target in 0..count {
            let (name, rest) = describe(target);
            let name = name.map_or(target.to_string(), names::storable);
            let name = format!("{}.{name}", model.joints[node].name);
            model.curves.push(Curve { name, rest, joint: node });
        }
        self.morphs[node] = first..first + count;
        Ok(())
    }
}

/// Adds an animation to the model. Channels that move something other than a node are skipped with
/// a warning.
pub fn add_animation(
    model: &mut Model,
    curves: &mut NodeCurves,
    buffers: &Buffers<'_>,
    (index, animation): (usize, &schema::Animation),
) -> Result<()> {
    let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or(index.to_string());
    let label = format!("animation {}", quoted(&name));
    let mut reader = Reader { buffers, animation, times: HashMap::new() };
    let (mut channels, mut skipped) = (Vec::new(), Vec::new());
    for (index, channel) in animation.channels.iter().enumerate() {
        let target = &channel.target;
        let is_read = matches!(&*target.path, "rotation" | "translation" | "scale" | "weights");
        match (target.node, target.extensions["KHR_animation_pointer"]["pointer"].as_str()) {
            (Some(node), _) if is_read => {
                let read = (node.find(&model.joints, "node").map(|_| ()))
                    .and_then(|()| reader.channel(channel, node.0))
                    .and_then(|channel| aim_at_curves(channel, model, curves));
                channels.push(read.map_err(|e| e.within(format!("{label}: channel {index}")))?);
            }
            (_, Some(pointer)) => {
                skipped.push((index, format!("has the animation pointer {}", quoted(pointer))))
            }
            (None, _) if is_read => skipped.push((index, "has no node".to_owned())),
            _ => skipped.push((index, format!("animates {}", quoted(&target.path)))),
        }
    }
    if let [(index, reason), others @ ..] = &skipped[..] {
        let more = match others.len() {
            0 => String::new(),
            count => format!(", and {count} more that move no node"),
        };
        model.warnings.push(format!("{label}: skipped channel {index}, which {reason}{more}"));
    }
    if channels.is_empty() {
        model.warnings.push(format!("skipped {label}, which moves no node"));
    } else {
        model.animations.push(Animation { name, channels, has_float_times: true });
    }
    Ok(())
}

struct Reader<'a> {
    buffers: &'a Buffers<'a>,
    animation: &'a schema::Animation,
    /// By accessor, since most channels share their times.
    times: HashMap<usize, Arc<[f64]>>,
}

impl Reader<'_> {
    /// The channel's target is its node, even if it animates weights.
    fn channel(&mut self, channel: &schema::Channel, node: usize) -> Result<Channel> {
        let sampler = channel.sampler.find(&self.animation.samplers, "sampler")?;
        let (interpolation, rows_per_key) = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::GltfCubic, 3),
            Some(other) => {
                return Err(Error::new(format!(
                    "{} is not an interpolation of glTF",
                    quoted(other)
                )));
            }
        };
        let times = match self.times.entry(sampler.input.0) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                let times = self.buffers.floats(sampler.input, SCALAR)?;
                check_times(&times)?;
                place.insert(times.into_iter().map(f64::from).collect()).clone()
            }
        };
        let rows = rows_per_key * times.len();
        let (property, shape) = match &*channel.target.path {
            "rotation" => (Some(Property::Rotation), VEC4),
            "translation" => (Some(Property::Translation), VEC3),
            "scale" => (Some(Property::Scale), VEC3),
            _ => (None, SCALAR),
        };
        let values = self.buffers.floats(sampler.output, shape)?;
        let property = property.unwrap_or(Property::Curves(values.len() / rows));
        if values.len() != rows * property.width() {
            let (numbers, keys) = (values.len(), times.len());
            return Err(Error::new(format!("its {numbers} numbers do not suit its {keys} keys")));
        }
        Ok(Channel { target: node, property, interpolation, times, values })
    }
}

fn check_times(times: &[f32]) -> Result<()> {
    let is_bad = |key: usize| !times[key].is_finite() || key > 0 && times[key] <= times[key - 1];
    match (0..times.len()).find(|&key| is_bad(key)) {
        Some(key) => Err(Error::new(format!(
            "key {key} is at {} s, but key times must be finite and must rise",
            times[key]
        ))),
        None => Ok(()),
    }
}

/// Makes a channel of morph weights, or of a VRM expression, refer to its curves instead of its node.
fn aim_at_curves(channel: Channel, model: &mut Model, curves: &mut NodeCurves) -> Result<Channel> {
    let node = channel.target;
    match (channel.property, curves.expressions.get(&node)) {
        (Property::Curves(count), _) => {
            // A file of animations alone may have had its meshes taken out.
            if curves.morphs[node].is_empty() {
                curves.add_morphs(model, (node, count), &|_| (None, 0.0))?;
            }
            let Range { start, end } = curves.morphs[node];
            if count != end - start {
                let targets = end - start;
                return Err(Error::new(format!(
                    "it has {count} weights for {targets} morph targets"
                )));
            }
            Ok(Channel { target: start, ..channel })
        }
        (Property::Translation, Some(&target)) => {
            let mut values: Vec<f32> = channel.values.iter().copied().step_by(3).collect();
            let keys = values.iter_mut().skip(channel.rows_per_key() / 2);
            keys.step_by(channel.rows_per_key()).for_each(|key| *key = key.clamp(0.0, 1.0));
            Ok(Channel { target, property: Property::Curves(1), values, ..channel })
        }
        _ => Ok(channel),
    }
}
