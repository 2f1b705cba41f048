//! Random characters, and where matrices in `f64` draw them.

pub use crate::support::random::Random;
pub use crate::support::reference::*;
pub use crate::support::{assert_within, bits, every_backend, worst};
pub use glam::{DMat3, DMat4, DQuat, DVec3};
pub use quatkern::skeleton::*;
pub use quatkern::{ErrorKind, Grid, GridMut, Kernels, Mat4, Quat, Vec3};

/// Two nodes above the hips, a leg with a twist joint, and a spine.
pub const PARENTS: [Option<usize>; JOINTS] =
    [None, Some(0), Some(1), Some(2), Some(3), Some(4), Some(5), Some(6), Some(2), Some(8)];
pub const JOINTS: usize = 10;
/// Hip, knee and ankle.
pub const LEG: [usize; 3] = [3, 5, 6];
/// Two whole groups and a part of one.
pub const CHARACTERS: usize = 19;

pub fn transform(rotation: DQuat, translation: DVec3, scale: DVec3) -> Transform {
    let rigid = Transform::new(narrow(rotation), narrow_vector(translation));
    Transform { scale: narrow_vector(scale), ..rigid }
}

pub fn bone(length: f64) -> Transform {
    transform(DQuat::IDENTITY, DVec3::X * length, DVec3::ONE)
}

pub fn scaled(scale: [f32; 3]) -> Transform {
    Transform { scale: scale.into(), ..Transform::IDENTITY }
}

pub fn matrix(t: Transform) -> DMat4 {
    let (scale, rotation) = (wide_vector(t.scale), wide(t.rotation).normalize());
    DMat4::from_scale_rotation_translation(scale, rotation, wide_vector(t.translation))
}

pub fn position(matrix: DMat4) -> DVec3 {
    matrix.w_axis.truncate()
}

/// The worst axis relative to its length, and the position relative to `size`.
pub fn matrix_error(found: DMat4, truth: DMat4, size: f64) -> f64 {
    let axis = |c| found.col(c).distance(truth.col(c)) / truth.col(c).length().max(1e-30);
    worst([axis(0), axis(1), axis(2), position(found).distance(position(truth)) / size])
}

/// A skeleton without branches.
pub fn line(rest: &[Transform]) -> Skeleton {
    let parents: Vec<_> = (0..rest.len()).map(|joint| joint.checked_sub(1)).collect();
    Skeleton::new(&parents, rest).unwrap()
}

pub fn drawn(skeleton: &Skeleton, root: Transform, local: &[Transform]) -> Vec<DMat4> {
    let mut model: Vec<DMat4> = Vec::new();
    for (joint, &own) in local[..skeleton.joint_count()].iter().enumerate() {
        model.push(skeleton.parent(joint).map_or(matrix(root), |p| model[p]) * matrix(own));
    }
    model
}

pub fn scratch() -> Vec<u8> {
    vec![0; quatkern::crowd::scratch_size(JOINTS, 2)]
}

/// Each character has its own units, up axis, bone axes and mirrors, so neighbouring lanes differ.
#[derive(Clone)]
pub struct Crowd {
    pub skeleton: Skeleton,
    pub poses: Vec<Transform>,
    pub roots: Vec<Transform>,
}

impl Crowd {
    pub fn new(random: &mut Random) -> Self {
        let (mut poses, mut roots) = (Vec::new(), Vec::new());
        for _ in 0..CHARACTERS {
            let (unit, mirror_odds) =
                ([0.01, 1.0, 100.0][random.below(3)], [2, 6, 1000][random.below(3)]);
            let axes = [DVec3::X, DVec3::Y, -DVec3::Z, random.direction()];
            let (along, up) = (axes[random.below(4)], axes[random.below(4)]);
            let mut joint = |index: usize| {
                let sign = |_| if random.below(mirror_odds) == 0 { -1.0 } else { 1.0 };
                let signs = DVec3::from_array([(); 3].map(sign));
                let (length, size) = (random.uniform(0.2, 0.4), random.uniform(0.9, 1.1));
                match index {
                    0 | JOINTS => transform(random.rotation(), random.direction(), signs * size),
                    1 => {
                        transform(DQuat::from_rotation_arc(up, DVec3::Y), DVec3::ZERO, signs * unit)
                    }
                    _ => transform(
                        random.near(DQuat::IDENTITY, 1.5),
                        along * length / unit,
                        signs * size,
                    ),
                }
            };
            poses.extend((0..JOINTS).map(&mut joint));
            roots.push(joint(JOINTS));
        }
        Self { skeleton: Skeleton::new(&PARENTS, &Transform::IDENTITY).unwrap(), poses, roots }
    }

    pub fn without_roots(self) -> Self {
        Self { roots: vec![Transform::IDENTITY; CHARACTERS], ..self }
    }

    pub fn view(&self) -> Poses<'_> {
        Poses::new(&self.poses, JOINTS).unwrap()
    }

    pub fn drawn(&self, character: usize) -> Vec<DMat4> {
        drawn(&self.skeleton, self.roots[character], &self.poses[character * JOINTS..])
    }

    /// Where each character's `joint` is drawn.
    pub fn positions(&self, joint: usize) -> Vec<Vec3> {
        (0..CHARACTERS).map(|row| narrow_vector(position(self.drawn(row)[joint]))).collect()
    }

    /// The same crowd, with `change` made to these joints' rotations.
    pub fn turned(&self, joints: &[usize], mut change: impl FnMut(DQuat) -> DQuat) -> Self {
        let mut other = self.clone();
        for pose in other.poses.chunks_mut(JOINTS) {
            for &joint in joints {
                pose[joint].rotation = narrow(change(wide(pose[joint].rotation)).normalize());
            }
        }
        other
    }

    /// Stretches one axis of one joint of every other character.
    pub fn shear(&mut self, random: &mut Random, joints: usize) {
        for pose in self.poses.chunks_mut(JOINTS).step_by(2) {
            pose[random.below(joints)].scale.y *= 1.5;
        }
    }
}

/// Runs `check` on seeded crowds, with every back end.
pub fn for_crowds(count: u64, check: impl Fn(Kernels, Crowd, &mut Random)) {
    for seed in 0..count {
        for kernels in every_backend() {
            let random = &mut Random(seed);
            check(kernels, Crowd::new(random), random);
        }
    }
}
