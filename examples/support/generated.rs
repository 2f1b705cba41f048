//! Clips of one humanoid, computed rather than recorded, so that the examples need no files.
//!
//! Metres, 30 frames a second, +Y up, +Z forward, +X to the figure's left; the floor is at y = 0.
//! Joints are named as in the CMU database. Knees, elbows and toes are exact hinges about X;
//! `LHipJoint` and `RHipJoint` are fixed. Every clip loops: its last frame repeats the first,
//! moved forward in the walk and the run.

use super::motion::{Joint, Motion};
use super::rotation::{
    IDENTITY, Rotation, Vector, X, Y, Z, about, add, conjugate, length, mul, rotate, sub,
};
use std::f64::consts::{PI, TAU};

const FRAMES_PER_SECOND: f64 = 30.0;
const THIGH: f64 = 0.44;
const SHIN: f64 = 0.42;
const HALF_HIP_WIDTH: f64 = 0.09;
const HIP_DROP: f64 = 0.05;
/// From the ankle to the ball of the foot.
const BALL: Vector = [0.0, -0.07, 0.13];
/// The height of the ankle of a flat foot.
pub const ANKLE_HEIGHT: f64 = -BALL[Y];

/// Each clip with its name.
pub fn all() -> Vec<(&'static str, Motion)> {
    vec![("walk", walk()), ("run", run()), ("reach", reach()), ("wave", wave())]
}

/// Four strides in 4 seconds, at 1.2 m/s.
pub fn walk() -> Motion {
    let gait = Gait {
        stride: 1.2,
        contact: 0.6,
        height: 0.945,
        bounce: 0.015,
        foot_lift: 0.05,
        push_off: 35.0,
        lean: 3.0,
        arm_swing: 22.0,
        elbow: 25.0,
    };
    clip(4.0, |figure, progress| gait.pose(figure, 4.0 * progress))
}

/// Four strides in 2.8 seconds, at 3.1 m/s, with both feet off the ground between steps.
pub fn run() -> Motion {
    let gait = Gait {
        stride: 2.2,
        contact: 0.32,
        height: 0.92,
        bounce: -0.03,
        foot_lift: 0.27,
        push_off: 50.0,
        lean: 11.0,
        arm_swing: 40.0,
        elbow: 88.0,
    };
    clip(2.8, |figure, progress| gait.pose(figure, 4.0 * progress))
}

/// 20 seconds of bending and reaching high, low and sideways with both hands, feet planted.
pub fn reach() -> Motion {
    clip(20.0, |figure, progress| {
        // Whole numbers of cycles that share no factor: the clip loops, but no pose comes twice.
        let swing = |cycles: f64, start: f64| (TAU * (cycles * progress + start)).sin();
        let crouch = (0.5 + 0.5 * swing(3.0, 0.75)).powi(2);
        let hips = [0.04 * swing(4.0, 0.0), 0.96 - 0.25 * crouch, -0.12 * crouch];
        figure.place(hips, degrees(18.0 * crouch, 10.0 * swing(2.0, 0.0), 2.0 * swing(4.0, 0.0)));
        figure.bend_spine(30.0 * crouch, 25.0 * swing(5.0, 0.1), 9.0 * swing(7.0, 0.3));
        figure.turn("Head", degrees(12.0 * swing(9.0, 0.2), 25.0 * swing(5.0, 0.15), 0.0));
        figure.stand();
        for (side, start) in SIDES.into_iter().zip([0.0, 0.37]) {
            let arm = Arm {
                forward: 70.0 + 55.0 * swing(7.0, start),
                outward: 35.0 + 30.0 * swing(11.0, start),
                twist: 25.0 * swing(13.0, start),
                elbow: 60.0 + 52.0 * swing(17.0, start),
                wrist: 25.0 * swing(19.0, start),
            };
            figure.pose_arm(side, arm);
        }
    })
}

/// 4 seconds of raising the right hand, waving it and lowering it.
pub fn wave() -> Motion {
    clip(4.0, |figure, progress| {
        let raised = smooth_step(5.0 * progress) * smooth_step(5.0 * (1.0 - progress));
        let flap = (TAU * 6.0 * progress).sin();
        figure.place([0.03 * raised, 0.96, 0.0], degrees(0.0, -5.0 * raised, 2.0 * raised));
        figure.bend_spine(0.0, -8.0 * raised, -7.0 * raised);
        figure.turn("Head", degrees(-5.0 * raised, 8.0 * raised, 6.0 * raised));
        figure.stand();
        let [left, right] = SIDES;
        figure.pose_arm(
            left,
            Arm { forward: 0.0, outward: 8.0, twist: 0.0, elbow: 12.0, wrist: 0.0 },
        );
        let arm = Arm {
            forward: 10.0 * raised,
            outward: 8.0 + 87.0 * raised,
            twist: 80.0 * raised,
            elbow: 12.0 + (63.0 + 25.0 * flap) * raised,
            wrist: 20.0 * flap * raised,
        };
        figure.pose_arm(right, arm);
    })
}

/// Lengths are in metres and angles in degrees.
struct Gait {
    /// The distance covered by a left and a right step.
    stride: f64,
    /// The share of a stride that each foot spends on the ground.
    contact: f64,
    height: f64,
    /// How far the hips rise over the standing foot. A runner's sink instead.
    bounce: f64,
    foot_lift: f64,
    /// How far the heel has turned up when the foot leaves the ground.
    push_off: f64,
    lean: f64,
    arm_swing: f64,
    elbow: f64,
}

impl Gait {
    /// The left foot lands at each whole number of `strides`.
    fn pose(&self, figure: &mut Figure, strides: f64) {
        let (sway, swing) = (TAU * strides).sin_cos();
        let rise = self.bounce * (2.0 * TAU * (strides - self.contact / 2.0)).cos();
        let hips = [0.02 * sway, self.height + rise, self.stride * strides];
        figure.place(hips, degrees(self.lean / 2.0, -6.0 * swing, 3.0 * sway));
        figure.bend_spine(self.lean + 60.0 * rise, 14.0 * swing, -4.0 * sway);
        figure.turn("Head", degrees(-self.lean, -7.0 * swing, sway));
        for (side, lag) in SIDES.into_iter().zip([0.0, 0.5]) {
            let (ball, heel, planted) = self.foot(strides + lag);
            let ball = add(ball, [side.sign * HALF_HIP_WIDTH, 0.0, -lag * self.stride]);
            figure.pose_leg(side, ball, heel);
            figure.turn(&side.joint("ToeBase"), degrees(-heel * planted, 0.0, 0.0));
            let forward = -side.sign * swing;
            let arm = Arm {
                forward: self.arm_swing * (forward - 0.3),
                outward: 9.0 + 3.0 * side.sign * sway,
                twist: -10.0 - 6.0 * forward,
                elbow: self.elbow + 13.0 * forward,
                wrist: 8.0 * side.sign * sway,
            };
            figure.pose_arm(side, arm);
        }
    }

    /// Where the ball of a foot is, how far its heel is turned up, and how flat its toes lie.
    fn foot(&self, strides: f64) -> (Vector, f64, f64) {
        let phase = strides.fract();
        // The foot lands a little less far ahead of the hips than it leaves behind them.
        let footprint = self.stride * (strides.floor() + 0.4 * self.contact) + BALL[Z];
        if phase < self.contact {
            let heel = self.push_off * smooth_step(2.0 * phase / self.contact - 1.0);
            return ([0.0, 0.0, footprint], heel, 1.0);
        }
        let flight = (phase - self.contact) / (1.0 - self.contact);
        let lift = self.foot_lift * (PI * flight).sin();
        // A fast foot would trail out of reach if it set off from rest.
        let covered =
            smooth_step(flight) + (1.0 - self.contact).powi(2) * (TAU * flight).sin() / 8.0;
        let heel = self.push_off * (1.0 - smooth_step(flight));
        ([0.0, lift, footprint + self.stride * covered], heel, 1.0 - smooth_step(3.0 * flight))
    }
}

#[derive(Clone, Copy)]
struct Side {
    name: &'static str,
    /// The sign of x on this side.
    sign: f64,
}

const SIDES: [Side; 2] = [Side { name: "Left", sign: 1.0 }, Side { name: "Right", sign: -1.0 }];

impl Side {
    fn joint(self, part: &str) -> String {
        format!("{}{part}", self.name)
    }
}

/// Degrees, from an arm that hangs straight down.
struct Arm {
    forward: f64,
    outward: f64,
    twist: f64,
    elbow: f64,
    wrist: f64,
}

/// One frame in the making.
struct Figure<'a> {
    joints: &'a [Joint],
    rotations: Vec<Rotation>,
    hips: Vector,
}

impl Figure<'_> {
    fn turn(&mut self, name: &str, rotation: Rotation) {
        self.rotations[index_of(self.joints, name)] = rotation;
    }

    fn place(&mut self, hips: Vector, rotation: Rotation) {
        self.hips = hips;
        self.turn("Hips", rotation);
    }

    fn bend_spine(&mut self, pitch: f64, yaw: f64, roll: f64) {
        for (name, share) in [("LowerBack", 0.4), ("Spine", 0.35), ("Spine1", 0.25), ("Neck", -0.2)]
        {
            self.turn(name, degrees(share * pitch, share * yaw, share * roll));
        }
    }

    fn stand(&mut self) {
        for side in SIDES {
            self.pose_leg(side, [0.15 * side.sign, 0.0, BALL[Z]], 0.0);
        }
    }

    /// Solves the leg for the ball of its foot, so that a planted foot does not slide.
    fn pose_leg(&mut self, side: Side, ball: Vector, heel: f64) {
        let foot = degrees(heel, 0.0, 0.0);
        let ankle = sub(ball, rotate(foot, BALL));
        let pelvis = self.rotations[0];
        let hip = add(self.hips, rotate(pelvis, [side.sign * HALF_HIP_WIDTH, -HIP_DROP, 0.0]));
        let leg = sub(ankle, hip);
        let span = length(leg).min(0.999 * (THIGH + SHIN));
        let knee = ((span * span - THIGH * THIGH - SHIN * SHIN) / (2.0 * THIGH * SHIN)).acos();
        let thigh_lead = (SHIN * knee.sin()).atan2(THIGH + SHIN * knee.cos());
        let forward = leg[Z].atan2(leg[X].hypot(leg[Y]));
        let thigh = mul(about(Z, leg[X].atan2(-leg[Y])), about(X, -forward - thigh_lead));
        self.turn(&side.joint("UpLeg"), mul(conjugate(pelvis), thigh));
        self.turn(&side.joint("Leg"), about(X, knee));
        self.turn(&side.joint("Foot"), mul(conjugate(mul(thigh, about(X, knee))), foot));
    }

    fn pose_arm(&mut self, side: Side, arm: Arm) {
        let (outward, twist) = (side.sign * arm.outward, side.sign * arm.twist);
        let shoulder = degrees(0.0, -0.08 * side.sign * arm.forward, 0.1 * outward);
        let swing = mul(degrees(-arm.forward, 0.0, 0.0), degrees(0.0, 0.0, 0.9 * outward));
        self.turn(&side.joint("Shoulder"), shoulder);
        self.turn(&side.joint("Arm"), mul(swing, degrees(0.0, twist, 0.0)));
        self.turn(&side.joint("ForeArm"), degrees(-arm.elbow, 0.0, 0.0));
        self.turn(&side.joint("Hand"), degrees(-arm.wrist, 0.5 * twist, 0.1 * outward));
    }
}

/// Samples `pose` as its progress runs from 0 to 1.
fn clip(seconds: f64, pose: impl Fn(&mut Figure, f64)) -> Motion {
    let joints = humanoid();
    let last = (seconds * FRAMES_PER_SECOND).round() as usize;
    let (mut rotations, mut translations) = (Vec::new(), Vec::new());
    for frame in 0..=last {
        let rest = vec![IDENTITY; joints.len()];
        let mut figure = Figure { joints: &joints, rotations: rest, hips: joints[0].offset };
        pose(&mut figure, frame as f64 / last as f64);
        rotations.extend(figure.rotations);
        translations.push(figure.hips);
        translations.extend(joints[1..].iter().map(|joint| joint.offset));
    }
    Motion { joints, frame_time: 1.0 / FRAMES_PER_SECOND, rotations, translations }
}

fn humanoid() -> Vec<Joint> {
    let hips = [0.0, ANKLE_HEIGHT + SHIN + THIGH + HIP_DROP, 0.0];
    let mut joints =
        vec![Joint { name: "Hips".into(), parent: None, offset: hips, end_site: None }];
    let mut limb = |from: &str, bones: &[(String, Vector)], tip: Vector| {
        let mut parent = index_of(&joints, from);
        for (name, offset) in bones.iter().cloned() {
            joints.push(Joint { name, parent: Some(parent), offset, end_site: None });
            parent = joints.len() - 1;
        }
        joints[parent].end_site = Some(tip);
    };
    for side in SIDES {
        let leg = [
            (format!("{}HipJoint", &side.name[..1]), [0.0; 3]),
            (side.joint("UpLeg"), [side.sign * HALF_HIP_WIDTH, -HIP_DROP, 0.0]),
            (side.joint("Leg"), [0.0, -THIGH, 0.0]),
            (side.joint("Foot"), [0.0, -SHIN, 0.0]),
            (side.joint("ToeBase"), BALL),
        ];
        limb("Hips", &leg, [0.0, 0.0, 0.06]);
    }
    let spine =
        [("LowerBack", 0.06), ("Spine", 0.14), ("Spine1", 0.14), ("Neck", 0.16), ("Head", 0.1)];
    limb("Hips", &spine.map(|(name, rise)| (name.into(), [0.0, rise, 0.0])), [0.0, 0.18, 0.0]);
    for side in SIDES {
        let arm = [
            (side.joint("Shoulder"), [side.sign * 0.03, 0.12, 0.0]),
            (side.joint("Arm"), [side.sign * 0.15, 0.0, 0.0]),
            (side.joint("ForeArm"), [0.0, -0.29, 0.0]),
            (side.joint("Hand"), [0.0, -0.26, 0.0]),
        ];
        limb("Spine1", &arm, [0.0, -0.12, 0.0]);
    }
    joints
}

fn index_of(joints: &[Joint], name: &str) -> usize {
    joints.iter().position(|joint| joint.name == name).expect("a joint of the humanoid")
}

/// Roll about Z, then pitch about X, then yaw about Y.
fn degrees(pitch: f64, yaw: f64, roll: f64) -> Rotation {
    let turn = |axis, angle: f64| about(axis, angle.to_radians());
    mul(turn(Y, yaw), mul(turn(X, pitch), turn(Z, roll)))
}

fn smooth_step(x: f64) -> f64 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}
