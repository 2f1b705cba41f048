//! The exports that do more than forward: they return values, or reshape their arguments.

mod averages;
mod cooking;
mod copies;
mod crowd;
mod curves;
mod fits;
mod ik;
mod import;
mod locomotion;
mod transitions;

pub use locomotion::*;
pub use transitions::*;
mod skinning;

pub use skinning::*;
pub use {averages::*, cooking::*, copies::*, crowd::*, curves::*, fits::*, ik::*, import::*};
