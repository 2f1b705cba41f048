//! The footfalls that a mix has passed.
//!
//! All the clips of a mix are at one phase, so any of them that has the cycle's markers tells which
//! beats the phase has passed. Its two times are turned back into counts of beats, and the beats
//! between those counts are reported.

use super::cycles::Lap;
use super::{Cycles, MixedClip, SlotOf};
use crate::animation::clip::PassedMarker;
use crate::{ErrorKind, Kernels, Result};

/// The most footfalls that one call reports. It is the same on every target.
const MOST_PASSED: usize = i32::MAX as usize;
/// A phase counts as past a beat once it is this share of a beat beyond it. Phases often land on a
/// beat exactly, and there the rounding of one clip's time could differ from that of the next
/// frame's clip, which would lose the footfall or repeat it.
const BEYOND: f64 = 1e-7;

impl Kernels {
    /// Lists the footfalls that each character's phase passed in the last
    /// [`advance_phases`](Self::advance_phases), by character and then in the order of passing, and
    /// returns that part of `out`. Footfalls are the markers whose ids were given to [`Cycles::new`].
    ///
    /// Each comes once a cycle, however the weights change, for as long as any clip that has those
    /// markers has a positive weight. So a slow walk that is mostly idle has footfalls, and an idle
    /// alone has none. Times are on the clock of the heaviest such clip.
    ///
    /// If `out` is too short, the error is [`ErrorKind::OutputTooSmall`], and its index is the
    /// length needed. Any other error names a character that gives weight to a clip which is out of
    /// range or is clamped, or whose times are not finite.
    pub fn passed_footfalls<'a, const N: usize>(
        self,
        out: &'a mut [PassedMarker],
        cycles: &Cycles,
        mixes: &[[MixedClip; N]],
    ) -> Result<&'a [PassedMarker]> {
        let slot_of = |character: usize, slot: usize| mixes[character][slot];
        let count = passed_footfalls(out, cycles, (mixes.len(), N), &slot_of)?;
        Ok(&out[..count])
    }
}

/// Gives the number written.
pub(crate) fn passed_footfalls(
    out: &mut [PassedMarker],
    cycles: &Cycles,
    (characters, slots): (usize, usize),
    slot_of: SlotOf<'_>,
) -> Result<usize> {
    ErrorKind::TooLarge.unless(u32::try_from(characters).is_ok())?;
    let stride_of = |character| {
        Stride::of(cycles, (0..slots).map(|slot| slot_of(character, slot)))
            .map_err(|kind| kind.at(character))
    };
    let mut needed = 0;
    for character in 0..characters {
        needed = MOST_PASSED.min(needed + stride_of(character)?.map_or(0, |own| own.count()));
    }
    ErrorKind::TooLarge.unless(needed < MOST_PASSED)?;
    if needed > out.len() {
        return Err(ErrorKind::OutputTooSmall.at(needed));
    }
    let mut written = 0;
    for character in 0..characters {
        if written == needed {
            break;
        }
        let Some(stride @ Stride { lap, from, to }) = stride_of(character)? else { continue };
        for step in 0..stride.count() as i64 {
            let beat = if from < to { from + step } else { from - 1 - step };
            let (time, id) = (cycles.beat(lap, beat)[0], cycles.marker_id(beat));
            out[written] = PassedMarker { time, character: character as u32, id };
            written += 1;
        }
    }
    Ok(written)
}

/// One character's step: the first beat that lies ahead of its phase, before the step and after it.
#[derive(Clone, Copy)]
struct Stride {
    lap: Lap,
    from: i64,
    to: i64,
}

impl Stride {
    /// There is none if no clip with footfalls has weight.
    fn of(
        cycles: &Cycles,
        mix: impl Iterator<Item = MixedClip>,
    ) -> core::result::Result<Option<Self>, ErrorKind> {
        let (mut heaviest, mut most) = (None, 0.0);
        for slot in mix.filter(|slot| slot.weight != 0.0) {
            let lap = cycles.lap(slot.clip)?;
            if !(slot.time.is_finite() && slot.previous_time.is_finite()) {
                return Err(ErrorKind::NonFiniteTime);
            }
            if lap.has_footfalls && slot.weight > most {
                (heaviest, most) = (Some((lap, slot)), slot.weight);
            }
        }
        Ok(heaviest.map(|(lap, slot)| {
            let ahead = |time| (cycles.beats_at(lap, time) - BEYOND).ceil() as i64;
            Self { lap, from: ahead(slot.previous_time), to: ahead(slot.time) }
        }))
    }

    fn count(self) -> usize {
        self.from.abs_diff(self.to).min(MOST_PASSED as u64) as usize
    }
}
