//! A frame of a crowd, its stages, and two-bone IK, against the same work in glam.
//!
//! The elements of a case are characters.

#[path = "../../examples/support/mod.rs"]
mod motion_data;
#[path = "../support/mod.rs"]
mod support;

mod aim;
mod c_types;
mod cooked;
mod frame;
mod full_frame;
mod limbs;
mod locomotion;
mod retargeting;
mod scene;
mod skinning;
mod through_c;
mod transitions;

use scene::Scene;
use support::Bench;

fn main() {
    let mut bench = Bench::from_arguments();
    let typical = || Scene::generated(false);
    for characters in [1, 100, 1000, 10_000] {
        frame::compare(&mut bench, "crowd_frame", characters, &typical);
    }
    for characters in [1, 1000] {
        frame::compare(&mut bench, "crowd_frame_all_channels", characters, &|| {
            Scene::generated(true)
        });
        if std::env::var_os("QUATKERN_SHARED").is_some() {
            frame::compare(&mut bench, "crowd_frame_31_recorded", characters, &|| {
                Scene::recorded(31)
            });
            frame::compare(&mut bench, "crowd_frame_22_recorded", characters, &|| {
                Scene::recorded(22)
            });
        }
        frame::model_transforms(&mut bench, characters, &typical);
    }
    frame::level_of_detail(&mut bench, 1000, &typical);
    for characters in [1, 1000] {
        cooked::compare(&mut bench, "crowd_frame", characters, &typical);
        transitions::in_a_frame(&mut bench, "crowd_frame", characters, &typical);
        if std::env::var_os("QUATKERN_SHARED").is_some() {
            let recorded = || Scene::recorded(31);
            cooked::compare(&mut bench, "crowd_frame_31_recorded", characters, &recorded);
            transitions::in_a_frame(&mut bench, "crowd_frame_31_recorded", characters, &recorded);
        }
    }
    full_frame::compare(&mut bench);
    retargeting::compare(&mut bench);
    skinning::compare(&mut bench);
    through_c::compare(&mut bench);
    limbs::compare(&mut bench);
    locomotion::compare(&mut bench);
    aim::compare(&mut bench);
    transitions::compare(&mut bench);
}
