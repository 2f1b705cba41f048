//! Finds the joints that slime cannot blend.
//!
//! Slime works on logarithms about a joint's mean, which jump at a half turn from it. If two
//! examples with neighbouring inputs lie on either side of that seam, as the headings of a root may,
//! it would blend them the long way round.

use crate::kernel::Vector;
use crate::kernel::exponential::log_between;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::try_filled;
use crate::view::Components;
use crate::{Quat, Result};
use alloc::vec::Vec;
use core::f32::consts::FRAC_PI_2;

/// Examples within this many widths of each other are neighbours. In a square grid, that includes
/// the diagonal neighbours, but not those two steps away.
const NEIGHBOURLY: f32 = 1.75;

/// The joints for which two neighbouring examples lie on either side of the seam. The arguments are
/// laid out as in the parameters.
pub fn joints_with_seams(
    centres: &[f32],
    widths: &[f32],
    means: &[Quat],
    poses: &[Quat],
) -> Result<Vec<usize>> {
    let (examples, joints) = (widths.len(), means.len());
    let are_neighbours = |a: usize, b: usize| {
        let square: f32 =
            centres.chunks_exact(examples).map(|row| (row[a] - row[b]) * (row[a] - row[b])).sum();
        square.sqrt() <= NEIGHBOURLY * widths[a].max(widths[b])
    };
    let is_longer = |way: Vector<f32>, length: f32| way.dot(way) > length * length;
    let (mut logs, mut found) = (try_filled(Vector::zero(), examples)?, try_filled(0, joints)?);
    found.clear();
    for (joint, mean) in means.iter().enumerate() {
        for (log, pose) in logs.iter_mut().zip(poses.chunks_exact(joints)) {
            *log = log_between(mean.broadcast::<f32>(), pose[joint].broadcast());
        }
        // Of two logarithms that are over a half turn apart, one is over a quarter turn long.
        let mut far = (0..examples).filter(|&a| is_longer(logs[a], 0.5 * FRAC_PI_2));
        let is_across =
            |a: usize, b: usize| is_longer(logs[a] - logs[b], FRAC_PI_2) && are_neighbours(a, b);
        if far.any(|a| (0..examples).any(|b| is_across(a, b))) {
            found.push(joint);
        }
    }
    Ok(found)
}
