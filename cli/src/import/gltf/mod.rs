//! glTF 2.0, as text or as GLB, and the VRM and VRMA files that are built on it.
//!
//! While a file is read, joints are numbered as its nodes are. They are sorted at the end.

mod accessors;
mod buffers;
mod channels;
mod meshes;
mod meshopt;
mod nodes;
mod schema;
mod vrm;

use super::{Contents, Error, Model, Result, file};
use buffers::Buffers;
use quatkern::skeleton::JointOrder;
use serde::de::DeserializeOwned;
use std::path::Path;

/// A GLB file's JSON, and its binary chunk if it has one.
pub fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || Error::new("the GLB file is cut short");
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)
    };
    if word(4)? != 2 {
        return Err(Error::new(format!("it is GLB version {}, but only 2 is read", word(4)?)));
    }
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

pub fn parse(
    json: &[u8],
    binary: Option<&[u8]>,
    folder: Option<&Path>,
    contents: Contents,
) -> Result<Model> {
    let root = &parse_json(json)?;
    let buffers = &Buffers::new(root, binary, folder);
    let mut model = Model::empty(vrm::format(root));
    model.joints = nodes::joints(root)?;
    let order = JointOrder::parents_first(&model.parents()).map_err(|e| model.joint_error(e))?;
    vrm::name_bones(root, &mut model.joints);
    model.skins = nodes::skins(buffers)?;
    let mut curves = channels::NodeCurves::new(root, &mut model)?;
    for (index, animation) in root.animations.iter().enumerate() {
        channels::add_animation(&mut model, &mut curves, buffers, (index, animation))?;
    }
    if contents == Contents::All {
        meshes::add_all(&mut model, &curves, buffers, &order.old_of_new);
    }
    model.reorder(&order);
    Ok(model)
}

fn parse_json(json: &[u8]) -> Result<schema::Root> {
    let text = file::text(json);
    // Some exporters pad a GLB file's JSON with zeros instead of spaces.
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a'));
    let Some(asset) = deserialise::<schema::Header>(text)?.asset else {
        return Err(Error::new("it is JSON, but has no `asset`, so it is not glTF"));
    };
    match asset.version.to_string().trim_matches('"') {
        version if version.split('.').next() == Some("2") => deserialise(text),
        version => Err(Error::new(format!("it is glTF version {version}, but only 2.x is read"))),
    }
}

fn deserialise<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        if !error.inner().is_data() {
            return Error::new(error.inner()).within("it is not valid JSON");
        }
        let said = error.to_string();
        Error::new(["f32", "f64"].iter().fold(said, |said, kind| {
            said.replace(&format!("expected {kind}"), "expected a number")
        }))
    })?;
    json.end().map(|()| value).map_err(Error::new)
}
