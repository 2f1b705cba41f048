//! Kinematics in `f64`, for translations that come in and go out as doubles.

use super::{KinematicsOptions, Skeleton, Traversal};
use crate::Result;
use crate::animation::kernel::Placement;
use crate::animation::pose::Scratch;
use crate::animation::view::{AffineGridMut, Poses, PosesMut};
use crate::kernel::matrix::Columns;
use crate::kernel::matrix::affine_product;
use crate::view::Block;

/// One character's transforms, by joint. All are read before anything is written.
pub type PrecisePose<'a> = &'a dyn Fn(usize) -> Placement<f64>;

/// For one character.
pub struct PreciseKinematics<'a> {
    traversal: &'a Traversal<'a>,
    root: Placement<f64>,
}

impl<'a> PreciseKinematics<'a> {
    pub fn new(
        traversal: &'a Traversal<'a>,
        options: &KinematicsOptions<'_>,
        character: usize,
    ) -> Self {
        let root =
            options.roots.map_or(Placement::identity(), |roots| roots.precise_reader()(character));
        Self { traversal, root }
    }

    /// The joints to write, among the first `wanted`.
    pub fn written(&self, wanted: usize) -> impl Iterator<Item = usize> {
        let links = self.traversal.subtree.unwrap_or(self.traversal.links);
        links.iter().map(|link| usize::from(link.joint)).filter(move |&joint| joint < wanted)
    }

    pub fn model<'m>(
        &self,
        local: PrecisePose<'_>,
        memory: &'m mut [Block],
    ) -> &'m [Placement<f64>] {
        self.accumulate(memory, self.root, &|above, joint| above.compose(local(joint)))
    }

    pub fn matrices<'m>(
        &self,
        local: PrecisePose<'_>,
        memory: &'m mut [Block],
    ) -> &'m [Columns<f64>] {
        self.accumulate(memory, self.root.to_columns(), &|above, joint| {
            affine_product(above, local(joint).to_columns())
        })
    }

    /// A value for each joint, from its parent's. `memory` has [`precise_blocks`].
    fn accumulate<'m, T: bytemuck::Pod>(
        &self,
        memory: &'m mut [Block],
        root: T,
        below: &dyn Fn(T, usize) -> T,
    ) -> &'m [T] {
        let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(memory)
            [..self.traversal.joints * size_of::<T>()];
        let values: &mut [T] = bytemuck::cast_slice_mut(bytes);
        for link in self.traversal.links {
            let above =
                usize::from(link.parent_slot).checked_sub(1).map_or(root, |parent| values[parent]);
            values[usize::from(link.joint)] = below(above, link.joint.into());
        }
        values
    }
}

pub const fn precise_blocks(joints: usize) -> usize {
    joints * size_of::<Columns<f64>>() / size_of::<Block>()
}

/// To model space or back, for arguments that have been checked.
#[inline(never)]
pub fn change_space(
    (skeleton, traversal, options): (&Skeleton, &Traversal<'_>, &KinematicsOptions<'_>),
    out: &PosesMut<'_>,
    poses: &Poses<'_>,
    scratch: &mut Scratch<'_>,
    to_model: bool,
) -> Result<()> {
    let memory = scratch.take(precise_blocks(traversal.joints))?;
    for character in 0..out.translations.rows() {
        let kinematics = PreciseKinematics::new(traversal, options, character);
        let (out, given) = (out.row(character)?, poses.row(character)?.precise_reader());
        let model = match to_model {
            true => kinematics.model(&given, memory),
            false => kinematics.accumulate(memory, kinematics.root, &|_, joint| given(joint)),
        };
        for joint in kinematics.written(usize::MAX) {
            let above = || skeleton.parent(joint).map_or(kinematics.root, |parent| model[parent]);
            let own = model[joint];
            out.set_precise(
                joint,
                if to_model { own } else { above().child_giving(own).normalized() },
            )?;
        }
    }
    Ok(())
}

/// Likewise to matrices.
#[inline(never)]
pub fn local_to_matrices(
    (traversal, options): (&Traversal<'_>, &KinematicsOptions<'_>),
    out: &AffineGridMut<'_>,
    local: &Poses<'_>,
    scratch: &mut Scratch<'_>,
) -> Result<()> {
    let memory = scratch.take(precise_blocks(traversal.joints))?;
    (0..out.shape().0).try_for_each(|character| {
        let kinematics = PreciseKinematics::new(traversal, options, character);
        let model = kinematics.matrices(&local.row(character)?.precise_reader(), memory);
        kinematics
            .written(usize::MAX)
            .try_for_each(|joint| out.set_precise(character, joint, model[joint]))
    })
}
