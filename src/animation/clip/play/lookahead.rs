//! Cueing a character early, so that its keys reach the cache while the one before is sampled.

use super::cursor::ClipCursor;
use super::playback::Playback;
use crate::view::Block;
use crate::{ErrorKind, Result};

/// The cursors of an even and an odd character, which are used where they lie.
#[derive(Clone, Copy)]
pub struct Lookahead<'a> {
    cursors: [Option<ClipCursor<'a>>; 2],
    /// The character whose cursor was found early.
    early: usize,
}

impl<'a> Lookahead<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cursors: [None, None], early: usize::MAX }
    }

    /// A character's cursor, and the keys of the next one among `characters`, if it has any.
    #[inline(always)]
    pub fn cue(
        &mut self,
        playback: &Playback<'a>,
        character: usize,
        characters: usize,
        joints: usize,
    ) -> Result<(&ClipCursor<'a>, &'a [Block])> {
        let mut ahead: &[Block] = &[];
        for own in character + usize::from(self.early == character)..characters.min(character + 2) {
            match playback.cursor_into(&mut self.cursors[own % 2], own, joints) {
                Ok(next) if own > character => (self.early, ahead) = (own, next.keys()),
                Err(error) if own == character => return Err(error),
                // The next one may have no weight, and then need not have a clip.
                _ => {}
            }
        }
        Ok((self.cursors[character % 2].as_ref().ok_or(ErrorKind::Internal)?, ahead))
    }
}
