//! What VRM 0.x, VRM 1.0 and VRM animations add to glTF: humanoid bones and expressions.

use super::schema::{Root, Whole};
use crate::import::{Format, Joint};
use serde_json::Value;

const OLD_AVATAR: &str = "VRM";
const AVATAR: &str = "VRMC_vrm";
const ANIMATION: &str = "VRMC_vrm_animation";

/// The expressions that VRM 1.0 renamed. Animations use the new names.
const RENAMED_EXPRESSIONS: [[&str; 2]; 14] = [
    ["a", "aa"],
    ["i", "ih"],
    ["u", "ou"],
    ["e", "ee"],
    ["o", "oh"],
    ["joy", "happy"],
    ["sorrow", "sad"],
    ["fun", "relaxed"],
    ["blink_l", "blinkLeft"],
    ["blink_r", "blinkRight"],
    ["lookup", "lookUp"],
    ["lookdown", "lookDown"],
    ["lookleft", "lookLeft"],
    ["lookright", "lookRight"],
];

pub fn format(root: &Root) -> Format {
    let has = |name: &str| root.extensions[name].is_object();
    match (has(AVATAR) || has(OLD_AVATAR), has(ANIMATION)) {
        (true, _) => Format::Vrm,
        (false, true) => Format::Vrma,
        (false, false) => Format::Gltf,
    }
}

fn node_of(item: &Value) -> Option<usize> {
    Some(Whole::try_from(item["node"].as_f64()?).ok()?.0)
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, item)| (name.as_str(), item))
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// Gives the joints their humanoid bones, by the names of VRM 1.0.
pub fn name_bones(root: &Root, joints: &mut [Joint]) {
    let bones = |extension: &str| &root.extensions[extension]["humanoid"]["humanBones"];
    let old = items(bones(OLD_AVATAR)).filter_map(|item| {
        let bone = item["bone"].as_str()?.replace("ThumbProximal", "ThumbMetacarpal");
        Some((bone.replace("ThumbIntermediate", "ThumbProximal"), item))
    });
    let new = members(bones(AVATAR)).chain(members(bones(ANIMATION)));
    for (bone, item) in old.chain(new.map(|(bone, item)| (bone.to_owned(), item))) {
        if let Some(joint) = node_of(item).and_then(|node| joints.get_mut(node)) {
            joint.humanoid_bone = Some(bone);
        }
    }
}

/// The name of each expression. In an animation it also has a node, whose x translation is its
/// weight.
pub fn expressions(root: &Root) -> Vec<(&str, Option<usize>)> {
    let old = items(&root.extensions[OLD_AVATAR]["blendShapeMaster"]["blendShapeGroups"]);
    let old = old.filter_map(|group| {
        let preset = group["presetName"].as_str().filter(|name| !matches!(*name, "" | "unknown"));
        let renamed = RENAMED_EXPRESSIONS.iter().find(|[old, _]| Some(*old) == preset);
        Some((renamed.map(|[_, new]| *new).or(preset).or(group["name"].as_str())?, None))
    });
    let lists = [AVATAR, ANIMATION].into_iter().flat_map(|extension| {
        ["preset", "custom"].map(|kind| &root.extensions[extension]["expressions"][kind])
    });
    old.chain(lists.flat_map(members).map(|(name, item)| (name, node_of(item)))).collect()
}
