//! Mirroring: poses and root motion with left and right exchanged.
//!
//! Each joint moves from its reference as the mirror image of its partner's motion. That is a
//! linear map of each channel of the partner's local transform, so building a mirror works out a
//! matrix per joint and channel, and mirroring a pose only gathers the partners and applies those.

mod partners;
mod plane;

use super::Skeleton;
use super::reference::{Reference, mapped, matrix_of};
use super::rows::{InputRows, OutputRows, checked_rows};
use crate::animation::kernel::transform::mirrored;
use crate::animation::run::picks::Pick;
use crate::animation::view::{Indices, Poses, PosesMut};
use crate::kernel::matrix::{identity, times, to_matrix};
use crate::kernel::{Quaternion, Vector};
use crate::run::elements;
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, each, lane_starts};
use crate::types::try_collect;
use crate::view::{Components, Group, Transforms, TransformsMut};
use crate::{ErrorKind, Frame, Kernels, Mat3, Mat3x4, Mat4, Quat, Result, Vec3};
use alloc::vec::Vec;
use core::fmt;
use partners::one_sided_joints;
use plane::{reflected, reflected_turn};

/// The six permutations of three axes. Each of the first four is its own inverse, and the last two
/// are inverses of each other.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0], [2, 0, 1]];

/// The [`JointMap`]s of a group of eight joints, as matrices with a joint in each lane.
#[derive(Clone, Copy)]
struct Maps {
    partners: Pick,
    rotations: Group<Mat4>,
    translations: Group<Mat3x4>,
    scales: Group<Mat3>,
}

/// The tables that mirror a skeleton's poses from left to right, whatever the local axes of its
/// joints. It is immutable, so threads can share it.
#[derive(Clone)]
pub struct Mirror {
    joints: usize,
    normal: Vec3,
    poses: Vec<Maps>,
    /// The maps for the differences of additive layers, in each [`Frame`].
    body_differences: Vec<Maps>,
    world_differences: Vec<Maps>,
}

impl Mirror {
    /// Builds a mirror in the plane through the origin of model space, perpendicular to `normal`.
    /// `partners` has the opposite of each joint. A joint that has none, because it is in the
    /// middle or is on one side only, is its own partner. `reference` is a local pose that is
    /// symmetric about the plane, which is usually `skeleton.rest()`.
    ///
    /// An unpaired joint that hangs from a paired one, such as a sword in one hand, stays on its
    /// side and keeps its local transform. So do its descendants.
    ///
    /// An error names a joint whose partner is out of range, or whose reference is not finite or
    /// has a scale of 0. [`NotSymmetric`](ErrorKind::NotSymmetric) names a joint that its partner
    /// does not list in return, whose parent is not the partner of its partner's parent, or that is
    /// too far from its partner's mirror image. Too far is over a tenth of the greatest distance
    /// from a root to a joint. It also names a joint that was given no partner although another
    /// joint mirrors it.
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
        let is_one_sided = one_sided_joints(reference, &partners, normal)?;
        let map_of = |joint: usize| match is_one_sided[joint] {
            true => JointMap::unchanged(),
            false => JointMap::new(reference, [joint, partners.get(joint)], normal),
        };
        let maps = try_collect((0..joints).map(map_of))?;
        let grouped = |change: &dyn Fn(JointMap) -> JointMap| {
            try_collect((0..joints.div_ceil(BLOCK)).map(|group| {
                let own = each!(BLOCK, |lane| (group * BLOCK + lane).min(joints - 1));
                Maps::new(
                    own.map(|joint| partners.get(joint)),
                    own.map(|joint| change(maps[joint])),
                )
            }))
        };
        Ok(Self {
            joints,
            normal: Vec3::from_first(normal),
            poses: grouped(&|map| map)?,
            body_differences: grouped(&|map| map.of_differences(Frame::Body))?,
            world_differences: grouped(&|map| map.of_differences(Frame::World))?,
        })
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// Applies the maps in `groups` to every row. Poses and additive differences each have their
    /// own maps.
    fn map_rows(
        &self,
        isa: Isa,
        groups: &[Maps],
        out: &PosesMut<'_>,
        poses: &Poses<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let (out, poses) =
            &mut checked_rows(isa, (out, self.joints), (poses, self.joints), scratch)?;
        dispatch!(isa, L => self.apply::<L>(isa, groups, out, poses));
        Ok(())
    }

    #[inline(always)]
    fn apply<L: Shuffles>(
        &self,
        isa: Isa,
        groups: &[Maps],
        out: &mut OutputRows<'_>,
        poses: &mut InputRows<'_>,
    ) {
        let mut row = 0;
        while let count @ 1.. = out.chunk_at(row) {
            let (rotations, translations, scales) = poses.rows_from(isa, row);
            let (to_rotations, to_translations, to_scales) = out.rows_from(row);
            for first in lane_starts::<L>(self.joints) {
                let (maps, lane) = (&groups[first / BLOCK], first % BLOCK);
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
    fn new(partners: [usize; BLOCK], joints: [JointMap; BLOCK]) -> Self {
        let mut maps = Self {
            partners: Pick::new(partners.map(|partner| partner as u16)),
            rotations: Group::default(),
            translations: Group::default(),
            scales: Group::default(),
        };
        for (lane, joint) in joints.into_iter().enumerate() {
            maps.rotations.set::<f32>(lane, joint.rotation);
            maps.translations.set::<f32>(lane, joint.translation);
            let mut scale = [Vector::zero(); 3];
            for (axis, from) in joint.scale_axes.into_iter().enumerate() {
                scale[from] = identity()[axis] * joint.scale_ratios[axis];
            }
            maps.scales.set::<f32>(lane, scale);
        }
        maps
    }
}

/// The linear maps from the local transform of a joint's partner to the joint's own.
#[derive(Clone, Copy)]
struct JointMap {
    rotation: [[f32; 4]; 4],
    /// A matrix, and then an offset.
    translation: [Vector<f32>; 4],
    /// For each axis, the partner's axis whose scale it takes, and what that is multiplied by.
    scale_axes: [usize; 3],
    scale_ratios: [f32; 3],
}

impl JointMap {
    fn unchanged() -> Self {
        let [x, y, z] = identity();
        Self {
            rotation: matrix_of(|q| q),
            translation: [x, y, z, Vector::zero()],
            scale_axes: ORDERS[0],
            scale_ratios: [1.0; 3],
        }
    }

    fn new(reference: &Reference<'_>, [joint, partner]: [usize; 2], normal: Vector<f32>) -> Self {
        let (above, given) = (reference.parent(partner), reference.local(partner));
        let rotation = |local| {
            let model = above.rotation * mirrored(local, above.scale);
            let change = model.mul_conjugate(reference.model[partner].rotation);
            reference.turned(joint, reflected_turn(change, normal))
        };
        let mut translation =
            reference.moved(joint, given.translation, |v| reflected(above.offset_of(v), normal));
        // A root's translation is a position, which is simply reflected. Other joints keep their
        // own bones.
        if reference.skeleton.parent(joint).is_none() {
            translation[3] = Vector::zero();
        }
        let [own, other] = [reference.local(joint), given].map(|local| local.scale.to_array());
        let scale_axes = axis_order(reference, [joint, partner], normal);
        let scale_ratios = each!(3, |axis| own[axis] / other[scale_axes[axis]]);
        Self { rotation: matrix_of(rotation), translation, scale_axes, scale_ratios }
    }

    /// The map of what an additive layer adds to a pose.
    ///
    /// A rotation q becomes a·q·b, for two fixed rotations a and b. So q·d becomes
    /// (a·q·b)·(b⁻¹·d·b), and d·q becomes (a·d·a⁻¹)·(a·q·b), whatever q is. In each case the new
    /// difference is the image of d with the image of the identity, a·b, taken off one side.
    /// Translations add and scales multiply, so the offset and the ratios drop out.
    fn of_differences(self, frame: Frame) -> Self {
        let of_identity = mapped(self.rotation, Quaternion::identity());
        let rotation = matrix_of(|difference| {
            let image = mapped(self.rotation, Quaternion::new(difference.v, 0.0));
            let axis = match frame {
                Frame::Body => of_identity.conjugate_mul(image),
                Frame::World => image.mul_conjugate(of_identity),
            };
            // Only the vector part is mapped, so that the identity stays exactly the identity.
            Quaternion::new(axis.v, difference.w)
        });
        let [x, y, z, _] = self.translation;
        Self { rotation, translation: [x, y, z, Vector::zero()], scale_ratios: [1.0; 3], ..self }
    }
}

/// For each axis of a joint, the axis of its partner whose mirror image is nearest to it.
fn axis_order(
    reference: &Reference<'_>,
    [joint, partner]: [usize; 2],
    normal: Vector<f32>,
) -> [usize; 3] {
    // The search always runs from the lower joint to the higher, so that the two partners get
    // inverse permutations.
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

impl fmt::Debug for Mirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Mirror");
        summary.field("joints", &self.joints).field("normal", &self.normal).finish_non_exhaustive()
    }
}

impl Kernels {
    /// Mirrors local poses from left to right. Each joint gets the mirrored motion of its partner,
    /// measured from the reference pose. So bones keep their own lengths, and mirroring twice gives
    /// the poses back. It may work in place. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes. To mirror the differences
    /// of an additive layer, use [`mirror_additive`](Self::mirror_additive).
    pub fn mirror_poses(
        self,
        out: PosesMut<'_>,
        mirror: &Mirror,
        poses: Poses<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        mirror.map_rows(self.isa, &mirror.poses, &out, &poses, scratch)
    }

    /// Mirrors the differences that an [additive layer](crate::crowd::LayerMode::Additive) adds in
    /// `frame`, such as those of [`make_additive`](Self::make_additive). Adding the results to a
    /// mirrored pose is the same as adding `differences` to the original pose and then mirroring
    /// it, at any weight. It may work in place. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
    pub fn mirror_additive(
        self,
        out: PosesMut<'_>,
        mirror: &Mirror,
        differences: Poses<'_>,
        frame: Frame,
        scratch: &mut [u8],
    ) -> Result<()> {
        let groups = match frame {
            Frame::Body => &mirror.body_differences,
            Frame::World => &mirror.world_differences,
        };
        mirror.map_rows(self.isa, groups, &out, &differences, scratch)
    }

    /// Mirrors steps from [`root_motion`](Self::root_motion), to go with mirrored poses. Scales are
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
