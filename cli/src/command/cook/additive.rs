//! An animation's differences from a reference pose, for an additive layer.

use super::keys;
use super::target::Target;
use anyhow::Result;
use quatkern::clip::Playback;
use quatkern::crowd::{CurveOptions, Layer};
use quatkern::skeleton::{Poses, PosesMut};
use quatkern::{Frame, GridMut, Kernels, Transform};
use quatkern_tool::body::poses;
use quatkern_tool::import::Animation;

/// A local pose, and the value of each curve.
pub struct Reference {
    pose: Vec<Transform>,
    curves: Vec<f32>,
}

impl Reference {
    /// The pose of one of the rig's animations at a time.
    pub fn new(
        Target { model, body, .. }: &Target,
        animation: &Animation,
        time: f64,
    ) -> Result<Self> {
        let clips = [model.clip(&body.skeleton, animation, &Default::default())?];
        let rest: Vec<_> = model.curves.iter().map(|curve| curve.rest).collect();
        let (mut curves, mut options) = (rest.clone(), CurveOptions::default());
        if !rest.is_empty() {
            options.rest = Some((&rest).into());
            let (out, layers) = (
                GridMut::new(&mut curves, rest.len())?,
                [Layer::new(Playback::new(&clips, 0, time))],
            );
            Kernels::reproducible().blend_curves(out, &body.skeleton, &layers, &options)?;
        }
        Ok(Self { pose: poses::local(&clips[0], &[time])?, curves })
    }

    /// What an additive layer in `frame` adds to this reference to give the animation.
    pub fn differences(
        &self,
        target: &Target,
        animation: &Animation,
        frame: Frame,
    ) -> Result<Animation> {
        let clip = target.model.clip(&target.body.skeleton, animation, &Default::default())?;
        let joints = self.pose.len();
        let map: keys::PoseMap<'_> = &|out, poses| {
            let (out, poses) = (PosesMut::new(out, joints)?, Poses::new(poses, joints)?);
            Ok(Kernels::reproducible().make_additive(
                out,
                poses,
                Poses::shared(&self.pose),
                frame,
            )?)
        };
        let mut differences = keys::map_poses((animation, &clip), (joints, map), f64::INFINITY)?;
        for channel in differences.channels.iter_mut().filter(|own| !own.moves_joint()) {
            let (rows, reference) = (channel.rows_per_key(), &self.curves[channel.target..]);
            // The tangents of cubic keys do not change.
            for key in channel
                .values
                .chunks_exact_mut(channel.property.width())
                .skip(rows / 2)
                .step_by(rows)
            {
                key.iter_mut().zip(reference).for_each(|(value, reference)| *value -= reference);
            }
        }
        Ok(differences)
    }
}
