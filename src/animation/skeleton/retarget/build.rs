//! From two skeletons and their references to the tables of a retargeting.

use super::align::Bones;
use super::rigs::{RigPair, ancestry};
use super::{Factors, Retarget, RetargetOptions, RotationTable, Traveller, seen_from};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored;
use crate::animation::run::picks::Pick;
use crate::animation::skeleton::Skeleton;
use crate::animation::skeleton::reference::{Reference, matrix_of};
use crate::kernel::Quaternion;
use crate::simd::BLOCK;
use crate::types::{try_collect, try_extend};
use crate::view::{Components, Group};
use crate::{ErrorKind, Mat4, Quat, Result};
use alloc::vec::Vec;
use core::iter::once;

impl Retarget {
    /// Builds a retargeting. `sources` has, for each joint of `target`, the joint of `source` that
    /// it follows, or none if it keeps its reference. `hips` is the target's pelvis: the joint
    /// whose translation carries the character.
    ///
    /// The ground is taken to pass through the origin of each model space. A reference pose whose
    /// feet are below the ground, as in the rest pose of a BVH file, is first raised to stand on
    /// it. If your ground is elsewhere, give both reference poses, each standing on its own ground.
    ///
    /// An error names a joint whose source is out of range, hips that have no source, or a joint
    /// whose reference is not finite or has a scale of 0. Unless the options give a travel scale,
    /// it is an error if either skeleton has no joint lower than its hips, since the scale comes
    /// from their heights. [`AmbiguousUp`](ErrorKind::AmbiguousUp) means that the options must give
    /// the up axis, or the rotation between skeletons whose up axes differ.
    pub fn new(
        target: &Skeleton,
        source: &Skeleton,
        sources: &[Option<usize>],
        hips: usize,
        options: &RetargetOptions<'_>,
    ) -> Result<Self> {
        ErrorKind::JointCountMismatch.unless_equal(target.joint_count(), sources.len())?;
        Self::build(target, source, &|joint| sources[joint], hips, options)
    }

    pub(crate) fn build(
        target: &Skeleton,
        source: &Skeleton,
        sources: &dyn Fn(usize) -> Option<usize>,
        hips: usize,
        options: &RetargetOptions<'_>,
    ) -> Result<Self> {
        let (joints, source_joints) = (target.joint_count(), source.joint_count());
        let is_stray = |&joint: &usize| sources(joint).is_some_and(|from| from >= source_joints);
        let stray = (0..joints).find(is_stray);
        if let Some(joint) = stray.or((hips >= joints || sources(hips).is_none()).then_some(hips)) {
            return Err(ErrorKind::IndexOutOfRange.at(joint));
        }
        let RetargetOptions { rotation, up, .. } = *options;
        let is_usable = rotation.all_finite() && rotation.to_array() != [0.0; 4];
        ErrorKind::InvalidOption.unless(is_usable && up.all_finite())?;
        let is_scale = |scale: f32| scale.is_finite() && scale >= 0.0;
        ErrorKind::InvalidOption.unless(options.travel_scale.is_none_or(is_scale))?;
        let mut rigs = RigPair {
            source: Reference::new(source, options.source_reference.unwrap_or(source.rest()))?,
            target: Reference::new(target, options.target_reference.unwrap_or(target.rest()))?,
            sources,
            hips,
            turn: rotation.broadcast::<f32>().normalize(),
        };
        let travel_scale = rigs.match_references(options)?;
        let mut rotations = Vec::new();
        for first in (0..joints).step_by(BLOCK) {
            try_extend(&mut rotations, once(rigs.rotations(first)?))?;
        }
        let travellers = rigs.travellers(travel_scale)?;
        let (rotation, reference) = (Quat::from_first(rigs.turn), rigs.target.blocks);
        Ok(Self { joints, source_joints, travel_scale, rotation, reference, rotations, travellers })
    }
}

impl RigPair<'_> {
    /// Makes the references face the same way, stand at the origin in the same stance, and have
    /// their feet on the ground. Returns the travel scale.
    fn match_references(&mut self, options: &RetargetOptions<'_>) -> Result<f32> {
        let up = self.orient(options)?;
        let are_both_given = options.source_reference.and(options.target_reference).is_some();
        let bones = match (options.align_bones, are_both_given) {
            (true, _) => Some(Bones::All),
            (false, false) => Some(Bones::OfDifferingLimbs),
            (false, true) => None,
        };
        let Some(up) = up else {
            // A rig that does not stand, such as a hand, has no heights to match.
            bones.map_or(Ok(()), |bones| self.align(bones))?;
            let travel_scale = options.travel_scale.filter(|_| !options.center_references);
            return travel_scale.ok_or(ErrorKind::AmbiguousUp.into());
        };
        self.center(up, options.center_references);
        if let Some(bones) = bones {
            // Straightened legs must not push the feet into the ground.
            let [before, _] = self.hip_heights(up);
            self.align(bones)?;
            let [after, _] = self.hip_heights(up);
            if after != before {
                self.target.shift(self.hips, up * (after - before));
            }
        }
        let [own, other] = self.hip_heights(up);
        let ratio = Some(own / other).filter(|ratio| ratio.is_normal());
        if !(are_both_given && self.has_own_ground(up)) {
            self.stand_on_ground(up, ratio);
        }
        options.travel_scale.or(ratio).ok_or(ErrorKind::NotPositive.at(self.hips))
    }

    /// The source joints whose local rotations multiply to the rotation of `to` relative to `from`.
    /// The route goes up from `from` to the common ancestor, and then down. Each joint comes with
    /// the signs that conjugate its rotation on the way up, and that account for mirroring scales.
    fn route(&self, from: Option<usize>, to: usize) -> Result<Vec<(usize, Quaternion<f32>)>> {
        let skeleton = self.source.skeleton;
        let ones = Quaternion::from_array([1.0; 4]);
        let signs = |joint| mirrored(ones, self.source.parent(joint).scale);
        let up = ancestry(skeleton, from).take_while(|&joint| !skeleton.is_within(to, joint));
        let is_above = |joint| from.is_some_and(|from| skeleton.is_within(from, joint));
        let down = skeleton.path_to(to).filter(|&joint| !is_above(joint));
        let mut route = Vec::new();
        for step in up.map(|j| (j, signs(j).conjugate())).chain(down.map(|j| (j, signs(j)))) {
            try_extend(&mut route, once(step))?;
        }
        Ok(route)
    }

    /// The tables for the rotations of the eight target joints from `first`.
    fn rotations(&self, first: usize) -> Result<RotationTable> {
        let (mut maps, mut routes) = (Group::<Mat4>::default(), <[Vec<_>; BLOCK]>::default());
        for (lane, joint) in (first..self.target.model.len()).take(BLOCK).enumerate() {
            let Some(source) = (self.sources)(joint) else {
                maps.set::<f32>(lane, matrix_of(|q| self.target.local(joint).rotation.scaled(q.w)));
                continue;
            };
            let anchor = self.mapped_parent(joint).and_then(self.sources);
            let above = anchor.map_or(Quaternion::identity(), |j| self.source.model[j].rotation);
            let (before, after) =
                (self.turn * above, self.turn * self.source.model[source].rotation);
            maps.set::<f32>(
                lane,
                matrix_of(|q| self.target.turned(joint, (before * q).mul_conjugate(after))),
            );
            routes[lane] = self.route(anchor, source)?;
        }
        let factors = |index: usize| {
            let steps = routes.each_ref().map(|route| route.get(index));
            // A lane whose route has ended reads the same joint as another lane, which needs no
            // extra load.
            let spare = steps.into_iter().flatten().next().map_or(0, |step| step.0);
            let mut signs = Group::<Quat>::default();
            for (lane, step) in steps.into_iter().enumerate() {
                step.inspect(|step| signs.set::<f32>(lane, step.1));
            }
            Factors {
                joints: Pick::new(steps.map(|step| step.map_or(spare, |step| step.0) as u16)),
                signs,
            }
        };
        let longest = routes.iter().map(Vec::len).max().unwrap_or(0);
        Ok(RotationTable { factors: try_collect((0..longest).map(factors))?, maps })
    }

    /// The hips and the mapped joints above them, from the root down.
    fn travellers(&self, scale: f32) -> Result<Vec<Traveller>> {
        let (mut travellers, mut before) = (Vec::new(), Placement::identity());
        for joint in self.target.skeleton.path_to(self.hips) {
            let Some(source) = (self.sources)(joint) else { continue };
            let (model, axes, mut path) =
                (self.source.model[source], self.turn * before.rotation, Vec::new());
            self.source
                .skeleton
                .path_to(source)
                .try_for_each(|j| try_extend(&mut path, once(j)))?;
            let translation =
                self.target.moved(joint, seen_from(before, model), |v| axes.rotate(v) * scale);
            try_extend(&mut travellers, once(Traveller { joint, path, translation }))?;
            before = model;
        }
        Ok(travellers)
    }
}
