//! Tells the caller how far a cook has come.
//!
//! The number of passes over a clip is not known ahead, so each pass takes a share of whatever is
//! left. The figure therefore never falls, and reaches 1 only at the end.

use core::cell::Cell;

/// The least rise that is reported, so that a slow callback cannot slow the cook.
const LEAST_RISE: f64 = 1.0 / 512.0;

pub struct Progress<'a> {
    report: &'a dyn Fn(f32),
    done: Cell<f64>,
    reported: Cell<f64>,
    per_step: Cell<f64>,
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a dyn Fn(f32)) -> Self {
        let [done, reported, per_step] = Default::default();
        Self { report, done, reported, per_step }
    }

    /// Starts a pass of some `steps`, which stands for a `share` of the work that is left.
    pub fn begin_pass(&self, share: f64, steps: usize) {
        self.per_step.set((1.0 - self.done.get()) * share / steps.max(1) as f64);
    }

    pub fn step(&self) {
        self.done.set(self.done.get() + self.per_step.get());
        if self.done.get() >= self.reported.get() + LEAST_RISE {
            self.reported.set(self.done.get());
            (self.report)((self.done.get() as f32).min(1f32.next_down()));
        }
    }

    pub fn finish(&self) {
        (self.report)(1.0);
    }
}
