//! Which clip each character plays, and at what time.

use super::cursor::ClipCursor;
use super::sampler::Request;
use super::times::Times;
use crate::animation::clip::Clip;
use crate::animation::view::{Indices, Lookup};
use crate::{ErrorKind, Result};
use core::borrow::Borrow;
use core::fmt;
use core::ops::Range;

/// A list of clips, and for each character an index into it and a time.
#[derive(Clone, Copy)]
pub struct Playback<'a> {
    pub(crate) clips: Lookup<'a, Option<&'a Clip>>,
    pub(crate) indices: Indices<'a>,
    pub(crate) times: Times<'a>,
}

impl<'a> Playback<'a> {
    /// `clips` holds clips, or references, `Box`es or `Arc`s of them. Times are in seconds, and may
    /// be an ever-growing clock in `f64`: a looping clip wraps the time before rounding it to
    /// `f32`, so no precision is lost.
    #[inline(always)]
    pub fn new<C: Borrow<Clip>>(
        clips: &'a [C],
        indices: impl Into<Indices<'a>>,
        times: impl Into<Times<'a>>,
    ) -> Self {
        Self {
            clips: Lookup::new(clips, |clip| Some(clip.borrow())),
            indices: indices.into(),
            times: times.into(),
        }
    }

    /// A character's clip and time.
    #[inline(always)]
    pub(crate) fn of(&self, character: usize) -> Result<(&'a Clip, f64)> {
        let clip = self.clips.get(self.indices.get(character)).flatten();
        Ok((clip.ok_or(ErrorKind::ClipOutOfRange.at(character))?, self.times.finite(character)?))
    }

    /// A character's clip and time. If `joints` is given, the clip must have that many.
    #[inline(always)]
    fn clip_with_joints(&self, character: usize, joints: Option<usize>) -> Result<(&'a Clip, f64)> {
        let (clip, time) = self.of(character)?;
        if joints.is_some_and(|joints| joints != clip.joints) {
            return Err(ErrorKind::JointCountMismatch.at(character));
        }
        Ok((clip, time))
    }

    /// Checks every character, so that a call which fails has written nothing.
    pub(crate) fn check(&self, characters: usize, joints: Option<usize>) -> Result<()> {
        self.expect_len(characters)?;
        if characters == 1 {
            return self.clip_with_joints(0, joints).map(|_| ());
        }
        self.check_those(0..characters, joints, |_| true, |_| None)
    }

    #[inline(always)]
    pub(crate) fn expect_len(&self, characters: usize) -> Result<()> {
        self.indices.expect_len(characters)?;
        self.times.view.expect_len(characters)
    }

    /// Checks a range of characters. A character for which `play` is false may have any index and
    /// time. For the others, `objection` gives any reason why the layer cannot play the clip.
    #[inline(always)]
    pub(crate) fn check_those(
        &self,
        characters: Range<usize>,
        joints: Option<usize>,
        play: impl Fn(usize) -> bool,
        objection: impl Fn(&Clip) -> Option<ErrorKind>,
    ) -> Result<()> {
        // A crowd shares a few clips, so it is quicker to check each of those once.
        let clip_count = self.clips.len();
        let is_playable = |index| {
            let clip = self.clips.get(index).flatten();
            clip.is_some_and(|clip| {
                joints.is_none_or(|own| own == clip.joints) && objection(clip).is_none()
            })
        };
        let all_playable = clip_count < characters.len() && (0..clip_count).all(is_playable);
        for character in characters {
            if all_playable
                && self.indices.get(character) < clip_count
                && self.times.finite(character).is_ok()
            {
                continue;
            }
            let error = match self.clip_with_joints(character, joints) {
                Ok((clip, _)) => match objection(clip) {
                    Some(kind) => kind.at(character),
                    None => continue,
                },
                Err(error) => error,
            };
            if play(character) {
                return Err(error);
            }
        }
        Ok(())
    }

    /// A character's cursor. This checks the index and the time again, since an output that shares
    /// their memory may have overwritten them.
    pub(crate) fn cursor(&self, character: usize, joints: usize) -> Result<ClipCursor<'a>> {
        let (clip, time) = self.clip_with_joints(character, Some(joints))?;
        Ok(ClipCursor::new(clip, clip.playhead(time, self.times.is_double())))
    }

    /// Asks for `groups` groups of a character's pose at block `start`. The character has been checked,
    /// but an output that shares the memory of its index may have overwritten that since.
    #[inline(always)]
    pub(crate) fn request(
        &self,
        character: usize,
        joints: usize,
        start: usize,
        groups: usize,
    ) -> Result<Request<'a>> {
        let clip = self.clips.get(self.indices.get(character)).flatten();
        let clip = clip.ok_or(ErrorKind::ClipOutOfRange.at(character))?;
        if clip.joints != joints {
            return Err(ErrorKind::JointCountMismatch.at(character));
        }
        let time = self.times.get(character).unwrap_or_default();
        Ok(Request::new(clip, (time, self.times.is_double()), start, groups))
    }
}

impl fmt::Debug for Playback<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback")
            .field("indices", &self.indices)
            .field("times", &self.times)
            .finish_non_exhaustive()
    }
}
