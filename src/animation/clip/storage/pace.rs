//! The mean rates of a loop's root motion.

use crate::kernel::Vector;

/// How fast root motion goes over a whole lap, in the character's own frame. It is all zeros for a
/// clip that does not loop or has no root motion.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub velocity: Vector<f64>,
    /// The angular velocity, in radians a second.
    pub spin: Vector<f64>,
    /// The length of `velocity`, or 0 if the clip only sways.
    pub speed: f64,
    /// The length of `spin`, or 0 if the clip only turns to and fro.
    pub turn_rate: f64,
}
