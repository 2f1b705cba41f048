//! A glTF file's nodes as joints, and its skins.
//!
//! Every node is a joint, and not only those that a skin lists. The nodes above the hips carry the
//! file's units and up axis, and those below a hand may hold rigid meshes.

use super::accessors::MAT4;
use super::buffers::Buffers;
use super::schema::{self, Node, Root};
use crate::import::{Error, Joint, Result, Skin, names};
use quatkern::skeleton::{PosesMut, Skeleton};
use quatkern::{Grid, GridMut, Kernels, Mat4, Transform};
use std::collections::HashSet;

/// Files round their matrices to a few digits, so this much shear counts as none.
const ROUNDING_SHEAR: f32 = 1e-3;

pub fn joints(root: &Root) -> Result<Vec<Joint>> {
    let (count, most) = (root.nodes.len(), Skeleton::MAX_JOINTS);
    if !(1..=most).contains(&count) {
        return Err(Error::new(format!("it has {count} nodes, and not from 1 to {most}")));
    }
    let mut parents = vec![None; count];
    for (index, node) in root.nodes.iter().enumerate() {
        for child in &node.children {
            child.find(&root.nodes, "node")?;
            if parents[child.0].replace(index).is_some_and(|other| other != index) {
                return Err(Error::new(format!("node {} has two parents", child.0)));
            }
        }
    }
    let name = |(index, node): (usize, &Node)| {
        node.name.clone().filter(|name| !name.is_empty()).unwrap_or(format!("node {index}"))
    };
    let mut names: Vec<_> = root.nodes.iter().enumerate().map(name).collect();
    // A bone and the mesh that it carries often have one name, and it is the bone that users mean.
    let bones: HashSet<_> = root.skins.iter().flat_map(|skin| &skin.joints).map(|n| n.0).collect();
    names::make_unique(&mut names, &|node| bones.contains(&node));

    let joint = |(index, name)| {
        Ok(Joint {
            name,
            parent: parents[index],
            rest: rest(&root.nodes[index])
                .map_err(|error| error.within(format!("node {index}")))?,
            humanoid_bone: None,
            end_site: None,
            index_in_file: index,
        })
    };
    names.into_iter().enumerate().map(joint).collect()
}

fn rest(node: &Node) -> Result<Transform> {
    // Some exporters write an identity matrix beside the transform that they mean.
    let matrix = node.matrix.map(bytemuck::cast::<_, Mat4>).filter(|own| *own != Mat4::IDENTITY);
    let Some(matrix) = matrix else {
        let unmoved = Transform::IDENTITY;
        return Ok(Transform {
            rotation: node.rotation.map_or(unmoved.rotation, Into::into),
            translation: node.translation.map_or(unmoved.translation, Into::into),
            scale: node.scale.map_or(unmoved.scale, Into::into),
        });
    };
    let (mut rest, mut shear) = ([Transform::IDENTITY], [0f32]);
    let mut decompose = || {
        let (rest, shear) = (PosesMut::new(&mut rest, 1)?, GridMut::new(&mut shear, 1)?);
        Kernels::reproducible().decompose(rest, Some(shear), Grid::<Mat4>::shared(&[matrix]))
    };
    decompose().map_err(Error::new)?;
    if shear[0] > ROUNDING_SHEAR {
        return Err(Error::new("its matrix shears, which glTF forbids"));
    }
    Ok(rest[0])
}

pub fn skins(buffers: &Buffers<'_>) -> Result<Vec<Skin>> {
    let read = |(index, own)| skin(buffers, own).map_err(|e| e.within(format!("skin {index}")));
    buffers.root.skins.iter().enumerate().map(read).collect()
}

fn skin(buffers: &Buffers<'_>, skin: &schema::Skin) -> Result<Skin> {
    let joints = skin.joints.iter().map(|n| n.find(&buffers.root.nodes, "node").map(|_| n.0));
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let inverse_binds = match skin.inverse_bind_matrices {
        None => vec![Mat4::IDENTITY.columns; joints.len()],
        Some(accessor) => bytemuck::cast_slice(&buffers.floats(accessor, MAT4)?)
            .get(..joints.len())
            .ok_or(Error::new("it has fewer inverse bind matrices than joints"))?
            .to_vec(),
    };
    Ok(Skin { name: names::storable(skin.name.as_deref().unwrap_or("")), joints, inverse_binds })
}
