//! The exports that do more than forward: they return values, or reshape their arguments.

mod cooked;
mod crowd;
mod curves;
mod ik;
mod import;
mod locomotion;
mod rig;
mod skinning;
mod transitions;

pub use {
    cooked::*, crowd::*, curves::*, ik::*, import::*, locomotion::*, rig::*, skinning::*,
    transitions::*,
};
