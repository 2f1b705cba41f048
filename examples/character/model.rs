//! What is done once for a model: marking its strides, cooking its clips, and finding its head.

use crate::Result;
use crate::mesh::Mesh;
use glam::Vec3;
use quatkern::clip::{Clip, CookOptions, Marker, Playback};
use quatkern::crowd::{Layer, Outputs, scratch_size};
use quatkern::locomotion::{ClipSpace, Cycles};
use quatkern::skeleton::{PosesMut, Skeleton, Transform};
use quatkern::{Grid, Kernels};

/// The id of the marker at which one foot passes under the body.
const STRIDE: u32 = 0;
/// A clip is searched for those at this many times.
const SAMPLES: usize = 240;

/// A model as it is read or generated.
pub struct Source {
    pub skeleton: Skeleton,
    pub joints: Vec<String>,
    /// Idle, walk and run, which loop, each with its name.
    pub clips: [(String, Clip); 3],
    pub mesh: Mesh,
}

pub struct Model {
    pub skeleton: Skeleton,
    pub joints: Vec<String>,
    pub clips: Vec<Clip>,
    pub gaits: [Gait; 3],
    pub space: ClipSpace,
    pub cycles: Cycles,
    pub mesh: Mesh,
    /// The diagonal of a box around the joints as it stands, and the middle of that.
    pub size: f32,
    pub middle: Vec3,
    /// Where the head is then.
    pub eyes: Vec3,
    pub gaze: Option<Gaze>,
}

pub struct Gait {
    pub name: String,
    /// Over the ground.
    pub speed: f32,
    /// The part of that which root motion lacks, because the clip was made on the spot.
    pub glide: f32,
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

fn place(transform: &Transform) -> Vec3 {
    transform.translation.to_array().into()
}

impl Model {
    pub fn cook(Source { skeleton, joints, clips: sources, mesh }: Source) -> Result<Self> {
        let standing = model_poses(&skeleton, &sources[0].1, &[0.0])?;
        let bones = || mesh.palette.iter().map(|&joint| place(&standing[joint]));
        let (low, high) = (bones().fold(Vec3::MAX, Vec3::min), bones().fold(Vec3::MIN, Vec3::max));
        let size = Some(low.distance(high)).filter(|size| size.is_normal());
        let size = size.ok_or("its joints are all in one place")?;
        let is_tip = |joint| (0..joints.len()).all(|other| skeleton.parent(other) != Some(joint));
        let tips =
            (0..joints.len()).filter(|&joint| is_tip(joint) && mesh.palette.contains(&joint));
        let foot = tips.min_by(|&a, &b| place(&standing[a]).y.total_cmp(&place(&standing[b]).y));

        // Cubic keys that are far apart need many frames.
        let mut fine = CookOptions::default();
        fine.max_rate = 4000.0;
        let (mut clips, mut gaits) = (Vec::new(), Vec::<Gait>::new());
        for (name, mut clip) in sources {
            let (mut speed, mut glide, mut query) = (0.0, 0.0, 0.0);
            if let Some(slower) = gaits.last() {
                let (markers, foot_speed) = strides(&skeleton, &clip, foot.unwrap_or(0))?;
                clip.set_markers(&markers)?;
                let travel = root_speed(&clip)?;
                glide = if travel < 0.1 * foot_speed { foot_speed } else { 0.0 };
                speed = travel + glide;
                query = speed.max(slower.query + 0.01 * size);
            }
            let cooked = clip.cook(&skeleton, size / 18_000.0, size / 60.0, &fine);
            clips.push(cooked.map_err(|error| format!("{name}: {error}"))?.0);
            gaits.push(Gait { name, speed, glide, query });
        }
        let queries: Vec<f32> = gaits.iter().map(|gait| gait.query).collect();
        let heads = mesh.palette.iter().filter(|&&own| joints[own].to_lowercase().contains("head"));
        let head = heads.min().copied();
        Ok(Self {
            space: ClipSpace::new(Grid::new(&queries, 1)?, None)?,
            cycles: Cycles::new(&clips, &[STRIDE])?,
            gaits: gaits.try_into().map_err(|_| "there are three gaits")?,
            size,
            middle: low.midpoint(high),
            eyes: head.map_or(high, |head| place(&standing[head])),
            gaze: head.map(|head| gaze(&skeleton, head)).transpose()?,
            skeleton,
            joints,
            clips,
            mesh,
        })
    }
}

fn model_poses(skeleton: &Skeleton, clip: &Clip, times: &[f64]) -> Result<Vec<Transform>> {
    let (joints, clips, mut out) = (skeleton.joint_count(), [clip], Outputs::default());
    let mut poses = vec![Transform::IDENTITY; times.len() * joints];
    out.model = Some(PosesMut::new(&mut poses, joints)?);
    let (layers, scratch) =
        ([Layer::new(Playback::new(&clips, 0, times))], &mut vec![0; scratch_size(joints, 1)]);
    Kernels::fastest().animate(&out, skeleton, &layers, &Default::default(), scratch)?;
    Ok(poses)
}

/// A marker wherever a foot passes the middle of its reach going backwards, and its speed there.
fn strides(skeleton: &Skeleton, clip: &Clip, foot: usize) -> Result<(Vec<Marker>, f32)> {
    let step = clip.duration() / SAMPLES as f64;
    let times: Vec<_> = (0..SAMPLES).map(|sample| sample as f64 * step).collect();
    let poses = model_poses(skeleton, clip, &times)?;
    let forward = |sample: usize| place(&poses[sample % SAMPLES * skeleton.joint_count() + foot]).z;
    let front = (0..SAMPLES).max_by(|&a, &b| forward(a).total_cmp(&forward(b))).unwrap_or(0);
    let reach = forward(front) - (0..SAMPLES).map(forward).fold(f32::MAX, f32::min);
    let (mut markers, mut speeds, mut has_swung) = (Vec::new(), 0.0, false);
    for sample in front..front + SAMPLES {
        let behind = (forward(front) - forward(sample)) / reach;
        has_swung |= behind < 0.25;
        if has_swung && behind > 0.5 && step > 0.0 {
            markers.push(Marker::new(times[sample % SAMPLES], STRIDE));
            speeds += (forward(sample + SAMPLES - 5) - forward(sample + 5)) / (10.0 * step as f32);
            has_swung = false;
        }
    }
    let speed = speeds / markers.len().max(1) as f32;
    Ok((markers, speed.max(0.0)))
}

fn root_speed(clip: &Clip) -> Result<f32> {
    let mut lap = [Transform::IDENTITY];
    Kernels::fastest().root_motion(&mut lap, Playback::new(&[clip], 0, &0.0), [clip.duration()])?;
    Ok(place(&lap[0]).length() / (clip.duration() as f32).max(f32::MIN_POSITIVE))
}

/// The head, and up to two joints above it that carry nothing else. At rest it looks along z.
fn gaze(skeleton: &Skeleton, head: usize) -> Result<Gaze> {
    let count = skeleton.joint_count();
    let children =
        |joint| (0..count).filter(|&other| skeleton.parent(other) == Some(joint)).count();
    let above = |&joint: &usize| skeleton.parent(joint).filter(|&parent| children(parent) == 1);
    let mut joints: Vec<_> = std::iter::successors(Some(head), above).take(3).collect();
    joints.reverse();
    let rest =
        model_poses(skeleton, &Clip::from_tracks(skeleton, &[], &Default::default())?, &[0.0])?;
    let into_head = glam::Quat::from_array(rest[head].rotation.to_array()).inverse();
    let signs = Vec3::from(rest[head].scale.to_array()).signum();
    let [forward, up] = [Vec3::Z, Vec3::Y].map(|axis| (into_head * axis * signs).to_array().into());
    Ok(Gaze { joints, forward, up })
}
