//! The exports that do more than forward: they return values, or reshape their arguments.

mod averages;
mod copies;
mod crowd;
mod curves;
mod ik;
mod import;

pub use {averages::*, copies::*, crowd::*, curves::*, ik::*, import::*};
