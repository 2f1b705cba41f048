//! Skeletons, clips, layers, kinematics and two-bone IK, against `f64` references.

// Some of it serves only the kernels' tests.
#[allow(dead_code)]
#[path = "../kernels/buffers.rs"]
mod buffers;
#[path = "../../examples/support/mod.rs"]
mod motion_data;
#[path = "../../examples/crowd/rig.rs"]
mod rig;
#[path = "../support/mod.rs"]
mod support;

mod additive;
mod aim;
mod algebra;
mod clip_sources;
mod clips;
mod curves;
mod detail;
mod doubles;
mod exports;
mod fixtures;
mod frame;
mod key_times;
mod kinematics;
mod layers;
mod locomotion;
mod long_curves;
mod lost_keys;
mod markers;
mod masks;
mod model_layers;
mod monotone;
mod pose_buffer;
mod poses;
mod prepared;
mod recorded;
mod root_motion;
mod root_rigs;
mod skeleton;
mod stored_curves;
mod tracks;
mod transitions;
mod two_bone;
mod weights;
