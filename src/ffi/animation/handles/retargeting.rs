//! Mirrors and retargetings.

use crate::ffi::*;
use crate::skeleton::{Mirror, Retarget, RetargetOptions};

/// Builds a mirror in the plane through the origin of model space that is square to normal_xyz. It
/// does not need the skeleton to last. partners has the opposite of each joint. A joint that has
/// none, because it is in the middle or is on one side only, is its own partner. reference is a local
/// pose that is symmetric about the plane; it may be omitted, for the rest pose.
///
/// A joint without a partner below one that has a partner, such as a sword in one hand, stays on its
/// side and keeps its local transform. So do its descendants.
///
/// error, which may be NULL, names a joint whose partner is out of range, or whose reference is not
/// finite or has a scale of 0. With QK_ERROR_NOT_SYMMETRIC, it names one of two partners that do not
/// name each other, whose parents are not partners, or that lie further from each other's image than
/// a tenth of the skeleton's reach. It also names one of two joints that mirror each other but were
/// given no partners.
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

/// How to build a qk_retarget. All zero but size is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_retarget_options {
    pub size: u32,
    /// With 1, travel_scale is used. With 0, it is the ratio of the heights of the two hips
    /// above their feet, in the references.
    pub has_travel_scale: u32,
    /// How far the target travels for each unit that the source does.
    pub travel_scale: f32,
    /// Up, in the target's model space. If all zero, it is the axis along which the references stand.
    pub up: [f32; 3],
    /// From the source's model space to the target's, as x, y, z, w. If all zero or the identity, it
    /// is found from the up axes of the references and the ways that they face. To insist on no turn,
    /// give the other identity, 0, 0, 0, -1.
    pub rotation: [f32; 4],
    /// With 1, every bone of the target's reference is first swung to point as the source's does. With
    /// 0, only limbs whose stances clearly differ are, such as the arms of an A-pose and a T-pose. A
    /// joint with several mapped children takes the turn that fits them best.
    pub align_bones: u32,
    /// With 1, each reference is first moved along the ground until its hips, or the highest mapped
    /// joint above them, are over the origin. With 0, only a reference that stands away from the
    /// origin is moved, such as a frame of a recording.
    pub center_references: u32,
    /// A local pose of the source that its motion is measured from, or if omitted its rest pose.
    pub source_reference: qk_transforms,
    /// A local pose of the target that its motion is measured from, or if omitted its rest pose.
    /// Giving both references says that they are the same stance, so only align_bones aligns limbs.
    pub target_reference: qk_transforms,
}

growable!(qk_retarget_options);

/// In a joint map, a joint that follows none.
pub const QK_NO_SOURCE: i32 = -1;

/// Builds a retargeting. It does not need the skeletons to last. sources has, for each joint of
/// target, the joint of source that it follows, or QK_NO_SOURCE if it keeps its reference. hips is
/// the joint of target that travels. options may be NULL.
///
/// The ground passes through the origin of each model space. A reference whose feet are below it, as
/// in the rest pose of a BVH file, is first stood on it. For a ground elsewhere, give both references
/// as they stand on theirs.
///
/// error, which may be NULL, names a joint whose source is out of range, hips that have no source,
/// or a joint whose reference is not finite or has a scale of 0. Without a travel scale, it is an
/// error if either's hips are not above any joint. QK_ERROR_AMBIGUOUS_UP means that the options must
/// give the up axis, or the rotation between skeletons whose up axes differ.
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
