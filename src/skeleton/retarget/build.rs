//! From two skeletons and their references to the tables of a retargeting.

use super::{Factors, Retarget, Rotations, Traveller, seen_from};
use crate::kernel::geometry::rotation_between;
use crate::kernel::transform::mirrored;
use crate::kernel::{Placement, Quaternion, Vector};
use crate::run::picks::Pick;
use crate::simd::BLOCK;
use crate::skeleton::Skeleton;
use crate::skeleton::reference::{Reference, matrix_of};
use crate::types::{try_collect, try_extend, try_filled};
use crate::view::threads::shareable_options;
use crate::view::{Components, Group, Transforms};
use crate::{ErrorKind, Mat4, Quat, Result, Vec3};
use core::iter::{once, successors};

/// How to build a [`Retarget`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RetargetOptions<'a> {
    /// A local pose of the source, or else its rest pose. The two references must be the same
    /// stance, such as a T-pose on the ground.
    pub source_reference: Option<Transforms<'a>>,
    /// Likewise of the target.
    pub target_reference: Option<Transforms<'a>>,
    /// First swings each bone of the target's reference to point as the source's does, for stances
    /// that differ. A bone runs from a mapped joint below the hips to its only mapped child. The
    /// lowest mapped joint keeps its height.
    pub align_bones: bool,
    /// First moves each reference along the ground until its hips, or the highest mapped joint above
    /// them, are over the origin. Use it for frames of a recording, which stand anywhere: a pose
    /// would keep that offset, and root motion would swing the character around it.
    pub center_references: bool,
    /// From the source's model space to the target's, if they face different ways or have different
    /// up axes.
    pub rotation: Quat,
    /// Up, in the target's model space. The default is y.
    pub up: Vec3,
    /// How far the target travels for each unit that the source does. The default is the ratio of
    /// the heights of their hips above their lowest mapped joints, in the references.
    pub travel_scale: Option<f32>,
}

shareable_options!(RetargetOptions {
    plain: [align_bones, center_references, rotation, up, travel_scale],
    views: [source_reference, target_reference],
    nested: [],
});

impl Default for RetargetOptions<'_> {
    fn default() -> Self {
        Self {
            source_reference: None,
            target_reference: None,
            align_bones: false,
            center_references: false,
            rotation: Quat::IDENTITY,
            up: Vec3::new(0.0, 1.0, 0.0),
            travel_scale: None,
        }
    }
}

impl Retarget {
    /// Builds a retargeting. `sources` has, for each joint of `target`, the joint of `source` that
    /// it follows, or none if it keeps its reference. `hips` is the joint of `target` that travels.
    ///
    /// An error names a joint whose source is out of range, hips that have no source, or a joint
    /// whose reference is not finite or has a scale of 0. Without a travel scale, it is an error if
    /// either's hips are not above any mapped joint.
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
        ErrorKind::InvalidOption.unless(is_usable && up.all_finite() && up != Vec3::ZERO)?;
        let mut builder = Builder {
            source: Reference::new(source, options.source_reference.unwrap_or(source.rest()))?,
            target: Reference::new(target, options.target_reference.unwrap_or(target.rest()))?,
            sources,
            turn: rotation.broadcast::<f32>().normalize(),
        };
        let up = Vector::from_array(up.broadcast::<f32>().rescale().unit());
        if options.center_references {
            builder.center(hips, up);
        }
        if options.align_bones {
            // Straightened legs must not push the feet into the ground.
            let [before, _] = builder.hip_heights(hips, up);
            builder.align_bones(hips)?;
            let [after, _] = builder.hip_heights(hips, up);
            builder.target.shift(hips, up * (after - before));
        }
        let [own, other] = builder.hip_heights(hips, up);
        let travel_scale = match options.travel_scale {
            Some(scale) if scale.is_finite() && scale >= 0.0 => scale,
            Some(_) => return Err(ErrorKind::InvalidOption.into()),
            None if (own / other).is_normal() => own / other,
            None => return Err(ErrorKind::NotPositive.at(hips)),
        };
        let mut rotations = Vec::new();
        for first in (0..joints).step_by(BLOCK) {
            try_extend(&mut rotations, once(builder.rotations(first)?))?;
        }
        let travellers = builder.travellers(hips, travel_scale)?;
        let (rotation, reference) = (Quat::from_first(builder.turn), builder.target.blocks);
        Ok(Self { joints, source_joints, travel_scale, rotation, reference, rotations, travellers })
    }
}

struct Builder<'a> {
    source: Reference<'a>,
    target: Reference<'a>,
    sources: &'a dyn Fn(usize) -> Option<usize>,
    turn: Quaternion<f32>,
}

impl Builder<'_> {
    /// Of the target's hips and of the source's, above the lowest mapped joint of the body.
    fn hip_heights(&self, hips: usize, up: Vector<f32>) -> [f32; 2] {
        let heights = |joint: usize| {
            let source = self.turn.rotate(self.source.model[(self.sources)(joint)?].translation);
            Some([self.target.model[joint].translation.dot(up), source.dot(up)])
        };
        let (top, skeleton) = (heights(hips).unwrap_or_default(), self.target.skeleton);
        let body = (0..skeleton.joint_count()).filter(|&joint| skeleton.is_within(joint, hips));
        let lowest = body.filter_map(heights).fold(top, |a, b| [a[0].min(b[0]), a[1].min(b[1])]);
        [top[0] - lowest[0], top[1] - lowest[1]]
    }

    fn center(&mut self, hips: usize, up: Vector<f32>) {
        let pair = |joint| Some((joint, (self.sources)(joint)?));
        let Some((own, other)) = self.target.skeleton.path_to(hips).find_map(pair) else { return };
        let source_up = self.turn.conjugate().rotate(up);
        for (reference, joint, up) in
            [(&mut self.target, own, up), (&mut self.source, other, source_up)]
        {
            let place = reference.model[joint].translation;
            reference.shift(joint, up * place.dot(up) - place);
        }
    }

    fn mapped_parent(&self, joint: usize) -> Option<usize> {
        let skeleton = self.target.skeleton;
        ancestry(skeleton, skeleton.parent(joint)).find(|&above| (self.sources)(above).is_some())
    }

    fn align_bones(&mut self, hips: usize) -> Result<()> {
        let (skeleton, joints) = (self.target.skeleton, self.target.model.len());
        // For each joint, how many bones it starts, and the last as it sees that and in the source.
        let mut bones = try_filled((0, [Vector::zero(); 2]), joints)?;
        for end in 0..joints {
            let Some(start) = self.mapped_parent(end) else { continue };
            let [Some(from), Some(to)] = [start, end].map(self.sources) else { continue };
            let wanted = self.source.model[to].translation - self.source.model[from].translation;
            let own = seen_from(self.target.model[start], self.target.model[end]);
            bones[start] = (bones[start].0 + 1, [own, self.turn.rotate(wanted)]);
        }
        for (joint, (count, [own, wanted])) in bones.into_iter().enumerate() {
            self.target.place(joint);
            if count == 1 && joint != hips && skeleton.is_within(joint, hips) {
                let own = self.target.model[joint].rotation.rotate(own);
                self.target.swing(joint, rotation_between(own, wanted));
            }
        }
        Ok(())
    }

    /// The joints of the source whose rotations multiply to that of `to` as `from` sees it, each
    /// with the signs that it takes.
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

    /// Of the eight joints from `first`.
    fn rotations(&self, first: usize) -> Result<Rotations> {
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
            // A lane without a factor reads what another does, which costs nothing more.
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
        Ok(Rotations { factors: try_collect((0..longest).map(factors))?, maps })
    }

    fn travellers(&self, hips: usize, scale: f32) -> Result<Vec<Traveller>> {
        let (mut travellers, mut before) = (Vec::new(), Placement::identity());
        for joint in self.target.skeleton.path_to(hips) {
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

/// A joint, its parent, and so on to a root.
fn ancestry(skeleton: &Skeleton, joint: Option<usize>) -> impl Iterator<Item = usize> {
    successors(joint, |&joint| skeleton.parent(joint))
}
