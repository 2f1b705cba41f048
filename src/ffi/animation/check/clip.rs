//! What clips are built from.

use crate::clip::{ClipOptions, Keys, RootMotion, Track};
use crate::ffi::*;

/// QK_ROOT_MOTION_*: which part of the root joint's motion is extracted. That part is removed from
/// sampled poses, so that the clip plays in place, and qk_root_motion returns it instead.
pub type qk_root_motion_kind = u32;
pub const QK_ROOT_MOTION_NONE: qk_root_motion_kind = 0;
/// All of the root joint's rotation and translation.
pub const QK_ROOT_MOTION_FULL: qk_root_motion_kind = 1;
/// The root joint's travel over the ground and its turning about the up axis. Height and lean stay
/// in the pose.
pub const QK_ROOT_MOTION_GROUND: qk_root_motion_kind = 2;

/// How a clip plays.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_clip_options {
    pub size: u32,
    /// Whether the clip clamps or loops. The default is QK_ENDS_CLAMP. The last key of a loop is
    /// the first of the next lap, so apart from the root's travel it should repeat the first.
    pub ends: qk_ends,
    /// Which part of the root joint's motion to extract. The default is QK_ROOT_MOTION_NONE.
    pub root_motion: qk_root_motion_kind,
    /// The joint that root motion is taken from, in model space. The default is 0. Frames do not
    /// say which earlier joints are its ancestors. So a clip from frames also needs skeleton,
    /// unless every earlier joint is the identity.
    pub root_joint: u32,
    /// The up axis for QK_ROOT_MOTION_GROUND. The default is (0, 1, 0).
    pub up: [f32; 3],
    /// For clips built from frames: step, linear (the default), monotone, Catmull-Rom or glTF
    /// cubic.
    pub interpolation: qk_interpolation,
    /// For clips built from frames with glTF cubic: the in-tangent at each frame, as rates of the
    /// components per second. Omitted scales have tangents of 0.
    pub arriving_tangents: qk_poses,
    /// For clips built from frames with glTF cubic: the out-tangent at each frame.
    pub leaving_tangents: qk_poses,
    /// For clips built from tracks: the time at which the clip ends. 0, the default, means that of
    /// the last key of any joint or curve. With frames it must be 0.
    pub duration: f64,
    /// What the root joint's turning is measured from. The default is QK_HEADING_AUTOMATIC.
    pub heading: qk_heading,
    /// 0 or 1. With QK_ROOT_MOTION_GROUND: the character also rises and falls with the root joint,
    /// as on stairs, and the pose keeps the height that it starts at.
    pub vertical_travel: u32,
    /// 0 or 1. With QK_ROOT_MOTION_GROUND: the character ends on the heading that it began with, so
    /// that a loop does not veer. The correction is spread evenly over the clip. The poses and the
    /// path do not change.
    pub close_heading: u32,
    /// 0 or 1. The keys are differences for an additive layer, not poses. A channel without keys
    /// then adds nothing. Such a clip cannot have root motion.
    pub additive: u32,
    /// For clips built from frames: the skeleton, from which root motion takes the root joint's
    /// ancestors and its rest pose. It may be NULL, and need not outlast the call.
    pub skeleton: *const qk_skeleton,
    /// For clips built from tracks: the time at which the clip starts. With 0, the default, it
    /// starts at 0, with two exceptions. A clamped clip starts at its first key if that is earlier.
    /// A loop whose tracks all start at one later time starts there, unless only its frame 0 is
    /// missing: it then starts at 0, with its last key as that frame. To keep such a pause, give a
    /// track a key at 0. With frames it must be 0.
    pub start: f64,
    /// 0 or 1. Makes the last pose repeat the first, by spreading each channel's difference evenly
    /// over the clip. It does not change root motion, the root joint's ancestors, or keys with step
    /// interpolation.
    pub close_loop: u32,
    /// Must be 0.
    pub reserved: u32,
}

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
            heading: QK_HEADING_AUTOMATIC,
            vertical_travel: 0,
            close_heading: 0,
            additive: 0,
            skeleton: core::ptr::null(),
            start: 0.0,
            close_loop: 0,
            reserved: 0,
        }
    }
}

impl qk_clip_options {
    /// Converts every field but the tangents and the skeleton, which only a clip of frames reads.
    pub(crate) fn checked<'a>(&self) -> Result<ClipOptions<'a>> {
        let motions = [RootMotion::None, RootMotion::Full, RootMotion::Ground(self.up.into())];
        ErrorKind::InvalidOption.unless(self.reserved == 0)?;
        Ok(ClipOptions {
            ends: choice(self.ends)?,
            root_motion: choose(self.root_motion, &motions)?,
            root_joint: self.root_joint as usize,
            interpolation: choice(self.interpolation)?,
            heading: choice(self.heading)?,
            vertical_travel: choose(self.vertical_travel, &[false, true])?,
            close_heading: choose(self.close_heading, &[false, true])?,
            close_loop: choose(self.close_loop, &[false, true])?,
            additive: choose(self.additive, &[false, true])?,
            skeleton: None,
            arriving_tangents: None,
            leaving_tangents: None,
            duration: (self.duration != 0.0).then_some(self.duration),
            start: (self.start != 0.0).then_some(self.start),
        })
    }
}

/// QK_CHANNEL_*: what a track animates.
pub type qk_channel = u32;
pub const QK_CHANNEL_ROTATION: qk_channel = 0;
pub const QK_CHANNEL_TRANSLATION: qk_channel = 1;
pub const QK_CHANNEL_SCALE: qk_channel = 2;

/// One channel of one joint, with its own key times. Before the first key and after the last, it
/// holds that key's value. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_track {
    pub size: u32,
    pub joint: u32,
    pub channel: qk_channel,
    /// Step, linear, monotone, Catmull-Rom or glTF cubic. With glTF cubic there are three values
    /// per key, as in a glTF file: the in-tangent, the value and the out-tangent.
    pub interpolation: qk_interpolation,
    pub key_count: usize,
    /// The time of each of the key_count keys, in seconds and in rising order.
    pub times: qk_floats,
    /// The values of a rotation track.
    pub rotations: qk_quats,
    /// The values of a translation or scale track.
    pub vectors: qk_vec3s,
}

impl qk_track {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for the counts in `self`,
    /// and for `'a`.
    pub(crate) unsafe fn checked<'a>(&self) -> Result<Track<'a>> {
        let per_key = if self.interpolation == QK_INTERPOLATION_GLTF_CUBIC { 3 } else { 1 };
        let values = self.key_count.checked_mul(per_key).ok_or(ErrorKind::SizeOverflow)?;
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            let keys = match self.channel {
                QK_CHANNEL_ROTATION => Keys::Rotations(self.rotations.view(values)?),
                QK_CHANNEL_TRANSLATION => Keys::Translations(self.vectors.view(values)?),
                QK_CHANNEL_SCALE => Keys::Scales(self.vectors.view(values)?),
                _ => return Err(ErrorKind::UnknownChoice.into()),
            };
            let interpolation = choice(self.interpolation)?;
            let times = self.times.view(self.key_count)?;
            Ok(Track::new(self.joint as usize, times, keys, interpolation))
        }
    }
}

growable!(qk_clip_options, qk_track);
