//! Choosing among grids, by how closely exact frames on each would follow the motion.

use super::measure::Measure;
use super::rig::Rig;
use super::source::Source;
use crate::Result;
use crate::animation::clip::cooked::stream::Grid;
use crate::types::{Transform, try_filled};

/// The share of the tolerance that a grid may take, which leaves the rest for rounding.
const GRID_SHARE: f64 = 0.6;

/// The share of the tolerance that a source loses on a grid, or some share beyond `limit`.
fn grid_share(source: &mut Source<'_>, rig: &Rig, grid: Grid, limit: f64) -> Result<f64> {
    source.grid = grid;
    let (mut measure, mut most) = (Measure::new(rig)?, 0.0f64);
    let mut poses = try_filled(Transform::IDENTITY, 2 * rig.joints.len())?;
    let (truth, resampled) = poses.split_at_mut(rig.joints.len());
    for check in 0..if source.is_frames { 0 } else { source.check_count() } {
        let time = source.truth(check, truth)?;
        source.resampled(time, resampled)?;
        if source.turning_halfway().next().is_some() {
            return Ok(f64::INFINITY);
        }
        most = most.max(measure.compare([truth, resampled], &[], time).share);
        if most > limit {
            break;
        }
    }
    Ok(most)
}

/// Puts a source on the first grid that suits it, or else the finest, and gives what that loses.
pub fn choose_grid(source: &mut Source<'_>, rig: &Rig, grids: &[Grid]) -> Result<f64> {
    let mut share = 0.0;
    source.swept_times.clear();
    for (index, &grid) in grids.iter().enumerate() {
        share =
            grid_share(source, rig, grid, if index + 1 < grids.len() { GRID_SHARE } else { 1.0 })?;
        if share <= GRID_SHARE {
            break;
        }
    }
    source.find_sweeps(rig).map(|()| share)
}
