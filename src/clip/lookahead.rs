//! Cueing a character early, so that its keys reach the cache while the one before is sampled.

use super::{Cue, Playback};
use crate::Result;
use crate::view::Block;

/// The character whose cue was found early, and that cue.
#[derive(Clone, Copy)]
pub struct Lookahead<'a>(Option<(usize, Cue<'a>)>);

impl<'a> Lookahead<'a> {
    pub const NONE: Self = Self(None);

    /// A character's cue, and the keys of the next one among `characters`, if it has any.
    #[inline(always)]
    pub fn cue(
        &mut self,
        playback: &Playback<'a>,
        character: usize,
        characters: usize,
        joints: usize,
    ) -> Result<(Cue<'a>, &'a [Block])> {
        let cue = match self.0 {
            Some((early, cue)) if early == character => cue,
            _ => playback.cue(character, joints)?,
        };
        // The next one may have no weight, and then need not have a clip.
        if character + 1 < characters
            && let Ok(next) = playback.cue(character + 1, joints)
        {
            self.0 = Some((character + 1, next));
            return Ok((cue, next.keys()));
        }
        Ok((cue, &[]))
    }
}
