//! Keeping a mix on course when its clips go different ways.
//!
//! The clips of a mix share a phase. So in a frame of Δt seconds each plays for a different time Δtᵢ,
//! and one with a longer cycle plays for longer. The plain sum of the steps, Σ wᵢ·vᵢ·Δtᵢ, therefore
//! leans towards that clip, where the caller asked for Δt·Σ wᵢ·vᵢ.
//!
//! A mix does not store Δt. But the tempo is chosen so that Δt = Σ wᵢ·|vᵢ|·Δtᵢ / Σ wᵢ·|vᵢ| (see
//! `pace`), and each vᵢ is the clip's step divided by its Δtᵢ. The correction is the difference of
//! the two sums. It is zero if the clips go the same way, or play for the same time.

use crate::kernel::Vector;

/// A clip that moves at under this fraction of the fastest clip's speed is left out. It is most
/// likely a swaying idle, which has no influence on the tempo and would distort the estimate of Δt.
const SLOWEST_TRAVEL: f64 = 0.1;

/// Weighted sums over the clips of one mix that travel.
#[derive(Clone, Copy, Default)]
pub struct Steering {
    steps: Vector<f64>,
    velocities: Vector<f64>,
    distances: f64,
    speeds: f64,
    top_speed: f64,
}

impl Steering {
    /// Adds a clip that moved by `step` while it played for `seconds`.
    #[inline(always)]
    pub fn add(&mut self, step: Vector<f64>, seconds: f64, weight: f64) {
        let (distance, per_second) = (step.dot(step).sqrt(), seconds.recip());
        let speed = distance * per_second;
        if !(weight > 0.0 && speed.is_finite() && speed > SLOWEST_TRAVEL * self.top_speed) {
            return;
        }
        if SLOWEST_TRAVEL * speed > self.top_speed {
            // Compared with this clip, none of the earlier ones travels.
            *self = Self::default();
        }
        self.steps = self.steps + step * weight;
        self.velocities = self.velocities + step * (weight * per_second);
        self.distances += distance * weight;
        self.speeds += speed * weight;
        self.top_speed = self.top_speed.max(speed);
    }

    /// What to add to the weighted sum of all the clips' steps.
    #[inline(always)]
    pub fn correction(&self) -> Vector<f64> {
        if self.speeds > 0.0 {
            self.velocities * (self.distances / self.speeds) - self.steps
        } else {
            Vector::zero()
        }
    }
}
