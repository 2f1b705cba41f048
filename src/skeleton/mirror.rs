//! Poses and root motion, with left and right exchanged.

use super::Skeleton;
use super::reference::{Reference, Sources, Targets, mapped, matrix_of, open};
use crate::kernel::matrix::{identity, times, to_matrix};
use crate::kernel::transform::mirrored;
use crate::kernel::{Quaternion, Vector};
use crate::run::elements;
use crate::run::picks::Pick;
use crate::simd::{BLOCK, FloatLanes, Isa, Shuffles, dispatch, each, lane_starts};
use crate::types::try_collect;
use crate::view::{Components, Group, Indices, Poses, PosesMut, Transforms, TransformsMut};
use crate::{ErrorKind, Kernels, Mat3, Mat3x4, Mat4, Quat, Result, Vec3};
use core::fmt;

/// How far a joint may be from the image of its partner, as a share of the skeleton's reach.
const ASYMMETRY: f32 = 0.1;

/// The orders of three axes. The first four undo themselves, and the last two each other.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0], [2, 0, 1]];

/// What makes eight joints from their partners.
#[derive(Clone, Copy)]
struct Maps {
    partners: Pick,
    rotations: Group<Mat4>,
    translations: Group<Mat3x4>,
    scales: Group<Mat3>,
}

/// How to exchange the left and the right of a skeleton, whatever the axes of its bones. It is
/// immutable, so threads can share it.
#[derive(Clone)]
pub struct Mirror {
    joints: usize,
    normal: Vec3,
    groups: Vec<Maps>,
}

#[inline(always)]
fn reflected<L: FloatLanes>(v: Vector<L>, normal: Vector<L>) -> Vector<L> {
    normal.mul_add(v.dot(normal) * -2.0, v)
}

#[inline(always)]
fn reflected_turn<L: FloatLanes>(q: Quaternion<L>, normal: Vector<L>) -> Quaternion<L> {
    Quaternion::new(-reflected(q.v, normal), q.w)
}

impl Mirror {
    /// Builds a mirror in the plane through the origin of model space that is square to `normal`.
    /// `partners` has the opposite of each joint, or for a joint in the middle itself. `reference`
    /// is a local pose that is symmetric about the plane, which is usually `skeleton.rest()`.
    ///
    /// An error names a joint whose partner is out of range, or whose reference is not finite or has
    /// a scale of 0. [`NotSymmetric`](ErrorKind::NotSymmetric) names a joint that is not its
    /// partner's partner, whose parent is not the partner of its partner's, or that lies further
    /// from its partner's image than a tenth of the skeleton's reach.
    pub fn new<'a>(
        skeleton: &Skeleton,
        reference: impl Into<Transforms<'a>>,
        partners: impl Into<Indices<'a>>,
        normal: Vec3,
    ) -> Result<Self> {
        Self::build(&Reference::new(skeleton, reference.into())?, partners.into(), normal)
    }

    fn build(reference: &Reference<'_>, partners: Indices<'_>, normal: Vec3) -> Result<Self> {
        ErrorKind::InvalidOption.unless(normal.all_finite() && normal != Vec3::ZERO)?;
        let normal = Vector::from_array(normal.broadcast::<f32>().rescale().unit());
        let joints = reference.model.len();
        partners.expect_len(joints).map_err(crate::Error::of_joints)?;
        check_symmetry(reference, &partners, normal)?;
        let group = |group: usize| {
            let own = each!(BLOCK, |lane| (group * BLOCK + lane).min(joints - 1));
            let mut maps = Maps {
                partners: Pick::new(own.map(|joint| partners.get(joint) as u16)),
                rotations: Group::default(),
                translations: Group::default(),
                scales: Group::default(),
            };
            for (lane, joint) in own.into_iter().enumerate() {
                maps.set(lane, reference, [joint, partners.get(joint)], normal);
            }
            maps
        };
        let groups = try_collect((0..joints.div_ceil(BLOCK)).map(group))?;
        Ok(Self { joints, normal: Vec3::from_first(normal), groups })
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    #[inline(always)]
    fn apply<L: Shuffles>(&self, isa: Isa, out: &mut Targets<'_>, poses: &mut Sources<'_>) {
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
                let (maps, lane) = (&self.groups[first / BLOCK], first % BLOCK);
                let partners = &maps.partners;
                to_rotations.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |row| {
                        mapped(maps.rotations.get(lane), rotations.pick::<L>(row, partners, lane))
                    },
                );
                to_translations.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |row| {
                        let translation = translations.pick::<L>(row, partners, lane);
                        let [x, y, z, offset] = maps.translations.get::<L>(lane);
                        times([x, y, z], translation) + offset
                    },
                );
                to_scales.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |row| times(maps.scales.get(lane), scales.pick::<L>(row, partners, lane)),
                );
            }
            out.finish(isa, row);
            row += count;
        }
    }
}

impl Maps {
    fn set(
        &mut self,
        lane: usize,
        reference: &Reference<'_>,
        [joint, partner]: [usize; 2],
        normal: Vector<f32>,
    ) {
        let (above, given) = (reference.parent(partner), reference.local(partner));
        let rotation = |local| {
            let model = above.rotation * mirrored(local, above.scale);
            let change = model.mul_conjugate(reference.model[partner].rotation);
            reference.turned(joint, reflected_turn(change, normal))
        };
        self.rotations.set::<f32>(lane, matrix_of(rotation));

        let mut translation =
            reference.moved(joint, given.translation, |v| reflected(above.offset_of(v), normal));
        // A root is a place in the world, not the end of a bone whose length must be kept.
        if reference.skeleton.parent(joint).is_none() {
            translation[3] = Vector::zero();
        }
        self.translations.set::<f32>(lane, translation);

        let (own, order) =
            (reference.local(joint).scale, axis_order(reference, [joint, partner], normal));
        let mut scale = [Vector::zero(); 3];
        for (axis, from) in order.into_iter().enumerate() {
            scale[from] = identity()[axis] * (own.to_array()[axis] / given.scale.to_array()[from]);
        }
        self.scales.set::<f32>(lane, scale);
    }
}

/// For each axis of a joint, the axis of its partner whose image is nearest.
fn axis_order(
    reference: &Reference<'_>,
    [joint, partner]: [usize; 2],
    normal: Vector<f32>,
) -> [usize; 3] {
    // Both of a pair make the same choice, so that each undoes the other.
    let [low, high] =
        [joint.min(partner), joint.max(partner)].map(|j| to_matrix(reference.model[j].rotation));
    let fit = |order: &[usize; 3]| {
        (0..3).map(|c| low[c].dot(reflected(high[order[c]], normal)).abs()).sum::<f32>()
    };
    let choices = 1..if joint == partner { 4 } else { 6 };
    let best = choices
        .fold(0, |best, next| if fit(&ORDERS[next]) > fit(&ORDERS[best]) { next } else { best });
    ORDERS[if joint > partner && best >= 4 { best ^ 1 } else { best }]
}

fn check_symmetry(
    reference: &Reference<'_>,
    partners: &Indices<'_>,
    normal: Vector<f32>,
) -> Result<()> {
    let (skeleton, joints) = (reference.skeleton, reference.model.len());
    let blame = |kind: ErrorKind, is_at_fault: &dyn Fn(usize) -> bool| {
        (0..joints).find(|&joint| is_at_fault(joint)).map_or(Ok(()), |joint| Err(kind.at(joint)))
    };
    blame(ErrorKind::IndexOutOfRange, &|joint| partners.get(joint) >= joints)?;
    blame(ErrorKind::NotSymmetric, &|joint| {
        let (partner, above) = (partners.get(joint), skeleton.parent(joint));
        partners.get(partner) != joint || skeleton.parent(partner) != above.map(|j| partners.get(j))
    })?;
    // Positions are measured from the roots, which may stand anywhere.
    let mut places = try_collect((0..joints).map(|_| Vector::zero()))?;
    for joint in 0..joints {
        if let Some(parent) = skeleton.parent(joint) {
            places[joint] = places[parent]
                + reference.model[parent].offset_of(reference.local(joint).translation);
        }
    }
    let length = |v: Vector<f32>| v.rescale().length();
    let reach = places.iter().map(|&place| length(place)).fold(0.0, f32::max);
    blame(ErrorKind::NotSymmetric, &|joint| {
        length(places[joint] - reflected(places[partners.get(joint)], normal)) > ASYMMETRY * reach
    })
}

impl fmt::Debug for Mirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Mirror");
        summary.field("joints", &self.joints).field("normal", &self.normal).finish_non_exhaustive()
    }
}

impl Kernels {
    /// The mirror images of local poses. Each joint moves from its reference as the image of its
    /// partner does, so bones keep their own lengths, and mirroring twice gives the poses back. It
    /// may work in place. `scratch` needs [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)`
    /// bytes.
    pub fn mirror_poses(
        self,
        out: PosesMut<'_>,
        mirror: &Mirror,
        poses: Poses<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let (isa, joints) = (self.isa, mirror.joints);
        let (out, poses) = &mut open(isa, (&out, joints), (&poses, joints), scratch)?;
        dispatch!(isa, L => mirror.apply::<L>(isa, out, poses));
        Ok(())
    }

    /// The steps of [`root_motion`](Self::root_motion) that go with mirrored poses. Scales are
    /// copied. It may work in place.
    pub fn mirror_root_motion<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        mirror: &Mirror,
        steps: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        mirror_root_motion(self, out.into(), mirror.normal, steps.into())
    }
}

fn mirror_root_motion(
    kernels: Kernels,
    out: TransformsMut<'_>,
    normal: Vec3,
    steps: Transforms<'_>,
) -> Result<()> {
    steps.expect_len(out.checked_len()?)?;
    let (turns, moves, q, v) =
        (out.rotations, out.translations, steps.rotations, steps.translations);
    elements!(kernels.isa, (turns: Quat, moves: Vec3) = (q: Quat, v: Vec3; normal: Vec3) => {
        let normal = normal.broadcast::<L>();
        (reflected_turn(q, normal), reflected(v, normal))
    })?;
    out.scales.map_or(Ok(()), |scales| kernels.copy(scales, steps.scales))
}
