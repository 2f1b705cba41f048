//! What a rig's lists are made from.

use crate::animation::skin::Skin;
use crate::{Grid, Mat3x4};

/// A skin of a [`Rig`](super::Rig): the palette that the joint indices of a mesh refer to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigSkin<'a> {
    /// Its name, which may be empty.
    pub name: &'a str,
    /// The joint of each entry of the palette. Several entries may share a joint.
    pub joints: &'a [u32],
    /// For each entry, the matrix from the mesh's space to the joint's in the bind pose.
    pub inverse_binds: &'a [Mat3x4],
}

impl<'a> RigSkin<'a> {
    /// A skin with an entry for each of `joints`.
    pub fn new(name: &'a str, joints: &'a [u32], inverse_binds: &'a [Mat3x4]) -> Self {
        Self { name, joints, inverse_binds }
    }
}

impl<'a> From<RigSkin<'a>> for Skin<'a> {
    fn from(skin: RigSkin<'a>) -> Self {
        Self { joints: Some(skin.joints.into()), ..Self::new(Grid::shared(skin.inverse_binds)) }
    }
}

/// A float curve of a [`Rig`](super::Rig), such as a morph target's weight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigCurve<'a> {
    /// Its name, which may be empty.
    pub name: &'a str,
    /// Its value where no clip animates it, such as a default morph weight.
    pub rest: f32,
    /// The joint whose weight it takes in a layer's mask, such as the head for a face.
    pub joint: usize,
}

impl<'a> RigCurve<'a> {
    /// A curve with the given fields.
    pub fn new(name: &'a str, rest: f32, joint: usize) -> Self {
        Self { name, rest, joint }
    }
}
