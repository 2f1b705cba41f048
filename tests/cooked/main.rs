//! Cooking, storing and playing cooked clips, against `f64` references.

#[allow(dead_code, unused_imports)]
#[path = "../crowd/fixtures.rs"]
mod fixtures;
#[path = "../../examples/support/mod.rs"]
mod motion_data;
#[path = "../../examples/crowd/rig.rs"]
mod rig;
#[path = "../support/mod.rs"]
mod support;

mod effort;
mod exercise;
mod format;
mod frames;
mod key_times;
mod late_loops;
mod playing;
mod skeletons;
mod storing;
mod tracks;
mod travelling;
mod truth;
mod units;
