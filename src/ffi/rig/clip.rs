//! The clip handle.

use super::*;
use crate::clip::{Clip, ClipOptions, Keys, RootMotion, Track};

/// The motion of every joint of a skeleton, relative to its parent. It is immutable, so threads
/// can share it, and playing it keeps no state.
pub struct qk_clip(pub(super) Clip);

/// QK_ROOT_MOTION_*: the part of the root joint's motion that is taken out of sampled poses, so
/// that a clip plays on the spot, and comes out of qk_root_motion instead.
pub type qk_root_motion_kind = u32;
pub const QK_ROOT_MOTION_NONE: qk_root_motion_kind = 0;
/// All of its rotation and translation.
pub const QK_ROOT_MOTION_FULL: qk_root_motion_kind = 1;
/// Its travel over the ground and its turning about the up axis. Height and lean stay.
pub const QK_ROOT_MOTION_GROUND: qk_root_motion_kind = 2;

/// How a clip plays.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_clip_options {
    pub size: u32,
    /// The default is QK_ENDS_CLAMP. The last key of a loop is the first of the next lap, so apart from
    /// the root's travel it should repeat the first.
    pub ends: qk_ends,
    /// The default is QK_ROOT_MOTION_NONE.
    pub root_motion: qk_root_motion_kind,
    /// The joint that it is taken from, which should have no parent. The default is 0.
    pub root_joint: u32,
    /// For QK_ROOT_MOTION_GROUND. The default is (0, 1, 0).
    pub up: [f32; 3],
    /// From frames: step, linear (the default), Catmull-Rom or glTF cubic.
    pub interpolation: qk_interpolation,
    /// From frames, for glTF cubic: the tangents that arrive at each frame, as rates of the
    /// components per second. Omitted scales have tangents of 0.
    pub arriving_tangents: qk_poses,
    /// Likewise those that leave it.
    pub leaving_tangents: qk_poses,
    /// From tracks: the length in seconds. 0, the default, means the time of the last key.
    /// With frames it must be 0.
    pub duration: f64,
}

/// QK_CHANNEL_*: what a track animates.
pub type qk_channel = u32;
pub const QK_CHANNEL_ROTATION: qk_channel = 0;
pub const QK_CHANNEL_TRANSLATION: qk_channel = 1;
pub const QK_CHANNEL_SCALE: qk_channel = 2;

/// One channel of one joint, with its own key times. It rests before the first key and after the
/// last. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_track {
    pub size: u32,
    pub joint: u32,
    pub channel: qk_channel,
    /// Step, linear, Catmull-Rom or glTF cubic. The last has three values per key, as in a glTF
    /// file: the tangent that arrives, the value, and the tangent that leaves.
    pub interpolation: qk_interpolation,
    pub key_count: usize,
    /// Rising, in seconds.
    pub times: qk_floats,
    /// The values of a rotation track.
    pub rotations: qk_quats,
    /// The values of a translation or scale track.
    pub vectors: qk_vec3s,
}

growable!(qk_clip_options, qk_track);

impl Default for qk_clip_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            ends: QK_ENDS_CLAMP,
            root_motion: QK_ROOT_MOTION_NONE,
            root_joint: 0,
            up: [0.0, 1.0, 0.0],
            interpolation: QK_INTERPOLATION_LINEAR,
            arriving_tangents: qk_poses::default(),
            leaving_tangents: qk_poses::default(),
            duration: 0.0,
        }
    }
}

impl qk_clip_options {
    /// All but the tangents.
    fn checked<'a>(&self) -> Result<ClipOptions<'a>> {
        let motions = [RootMotion::None, RootMotion::Full, RootMotion::Ground(self.up.into())];
        Ok(ClipOptions {
            ends: choices::ends(self.ends)?,
            root_motion: choices::choose(self.root_motion, &motions)?,
            root_joint: self.root_joint as usize,
            interpolation: choices::interpolation(self.interpolation)?,
            arriving_tangents: None,
            leaving_tangents: None,
            duration: (self.duration != 0.0).then_some(self.duration),
        })
    }
}

impl qk_track {
    /// This needs the contract of every export.
    unsafe fn checked<'a>(self) -> Result<Track<'a>> {
        let per_key = if self.interpolation == QK_INTERPOLATION_GLTF_CUBIC { 3 } else { 1 };
        let values = self.key_count.checked_mul(per_key).ok_or(ErrorKind::SizeOverflow)?;
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let keys = match self.channel {
                QK_CHANNEL_ROTATION => Keys::Rotations(self.rotations.view(values)?),
                QK_CHANNEL_TRANSLATION => Keys::Translations(self.vectors.view(values)?),
                QK_CHANNEL_SCALE => Keys::Scales(self.vectors.view(values)?),
                _ => return Err(ErrorKind::UnknownChoice.into()),
            };
            let interpolation = choices::interpolation(self.interpolation)?;
            Ok(Track::new(
                self.joint as usize,
                self.times.view(self.key_count)?,
                keys,
                interpolation,
            ))
        }
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_options_init(
    options: *mut qk_clip_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Builds a clip from evenly spaced poses, with frame 0 at time 0. This form plays quickest.
///
/// Rotations are normalised, and their signs do not matter, except to glTF cubic. error, which may
/// be NULL, names a joint that has a key that is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_create_from_frames(
    frame_count: usize,
    joint_count: usize,
    out: *mut *mut qk_clip,
    frames: qk_poses,
    frames_per_second: f64,
    options: *const qk_clip_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let given = read_options(options)?;
            let mut options = given.checked()?;
            if given.interpolation == QK_INTERPOLATION_GLTF_CUBIC {
                let tangents =
                    |poses: qk_poses| poses.grid_or(frame_count, joint_count, &Vec3::ZERO);
                options.arriving_tangents = Some(tangents(given.arriving_tangents)?);
                options.leaving_tangents = Some(tangents(given.leaving_tangents)?);
            }
            let frames = frames.grid(frame_count, joint_count)?;
            Clip::from_frames(frames, frames_per_second, &options).map(qk_clip)
        })
    )
}

/// Builds a clip from tracks, as glTF has them. A channel with no track keeps the rest pose.
///
/// error, which may be NULL, names the track: one with no keys, bad times, values that are not
/// finite or a joint out of range, or the second for one channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_create_from_tracks(
    track_count: usize,
    out: *mut *mut qk_clip,
    skeleton: *const qk_skeleton,
    tracks: *const qk_track,
    options: *const qk_clip_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let (skeleton, mut checked) = (&required(skeleton)?.0, Vec::new());
            checked.try_reserve_exact(track_count).map_err(|_| ErrorKind::OutOfMemory)?;
            for index in 0..track_count {
                let track = read_item(tracks, index).and_then(|track| track.checked());
                checked.push(track.map_err(|error| error.kind().at(index))?);
            }
            Clip::from_tracks(skeleton, &checked, &read_options(options)?.checked()?).map(qk_clip)
        })
    )
}

/// Frees a clip. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_destroy(clip: *mut qk_clip) {
    // SAFETY: the caller gives up a handle that one of the functions above made.
    unsafe { destroy(clip) }
}

/// The number of joints; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_joint_count(clip: *const qk_clip) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(clip) }.map_or(0, |clip| clip.0.joint_count())
}

/// Seconds from time 0 to the last key, which for a loop is its period; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_duration(clip: *const qk_clip) -> f64 {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(clip) }.map_or(0.0, |clip| clip.0.duration())
}
