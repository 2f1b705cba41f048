//! The arguments of transitions.

use crate::crowd::{MovingPoses, Transitions, transition_size};
use crate::ffi::*;

/// Each character's inertialised transition. Once its elapsed time reaches its duration, a
/// character is not in transition, and its state is not read. So a duration of 0 is an instant cut.
/// Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_transitions {
    pub size: u32,
    /// A row of qk_transition_size adjacent floats per character, from qk_start_transitions.
    pub states: qk_float_grid,
    /// The duration of each character's transition, in seconds. A microsecond or less is an instant
    /// cut.
    pub durations: qk_floats,
    /// The seconds since each character's transition started. You advance this each frame. A
    /// negative time holds the transition at its start.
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

/// Local poses and their motion. Give the motion either as velocities or as a second set of poses
/// from a nearby time, but not both. A channel with neither is taken to be still. Zero it, and set
/// size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_moving_poses {
    pub size: u32,
    /// The local poses at the moment when the transition starts.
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
    /// Used with nearby: for each row, the time of nearby minus that of poses, in seconds. It is
    /// negative if nearby is earlier. With 0, the row is taken to be still.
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
