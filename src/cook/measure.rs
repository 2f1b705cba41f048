//! The error of a pose: how far it moves the skin of each joint, in model space.

use super::quadratic::Matrix;
use super::rig::{Rig, identity_matrix, matrix_of};
use crate::Result;
use crate::kernel::matrix::{Columns, affine_product, to_matrix};
use crate::kernel::{Quaternion, Vector};
use crate::simd::each;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{Transform, try_filled};
use alloc::vec::Vec;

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
    /// Where the second pose's root motion has put it, as seen from where the first's has.
    pub astray: Option<Columns<f64>>,
    is_sheared: bool,
    /// Both poses' model matrices, for each [`Placing`].
    models: [Vec<[Columns<f64>; 2]>; 3],
    unsheared: Vec<[Unsheared; 2]>,
}

/// The ways in which poses are placed in model space and measured.
#[derive(Clone, Copy)]
enum Placing {
    Matrices,
    /// As transforms place their joints, which differs under a non-uniform scale.
    Transforms,
    /// Differences with no rest pose under them, but for its scales, which set their units.
    Differences,
}

impl<'a> Measure<'a> {
    pub fn new(rig: &'a Rig) -> Result<Self> {
        let joints = rig.joints.len();
        let unit = Unsheared { axes: Matrix::diagonal(1.0), lengths: Vector::from_array([1.0; 3]) };
        let models = |joints| try_filled([identity_matrix(); 2], joints);
        Ok(Self {
            rig,
            shares: try_filled(0.0, joints)?,
            astray: None,
            is_sheared: false,
            models: [
                models(joints)?,
                models(joints)?,
                models(rig.base.as_ref().map_or(0, Vec::len))?,
            ],
            unsheared: try_filled([unit; 2], joints + 1)?,
        })
    }

    /// Compares two poses, fills `shares`, and returns the largest. An error that is not finite
    /// counts as infinite. `lost` is what narrowing to floats took from the first pose's
    /// translations, and may be empty.
    pub fn compare(&mut self, poses: [&[Transform]; 2], lost: &[Vector<f64>], time: f64) -> Worst {
        self.look_for_shear(poses[0]);
        self.compare_some(0..self.shares.len(), poses, lost, time)
    }

    /// Notes whether the true pose has a non-uniform scale, and so must be measured both ways.
    pub fn look_for_shear(&mut self, truth: &[Transform]) {
        let shears = |&Transform { scale, .. }: &Transform| {
            scale.x.abs() != scale.y.abs() || scale.x.abs() != scale.z.abs()
        };
        self.is_sheared = truth.iter().chain(self.rig.base.iter().flatten()).any(shears);
    }

    /// [`compare`](Self::compare) for only some `joints`, with parents first. Their other ancestors
    /// must have been compared as they are, and [`look_for_shear`](Self::look_for_shear) called.
    pub fn compare_some(
        &mut self,
        joints: impl Iterator<Item = usize>,
        poses: [&[Transform]; 2],
        lost: &[Vector<f64>],
        time: f64,
    ) -> Worst {
        let (rig, mut worst) = (self.rig, Worst { time, ..Worst::default() });
        for joint in joints {
            let lost = lost.get(joint).copied().unwrap_or_default();
            let matrices = |locals: &[Transform; 2]| {
                let mut matrices = [matrix_of(&locals[0]), matrix_of(&locals[1])];
                matrices[0][3] = matrices[0][3] + lost;
                matrices
            };
            let played = each!(2, |pose| rig.played(joint, &poses[pose][joint]));
            let locals = matrices(&played);
            let mut square = self.by_matrices(Placing::Matrices, joint, locals);
            if self.is_sheared {
                square =
                    square.max(self.by_transforms(joint, &played, [locals[0][3], locals[1][3]]));
            }
            if rig.base.is_some() {
                let alone =
                    each!(2, |pose| Transform { scale: played[pose].scale, ..poses[pose][joint] });
                square =
                    square.max(self.by_matrices(Placing::Differences, joint, matrices(&alone)));
            }
            self.shares[joint] = square.sqrt() / rig.joints[joint].tolerance;
            worst = worst.or(Worst { share: self.shares[joint], joint, time });
        }
        worst
    }

    fn parents(&self, placing: Placing, joint: usize) -> [Columns<f64>; 2] {
        let models = &self.models[placing as usize];
        self.rig.joints[joint].parent.map_or_else(|| [identity_matrix(); 2], |above| models[above])
    }

    /// Places a joint of both poses by its local matrices, and returns the square of its error.
    fn by_matrices(&mut self, placing: Placing, joint: usize, locals: [Columns<f64>; 2]) -> f64 {
        let parents = self.parents(placing, joint);
        self.record(placing, joint, each!(2, |pose| affine_product(parents[pose], locals[pose])))
    }

    /// Places a joint of both poses as transforms do, and returns the square of its error.
    fn by_transforms(
        &mut self,
        joint: usize,
        locals: &[Transform; 2],
        offsets: [Vector<f64>; 2],
    ) -> f64 {
        let parent_slot = self.rig.joints[joint].parent.map_or(0, |parent| parent + 1);
        let mut models = self.parents(Placing::Transforms, joint);
        for (pose, (model, local)) in models.iter_mut().zip(locals).enumerate() {
            let Unsheared { axes, lengths } = self.unsheared[parent_slot][pose];
            let scale = Vector::from(local.scale);
            let signs = Vector::from_array(scale.to_array().map(f64::signum));
            let lengths = lengths.scaled_by(scale.scaled_by(signs));
            let rotation = Quaternion::from_array(local.rotation.to_array().map(f64::from));
            let axes = (axes * Matrix(to_matrix(rotation))).stretched(signs);
            self.unsheared[joint + 1][pose] = Unsheared { axes, lengths };
            let Matrix([x, y, z]) = axes.stretched(lengths);
            *model = [x, y, z, Matrix::linear_part(*model) * offsets[pose] + model[3]];
        }
        self.record(Placing::Transforms, joint, models)
    }

    /// Keeps a joint's two model matrices, and returns the square of the error between them.
    fn record(&mut self, placing: Placing, joint: usize, [a, b]: [Columns<f64>; 2]) -> f64 {
        self.models[placing as usize][joint] = [a, b];
        let skin = self.rig.joints[joint].skin.to_array();
        let apart = |b: Columns<f64>| {
            let mut most = 0.0;
            for axis in 0..3 {
                let gap = a[3] - b[3] + (a[axis] - b[axis]) * skin[axis];
                let square = gap.dot(gap);
                most = if square.is_nan() { f64::INFINITY } else { square.max(most) };
            }
            most
        };
        apart(b).max(self.astray.map_or(0.0, |astray| apart(affine_product(astray, b))))
    }
}

impl Worst {
    /// The larger of two errors.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if other.share > self.share { other } else { self }
    }
}
