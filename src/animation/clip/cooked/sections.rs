//! The sections of a cooked clip's file, and their tags.

use super::container::FIRST_OPTIONAL_TAG;
use core::ops::Range;

/// Where a section is in its file, which is below 4 GiB.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub start: u32,
    pub end: u32,
}

impl Place {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The sections that this version knows.
#[derive(Clone, Copy, Default)]
pub struct Sections<T> {
    pub poses: T,
    pub carrier: T,
    /// The step tracks of format 1.
    pub steps: T,
    pub curves: T,
    pub markers: T,
    pub joint_span: T,
    /// Tracks that keep their own key times and their exact values.
    pub tracks: T,
    /// The time of each frame of the poses, if they are not evenly spaced.
    pub pose_times: T,
    /// The time of each frame of the carrier, if they are not evenly spaced.
    pub carrier_times: T,
    /// How root motion is taken out as the clip plays.
    pub travel: T,
    /// The signature of the skeleton that the clip was cooked for.
    pub skeleton: T,
    pub content: T,
}

impl<T> Sections<T> {
    /// Each section with its tag, in rising order of tags.
    pub fn tagged(&mut self) -> [(u32, &mut T); 12] {
        [
            (1, &mut self.poses),
            (2, &mut self.carrier),
            (3, &mut self.steps),
            (4, &mut self.curves),
            (5, &mut self.markers),
            (6, &mut self.joint_span),
            (8, &mut self.tracks),
            (9, &mut self.pose_times),
            (10, &mut self.carrier_times),
            (11, &mut self.travel),
            (12, &mut self.skeleton),
            (FIRST_OPTIONAL_TAG + 7, &mut self.content),
        ]
    }

    pub fn with_tag(&mut self, tag: u32) -> Option<&mut T> {
        self.tagged().into_iter().find(|&(known, _)| known == tag).map(|(_, section)| section)
    }
}
