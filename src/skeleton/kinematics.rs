//! Forward kinematics as transforms, and back. Each lane is a character.

use super::packed::{self, Packed, PackedMut};
use super::scratch::Scratch;
use super::{Link, Poses, PosesMut, Skeleton, Transform, Transforms, TransformsMut};
use crate::kernel::rig::Placement;
use crate::layout::rig::{Origin, transpose_tiles};
use crate::layout::{Block, Components, lane_starts};
use crate::simd::{BLOCK, Isa, Lanes, dispatch};
use crate::{ErrorKind, Kernels, Result, Vec3, View};
use bytemuck::Zeroable;

/// Where the characters are, and which joints are wanted.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct KinematicsOptions<'a> {
    /// A transform per character above its root joints, which makes model space world space. Its
    /// translation is added last, and in `f64` if it or the output is.
    pub roots: Option<Transforms<'a>>,
    /// Writes only this joint and its descendants, with the values that all joints would get.
    pub subtree: Option<usize>,
}

impl<'a> KinematicsOptions<'a> {
    /// These options with [`roots`](Self::roots).
    #[must_use]
    pub fn with_roots(self, roots: impl Into<Transforms<'a>>) -> Self {
        Self { roots: Some(roots.into()), ..self }
    }
}

/// The joints that a call works on, and the transforms above them.
pub struct Plan<'a> {
    pub joints: usize,
    /// Parents first. For a subtree its ancestors come first, and then it.
    pub links: &'a [Link],
    /// For a subtree, the links that are written.
    pub subtree: Option<&'a [Link]>,
    roots: Option<Transforms<'a>>,
}

impl<'a> Plan<'a> {
    #[inline(always)]
    pub fn new(
        skeleton: &'a Skeleton,
        characters: usize,
        options: &KinematicsOptions<'a>,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (joints, roots) = (skeleton.joint_count(), options.roots);
        roots.map_or(Ok(()), |roots| roots.expect_len(characters))?;
        let Some(top) = options.subtree else {
            return Ok(Self { joints, links: skeleton.links(), subtree: None, roots });
        };
        ErrorKind::IndexOutOfRange.unless(top < joints)?;
        let (links, mut len) = (scratch.take::<Link>(joints)?, 0);
        for &link in skeleton.links() {
            let joint = usize::from(link.joint);
            if skeleton.is_within(joint, top) || skeleton.is_within(top, joint) {
                (links[len], len) = (link, len + 1);
            }
        }
        let links = &links[..len];
        Ok(Self { joints, links, subtree: links.get(skeleton.path_to(top).count() - 1..), roots })
    }

    /// A character's root transform, with its translation kept apart.
    #[inline]
    pub fn root(&self, character: usize) -> Option<(Transform, Origin)> {
        let roots = self.roots.as_ref()?;
        let root = Transform { translation: Vec3::ZERO, ..roots.get(character)? };
        Some((root, Origin::of(roots.translations, character)))
    }

    fn origin(&self, character: usize) -> Origin {
        self.roots.map_or(Origin::default(), |roots| Origin::of(roots.translations, character))
    }

    /// Changes the space of `count` characters from `first`, which start a chunk of eight packed
    /// poses. Model space here leaves out the origin.
    pub fn convert(
        &self,
        isa: Isa,
        chunk: &mut [Block],
        first: usize,
        count: usize,
        to_model: bool,
    ) {
        let (len, mut roots) = (packed::len(self.joints), [Block::zeroed(); packed::CHANNELS]);
        for lane in 0..count {
            let root = self.root(first + lane).map_or(Transform::IDENTITY, |(root, _)| root);
            PackedMut::new(&mut roots).set(lane, root);
        }
        if count == 1 {
            let root = Packed::new(&roots).get(0);
            return dispatch!(isa, L => convert_one::<L>(self.links, &mut chunk[..len], root, to_model));
        }
        // Stale lanes could hold subnormals, which are slow.
        (count..BLOCK).for_each(|spare| chunk.copy_within(..len, spare * len));
        dispatch!(isa, L => convert_chunk::<L>(self.links, chunk, &roots, count, to_model));
    }

    /// Writes the wanted joints of a packed pose, moved by `origin`.
    pub fn write(
        &self,
        isa: Isa,
        out: TransformsMut<'_>,
        pose: &mut [Block],
        origin: Origin,
    ) -> Result<()> {
        let narrow = origin.narrow().filter(|_| !View::from(out.translations).is_double());
        if let (None, Some(shift)) = (self.subtree, narrow) {
            shift_translations(pose, shift.to_array());
            Packed::new(pose).write_to(isa, out);
            return Ok(());
        }
        let pose = Packed::new(pose);
        for link in self.subtree.unwrap_or(self.links) {
            let (joint, value) = (usize::from(link.joint), pose.get(link.joint.into()));
            out.rotations.set(joint, value.rotation)?;
            out.translations.set_f64(joint, origin.plus(value.translation))?;
            out.scales.map_or(Ok(()), |scales| scales.set(joint, value.scale))?;
        }
        Ok(())
    }

    /// Turns a chunk of local poses into model space, and writes them to rows from `first`.
    pub fn write_model(
        &self,
        isa: Isa,
        out: &PosesMut<'_>,
        chunk: &mut [Block],
        first: usize,
        count: usize,
    ) -> Result<()> {
        self.convert(isa, chunk, first, count, true);
        for (character, pose) in
            (first..first + count).zip(chunk.chunks_exact_mut(packed::len(self.joints)))
        {
            self.write(isa, out.row(character)?, pose, self.origin(character))?;
        }
        Ok(())
    }

    /// Loads a pose less its origin, subtracting before anything is narrowed.
    fn read_model(&self, isa: Isa, model: Transforms<'_>, pose: &mut [Block], origin: Origin) {
        PackedMut::new(pose).read_from(isa, model, self.joints);
        if let Some(shift) = origin.narrow().filter(|_| !model.translations.is_double()) {
            return shift_translations(pose, shift.to_array().map(|x| -x));
        }
        let pose = PackedMut::new(pose);
        for joint in 0..self.joints {
            let offset = Origin::of(model.translations, joint).less(origin).broadcast::<f32>();
            Block::store::<Vec3, f32>(&mut pose.translations[joint / BLOCK], joint % BLOCK, offset);
        }
    }
}

fn shift_translations(pose: &mut [Block], shift: [f32; 3]) {
    for group in PackedMut::new(pose).translations {
        for (block, shift) in group.iter_mut().zip(shift) {
            block.0.iter_mut().for_each(|x| *x += shift);
        }
    }
}

/// Going to model space takes parents first, and coming back takes them last.
#[inline(always)]
fn nth_link(links: &[Link], step: usize, to_model: bool) -> (usize, Option<usize>) {
    let link = links[if to_model { step } else { links.len() - 1 - step }];
    (link.joint.into(), usize::from(link.parent_slot).checked_sub(1))
}

#[inline(always)]
fn converted<L: Lanes>(parent: Placement<L>, own: Placement<L>, to_model: bool) -> Placement<L> {
    if to_model { parent.compose(own) } else { parent.child_giving(own) }
}

#[inline(always)]
fn convert_chunk<L: Lanes>(
    links: &[Link],
    chunk: &mut [Block],
    roots: &[Block],
    count: usize,
    to_model: bool,
) {
    let (len, groups) = (chunk.len() / BLOCK, chunk.len() / BLOCK / packed::CHANNELS);
    transpose_tiles::<L>(chunk);
    for lane in lane_starts::<L>(count) {
        for step in 0..links.len() {
            let (joint, parent) = nth_link(links, step, to_model);
            let (above, group) = match parent {
                Some(parent) => {
                    (Packed::of_groups(&chunk[parent % BLOCK * len..], groups), parent / BLOCK)
                }
                None => (Packed::new(roots), 0),
            };
            let parent = above.load::<L>(group, lane);
            let mut own = PackedMut::of_groups(&mut chunk[joint % BLOCK * len..], groups);
            let value = converted(parent, own.read().load(joint / BLOCK, lane), to_model);
            own.store(joint / BLOCK, lane, value);
        }
    }
    transpose_tiles::<L>(chunk);
}

/// Every lane repeats the one character, which needs no transposing and gives the same bits.
#[inline(always)]
fn convert_one<L: Lanes>(links: &[Link], pose: &mut [Block], root: Transform, to_model: bool) {
    let mut pose = PackedMut::new(pose);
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
    /// The inverse of [`local_to_model`](Self::local_to_model), with the same options. It may
    /// work in place. Below a scale of 0, that axis of translation and scale comes back as 0.
    pub fn model_to_local(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        model: Poses<'_>,
        options: &KinematicsOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let (joints, len) = (skeleton.joint_count(), packed::len(skeleton.joint_count()));
        let characters = out.checked_rows(joints)?;
        model.expect_shape(characters, joints)?;
        let mut scratch = Scratch::new(scratch, joints, 0)?;
        let plan = Plan::new(skeleton, characters, options, &mut scratch)?;
        let chunk = scratch.take::<Block>(BLOCK * len)?;
        for first in (0..characters).step_by(BLOCK) {
            let rows = first..characters.min(first + BLOCK);
            for (character, pose) in rows.clone().zip(chunk.chunks_exact_mut(len)) {
                plan.read_model(self.isa, model.row(character)?, pose, plan.origin(character));
            }
            plan.convert(self.isa, chunk, first, rows.len(), false);
            for (character, pose) in rows.zip(chunk.chunks_exact_mut(len)) {
                plan.write(self.isa, out.row(character)?, pose, Origin::default())?;
            }
        }
        Ok(())
    }
}
