//! The footfalls that a mix has passed.
//!
//! All the clips of a mix are at one phase, so any of them that has the cycle's markers tells which
//! beats the phase has passed. Its two times are turned back into counts of beats, and the beats
//! between those counts are reported.

use super::cycles::Lap;
use super::{Cycles, MixedClip, SlotOf};
use crate::animation::clip::PassedMarker;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::{ErrorKind, Kernels, Result};

/// The most footfalls that one call reports. It is the same on every target.
const MOST_PASSED: usize = i32::MAX as usize;
/// A phase counts as past a beat once it is this fraction of a beat beyond it. Phases often land
/// exactly on a beat. Without a margin, two clips could round that differently on successive
/// frames, which would lose the footfall or repeat it.
const BEYOND: f64 = 1e-7;

impl Kernels {
    /// Lists the footfalls that each character's phase passed in the last
    /// [`advance_phases`](Self::advance_phases), by character and then in the order of passing, and
    /// returns that part of `out`. Footfalls are the markers whose ids were given to [`Cycles::new`].
    ///
    /// Each footfall is reported once a cycle, however the weights change, for as long as any clip
    /// that has those markers has a positive weight. So a slow walk that is mostly idle has
    /// footfalls, and an idle alone has none. A footfall's time is on the clock of whichever of
    /// those clips has the most weight.
    ///
    /// If `out` is too short, the error is [`ErrorKind::OutputTooSmall`], and its index is the
    /// length needed. Any other error names a character that gives weight to a clip which is out of
    /// range or does not loop, or whose times are not finite.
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

/// Returns the number of footfalls written.
pub(crate) fn passed_footfalls(
    out: &mut [PassedMarker],
    cycles: &Cycles,
    (characters, slots): (usize, usize),
    slot_of: SlotOf<'_>,
) -> Result<usize> {
    ErrorKind::TooLarge.unless(u32::try_from(characters).is_ok())?;
    let beats_of = |character| {
        PassedBeats::of(cycles, (0..slots).map(|slot| slot_of(character, slot)))
            .map_err(|kind| kind.at(character))
    };
    let mut needed = 0;
    for character in 0..characters {
        needed = MOST_PASSED.min(needed + beats_of(character)?.map_or(0, |own| own.count()));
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
        let Some(passed @ PassedBeats { lap, from, to }) = beats_of(character)? else { continue };
        for step in 0..passed.count() as i64 {
            let beat = if from < to { from + step } else { from - 1 - step };
            let (time, id) = (cycles.beat(lap, beat)[0], cycles.marker_id(beat));
            out[written] = PassedMarker { time, character: character as u32, id };
            written += 1;
        }
    }
    Ok(written)
}

/// The beats that one character passed in a frame. `from` and `to` are the next beat ahead of its
/// phase, before the frame and after it.
#[derive(Clone, Copy)]
struct PassedBeats {
    lap: Lap,
    from: i64,
    to: i64,
}

impl PassedBeats {
    /// `None` if no clip with footfalls has a positive weight.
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
