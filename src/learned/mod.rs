//! What is learned from motion: joint limits, blend spaces and eigenpostures, random poses
//! and expressive IK.

mod blend;
pub(crate) mod expressive;
#[cfg(feature = "fit")]
mod fitting;
#[cfg(feature = "fit")]
mod joint_fit;
#[cfg(feature = "fit")]
mod linear;
mod parser;
mod posture;
mod sample;
mod table;

#[cfg(feature = "fit")]
pub use blend::BlendSpaceFitOptions;
pub use blend::{BlendSpace, BlendSpaceInputs, BlendSpaceMethod, BlendSpaceOptions};
#[cfg(feature = "fit")]
pub use joint_fit::JointFitOptions;
#[cfg(feature = "fit")]
pub use posture::EigenpostureFitOptions;
pub use posture::Eigenpostures;
