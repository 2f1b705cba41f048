//! Seeded inputs for tests and benchmarks.

use glam::{DQuat, DVec3};
use std::f64::consts::TAU;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in its logarithm.
    pub fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        self.uniform(low.ln(), high.ln()).exp()
    }

    pub fn sign(&mut self) -> f64 {
        [1.0, -1.0][self.below(2)]
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform(0.0, 1.0)).ln()).sqrt() * self.uniform(0.0, TAU).cos()
    }

    pub fn direction(&mut self) -> DVec3 {
        DVec3::new(self.normal(), self.normal(), self.normal()).normalize()
    }

    /// Uniform over the rotations, with either sign.
    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_xyzw(self.normal(), self.normal(), self.normal(), self.normal()).normalize()
    }

    /// Exactly `angle` from `centre`, on its hemisphere up to a half turn.
    pub fn turned(&mut self, centre: DQuat, angle: f64) -> DQuat {
        centre * DQuat::from_axis_angle(self.direction(), angle)
    }

    /// At most `spread` from `centre`, on its hemisphere.
    pub fn near(&mut self, centre: DQuat, spread: f64) -> DQuat {
        let angle = self.uniform(0.0, spread);
        self.turned(centre, angle)
    }
}
