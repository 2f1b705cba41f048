//! Skeletons, and everything that moves them. Each module uses only those above it.

pub(crate) mod kernel;

#[allow(unsafe_code)]
pub(crate) mod view;

#[allow(unsafe_code)]
pub(crate) mod run;

pub(crate) mod pose;

pub mod skeleton;

pub(crate) mod clip;

pub mod skin;

pub(crate) mod limits;

pub(crate) mod ik;

pub mod crowd;

pub mod locomotion;

pub mod rig;
