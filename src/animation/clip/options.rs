//! The choices that a clip is built with.

use crate::animation::skeleton::Skeleton;
use crate::animation::view::Poses;
use crate::view::threads::shareable_options;
use crate::{Ends, Interpolation, Vec3};

/// Which part of the root joint's motion is extracted. That part is removed from sampled poses, so
/// that the clip plays in place, and [`root_motion`](crate::Kernels::root_motion) returns it
/// instead. It is measured in model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum RootMotion {
    /// The root joint keeps all its motion.
    #[default]
    None,
    /// All of the root joint's rotation and translation.
    Full,
    /// The root joint's travel over the ground, and its turning about this up axis. Its height and
    /// lean stay in the pose.
    Ground(Vec3),
}

/// The facing that root motion measures the root joint's turning from. Sampled poses keep this
/// facing, and any turn away from it is extracted as root motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Heading {
    /// The axes of model space, whatever the rest pose.
    Absolute,
    /// The root joint's rotation in the rest pose, which suits any bone axes. Without a skeleton
    /// this is an error.
    FromRest,
    /// The root joint's rotation at the start of the clip.
    FromFirstFrame,
    /// No turning is taken out: the character travels without turning, and the pose keeps every
    /// turn.
    None,
    /// The root joint's rotation in the rest pose if there is a skeleton. For frames without a
    /// skeleton, it is the axes of model space, which suits BVH files.
    #[default]
    Automatic,
}

/// How a clip plays. The default is linear and clamped, with no root motion taken out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClipOptions<'a> {
    /// Whether the clip loops or clamps. The last key of a loop is also the first of the next lap,
    /// so apart from the root's travel it should repeat the first key: see `close_loop`.
    pub ends: Ends,
    /// What to take out of the root joint, for [`root_motion`](crate::Kernels::root_motion).
    pub root_motion: RootMotion,
    /// The joint that root motion is taken from. The default is 0. Frames do not say which earlier
    /// joints are its parents, so unless all of those are the identity, a clip from frames needs
    /// `skeleton`.
    pub root_joint: usize,
    /// What the root joint's turning is measured from.
    pub heading: Heading,
    /// With `Ground`: the character also rises and falls with the root joint, as on stairs, and the
    /// pose keeps the height that it starts at.
    pub vertical_travel: bool,
    /// With `Ground`: the character ends on the heading that it began with, so that a loop does not
    /// veer. The difference is taken out evenly over the clip. The poses and the path do not
    /// change.
    pub close_heading: bool,
    /// Makes the last pose repeat the first, by spreading each channel's difference evenly over the
    /// clip. It does not change root motion, the root joint's ancestors, or keys with step
    /// interpolation.
    pub close_loop: bool,
    /// For clips built from frames: the skeleton, from which root motion takes the root joint's
    /// ancestors and its rest pose.
    pub skeleton: Option<&'a Skeleton>,
    /// Whether the keys are differences for an additive layer, not poses. A channel without keys
    /// then means no change, wherever the clip plays. Such a clip cannot have root motion.
    pub additive: bool,
    /// For clips built from frames: `Step`, `Linear`, `Monotone`, `CatmullRom` or `GltfCubic`.
    /// Tracks have their own.
    pub interpolation: Interpolation,
    /// For clips built from frames with `GltfCubic`: the in-tangent at each frame, as rates of the
    /// components per second.
    pub arriving_tangents: Option<Poses<'a>>,
    /// For clips built from frames with `GltfCubic`: the out-tangent at each frame.
    pub leaving_tangents: Option<Poses<'a>>,
    /// For clips built from tracks: the time at which the clip ends. The default is the last key of
    /// any joint or curve. With frames, it is an error to set this.
    pub duration: Option<f64>,
    /// For clips built from tracks: the time at which the clip starts. By default that is 0, with
    /// two exceptions. A clamped clip starts at its first key if that is earlier. A loop whose
    /// tracks all start at one later time starts there, unless only its frame 0 is missing: it then
    /// starts at 0, with its last key as that frame. With frames, it is an error to set this.
    pub start: Option<f64>,
}

shareable_options!(ClipOptions {
    plain: [
        ends,
        root_motion,
        root_joint,
        heading,
        vertical_travel,
        close_heading,
        close_loop,
        skeleton,
        additive,
        interpolation,
        duration,
        start
    ],
    views: [arriving_tangents, leaving_tangents],
    nested: [],
    from: Ends,
});

impl Default for ClipOptions<'_> {
    fn default() -> Self {
        Self {
            ends: Ends::Clamp,
            root_motion: RootMotion::None,
            root_joint: 0,
            heading: Heading::Automatic,
            vertical_travel: false,
            close_heading: false,
            close_loop: false,
            skeleton: None,
            additive: false,
            interpolation: Interpolation::Linear,
            arriving_tangents: None,
            leaving_tangents: None,
            duration: None,
            start: None,
        }
    }
}

impl From<Ends> for ClipOptions<'_> {
    fn from(ends: Ends) -> Self {
        Self { ends, ..Self::default() }
    }
}
