//! Poses of one skeleton, carried to another.
//!
//! A mapped joint turns from its reference, in model space, as its source does. Relative to its
//! nearest mapped ancestor, that needs only the source's joints between theirs, and so no kinematics.

use super::Skeleton;
use super::reference::{Reference, Sources, Targets, mapped, matrix_of, open};
use crate::kernel::geometry::rotation_between;
use crate::kernel::matrix::times;
use crate::kernel::transform::mirrored;
use crate::kernel::{Placement, Quaternion, Vector};
use crate::pose::PoseBlocks;
use crate::run::picks::{Pick, Rows};
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, lane_starts};
use crate::types::{try_collect, try_extend, try_filled};
use crate::view::{Block, Components, Group, Poses, PosesMut, Transforms};
use crate::{ErrorKind, Kernels, Mat4, Quat, Result, Vec3};
use core::fmt;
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
    /// From the source's model space to the target's, if they face different ways or have different
    /// up axes.
    pub rotation: Quat,
    /// Up, in the target's model space. The default is y.
    pub up: Vec3,
    /// How far the target travels for each unit that the source does. The default is the ratio of
    /// the heights of their hips above their lowest mapped joints, in the references.
    pub travel_scale: Option<f32>,
}

impl Default for RetargetOptions<'_> {
    fn default() -> Self {
        Self {
            source_reference: None,
            target_reference: None,
            align_bones: false,
            rotation: Quat::IDENTITY,
            up: Vec3::new(0.0, 1.0, 0.0),
            travel_scale: None,
        }
    }
}

/// One more rotation of the source in the product of each of eight joints.
#[derive(Clone, Copy)]
struct Factors {
    joints: Pick,
    /// They invert the rotation, or mirror it. A product that has ended has zeros.
    signs: Group<Quat>,
}

/// What makes the rotations of eight joints.
#[derive(Clone)]
struct Rotations {
    factors: Vec<Factors>,
    maps: Group<Mat4>,
}

/// The hips, or a mapped joint above them.
#[derive(Clone)]
struct Traveller {
    joint: usize,
    /// The source's joints, from a root down to this one's source.
    path: Vec<usize>,
    /// From the source's position, as the traveller before it sees that.
    translation: [Vector<f32>; 4],
}

/// How to carry the poses of one skeleton to another, with other proportions, bone axes and joints.
/// It is immutable, so threads can share it.
#[derive(Clone)]
pub struct Retarget {
    joints: usize,
    source_joints: usize,
    travel_scale: f32,
    reference: Vec<Block>,
    rotations: Vec<Rotations>,
    travellers: Vec<Traveller>,
}

struct Builder<'a> {
    source: Reference<'a>,
    target: Reference<'a>,
    sources: &'a dyn Fn(usize) -> Option<usize>,
    turn: Quaternion<f32>,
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
        let reference = builder.target.blocks;
        Ok(Self { joints, source_joints, travel_scale, reference, rotations, travellers })
    }

    /// The number of joints of the target.
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// The number of joints of the source.
    pub fn source_joint_count(&self) -> usize {
        self.source_joints
    }

    /// How far the target travels for each unit that the source does.
    pub fn travel_scale(&self) -> f64 {
        self.travel_scale.into()
    }

    #[inline(always)]
    fn apply<L: Shuffles>(&self, isa: Isa, out: &mut Targets<'_>, poses: &mut Sources<'_>) {
        let reference = PoseBlocks::new(&self.reference);
        let mut row = 0;
        while let count @ 1.. = out.chunk_at(row) {
            let (rotations, translations, scales) = (
                poses.rotations.rows_from(isa, row),
                poses.translations.rows_from(isa, row),
                poses.scales.rows_from(isa, row),
            );
            let (to_rotations, to_translations, to_scales) = (
                out.rotations.rows_from(row),
                out.translations.rows_from(row),
                out.scales.rows_from(row),
            );
            for first in lane_starts::<L>(self.joints) {
                let (group, lane) = (&self.rotations[first / BLOCK], first % BLOCK);
                to_rotations.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |row| group.of(&rotations, row, lane),
                );
                let Placement { translation, scale, .. } = reference.load::<L>(first / BLOCK, lane);
                to_translations.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |_| translation,
                );
                to_scales.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |_| scale,
                );
            }
            for row in 0..count {
                match &self.travellers[..] {
                    [hips] if hips.path.len() == 1 => {
                        let position = translations.get(row, hips.path[0]);
                        to_translations.set(row, hips.joint, hips.moved(position));
                    }
                    _ => self.travel(to_translations, (rotations, translations, scales), row),
                }
            }
            out.finish(isa, row);
            row += count;
        }
    }

    #[inline(never)]
    fn travel(
        &self,
        to: Rows<'_, Vec3, true>,
        (rotations, translations, scales): (
            Rows<'_, Quat, false>,
            Rows<'_, Vec3, false>,
            Rows<'_, Vec3, false>,
        ),
        row: usize,
    ) {
        let local = |&joint: &usize| Placement {
            rotation: rotations.get(row, joint),
            translation: translations.get(row, joint),
            scale: scales.get(row, joint),
        };
        let mut before = Placement::identity();
        for traveller in &self.travellers {
            let model =
                traveller.path.iter().map(local).reduce(Placement::compose).unwrap_or(before);
            to.set(row, traveller.joint, traveller.moved(seen_from(before, model)));
            before = model;
        }
    }
}

/// The way from one joint to another, in the first one's axes but at the scale of model space.
fn seen_from(before: Placement<f32>, joint: Placement<f32>) -> Vector<f32> {
    before.rotation.conjugate().rotate(joint.translation - before.translation)
}

impl Traveller {
    #[inline(always)]
    fn moved(&self, position: Vector<f32>) -> Vector<f32> {
        let [x, y, z, offset] = self.translation;
        times([x, y, z], position) + offset
    }
}

impl Rotations {
    #[inline(always)]
    fn of<L: Shuffles>(
        &self,
        source: &Rows<'_, Quat, false>,
        row: usize,
        lane: usize,
    ) -> Quaternion<L> {
        let mut product = Quaternion::identity();
        for index in 0..self.factors.len() {
            let Factors { joints, signs } = &self.factors[index];
            let (q, signs) = (source.pick::<L>(row, joints, lane), signs.get::<L>(lane));
            let factor = Quaternion::new(q.v.scaled_by(signs.v), q.w);
            let longer = if index == 0 { factor } else { product * factor };
            product = Quaternion::select(signs.w.eq(L::zero()), product, longer);
        }
        mapped(self.maps.get(lane), product)
    }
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

impl fmt::Debug for Retarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Retarget");
        summary.field("joints", &self.joints).field("source_joints", &self.source_joints);
        summary.field("travel_scale", &self.travel_scale).finish_non_exhaustive()
    }
}

impl Kernels {
    /// Local poses of the source as local poses of the target. Each mapped joint turns from its
    /// reference, in model space, as its source does. The hips, and mapped joints above them, also
    /// move as their sources do, times the travel scale. All other translations, and all scales, are
    /// those of the target's reference.
    ///
    /// `scratch` needs [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes, for the
    /// larger number of joints.
    pub fn retarget_poses(
        self,
        out: PosesMut<'_>,
        retarget: &Retarget,
        poses: Poses<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let isa = self.isa;
        let (out, poses) =
            &mut open(isa, (&out, retarget.joints), (&poses, retarget.source_joints), scratch)?;
        dispatch!(isa, L => retarget.apply::<L>(isa, out, poses));
        Ok(())
    }
}
