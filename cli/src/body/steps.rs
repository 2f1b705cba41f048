//! Finding when feet land, from their speed over the ground.
//!
//! A foot swings while it is quick, and lands when it slows down lower than it swung. Speeds are
//! relative to the ground, which slides backwards under a clip that was made on the spot.

use super::{Body, poses};
use crate::import::{Error, Result};
use glam::Vec3;
use quatkern::clip::Clip;

const SAMPLES_PER_SECOND: f64 = 120.0;
/// The longest clip that is searched, in seconds.
const LONGEST: f64 = 36_000.0;
/// A velocity is measured from this many samples before a time to as many after it.
const SMOOTHING: usize = 2;
/// A foot swings above the first share of its top speed, and has landed below the second.
const SHARES_OF_TOP_SPEED: [f32; 2] = [0.5, 0.25];
/// A foot that is slower than this many body sizes a second does not swing, so an idle has no steps.
const SLOWEST_SWING: f32 = 0.2;
/// A swing lasts at least this many samples, which a jump from one frame to the next does not.
const SHORTEST_SWING: usize = 8;
/// A foot comes down by at least this share of the body's size, unlike one at the top of a jump.
const LEAST_DESCENT: f32 = 0.003;
/// It is then no further than this share above the lowest foot, unlike one at the end of a kick.
const HIGHEST_STEP: f32 = 0.13;

/// A foot's landing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footfall {
    /// In seconds, on the clip's clock.
    pub time: f64,
    /// Its index among the feet that were given.
    pub foot: usize,
}

/// How a clip's feet meet the ground.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    /// In order of time.
    pub footfalls: Vec<Footfall>,
    /// How a planted foot moves in model space. It is about zero if the clip travels, and backwards
    /// if the clip plays on the spot.
    pub ground_velocity: Vec3,
}

#[derive(Clone, Copy)]
struct Sample {
    height: f32,
    velocity: Vec3,
}

impl Body {
    /// Finds the footfalls of a clip. If it `loops`, a swing may cross its seam.
    pub fn steps(&self, clip: &Clip, feet: &[usize], loops: bool) -> Result<Steps> {
        let seconds = clip.duration() - clip.start();
        if seconds > LONGEST {
            return Err(Error::new(format!("footfalls are found in clips of up to {LONGEST} s")));
        }
        let count = (seconds * SAMPLES_PER_SECOND).round() as usize;
        if count < SHORTEST_SWING || feet.is_empty() {
            return Ok(Steps::default());
        }
        let step = seconds / count as f64;
        let times: Vec<_> = (0..count).map(|at| clip.start() + at as f64 * step).collect();
        let paths = self.paths(clip, feet, &times)?;
        let tracks: Vec<_> = paths.iter().map(|path| self.track(path, step)).collect();
        let lowest_at = |at: usize| {
            let all = tracks.iter().map(|track| track[at]);
            all.min_by(|a, b| a.height.total_cmp(&b.height)).expect("there is a foot")
        };
        let lowest: Vec<_> = (0..count).map(lowest_at).collect();
        let ground_velocity = self.ground_velocity(&lowest);

        let mut footfalls = Vec::new();
        for (foot, track) in tracks.iter().enumerate() {
            let landings = self.landings(track, &lowest, ground_velocity, loops);
            footfalls.extend(landings.into_iter().map(|at| Footfall { time: times[at], foot }));
        }
        footfalls.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(Steps { footfalls, ground_velocity })
    }

    /// Where each foot is at each time.
    fn paths(&self, clip: &Clip, feet: &[usize], times: &[f64]) -> Result<Vec<Vec<Vec3>>> {
        let mut paths = vec![Vec::new(); feet.len()];
        for times in times.chunks(64) {
            let matrices = poses::matrices(&self.skeleton, &poses::local(clip, times)?)?;
            for pose in matrices.chunks(self.skeleton.joint_count()) {
                for (path, &foot) in paths.iter_mut().zip(feet) {
                    path.push(pose[foot].w_axis.truncate());
                }
            }
        }
        Ok(paths)
    }

    fn track(&self, path: &[Vec3], step: f64) -> Vec<Sample> {
        let sample = |at: usize| {
            let (from, to) = (at.saturating_sub(SMOOTHING), (at + SMOOTHING).min(path.len() - 1));
            let velocity = (path[to] - path[from]) / ((to - from) as f64 * step) as f32;
            Sample { height: path[at].dot(self.up), velocity }
        };
        (0..path.len()).map(sample).collect()
    }

    /// The median level velocity of the lowest foot, over the third of the time when it is lowest.
    fn ground_velocity(&self, lowest: &[Sample]) -> Vec3 {
        let ceiling = quantile(lowest.iter().map(|own| own.height), 1.0 / 3.0);
        let planted = lowest.iter().filter(|own| own.height <= ceiling);
        let median = |axis: usize| quantile(planted.clone().map(|own| own.velocity[axis]), 0.5);
        Vec3::new(median(0), median(1), median(2)).reject_from_normalized(self.up)
    }

    /// The samples at which one foot lands.
    fn landings(
        &self,
        track: &[Sample],
        lowest: &[Sample],
        ground: Vec3,
        loops: bool,
    ) -> Vec<usize> {
        let speed = |sample: &Sample| sample.velocity.distance(ground);
        let top_speed =
            quantile(track.iter().map(speed), 0.95).max(2.0 * SLOWEST_SWING * self.size);
        let [quick, slow] = SHARES_OF_TOP_SPEED.map(|share| share * top_speed);
        let (mut landings, mut quick_samples, mut top) = (Vec::new(), 0, f32::MIN);
        // A loop is gone through twice, so that a swing from its end is known at its start.
        let laps = 1 + usize::from(loops);
        for (index, at) in (0..track.len()).cycle().take(laps * track.len()).enumerate() {
            let (height, speed) = (track[at].height, speed(&track[at]));
            quick_samples += usize::from(speed > quick);
            top = if quick_samples > 0 { top.max(height) } else { height };
            let is_down = height < top - LEAST_DESCENT * self.size
                && height < lowest[at].height + HIGHEST_STEP * self.size;
            if speed < slow && (is_down || quick_samples < SHORTEST_SWING) {
                if quick_samples >= SHORTEST_SWING && index / track.len() == laps - 1 {
                    landings.push(at);
                }
                quick_samples = 0;
            }
        }
        landings
    }
}

/// The value that this share of the values is below, or 0 if there are none.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((share * values.len() as f32) as usize).copied().unwrap_or(0.0)
}
