//! The offset from a joint to its target, worked out in `f64` for poses in doubles.
//!
//! Such poses may be so far from the origin that floats could not tell a joint from its target. The
//! offset between the two is small, so it can be narrowed, and the solvers then work in floats with
//! the joint as their origin.

use super::walk::Roots;
use crate::Vec3;
use crate::animation::kernel::Placement;
use crate::animation::run::{Characters, PerCharacter};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::{Poses, PosesMut};
use crate::kernel::Vector;
use crate::view::Group;

/// The offset from a joint to `target`. `downwards` gives the local transforms from the root down
/// to that joint, and they compose as transforms do, without shear.
pub fn offset_from_joint(
    downwards: &mut dyn Iterator<Item = Placement<f64>>,
    target: Vector<f64>,
) -> Vec3 {
    (target - position(downwards)).narrowed()
}

fn position(downwards: &mut dyn Iterator<Item = Placement<f64>>) -> Vector<f64> {
    downwards.fold(Placement::identity(), Placement::compose).translation
}

/// The offset to `target` from a `point` in a joint's frame. `upwards` gives the local transforms
/// from that joint up to the root, and they apply as matrices do, shear included.
pub fn offset_by_matrices(
    point: Vec3,
    upwards: &mut dyn Iterator<Item = Placement<f64>>,
    target: Vector<f64>,
) -> Vec3 {
    (target - upwards.fold(point.into(), |point, joint| joint.of_point(point))).narrowed()
}

/// Poses whose translations are doubles, with the root transforms and the targets of a call.
pub struct DoublePoses<'a> {
    poses: Poses<'a>,
    skeleton: &'a Skeleton,
    roots: Option<&'a Roots<'a>>,
    targets: &'a PerCharacter<'a, Vec3>,
}

impl<'a> DoublePoses<'a> {
    /// `None` unless the translations are doubles.
    #[inline(always)]
    pub fn new(
        poses: &PosesMut<'a>,
        skeleton: &'a Skeleton,
        roots: Option<&'a Roots<'a>>,
        targets: &'a PerCharacter<'a, Vec3>,
    ) -> Option<Self> {
        poses.translations.0.is_double().then(|| Self {
            poses: (*poses).into(),
            skeleton,
            roots,
            targets,
        })
    }

    /// [`offset_from_joint`] for a group of characters. `characters` has their rows in the poses,
    /// and then their indices among the roots and the targets.
    #[inline(never)]
    pub fn offsets_from_joint(&self, characters: [Characters; 2], joint: usize) -> Group<Vec3> {
        self.offsets(characters, &|local, root, target| {
            offset_from_joint(
                &mut root.into_iter().chain(self.skeleton.path_to(joint).map(local)),
                target,
            )
        })
    }

    /// [`offset_by_matrices`] for a group of characters. `characters` has their rows in the poses,
    /// and then their indices among the roots and the targets.
    #[inline(never)]
    pub fn offsets_by_matrices(
        &self,
        characters: [Characters; 2],
        joint: usize,
        point: Vec3,
    ) -> Group<Vec3> {
        self.offsets(characters, &|local, root, target| {
            offset_by_matrices(point, &mut self.upwards(joint).map(local).chain(root), target)
        })
    }

    /// The offset from where the matrices put the joint `end` to where the transforms put the joint
    /// `start`. The targets play no part.
    #[inline(never)]
    pub fn offsets_back_to(
        &self,
        characters: [Characters; 2],
        [start, end]: [usize; 2],
    ) -> Group<Vec3> {
        self.offsets(characters, &|local, root, _| {
            let start =
                position(&mut root.into_iter().chain(self.skeleton.path_to(start).map(local)));
            offset_by_matrices(Vec3::ZERO, &mut self.upwards(end).map(local).chain(root), start)
        })
    }

    fn upwards(&self, joint: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(joint), |&own| self.skeleton.parent(own))
    }

    fn offsets(&self, [rows, some]: [Characters; 2], find: FindOffset<'_>) -> Group<Vec3> {
        rows.each_lane(&|lane| {
            let (row, character) = (rows.range().start + lane, some.range().start + lane);
            let Ok(pose) = self.poses.row(row) else { return Vec3::ZERO };
            let root = self.roots.map(|roots| roots.in_doubles(character));
            find(&pose.reader_of_doubles(), root, Vector::from_array(self.targets.exact(character)))
        })
    }
}

/// Gives one character's offset from its local transforms, its root transform and its target.
type FindOffset<'a> =
    &'a dyn Fn(&dyn Fn(usize) -> Placement<f64>, Option<Placement<f64>>, Vector<f64>) -> Vec3;
