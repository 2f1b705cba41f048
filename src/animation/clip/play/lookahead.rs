//! Finds the next character's place in its clip early, so that its keys reach the cache while the
//! current character is sampled.

use super::cursor::ClipCursor;
use super::playback::Playback;
use crate::view::Block;
use crate::{ErrorKind, Result};

/// The cursors of the current character and the next. Even characters use the first slot and odd
/// ones the second, so no cursor is ever copied.
#[derive(Clone, Copy)]
pub struct Lookahead<'a> {
    cursors: [Option<ClipCursor<'a>>; 2],
    /// The character whose cursor has already been found.
    early: usize,
}

impl<'a> Lookahead<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cursors: [None, None], early: usize::MAX }
    }

    /// Returns a character's cursor, and the keys that the next character will read. Those are
    /// empty if this is the last of `characters`, or if there is nothing to prefetch.
    #[inline(always)]
    pub fn cursor(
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
                // An error for the next character is ignored, since one with no weight need not
                // have a clip.
                _ => {}
            }
        }
        Ok((self.cursors[character % 2].as_ref().ok_or(ErrorKind::Internal)?, ahead))
    }
}
