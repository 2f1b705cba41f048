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
use alloc::vec::Vec;
use core::f32::consts::FRAC_PI_2;
use core::fmt;
use parameters::{Kind, Parser};
use tables::{FieldTable, InEveryLane, ModelsAt, TABLE_JOINTS};

const KIND: Kind = Kind { tag: 1, latest_layout: 2 };
/// The floats of one joint among the parameters.
const RECORD: usize = 20;
/// A record of layout 1 ends before the stops.
const RECORD_OF_LAYOUT_1: usize = 14;
/// The floats before the records: the kind, the layout and the number of joints.
const HEADER: usize = 3;

/// An axis with a smaller deviation than this is always locked, and a smaller semi-axis of the
/// limit counts as 0.
const TINY: f32 = 1e-9;
/// The largest deviation, radius, threshold or play.
pub(crate) const HUGE: f32 = 1e9;

/// A joint's range of motion and its limit: a Gaussian distribution about a mean rotation, cut off
/// at an ellipsoid and at optional stops on each axis. For a hinge, use [`hinge`](Self::hinge).
///
/// A rotation q has the *tangent* y = Uᵀ·log(mean*·q), in half-angle radians, where the columns
/// of U are the axes. Its *scaled tangent* s is y/σ on free axes and 0 on locked ones. It is
/// within the limit if |s| ≤ radius, y is between the stops of each free axis, and |y| ≤ play on
/// each locked axis.
///
/// The default has no limit. The deviations, radius, lock threshold, play and high stops may be
/// from 0 to 1e9, and the low stops from −1e9 to 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointModel {
    /// The centre of the joint's range. Like the joint's rotation, it is relative to the parent. It
    /// may have any length but zero.
    pub mean: Quat,
    /// The rotation that takes the x, y and z axes of the joint's own frame to the three axes of
    /// the limit. It may have any length but zero.
    pub axes: Quat,
    /// The standard deviation σ along each axis, in half-angle radians. A fit puts the largest
    /// first.
    pub deviations: [f32; 3],
    /// The size of the limit's ellipsoid, in deviations: along axis k the joint can turn
    /// 2·radius·σₖ rad either way, unless a stop comes first.
    pub radius: f32,
    /// An axis is locked if its deviation is below this. The default is 1e-4.
    pub lock_threshold: f32,
    /// How far the joint may move on a locked axis, in half-angle radians. The default is 1e-4.
    pub play: f32,
    /// The lower stop on each axis: the least allowed tangent, in half-angle radians from the mean.
    /// An axis has no stops if both are 0, which is the default.
    pub low_stops: [f32; 3],
    /// The upper stop on each axis: the greatest allowed tangent, in half-angle radians from the
    /// mean. A fit puts the stops at the extremes of the frames that it was given.
    pub high_stops: [f32; 3],
}

impl Default for JointModel {
    fn default() -> Self {
        Self::new(Quat::IDENTITY, Quat::IDENTITY, [1.0; 3], 2.0)
    }
}

impl JointModel {
    /// A model entered by hand. A deviation of 0 locks its axis.
    pub const fn new(mean: Quat, axes: Quat, deviations: [f32; 3], radius: f32) -> Self {
        let (low_stops, high_stops) = ([0.0; 3], [0.0; 3]);
        Self {
            mean,
            axes,
            deviations,
            radius,
            lock_threshold: 1e-4,
            play: 1e-4,
            low_stops,
            high_stops,
        }
    }

    /// A joint that turns from `rest` by `low` to `high` radians about `axis`, which is in its own
    /// frame. The ends are two deviations from the mean. [`JointModels::new`] refuses a hinge whose
    /// axis is zero, or whose `low` is above its `high`.
    pub fn hinge(rest: Quat, axis: Vec3, low: f32, high: f32) -> Self {
        let has_axis = f32::from(axis != Vec3::ZERO);
        let axis = Vector::from_array(axis.broadcast::<f32>().rescale().unit());
        let mean = rest.broadcast::<f32>() * from_rotation_vector(axis * (0.5 * (low + high)));
        let axes = rotation_between(Vector::new(1.0, 0.0, 0.0), axis).scaled(has_axis);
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

    /// The low and the high stop of axis `k`, which are at most a half turn from the mean.
    fn stops(&self, k: usize) -> [f32; 2] {
        match [self.low_stops[k], self.high_stops[k]] {
            [low, high] if low < high && self.free_axes()[k] => {
                [low.max(-FRAC_PI_2), high.min(FRAC_PI_2)]
            }
            _ => [-FRAC_PI_2, FRAC_PI_2],
        }
    }

    fn to_record(self) -> [f32; RECORD] {
        let ([a, b, c, d], [e, f, g, h]) = (self.mean.to_array(), self.axes.to_array());
        let Self { deviations: [x, y, z], radius, lock_threshold, play, .. } = self;
        let ([i, j, k], [l, m, n]) = (self.low_stops, self.high_stops);
        [a, b, c, d, e, f, g, h, x, y, z, radius, lock_threshold, play, i, j, k, l, m, n]
    }

    /// Reads a record of either layout. One of layout 1 gets no stops.
    fn from_record(stored: &[f32]) -> Self {
        let mut record = [0.0; RECORD];
        record[..stored.len()].copy_from_slice(stored);
        let [a, b, c, d, e, f, g, h, x, y, z, radius, lock_threshold, play, i, j, k, l, m, n] =
            record;
        let (mean, axes) = (Quat::new(a, b, c, d), Quat::new(e, f, g, h));
        let (deviations, low_stops, high_stops) = ([x, y, z], [i, j, k], [l, m, n]);
        Self { mean, axes, deviations, radius, lock_threshold, play, low_stops, high_stops }
    }

    /// Why the model is not valid, if it is not.
    fn fault(&self) -> Option<ErrorKind> {
        let record = self.to_record();
        if !record.iter().all(|value| value.is_finite()) {
            return Some(ErrorKind::NonFinite);
        }
        let rotations = ![self.mean, self.axes].contains(&Quat::new(0.0, 0.0, 0.0, 0.0));
        let others = [self.radius, self.lock_threshold, self.play];
        let sizes = [self.deviations, others, self.low_stops.map(|low| -low), self.high_stops];
        let sizes = sizes.as_flattened().iter().all(|size| (0.0..=HUGE).contains(size));
        (!(rotations && sizes)).then_some(ErrorKind::InvalidParameters)
    }

    /// The values that the formulas read through a
    /// [`Joint`](crate::animation::kernel::joint::Joint), worked out once.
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
            let [low, high] = self.stops(k);
            fields[field::LOW + k] = low;
            fields[field::HIGH + k] = high;
            fields[field::MIDDLE + k] = 0.5 * (low.max(-reach) + high.min(reach));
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
    /// The fields of the joints, side by side. The last table is padded with joints that have no
    /// limit.
    tables: Vec<FieldTable>,
    /// If there are too few joints to fill a group, a table for each joint with that joint in every
    /// lane. Otherwise it is empty.
    repeated: Vec<FieldTable>,
}

impl JointModels {
    /// The most joints.
    pub const MAX_JOINTS: usize = MAX_JOINTS;

    /// Builds the set from models that were entered by hand, or fitted and then changed. An error
    /// names the first joint whose model is not finite or is out of range.
    pub fn new(joints: &[JointModel]) -> Result<Self> {
        let count = joints.len();
        check_joint_count(count, Self::MAX_JOINTS)?;
        let mut parameters = parameters::begin(KIND, &[count], RECORD * count)?;
        parameters.extend(joints.iter().flat_map(|model| model.to_record()));
        Self::build(parameters)
    }

    /// Builds the tables from parameters whose header and length have been checked.
    fn build(parameters: Vec<f32>) -> Result<Self> {
        let joints = records(&parameters).len();
        let repeat = |model: JointModel| model.fields().map(|field| [Block([field; BLOCK]); _]);
        let padding = repeat(JointModel::default());
        let mut tables = try_filled(padding, joints.div_ceil(TABLE_JOINTS))?;
        let mut repeated = try_filled(padding, if joints < BLOCK { joints } else { 0 })?;
        for (joint, model) in records(&parameters).map(JointModel::from_record).enumerate() {
            if let Some(fault) = model.fault() {
                return Err(fault.at(joint));
            }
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
        let joints = Parser::new(KIND, parameters)?.count()?;
        let records = records(parameters);
        parameters::valid(records.len() == joints && records.remainder().is_empty())?;
        check_joint_count(joints, Self::MAX_JOINTS)?;
        Self::build(parameters::copied(parameters)?)
    }

    /// The models as an array of floats: the tag 1, the layout's version, the number of joints, and
    /// then the fields of each [`JointModel`] in their order. A joint has 20 floats in layout 2.
    /// Layout 1 has only the 14 before the stops, and models that were loaded from layout 1 are
    /// returned in layout 1.
    pub fn parameters(&self) -> &[f32] {
        &self.parameters
    }

    /// The number of joints, which is at least 1.
    pub fn joint_count(&self) -> usize {
        records(&self.parameters).len()
    }

    /// The model of a joint, or `None` if the joint is out of range.
    pub fn joint(&self, joint: usize) -> Option<JointModel> {
        records(&self.parameters).nth(joint).map(JointModel::from_record)
    }

    /// The tables for a grid of `rows` poses. Lanes normally run across the joints. If there are
    /// too few joints to fill them, and the grids `can_transpose`, they run down the rows instead.
    pub(crate) fn for_grid(
        &self,
        rows: usize,
        can_transpose: impl FnOnce() -> bool,
    ) -> ModelsAt<'_> {
        let down = !self.repeated.is_empty() && rows >= BLOCK && can_transpose();
        ModelsAt { tables: if down { &self.repeated } else { &self.tables }, down }
    }

    /// One joint's model, for formulas that have a character in each lane.
    #[inline(always)]
    pub(crate) fn in_every_lane(&self, joint: usize) -> InEveryLane<'_> {
        InEveryLane(&self.tables[joint / TABLE_JOINTS], joint)
    }
}

/// The floats of each joint, from parameters with a valid header.
fn records(parameters: &[f32]) -> core::slice::ChunksExact<'_, f32> {
    let floats = if parameters[1] == 1.0 { RECORD_OF_LAYOUT_1 } else { RECORD };
    parameters[HEADER..].chunks_exact(floats)
}

impl fmt::Debug for JointModels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(records(&self.parameters).map(JointModel::from_record)).finish()
    }
}
