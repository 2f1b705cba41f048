//! The constructors of what the library owns for the caller. Most of the handle types, and their
//! accessors and destructors, are generated.

mod crowd;
mod joint_models;
mod ownership;
mod poses;
mod retargeting;
mod rig;
mod stored_rig;

pub(crate) use ownership::*;
pub use {crowd::*, joint_models::*, poses::*, retargeting::*, rig::*, stored_rig::*};
