//! Sampling clips.

use super::*;
use crate::clip::{Indices, Playback, Velocities};
use crate::layout::rig::Lookup;
use core::ffi::c_void;

/// Unsigned integers to read, stride bytes apart.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_indices {
    pub value: *const c_void,
    pub stride: usize,
    /// The size of one: 1, 2, 4 or 8.
    pub bytes: usize,
}

/// A list of clips, and for each character an index into it and a time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_playback {
    /// An entry may be NULL, and an index to it is then out of range.
    pub clips: *const *const qk_clip,
    pub clip_count: usize,
    /// May be omitted, for clip 0.
    pub indices: qk_indices,
    /// In seconds. They may be a clock in doubles: a loop is unwound before they are narrowed.
    pub times: qk_floats,
}

/// Where to put the rate of each channel, per second and in the parent's frame. Any may be
/// omitted. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_velocities {
    pub size: u32,
    /// In radians.
    pub angular: qk_vec3_grid_mut,
    pub linear: qk_vec3_grid_mut,
    pub scale: qk_vec3_grid_mut,
}

growable!(qk_velocities);

impl qk_indices {
    /// This needs the contract of every export.
    pub(super) unsafe fn optional_view<'a>(self, count: usize) -> Result<Option<Indices<'a>>> {
        if self.value.is_null() && (self.stride, self.bytes) == (0, 0) {
            return Ok(None);
        }
        // SAFETY: the caller vouches for the memory.
        unsafe { Indices::strided(self.value.cast(), self.stride, self.bytes, count) }.map(Some)
    }
}

impl qk_playback {
    /// This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self, characters: usize) -> Result<Playback<'a>> {
        // SAFETY: the caller vouches for the memory, and for each handle that is not null.
        unsafe {
            Ok(Playback {
                clips: Lookup::new(slice(self.clips, self.clip_count)?, |&clip| {
                    Some(&required(clip).ok()?.0)
                }),
                indices: self.indices.optional_view(characters)?.unwrap_or(0.into()),
                times: self.times.view(characters)?,
            })
        }
    }
}

/// Samples each character's clip into a row of out. Linear rotations are slerped, to within 1e-6
/// rad. velocities may be NULL; they are 0 for steps, and beyond the ends of a clamped clip.
///
/// error, which may be NULL, names a character whose index is out of range, whose time is not
/// finite, or whose clip has another number of joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sample(
    backend: qk_backend,
    character_count: usize,
    joint_count: usize,
    out: qk_poses_mut,
    velocities: *const qk_velocities,
    playback: qk_playback,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let qk_velocities { angular, linear, scale, .. } = read_options(velocities)?;
        let velocities = Velocities {
            angular: angular.optional_grid(character_count, joint_count)?,
            linear: linear.optional_grid(character_count, joint_count)?,
            scale: scale.optional_grid(character_count, joint_count)?,
        };
        with(backend)?.sample(
            out.grid(character_count, joint_count)?,
            Some(&velocities),
            playback.checked(character_count)?,
            checked_scratch(scratch, scratch_size, joint_count, 0)?,
        )
    })
}

/// How each character moves from its time in from to its time in to, in its own frame: compose
/// its root transform with this. Times may run backwards, and over any number of loop points. A
/// clip with QK_ROOT_MOTION_NONE gives the identity. error is as for qk_sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_root_motion(
    backend: qk_backend,
    character_count: usize,
    out: qk_transforms_mut,
    from: qk_playback,
    to: qk_floats,
    error: *mut qk_error_info,
) -> qk_status {
    let count = character_count;
    export!(
        error = error,
        with(backend)?.root_motion(out.view(count)?, from.checked(count)?, to.view(count)?)
    )
}
