//! Transitions on poses, and a frame in which every character is in one.

use crate::frame::Ours;
use crate::scene::{Character, Playing, Scene, advance};
use crate::support::{Bench, backends};
use glam::{Quat, Vec3A};
use quatkern::clip::{Indices, Playback};
use quatkern::crowd::{
    AnimateOptions, Layer, MovingPoses, Outputs, Transitions, scratch_size, transition_size,
};
use quatkern::skeleton::{PoseBuffer, Poses, PosesMut, Transform};
use quatkern::{Grid, GridMut, Kernels, Mat4, field};
use std::hint::black_box;

const DURATION: f32 = 0.25;
const INTERVAL: f32 = 1.0 / 60.0;
/// The most that a rate times its fading time may be, for an overshoot of 30°.
const MOST_SPIN: f32 = std::f32::consts::FRAC_PI_6 * 27.0 / 4.0;

/// Each character goes from its second clip to its first.
pub struct Switch {
    joints: usize,
    /// The old poses, the old ones an interval later, the new poses, and the new ones later.
    poses: [Vec<Transform>; 4],
    elapsed: Vec<f32>,
}

impl Switch {
    fn new(scene: &Scene, count: usize) -> Self {
        let (joints, characters) = (scene.parents.len(), scene.characters(count));
        let clips = Ours::new(Kernels::fastest(), scene).clips;
        let sample = |side: Side, later: f32| {
            let which: Vec<_> = characters.iter().map(|c| side(c).clip).collect();
            let times: Vec<_> = characters.iter().map(|c| side(c).time + later).collect();
            let mut poses = vec![Transform::IDENTITY; count * joints];
            let (out, playback) = (rows(&mut poses, joints), Playback::new(&clips, &which, &times));
            let scratch = &mut vec![0; scratch_size(joints, 0)];
            Kernels::fastest().sample(out, None, playback, scratch).expect("valid clips");
            poses
        };
        let [old, new]: [Side; 2] = [|c| &c.second, |c| &c.first];
        let poses =
            [sample(old, 0.0), sample(old, INTERVAL), sample(new, 0.0), sample(new, INTERVAL)];
        Self {
            joints,
            poses,
            elapsed: characters.iter().map(|c| c.second.weight * DURATION).collect(),
        }
    }

    /// As on one skeleton, where only the root's translation differs between clips.
    pub fn with_shared_bones(scene: &Scene, count: usize) -> Self {
        let mut switch = Self::new(scene, count);
        let [old, later, new, _] = &mut switch.poses;
        for i in (0..new.len()).filter(|i| i % switch.joints > scene.root) {
            (old[i].translation, later[i].translation) = (new[i].translation, new[i].translation);
        }
        switch
    }

    fn start(&self, kernels: Kernels, states: &mut [f32]) {
        let [a, b, c, d] =
            self.poses.each_ref().map(|poses| Poses::new(poses, self.joints).expect("whole rows"));
        let [from, to] = [(a, b), (c, d)]
            .map(|(now, later)| MovingPoses::new(now).with_nearby(later, &INTERVAL));
        let states = GridMut::new(states, transition_size(self.joints)).expect("whole rows");
        kernels.start_transitions(states, &from, &to, None).expect("valid poses");
    }

    pub fn states(&self) -> Vec<f32> {
        let mut states = vec![0.0; self.elapsed.len() * transition_size(self.joints)];
        self.start(Kernels::fastest(), &mut states);
        states
    }

    pub fn transitions<'a>(&'a self, states: &'a [f32]) -> Transitions<'a> {
        let states = Grid::new(states, transition_size(self.joints)).expect("whole rows");
        Transitions::new(states, &DURATION, &self.elapsed)
    }
}

type Side = for<'a> fn(&'a Character) -> &'a Playing;

fn rows(poses: &mut [Transform], joints: usize) -> PosesMut<'_> {
    PosesMut::new(poses, joints).expect("whole rows")
}

fn rotation(transform: &Transform) -> Quat {
    Quat::from_array(transform.rotation.into())
}

fn translation(transform: &Transform) -> Vec3A {
    transform.translation.to_array().into()
}

/// Offsets and their rates. It is told that only the root has a translation, and nothing a scale.
struct GlamStates {
    turns: Vec<[Vec3A; 2]>,
    shifts: Vec<[Vec3A; 2]>,
}

impl GlamStates {
    fn new(switch: &Switch) -> Self {
        let zeros = |count| vec![[Vec3A::ZERO; 2]; count];
        let mut states =
            Self { turns: zeros(switch.poses[0].len()), shifts: zeros(switch.elapsed.len()) };
        states.start(switch);
        states
    }

    fn start(&mut self, Switch { joints, poses, .. }: &Switch) {
        let log = |q: Quat| Vec3A::from(if q.w < 0.0 { -q } else { q }.to_scaled_axis());
        for (i, out) in self.turns.iter_mut().enumerate() {
            let [a, b, c, d] = poses.each_ref().map(|poses| rotation(&poses[i]));
            let turn = a * c.conjugate();
            let spin = (log(b * a.conjugate()) - turn * log(d * c.conjugate())) / INTERVAL;
            let start = log(turn);
            let (square, across) = (start.length_squared(), start.cross(spin));
            let second = match square > 1e-2 {
                true => (1.0 - 0.5 * square.sqrt() * turn.w.abs() / turn.xyz().length()) / square,
                false => 1.0 / 12.0,
            };
            *out = [start, spin - 0.5 * across + second * start.cross(across)];
        }
        for (row, out) in self.shifts.iter_mut().enumerate() {
            let [a, b, c, d] = poses.each_ref().map(|poses| translation(&poses[row * joints]));
            *out = [a - c, ((b - a) - (d - c)) / INTERVAL];
        }
    }

    fn apply(&self, switch: &Switch, poses: &mut [Transform]) {
        let rows =
            poses.chunks_exact_mut(switch.joints).zip(self.turns.chunks_exact(switch.joints));
        for (((pose, turns), shift), elapsed) in rows.zip(&self.shifts).zip(&switch.elapsed) {
            let done = elapsed / DURATION;
            let [a, b] = [2.0 * done + 1.0, done * DURATION].map(|x| x * (1.0 - done).powi(2));
            for (joint, [start, rate]) in pose.iter_mut().zip(turns) {
                let b = match rate.length_squared() > (MOST_SPIN / DURATION).powi(2) {
                    true => elapsed * (1.0 - elapsed * rate.length() / MOST_SPIN).max(0.0).powi(2),
                    false => b,
                };
                let turn = Quat::from_scaled_axis((*start * a + *rate * b).into());
                joint.rotation = (turn * rotation(joint)).to_array().into();
            }
            pose[0].translation =
                (translation(&pose[0]) + shift[0] * a + shift[1] * b).to_array().into();
        }
    }
}

fn check(kernels: Kernels, switch: &Switch, states: &[f32]) {
    let [mut ours, mut theirs] = [(); 2].map(|()| switch.poses[2].clone());
    let transitions = switch.transitions(states);
    kernels.apply_transitions(rows(&mut ours, switch.joints), None, &transitions).expect("valid");
    GlamStates::new(switch).apply(switch, &mut theirs);
    let agree = |(a, b)| {
        rotation(a).dot(rotation(b)).abs() > 0.9999
            && translation(a).distance(translation(b)) < 1e-4
    };
    assert!(ours.iter().zip(&theirs).all(agree), "both sides must do the same work");
}

fn on_poses(bench: &mut Bench, count: usize) {
    let switch = || Switch::with_shared_bones(&Scene::generated_31(), count);
    bench.case("start_transitions", "glam", count, || {
        let switch = switch();
        let mut states = GlamStates::new(&switch);
        move || black_box(&mut states).start(&switch)
    });
    bench.case("start_transitions", "fastest", count, || {
        let switch = switch();
        let mut states = switch.states();
        check(Kernels::fastest(), &switch, &states);
        move || switch.start(Kernels::fastest(), black_box(&mut states))
    });
    bench.case("apply_transitions", "glam", count, || {
        let switch = switch();
        let (states, mut poses) = (GlamStates::new(&switch), switch.poses[2].clone());
        move || states.apply(&switch, black_box(&mut poses))
    });
    for (name, kernels) in backends() {
        bench.case("apply_transitions", name, count, || {
            let switch = switch();
            let (states, mut poses) = (switch.states(), switch.poses[2].clone());
            check(kernels, &switch, &states);
            move || {
                let poses = rows(black_box(&mut poses), switch.joints);
                kernels
                    .apply_transitions(poses, None, &switch.transitions(&states))
                    .expect("valid");
            }
        });
    }
    bench.case("apply_transitions", "blocks", count, || {
        let switch = switch();
        let (states, mut poses) =
            (switch.states(), PoseBuffer::new(count, switch.joints).expect("memory"));
        move || {
            let (poses, transitions) =
                (black_box(&mut poses).poses_mut(), switch.transitions(&states));
            Kernels::fastest().apply_transitions(poses, None, &transitions).expect("valid");
        }
    });
}

/// One cooked clip a character. The peer of `cooked_transition` is the crossfade in `cooked`.
pub fn in_a_frame(bench: &mut Bench, operation: &str, count: usize, scene: &dyn Fn() -> Scene) {
    for (name, elapsed) in [
        ("cooked_one_clip", None),
        ("cooked_no_transition", Some(DURATION)),
        ("cooked_transition", Some(0.0)),
    ] {
        bench.case(operation, name, count, || {
            let scene = scene();
            let (mut switch, ours) =
                (Switch::new(&scene, count), crate::cooked::cooked(Kernels::fastest(), &scene).0);
            switch.elapsed.iter_mut().for_each(|own| *own += elapsed.unwrap_or(0.0));
            let (states, mut characters) = (switch.states(), scene.characters(count));
            let mut matrices = vec![Mat4::ZERO; count * switch.joints];
            let mut scratch = vec![0; scratch_size(switch.joints, 1)];
            move || {
                advance(&mut characters);
                let which = Indices::field(&characters, |c| c.first.clip);
                let times = field!(&characters, Character, first.time);
                let layers = [Layer::new(Playback::new(&ours.clips, which, times))];
                let mut options = AnimateOptions::default();
                options.transitions = elapsed.map(|_| switch.transitions(&states));
                let grid = GridMut::<Mat4>::new(black_box(&mut matrices), switch.joints);
                let out = Outputs::matrices(grid.expect("whole rows"));
                Kernels::fastest()
                    .animate(&out, &ours.skeleton, &layers, &options, &mut scratch)
                    .expect("a valid frame");
            }
        });
    }
}

pub fn compare(bench: &mut Bench) {
    for count in [1, 1000] {
        on_poses(bench, count);
    }
}
