//! Forward kinematics as matrices.
//!
//! Local matrices are built with a joint in each lane. They are then multiplied down the hierarchy
//! with a matrix entry in each lane. A character in each lane would take less arithmetic, but lose
//! more time in transposing the poses in and the matrices out.

use super::{KinematicsOptions, Link, Skeleton, Traversal};
use crate::animation::kernel::Placement;
use crate::animation::kernel::affine::{Affine, affine, product, spread_lanes};
use crate::animation::pose::{self, PoseBlocks, PoseBlocksMut, Scratch};
use crate::animation::view::{AffineGrid, AffineGridMut, MatrixRow, Origin, Poses};
use crate::kernel::matrix::{Columns, affine_product};
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, inlined, lane_starts};
use crate::view::Block;
use crate::{Kernels, Mat4, Result};

/// The model matrices of one character at a time.
pub struct ModelMatrices<'a> {
    /// The matrix of the root transform, and then one per joint, padded to whole groups. They do
    /// not include the translation in `origin`.
    slots: &'a mut [Affine],
    pub origin: Origin,
}

impl<'a> ModelMatrices<'a> {
    #[inline(always)]
    pub fn new(joints: usize, scratch: &mut Scratch<'a>) -> Result<Self> {
        let slots = scratch.take(1 + joints.next_multiple_of(BLOCK))?;
        slots[0] = Mat4::IDENTITY.columns;
        Ok(Self { slots, origin: Origin::default() })
    }

    /// The matrix of each joint, followed by the padding.
    #[inline(always)]
    pub fn of_joints(&self) -> &[Affine] {
        &self.slots[1..]
    }

    /// Reads the first `joints` matrices from a row of the caller's grid.
    pub fn read(&mut self, model: &AffineGrid<'_>, character: usize, joints: usize) -> Result<()> {
        self.origin = model.far_origin(character)?;
        model.read(character, &mut self.slots[1..][..joints], self.origin)
    }

    /// Computes the model matrices of a local pose in blocks. If the pose is `unscaled`, its scales
    /// are taken to be 1 and are not read. `out` is a grid to write the character's row of, with
    /// the number of leading joints to write.
    #[inline(always)]
    pub fn update(
        &mut self,
        isa: Isa,
        traversal: &Traversal<'_>,
        character: usize,
        pose: &[Block],
        unscaled: bool,
        out: Option<(&AffineGridMut<'_>, usize)>,
    ) -> Result<()> {
        if let Some((root, origin)) = traversal.root(character) {
            let columns = root.broadcast::<f32>().to_columns();
            self.slots[0] = affine(|c| if c < 9 { columns[c / 3].to_array()[c % 3] } else { 0.0 });
            self.origin = origin;
        }
        let row = out
            .filter(|&(_, joints)| traversal.subtree.is_none() && joints == traversal.joints)
            .and_then(|(out, _)| out.plain_row(character, self.origin));
        let (slots, links, row) = (&mut *self.slots, traversal.links, row.as_ref());
        dispatch!(isa, L => chain::<L>(links, pose, unscaled, slots, row));
        match (out, traversal.subtree) {
            (Some((out, joints)), None) if row.is_none() => {
                out.write(character, 0, &self.slots[1..][..joints], self.origin)
            }
            (Some((out, joints)), Some(_)) => traversal.written(joints).try_for_each(|joint| {
                out.write(character, joint, &self.slots[joint + 1..][..1], self.origin)
            }),
            _ => Ok(()),
        }
    }
}

/// Turns `pose` into local matrices, and multiplies each by its parent's. Each result goes to
/// `slots`, and to `out` if that is given.
#[inline(always)]
fn chain<L: Shuffles>(
    links: &[Link],
    pose: &[Block],
    unscaled: bool,
    slots: &mut [Affine],
    out: Option<&MatrixRow<'_>>,
) {
    let pose = PoseBlocks::new(pose);
    for (group, local) in slots[1..].as_chunks_mut().0[..pose.groups()].iter_mut().enumerate() {
        for lane in lane_starts::<L>(BLOCK) {
            let transform = pose.load::<L>(group, lane);
            let rigid = Placement::rigid(transform.rotation, transform.translation);
            let columns = if unscaled { rigid.to_columns() } else { transform.to_columns() };
            spread_lanes::<L>(local, lane, columns);
        }
    }
    let mut place = inlined(
        #[inline(always)]
        |link: &Link| {
            let (own, parent) = (usize::from(link.joint) + 1, usize::from(link.parent_slot));
            let model = product::<L>(&slots[parent], &slots[own]);
            slots[own] = model;
            model
        },
    );
    if let Some(&out) = out {
        for link in links {
            out.store::<L>(link.joint.into(), &place(link));
        }
    } else {
        for link in links {
            place(link);
        }
    }
}

impl Traversal<'_> {
    /// A character's model matrices in `f64`, from the `local` transform of each joint. `memory`
    /// needs [`Self::blocks_for_doubles`].
    pub fn matrices_in_doubles<'m>(
        &self,
        character: usize,
        local: &dyn Fn(usize) -> Placement<f64>,
        memory: &'m mut [Block],
    ) -> &'m [Columns<f64>] {
        let root = self.root_in_doubles(character).to_columns();
        self.accumulate(memory, root, &|parent, joint| {
            affine_product(parent, local(joint).to_columns())
        })
    }
}

impl Kernels {
    /// Forward kinematics: converts local poses to 3x4 or 4x4 matrices in model space, either
    /// row-major or column-major. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
    ///
    /// The results are full matrix products, as glTF defines them, so a non-uniform scale shears
    /// rotated children.
    pub fn local_to_matrices<'a>(
        self,
        out: impl Into<AffineGridMut<'a>>,
        skeleton: &Skeleton,
        local: Poses<'_>,
        options: &KinematicsOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        local_to_matrices(self.isa, &out.into(), skeleton, &local, options, scratch)
    }
}

fn local_to_matrices(
    isa: Isa,
    out: &AffineGridMut<'_>,
    skeleton: &Skeleton,
    local: &Poses<'_>,
    options: &KinematicsOptions<'_>,
    scratch: &mut [u8],
) -> Result<()> {
    let (characters, joints) = (out.shape().0, skeleton.joint_count());
    let mut scratch = Scratch::new(scratch, joints, 0)?;
    AffineGrid::from(*out).expect_poses(characters, joints)?;
    local.expect_shape(characters, joints)?;
    options.check(characters, joints)?;
    let traversal = Traversal::new(skeleton, options, &mut scratch)?;
    if local.translations.is_double() && out.is_double() {
        return local_to_matrices_in_doubles(&traversal, out, local, &mut scratch);
    }
    let (mut matrices, pose) =
        (ModelMatrices::new(joints, &mut scratch)?, scratch.take(pose::block_count(joints))?);
    (0..characters).try_for_each(|character| {
        PoseBlocksMut::new(pose).read_from(isa, local, character);
        matrices.update(isa, &traversal, character, pose, false, Some((out, joints)))
    })
}

/// The loop of [`local_to_matrices`] for translations that come in and go out as doubles.
#[inline(never)]
fn local_to_matrices_in_doubles(
    traversal: &Traversal<'_>,
    out: &AffineGridMut<'_>,
    local: &Poses<'_>,
    scratch: &mut Scratch<'_>,
) -> Result<()> {
    let memory = scratch.take(traversal.blocks_for_doubles())?;
    (0..out.shape().0).try_for_each(|character| {
        let pose = local.row(character)?.reader_of_doubles();
        let model = traversal.matrices_in_doubles(character, &pose, memory);
        traversal
            .written(usize::MAX)
            .try_for_each(|joint| out.set_doubles(character, joint, model[joint]))
    })
}
