//! Choosing among grids, by how closely exact frames on each would follow the motion.

use super::measure::Measure;
use super::reference::Reference;
use super::rig::Rig;
use crate::Result;
use crate::animation::clip::cooked::stream::FrameGrid;
use crate::types::{Transform, try_filled};

/// The share of the tolerance that a grid may take, which leaves the rest for rounding.
const GRID_SHARE: f64 = 0.6;

/// The largest share of the tolerance that resampling on a grid uses, without any rounding. It
/// stops early once a share is above `limit`.
fn grid_share(
    reference: &mut Reference<'_>,
    rig: &Rig,
    grid: FrameGrid,
    limit: f64,
) -> Result<f64> {
    reference.grid = grid;
    let (mut measure, mut most) = (Measure::new(rig)?, 0.0f64);
    let mut poses = try_filled(Transform::IDENTITY, 2 * rig.joints.len())?;
    let (truth, resampled) = poses.split_at_mut(rig.joints.len());
    for check in 0..if reference.is_frames { 0 } else { reference.check_count() } {
        let time = reference.truth(check, truth)?;
        reference.resampled(time, resampled)?;
        if reference.turning_halfway().next().is_some() {
            return Ok(f64::INFINITY);
        }
        most = most.max(measure.compare([truth, resampled], &[], time).share);
        if most > limit {
            break;
        }
    }
    Ok(most)
}

/// Sets the reference's grid to the first that is accurate enough, or else to the last. Returns the
/// share of the tolerance that this grid uses.
pub fn choose_grid(reference: &mut Reference<'_>, rig: &Rig, grids: &[FrameGrid]) -> Result<f64> {
    let mut share = 0.0;
    reference.swept_times.clear();
    for (index, &grid) in grids.iter().enumerate() {
        share = grid_share(
            reference,
            rig,
            grid,
            if index + 1 < grids.len() { GRID_SHARE } else { 1.0 },
        )?;
        if share <= GRID_SHARE {
            break;
        }
    }
    reference.find_sweeps(rig).map(|()| share)
}
