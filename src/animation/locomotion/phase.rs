//! Advancing phases. Like every clock, they are computed in `f64`.

use super::cycles::LONGEST_FLOAT_PERIOD;
use super::{Cycles, MixedClip, Mixes};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::{ErrorKind, Floats, FloatsMut, Input, Kernels, Output, Result};
use core::cell::Cell;

/// The most beats in one step. Beyond this, a phase in `f64` would be too coarse to use.
const MOST_BEATS: i64 = 1 << 40;

impl Kernels {
    /// Advances each character's phase by `elapsed` seconds, which may be 0 or negative. For each
    /// clip of the mix that has weight, it sets `previous_time` from the old phase and `time` from
    /// the new one.
    ///
    /// A phase counts cycles, and wraps at the [`period`](Cycles::period). It advances at the rate
    /// that makes the mix's speed the weighted mean of its clips' speeds. So a single clip plays at
    /// its own speed, and an idle does not change the tempo of a walk. A clip counts only if its
    /// weight is positive and finite and its duration is above 0. If no clip counts, the phase does
    /// not change.
    ///
    /// An error names a character whose phase or elapsed time is not finite, or that gives weight
    /// to a clip which is out of range or does not loop. If the period is above 256, the phases
    /// must be doubles, since floats would lose time. Float phases then give
    /// [`ErrorKind::InvalidOption`].
    pub fn advance_phases<const N: usize>(
        self,
        mut phases: impl Output<f32>,
        mixes: &mut [[MixedClip; N]],
        cycles: &Cycles,
        elapsed: impl Input<f32>,
    ) -> Result<()> {
        advance_phases(phases.view_mut(), Mixes::new(mixes), cycles, elapsed.view())
    }
}

pub(crate) fn advance_phases(
    phases: FloatsMut<'_>,
    mixes: Mixes<'_>,
    cycles: &Cycles,
    elapsed: Floats<'_>,
) -> Result<()> {
    let (characters, stored) = (mixes.rows(), Floats::from(phases));
    phases.expect_len(characters)?;
    elapsed.expect_len(characters)?;
    ErrorKind::InvalidOption
        .unless(characters == 0 || stored.is_double() || cycles.period() <= LONGEST_FLOAT_PERIOD)?;
    let (phase_of, elapsed_of) = (stored.exact_reader(), elapsed.exact_reader());
    for character in 0..characters {
        if !(phase_of(character)[0].is_finite() && elapsed_of(character)[0].is_finite()) {
            return Err(ErrorKind::NonFiniteTime.at(character));
        }
        for slot in mixes.row(character).iter().map(Cell::get).filter(|slot| slot.weight != 0.0) {
            cycles.lap(slot.clip).map_err(|kind| kind.at(character))?;
        }
    }

    let (period, per_cycle) = (cycles.period() as f64, cycles.beats_per_cycle as f64);
    for character in 0..characters {
        let slots = mixes.row(character);
        let (from, _) = wrapped(phase_of(character)[0], period, true);
        let start = BeatPosition::of(from * per_cycle);
        let beats = Tempo { cycles, slots }.beats_in(elapsed_of(character)[0], start);
        // Times come from the phase as it is stored, so that the next step starts at this one's end.
        let (to, periods) = wrapped(from + beats / per_cycle, period, stored.is_double());
        phases.set_f64(character, [to])?;
        let end = BeatPosition::of(to * per_cycle);
        for slot in slots.iter().filter(|slot| slot.get().weight != 0.0) {
            let Ok(lap) = cycles.lap(slot.get().clip) else { continue };
            let (mut previous_time, time) =
                (start.time(cycles.beat(lap, start.beat)), end.time(cycles.beat(lap, end.beat)));
            if periods != 0.0 {
                previous_time -= periods * (period * per_cycle / lap.beats as f64) * lap.duration;
            }
            slot.set(MixedClip { time, previous_time, ..slot.get() });
        }
    }
    Ok(())
}

/// Wraps a phase into its period. Returns the phase, rounded to a float unless `double`, and the
/// number of periods taken off.
#[inline]
fn wrapped(phase: f64, period: f64, double: bool) -> (f64, f64) {
    let (mut within, mut periods) = (phase, 0.0);
    if !(0.0..period).contains(&phase) {
        within = phase.rem_euclid(period);
        periods = ((phase - within) / period).round();
    }
    let within = if double { within } else { f64::from(within as f32) };
    if within < period { (within, periods) } else { (0.0, periods + 1.0) }
}

/// A position in a cycle: a beat, and the fraction of the way to the next.
#[derive(Clone, Copy)]
struct BeatPosition {
    beat: i64,
    share: f64,
}

impl BeatPosition {
    /// `beats` is not negative.
    #[inline]
    fn of(beats: f64) -> Self {
        let beat = beats as i64;
        Self { beat, share: beats - beat as f64 }
    }

    #[inline]
    fn time(self, [at_beat, to_next]: [f64; 2]) -> f64 {
        at_beat + self.share * to_next
    }
}

/// The clock of a mix: the mean of its clips' times, each weighted by its weight times its
/// influence.
#[derive(Clone, Copy)]
struct Tempo<'a> {
    cycles: &'a Cycles,
    slots: &'a [Cell<MixedClip>],
}

impl Tempo<'_> {
    /// The weighted sums of the clips' times at a beat and of their times from there to the next, and
    /// the sum of the weights.
    #[inline]
    fn beat(self, beat: i64) -> ([f64; 2], f64) {
        let (mut sums, mut total) = ([0.0; 2], 0.0);
        for MixedClip { clip, weight, .. } in self.slots.iter().map(Cell::get) {
            if weight > 0.0
                && weight.is_finite()
                && let Ok(lap) = self.cycles.lap(clip)
                && lap.duration > 0.0
            {
                let [time, to_next] = self.cycles.beat(lap, beat);
                let weight = f64::from(weight) * lap.influence;
                (sums, total) =
                    ([sums[0] + weight * time, sums[1] + weight * to_next], total + weight);
            }
        }
        (sums, total)
    }

    /// How many beats pass in `elapsed` seconds, starting at `from`.
    #[inline]
    fn beats_in(self, elapsed: f64, from: BeatPosition) -> f64 {
        let (here, total) = self.beat(from.beat);
        if total == 0.0 || here[1] == 0.0 {
            return 0.0;
        }
        let beats = elapsed * total / here[1];
        if (0.0..1.0).contains(&(from.share + beats)) {
            return beats;
        }
        let to = self.position_at(from.time(here) + elapsed * total, from.beat, elapsed > 0.0);
        (to.beat - from.beat) as f64 + (to.share - from.share)
    }

    /// The position at which the clock reads `time`. It gallops from beat `from` in strides that
    /// double, and then bisects.
    #[inline(never)]
    fn position_at(self, time: f64, from: i64, forwards: bool) -> BeatPosition {
        let is_reached = |beat| self.beat(beat).0[0] <= time;
        let (mut low, mut high, mut stride) = (from, from + 1, 1);
        while stride < MOST_BEATS && if forwards { is_reached(high) } else { !is_reached(low) } {
            (low, high) = if forwards { (high, high + stride) } else { (low - stride, low) };
            stride *= 2;
        }
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            *if is_reached(middle) { &mut low } else { &mut high } = middle;
        }
        let [at_beat, to_next] = self.beat(low).0;
        let share = (time - at_beat) / to_next;
        BeatPosition { beat: low, share: if share > 0.0 { share.min(1.0) } else { 0.0 } }
    }
}
