//! How well each curve rebuilds frames that were dropped.

use crate::mocap::motion::Motion;
use crate::mocap::rotation::angle_between;
use quatkern::{Interpolation, Kernels, ResampleOptions, SplineForm};

const KEEP_EVERY: usize = 4;

/// In degrees.
#[derive(Debug)]
pub struct Errors {
    pub median: f64,
    pub mean: f64,
    pub percentile_99: f64,
    pub largest: f64,
}

pub fn curves() -> [(&'static str, ResampleOptions<'static>); 6] {
    let catmull_rom = |form| {
        let mut options = ResampleOptions::from(Interpolation::CatmullRom);
        options.form = form;
        options
    };
    [
        ("slerp", Interpolation::Linear.into()),
        ("monotone", Interpolation::Monotone.into()),
        ("Catmull-Rom, exact", catmull_rom(SplineForm::Exact)),
        ("Catmull-Rom, Holden", catmull_rom(SplineForm::Holden)),
        ("Catmull-Rom, raw", catmull_rom(SplineForm::Raw)),
        ("squad", Interpolation::Squad.into()),
    ]
}

/// Over the dropped frames of every joint that moves; `None` if there are none.
pub fn errors(clips: &[Motion], options: &ResampleOptions) -> quatkern::Result<Option<Errors>> {
    let mut errors = Vec::new();
    for clip in clips {
        // Many recordings start with a T-pose that is no part of the motion.
        let kept: Vec<usize> = (1..clip.frame_count()).step_by(KEEP_EVERY).collect();
        let dropped: Vec<usize> = kept.windows(2).flat_map(|pair| pair[0] + 1..pair[1]).collect();
        let [key_times, times] = [&kept, &dropped]
            .map(|frames| frames.iter().map(|&frame| frame as f64).collect::<Vec<_>>());
        for joint in 0..clip.joint_count() {
            let track = clip.track_f32(joint);
            let keys: Vec<_> = kept.iter().map(|&frame| track[frame]).collect();
            if keys.windows(2).all(|pair| pair[0] == pair[1]) {
                continue;
            }
            let mut rebuilt = vec![[0.0f64; 4]; dropped.len()];
            Kernels::fastest().resample(&mut rebuilt, None, &key_times, &keys, &times, options)?;
            let error = |(&frame, q)| angle_between(clip.rotation(frame, joint), q).to_degrees();
            errors.extend(dropped.iter().zip(rebuilt).map(error));
        }
    }
    errors.sort_by(f64::total_cmp);
    Ok(errors.last().map(|&largest| Errors {
        median: errors[errors.len() / 2],
        mean: errors.iter().sum::<f64>() / errors.len() as f64,
        percentile_99: errors[errors.len() * 99 / 100],
        largest,
    }))
}
