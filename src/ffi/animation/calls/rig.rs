//! Looking things up in a rig.

use crate::animation::rig::List;
use crate::ffi::*;
use crate::rig::Rig;

/// The rig's skeleton. The rig owns it: it lasts as long as the rig, and must not be destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_skeleton(
    out: *mut *const qk_skeleton,
    rig: *const qk_rig,
) -> qk_status {
    export!({
        // A `qk_skeleton` is a transparent wrapper of a `Skeleton`.
        *required_mut(out)? = core::ptr::from_ref(required(rig)?.0.skeleton()).cast();
        Ok(())
    })
}

/// The joint that has this name. The error is QK_ERROR_NAME_NOT_FOUND if none has, and
/// QK_ERROR_AMBIGUOUS_NAME if several have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_find_joint(
    out: *mut usize,
    rig: *const qk_rig,
    name: *const c_char,
) -> qk_status {
    export!(find(out, rig, name, Rig::find_joint))
}

/// The name of a joint, which the rig owns. Returns NULL if joint is out of range or rig is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_joint_name(rig: *const qk_rig, joint: usize) -> *const c_char {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { name_in(rig, List::Joints, joint) }
}

/// The index of the skin that has this name. The error is QK_ERROR_NAME_NOT_FOUND if there is none,
/// and QK_ERROR_AMBIGUOUS_NAME if the name is repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_find_skin(
    out: *mut usize,
    rig: *const qk_rig,
    name: *const c_char,
) -> qk_status {
    export!(find(out, rig, name, Rig::find_skin))
}

/// The name of a skin, which the rig owns. Returns NULL if skin is out of range or rig is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_skin_name(rig: *const qk_rig, skin: usize) -> *const c_char {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { name_in(rig, List::Skins, skin) }
}

/// The number of the curve that has this name. The error is QK_ERROR_NAME_NOT_FOUND if there is
/// none, and QK_ERROR_AMBIGUOUS_NAME if the name is repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_find_curve(
    out: *mut usize,
    rig: *const qk_rig,
    name: *const c_char,
) -> qk_status {
    export!(find(out, rig, name, Rig::find_curve))
}

/// The name of a curve, which the rig owns. Returns NULL if curve is out of range or rig is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_curve_name(rig: *const qk_rig, curve: usize) -> *const c_char {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { name_in(rig, List::Curves, curve) }
}

/// The id of the markers that have this name. The error is QK_ERROR_NAME_NOT_FOUND if there is
/// none, and QK_ERROR_AMBIGUOUS_NAME if the name is repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_find_marker(
    out: *mut u32,
    rig: *const qk_rig,
    name: *const c_char,
) -> qk_status {
    export!(find(out, rig, name, Rig::find_marker))
}

/// The name of a marker id, which the rig owns. Returns NULL if id is out of range or rig is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_marker_name(rig: *const qk_rig, id: u32) -> *const c_char {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { name_in(rig, List::Markers, id as usize) }
}

/// Fills in a skin for qk_animate or qk_skinning_matrices. Set out->size first. The views point
/// into the rig, so they last as long as it does: the joints are uint32_t, and each inverse bind is
/// four columns of three floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_skin(
    out: *mut qk_skin,
    rig: *const qk_rig,
    index: usize,
) -> qk_status {
    export!({
        required(out.cast::<u32>())?;
        let skin = required(rig)?.0.skin(index).ok_or(ErrorKind::IndexOutOfRange)?;
        let inverse_binds = qk_matrices {
            first: skin.inverse_binds.as_ptr().cast(),
            row_stride: size_of::<f32>(),
            column_stride: size_of::<Vec3>(),
            stride: size_of::<Mat3x4>(),
            lanes: 1,
            element: QK_F32,
        };
        let (entry_count, joints) = (skin.joints.len() as u32, indices_of(skin.joints));
        Report::new(out)?.write(qk_skin { size: 0, entry_count, inverse_binds, joints });
        Ok(())
    })
}

/// Fills in options for qk_blend_curves with each curve's rest value and joint, and a blend of
/// NULL. Set out->size first. The views point into the rig, so they last as long as it does. They
/// are arrays of float and of uint32_t, with qk_rig_curve_count entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_curve_options(
    out: *mut qk_curve_options,
    rig: *const qk_rig,
) -> qk_status {
    export!({
        required(out.cast::<u32>())?;
        let (rest, joints) = required(rig)?.0.curve_rest_and_joints();
        let rest = qk_floats {
            value: rest.as_ptr().cast(),
            stride: size_of::<f32>(),
            lanes: 1,
            element: QK_F32,
        };
        Report::new(out)?.write(qk_curve_options {
            rest,
            joints: indices_of(joints),
            ..Default::default()
        });
        Ok(())
    })
}

/// Sets the named joint and its descendants to weight in a layer's mask, which has a float for each
/// joint, and leaves the others alone. Start from zeros. Successive calls can feather a mask up the
/// spine, or cut an arm out of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_fill_mask(
    joint_count: usize,
    mask: *mut f32,
    rig: *const qk_rig,
    name: *const c_char,
    weight: f32,
) -> qk_status {
    export!(required(rig)?.0.fill_mask(slice_mut(mask, joint_count)?, checked_name(name)?, weight))
}

/// Finds each joint's partner on the other side of the body, for qk_mirror_create. out has
/// joint_count entries, one for each joint of the rig. A joint that has no opposite is its own
/// partner. The call allocates temporary memory.
///
/// Two joints are partners if their parents are partners or the same joint, and their names differ
/// only in the side: Left and Right in any usual case, the Japanese characters for those, or an L
/// and an R as in hand.L, hand_l, lShldr and Bip01 L Hand. A number that an exporter has put at the
/// end, as in LeftArm_09 and RightArm_033, may differ too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_partners(
    joint_count: usize,
    out: *mut u32,
    rig: *const qk_rig,
) -> qk_status {
    export!({
        let partners = required(rig)?.0.partners()?;
        ErrorKind::JointCountMismatch.unless_equal(partners.len(), joint_count)?;
        slice_mut(out, joint_count)?.copy_from_slice(&partners);
        Ok(())
    })
}

fn indices_of(values: &[u32]) -> qk_indices {
    qk_indices { value: values.as_ptr().cast(), stride: size_of::<u32>(), bytes: size_of::<u32>() }
}

/// # Safety
/// `out` and `rig` keep the [pointer contract](crate::ffi), and `name` suits [`checked_name`].
unsafe fn find<T>(
    out: *mut T,
    rig: *const qk_rig,
    name: *const c_char,
    search: fn(&Rig, &str) -> Result<T>,
) -> Result<()> {
    // SAFETY: the caller guarantees each pointer, and `out` is checked before it is written.
    unsafe {
        required(out)?;
        out.write(search(&required(rig)?.0, checked_name(name)?)?);
    }
    Ok(())
}

/// # Safety
/// The handle is null or alive.
unsafe fn name_in(rig: *const qk_rig, list: List, index: usize) -> *const c_char {
    // SAFETY: the caller guarantees the handle.
    let name = unsafe { required(rig) }.ok().and_then(|rig| rig.0.names(list).c_string(index));
    name.map_or(core::ptr::null(), |name| name.as_ptr())
}
