//! After each sweep, decides for each character whether to go on, and with what momentum and pull.

use super::ChainOptions;
use crate::simd::FloatLanes;
use crate::view::Group;

/// A search has stalled once this many sweeps have not cut its residual to [`PROGRESS`] of itself.
const PATIENCE: f32 = 10.0;
const PROGRESS: f32 = 0.99;

/// The pull towards the joints' means fades to nothing over this many sweeps.
const PULL_SWEEPS: f32 = 8.0;

/// There is no momentum for `PLAIN_SWEEPS` sweeps, and it reaches half its full value
/// `MOMENTUM_RAMP` sweeps later. This is Nesterov's schedule, and it begins again whenever the
/// residual grows.
const PLAIN_SWEEPS: f32 = 2.0;
const MOMENTUM_RAMP: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    GoOn,
    Stalled,
    /// Within the tolerance, or out of sweeps.
    Finished,
}

/// The state of each slot's search. Residuals here are in chain lengths, and count only what is
/// above the least residual that the chain's length allows.
#[derive(bytemuck::Zeroable)]
pub struct Progress {
    /// 1 if the next sweep turns the joints, and 0 if it only applies the limits and measures.
    pub turning: Group<f32>,
    pub momentum: Group<f32>,
    pub pull: Group<f32>,
    /// The number of sweeps in this round that have turned the joints.
    pub sweeps: Group<f32>,
    /// The last residual that counted as progress.
    mark: Group<f32>,
    /// The number of sweeps since that progress.
    idle: Group<f32>,
    /// The residual after the last sweep.
    last: Group<f32>,
    /// The number of sweeps in a row in which the residual has not grown.
    streak: Group<f32>,
    finished: Group<f32>,
}

impl Progress {
    /// Makes the next sweep the first of a search.
    pub fn start(&mut self, slot: usize) {
        for zero in [&mut self.turning, &mut self.momentum, &mut self.pull, &mut self.streak] {
            zero.set::<f32>(slot, 0.0);
        }
        self.mark.set::<f32>(slot, f32::INFINITY);
        self.last.set::<f32>(slot, f32::INFINITY);
    }

    #[inline(always)]
    pub fn update<L: FloatLanes>(&mut self, options: &ChainOptions<'_>, slot: usize, residual: L) {
        let sweeps = self.sweeps.get::<L>(slot) + self.turning.get::<L>(slot);
        let finished = residual.le(L::splat(options.tolerance))
            | L::splat(options.max_sweeps as f32).le(sweeps);
        let pull = L::zero().max(L::one() - sweeps * PULL_SWEEPS.recip()) * options.pull;
        let mark = self.mark.get::<L>(slot);
        let progressed = residual.lt(mark * PROGRESS) | pull.gt(L::zero());
        let streak =
            (self.streak.get::<L>(slot) + 1.0).keep_if(residual.le(self.last.get::<L>(slot)));
        let late = L::zero().max(streak - PLAIN_SWEEPS);

        self.turning.set::<L>(slot, L::one());
        self.momentum.set::<L>(slot, late * options.momentum / (late + MOMENTUM_RAMP));
        self.pull.set::<L>(slot, pull);
        self.sweeps.set::<L>(slot, sweeps);
        self.mark.set::<L>(slot, L::select(progressed, residual, mark));
        self.idle.set::<L>(slot, (self.idle.get::<L>(slot) + 1.0).keep_if(!progressed));
        self.last.set::<L>(slot, residual);
        self.streak.set::<L>(slot, streak);
        self.finished.set::<L>(slot, L::one().keep_if(finished));
    }

    #[inline(always)]
    pub fn verdict(&self, slot: usize) -> Verdict {
        if self.finished.get::<f32>(slot) > 0.0 {
            Verdict::Finished
        } else if self.idle.get::<f32>(slot) >= PATIENCE {
            Verdict::Stalled
        } else {
            Verdict::GoOn
        }
    }
}
