//! Deciding what root motion takes from an animation, where the settings do not say.
//!
//! The library extracts exactly what the root joint does. Files need a little more care: a stance may
//! turn the hips, a loop seldom ends exactly where it began, and the joint that carries the whole body
//! may stand still while the hips walk away from it.

use super::keys;
use super::settings::{Heading, RootMotion, Settings};
use super::target::Target;
use anyhow::{Result, ensure};
use glam::{Mat4, Quat, Vec3};
use quatkern::clip::{self, ClipOptions};
use quatkern_tool::body::{LEAST_TRAVEL, poses};
use quatkern_tool::import::{Animation, Channel, Property};
use std::f32::consts::PI;

/// A clip that starts within this angle of facing forwards was authored to face that way, and its hips
/// are only in a stance. One that is turned further was recorded, or cut, facing somewhere else.
const WIDEST_STANCE: f32 = PI / 3.0;
/// A clip that ends within this angle of its first heading goes straight.
const LEAST_TURN: f32 = PI / 18.0;
/// The hips leave the root joint behind if they travel further than it by this share of the body's size.
const LEFT_BEHIND: f32 = 0.2;

/// The root motion of one clip, as it is being set up.
pub struct Extraction<'a> {
    pub target: &'a Target,
    pub settings: &'a Settings,
    /// The times at which the clip starts and ends.
    pub span: [f64; 2],
    /// Whether the file is motion capture, whose actor may face any way.
    pub is_recorded: bool,
}

/// How a joint moves over the ground from the start of a clip to its end.
struct Course {
    /// Its heading at the start, from that of the rest pose.
    first_heading: f32,
    /// The size of the change in heading, which is at most a half turn.
    turn: f32,
    /// The distance between the ends over the ground, as a share of the body's size.
    travel: f32,
    /// The change in height, as a share of the body's size.
    rise: f32,
}

impl Extraction<'_> {
    /// Sets the options of root motion, and mends the animation for them. Gives the root joint, if the
    /// clip has root motion.
    pub fn set_up(
        &self,
        animation: &mut Animation,
        options: &mut ClipOptions<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<usize>> {
        let (Target { model, body, .. }, settings) = (self.target, self.settings);
        warnings.extend(self.ignored_settings());
        options.root_motion = match settings.root_motion {
            None | Some(RootMotion::None) => return Ok(None),
            Some(RootMotion::Ground) => clip::RootMotion::Ground(body.up.to_array().into()),
            Some(RootMotion::Full) => clip::RootMotion::Full,
        };
        ensure!(
            !options.additive,
            "an additive clip cannot have root motion; set root-motion to none for it"
        );
        let (hips, is_on_ground) = (body.hips(), settings.root_motion == Some(RootMotion::Ground));
        let root = match &settings.root_joint {
            Some(name) => self.target.find_joint(name)?,
            None => body.root_joint(animation),
        };
        options.root_joint = root;

        let [mut course, of_hips] = self.courses(animation, [root, hips])?;
        let may_move_root =
            is_on_ground && settings.root_joint.is_none() && course.travel < LEAST_TRAVEL;
        let is_left_behind = of_hips.travel - course.travel > LEFT_BEHIND;
        let misses_turn = of_hips.turn >= LEAST_TURN && course.turn < LEAST_TURN;
        if may_move_root && root != hips && (is_left_behind || misses_turn || self.is_recorded) {
            (*animation, course) = (self.with_root_under_hips(animation, root)?, of_hips);
        } else if is_left_behind {
            let [root, hips] = [root, hips].map(|joint| &model.joints[joint].name);
            warnings.push(format!(
                "{hips:?} travels, but the root joint {root:?} does not; --root-joint chooses another"
            ));
        }

        let is_authored_stance = !self.is_recorded && course.first_heading.abs() < WIDEST_STANCE;
        options.heading = match settings.heading {
            None if is_authored_stance => clip::Heading::FromFirstFrame,
            None | Some(Heading::Rest) => clip::Heading::FromRest,
            Some(Heading::FirstFrame) => clip::Heading::FromFirstFrame,
            Some(Heading::Absolute) => clip::Heading::Absolute,
            Some(Heading::None) => clip::Heading::None,
        };
        if is_on_ground {
            let is_straight_loop = settings.loops() && course.turn < LEAST_TURN;
            options.vertical_travel = settings.vertical_travel == Some(true);
            options.close_heading = settings.close_heading.unwrap_or(is_straight_loop);
            if is_straight_loop && course.travel.hypot(course.rise) < LEAST_TRAVEL {
                self.remove_drift(animation, root)?;
            }
        }
        Ok(Some(root))
    }

    /// A warning for settings that do nothing. A clip that turns root motion off is meant to ignore them.
    fn ignored_settings(&self) -> Option<String> {
        let Settings { root_motion, root_joint, heading, vertical_travel, close_heading, .. } =
            self.settings;
        let of_ground = [
            ("heading", heading.is_some()),
            ("vertical-travel", *vertical_travel == Some(true)),
            ("close-heading", *close_heading == Some(true)),
        ];
        let name = match root_motion {
            Some(RootMotion::None | RootMotion::Ground) => return None,
            None if root_joint.is_some() => "root-joint",
            None | Some(RootMotion::Full) => of_ground.iter().find(|(_, is_set)| *is_set)?.0,
        };
        Some(format!("--{name} does nothing without --root-motion ground"))
    }

    /// A joint's place on the ground and its heading, from its matrix in model space.
    fn on_ground(&self, matrix: Mat4, at_rest: Mat4) -> (Vec3, f32) {
        let (up, turn) =
            (self.target.body.up, (matrix * at_rest.inverse()).to_scale_rotation_translation().1);
        let heading = 2.0 * (turn.xyz().dot(up) * turn.w.signum()).atan2(turn.w.abs());
        (matrix.w_axis.truncate().reject_from_normalized(up), heading)
    }

    fn courses(&self, animation: &Animation, joints: [usize; 2]) -> Result<[Course; 2]> {
        let Target { model, body, .. } = self.target;
        let clip = model.clip(&body.skeleton, animation, &Default::default())?;
        let ends = poses::matrices(&body.skeleton, &poses::local(&clip, &self.span)?)?;
        let rest = poses::matrices(&body.skeleton, &body.standing)?;
        Ok(joints.map(|joint| {
            let [(from, first_heading), (to, last_heading)] =
                [joint, rest.len() + joint].map(|own| self.on_ground(ends[own], rest[joint]));
            let change = (last_heading - first_heading).abs();
            Course {
                first_heading,
                turn: change.min(2.0 * PI - change),
                travel: from.distance(to) / body.size,
                rise: (ends[rest.len() + joint].w_axis - ends[joint].w_axis)
                    .truncate()
                    .dot(body.up)
                    / body.size,
            }
        }))
    }

    /// The same motion in model space, but with the root joint following the hips over the ground.
    fn with_root_under_hips(&self, animation: &Animation, root: usize) -> Result<Animation> {
        let Target { model, body, .. } = self.target;
        let (skeleton, hips) = (&body.skeleton, body.hips());
        let rest = poses::matrices(skeleton, &body.standing)?;
        let moved: Vec<_> = (root..rest.len())
            .filter(|&own| own == root || skeleton.parent(own) == Some(root))
            .collect();
        let hips_at_rest = body.places[hips].reject_from_normalized(body.up);
        let map: keys::PoseMap<'_> = &|out, source| {
            out.copy_from_slice(source);
            for pose in out.chunks_exact_mut(rest.len()) {
                let mut matrices = poses::matrices(skeleton, pose)?;
                let (place, heading) = self.on_ground(matrices[hips], rest[hips]);
                let turn = Quat::from_axis_angle(body.up, heading);
                matrices[root] =
                    Mat4::from_rotation_translation(turn, place - turn * hips_at_rest) * rest[root];
                for &joint in &moved {
                    pose[joint] = poses::local_of(skeleton, &matrices, joint);
                }
            }
            Ok(())
        };
        let clip = model.clip(skeleton, animation, &Default::default())?;
        keys::map_poses((animation, &clip), (rest.len(), map), keys::TURN_SPACING)
    }

    /// Makes the root joint end where it began, so that a loop on the spot does not creep away. The
    /// correction grows evenly over the clip.
    fn remove_drift(&self, animation: &mut Animation, root: usize) -> Result<()> {
        let (Target { model, body, .. }, [start, end]) = (self.target, self.span);
        let ends =
            poses::local(&model.clip(&body.skeleton, animation, &Default::default())?, &self.span)?;
        let [first, last] = [root, model.joints.len() + root]
            .map(|own| Vec3::from(ends[own].translation.to_array()));
        let is_path =
            |own: &&mut Channel| (own.target, own.property) == (root, Property::Translation);
        let Some(path) = animation.channels.iter_mut().find(is_path).filter(|_| first != last)
        else {
            return Ok(());
        };
        // The joint stands still before its first key and after its last.
        let (start, end) = (start.max(path.times[0]), end.min(path.times[path.times.len() - 1]));
        let (velocity, rows) = ((last - first) / (end - start) as f32, path.rows_per_key());
        for (row, value) in path.values.as_chunks_mut().0.iter_mut().enumerate() {
            let is_tangent = row % rows != rows / 2;
            let drift = if is_tangent {
                velocity
            } else {
                velocity * (path.times[row / rows] - start) as f32
            };
            *value = (Vec3::from(*value) - drift).to_array();
        }
        Ok(())
    }
}
