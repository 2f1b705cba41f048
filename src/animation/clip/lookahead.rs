//! Cueing a character early, so that its keys reach the cache while the one before is sampled.

use super::{Cue, Playback};
use crate::view::Block;
use crate::{ErrorKind, Result};

/// The cues of an even and an odd character, which are used where they lie.
#[derive(Clone, Copy)]
pub struct Lookahead<'a> {
    cues: [Option<Cue<'a>>; 2],
    /// The character whose cue was found early.
    early: usize,
}

impl<'a> Lookahead<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { cues: [None, None], early: usize::MAX }
    }

    /// A character's cue, and the keys of the next one among `characters`, if it has any.
    #[inline(always)]
    pub fn cue(
        &mut self,
        playback: &Playback<'a>,
        character: usize,
        characters: usize,
        joints: usize,
    ) -> Result<(&Cue<'a>, &'a [Block])> {
        let mut ahead: &[Block] = &[];
        for own in character + usize::from(self.early == character)..characters.min(character + 2) {
            match playback.cue_into(&mut self.cues[own % 2], own, joints) {
                Ok(next) if own > character => (self.early, ahead) = (own, next.keys()),
                Err(error) if own == character => return Err(error),
                // The next one may have no weight, and then need not have a clip.
                _ => {}
            }
        }
        Ok((self.cues[character % 2].as_ref().ok_or(ErrorKind::Internal)?, ahead))
    }
}
