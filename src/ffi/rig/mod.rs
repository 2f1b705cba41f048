//! Skeletons, clips, layers and two-bone IK.

mod algebra;
mod animate;
mod clip;
mod kinematics;
mod layers;
mod playback;
mod poses;
mod scratch;
mod skeleton;
mod two_bone;

pub use {
    algebra::*, animate::*, clip::*, kinematics::*, layers::*, playback::*, poses::*, scratch::*,
    skeleton::*, two_bone::*,
};

use super::*;
