//! Which joints forward kinematics visits, in what order, and under which root transform.

use super::{Link, Skeleton};
use crate::animation::kernel::Placement;
use crate::animation::pose::Scratch;
use crate::animation::view::Origin;
use crate::kernel::matrix::Columns;
use crate::types::Transform;
use crate::view::threads::shareable_options;
use crate::view::{Block, Transforms};
use crate::{ErrorKind, Result, Vec3};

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

shareable_options!(KinematicsOptions { plain: [subtree], views: [roots], nested: [] });

impl<'a> KinematicsOptions<'a> {
    /// These options with [`roots`](Self::roots).
    #[must_use]
    pub fn with_roots(self, roots: impl Into<Transforms<'a>>) -> Self {
        Self { roots: Some(roots.into()), ..self }
    }

    #[inline(always)]
    pub(crate) fn check(&self, characters: usize, joints: usize) -> Result<()> {
        self.roots.as_ref().map_or(Ok(()), |roots| roots.expect_len(characters))?;
        ErrorKind::IndexOutOfRange.unless(self.subtree.is_none_or(|top| top < joints))
    }
}

/// The joints that a call works on, and the transforms above them.
#[derive(Clone, Copy)]
pub struct Traversal<'a> {
    pub joints: usize,
    /// The links to compute, parents first. For a subtree, these are its ancestors and then the
    /// subtree itself.
    pub links: &'a [Link],
    /// For a subtree, the links that are written.
    pub subtree: Option<&'a [Link]>,
    pub(super) roots: Option<&'a Transforms<'a>>,
}

impl<'a> Traversal<'a> {
    /// The options must have been checked.
    #[inline(always)]
    pub fn new(
        skeleton: &'a Skeleton,
        options: &'a KinematicsOptions<'a>,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (joints, roots) = (skeleton.joint_count(), options.roots.as_ref());
        let Some(top) = options.subtree else {
            return Ok(Self { joints, links: skeleton.links(), subtree: None, roots });
        };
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

    /// A character's root transform without its translation, and that translation as the origin.
    #[inline(always)]
    pub fn root(&self, character: usize) -> Option<(Transform, Origin)> {
        let roots = self.roots?;
        let root = Transform { translation: Vec3::ZERO, ..roots.get(character)? };
        Some((root, Origin::of(roots.translations, character)))
    }

    /// The translation of a character's root transform, or zero without roots.
    pub(super) fn origin(&self, character: usize) -> Origin {
        self.roots.map_or(Origin::default(), |roots| Origin::of(roots.translations, character))
    }

    /// The joints to write, among the first `joints`.
    #[inline(always)]
    pub fn written(&self, joints: usize) -> impl Iterator<Item = usize> {
        let links = self.subtree.unwrap_or(self.links);
        links.iter().map(|link| usize::from(link.joint)).filter(move |&joint| joint < joints)
    }

    /// A character's whole root transform in `f64`, or the identity without roots.
    pub(super) fn root_in_doubles(&self, character: usize) -> Placement<f64> {
        self.roots.map_or(Placement::identity(), |roots| roots.reader_of_doubles()(character))
    }

    /// The working memory of kinematics in `f64`: a matrix for each joint.
    pub fn blocks_for_doubles(&self) -> usize {
        self.joints * size_of::<Columns<f64>>() / size_of::<Block>()
    }

    /// Computes a value for each joint, parents first. `child` gets the parent's value, or `root`,
    /// and the joint. `memory` needs [`Self::blocks_for_doubles`].
    pub(super) fn accumulate<'m, T: bytemuck::Pod>(
        &self,
        memory: &'m mut [Block],
        root: T,
        child: &dyn Fn(T, usize) -> T,
    ) -> &'m [T] {
        let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(memory)[..self.joints * size_of::<T>()];
        let values: &mut [T] = bytemuck::cast_slice_mut(bytes);
        for link in self.links {
            let above =
                usize::from(link.parent_slot).checked_sub(1).map_or(root, |parent| values[parent]);
            values[usize::from(link.joint)] = child(above, link.joint.into());
        }
        values
    }
}
