//! What there is to cook.

use crate::motion_data::{bvh, generated, motion::Motion};
use crate::{Result, gltf_file, in_file, rig};
use quatkern::clip::{Clip, Playback};
use quatkern::crowd::{Layer, Outputs, scratch_size};
use quatkern::skeleton::{Skeleton, TransformsMut};
use quatkern::{Ends, Kernels, Quat, View};
use std::path::Path;

pub struct Source {
    pub skeleton: Skeleton,
    /// The name of each joint.
    pub joints: Vec<String>,
    /// The joints that give it its size, which leaves out such nodes as cameras.
    body: Vec<usize>,
    /// The name of each float curve.
    pub curves: Vec<String>,
    /// At least one, each with its name.
    pub clips: Vec<(String, Clip)>,
}

impl Source {
    pub fn read(path: Option<&Path>, ends: Ends) -> Result<Self> {
        let Some(path) = path else { return Self::of_motion("walk", &generated::walk(), ends) };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let source = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gltf" | "glb") => Self::of_gltf(&stem, path, ends),
            Some("bvh") => Self::of_motion(&stem, &bvh::read(path)?, ends),
            _ => Err("the name should end in .bvh, .gltf or .glb".into()),
        };
        Ok(source.map_err(|error| in_file(path, error))?)
    }

    fn of_gltf(stem: &str, path: &Path, ends: Ends) -> Result<Self> {
        let file = gltf_file::File::open(path)?;
        let (clips, curves) = file.clips(&ends.into())?;
        let clips =
            clips.into_iter().map(|(name, clip)| (format!("{stem}_{name}"), clip)).collect();
        let json = file.gltf.as_json();
        let mut nodes: Vec<_> = json.skins.iter().flat_map(|skin| &skin.joints).collect();
        if nodes.is_empty() {
            nodes.extend(
                json.animations.iter().flat_map(|own| &own.channels).map(|own| &own.target.node),
            );
        }
        let joints = nodes.iter().filter_map(|node| file.order.new_of_old.get(node.value()));
        let body = joints.copied().collect();
        Ok(Self { joints: file.joint_names(), body, skeleton: file.skeleton, curves, clips })
    }

    fn of_motion(name: &str, motion: &Motion, ends: Ends) -> Result<Self> {
        Ok(Self {
            skeleton: rig::skeleton(motion)?,
            joints: motion.joints.iter().map(|joint| joint.name.clone()).collect(),
            body: (0..motion.joints.len()).collect(),
            curves: Vec::new(),
            clips: vec![(name.to_owned(), rig::clip(motion, &ends.into())?)],
        })
    }

    /// The diagonal of a box around the body as the first clip starts, or 1 for a single point.
    pub fn size(&self) -> Result<f32> {
        let joints = self.joints.len();
        let (mut rotations, mut positions) =
            (vec![Quat::IDENTITY; joints], vec![[0f32; 3]; joints]);
        let mut out = Outputs::default();
        out.model = Some(TransformsMut::new(&mut rotations, &mut positions).into());
        let (clips, mut scratch) = ([&self.clips[0].1], vec![0; scratch_size(joints, 1)]);
        let layers = [Layer::new(Playback::new(&clips, 0, View::one(&0.0f32)))];
        let options = Default::default();
        Kernels::reproducible().animate(&out, &self.skeleton, &layers, &options, &mut scratch)?;
        let side = |axis: usize| {
            let along = self.body.iter().map(|&joint| positions[joint][axis]);
            along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min)
        };
        let diagonal = (0..3).map(|axis| side(axis) * side(axis)).sum::<f32>().sqrt();
        Ok(if diagonal.is_normal() { diagonal } else { 1.0 })
    }
}
