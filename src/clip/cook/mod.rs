//! Cooking: from any clip to the stored form, within a tolerance.
//!
//! `timing` offers grids of frames, and the first that follows the motion closely enough is taken.
//! `search` then finds how coarsely those frames can be stored.

mod algebra;
mod leverage;
mod measure;
mod options;
mod pack;
mod plan;
mod planes;
mod quantise;
mod search;
mod source;
mod survey;
mod timing;

pub use options::{CookError, CookInfo, CookOptions};

use super::Clip;
use super::cooked::file::{self, Sections};
use super::cooked::steps;
use super::cooked::stream::Grid;
use crate::kernel::precise::Point;
use crate::pose::PoseBlocks;
use crate::skeleton::Skeleton;
use crate::types::{Transform, try_extend, try_filled};
use crate::{ErrorKind, Floats, Result, View};
use algebra::Affine;
use measure::{Demand, Measure, Rig, Worst};
use search::{Outcome, search};
use source::{Sampler, Source};
use timing::Timing;

/// The share of the tolerance that a grid may take, which leaves the rest for rounding.
const GRID_SHARE: f64 = 0.6;
/// Root motion is rounded to this share of the tolerance, since its errors add up lap by lap.
const CARRIER_SHARE: f64 = 1.0 / 16.0;

impl Clip {
    /// Builds the small form of this clip that is shipped, and says what it reached. It plays
    /// wherever a clip does, and its [`bytes`](Self::bytes) are the same on every platform.
    ///
    /// A joint's error is the furthest that a point `skin_distance` along one of its axes moves in
    /// model space. That is measured on every frame and between frames, and is within `tolerance`.
    /// If it cannot be, the error says how near it came. Other errors name a joint whose tolerance
    /// is not positive, or whose skin distance is negative.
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
        match cook(self, &rig, options.max_rate)? {
            (Some(clip), info) => Ok((clip, info)),
            (None, info) => Err(CookError {
                error: ErrorKind::ToleranceNotMet.at(info.joint),
                reached: Some(info),
            }),
        }
    }
}

fn rig_of(clip: &Clip, skeleton: &Skeleton, [tolerances, skins]: [Floats<'_>; 2]) -> Result<Rig> {
    ErrorKind::JointCountMismatch.unless(skeleton.joint_count() == clip.joints)?;
    tolerances.expect_len(clip.joints)?;
    skins.expect_len(clip.joints)?;
    let mut joints = try_filled(Demand::default(), clip.joints)?;
    for (joint, demand) in joints.iter_mut().enumerate() {
        let tolerance =
            tolerances.get(joint).filter(|&tolerance| tolerance > 0.0 && tolerance.is_finite());
        let skin = skins.get(joint).filter(|skin| (0.0..=f32::MAX).contains(skin));
        let (tolerance, skin) = tolerance.zip(skin).ok_or(ErrorKind::InvalidOption.at(joint))?;
        *demand = Demand {
            parent: skeleton.parent(joint),
            tolerance: tolerance.into(),
            skin: skin.into(),
        };
    }

    // A clip whose bones are far shorter than the skeleton's is one of differences.
    let (mut pose, mut rest) = (try_filled(Transform::IDENTITY, clip.joints)?, Vec::new());
    try_extend(
        &mut rest,
        (0..clip.joints).map(|joint| PoseBlocks::new(skeleton.rest_blocks()).get(joint)),
    )?;
    Sampler::of_poses(clip)?.sample(clip.span.start, &mut pose)?;
    let is_short = |joint: usize| {
        let [own, at_rest] = [&pose, &rest].map(|pose| Point::from(pose[joint].translation));
        (joints[joint].parent.is_some() && at_rest.dot(at_rest) > 0.0)
            .then(|| 16.0 * own.dot(own) < at_rest.dot(at_rest))
    };
    let short_less_long: isize =
        (0..clip.joints).filter_map(is_short).map(|short| if short { 1 } else { -1 }).sum();
    Ok(Rig { joints, base: (short_less_long > 0).then_some(rest) })
}

/// Root motion as one joint, whose skin reaches as far as the character's.
fn carrier_rig(clip: &Clip, rig: &Rig) -> Result<Rig> {
    let (mut pose, mut models) = (
        try_filled(Transform::IDENTITY, clip.joints)?,
        try_filled(Affine::default(), clip.joints)?,
    );
    Sampler::of_poses(clip)?.sample(clip.span.start, &mut pose)?;
    let mut whole = Demand { parent: None, tolerance: f64::INFINITY, skin: 0.0 };
    for (joint, demand) in rig.joints.iter().enumerate() {
        let parent = demand.parent.map_or_else(Affine::default, |parent| models[parent]);
        let model = parent.of_child(&Affine::of(&rig.played(joint, &pose[joint])));
        whole.skin = whole.skin.max(model.origin.dot(model.origin).sqrt() + demand.skin);
        (whole.tolerance, models[joint]) = (whole.tolerance.min(demand.tolerance), model);
    }
    Ok(Rig { joints: try_filled(whole, 1)?, base: None })
}

/// The share of the tolerance that a source loses on a grid, or some share beyond `limit`.
fn grid_share(source: &mut Source<'_>, rig: &Rig, grid: Grid, limit: f64) -> Result<f64> {
    source.grid = grid;
    let (mut measure, mut most) = (Measure::new(rig)?, 0.0f64);
    let mut poses = try_filled(Transform::IDENTITY, 2 * rig.joints.len())?;
    let (truth, resampled) = poses.split_at_mut(rig.joints.len());
    for check in 0..if source.is_frames { 0 } else { source.check_count() } {
        let time = source.truth(check, truth)?;
        source.resampled(time, resampled)?;
        most = most.max(measure.compare([truth, resampled], time).share);
        if most > limit {
            break;
        }
    }
    Ok(most)
}

/// Puts a source on the first grid that suits it, or else the finest, and gives what that loses.
fn choose_grid(source: &mut Source<'_>, rig: &Rig, grids: &[Grid]) -> Result<f64> {
    let mut share = 0.0;
    for (index, &grid) in grids.iter().enumerate() {
        share =
            grid_share(source, rig, grid, if index + 1 < grids.len() { GRID_SHARE } else { 1.0 })?;
        if share <= GRID_SHARE {
            break;
        }
    }
    Ok(share)
}

/// The clip, if it is within the tolerance.
fn cook(clip: &Clip, rig: &Rig, max_rate: f64) -> Result<(Option<Clip>, CookInfo)> {
    ErrorKind::InvalidOption.unless((1e-9..=1e9).contains(&max_rate))?;
    let timing = Timing::of(clip, max_rate)?;
    let (step_tracks, mut exact) = (&timing.steps.0[..], try_filled([false; 3], clip.joints)?);
    steps::tracks(step_tracks).for_each(|track| exact[track.joint][track.channel as usize] = true);
    let mut source = Source {
        sampler: Sampler::of_poses(clip)?,
        grid: timing.grids[0],
        exact: &exact,
        is_frames: timing.is_frames,
        key_times: &timing.key_times,
        span: [clip.span.start, clip.span.end],
        ends: try_filled(Transform::IDENTITY, 2 * clip.joints)?,
    };
    let resampling = choose_grid(&mut source, rig, &timing.grids)?;
    let (poses, keys) = (search(&mut source, rig, step_tracks, resampling)?, source.grid.keys);
    let (mut worst, mut carrier) = (poses.worst, Outcome::default());
    let (lost, joint, time) = source.sampler.narrowing;
    if worst.share + lost / rig.joints[joint].tolerance > 1.0 && lost > 0.0 {
        worst = Worst { share: worst.share + lost / rig.joints[joint].tolerance, joint, time };
    }
    let mut tolerance = rig.joints[worst.joint].tolerance;
    if clip.travels() {
        let mut whole = carrier_rig(clip, rig)?;
        (source.sampler, source.exact) = (Sampler::of_carrier(clip)?, &[[false; 3]]);
        let (resampling, allowed) =
            (choose_grid(&mut source, &whole, &timing.grids)?, whole.joints[0].tolerance);
        let share = (CARRIER_SHARE + resampling).min(1.0);
        whole.joints[0].tolerance *= share;
        carrier = search(&mut source, &whole, &[], resampling / share)?;
        if carrier.worst.share * share > worst.share.max(1.0) {
            (worst, tolerance) = (carrier.worst, allowed);
            worst.share *= share;
        }
    }

    let (curves, markers) = (&*clip.curves, &*clip.markers);
    let sections = Sections {
        poses: &poses.bytes[..],
        carrier: &carrier.bytes,
        steps: step_tracks,
        curves,
        markers,
    };
    let bytes = file::write(clip.joints, &clip.span, sections)?;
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
