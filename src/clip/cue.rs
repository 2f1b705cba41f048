//! A clip at a time, ready to be sampled.

use super::{Clip, Cursor, Storage};
use crate::layout::Block;
use crate::simd::{BLOCK, Isa};
use crate::skeleton::packed::Partial;

#[derive(Clone, Copy)]
pub struct Cue<'a> {
    clip: &'a Clip,
    time: f64,
    /// In an even clip, the frame that starts the segment, and how far along it the time is.
    frame: usize,
    t: f32,
    moving: bool,
}

impl<'a> Cue<'a> {
    #[inline(always)]
    pub(super) fn new(clip: &'a Clip, Cursor { time, moving, .. }: Cursor) -> Self {
        let (frame, t) = match &clip.storage {
            Storage::Even(frames) => frames.locate(time),
            Storage::Keyed(_) => (0, 0.0),
        };
        Self { clip, time, frame, t, moving }
    }

    /// Fills a packed pose, and another with the velocity of each channel.
    #[inline(never)]
    pub fn sample(&self, isa: Isa, pose: &mut [Block], mut velocities: Option<&mut [Block]>) {
        let &Self { clip, time, frame, t, moving } = self;
        if let Some(velocities) = &mut velocities {
            bytemuck::fill_zeroes(velocities);
        }
        match &clip.storage {
            Storage::Even(frames) => {
                if !frames.is_linear() || velocities.is_some() {
                    pose.copy_from_slice(&clip.still);
                    frames.sample_any(isa, frame, t, moving, pose, velocities.as_deref_mut());
                }
                if frames.is_linear() {
                    frames.sample_linear(isa, &clip.still, frame, t, pose, &[]).complete(pose);
                }
            }
            Storage::Keyed(tracks) => {
                pose.copy_from_slice(&clip.still);
                let cursor = Cursor { time, laps: 0.0, moving };
                tracks.sample(isa, cursor, pose, velocities.as_deref_mut());
            }
        }
        if let Some(travel) = &clip.travel {
            travel.remove_from(pose, velocities);
        }
    }

    /// Fills as little of a packed pose as it can. Meanwhile it may fetch `ahead`, the
    /// [`keys`](Self::keys) of a later sample.
    #[inline(always)]
    pub fn sample_partly(&self, isa: Isa, pose: &mut [Block], ahead: &[Block]) -> Partial<'a> {
        let &Self { clip, frame, t, .. } = self;
        match &clip.storage {
            Storage::Even(frames) if frames.is_linear() => {
                let mut partial = frames.sample_linear(isa, &clip.still, frame, t, pose, ahead);
                if let Some(travel) = &clip.travel {
                    partial.fill(pose, travel.joint / BLOCK + 1);
                    travel.remove_from(pose, None);
                }
                partial
            }
            _ => {
                self.sample(isa, pose, None);
                Partial::whole(&clip.still)
            }
        }
    }

    /// The keys that sampling will read, if they are in one place.
    #[inline(always)]
    pub fn keys(&self) -> &'a [Block] {
        match &self.clip.storage {
            Storage::Even(frames) => frames.blocks_from(self.frame),
            Storage::Keyed(_) => &[],
        }
    }
}
