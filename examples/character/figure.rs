//! A generated character: a skeleton, a mesh around it, and three gaits. Lengths are in metres.

use crate::import::{Animation, Format, Joint, Mesh, Model, Skin};
use crate::mesh::{self, Paint, Ring};
use glam::{Mat4, Quat, Vec2, Vec3};
use quatkern::Transform;
use std::f32::consts::{PI, TAU};

const HIPS: usize = 0;
const CHEST: usize = 1;
const NECK: usize = 2;
const HEAD: usize = 3;
/// Each side has a thigh, a shin, a foot, an arm and a forearm.
const SIDES: [(&str, usize, f32); 2] = [("Left", 4, 1.0), ("Right", 9, -1.0)];
const LEG_BONE: f32 = 0.42;
const ANKLE: f32 = 0.07;
const FRAMES: u16 = 60;

struct Gait {
    name: &'static str,
    seconds: f32,
    speed: f32,
    /// The share of a stride for which a foot is down.
    stance: f32,
    /// How high it is lifted.
    lift: f32,
    hips: f32,
    /// How far above that they are as they pass over a foot.
    bob: f32,
    lean: f32,
    arm_swing: f32,
    elbow: f32,
}

#[rustfmt::skip]
const GAITS: [Gait; 3] = [
    Gait { name: "idle", seconds: 3.0, speed: 0.0, stance: 0.5, lift: 0.0, hips: 0.885, bob: 0.006, lean: 0.0, arm_swing: 0.04, elbow: 0.15 },
    Gait { name: "walk", seconds: 1.0, speed: 1.1, stance: 0.58, lift: 0.1, hips: 0.865, bob: 0.025, lean: 0.05, arm_swing: 0.45, elbow: 0.35 },
    Gait { name: "run", seconds: 0.68, speed: 3.0, stance: 0.33, lift: 0.33, hips: 0.85, bob: -0.03, lean: 0.22, arm_swing: 0.85, elbow: 1.5 },
];

pub fn generate() -> Model {
    let mut joints = vec![
        ("Hips".to_owned(), None, Vec3::Y * (2.0 * LEG_BONE + ANKLE)),
        ("Chest".to_owned(), Some(HIPS), Vec3::Y * 1.15),
        ("Neck".to_owned(), Some(CHEST), Vec3::Y * 1.43),
        ("Head".to_owned(), Some(NECK), Vec3::Y * 1.54),
    ];
    for (side, thigh, sign) in SIDES {
        let limbs = [
            ("Thigh", HIPS, 0.095, 2.0 * LEG_BONE + ANKLE),
            ("Shin", thigh, 0.095, LEG_BONE + ANKLE),
            ("Foot", thigh + 1, 0.095, ANKLE),
            ("Arm", CHEST, 0.23, 1.36),
            ("Forearm", thigh + 3, 0.23, 1.08),
        ];
        joints.extend(limbs.map(|(name, parent, x, y)| {
            (format!("{side}{name}"), Some(parent), Vec3::new(sign * x, y, 0.0))
        }));
    }
    let (names, parents, places): (Vec<_>, Vec<_>, Vec<_>) = joints.into_iter().collect();
    let offset =
        |joint: usize| places[joint] - parents[joint].map_or(Vec3::ZERO, |above| places[above]);
    let joint = |(index, name)| Joint {
        name,
        parent: parents[index],
        rest: Transform::new(quatkern::Quat::IDENTITY, offset(index).to_array().into()),
        humanoid_bone: None,
        end_site: None,
        index_in_file: index,
    };
    let joints: Vec<_> = names.into_iter().enumerate().map(joint).collect();
    let inverse_bind = |&place: &Vec3| Mat4::from_translation(-place).to_cols_array_2d();
    let skin = Skin {
        name: String::new(),
        joints: (0..joints.len()).collect(),
        inverse_binds: places.iter().map(inverse_bind).collect(),
    };
    let animations = GAITS.iter().map(|gait| gait.animation(&joints)).collect();
    Model {
        joints,
        skins: vec![skin],
        animations,
        meshes: meshes(&places),
        ..Model::empty(Format::Gltf)
    }
}

impl Gait {
    fn animation(&self, joints: &[Joint]) -> Animation {
        let (mut times, mut poses) = (Vec::new(), Vec::new());
        for phase in (0..=FRAMES).map(|frame| f32::from(frame) / f32::from(FRAMES)) {
            let height = self.hips + self.bob * (2.0 * TAU * (phase - self.stance / 2.0)).cos();
            let twist = Quat::from_rotation_y(0.25 * self.arm_swing * (TAU * phase).cos());
            let mut pose = vec![Quat::IDENTITY, twist * Quat::from_rotation_x(self.lean)];
            pose.extend([Quat::from_rotation_x(-self.lean / 2.0); 2]);
            for (own, sign) in [(phase, 1.0), (phase + 0.5, -1.0)] {
                pose.extend(self.leg(own.fract(), height).map(Quat::from_rotation_x));
                let swing = self.arm_swing * (TAU * own).cos();
                pose.push(Quat::from_rotation_x(swing) * Quat::from_rotation_z(0.08 * sign));
                pose.push(Quat::from_rotation_x(0.3 * swing - self.elbow));
            }
            let first = poses.len();
            let turned = |(turn, joint): (&Quat, &Joint)| Transform {
                rotation: turn.to_array().into(),
                ..joint.rest
            };
            poses.extend(pose.iter().zip(joints).map(turned));
            poses[first + HIPS].translation =
                [0.0, height, self.speed * self.seconds * phase].into();
            times.push(f64::from(phase) * f64::from(self.seconds));
        }
        Animation { name: self.name.to_owned(), ..Animation::from_poses(times.into(), &poses) }
    }

    /// The angles of the thigh, the shin and the foot. The foot lands at phase 0.
    fn leg(&self, phase: f32, hips: f32) -> [f32; 3] {
        let swung = ((phase - self.stance) / (1.0 - self.stance)).max(0.0);
        let (caught_up, raised) = (swung * swung * (3.0 - 2.0 * swung), (PI * swung).sin().powi(2));
        let ahead = self.speed * self.seconds * (self.stance / 2.0 - phase + caught_up);
        let ankle = Vec2::new(hips - ANKLE - self.lift * raised, -ahead);
        // The knee eases towards straight, so that it does not snap there.
        let bend = ((2.0 * LEG_BONE / ankle.length()).powi(30) + 1.0).powf(-1.0 / 30.0).acos();
        [ankle.to_angle() - bend, 2.0 * bend, 2.5 * self.lift * raised - ankle.to_angle() - bend]
    }
}

fn meshes(places: &[Vec3]) -> Vec<Mesh> {
    let mut meshes = Vec::new();
    // Each ring is a height, a radius, and the share of the second joint.
    let mut tube = |joints: [usize; 2], depth: f32, paint, rings: &[(f32, f32, f32)]| {
        let ring = |&(y, radius, share): &(f32, f32, f32)| Ring {
            centre: places[joints[0]].with_y(y),
            radii: [radius, radius * depth],
            joints,
            share,
        };
        meshes.push(mesh::tube(&rings.iter().map(ring).collect::<Vec<_>>(), paint));
    };
    let trunk = [
        (1.45, 0.03, 0.0),
        (1.42, 0.14, 0.0),
        (1.35, 0.2, 0.0),
        (1.24, 0.19, 0.1),
        (1.12, 0.16, 0.5),
        (1.02, 0.165, 0.9),
        (0.94, 0.18, 1.0),
    ];
    tube([CHEST, HIPS], 0.68, Paint::Orange, &trunk);
    tube(
        [HEAD, CHEST],
        1.0,
        Paint::Cream,
        &[(1.58, 0.05, 0.0), (1.49, 0.048, 0.5), (1.41, 0.055, 1.0)],
    );
    for (_, thigh, _) in SIDES {
        let leg = [
            (0.92, 0.085, 0.0),
            (0.78, 0.088, 0.0),
            (0.58, 0.07, 0.05),
            (0.49, 0.066, 0.5),
            (0.4, 0.064, 0.95),
            (0.28, 0.06, 1.0),
            (0.07, 0.043, 1.0),
        ];
        tube([thigh, thigh + 1], 1.0, Paint::Blue, &leg);
        let arm = [
            (1.42, 0.005, 0.0),
            (1.4, 0.045, 0.0),
            (1.35, 0.06, 0.0),
            (1.16, 0.05, 0.05),
            (1.08, 0.048, 0.5),
            (1.0, 0.045, 0.95),
            (0.86, 0.036, 1.0),
        ];
        tube([thigh + 3, thigh + 4], 1.0, Paint::Orange, &arm);
    }
    let mut ball = |joint: usize, offset: [f32; 3], radii: [f32; 3], paint| {
        meshes.push(mesh::ball(places[joint] + Vec3::from(offset), radii.into(), joint, paint));
    };
    ball(HIPS, [0.0, 0.02, 0.0], [0.178, 0.12, 0.12], Paint::Blue);
    ball(HEAD, [0.0, 0.11, 0.01], [0.125, 0.14, 0.13], Paint::Cream);
    ball(HEAD, [0.0, 0.1, 0.14], [0.024, 0.024, 0.045], Paint::Cream);
    ball(HEAD, [0.0, 0.185, 0.0], [0.128, 0.085, 0.135], Paint::Blue);
    ball(HEAD, [0.0, 0.19, 0.13], [0.095, 0.014, 0.11], Paint::Blue);
    for (_, thigh, sign) in SIDES {
        ball(HEAD, [sign * 0.052, 0.135, 0.116], [0.02, 0.022, 0.018], Paint::Dark);
        ball(thigh + 2, [0.0, -0.022, 0.055], [0.055, 0.048, 0.135], Paint::Dark);
        ball(thigh + 4, [0.0, -0.26, 0.0], [0.042, 0.06, 0.048], Paint::Cream);
    }
    meshes
}
