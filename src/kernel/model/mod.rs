//! The formulas of learned models and of chain IK, after Johnson's *Exploiting Quaternions to
//! Support Expressive Interactive Character Motion*.

pub mod blend;
pub mod chain;
pub mod joint;
pub mod random;
