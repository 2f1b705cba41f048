//! What a model file holds, whatever its format.

use super::{Animation, Error, Mesh, Property, Result, quoted};
use quatkern::Transform;
use quatkern::clip::{Clip, ClipOptions};
use quatkern::skeleton::{JointOrder, Skeleton};

/// The kind of a model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Biovision Hierarchy motion capture.
    Bvh,
    /// glTF 2.0, as text or as GLB.
    Gltf,
    /// A VRM 0.x or 1.0 avatar.
    Vrm,
    /// A VRM animation.
    Vrma,
    /// A stored [`Rig`](quatkern::rig::Rig), which has no animations or meshes.
    Rig,
}

/// A model's joints, skins, curves, animations and meshes, in the file's own units and axes.
#[derive(Clone, Debug)]
pub struct Model {
    /// The kind of file that it came from.
    pub format: Format,
    /// Every node of a glTF file, or every joint of a BVH file. Parents come first.
    pub joints: Vec<Joint>,
    /// In the file's order.
    pub skins: Vec<Skin>,
    /// Morph weights and VRM expressions. A curve's index here is its number in the clips.
    pub curves: Vec<Curve>,
    /// The name of each marker id. Only a stored rig has any.
    pub marker_names: Vec<String>,
    /// In the file's order.
    pub animations: Vec<Animation>,
    /// One for each glTF primitive that is in the scene and has triangles.
    pub meshes: Vec<Mesh>,
    /// What was skipped or changed in reading it, for showing to the user.
    pub warnings: Vec<String>,
}

/// A joint of a [`Model`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// No other joint has it. A repeated name gets a number, as in `Head_2`.
    pub name: String,
    /// It comes before this joint.
    pub parent: Option<usize>,
    /// The rest pose, relative to the parent.
    pub rest: Transform,
    /// Its bone in a VRM humanoid, such as `leftUpperArm`.
    pub humanoid_bone: Option<String>,
    /// Where a BVH file's End Site is, in this joint's frame.
    pub end_site: Option<[f32; 3]>,
    /// Its index in the file, which for glTF is that of its node.
    pub index_in_file: usize,
}

/// The palette that the vertices of a skinned mesh refer to.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    /// It may be empty.
    pub name: String,
    /// The joint of each entry.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each entry, by columns.
    pub inverse_binds: Vec<[[f32; 4]; 4]>,
}

/// A float that animations can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// `NODE.TARGET` for a morph weight, or the name of a VRM expression.
    pub name: String,
    /// Its value where it is not animated: the default morph weight.
    pub rest: f32,
    /// The joint that carries what it moves.
    pub joint: usize,
}

impl Model {
    /// A model that has nothing yet.
    pub fn empty(format: Format) -> Self {
        let (joints, skins, curves, marker_names, animations, meshes, warnings) =
            Default::default();
        Self { format, joints, skins, curves, marker_names, animations, meshes, warnings }
    }

    /// The parent of each joint.
    pub fn parents(&self) -> Vec<Option<usize>> {
        self.joints.iter().map(|joint| joint.parent).collect()
    }

    /// The rest pose, relative to the parents.
    pub fn rest(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// The joint that has this name.
    pub fn find_joint(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// The parents and the rest pose, as the library takes them.
    pub fn skeleton(&self) -> Result<Skeleton> {
        Skeleton::new(&self.parents(), &self.rest()).map_err(|error| self.joint_error(error))
    }

    /// An animation of this model as a clip with its curves. `skeleton` is [`Self::skeleton`].
    pub fn clip(
        &self,
        skeleton: &Skeleton,
        animation: &Animation,
        options: &ClipOptions<'_>,
    ) -> Result<Clip> {
        animation.clip(skeleton, options).map_err(|(channel, error)| {
            let Some(channel) = channel else { return Error::new(error) };
            let target = match channel.property {
                Property::Curves(_) => self.curves.get(channel.target).map(|curve| &curve.name),
                _ => self.joints.get(channel.target).map(|joint| &joint.name),
            };
            let target = target.map_or(channel.target.to_string(), |name| quoted(name));
            let part = format!("the {} of {target}", channel.property.name());
            Error::new(quatkern::Error::from(error.kind())).within(part)
        })
    }

    /// Puts the joints in another order, and renumbers all that refers to them.
    pub fn reorder(&mut self, order: &JointOrder) {
        let sorted = order.old_of_new.iter().zip(&order.parents);
        self.joints =
            sorted.map(|(&old, &parent)| Joint { parent, ..self.joints[old].clone() }).collect();
        let channels = self.animations.iter_mut().flat_map(|animation| &mut animation.channels);
        let references = (self.skins.iter_mut().flat_map(|skin| &mut skin.joints))
            .chain(self.curves.iter_mut().map(|curve| &mut curve.joint))
            .chain(self.meshes.iter_mut().map(|mesh| &mut mesh.joint))
            .chain(channels.filter(|own| own.moves_joint()).map(|own| &mut own.target));
        references.for_each(|joint| *joint = order.new_of_old[*joint]);
    }

    /// An error of the library whose index is a joint, with that joint's name instead.
    pub fn joint_error(&self, error: quatkern::Error) -> Error {
        match error.index().and_then(|joint| self.joints.get(joint)) {
            Some(joint) => Error::new(quatkern::Error::from(error.kind()))
                .within(format!("joint {}", quoted(&joint.name))),
            None => Error::new(error),
        }
    }
}
