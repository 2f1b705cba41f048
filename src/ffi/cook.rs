//! Cooking a clip.

use crate::clip::{CookInfo, CookOptions};
use crate::ffi::*;

/// Options of qk_clip_cook. By default every field but size is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_cook_options {
    pub size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The highest frame rate at which tracks and cubic clips are resampled. 0 means 1000. Keys
    /// that would need a higher rate to meet the tolerance are stored as they are.
    pub max_rate: f64,
    /// A tolerance for each joint, in place of the call's single tolerance. May be omitted.
    pub tolerances: qk_floats,
    /// A skin distance for each joint, in place of the call's single skin_distance. May be omitted.
    pub skin_distances: qk_floats,
    /// Called now and then, on the cooking thread, with an estimate of the share of the work that
    /// is done. The share never falls, and is 1 once the work has ended. It must return normally,
    /// without throwing or calling longjmp. May be NULL.
    pub progress: Option<unsafe extern "C" fn(context: *mut c_void, share: f32)>,
    /// Passed to progress.
    pub context: *mut c_void,
}

/// The size and the error of a cooked clip. Before the call, set size to the size of this struct.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_cook_info {
    pub size: u32,
    /// The number of frames in the cooked clip.
    pub frames: u32,
    /// The size of the stored form, in bytes.
    pub bytes: u64,
    /// Frames per second. It is their mean if they are not evenly spaced.
    pub rate: f64,
    /// The worst error, in the model's units. The worst is the one that is largest relative to its
    /// joint's tolerance.
    pub error: f32,
    /// The joint that has that error.
    pub joint: u32,
    /// The time of that error, in seconds.
    pub time: f64,
    /// The number of tracks that keep their own key times and exact values, beside the frames.
    pub kept_tracks: u64,
}

impl qk_cook_info {
    fn of(CookInfo { bytes, rate, frames, kept_tracks, error, joint, time }: CookInfo) -> Self {
        let (frames, bytes, joint) = (frames as u32, bytes as u64, joint as u32);
        Self { size: 0, frames, bytes, rate, error, joint, time, kept_tracks: kept_tracks as u64 }
    }
}

growable!(qk_cook_options, qk_cook_info);

/// Compresses a clip for shipping. The cooked clip plays wherever any clip does, and its bytes are
/// the same on every platform. options and info may be NULL.
///
/// The error is measured on three points per joint, which stand in for the skin. In the rest pose,
/// each is skin_distance from the joint along one of its axes. A joint's error is the furthest that
/// compression moves one of them in model space. tolerance and skin_distance are in the model's
/// units. The error is measured on every frame and between frames. With root motion it is measured
/// both on the spot and along the character's path.
///
/// If the error cannot be kept within tolerance, the status is QK_ERROR_TOLERANCE_NOT_MET, and info
/// still says how near it came. That happens only where floats are too coarse. If joints times
/// frames exceeds 2^28, the status is QK_ERROR_TOO_LARGE.
///
/// A clip of linearly interpolated frames keeps its frame rate. Other keys may lie at any times:
/// they are resampled as frames, or stored as they are if that takes less space. The cooked clip
/// plays only on this skeleton: see qk_clip_check_skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_cook(
    out: *mut *mut qk_clip,
    source: *const qk_clip,
    skeleton: *const qk_skeleton,
    tolerance: f32,
    skin_distance: f32,
    options: *const qk_cook_options,
    info: *mut qk_cook_info,
) -> qk_status {
    export!({
        let (report, given, mut reached) = (Report::new(info)?, read_options(options)?, None);
        let status = create(out, || {
            let (source, skeleton) = (&required(source)?.0, &required(skeleton)?.0);
            ErrorKind::StructSize.unless(given.reserved == 0)?;
            let mut options = CookOptions {
                tolerances: given.tolerances.optional_view(skeleton.joint_count())?,
                skin_distances: given.skin_distances.optional_view(skeleton.joint_count())?,
                ..Default::default()
            };
            if given.max_rate != 0.0 {
                options.max_rate = given.max_rate;
            }
            let progress = |share| given.progress.map_or((), |call| call(given.context, share));
            let cooked =
                source.cook_with_progress(skeleton, tolerance, skin_distance, &options, &progress);
            reached =
                cooked.as_ref().map_or_else(|failure| failure.reached, |(_, info)| Some(*info));
            Ok(qk_clip(cooked?.0))
        });
        if let Some(reached) = reached {
            report.write(qk_cook_info::of(reached));
        }
        status
    })
}
