//! Loading, building and storing a rig.

use crate::ffi::*;
use crate::rig::{Rig, RigCurve, RigSkin};
use crate::skeleton::Skeleton;
use crate::types::{try_collect, try_filled};
use alloc::vec::Vec;
use core::ffi::CStr;

/// Loads a copy of a .qkrig file, from any alignment. error may be NULL.
///
/// The status says whether the bytes are not a rig, truncated, damaged or of a newer format.
/// Whatever the bytes hold, loading never crashes, hangs or reads outside them, and it takes memory
/// in proportion to their size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_from_bytes(
    size: usize,
    out: *mut *mut qk_rig,
    bytes: *const c_void,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, create(out, || Rig::from_bytes(slice(bytes.cast(), size)?).map(qk_rig)))
}

/// Builds a rig from a copy of a skeleton and a name for each of its joints. It has no skins, curves
/// or marker names yet. error, which may be NULL, has the index of a name that is not valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_create(
    joint_count: usize,
    out: *mut *mut qk_rig,
    skeleton: *const qk_skeleton,
    joint_names: *const *const c_char,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let given = &required(skeleton)?.0;
            ErrorKind::JointCountMismatch.unless_equal(given.joint_count(), joint_count)?;
            // `clone` would abort without memory.
            let copy = Skeleton::build(joint_count, &|joint| given.parent(joint), given.rest())?;
            Rig::new(copy, &checked_names(joint_names, joint_count)?).map(qk_rig)
        })
    )
}

/// Replaces the rig's skins. names and skins each have skin_count entries, and are copied. No other
/// call may be using the rig. An error leaves the rig as it was. error, which may be NULL, has the
/// index of a skin with an invalid name, a joint out of range or a matrix that is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_set_skins(
    skin_count: usize,
    rig: *mut qk_rig,
    names: *const *const c_char,
    skins: *const qk_skin,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let (names, joints) =
            (checked_names(names, skin_count)?, required(rig)?.0.skeleton().joint_count());
        let skins = convert_items(skins, skin_count, |skin| {
            Ok((skin.entry_count as usize, skin.checked()?))
        })?;
        let total = skins.iter().fold(0, |sum, (entries, _)| entries.saturating_add(sum));
        ErrorKind::TooLarge.unless(total <= Rig::MAX_ITEMS)?;
        let mut copies = try_filled((Vec::new(), Vec::new()), skin_count)?;
        for (index, ((entries, skin), copy)) in skins.iter().zip(&mut copies).enumerate() {
            skin.check(*entries, joints).map_err(|error| error.kind().at(index))?;
            let matrices = skin.inverse_binds.top_rows().row(0)?;
            let joint_of = |entry| skin.joints.map_or(entry, |joints| joints.get(entry));
            *copy = (
                try_collect(
                    (0..*entries).map(|entry| joint_of(entry).try_into().unwrap_or(u32::MAX)),
                )?,
                try_collect(
                    (0..*entries).map(|entry| matrices.get(entry).unwrap_or(Mat3x4::ZERO)),
                )?,
            );
        }
        let named = names.iter().zip(&copies);
        let skins =
            try_collect(named.map(|(name, (joints, binds))| RigSkin::new(name, joints, binds)))?;
        required_mut(rig)?.0.set_skins(&skins)
    })
}

/// Replaces the rig's float curves. names, rest and joints each have curve_count entries, and are
/// copied. No other call may be using the rig. A curve's index is its number in the clips. rest has
/// each curve's value where no clip animates it, such as a default morph weight, and joints has the
/// joint whose weight it takes in a layer's mask. If either is omitted, its entries are all 0.
///
/// An error leaves the rig as it was. error, which may be NULL, has the index of a curve with an
/// invalid name, a joint out of range or a rest value that is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_set_curves(
    curve_count: usize,
    rig: *mut qk_rig,
    names: *const *const c_char,
    rest: qk_floats,
    joints: qk_indices,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let names = checked_names(names, curve_count)?;
        let (rest, joints) = (rest.optional_view(curve_count)?, joints.optional_view(curve_count)?);
        let curves = try_collect(names.iter().enumerate().map(|(curve, name)| {
            let rest = rest.and_then(|rest| rest.get(curve)).unwrap_or(0.0);
            RigCurve::new(name, rest, joints.map_or(0, |joints| joints.get(curve)))
        }))?;
        required_mut(rig)?.0.set_curves(&curves)
    })
}

/// Replaces the names of the clips' markers, such as footfalls. names has marker_count entries, and
/// is copied. No other call may be using the rig. A name's index is the id of its markers. An error
/// leaves the rig as it was. error, which may be NULL, has the index of a name that is not valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_set_marker_names(
    marker_count: usize,
    rig: *mut qk_rig,
    names: *const *const c_char,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let names = checked_names(names, marker_count)?;
        required_mut(rig)?.0.set_marker_names(&names)
    })
}

/// Writes the stored form of a rig, which every later version can load, and sets out_size to its
/// size. With a capacity of 0 it only sets out_size, and out may be NULL. Any other capacity that
/// is too small gives QK_ERROR_OUTPUT_TOO_SMALL. The call allocates temporary memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_rig_to_bytes(
    capacity: usize,
    out: *mut c_void,
    out_size: *mut usize,
    rig: *const qk_rig,
) -> qk_status {
    export!({
        required(out_size)?;
        let bytes = required(rig)?.0.to_bytes()?;
        if capacity > 0 {
            ErrorKind::OutputTooSmall.unless(capacity >= bytes.len())?;
            slice_mut(out.cast(), bytes.len())?.copy_from_slice(&bytes);
        }
        out_size.write(bytes.len());
        Ok(())
    })
}

/// # Safety
/// `name` is null, or points to a string that ends in a zero byte and lasts for `'a`.
pub(crate) unsafe fn checked_name<'a>(name: *const c_char) -> Result<&'a str> {
    ErrorKind::NullPointer.unless(!name.is_null())?;
    // SAFETY: the pointer is not null, so the caller guarantees the string.
    unsafe { CStr::from_ptr(name) }.to_str().map_err(|_| ErrorKind::InvalidName.into())
}

/// An error has the index of the name at fault.
///
/// # Safety
/// `first` keeps the [pointer contract](crate::ffi) for `count` pointers, each of which suits
/// [`checked_name`].
unsafe fn checked_names<'a>(first: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    ErrorKind::TooLarge.unless(count <= Rig::MAX_ITEMS)?;
    let mut names = try_filled("", count)?;
    // SAFETY: the caller guarantees the array and each string.
    unsafe {
        for (index, &name) in slice(first, count)?.iter().enumerate() {
            names[index] = checked_name(name).map_err(|error| error.kind().at(index))?;
        }
    }
    Ok(names)
}
