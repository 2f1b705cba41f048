//! Forward kinematics as transforms, and back. Each lane is a character.

use super::{KinematicsOptions, Link, Skeleton, Traversal};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, PoseBlocks, PoseBlocksMut, PoseWriter, Scratch};
use crate::animation::run::transpose_blocks;
use crate::animation::view::{Origin, Poses, PosesMut};
use crate::kernel::interpolate::kept_unit;
use crate::simd::{BLOCK, FloatLanes, Isa, Shuffles, dispatch, lane_starts};
use crate::types::Transform;
use crate::view::{Block, Components};
use crate::{Kernels, Result, Vec3};

impl Traversal<'_> {
    /// Converts the poses of `count` characters from `first` to model space or back, in place.
    /// `chunk` has room for eight poses in blocks, and starts with theirs. Model space here does
    /// not include the translation of the root transform.
    fn convert(&self, isa: Isa, chunk: &mut [Block], first: usize, count: usize, to_model: bool) {
        let (len, mut roots) = (pose::block_count(self.joints), [Block::ZERO; pose::GROUP_BLOCKS]);
        for lane in 0..count {
            let root = self.root(first + lane).map_or(Transform::IDENTITY, |(root, _)| root);
            PoseBlocksMut::new(&mut roots).set(lane, root);
        }
        if count == 1 {
            let root = PoseBlocks::new(&roots).get(0);
            return dispatch!(isa, L => convert_one::<L>(self.links, &mut chunk[..len], root, to_model));
        }
        // Unused lanes get a copy of the first pose, since stale memory could hold subnormals,
        // which are slow.
        (count..BLOCK).for_each(|spare| chunk.copy_within(..len, spare * len));
        dispatch!(isa, L => convert_chunk::<L>(self.links, chunk, &roots, count, to_model));
    }

    /// Writes a pose in blocks to a row of `out`, with `origin` added to its translations. Only the
    /// traversal's joints that are among the first `joints` are written.
    fn write(
        &self,
        isa: Isa,
        (out, row, joints): (&PosesMut<'_>, usize, usize),
        pose: &mut [Block],
        origin: Origin,
    ) -> Result<()> {
        let narrow = origin.narrow().filter(|_| !out.translations.0.is_double());
        if let (None, Some(shift)) = (self.subtree, narrow) {
            shift_translations(pose, shift.to_array());
            PoseWriter::new(out).write(isa, pose, row, joints);
            return Ok(());
        }
        let (pose, out) = (PoseBlocks::new(pose), out.row(row)?);
        for joint in self.written(joints) {
            let value = pose.get(joint);
            out.rotations.set(joint, value.rotation)?;
            out.translations.set_f64(joint, origin.plus(value.translation))?;
            out.scales.map_or(Ok(()), |scales| scales.set(joint, value.scale))?;
        }
        Ok(())
    }

    /// Converts a chunk of local poses to model space, and writes them to the rows from `first`.
    /// For each pose, `joints` says how many leading joints to write.
    pub fn write_model(
        &self,
        isa: Isa,
        out: &PosesMut<'_>,
        chunk: &mut [Block],
        first: usize,
        joints: &[usize],
    ) -> Result<()> {
        self.convert(isa, chunk, first, joints.len(), true);
        let len = pose::block_count(self.joints);
        for (slot, &joints) in joints.iter().enumerate() {
            let (pose, character) = (&mut chunk[slot * len..][..len], first + slot);
            self.write(isa, (out, character, joints), pose, self.origin(character))?;
        }
        Ok(())
    }

    /// A character's model transforms in `f64`, from the `local` transform of each joint. `memory`
    /// needs [`Self::blocks_for_doubles`].
    pub fn model_in_doubles<'m>(
        &self,
        character: usize,
        local: &dyn Fn(usize) -> Placement<f64>,
        memory: &'m mut [Block],
    ) -> &'m [Placement<f64>] {
        let root = self.root_in_doubles(character);
        self.accumulate(memory, root, &|parent, joint| parent.compose(local(joint)))
    }

    /// Subtracts the character's origin from the translations of `pose`, which was read from this
    /// row of `model`. If either is in doubles, the translations are read again and subtracted in
    /// `f64`.
    fn subtract_origin(&self, model: &Poses<'_>, row: usize, pose: &mut [Block]) -> Result<()> {
        let (model, origin) = (model.row(row)?, self.origin(row));
        if let Some(shift) = origin.narrow().filter(|_| !model.translations.is_double()) {
            shift_translations(pose, shift.to_array().map(|x| -x));
            return Ok(());
        }
        let pose = PoseBlocksMut::new(pose);
        for joint in 0..self.joints {
            let offset = Origin::of(model.translations, joint).less(origin).broadcast::<f32>();
            Block::store::<Vec3, f32>(&mut pose.translations[joint / BLOCK], joint % BLOCK, offset);
        }
        Ok(())
    }
}

fn shift_translations(pose: &mut [Block], shift: [f32; 3]) {
    for group in PoseBlocksMut::new(pose).translations {
        for axis in 0..3 {
            group[axis].0.iter_mut().for_each(|x| *x += shift[axis]);
        }
    }
}

/// The joint and the parent to convert at this step. Going to model space visits parents first.
/// Coming back visits them last, so that they are still in model space for their children.
#[inline(always)]
fn nth_link(links: &[Link], step: usize, to_model: bool) -> (usize, Option<usize>) {
    let link = links[if to_model { step } else { links.len() - 1 - step }];
    (link.joint.into(), usize::from(link.parent_slot).checked_sub(1))
}

#[inline(always)]
fn converted<L: FloatLanes>(
    parent: Placement<L>,
    own: Placement<L>,
    to_model: bool,
) -> Placement<L> {
    if to_model {
        return parent.compose(own);
    }
    // Without renormalising, each round trip would multiply the length of a joint's quaternion by
    // the square of its parent's.
    let child = parent.child_giving(own);
    Placement { rotation: kept_unit(child.rotation), ..child }
}

/// Converts eight poses in place. They are transposed to put a character in each lane, converted a
/// joint at a time, and transposed back.
#[inline(always)]
fn convert_chunk<L: Shuffles>(
    links: &[Link],
    chunk: &mut [Block],
    roots: &[Block],
    count: usize,
    to_model: bool,
) {
    let (len, groups) = (chunk.len() / BLOCK, chunk.len() / BLOCK / pose::GROUP_BLOCKS);
    transpose_blocks::<L>(chunk);
    for lane in lane_starts::<L>(count) {
        for step in 0..links.len() {
            let (joint, parent) = nth_link(links, step, to_model);
            let (above, group) = match parent {
                Some(parent) => {
                    (PoseBlocks::of_groups(&chunk[parent % BLOCK * len..], groups), parent / BLOCK)
                }
                None => (PoseBlocks::new(roots), 0),
            };
            let parent = above.load::<L>(group, lane);
            let mut own = PoseBlocksMut::of_groups(&mut chunk[joint % BLOCK * len..], groups);
            let value = converted(parent, own.read().load(joint / BLOCK, lane), to_model);
            own.store(joint / BLOCK, lane, value);
        }
    }
    transpose_blocks::<L>(chunk);
}

/// Converts one pose in place. Every lane holds the same character, which needs no transposing and
/// gives the same bits as [`convert_chunk`].
#[inline(always)]
fn convert_one<L: FloatLanes>(links: &[Link], pose: &mut [Block], root: Transform, to_model: bool) {
    let mut pose = PoseBlocksMut::new(pose);
    for step in 0..links.len() {
        let (joint, parent) = nth_link(links, step, to_model);
        let parent = match parent {
            Some(parent) => pose.read().get(parent),
            None => root,
        };
        let value =
            converted::<L>(parent.broadcast(), pose.read().get(joint).broadcast(), to_model);
        pose.set(joint, Transform::from_first(value));
    }
}

impl Kernels {
    /// Forward kinematics: converts local poses to transforms in model space. It may work in place.
    /// `scratch` needs [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
    ///
    /// A transform cannot shear, so scales multiply axis by axis: a non-uniform scale moves its
    /// children as a matrix would, but stretches them along their own axes. Negative scales that
    /// only mirror are exact.
    pub fn local_to_model(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        local: Poses<'_>,
        options: &KinematicsOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        change_space(self.isa, &out, skeleton, &local, options, scratch, true)
    }

    /// The inverse of [`local_to_model`](Self::local_to_model): converts poses in model space to
    /// local poses, with the same options. It may work in place. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes. Where a parent has a scale
    /// of 0 on an axis, its children's translations and scales come back as 0 on that axis.
    pub fn model_to_local(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        model: Poses<'_>,
        options: &KinematicsOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        change_space(self.isa, &out, skeleton, &model, options, scratch, false)
    }
}

fn change_space(
    isa: Isa,
    out: &PosesMut<'_>,
    skeleton: &Skeleton,
    poses: &Poses<'_>,
    options: &KinematicsOptions<'_>,
    scratch: &mut [u8],
    to_model: bool,
) -> Result<()> {
    let (joints, len) = (skeleton.joint_count(), pose::block_count(skeleton.joint_count()));
    let (mut scratch, characters) = (Scratch::new(scratch, joints, 0)?, out.checked_rows(joints)?);
    poses.expect_shape(characters, joints)?;
    options.check(characters, joints)?;
    let traversal = Traversal::new(skeleton, options, &mut scratch)?;
    if poses.translations.is_double() && out.translations.0.is_double() {
        return change_space_in_doubles(skeleton, &traversal, out, poses, &mut scratch, to_model);
    }
    let chunk = scratch.take::<Block>(BLOCK * len)?;
    for first in (0..characters).step_by(BLOCK) {
        let rows = first..characters.min(first + BLOCK);
        for (character, pose) in rows.clone().zip(chunk.chunks_exact_mut(len)) {
            PoseBlocksMut::new(pose).read_from(isa, poses, character);
            if !to_model {
                traversal.subtract_origin(poses, character, pose)?;
            }
        }
        if to_model {
            traversal.write_model(isa, out, chunk, first, &[joints; BLOCK][..rows.len()])?;
            continue;
        }
        traversal.convert(isa, chunk, first, rows.len(), false);
        for (character, pose) in rows.zip(chunk.chunks_exact_mut(len)) {
            traversal.write(isa, (out, character, joints), pose, Origin::default())?;
        }
    }
    Ok(())
}

/// The loop of [`change_space`] for translations that come in and go out as doubles. It reads a
/// whole pose before it writes any of it, so it can work in place.
#[inline(never)]
fn change_space_in_doubles(
    skeleton: &Skeleton,
    traversal: &Traversal<'_>,
    out: &PosesMut<'_>,
    poses: &Poses<'_>,
    scratch: &mut Scratch<'_>,
    to_model: bool,
) -> Result<()> {
    let memory = scratch.take(traversal.blocks_for_doubles())?;
    for character in 0..out.translations.rows() {
        let root = traversal.root_in_doubles(character);
        let (out, given) = (out.row(character)?, poses.row(character)?.reader_of_doubles());
        let model = match to_model {
            true => traversal.model_in_doubles(character, &given, memory),
            false => traversal.accumulate(memory, root, &|_, joint| given(joint)),
        };
        for joint in traversal.written(usize::MAX) {
            let parent = || skeleton.parent(joint).map_or(root, |parent| model[parent]);
            let own = model[joint];
            let value = if to_model { own } else { parent().child_giving(own).normalized() };
            out.set_doubles(joint, value)?;
        }
    }
    Ok(())
}
