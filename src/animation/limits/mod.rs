//! Joint models: Johnson's QuTEM, a Gaussian in the tangent space at each joint's mean.

mod evaluate;
pub(crate) mod parameters;
pub(crate) mod tables;

pub use evaluate::LimitOptions;

use crate::animation::kernel::joint::{ROUNDING, field};
use crate::animation::pose::{MAX_JOINTS, check_joint_count};
use crate::kernel::exponential::from_rotation_vector;
use crate::kernel::geometry::rotation_between;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, each};
use crate::types::try_filled;
use crate::view::{Block, Components};
use crate::{ErrorKind, Quat, Result, Vec3};
use core::fmt;
use parameters::{Kind, Parser};
use tables::{FieldTable, TABLE_JOINTS};

/// The floats of one joint among the parameters.
const RECORD: usize = 14;

/// A smaller deviation is always locked, and a smaller semi-axis is none.
const TINY: f32 = 1e-9;
/// The largest deviation, radius, threshold or play.
pub(crate) const HUGE: f32 = 1e9;

/// How one joint turns: a Gaussian about a mean rotation, cut off at an ellipsoid, its limit.
///
/// A rotation q has the *tangent* y = Uᵀ·log(mean*·q), in half-angle radians, where the columns
/// of U are the axes. Its *scaled tangent* s is y/σ on free axes and 0 on locked ones. It is
/// within the limit if |s| ≤ radius, and |y| ≤ play on each locked axis.
///
/// The default has no limit. The numbers may be from 0 to 1e9.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointModel {
    /// Relative to the parent, like the joint's rotation. Any length but zero.
    pub mean: Quat,
    /// Turns x, y and z into the axes, in the joint's own frame. Any length but zero.
    pub axes: Quat,
    /// σ along each axis, in half-angle radians. A fit puts the largest first.
    pub deviations: [f32; 3],
    /// The limit, in deviations: along axis k the joint can turn 2·radius·σₖ rad either way.
    pub radius: f32,
    /// An axis is locked if its deviation is below this. The default is 1e-4.
    pub lock_threshold: f32,
    /// How far from 0 a tangent may be on a locked axis. The default is 1e-4.
    pub play: f32,
}

impl Default for JointModel {
    fn default() -> Self {
        Self::new(Quat::IDENTITY, Quat::IDENTITY, [1.0; 3], 2.0)
    }
}

impl JointModel {
    /// A model entered by hand. A deviation of 0 locks its axis.
    pub const fn new(mean: Quat, axes: Quat, deviations: [f32; 3], radius: f32) -> Self {
        Self { mean, axes, deviations, radius, lock_threshold: 1e-4, play: 1e-4 }
    }

    /// A joint that turns from `rest` by `low` to `high` radians about `axis`, which is in its own
    /// frame. The ends are two deviations from the mean.
    pub fn hinge(rest: Quat, axis: Vec3, low: f32, high: f32) -> Self {
        let axis = Vector::from_array(axis.broadcast::<f32>().rescale().unit());
        let mean = rest.broadcast::<f32>() * from_rotation_vector(axis * (0.5 * (low + high)));
        let axes = rotation_between(Vector::new(1.0, 0.0, 0.0), axis);
        let deviations = [(high - low) / 8.0, 0.0, 0.0];
        Self::new(Quat::from_first(mean), Quat::from_first(axes), deviations, 2.0)
    }

    /// The number of free axes: 0 for a fixed joint and 1 for a hinge.
    pub fn degrees_of_freedom(&self) -> usize {
        self.free_axes().into_iter().filter(|&free| free).count()
    }

    /// The unit axis of a hinge, in the joint's own frame; `None` for any other joint.
    pub fn hinge_axis(&self) -> Option<Vec3> {
        let along = Vector::from_array(self.free_axes().map(f32::from));
        (self.degrees_of_freedom() == 1)
            .then(|| Vec3::from_first(self.axes.broadcast::<f32>().normalize().rotate(along)))
    }

    pub(crate) fn free_axes(&self) -> [bool; 3] {
        self.deviations.map(|deviation| deviation >= self.lock_threshold.max(TINY))
    }

    fn to_record(self) -> [f32; RECORD] {
        let ([a, b, c, d], [e, f, g, h]) = (self.mean.to_array(), self.axes.to_array());
        let [x, y, z] = self.deviations;
        [a, b, c, d, e, f, g, h, x, y, z, self.radius, self.lock_threshold, self.play]
    }

    fn from_record(record: &[f32; RECORD]) -> Self {
        let [a, b, c, d, e, f, g, h, x, y, z, radius, lock_threshold, play] = *record;
        let (mean, axes) = (Quat::new(a, b, c, d), Quat::new(e, f, g, h));
        Self { mean, axes, deviations: [x, y, z], radius, lock_threshold, play }
    }

    fn fault(&self) -> Option<ErrorKind> {
        let record = self.to_record();
        if !record.iter().all(|value| value.is_finite()) {
            return Some(ErrorKind::NonFinite);
        }
        let rotations = ![self.mean, self.axes].contains(&Quat::new(0.0, 0.0, 0.0, 0.0));
        let sizes = record[8..].iter().all(|size| (0.0..=HUGE).contains(size));
        (!(rotations && sizes)).then_some(ErrorKind::InvalidParameters)
    }

    /// As a [`Joint`](crate::kernel::model::joint::Joint) gives them.
    fn fields(&self) -> [f32; field::COUNT] {
        let [mean, axes] = [self.mean, self.axes].map(|q| q.broadcast::<f32>().normalize());
        let (free, mut fields) = (self.free_axes(), [self.radius; field::COUNT]);
        fields[field::MEAN..][..4].copy_from_slice(&mean.to_array());
        for k in 0..3 {
            let axis = axes.rotate(Vector::from_array(each!(3, |c| f32::from(c == k))));
            let basis = (mean * Quaternion::new(axis, 0.0)).normalize();
            fields[field::BASIS + 4 * k..][..4].copy_from_slice(&basis.to_array());
            let (deviation, inverse, slack) = match self.deviations[k] {
                deviation if free[k] => (deviation, deviation.recip(), ROUNDING),
                _ => (0.0, 0.0, self.play + ROUNDING),
            };
            let reach = Some(deviation * self.radius).filter(|&reach| reach >= TINY).unwrap_or(0.0);
            fields[field::DEVIATION + k] = deviation;
            fields[field::INVERSE_DEVIATION + k] = inverse;
            fields[field::REACH + k] = reach;
            fields[field::INVERSE_REACH + k] = reach.max(TINY).recip();
            fields[field::SLACK + k] = slack;
        }
        fields
    }
}

/// A [`JointModel`] for each joint of a skeleton.
///
/// ```
/// use quatkern::model::{JointModel, JointModels, LimitOptions};
/// use quatkern::{Grid, GridMut, Kernels, Quat, Vec3};
/// let knee = JointModel::hinge(Quat::IDENTITY, Vec3::new(1.0, 0.0, 0.0), 0.0, 2.5);
/// let models = JointModels::new(&[JointModel::default(), knee])?;
/// let mut pose = [Quat::IDENTITY, Quat::new(-0.6, 0.0, 0.0, 0.8)];
/// let pose = GridMut::new(&mut pose, 2)?;
/// Kernels::fastest().project_to_limits(pose, &models, pose.into(), &LimitOptions::default())?;
/// assert!(pose.row(0)?.get(1).is_some_and(|knee| knee.x.abs() < 1e-5));
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone)]
pub struct JointModels {
    parameters: Vec<f32>,
    /// Padded with joints that have no limit.
    tables: Vec<FieldTable>,
    /// If there are too few joints to fill a group, a whole table of each.
    repeated: Vec<FieldTable>,
}

impl JointModels {
    /// The most joints.
    pub const MAX_JOINTS: usize = MAX_JOINTS;

    /// From models that were entered by hand, or fitted and then changed. An error names the joint
    /// that is not finite or out of range.
    pub fn new(joints: &[JointModel]) -> Result<Self> {
        Self::build(joints.len(), &|joint| joints[joint])
    }

    fn build(joints: usize, model_of: &dyn Fn(usize) -> JointModel) -> Result<Self> {
        check_joint_count(joints, Self::MAX_JOINTS)?;
        let mut parameters = parameters::begin(Kind::JointModels, &[joints], RECORD * joints)?;
        let repeat = |model: JointModel| model.fields().map(|field| [Block([field; BLOCK]); _]);
        let padding = repeat(JointModel::default());
        let mut tables = try_filled(padding, joints.div_ceil(TABLE_JOINTS))?;
        let mut repeated = try_filled(padding, if joints < BLOCK { joints } else { 0 })?;
        for joint in 0..joints {
            let model = model_of(joint);
            if let Some(fault) = model.fault() {
                return Err(fault.at(joint));
            }
            parameters.extend(model.to_record());
            for (blocks, field) in tables[joint / TABLE_JOINTS].iter_mut().zip(model.fields()) {
                blocks[joint % TABLE_JOINTS / BLOCK].0[joint % BLOCK] = field;
            }
            if let Some(table) = repeated.get_mut(joint) {
                *table = repeat(model);
            }
        }
        Ok(Self { parameters, tables, repeated })
    }

    /// Rebuilds the models from their [`parameters`](Self::parameters), with the checks of
    /// [`new`](Self::new).
    pub fn from_parameters(parameters: &[f32]) -> Result<Self> {
        let joints = Parser::new(Kind::JointModels, parameters)?.count()?;
        let (records, rest) = parameters[3..].as_chunks();
        parameters::valid(records.len() == joints && rest.is_empty())?;
        Self::build(joints, &|joint| JointModel::from_record(&records[joint]))
    }

    /// 1, 1, the number of joints, and then 14 floats per joint: the fields of [`JointModel`] in
    /// their order.
    pub fn parameters(&self) -> &[f32] {
        &self.parameters
    }

    /// The number of joints, which is at least 1.
    pub fn joint_count(&self) -> usize {
        self.records().len()
    }

    /// The model of a joint, if there is that joint.
    pub fn joint(&self, joint: usize) -> Option<JointModel> {
        self.records().get(joint).map(JointModel::from_record)
    }

    fn records(&self) -> &[[f32; RECORD]] {
        self.parameters[3..].as_chunks().0
    }
}

impl fmt::Debug for JointModels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.records().iter().map(JointModel::from_record)).finish()
    }
}
