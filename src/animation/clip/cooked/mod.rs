//! Cooked clips: the stored format, which is played where it lies. docs/cooking.md describes it.
//!
//! The poses are a [`PoseStream`], which kept `tracks` may override. Root motion is a second stream
//! of one joint, or comes from those tracks, and `travel` takes it out of the poses. `file` finds
//! and checks the `sections` of the file, and `write` writes them. `stream` and `record` describe a
//! stream's layout, and `rows` and `decode` turn a stream into a pose.

pub mod container;
mod decode;
pub mod file;
pub mod reader;
pub mod record;
mod rows;
pub mod sections;
pub mod steps;
pub mod stream;
pub mod times;
pub mod tracks;
pub mod travel;
pub mod write;

pub use decode::{MOST_SAMPLES, Sample, UnpackedGroup, decode};
#[cfg(feature = "cook")]
pub use {decode::from_stereographic, rows::predicted};

use super::storage::bytes::Bytes;
use super::storage::keyed::{Keyed, sample_tracks};
use crate::Kernels;
use crate::animation::kernel::Placement;
use crate::animation::pose::GROUP_BLOCKS;
use crate::simd::{BLOCK, Isa};
use crate::track::{Moment, Playhead, Timeline};
use crate::view::Block;
use sections::{Place, Sections};
use stream::{FrameGrid, PoseStream};
use times::StoredTimes;
use tracks::KeptTracks;
use travel::StoredTravel;

#[derive(Clone)]
pub struct Cooked {
    /// The whole file.
    bytes: Bytes,
    pub poses: PoseStream,
    /// Whether a decoded pose needs [`Self::finish`].
    pub needs_finishing: bool,
    /// Where root motion puts the character, as one joint.
    pub carrier: Option<PoseStream>,
    /// Any root motion that is still in the decoded poses.
    pub travel: Option<StoredTravel>,
    /// Where each section is in the file.
    pub sections: Sections<Place>,
}

impl Cooked {
    fn new(
        bytes: Bytes,
        sections: Sections<Place>,
        poses: PoseStream,
        carrier: Option<PoseStream>,
        travel: Option<StoredTravel>,
    ) -> Self {
        let needs_finishing =
            travel.is_some() || !sections.steps.is_empty() || !sections.tracks.is_empty();
        Self { bytes, poses, needs_finishing, carrier, travel, sections }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub fn section(&self, place: Place) -> &[u8] {
        self.bytes.get(place.range()).unwrap_or_default()
    }

    pub fn kept_tracks(&self) -> KeptTracks<'_> {
        KeptTracks(self.section(self.sections.tracks))
    }

    /// Where a playhead is among the frames of the poses, which need not be evenly spaced.
    #[inline(always)]
    pub fn locate(&self, playhead: Playhead) -> Moment {
        self.locate_in(&self.poses, self.sections.pose_times, playhead)
    }

    #[inline(always)]
    fn locate_in(&self, stream: &PoseStream, times: Place, playhead: Playhead) -> Moment {
        let on_grid = stream.grid.locate(playhead);
        if times.is_empty() { on_grid } else { self.locate_listed(times, playhead, on_grid) }
    }

    /// Searches the listed times of a stream. Its grid has their mean rate, so frames that are
    /// nearly even are found at once from the moment `on_grid`.
    #[inline(never)]
    fn locate_listed(&self, times: Place, playhead: Playhead, on_grid: Moment) -> Moment {
        let Some(times) = StoredTimes::read(self.section(times)) else { return on_grid };
        let timeline = Timeline { time: |frame| times.get(frame), keys: times.len() };
        timeline.locate(playhead, on_grid.key.saturating_sub(1))
    }

    /// Samples as many groups of joints as `pose` has room for. The cost is in proportion to those
    /// groups.
    pub fn sample(&self, isa: Isa, (playhead, moment): (Playhead, Moment), pose: &mut [Block]) {
        self.poses.sample(isa, &self.bytes, moment, pose);
        if self.needs_finishing {
            self.finish(isa, playhead, pose, None);
        }
    }

    /// A sample of the stream, for [`decode`]. Its pose may still need [`Self::finish`].
    #[inline(always)]
    pub fn stream_sample(&self, moment: Moment, start: usize, groups: usize) -> Option<Sample<'_>> {
        self.poses.locate(&self.bytes, moment, start, groups)
    }

    /// The frames of the poses, if they are evenly spaced and do not step.
    #[inline(always)]
    pub fn plain_grid(&self) -> Option<&FrameGrid> {
        (self.sections.pose_times.is_empty() && !self.poses.grid.steps).then_some(&self.poses.grid)
    }

    /// Samples a whole pose and its `velocities`, which have the same shape and must start as zeros.
    pub fn sample_with_velocities(
        &self,
        isa: Isa,
        (playhead, moment): (Playhead, Moment),
        pose: &mut [Block],
        velocities: &mut [Block],
    ) {
        if moment.moving && !self.poses.grid.steps {
            let mut stream = self.poses;
            if let Some(times) = StoredTimes::read(self.section(self.sections.pose_times)) {
                stream.grid.keys.rate = (times.get(moment.key + 1) - times.get(moment.key)).recip();
            }
            stream.velocities(isa, &self.bytes, moment, pose, velocities);
        }
        self.poses.sample(isa, &self.bytes, moment, pose);
        self.finish(isa, playhead, pose, Some(velocities));
    }

    /// Turns a pose that was decoded from the stream into the pose that plays: it applies the kept
    /// tracks, and takes out any root motion that is left.
    #[inline(never)]
    pub fn finish(
        &self,
        isa: Isa,
        playhead: Playhead,
        pose: &mut [Block],
        mut velocities: Option<&mut [Block]>,
    ) {
        if !self.sections.steps.is_empty() || !self.sections.tracks.is_empty() {
            self.apply_tracks(Kernels { isa }, playhead, pose, velocities.as_deref_mut());
        }
        if let Some(travel) = &self.travel {
            travel.remove_from((&self.bytes, self.kept_tracks()), playhead, pose, velocities);
        }
    }

    /// Overwrites the channels that have tracks of their own, in as many groups as `pose` has.
    #[inline(never)]
    pub fn apply_tracks(
        &self,
        kernels: Kernels,
        playhead: Playhead,
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) {
        let (joints, steps) =
            (pose.len() / GROUP_BLOCKS * BLOCK, self.section(self.sections.steps));
        // The lengths that the kernels get always agree, so they cannot fail.
        if !steps.is_empty() {
            let steps = steps::tracks(steps).filter(|track| track.joint() < joints);
            _ = sample_tracks(kernels, steps.map(|own| (own.joint(), own)), playhead, pose, None);
        }
        let kept = self.kept_tracks().of_first(joints).map(|own| (own.joint(), own));
        _ = sample_tracks(kernels, kept, playhead, pose, velocities);
    }

    pub fn travels(&self) -> bool {
        self.carrier.is_some() || self.travel.is_some()
    }

    /// What the carrier's stream holds at a playhead, if there is that stream.
    pub fn stored_carrier(&self, isa: Isa, playhead: Playhead) -> Option<Placement<f32>> {
        Some(self.sample_carrier(self.carrier.as_ref()?, isa, playhead))
    }

    #[inline(always)]
    fn sample_carrier(&self, stream: &PoseStream, isa: Isa, playhead: Playhead) -> Placement<f32> {
        let moment = self.locate_in(stream, self.sections.carrier_times, playhead);
        stream.sample_one(isa, &self.bytes, moment)
    }

    /// Where root motion has put the character, or the identity if the clip has none.
    pub fn carrier(&self, isa: Isa, playhead: Playhead) -> Placement<f32> {
        match (&self.carrier, &self.travel) {
            (None, None) => Placement::identity(),
            (Some(stream), None) => self.sample_carrier(stream, isa, playhead),
            (Some(stream), Some(travel)) => {
                travel.streamed_carrier(self.sample_carrier(stream, isa, playhead), playhead)
            }
            (None, Some(travel)) => {
                travel.kept_carrier(Kernels { isa }, (&self.bytes, self.kept_tracks()), playhead)
            }
        }
    }
}
