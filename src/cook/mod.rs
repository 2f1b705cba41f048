//! Cooking: from any clip to the stored form, within a tolerance.
//!
//! `job` runs these steps, and keeps the clip's own tracks instead if they come out smaller.
//!
//! 1. `layout` says which channels go into a stream, and how root motion is stored.
//! 2. `timing` lists the frames that the stream could have, and `rate` takes the fewest that follow
//!    the motion closely enough.
//! 3. `search` finds how coarsely those frames can be quantised, and packs them.
//! 4. `write` puts the streams in a file, and `check` plays that file beside the source.
//!
//! Root motion goes through steps 2 to 4 first, as a stream of one joint.
//!
//! Errors are measured as *shares*: a joint's error divided by its tolerance.

mod check;
mod job;
mod layout;
mod leverage;
mod measure;
mod options;
mod pack;
mod plan;
mod planes;
mod progress;
mod quadratic;
mod quantise;
mod rate;
mod reference;
mod rig;
mod sampler;
mod schedule;
mod search;
mod survey;
mod timing;
mod write;

pub use options::{CookError, CookInfo, CookOptions};

use crate::animation::clip::Clip;
use crate::animation::skeleton::Skeleton;
use crate::{ErrorKind, View};
use job::Job;
use progress::Progress;
use rig::rig_of;

impl Clip {
    /// Builds the compressed form of this clip, for shipping, and reports its size and error. A
    /// cooked clip plays wherever any clip does, and its [`bytes`](Self::bytes) are the same on
    /// every platform.
    ///
    /// The error is measured on three points per joint, which stand in for the skin. In the rest
    /// pose, each is `skin_distance` from the joint along one of its axes. A joint's error is the
    /// furthest that compression moves one of them in model space. `tolerance` and `skin_distance`
    /// are in the model's units. The error is measured on every frame and between frames. With root
    /// motion it is measured both on the spot and along the character's path.
    ///
    /// If the error cannot be kept within `tolerance`, the failure says how near it came. That
    /// happens only where floats are too coarse. Other errors name a joint whose tolerance is not
    /// positive, or whose skin distance is negative. Over 2²⁸ joints times frames are
    /// [`TooLarge`](ErrorKind::TooLarge).
    ///
    /// A clip of linearly interpolated frames keeps its frame rate. Other keys may lie at any
    /// times: they are resampled as frames, or stored as they are if that takes less space. The
    /// cooked clip plays only on [this skeleton](Self::check_skeleton).
    ///
    /// ```
    /// use quatkern::clip::Clip;
    /// use quatkern::skeleton::{Poses, Skeleton, Transform};
    /// use quatkern::{Quat, Vec3};
    /// let skeleton = Skeleton::new(&[None], &Transform::IDENTITY)?;
    /// let hop = |frame: u16| Vec3::new(0.0, (f32::from(frame) / 20.0).sin(), 0.0);
    /// let frames: Vec<_> = (0..600).map(|frame| Transform::new(Quat::IDENTITY, hop(frame))).collect();
    /// let clip = Clip::from_frames(Poses::new(&frames, 1)?, 60.0, &Default::default())?;
    ///
    /// let (cooked, info) = clip.cook(&skeleton, 1e-3, 0.03, &Default::default())?;
    /// assert!(info.error <= 1e-3 && cooked.size() < clip.size() / 10);
    /// assert_eq!(Clip::from_bytes(cooked.bytes()?)?.duration(), clip.duration());
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn cook(
        &self,
        skeleton: &Skeleton,
        tolerance: f32,
        skin_distance: f32,
        options: &CookOptions<'_>,
    ) -> core::result::Result<(Self, CookInfo), CookError> {
        self.cook_with_progress(skeleton, tolerance, skin_distance, options, &|_| ())
    }

    /// [`cook`](Self::cook), which calls `progress` now and then with an estimate of the share of
    /// the work that is done. The share never falls, and is 1 once the work has ended.
    pub fn cook_with_progress(
        &self,
        skeleton: &Skeleton,
        tolerance: f32,
        skin_distance: f32,
        options: &CookOptions<'_>,
        progress: &dyn Fn(f32),
    ) -> core::result::Result<(Self, CookInfo), CookError> {
        let demands = [
            options.tolerances.unwrap_or(View::one(&tolerance)),
            options.skin_distances.unwrap_or(View::one(&skin_distance)),
        ];
        let (rig, max_rate) = (&rig_of(self, skeleton, demands)?, options.max_rate);
        ErrorKind::InvalidOption.unless((1e-9..=1e9).contains(&max_rate))?;
        let progress = &Progress::new(progress);
        let made = Job { source: self, skeleton, rig, max_rate, progress }.run()?;
        progress.finish();
        if made.holds() {
            return Ok((made.clip, made.info));
        }
        let error = ErrorKind::ToleranceNotMet.at(made.info.joint);
        Err(CookError { error, reached: Some(made.info) })
    }
}
