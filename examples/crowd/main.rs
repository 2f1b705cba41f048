//! A crowd that blends two clips and plants its feet on rolling ground, as an animated picture.

#[path = "../support/mod.rs"]
mod motion_data;
mod picture;
mod rig;

use motion_data::motion::Motion;
use motion_data::{bvh, generated, rotation};
use picture::{Picture, ground};
use quatkern::clip::{Clip, ClipOptions, Playback, RootMotion};
use quatkern::crowd::{AnimateOptions, Layer, Outputs, scratch_size};
use quatkern::ik::{Legs, Limb};
use quatkern::skeleton::{PosesMut, Skeleton, Transform, TransformsMut};
use quatkern::{Ends, Kernels, Quat, Vec3, field, field_mut};
use std::error::Error;
use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{self, Write};
use std::process::ExitCode;

const USAGE: &str = "usage: crowd [A.bvh B.bvh]
Blends two clips of one skeleton, with +Y up, and writes crowd.svg, which plays in a browser.
Without files it uses a generated walk and run.";
const OUTPUT: &str = "crowd.svg";
const PER_LANE: usize = 6;
const CHARACTERS: usize = picture::LANES * PER_LANE;
const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

fn main() -> ExitCode {
    motion_data::exit::exit_code("crowd", run())
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    let motions = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => [generated::walk(), generated::run()],
        [flag] if flag == "-h" || flag == "--help" => return Ok(writeln!(out, "{USAGE}")?),
        [a, b] => [life_size(bvh::read(a)?), life_size(bvh::read(b)?)],
        _ => return Err(USAGE.into()),
    };
    let [a, b] = motions.each_ref().map(|motion| motion.joints.iter().map(|joint| joint.parent));
    if !a.eq(b) {
        return Err("the clips have different skeletons".into());
    }

    let mut crowd = Crowd::new(&motions)?;
    let mut picture = Picture::new(&motions[0].joints, &crowd.mix);
    // A first pose places the feet, under which each frame then probes the ground.
    crowd.pose()?;
    let mut planted = 0;
    for _ in 0..picture::FRAMES {
        crowd.advance(1.0 / picture::FRAMES_PER_SECOND)?;
        planted += crowd.pose()?;
        picture.add_frame(&crowd.model);
    }
    std::fs::write(OUTPUT, picture.svg()).map_err(|error| format!("{OUTPUT}: {error}"))?;
    writeln!(
        out,
        "wrote {OUTPUT}: {CHARACTERS} characters of {} joints",
        motions[0].joint_count()
    )?;
    match picture::FRAMES * CHARACTERS * crowd.legs.len() {
        0 => writeln!(out, "no foot IK: no joints are named like LeftUpLeg, LeftLeg and LeftFoot")?,
        feet => writeln!(out, "foot IK reached {planted} of {feet} targets")?,
    }
    Ok(())
}

/// Scales a recording to metres, and drops its first frame, which is often a T-pose.
fn life_size(mut motion: Motion) -> Motion {
    if motion.frame_count() > 1 {
        motion.rotations.drain(..motion.joints.len());
        motion.translations.drain(..motion.joints.len());
    }
    let pose = motion.model_pose(0);
    let reach = pose.iter().map(|joint| rotation::length(rotation::sub(joint.1, pose[0].1)));
    let scale = 0.95 / reach.fold(1e-6, f64::max);
    let ends = motion
        .joints
        .iter_mut()
        .flat_map(|joint| joint.end_site.iter_mut().chain([&mut joint.offset]));
    ends.chain(&mut motion.translations).flatten().for_each(|length| *length *= scale);
    motion
}

struct Crowd {
    kernels: Kernels,
    skeleton: Skeleton,
    clips: [Clip; 2],
    legs: Vec<[usize; 3]>,
    /// The weight of the second clip.
    mix: Vec<f32>,
    /// In laps, so that the clips stay in step with each other.
    phases: Vec<f64>,
    roots: Vec<Transform>,
    model: Vec<Transform>,
    scratch: Vec<u8>,
}

impl Crowd {
    fn new(motions: &[Motion; 2]) -> quatkern::Result<Self> {
        let (motion, joints) = (&motions[0], motions[0].joint_count());
        let mut options = ClipOptions::from(Ends::Loop);
        options.root_motion = RootMotion::Ground(UP);
        let leg = |side: &str| {
            let joint = |part: &str| motion.joint_named(&format!("{side}{part}"));
            Some([joint("UpLeg")?, joint("Leg")?, joint("Foot")?])
        };
        let facing_right = Quat::new(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2);
        let place = |i: usize| {
            let along = (i % PER_LANE) as f32 + 0.37 * (i / PER_LANE) as f32;
            Vec3::new(along * picture::WIDTH / PER_LANE as f32, 0.0, picture::lane(i / PER_LANE))
        };
        Ok(Self {
            kernels: Kernels::fastest(),
            skeleton: rig::skeleton(motion)?,
            clips: [rig::clip(motion, &options)?, rig::clip(&motions[1], &options)?],
            legs: ["Left", "Right"].into_iter().filter_map(leg).collect(),
            mix: (0..CHARACTERS)
                .map(|i| (i / PER_LANE) as f32 / (picture::LANES - 1) as f32)
                .collect(),
            phases: (0..CHARACTERS).map(|i| i as f64 * 0.618).collect(),
            roots: (0..CHARACTERS).map(|i| Transform::new(facing_right, place(i))).collect(),
            model: vec![Transform::IDENTITY; CHARACTERS * joints],
            scratch: vec![0; scratch_size(joints, 2)],
        })
    }

    fn times(&self) -> [[f64; CHARACTERS]; 2] {
        self.clips.each_ref().map(|clip| std::array::from_fn(|i| self.phases[i] * clip.duration()))
    }

    /// Moves each character by its blend of the clips' root motion.
    fn advance(&mut self, seconds: f64) -> quatkern::Result<()> {
        let before = self.times();
        let [a, b] = self.clips.each_ref().map(Clip::duration);
        for (phase, &mix) in self.phases.iter_mut().zip(&self.mix) {
            *phase += seconds / (a + (b - a) * f64::from(mix)).max(seconds);
        }
        let mut steps = [[Transform::IDENTITY; CHARACTERS]; 3];
        for (clip, after) in self.times().into_iter().enumerate() {
            self.kernels.root_motion(
                &mut steps[clip],
                Playback::new(&self.clips, clip, &before[clip]),
                after,
            )?;
        }
        let [a, b, step] = &mut steps;
        let turns = [&*a, &*b].map(|steps| field!(steps, Transform, rotation));
        self.kernels.nlerp(
            field_mut!(&mut *step, Transform, rotation),
            turns[0],
            turns[1],
            &self.mix,
        )?;
        for (i, step) in step.iter_mut().enumerate() {
            let [a, b] = [a[i], b[i]].map(|step| step.translation.to_array());
            step.translation = [0, 1, 2].map(|c| a[c] + (b[c] - a[c]) * self.mix[i]).into();
        }
        let roots = TransformsMut::from(&mut self.roots);
        self.kernels.compose_transforms(roots, roots, &*step)?;
        self.kernels.normalize(roots.rotations, roots.rotations)?;
        for (i, root) in self.roots.iter_mut().enumerate() {
            let (x, z) =
                (root.translation.x.rem_euclid(picture::WIDTH), picture::lane(i / PER_LANE));
            root.translation = Vec3::new(x, ground(x, z), z);
        }
        Ok(())
    }

    /// How the ground under an ankle differs from the flat floor that the clips were made on: an
    /// offset and a tilt for each character. As a game's ray casts would, it looks under where the
    /// ankle was in the last frame, since a planted foot is still there.
    fn probe_ground(&self, ankle: usize) -> (Vec<Vec3>, Vec<Quat>) {
        let poses = self.model.chunks(self.skeleton.joint_count());
        let probe = |(pose, root): (&[Transform], &Transform)| {
            let Vec3 { x, z, .. } = pose[ankle].translation;
            let half = ((ground(x + 0.05, z) - ground(x - 0.05, z)) / 0.1).atan() / 2.0;
            let offset = Vec3::new(0.0, ground(x, z) - root.translation.y, 0.0);
            (offset, Quat::new(0.0, 0.0, half.sin(), half.cos()))
        };
        poses.zip(&self.roots).map(probe).unzip()
    }

    /// Fills `model`, and gives the number of feet that reached their targets.
    fn pose(&mut self) -> quatkern::Result<usize> {
        let times = self.times();
        let weights: [[f32; CHARACTERS]; 2] =
            [std::array::from_fn(|i| 1.0 - self.mix[i]), std::array::from_fn(|i| self.mix[i])];
        let layers = [0, 1].map(|i| {
            Layer::new(Playback::new(&self.clips, i, &times[i])).with_weights(&weights[i])
        });

        let grounds: Vec<_> = self.legs.iter().map(|leg| self.probe_ground(leg[2])).collect();
        let (mut reached, mut limbs) = (vec![[0.0f32; CHARACTERS]; self.legs.len()], Vec::new());
        for ((&leg, (offsets, tilts)), reached) in self.legs.iter().zip(&grounds).zip(&mut reached)
        {
            let mut limb = Limb::on_ground(leg, offsets, tilts);
            limb.goals.reached = Some(reached.into());
            limbs.push(limb);
        }
        // The first joint of a BVH file is its hips.
        let options =
            AnimateOptions::default().with_roots(&self.roots).with_legs(Legs::new(0, UP, &limbs));
        let mut out = Outputs::default();
        out.model = Some(PosesMut::new(&mut self.model, self.skeleton.joint_count())?);
        self.kernels.animate(&out, &self.skeleton, &layers, &options, &mut self.scratch)?;
        Ok(reached.as_flattened().iter().filter(|&&reached| reached == 1.0).count())
    }
}
