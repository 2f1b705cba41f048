//! What is done once for a model: marking its strides, cooking its clips, and finding its head.

use crate::Result;
use crate::body::{Body, Side, nearest_axis, poses};
use crate::import::{Animation, Model};
use glam::{Quat, Vec3};
use quatkern::clip::{Clip, ClipOptions, Heading, Marker, Playback, RootMotion};
use quatkern::locomotion::{ClipSpace, Cycles};
use quatkern::{Ends, Grid, Kernels, Transform};

/// The id of the marker at which the first foot lands.
const STRIDE: u32 = 0;
const GAIT_WORDS: [&[&str]; 3] = [&["idle", "stand", "survey"], &["walk"], &["run"]];

pub struct Character {
    pub body: Body,
    pub joints: Vec<String>,
    /// The vertices of the body's surface, with its default morph weights.
    pub positions: Vec<[f32; 3]>,
    /// Idle, walk and run, which loop.
    pub clips: Vec<Clip>,
    pub gaits: [Gait; 3],
    pub space: ClipSpace,
    pub cycles: Cycles,
    /// It turns the model to face +z.
    pub turn: Quat,
    /// Where the head is as the idle starts, after that turn.
    pub eyes: Vec3,
    /// How far ahead of that the ball is, which is clear of a large head.
    pub focus: f32,
    pub gaze: Option<Gaze>,
}

pub struct Gait {
    pub name: String,
    /// Over the ground.
    pub speed: f32,
    /// The velocity that root motion lacks, because the clip was made on the spot.
    pub glide: Vec3,
    /// The speed that chooses it.
    pub query: f32,
}

pub struct Gaze {
    /// The neck and the head.
    pub joints: Vec<usize>,
    /// In the head's frame.
    pub forward: quatkern::Vec3,
    pub up: quatkern::Vec3,
}

impl Character {
    pub fn cook(model: &Model) -> Result<Self> {
        let body = Body::of(model)?;
        if body.surface.triangles.is_empty() {
            return Err("the file has no triangles".into());
        }
        let (mut clips, mut gaits, mut course) = (Vec::new(), Vec::<Gait>::new(), Vec3::ZERO);
        for gait in 0..GAIT_WORDS.len() {
            let animation = find_gait(model, gait).ok_or("the file has no animations")?;
            let in_clip = |error: &dyn std::error::Error| format!("{}: {error}", animation.name);
            let options = loop_options(&body, animation);
            let mut clip =
                model.clip(&body.skeleton, animation, &options).map_err(|e| in_clip(&e))?;
            let (mut speed, mut glide, mut query) = (0.0, Vec3::ZERO, 0.0);
            if let Some(slower) = gaits.last() {
                let steps = body.steps(&clip, &body.feet(), true)?;
                let strides = steps.footfalls.iter().filter(|footfall| footfall.foot == 0);
                clip.set_markers(&Vec::from_iter(
                    strides.map(|own| Marker::new(own.time, STRIDE)),
                ))?;
                let travel = root_velocity(&clip)?;
                // A clip that was made on the spot may still drift a little in each lap.
                if travel.length() < 0.5 * steps.ground_velocity.length() {
                    let way = nearest_axis(steps.ground_velocity).unwrap_or(Vec3::Z);
                    glide = -steps.ground_velocity.project_onto(way) - travel;
                }
                (course, speed) = (course + travel + glide, (travel + glide).length());
                query = speed.max(slower.query + 0.01 * body.size);
            }
            let (tolerance, skin_distance) = (body.size / 18_000.0, body.size / 60.0);
            let cooked = clip.cook(&body.skeleton, tolerance, skin_distance, &Default::default());
            clips.push(cooked.map_err(|error| in_clip(&error))?.0);
            gaits.push(Gait { name: animation.name.clone(), speed, glide, query });
        }

        // If the names of its bones do not show which way it faces, the way that it goes does.
        let course = nearest_axis(course).filter(|_| course.length() > 0.1 * body.size);
        let forward = body.forward().or(course).unwrap_or(Vec3::Z);
        let turn = Quat::from_rotation_y(-forward.x.atan2(forward.z));
        let head = body.find(Side::Middle, "head");
        let idle = poses::matrices(&body.skeleton, &poses::local(&clips[0], &[0.0])?)?;
        let queries: Vec<f32> = gaits.iter().map(|gait| gait.query).collect();
        let weights: Vec<f32> = model.curves.iter().map(|curve| curve.rest).collect();
        Ok(Self {
            joints: model.joints.iter().map(|joint| joint.name.clone()).collect(),
            positions: body.surface.morphed(&weights),
            space: ClipSpace::new(Grid::new(&queries, 1)?, None)?,
            cycles: Cycles::new(&clips, &[STRIDE])?,
            gaits: gaits.try_into().map_err(|_| "there are three gaits")?,
            turn,
            eyes: turn * idle[head.unwrap_or(body.hips())].w_axis.truncate(),
            focus: (0.28 * body.size).max(head.map_or(0.0, |head| 1.3 * head_radius(&body, head))),
            gaze: head.map(|head| gaze(&body, head, forward)).transpose()?,
            body,
            clips,
        })
    }
}

/// The animation that is named as this gait, or else the one with its number, or else the last.
fn find_gait(model: &Model, gait: usize) -> Option<&Animation> {
    let all = &model.animations;
    let named = |word: &&str| {
        let matches = all.iter().filter(|own| own.name.to_lowercase().contains(word));
        // The shortest name is the plainest clip: `Walking`, and not `WalkAndJump`.
        matches.min_by_key(|own| own.name.len())
    };
    GAIT_WORDS[gait].iter().find_map(named).or(all.get(gait)).or(all.last())
}

fn loop_options(body: &Body, animation: &Animation) -> ClipOptions<'static> {
    let mut options = ClipOptions::from(Ends::Loop);
    (options.close_loop, options.heading) = (true, Heading::None);
    options.root_motion = RootMotion::Ground(body.up.to_array().into());
    options.root_joint = body.root_joint(animation);
    options
}

fn root_velocity(clip: &Clip) -> Result<Vec3> {
    let (mut lap, start, end) = ([Transform::IDENTITY], clip.start(), clip.duration());
    Kernels::fastest().root_motion(&mut lap, Playback::new(&[clip], 0, start), [end])?;
    Ok(Vec3::from(lap[0].translation.to_array()) / ((end - start) as f32).max(f32::MIN_POSITIVE))
}

/// How far from the head's joint the vertices that it carries are.
fn head_radius(body: &Body, head: usize) -> f32 {
    let carried = (head..body.places.len()).filter(|&own| body.ancestry(own).any(|j| j == head));
    let reach = |own: usize| body.places[own].distance(body.places[head]) + body.reach[own];
    carried.filter(|&own| body.reach[own] > 0.0).map(reach).fold(0.0, f32::max)
}

/// The head, and up to two bones above it that carry no other. At rest it looks along `forward`.
fn gaze(body: &Body, head: usize, forward: Vec3) -> Result<Gaze> {
    let skeleton = &body.skeleton;
    let children = |joint| body.bones().filter(|&own| skeleton.parent(own) == Some(joint)).count();
    let above = |&joint: &usize| skeleton.parent(joint).filter(|&parent| children(parent) == 1);
    let mut joints: Vec<_> = std::iter::successors(Some(head), above).take(3).collect();
    joints.reverse();
    let into_head = poses::matrices(skeleton, &body.standing)?[head].inverse();
    let in_head = |axis| into_head.transform_vector3(axis).normalize().to_array().into();
    Ok(Gaze { joints, forward: in_head(forward), up: in_head(body.up) })
}
