//! A skeleton, eight clips, and what each character plays.

use crate::motion_data::{bvh, recorded_clips};
use crate::support::random::Random;
use glam::{DQuat, DVec3};
use quatkern::skeleton::{Skeleton, Transform};

const CLIPS: usize = 8;
const FRAMES: usize = 121;

pub struct Frames {
    pub rate: f64,
    /// Frame by frame.
    pub transforms: Vec<Transform>,
}

pub struct Scene {
    pub parents: Vec<Option<usize>>,
    /// The joint that travels.
    pub root: usize,
    pub clips: Vec<Frames>,
}

pub struct Playing {
    pub clip: usize,
    pub time: f32,
    pub weight: f32,
}

pub struct Character {
    pub first: Playing,
    pub second: Playing,
}

/// A spine of three, a neck, legs and arms, whose hands have fingers of the given lengths.
fn humanoid(neck: usize, fingers: &[usize]) -> Vec<Option<usize>> {
    let mut parents = vec![None];
    let mut chain = |from: usize, len: usize| {
        (0..len).fold(from, |parent, _| {
            parents.push(Some(parent));
            parents.len() - 1
        })
    };
    let chest = chain(0, 3);
    chain(chest, neck);
    for _side in 0..2 {
        chain(0, 5);
        let hand = chain(chest, 4);
        for &finger in fingers {
            chain(hand, finger);
        }
    }
    parents
}

fn transform(rotation: DQuat, translation: DVec3, scale: DVec3) -> Transform {
    let [translation, scale] = [translation, scale].map(|v| v.as_vec3().to_array().into());
    Transform { rotation: rotation.as_quat().to_array().into(), translation, scale }
}

impl Scene {
    /// 64 joints.
    pub fn generated(all_channels: bool) -> Self {
        Self::swaying(humanoid(2, &[4; 5]), all_channels)
    }

    /// 31 joints, as in the CMU skeleton. They do not fill their last block.
    pub fn generated_31() -> Self {
        Self::swaying(humanoid(3, &[2, 1]), false)
    }

    /// 65 joints, as from Mixamo: a body in centimetres, under an armature that scales it to metres.
    /// All its clips have the same bones.
    pub fn under_an_armature() -> Self {
        let Self { parents, clips, .. } = Self::generated(false);
        let armature = transform(DQuat::IDENTITY, DVec3::ZERO, DVec3::splat(0.01));
        let bones = &clips[0].transforms[..parents.len()];
        let pose = |body: &[Transform]| {
            let joints = body.iter().enumerate().map(|(joint, key)| {
                let metres = if joint == 0 { key } else { &bones[joint] }.translation.to_array();
                Transform { translation: metres.map(|x| 100.0 * x).into(), ..*key }
            });
            std::iter::once(armature).chain(joints).collect::<Vec<_>>()
        };
        let clip = |frames: &Frames| Frames {
            rate: frames.rate,
            transforms: frames.transforms.chunks(parents.len()).flat_map(pose).collect(),
        };
        let below = parents.iter().map(|parent| Some(parent.map_or(0, |parent| parent + 1)));
        let parents = std::iter::once(None).chain(below).collect();
        Self { parents, root: 1, clips: clips.iter().map(clip).collect() }
    }

    /// Four seconds at 30 Hz. Every joint turns and the root moves, as in motion capture; with
    /// `all_channels`, every translation and scale changes too.
    fn swaying(parents: Vec<Option<usize>>, all_channels: bool) -> Self {
        let mut random = Random(1);
        let mut clip = |_| {
            let joints: Vec<_> = parents
                .iter()
                .map(|_| (random.rotation(), random.direction(), random.uniform(0.0, 6.0)))
                .collect();
            let pose = |frame: usize| {
                joints.iter().enumerate().map(move |(joint, &(centre, axis, phase))| {
                    let wave = (phase + std::f64::consts::TAU * frame as f64 / 30.0).sin();
                    let [travel, growth] = [all_channels || joint == 0, all_channels]
                        .map(|on| if on { 1.0 + 0.1 * wave } else { 1.0 });
                    transform(
                        centre * DQuat::from_axis_angle(axis, 0.8 * wave),
                        axis * 0.2 * travel,
                        DVec3::splat(growth),
                    )
                })
            };
            Frames { rate: 30.0, transforms: (0..FRAMES).flat_map(pose).collect() }
        };
        Self { clips: (0..CLIPS).map(&mut clip).collect(), parents, root: 0 }
    }

    /// Up to eight whole recorded clips of one hierarchy, at their own rates.
    pub fn recorded(joints: usize) -> Self {
        let motions = recorded_clips().into_iter().map(|path| bvh::read(path).expect("a BVH file"));
        let motions: Vec<_> =
            motions.filter(|motion| motion.joint_count() == joints).take(CLIPS).collect();
        let clips = motions.iter().map(|motion| {
            let keys = motion.rotations.iter().zip(&motion.translations);
            let transforms =
                keys.map(|(&q, &t)| transform(DQuat::from_array(q), t.into(), DVec3::ONE));
            Frames { rate: 1.0 / motion.frame_time, transforms: transforms.collect() }
        });
        Self {
            clips: clips.collect(),
            root: 0,
            parents: motions[0].joints.iter().map(|joint| joint.parent).collect(),
        }
    }

    pub fn skeleton(&self) -> Skeleton {
        Skeleton::new(&self.parents, &Transform::IDENTITY).expect("a valid skeleton")
    }

    pub fn characters(&self, count: usize) -> Vec<Character> {
        let mut random = Random(2);
        let mut character = |_| {
            let (first, weight) =
                (random.below(self.clips.len()), random.uniform(0.05, 0.95) as f32);
            let second = (first + 1 + random.below(self.clips.len() - 1)) % self.clips.len();
            let mut playing =
                |clip, weight| Playing { clip, time: random.uniform(0.0, 20.0) as f32, weight };
            Character { first: playing(first, 1.0 - weight), second: playing(second, weight) }
        };
        (0..count).map(&mut character).collect()
    }
}

/// On to the next frame at 60 Hz, so that the keys in use keep changing.
pub fn advance(characters: &mut [Character]) {
    for time in characters.iter_mut().flat_map(|c| [&mut c.first.time, &mut c.second.time]) {
        *time = if *time < 20.0 { *time + 1.0 / 60.0 } else { 0.0 };
    }
}
