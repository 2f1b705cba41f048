//! Bridging the keys of a log that have no usable value.
//!
//! Nothing may be allocated, so no list of the valid keys is made. The sampler finds a time among
//! all the keys, and comes here only if a key that shapes that segment turns out to be lost:
//!
//! 1. Where several keys share a time, a valid one of them stands in for a lost one.
//! 2. A neighbouring segment that still lacks a key is dropped, so the curve ends there as it does
//!    at the end of a track.
//! 3. If the segment itself lacks a key, it grows to the nearest valid key on each side and becomes
//!    a gap. In a loop, that key may be beyond the seam.

use super::recording::{Piece, Recording};
use super::stencil::{Neighbour, Segment, Stencil};

impl Recording<'_> {
    /// The replacement for a `piece` whose stencil includes a lost key.
    #[cold]
    pub fn without_lost_keys(&self, piece: Piece, is_lost: &dyn Fn(usize) -> bool) -> Piece {
        let mended = |segment: Segment| {
            let [a, b] = segment.keys.map(|key| self.kept_valid(key, is_lost));
            Some(Segment { keys: [a?, b?], ..segment })
        };
        let Stencil { before, own, after } = piece.stencil;
        let Some(own) = mended(own) else { return self.bridge(piece.covers.start, is_lost) };
        let [before, after] = [before, after].map(|side| {
            side.and_then(|side| Some(Neighbour { segment: mended(side.segment)?, ..side }))
        });
        Piece { stencil: Stencil { before, own, after }, ..piece }
    }

    /// The gap that runs from the last valid key at or before `at` to the first valid key after it.
    fn bridge(&self, at: usize, is_lost: &dyn Fn(usize) -> bool) -> Piece {
        let (span, [first, last]) = (&self.span, self.valid_ends);
        let kept = |key: usize| self.kept_valid(key, is_lost).unwrap_or(key);
        let earlier = (first..=at.min(last)).rfind(|&key| !is_lost(key));
        let later = (first.max(at + 1)..=last).find(|&key| !is_lost(key));
        let covers = earlier.unwrap_or(0)..later.unwrap_or(self.count());
        if span.start == span.end {
            return Piece {
                stencil: Stencil::of_one(kept(first)),
                covers,
                start: span.start,
                is_gap: false,
            };
        }
        // With no valid key on one side, the gap runs over the seam to one in another lap.
        let start = earlier.map_or(span.start - (span.end - self.time(last)), |key| self.time(key));
        let end = later.map_or(span.end + (self.time(first) - span.start), |key| self.time(key));
        let keys = [earlier.unwrap_or(last), later.unwrap_or(first)].map(kept);
        let stencil =
            Stencil { before: None, own: Segment { keys, duration: end - start }, after: None };
        Piece { stencil, covers, start, is_gap: true }
    }
}
