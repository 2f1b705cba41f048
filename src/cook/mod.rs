//! Cooking: from any clip to the stored form, within a tolerance.
//!
//! 1. `timing` lists the grids of evenly spaced frames that the clip could be stored on.
//! 2. `rate` takes the coarsest grid whose frames follow the motion closely enough.
//! 3. `search` finds how coarsely those frames can be quantised, and packs them as a stream.
//! 4. Root motion goes through steps 2 and 3 again, as a stream of one joint.
//! 5. `write` puts the streams in a file, with the clip's curves and markers.
//!
//! Errors are measured as *shares*: a joint's error divided by its tolerance.

mod leverage;
mod measure;
mod options;
mod pack;
mod plan;
mod planes;
mod quadratic;
mod quantise;
mod rate;
mod reference;
mod rig;
mod sampler;
mod search;
mod survey;
mod timing;
mod write;

pub use options::{CookError, CookInfo, CookOptions};

use crate::animation::clip::Clip;
use crate::animation::clip::cooked::file::{self, Sections};
use crate::animation::clip::cooked::steps;
use crate::animation::skeleton::Skeleton;
use crate::types::{Transform, try_filled};
use crate::{ErrorKind, Result, View};
use rate::choose_grid;
use reference::Reference;
use rig::{Rig, carrier_rig, rig_of};
use sampler::Sampler;
use search::{Outcome, search};
use timing::Timing;

/// Root motion is rounded to this share of the tolerance, since its errors add up lap by lap.
const CARRIER_SHARE: f64 = 1.0 / 16.0;

impl Clip {
    /// Builds the compressed form of this clip, for shipping, and reports its size and error. A
    /// cooked clip plays wherever any clip does, and its [`bytes`](Self::bytes) are the same on
    /// every platform.
    ///
    /// A joint's error is the furthest that a point `skin_distance` along one of its axes moves in
    /// model space. That is measured on every frame and between frames, and is within `tolerance`.
    /// If it cannot be, the error says how near it came. Other errors name a joint whose tolerance
    /// is not positive, or whose skin distance is negative.
    ///
    /// Linear frames keep their rate. If they have root motion, the pose on the spot and the path
    /// are each interpolated between frames, and that is what the error is measured against there.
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
        let demands = [
            options.tolerances.unwrap_or(View::one(&tolerance)),
            options.skin_distances.unwrap_or(View::one(&skin_distance)),
        ];
        let rig = rig_of(self, skeleton, demands)?;
        match cook(self, skeleton, &rig, options.max_rate)? {
            (Some(clip), info) => Ok((clip, info)),
            (None, info) => Err(CookError {
                error: ErrorKind::ToleranceNotMet.at(info.joint),
                reached: Some(info),
            }),
        }
    }
}

/// Cooks a clip, and reports what was reached. The cooked clip is `None` if it is not within the
/// tolerance.
fn cook(
    clip: &Clip,
    skeleton: &Skeleton,
    rig: &Rig,
    max_rate: f64,
) -> Result<(Option<Clip>, CookInfo)> {
    ErrorKind::InvalidOption.unless((1e-9..=1e9).contains(&max_rate))?;
    let timing = Timing::of(clip, max_rate)?;
    let (step_tracks, mut exact) = (&timing.steps.0[..], try_filled([false; 3], clip.joints)?);
    steps::tracks(step_tracks).for_each(|track| exact[track.joint][track.channel as usize] = true);
    let mut reference = Reference {
        sampler: Sampler::of_poses(clip)?,
        grid: timing.grids[0],
        exact: &exact,
        is_frames: timing.is_frames,
        key_times: &timing.key_times,
        swept_times: Vec::new(),
        span: [clip.span.start, clip.span.end],
        ends: try_filled(Transform::IDENTITY, 2 * clip.joints)?,
    };
    let resampling = choose_grid(&mut reference, rig, &timing.grids)?;
    let (poses, keys) =
        (search(&mut reference, rig, step_tracks, resampling)?, reference.grid.keys);
    let (mut worst, mut carrier) = (poses.worst, Outcome::default());
    let mut tolerance = rig.joints[worst.joint].tolerance;
    if clip.travels() {
        let mut whole = carrier_rig(clip, rig)?;
        (reference.sampler, reference.exact) = (Sampler::of_carrier(clip)?, &[[false; 3]]);
        let (resampling, allowed) =
            (choose_grid(&mut reference, &whole, &timing.grids)?, whole.joints[0].tolerance);
        let share = (CARRIER_SHARE + resampling).min(1.0);
        whole.joints[0].tolerance *= share;
        carrier = search(&mut reference, &whole, &[], resampling / share)?;
        if carrier.worst.share * share > worst.share.max(1.0) {
            (worst, tolerance) = (carrier.worst, allowed);
            worst.share *= share;
        }
    }

    let (curves, markers) = (&*clip.curves, &*clip.markers);
    let joint_span = [clip.span.start, clip.span.end].map(f64::to_le_bytes);
    let content = write::content_section(&clip.content, skeleton)?;
    let sections = Sections {
        poses: &poses.bytes[..],
        carrier: &carrier.bytes,
        steps: step_tracks,
        curves,
        markers,
        joint_span: clip.length.longer.map_or(&[], |_| joint_span.as_flattened()),
        content: &content,
    };
    let bytes = write::write_file(clip.joints, clip.whole_span(), sections)?;
    let info = CookInfo {
        bytes: bytes.len(),
        rate: keys.rate,
        frames: keys.count,
        error: (worst.share * tolerance) as f32,
        joint: worst.joint,
        time: worst.time.clamp(clip.span.start, clip.span.end),
    };
    Ok(((worst.share <= 1.0).then(|| file::open(bytes.into())).transpose()?, info))
}
