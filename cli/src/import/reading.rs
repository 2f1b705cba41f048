//! Telling the formats apart, and reading each as a [`Model`].

use super::motion::{Motion, narrow};
use super::{Animation, Error, Format, Joint, Model, Result, bvh, file, gltf};
use quatkern::rig::Rig;
use quatkern::{Quat, Transform};
use std::path::Path;

/// The size of the largest file that is read. BVH files have [a lower limit](bvh::MAX_BYTES).
pub const MAX_BYTES: usize = 1 << 30;

/// How much of a file to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Joints, skins, curves, animations and meshes.
    All,
    /// All but the meshes, which are most of the work for a large model.
    Motion,
}

impl Model {
    /// Reads a glTF, GLB, VRM, VRMA or BVH file, or a stored rig, whatever its name.
    pub fn read(path: impl AsRef<Path>, contents: Contents) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&file::load(path, MAX_BYTES)?, path.parent(), contents)
            .map_err(|error| error.in_file(path))
    }

    /// Reads the contents of a file. `folder` is where the buffers of a glTF file are. Without it,
    /// no other file is opened.
    pub fn parse(bytes: &[u8], folder: Option<&Path>, contents: Contents) -> Result<Self> {
        file::check_size(bytes.len() as u64, MAX_BYTES)?;
        if bytes.starts_with(b"glTF") {
            let (json, binary) = gltf::split_glb(bytes)?;
            return gltf::parse(json, binary, folder, contents);
        }
        if bytes.starts_with(b"QKRG") {
            return Ok(Self::from(&Rig::from_bytes(bytes).map_err(Error::new)?));
        }
        let opening = file::opening(bytes);
        if opening.starts_with(b"{") {
            gltf::parse(bytes, None, folder, contents)
        } else if bvh::is_bvh(bytes) {
            let (motion, warning) = bvh::parse_and_warn(bytes)?;
            let warnings = warning.iter().map(Error::to_string).collect();
            Ok(Self { warnings, ..Self::from(&motion) })
        } else if bytes.starts_with(b"QKCL") {
            Err(Error::new("this is a cooked clip, and not a model"))
        } else if bytes.is_empty() {
            Err(Error::new("the file is empty"))
        } else if opening.starts_with(b"KaydaraFBX") || opening.starts_with(b";FBX") {
            Err(Error::new("this is an FBX file; export it as glTF"))
        } else if opening.starts_with(b"versionhttps://git-lfs") {
            Err(Error::new("this is a Git LFS pointer; `git lfs pull` fetches the file itself"))
        } else {
            Err(Error::new(
                "not a glTF, GLB, VRM, VRMA or BVH file: it should start with `{`, `glTF` or `HIERARCHY`",
            ))
        }
    }
}

impl From<&Motion> for Model {
    fn from(motion: &Motion) -> Self {
        let mut names: Vec<_> = motion.joints.iter().map(|joint| joint.name.clone()).collect();
        super::names::make_unique(&mut names, &|_| false);
        let joints =
            motion.joints.iter().zip(names).enumerate().map(|(index, (joint, name))| Joint {
                name,
                parent: joint.parent,
                rest: Transform::new(Quat::IDENTITY, narrow(joint.offset).into()),
                humanoid_bone: None,
                end_site: joint.end_site.map(narrow),
                index_in_file: index,
            });
        let local = |(&turn, &place)| Transform::new(narrow(turn).into(), narrow(place).into());
        let poses: Vec<_> = motion.rotations.iter().zip(&motion.translations).map(local).collect();
        let times = (0..motion.frame_count()).map(|frame| frame as f64 * motion.frame_time);
        let animations = vec![Animation::from_poses(times.collect(), &poses)];
        Self { joints: joints.collect(), animations, ..Self::empty(Format::Bvh) }
    }
}
