//! The error of a pose: how far it moves the skin of each joint, in model space.

use super::quadratic::Matrix;
use super::rig::{Rig, identity_matrix, matrix_of};
use crate::Result;
use crate::kernel::matrix::{Columns, affine_product, to_matrix};
use crate::kernel::{Quaternion, Vector};
use crate::types::{Transform, try_filled};

/// A model transform whose scales combine axis by axis, as those of `local_to_model` do.
#[derive(Clone, Copy)]
struct Unsheared {
    /// A rotation, with any mirrors.
    axes: Matrix,
    lengths: Vector<f64>,
}

/// The largest error so far as a share of its joint's tolerance, with its joint and its time.
#[derive(Clone, Copy, Default)]
pub struct Worst {
    pub share: f64,
    pub joint: usize,
    pub time: f64,
}

pub struct Measure<'a> {
    pub rig: &'a Rig,
    /// Each joint's error divided by its tolerance, for the last two poses that were compared.
    pub shares: Vec<f64>,
    models: Vec<[Columns<f64>; 2]>,
    unsheared: Vec<[Unsheared; 2]>,
}

impl<'a> Measure<'a> {
    pub fn new(rig: &'a Rig) -> Result<Self> {
        let joints = rig.joints.len();
        let unit = Unsheared { axes: Matrix::diagonal(1.0), lengths: Vector::from_array([1.0; 3]) };
        Ok(Self {
            rig,
            shares: try_filled(0.0, joints)?,
            models: try_filled([identity_matrix(); 2], joints)?,
            unsheared: try_filled([unit; 2], joints + 1)?,
        })
    }

    /// Compares two poses, fills `shares`, and returns the largest. An error that is not finite
    /// counts as infinite. `lost` is what narrowing to floats took from the first pose's
    /// translations, and may be empty.
    pub fn compare(&mut self, poses: [&[Transform]; 2], lost: &[Vector<f64>], time: f64) -> Worst {
        let exact = |local: &Transform, pose: usize, joint: usize| {
            let mut local = matrix_of(local);
            if let Some(&lost) = lost.get(joint).filter(|_| pose == 0) {
                local[3] = local[3] + lost;
            }
            local
        };
        let given = |pose: usize, joint: usize| exact(&poses[pose][joint], pose, joint);
        self.shares.fill(0.0);
        self.by_matrices(&given);
        let rig = self.rig;
        if rig.base.is_some() {
            self.by_matrices(&|pose, joint| {
                exact(&rig.played(joint, &poses[pose][joint]), pose, joint)
            });
        }
        let shears = |&Transform { scale, .. }: &Transform| {
            scale.x.abs() != scale.y.abs() || scale.x.abs() != scale.z.abs()
        };
        if poses[0].iter().any(shears) {
            self.by_transforms(poses, &|pose, joint| given(pose, joint)[3]);
        }
        let mut worst = Worst { time, ..Worst::default() };
        for (joint, &share) in self.shares.iter().enumerate() {
            worst = worst.or(Worst { share, joint, time });
        }
        worst
    }

    fn parent(&self, joint: usize, pose: usize) -> Columns<f64> {
        self.rig.joints[joint]
            .parent
            .map_or_else(identity_matrix, |parent| self.models[parent][pose])
    }

    /// Measures both poses as matrices place their joints. `local(pose, joint)` gives a local
    /// matrix.
    fn by_matrices(&mut self, local: &dyn Fn(usize, usize) -> Columns<f64>) {
        for joint in 0..self.shares.len() {
            for pose in 0..2 {
                self.models[joint][pose] =
                    affine_product(self.parent(joint, pose), local(pose, joint));
            }
            self.record_error(joint);
        }
    }

    /// Measures both poses as transforms place their joints, which differs under a non-uniform
    /// scale.
    fn by_transforms(
        &mut self,
        poses: [&[Transform]; 2],
        translation: &dyn Fn(usize, usize) -> Vector<f64>,
    ) {
        for joint in 0..self.shares.len() {
            for pose in 0..2 {
                let (local, parent) = (&poses[pose][joint], self.rig.joints[joint].parent);
                let Unsheared { axes, lengths } =
                    self.unsheared[parent.map_or(0, |parent| parent + 1)][pose];
                let scale = Vector::from(local.scale);
                let signs = Vector::from_array(scale.to_array().map(f64::signum));
                let lengths = lengths.scaled_by(scale.scaled_by(signs));
                let rotation = Quaternion::from_array(local.rotation.to_array().map(f64::from));
                let axes = (axes * Matrix(to_matrix(rotation))).stretched(signs);
                let above = self.parent(joint, pose);
                let origin = Matrix::linear_part(above) * translation(pose, joint) + above[3];
                self.unsheared[joint + 1][pose] = Unsheared { axes, lengths };
                let Matrix([x, y, z]) = axes.stretched(lengths);
                self.models[joint][pose] = [x, y, z, origin];
            }
            self.record_error(joint);
        }
    }

    /// Raises a joint's share to the error between its two model matrices.
    fn record_error(&mut self, joint: usize) {
        let ([a, b], demand) = (&self.models[joint], &self.rig.joints[joint]);
        let mut most = 0.0;
        for axis in 0..3 {
            let gap = a[3] - b[3] + (a[axis] - b[axis]) * demand.skin;
            let square = gap.dot(gap);
            most = if square.is_nan() { f64::INFINITY } else { square.max(most) };
        }
        self.shares[joint] = self.shares[joint].max(most.sqrt() / demand.tolerance);
    }
}

impl Worst {
    /// The larger of two errors.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if other.share > self.share { other } else { self }
    }
}
