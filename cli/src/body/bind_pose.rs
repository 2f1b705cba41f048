//! The pose in which a model's mesh was bound to its joints.
//!
//! Many exporters give the nodes the transforms of some frame of an animation. The inverse bind
//! matrices still hold the symmetric pose that the model was built in.

use super::nearest_axis;
use crate::import::Model;
use glam::{Mat3, Mat4, Quat, Vec3};
use quatkern::Transform;

/// A bind pose whose joints are all within this many radians of the rest pose is the rest pose.
const SAME_TURN: f32 = 0.01;

/// The bind pose as a local pose, if there is one that differs from the rest pose. `rest_matrices`
/// has the rest pose in model space.
pub fn bind_pose(model: &Model, rest_matrices: &[Mat4]) -> Option<Vec<Transform>> {
    let skin = model.skins.iter().rev().max_by_key(|skin| skin.joints.len())?;
    let mut inverse_binds = vec![None; model.joints.len()];
    for (&joint, columns) in skin.joints.iter().zip(&skin.inverse_binds) {
        inverse_binds[joint] = Some(Mat4::from_cols_array_2d(columns));
    }
    let (mut pose, mut differs) = (model.rest(), false);
    for (joint, own) in pose.iter_mut().enumerate() {
        let (Some(inverse_bind), parent) = (inverse_binds[joint], model.joints[joint].parent)
        else {
            continue;
        };
        let local = match parent.and_then(|parent| inverse_binds[parent]) {
            Some(above) => above * inverse_bind.inverse(),
            None => {
                let above = parent.map_or(Mat4::IDENTITY, |parent| rest_matrices[parent]);
                above.inverse() * top_joint(rest_matrices[joint], inverse_bind)?
            }
        };
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        // A scale that is not the node's own means that these matrices describe something else.
        let rest_scale = Vec3::from(own.scale.to_array());
        if !(local.is_finite()
            && scale.abs_diff_eq(rest_scale, 0.01 * rest_scale.abs().max_element()))
        {
            return None;
        }
        differs |= rotation
            .normalize()
            .angle_between(Quat::from_array(own.rotation.to_array()).normalize())
            > SAME_TURN;
        (own.rotation, own.translation) =
            (rotation.to_array().into(), translation.to_array().into());
    }
    // A skin without matrices has identities, which would put every joint in one place.
    let has_bones = skin.inverse_binds.iter().any(|own| *own != skin.inverse_binds[0]);
    (differs && has_bones).then_some(pose)
}

/// The bind pose in model space of a joint whose parent is not in the skin. The mesh's space may be
/// moved, scaled, and turned by right angles from the model's. So the joint stays where it rests,
/// and takes the one of those turns that is nearest to its rest pose.
fn top_joint(rest: Mat4, inverse_bind: Mat4) -> Option<Mat4> {
    let mesh_to_model = Mat3::from_mat4(rest * inverse_bind);
    let y = nearest_axis(mesh_to_model.y_axis)?;
    let x = nearest_axis(mesh_to_model.x_axis.reject_from_normalized(y))?;
    let turn = Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
    let (scale, _, place) = rest.to_scale_rotation_translation();
    let (_, bound, _) = inverse_bind.inverse().to_scale_rotation_translation();
    Some(Mat4::from_scale_rotation_translation(scale, (turn * bound).normalize(), place))
}
