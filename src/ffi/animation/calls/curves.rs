//! Float curves and markers, which play with a clip.

use crate::clip::{CurveTrack, Marker, PassedMarker, list_passed};
use crate::crowd::CurveOptions;
use crate::ffi::*;
use core::mem::offset_of;

/// One or more consecutive float curves with the same key times, such as the morph weights of a
/// mesh. Before the first key and after the last, they hold that key's values. Zero it, and set
/// size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_curve_track {
    pub size: u32,
    /// The index of the track's first curve in the clip.
    pub first: u32,
    pub curve_count: u32,
    /// Step, linear, monotone, Catmull-Rom or glTF cubic. With glTF cubic there are three rows of
    /// values per key, as in a glTF file: the in-tangents, the values and the out-tangents.
    pub interpolation: qk_interpolation,
    pub key_count: usize,
    /// The time of each of the key_count keys, in seconds and in rising order.
    pub times: qk_floats,
    /// A row per key and a column per curve.
    pub values: qk_float_grid,
}

impl qk_curve_track {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for the counts in `self`,
    /// and for `'a`.
    unsafe fn checked<'a>(&self) -> Result<CurveTrack<'a>> {
        let per_key = if self.interpolation == QK_INTERPOLATION_GLTF_CUBIC { 3 } else { 1 };
        let rows = self.key_count.checked_mul(per_key).ok_or(ErrorKind::SizeOverflow)?;
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        let (times, values) = unsafe {
            (self.times.view(self.key_count)?, self.values.grid(rows, self.curve_count as usize)?)
        };
        Ok(CurveTrack::new(self.first as usize, times, values, choice(self.interpolation)?))
    }
}

/// Options of qk_blend_curves. By default every field but size is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_curve_options {
    pub size: u32,
    /// The options that blend the poses, or NULL. Curves are averaged as translations are.
    pub blend: *const qk_blend_options,
    /// For each curve, its value in a clip that has no track for it, and where no layer has weight.
    /// If it is omitted, those values are 0.
    pub rest: qk_floats,
    /// For each curve, the joint whose weight it takes in a layer's mask, such as the head for a
    /// face. If it is omitted, every curve uses joint 0.
    pub joints: qk_indices,
    /// The bytes from each layer to the next, if they are members of larger structs. With 0, they are
    /// an array.
    pub layer_stride: usize,
}

growable!(qk_curve_track, qk_curve_options);

/// A moment of a clip, such as a footfall.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_marker {
    /// In seconds.
    pub time: f64,
    /// An id of your choice. Several markers may have the same id.
    pub id: u32,
}

/// A marker that a character has passed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_passed_marker {
    /// When the marker was passed, on the character's clock: its time within the clip, plus the
    /// duration of the laps before it.
    pub time: f64,
    /// The character's index in the call.
    pub character: u32,
    pub id: u32,
}

// C arrays of markers are cast to slices of the Rust types, so the layouts must match.
const _: () = assert!(
    size_of::<qk_marker>() == size_of::<Marker>()
        && offset_of!(qk_marker, id) == offset_of!(Marker, id)
        && size_of::<qk_passed_marker>() == size_of::<PassedMarker>()
        && offset_of!(qk_passed_marker, character) == offset_of!(PassedMarker, character)
        && offset_of!(qk_passed_marker, id) == offset_of!(PassedMarker, id)
);

/// Replaces the clip's float curves. No other call may be using the clip. A cooked clip gets new
/// bytes of its own, so call qk_clip_bytes again.
///
/// Curves that outlast the joints lengthen the clip, unless its options chose its duration. The
/// joints hold their last keys for the remainder.
///
/// A failure leaves the clip as it was. error, which may be NULL, names the track at fault: one
/// with no keys, with times that are not finite or not rising, with values that are not finite, or
/// with a curve that another track also has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_set_curves(
    track_count: usize,
    clip: *mut qk_clip,
    tracks: *const qk_curve_track,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let clip = &mut required_mut(clip)?.0;
        clip.set_curves(&convert_items(tracks, track_count, |track| track.checked())?)
    })
}

/// Samples the float curves of each character's clip into a row of out, whose column i is curve i.
/// A curve for which the clip has no track is 0.
///
/// error, which may be NULL, names a character whose index is out of range or whose time is not
/// finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sample_curves(
    backend: qk_backend,
    character_count: usize,
    curve_count: usize,
    out: qk_float_grid_mut,
    playback: qk_playback,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let out = out.grid(character_count, curve_count)?;
        kernels_for(backend)?.sample_curves(out, playback.checked(character_count)?)
    })
}

/// Samples and combines the float curves of the layers that qk_animate takes. scratch needs
/// qk_scratch_size(joints, layer_count) bytes. out has a row per character, and its column i is
/// curve i. Curves blend, override and add as translations do. Layers of poses have no curves, and
/// take no part.
///
/// options and error may be NULL. Errors are those of qk_animate, or name a curve whose joint is
/// out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_curves(
    backend: qk_backend,
    character_count: usize,
    curve_count: usize,
    layer_count: usize,
    out: qk_float_grid_mut,
    skeleton: *const qk_skeleton,
    layers: *const qk_layer,
    options: *const qk_curve_options,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let (skeleton, given) = (&required(skeleton)?.0, read_options(options)?);
        let joints = skeleton.joint_count();
        let mut scratch = checked_scratch(scratch, scratch_size, joints, layer_count)?;
        let layers = (layers, given.layer_stride);
        let layers = checked_layers(layers, layer_count, (character_count, joints), &mut scratch)?;
        let options = CurveOptions {
            blend: read_options(given.blend)?.checked(joints)?,
            rest: given.rest.optional_view(curve_count)?,
            joints: given.joints.optional_view(curve_count)?,
        };
        let out = out.grid(character_count, curve_count)?;
        kernels_for(backend)?.blend_curves(out, skeleton, layers, &options)
    })
}

/// Replaces the clip's markers. No other call may be using the clip. They may come in any order.
/// Markers at the same time stay in the order given. A cooked clip gets new bytes of its own, so
/// call qk_clip_bytes again.
///
/// A failure leaves the clip as it was. error, which may be NULL, names a marker whose time is not
/// finite or is outside the clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_set_markers(
    count: usize,
    clip: *mut qk_clip,
    markers: *const qk_marker,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, required_mut(clip)?.0.set_markers(slice(markers.cast(), count)?))
}

/// Copies a marker, counting in order of time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_marker(
    out: *mut qk_marker,
    clip: *const qk_clip,
    index: usize,
) -> qk_status {
    export!({
        let marker = required(clip)?.0.marker(index).ok_or(ErrorKind::IndexOutOfRange)?;
        let out = required_mut(out)?;
        (out.time, out.id) = (marker.time, marker.id);
        Ok(())
    })
}

/// Lists the markers that each character passes from its time in from to its time in to, by
/// character and then in the order of passing. out has room for capacity of them, and out_count gets
/// their number. Times may run backwards, and over any number of loop points.
///
/// If each frame starts at the time where the last one ended, each marker is reported exactly once
/// per lap. A marker is passed if it is at or after the earlier time and before the later one. One
/// at the very end of a clip is passed on reaching the end. Times that differ only by the rounding
/// of floats count as equal.
///
/// error may be NULL. With QK_ERROR_OUTPUT_TOO_SMALL, its index is the capacity needed. Otherwise
/// it names a character whose index is out of range or whose time is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_passed_markers(
    backend: qk_backend,
    character_count: usize,
    capacity: usize,
    out: *mut qk_passed_marker,
    out_count: *mut usize,
    from: qk_playback,
    to: qk_floats,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        kernels_for(backend)?;
        required(out_count)?;
        let (from, to) = (from.checked(character_count)?, to.view(character_count)?);
        out_count.write(list_passed(
            character_count,
            slice_mut(out.cast(), capacity)?,
            &from,
            &to,
        )?);
        Ok(())
    })
}
