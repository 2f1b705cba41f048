//! What an aim is asked to do, and the check of that.

use crate::animation::ik::walk::check_descent;
use crate::animation::limits::JointModels;
use crate::animation::skeleton::Skeleton;
use crate::kernel::Vector;
use crate::view::Components;
use crate::{ErrorKind, Floats, FloatsMut, Result, Vec3, Vec3s, View};
use core::f32::consts::{FRAC_PI_4, PI};

/// The least squared sine of the angle between the axis and the up axis. If they are more nearly in
/// line, they do not define a roll.
const IN_LINE: f32 = 1e-6;

/// A look-at: a joint to point at each character's target, and the ancestors that share the turn.
/// Each view has one element per character.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Aim<'a> {
    pub(super) joints: ShortList<usize>,
    pub(super) shares: ShortList<f32>,
    /// The forward axis that is pointed at the target, in the last joint's own frame. It may have
    /// any length.
    pub axis: Vec3,
    /// Where the line of sight starts, such as at the eyes, in the last joint's own frame. The
    /// default is the joint.
    pub offset: Vec3,
    /// The last joint's up axis, in its own frame. The joint rolls about its line of sight to bring
    /// this axis towards `ups`. With zero, the default, it does not roll.
    pub up_axis: Vec3,
    /// The point that each character aims at: in model space, or in world space if the call has
    /// roots.
    pub targets: Vec3s<'a>,
    /// The direction that `up_axis` is rolled towards, in the same space as the targets. It may
    /// have any length. If it is zero, the default, the joint does not roll.
    pub ups: Vec3s<'a>,
    /// How strongly the aim applies, clamped to 0..1. The default is 1. With 0, that character's
    /// target is ignored, and may hold anything.
    pub weights: Floats<'a>,
    /// The largest angle, in radians, by which the last joint swings away from its animated
    /// direction in model space. Its roll has the same cap. The default is π.
    pub max_angles: Floats<'a>,
    /// When the target is within this angle of straight behind, the aim fades out, so that it does
    /// not flip from side to side. The default is π/4, and 0 turns the fade off. A turret never
    /// fades: that is a chain with a hinge whose range is 360° and no other joint about that axis,
    /// at a weight of 1 and with `max_angles` of π.
    pub fade_angles: Floats<'a>,
    /// Limits for the joints. There is one model for each joint of the skeleton, or one for each
    /// joint of this aim. When a joint stops at its limit, the other joints with a share above 0
    /// turn further to make up for it.
    pub limits: Option<&'a JointModels>,
    /// Receives the angle, in radians, by which the line of sight misses the target. It is measured
    /// with the model matrices, so it includes any shear from non-uniform scales.
    pub misses: Option<FloatsMut<'a>>,
}

/// A copy of a list of up to [`Aim::MAX_JOINTS`] items. A longer list is cut, but `len` keeps its
/// true length so that [`Aim::check`] refuses it.
#[derive(Clone, Copy, Debug)]
pub struct ShortList<T> {
    items: [T; Aim::MAX_JOINTS],
    len: usize,
}

impl<T: Copy + Default> ShortList<T> {
    #[inline]
    fn new(given: &[T]) -> Self {
        let items = core::array::from_fn(|i| given.get(i).copied().unwrap_or_default());
        Self { items, len: given.len() }
    }

    #[inline(always)]
    pub fn get(&self) -> &[T] {
        &self.items[..self.len.min(Aim::MAX_JOINTS)]
    }
}

impl<'a> Aim<'a> {
    /// The most joints that share a turn.
    pub const MAX_JOINTS: usize = 8;

    /// `joints`, such as spine, neck and head, share the turn equally, and the last one points.
    /// Each is an ancestor of the next; others may lie between.
    #[inline]
    pub fn new(joints: &[usize], axis: Vec3, targets: impl Into<Vec3s<'a>>) -> Self {
        Self {
            joints: ShortList::new(joints),
            shares: ShortList::new(&[]),
            axis,
            offset: Vec3::ZERO,
            up_axis: Vec3::ZERO,
            targets: targets.into(),
            ups: View::one(&Vec3::ZERO),
            weights: View::one(&1.0f32),
            max_angles: View::one(&PI),
            fade_angles: View::one(&FRAC_PI_4),
            limits: None,
            misses: None,
        }
    }

    /// Sets each joint's share of the turn. Only the ratios matter, and no share may be negative.
    /// If all are 0, the joints share equally.
    #[must_use]
    #[inline]
    pub fn with_shares(self, shares: &[f32]) -> Self {
        Self { shares: ShortList::new(shares), ..self }
    }

    /// Sets the [`offset`](Self::offset).
    #[must_use]
    pub fn with_offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Sets the [`up_axis`](Self::up_axis) and the [`ups`](Self::ups).
    #[must_use]
    pub fn with_up(self, up_axis: Vec3, ups: impl Into<Vec3s<'a>>) -> Self {
        Self { up_axis, ups: ups.into(), ..self }
    }

    /// Sets the [`weights`](Self::weights).
    #[must_use]
    pub fn with_weights(self, weights: impl Into<Floats<'a>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// Sets the [`max_angles`](Self::max_angles).
    #[must_use]
    pub fn with_max_angles(self, angles: impl Into<Floats<'a>>) -> Self {
        Self { max_angles: angles.into(), ..self }
    }

    /// Sets the [`limits`](Self::limits).
    #[must_use]
    pub fn with_limits(self, models: &'a JointModels) -> Self {
        Self { limits: Some(models), ..self }
    }

    /// The joint that points.
    #[inline(always)]
    pub(crate) fn tip(&self) -> usize {
        self.joints.get().last().copied().unwrap_or(0)
    }

    pub(crate) fn check(&self, skeleton: &Skeleton, characters: usize) -> Result<()> {
        let count = self.joints.len;
        crate::animation::pose::check_joint_count(count, Self::MAX_JOINTS)?;
        check_descent(skeleton, self.joints.get())?;
        let modelled = self.limits.map_or(count, JointModels::joint_count);
        ErrorKind::JointCountMismatch.unless(
            [0, count].contains(&self.shares.len)
                && [count, skeleton.joint_count()].contains(&modelled),
        )?;
        let across = unit(self.axis).cross(unit(self.up_axis));
        ErrorKind::InvalidOption.unless(
            self.shares.get().iter().all(|share| (0.0..=f32::MAX).contains(share))
                && [self.axis, self.offset, self.up_axis].iter().all(|v| v.all_finite())
                && self.axis != Vec3::ZERO
                && (self.up_axis == Vec3::ZERO || across.dot(across) > IN_LINE),
        )?;
        self.targets.expect_len(characters)?;
        self.ups.expect_len(characters)?;
        for numbers in [&self.weights, &self.max_angles, &self.fade_angles] {
            numbers.expect_len(characters)?;
        }
        self.misses.map_or(Ok(()), |misses| misses.expect_len(characters))
    }
}

#[inline]
pub fn unit(direction: Vec3) -> Vector<f32> {
    Vector::from_array(direction.broadcast::<f32>().rescale().unit())
}
