//! How closely a clip is cooked.

use super::settings::Settings;
use crate::report::significant;
use anyhow::{Result, anyhow};
use quatkern::clip::{Clip, CookInfo, CookOptions};
use quatkern_tool::body::Body;
use quatkern_tool::import::Model;

/// As shares of the body's size. For a person, they round to 0.1 mm and 3 or 4 cm.
const TOLERANCE: f64 = 1.0 / 18_000.0;
const SKIN_DISTANCE: f64 = 1.0 / 60.0;

#[derive(Clone)]
pub struct Demands {
    pub tolerance: f32,
    skin_distances: Vec<f32>,
    max_rate: Option<f32>,
}

impl Demands {
    pub fn new(body: &Body, settings: &Settings) -> Self {
        let of_size = |share: f64| significant(share * f64::from(body.size), 1) as f32;
        let usual = of_size(SKIN_DISTANCE);
        let skin_distance = |&reach: &f32| match settings.skin_distance {
            Some(given) => given.0,
            None if reach > 0.0 => reach,
            None => usual,
        };
        Self {
            tolerance: settings.tolerance.map_or(of_size(TOLERANCE), |given| given.0),
            skin_distances: body.reach.iter().map(skin_distance).collect(),
            max_rate: settings.max_rate.map(|rate| rate.0),
        }
    }

    /// `progress` is told the share of the work that is done.
    pub fn cook(
        &self,
        (model, body): (&Model, &Body),
        clip: &Clip,
        progress: &dyn Fn(f32),
    ) -> Result<(Clip, CookInfo)> {
        let mut options = CookOptions::default();
        options.skin_distances = Some((&self.skin_distances).into());
        options.max_rate = self.max_rate.map_or(options.max_rate, f64::from);
        let cooked =
            clip.cook_with_progress(&body.skeleton, self.tolerance, 0.0, &options, progress);
        cooked.map_err(|failure| match failure.reached {
            Some(CookInfo { error, joint, time, .. }) => anyhow!(
                "the tolerance of {} cannot be met: {:?} is out by {error} at {time:.3} s; raise --tolerance",
                self.tolerance,
                model.joints[joint].name
            ),
            None => failure.into(),
        })
    }
}
