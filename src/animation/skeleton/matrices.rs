//! Forward kinematics as matrices.
//!
//! Local matrices are built with a joint in each lane. They are then multiplied down the hierarchy
//! with a matrix entry in each lane. A character in each lane would take less arithmetic, but lose
//! more time in transposing the poses in and the matrices out.

use super::{KinematicsOptions, Link, Skeleton, Traversal};
use crate::animation::kernel::Placement;
use crate::animation::kernel::affine::{Affine, affine, product};
use crate::animation::pose::{self, PoseBlocks, PoseBlocksMut, Scratch};
use crate::animation::run::steps;
use crate::animation::view::{AffineGrid, AffineGridMut, MatrixRow, Origin, Poses};
use crate::kernel::matrix::{Columns, affine_product};
use crate::simd::{Isa, MOST_LANES, MatrixLanes, dispatch_any_width, each, inlined};
use crate::view::Block;
use crate::{Kernels, Mat4, Result, Vec3};

/// The model matrices of one character at a time.
pub struct ModelMatrices<'a> {
    /// The matrix of the root transform, and then one per joint, padded to whole steps. They do
    /// not include the translation in `origin`.
    slots: &'a mut [Affine],
    pub origin: Origin,
    /// The origin as floats, if they hold it exactly.
    pub shift: Option<Vec3>,
}

impl<'a> ModelMatrices<'a> {
    #[inline(always)]
    pub fn new(joints: usize, scratch: &mut Scratch<'a>) -> Result<Self> {
        let slots = scratch.take(1 + joints.next_multiple_of(MOST_LANES))?;
        slots[0] = Mat4::IDENTITY.columns;
        Ok(Self { slots, origin: Origin::default(), shift: Some(Vec3::ZERO) })
    }

    /// The matrix of each joint, followed by the padding.
    #[inline(always)]
    pub fn of_joints(&self) -> &[Affine] {
        &self.slots[1..]
    }

    /// Reads the first `joints` matrices from a row of the caller's grid.
    pub fn read(&mut self, model: &AffineGrid<'_>, character: usize, joints: usize) -> Result<()> {
        self.origin = model.far_origin(character)?;
        self.shift = self.origin.narrow();
        model.read(character, &mut self.slots[1..][..joints], self.origin)
    }

    /// Starts a character from its root transform.
    #[inline(never)]
    fn place(&mut self, traversal: &Traversal<'_>, character: usize) {
        if let Some((root, origin)) = traversal.root(character) {
            let columns = root.broadcast::<f32>().to_columns();
            self.slots[0] = affine(|c| if c < 9 { columns[c / 3].to_array()[c % 3] } else { 0.0 });
            (self.origin, self.shift) = (origin, origin.narrow());
        }
    }

    /// Writes the traversal's joints that are among the first `joints` to a row of any layout.
    #[inline(never)]
    fn write(
        &self,
        traversal: &Traversal<'_>,
        out: &AffineGridMut<'_>,
        row: usize,
        joints: usize,
    ) -> Result<()> {
        if traversal.subtree.is_none() {
            return out.write(row, 0, &self.of_joints()[..joints], self.origin);
        }
        traversal.written(joints).try_for_each(|joint| {
            out.write(row, joint, &self.of_joints()[joint..][..1], self.origin)
        })
    }
}

/// One character's pose, on its way to matrices.
#[derive(Clone, Copy)]
pub struct LocalPose<'a> {
    pub blocks: &'a [Block],
    /// Whether the scales are all 1, and are not to be read.
    pub unscaled: bool,
    /// How many of the first joints go to the output.
    pub written_joints: usize,
}

/// Turns a pose into local matrices, with a joint in each lane.
#[inline(always)]
fn local_matrices<L: MatrixLanes>(local: &LocalPose<'_>, out: &mut [Affine]) {
    let pose = PoseBlocks::new(local.blocks);
    for step in steps::<L>(pose.groups()) {
        let rigid = Placement::rigid(step.rotation(pose.rotations), step.vector(pose.translations));
        let columns = if local.unscaled { rigid.to_columns() } else { pose.at(step).to_columns() };
        L::store_matrices(each!(4, |c| columns[c].to_array()), &mut out[step.first_joint()..]);
    }
}

#[inline(never)]
fn fill_local_matrices(isa: Isa, local: &LocalPose<'_>, out: &mut [Affine]) {
    dispatch_any_width!(isa, L => local_matrices::<L>(local, out));
}

/// Multiplies each local matrix by its parent's. Each result takes its place, and goes to `out`
/// if that is given. A product waits for its parent's, so two characters take little longer than one.
#[inline(always)]
fn chain<L: MatrixLanes, const N: usize>(
    links: &[Link],
    all: &mut [&mut ModelMatrices<'_>; N],
    out: Option<&[MatrixRow<'_>; N]>,
) {
    // As locals, these stay in registers.
    let mut slots: [&mut [Affine]; 2] = [&mut [], &mut []];
    let mut later = &mut all[..];
    for own in &mut slots {
        if let Some(matrices) = later.split_off_first_mut() {
            *own = matrices.slots;
        }
    }
    // With one length for all, one comparison checks an index for all.
    assert!(slots[N - 1].len() == slots[0].len());
    let mut place = inlined(
        #[inline(always)]
        |character: usize, link: Link| {
            let (own, parent) = (usize::from(link.joint) + 1, usize::from(link.parent_slot));
            let model = product::<L>(&slots[character][parent], &slots[character][own]);
            slots[character][own] = model;
            model
        },
    );
    if let Some(&out) = out {
        for &link in links {
            for character in 0..N {
                out[character].store::<L>(link.joint.into(), &place(character, link));
            }
        }
    } else {
        for &link in links {
            for character in 0..N {
                place(character, link);
            }
        }
    }
}

impl Traversal<'_> {
    /// Computes the model matrices of `N` characters from `first`, and writes them to their rows of
    /// `out`.
    #[inline(always)]
    pub fn matrices<const N: usize>(
        &self,
        isa: Isa,
        mut all: [&mut ModelMatrices<'_>; N],
        first: usize,
        poses: [LocalPose<'_>; N],
        out: Option<&AffineGridMut<'_>>,
    ) -> Result<()> {
        let mut is_whole = self.subtree.is_none();
        for character in 0..N {
            if self.roots.is_some() {
                all[character].place(self, first + character);
            }
            is_whole &= poses[character].written_joints == self.joints;
            fill_local_matrices(isa, &poses[character], &mut all[character].slots[1..]);
        }
        let rows = out
            .filter(|_| is_whole)
            .and_then(|out| out.plain_rows(first, each!(N, |character| all[character].shift)));
        let (links, plain_rows) = (self.links, rows.as_ref());
        dispatch_any_width!(isa, L => chain::<L, N>(links, &mut all, plain_rows));
        if let Some(out) = out.filter(|_| rows.is_none()) {
            for character in 0..N {
                all[character].write(
                    self,
                    out,
                    first + character,
                    poses[character].written_joints,
                )?;
            }
        }
        Ok(())
    }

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
        let pose = LocalPose { blocks: pose, unscaled: false, written_joints: joints };
        traversal.matrices(isa, [&mut matrices], character, [pose], Some(out))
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
