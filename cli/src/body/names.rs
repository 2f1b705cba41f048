//! Reading a joint's side and its part of the body from its name, whichever program named it.

use crate::import::Model;

/// Words that exporters and rigging tools put in front of every name.
const PREFIXES: [&str; 12] =
    ["mixamorig", "bip", "j", "c", "b", "cc", "base", "def", "jnt", "bn", "character", "skeleton"];

/// Each part of a humanoid, and then its other names.
const PARTS: [&[&str]; 14] = [
    &["hips", "pelvis", "hip"],
    &["spine", "abdomen"],
    &["chest", "spine1", "torso"],
    &["upperchest", "spine2", "chest2"],
    &["neck", "neck1"],
    &["head"],
    &["shoulder", "clavicle", "collar"],
    &["upperarm", "arm", "uparm", "shldr"],
    &["lowerarm", "forearm", "lowarm", "elbow"],
    &["hand", "wrist"],
    &["upperleg", "upleg", "thigh", "hip", "femur"],
    &["lowerleg", "leg", "lowleg", "shin", "calf", "knee", "tibia"],
    &["foot", "ankle", "foot1", "foot2"],
    &["toes", "toe", "toebase", "toe0", "ball"],
];
/// The parts before this one are in the middle of the body, and the others are on a side.
const FIRST_PAIRED_PART: usize = 6;
const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];

/// The side of the body that a joint is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The body's own left.
    Left,
    /// The body's own right.
    Right,
    /// The name has no side.
    Middle,
}

/// What a joint's name says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoneName {
    /// From a word such as `Left`, or a letter as in `hand.L`.
    pub side: Side,
    /// The rest of the name in lower case, without a namespace, a prefix or punctuation.
    /// `mixamorig:LeftUpLeg` has `upleg`.
    pub stem: String,
    /// Its part of a humanoid, by VRM's name in lower case: `upleg` and `thigh` are `upperleg`. The
    /// joints of a finger are numbered, from `index1` to `index3`.
    pub part: Option<String>,
}

impl BoneName {
    /// Reads one name.
    pub fn new(name: &str) -> Self {
        let mut words = words(name.rsplit([':', '|']).next().unwrap_or(name));
        let side_of = |word: &String| match word.as_str() {
            "left" | "l" => Some(Side::Left),
            "right" | "r" => Some(Side::Right),
            _ => None,
        };
        let side = words.iter().position(|word| side_of(word).is_some());
        let side = side.and_then(|at| side_of(&words.remove(at))).unwrap_or(Side::Middle);
        let is_prefix =
            |word: &&String| PREFIXES.contains(&word.as_str()) || word.parse::<u64>().is_ok();
        let prefixes = words.iter().take_while(is_prefix).count();
        let stem = words[if prefixes < words.len() { prefixes } else { 0 }..].concat();
        Self { side, part: part(side, &stem), stem }
    }

    /// Reads the names of a model's joints. A VRM humanoid's own word for a bone comes first.
    pub(super) fn of_joints(model: &Model, is_bone: &[bool]) -> Vec<Self> {
        // Some converters number every node, as in `Spine_02` and `Spine1_03`.
        let bones = model.joints.iter().zip(is_bone).filter(|(_, is_bone)| **is_bone);
        let numbered = bones.clone().filter(|(joint, _)| unnumbered(&joint.name).is_some()).count();
        let is_numbered = 5 * numbered >= 4 * bones.count();
        let is_humanoid = model.joints.iter().any(|joint| joint.humanoid_bone.is_some());
        let mut names: Vec<Self> = Vec::new();
        for joint in &model.joints {
            let plain = unnumbered(&joint.name).filter(|_| is_numbered).unwrap_or(&joint.name);
            let (mut name, parent) = (Self::new(plain), joint.parent.map(|parent| &names[parent]));
            if is_humanoid {
                let bone = joint.humanoid_bone.as_deref().map(Self::new);
                name.side = bone.as_ref().map_or(name.side, |bone| bone.side);
                name.part = bone.map(|bone| bone.part.unwrap_or(bone.stem));
            } else if name.stem == "shoulder"
                && parent.is_some_and(|own| own.is(name.side, "shoulder"))
            {
                // Below a collar bone, a shoulder is the joint that turns the upper arm.
                name.part = Some("upperarm".into());
            }
            names.push(name);
        }
        names
    }

    /// Whether it names this part of a humanoid.
    pub fn is(&self, side: Side, part: &str) -> bool {
        self.side == side && self.part.as_deref() == Some(part)
    }
}

fn unnumbered(name: &str) -> Option<&str> {
    name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(rest, _)| rest)
}

/// Splits a name at punctuation, numbers and capitals. Words are in lower case, and numbers lose
/// their leading zeros.
fn words(name: &str) -> Vec<String> {
    let (letters, mut words) = (Vec::from_iter(name.chars()), Vec::<String>::new());
    for (at, &letter) in letters.iter().enumerate().filter(|(_, own)| own.is_alphanumeric()) {
        let before = at.checked_sub(1).map_or(' ', |before| letters[before]);
        let leads_lower_case = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let continues = before.is_alphanumeric()
            && before.is_numeric() == letter.is_numeric()
            && !(letter.is_uppercase() && (before.is_lowercase() || leads_lower_case));
        match words.last_mut() {
            Some(word) if continues => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words.into_iter().map(|word| word.parse().map_or(word, |n: u64| n.to_string())).collect()
}

fn part(side: Side, stem: &str) -> Option<String> {
    let (middle, paired) = PARTS.split_at(FIRST_PAIRED_PART);
    let parts = if side == Side::Middle { middle } else { paired };
    if let Some(names) = parts.iter().find(|names| names.contains(&stem)) {
        return Some(names[0].to_owned());
    }
    let stem = stem.strip_prefix("hand").or(stem.strip_prefix('f')).unwrap_or(stem);
    let stem = stem.replace("pinky", "little");
    let (finger, joint) = FINGERS.iter().find_map(|own| Some((*own, stem.strip_prefix(own)?)))?;
    let number = match (finger, joint) {
        ("thumb", "proximal") | (_, "2" | "intermediate") => 2,
        ("thumb", "metacarpal") | (_, "1" | "proximal") => 1,
        (_, "3" | "distal") => 3,
        _ => return None,
    };
    Some(format!("{finger}{number}"))
}
