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

/// A pace that is measured on first use. Threads that race to fill it wait only for a copy of the
/// result, so a spin lock serves, and needs no operating system.
#[derive(Default)]
pub struct LazyPace(pub spin::Once<Pace>);

impl Clone for LazyPace {
    fn clone(&self) -> Self {
        self.0.get().map_or_else(Self::default, |&pace| Self(pace.into()))
    }
}

// Filling it is only a copy, so a panic never leaves it half written.
impl core::panic::RefUnwindSafe for LazyPace {}
