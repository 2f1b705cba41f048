//! The arguments of transitions.

use crate::crowd::{MovingPoses, Transitions, transition_size};
use crate::ffi::*;

/// Each character's transition. One whose elapsed time has reached its duration has none, and its
/// state is not read. So a duration of 0 is a cut. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_transitions {
    pub size: u32,
    /// A row of qk_transition_size adjacent floats per character, from qk_start_transitions.
    pub states: qk_float_grid,
    /// In seconds. A microsecond or less is a cut.
    pub durations: qk_floats,
    /// The seconds since each started, which you advance. Below 0 the offset stays as it starts.
    pub elapsed: qk_floats,
}

impl qk_transitions {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `rows` and `joints`,
    /// and for `'a`.
    #[inline(never)]
    pub(crate) unsafe fn checked<'a>(&self, rows: usize, joints: usize) -> Result<Transitions<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(Transitions {
                states: self.states.grid(rows, transition_size(joints))?,
                durations: self.durations.view(rows)?,
                elapsed: self.elapsed.view(rows)?,
            })
        }
    }
}

/// Local poses and how they are changing: by velocities, or by poses from a moment away, but not
/// by both. A channel with neither is still. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_moving_poses {
    pub size: u32,
    /// At the moment of the switch.
    pub poses: qk_poses,
    /// Optional, as qk_sample gives them: in radians per second, in the parent's frame.
    pub angular: qk_vec3_grid,
    /// Optional: the rates of the translations.
    pub linear: qk_vec3_grid,
    /// Optional: the rates of the scales.
    pub scale: qk_vec3_grid,
    /// Optional: the same motion at another time, such as a frame ago. This suits blends, and
    /// clips that play at another speed.
    pub nearby: qk_poses,
    /// With nearby, the seconds to it from poses for each row: negative if it is earlier. With 0,
    /// the row is still.
    pub intervals: qk_floats,
}

impl qk_moving_poses {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `rows` and `joints`,
    /// and for `'a`.
    #[inline(never)]
    pub(crate) unsafe fn checked<'a>(&self, rows: usize, joints: usize) -> Result<MovingPoses<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            let mut moving = MovingPoses::new(self.poses.grid(rows, joints)?);
            moving.angular = self.angular.optional_grid(rows, joints)?;
            moving.linear = self.linear.optional_grid(rows, joints)?;
            moving.scale = self.scale.optional_grid(rows, joints)?;
            if !self.nearby.is_omitted() {
                moving.nearby = Some(self.nearby.grid(rows, joints)?);
                moving.intervals = self.intervals.view(rows)?;
            }
            Ok(moving)
        }
    }
}

growable!(qk_transitions, qk_moving_poses);
