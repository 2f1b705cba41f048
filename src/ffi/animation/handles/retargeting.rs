//! Mirrors and retargetings.

use crate::ffi::*;
use crate::skeleton::{Mirror, Retarget, RetargetOptions};

/// Builds a mirror. Its plane passes through the origin of model space, and normal_xyz is that
/// plane's normal, as three floats. The skeleton may be destroyed afterwards. partners has, for
/// each joint, the index of the same joint on the other side: qk_rig_partners finds them by name. A
/// joint that has none, because it is in the middle or is on one side only, is its own partner.
/// reference is a local pose that is symmetric about the plane; if it is omitted, the rest pose is
/// used.
///
/// An unpaired joint that hangs from a paired one, such as a sword in one hand, stays on its side
/// and keeps its local transform. So do its descendants.
///
/// error, which may be NULL, names a joint whose partner is out of range, or whose reference is not
/// finite or has a scale of 0. With QK_ERROR_NOT_SYMMETRIC, it names a joint that its partner does
/// not list in return, whose parent is not the partner of its partner's parent, or that is too far
/// from its partner's mirror image. Too far is over a tenth of the greatest distance from a root to
/// a joint. It also names a joint that was given no partner although another joint mirrors it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mirror_create(
    out: *mut *mut qk_mirror,
    skeleton: *const qk_skeleton,
    reference: qk_transforms,
    partners: qk_indices,
    normal_xyz: *const f32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let skeleton = &required(skeleton)?.0;
            let joints = skeleton.joint_count();
            let reference = reference.optional_view(joints)?.unwrap_or(skeleton.rest());
            let partners = partners.optional_view(joints)?.ok_or(ErrorKind::NullPointer)?;
            let normal = *required(normal_xyz.cast::<Vec3>())?;
            Mirror::new(skeleton, reference, partners, normal).map(qk_mirror)
        })
    )
}

/// How to build a qk_retarget. By default every field but size is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_retarget_options {
    pub size: u32,
    /// With 1, travel_scale is used. With 0, the travel scale is the target's hip height divided by
    /// the source's, each measured above the feet in its reference pose.
    pub has_travel_scale: u32,
    /// How far the target travels for each unit that the source does.
    pub travel_scale: f32,
    /// The up direction in the target's model space. With zero, the default, it is detected from
    /// the way that the reference poses stand.
    pub up: [f32; 3],
    /// The rotation from the source's model space to the target's, as x, y, z, w. If it is all zero
    /// or the identity, it is detected from the up axes and the facing of the reference poses. To
    /// force no rotation, pass the negated identity, (0, 0, 0, -1).
    pub rotation: [f32; 4],
    /// With 1, every bone of the target's reference is first swung to point as the source's does.
    /// With 0, only limbs whose stances clearly differ are swung, such as the arms of an A-pose and
    /// a T-pose. A joint with several mapped children takes the turn that fits them best.
    pub align_bones: u32,
    /// With 1, each reference is first moved along the ground until its hips, or the highest mapped
    /// joint above them, are over the origin. With 0, only a reference that stands away from the
    /// origin is moved, such as a frame of a recording.
    pub center_references: u32,
    /// The source's reference pose: the local pose that its motion is measured from. If it is
    /// omitted, the rest pose is used.
    pub source_reference: qk_transforms,
    /// The target's reference pose: the local pose that its motion is measured from. If it is
    /// omitted, the rest pose is used. If you give both references, they are taken to show the same
    /// stance, and no limb is aligned unless align_bones is 1.
    pub target_reference: qk_transforms,
}

growable!(qk_retarget_options);

/// In the sources of qk_retarget_create, marks a target joint that follows no source joint.
pub const QK_NO_SOURCE: i32 = -1;

/// Builds a retargeting. The skeletons may be destroyed afterwards. sources has, for each joint of
/// target, the joint of source that it follows, or QK_NO_SOURCE if it keeps its reference. hips is
/// the target's pelvis: the joint whose translation carries the character. options may be NULL.
///
/// The ground is taken to pass through the origin of each model space. A reference pose whose feet
/// are below the ground, as in the rest pose of a BVH file, is first raised to stand on it. If your
/// ground is elsewhere, give both reference poses, each standing on its own ground.
///
/// error, which may be NULL, names a joint whose source is out of range, hips that have no source,
/// or a joint whose reference is not finite or has a scale of 0. Unless the options give a travel
/// scale, it is an error if either skeleton has no joint lower than its hips, since the scale comes
/// from their heights. QK_ERROR_AMBIGUOUS_UP means that the options must give the up axis, or the
/// rotation between skeletons whose up axes differ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_retarget_create(
    out: *mut *mut qk_retarget,
    target: *const qk_skeleton,
    source: *const qk_skeleton,
    sources: *const i32,
    hips: usize,
    options: *const qk_retarget_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let (target, source) = (&required(target)?.0, &required(source)?.0);
            let (given, usual) = (read_options(options)?, RetargetOptions::default());
            let options = RetargetOptions {
                source_reference: given.source_reference.optional_view(source.joint_count())?,
                target_reference: given.target_reference.optional_view(target.joint_count())?,
                rotation: if given.rotation == [0.0; 4] {
                    usual.rotation
                } else {
                    given.rotation.into()
                },
                up: given.up.into(),
                align_bones: choose(given.align_bones, &[false, true])?,
                center_references: choose(given.center_references, &[false, true])?,
                travel_scale: choose(given.has_travel_scale, &[None, Some(given.travel_scale)])?,
            };
            let sources = slice(sources, target.joint_count())?;
            let source_of =
                |joint: usize| (sources[joint] != QK_NO_SOURCE).then_some(sources[joint] as usize);
            Retarget::build(target, source, &source_of, hips, &options).map(qk_retarget)
        })
    )
}
