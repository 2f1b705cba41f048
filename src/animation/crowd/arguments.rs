//! The arguments of [`animate`](crate::Kernels::animate), and their checks.

use super::{BlendOptions, Layer, Transitions};
use crate::animation::clip::Clip;
use crate::animation::ik::{Aim, Legs, Limb};
use crate::animation::skeleton::{KinematicsOptions, Skeleton};
use crate::animation::skin::{DualQuatGridMut, Skin};
use crate::animation::view::{AffineGridMut, Indices, PosesMut};
use crate::view::threads::shareable_options;
use crate::view::{ANY, Transforms, agreed_len};
use crate::{ErrorKind, Result};
use core::ops::Range;

/// What [`animate`](crate::Kernels::animate) writes, each with a row per character. Only the
/// stages that these need are run.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Outputs<'a> {
    /// Poses relative to the parents, after the layers, the transitions and IK.
    pub local: Option<PosesMut<'a>>,
    /// Model transforms, as [`local_to_model`](crate::Kernels::local_to_model) gives them.
    pub model: Option<PosesMut<'a>>,
    /// Model matrices, as [`local_to_matrices`](crate::Kernels::local_to_matrices) gives them.
    pub matrices: Option<AffineGridMut<'a>>,
    /// Palettes, as [`skinning_matrices`](crate::Kernels::skinning_matrices) gives them. They need
    /// [`AnimateOptions::skin`], and cannot be combined with a subtree.
    pub skinning: Option<AffineGridMut<'a>>,
    /// Palettes, as [`skinning_dual_quats`](crate::Kernels::skinning_dual_quats) gives them. They
    /// too need a skin and no subtree. They are always computed in floats.
    pub dual_quats: Option<DualQuatGridMut<'a>>,
}

impl<'a> Outputs<'a> {
    /// Model matrices alone.
    pub fn matrices(matrices: impl Into<AffineGridMut<'a>>) -> Self {
        Self { matrices: Some(matrices.into()), ..Self::default() }
    }

    /// The number of characters, which all outputs must share.
    #[inline(always)]
    fn checked_rows(&self, joints: usize) -> Result<usize> {
        let mut rows = ANY;
        for poses in [&self.local, &self.model] {
            rows =
                agreed_len(rows, poses.as_ref().map_or(Ok(ANY), |out| out.checked_rows(joints))?)?;
        }
        for matrices in [&self.matrices, &self.skinning] {
            rows = agreed_len(rows, matrices.as_ref().map_or(ANY, |out| out.shape().0))?;
        }
        if let Some(out) = &self.dual_quats {
            rows = agreed_len(rows, out.checked_shape()?.0)?;
        }
        ErrorKind::Empty.unless(rows != ANY)?;
        if let Some(out) = &self.matrices {
            ErrorKind::JointCountMismatch.unless_equal(joints, out.shape().1)?;
        }
        Ok(rows)
    }

    /// Whether any output needs kinematics, and not only local poses.
    #[inline(always)]
    fn reach_model_space(&self) -> bool {
        self.model.is_some() || self.matrices.is_some() || self.has_palette()
    }

    #[inline(always)]
    pub(super) fn has_palette(&self) -> bool {
        self.skinning.is_some() || self.dual_quats.is_some()
    }

    /// Whether any output has its translations as doubles.
    #[inline(always)]
    pub(super) fn has_doubles(&self) -> bool {
        let Self { local, model, matrices, skinning, .. } = self;
        local.as_ref().is_some_and(|out| out.translations.0.is_double())
            || model.as_ref().is_some_and(|out| out.translations.0.is_double())
            || matrices.as_ref().is_some_and(|out| out.is_double())
            || skinning.as_ref().is_some_and(|out| out.is_double())
    }

    /// The number of entries in the palettes of matrices and of dual quaternions, where those are
    /// wanted.
    #[inline(always)]
    fn palette_sizes(&self) -> [Option<usize>; 2] {
        [
            self.skinning.as_ref().map(|out| out.shape().1),
            self.dual_quats.as_ref().map(|out| out.real.columns()),
        ]
    }
}

/// The options of each stage of [`animate`](crate::Kernels::animate).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AnimateOptions<'a> {
    /// How layers are averaged.
    pub blend: BlendOptions<'a>,
    /// Two-bone IK to apply in order, after the aims.
    pub limbs: &'a [Limb<'a>],
    /// Each character's world transform, and an optional subtree to write. With world transforms
    /// (`roots`), the IK goals are in world space too.
    pub kinematics: KinematicsOptions<'a>,
    /// The skin, which [`Outputs::skinning`] and [`Outputs::dual_quats`] need.
    pub skin: Option<Skin<'a>>,
    /// Level of detail: for each character, how many of the first joints to animate. Later joints
    /// keep their rest pose relative to their parents. Skinning palettes still include them, but
    /// the other outputs are not written for them. A count may exceed the skeleton's.
    pub joint_counts: Option<Indices<'a>>,
    /// Transitions to apply after the layers, and before IK.
    pub transitions: Option<Transitions<'a>>,
    /// Aim IK to apply in order, after the legs and before the limbs.
    pub aims: &'a [Aim<'a>],
    /// Feet to put on the ground, as [`plant_feet`](crate::Kernels::plant_feet) does. This is the
    /// first IK, so that aims and limbs start from the lowered pelvis.
    pub legs: Option<Legs<'a>>,
}

shareable_options!(AnimateOptions {
    plain: [],
    views: [limbs, aims, legs, skin, joint_counts, transitions],
    nested: [blend, kinematics],
});

impl<'a> AnimateOptions<'a> {
    /// These options with the given [`limbs`](Self::limbs).
    #[must_use]
    pub fn with_limbs(self, limbs: &'a [Limb<'a>]) -> Self {
        Self { limbs, ..self }
    }

    /// These options with [`KinematicsOptions::roots`].
    #[must_use]
    pub fn with_roots(self, roots: impl Into<Transforms<'a>>) -> Self {
        Self { kinematics: self.kinematics.with_roots(roots), ..self }
    }

    /// These options with a [`skin`](Self::skin).
    #[must_use]
    pub fn with_skin(self, skin: Skin<'a>) -> Self {
        Self { skin: Some(skin), ..self }
    }

    /// These options with [`joint_counts`](Self::joint_counts).
    #[must_use]
    pub fn with_joint_counts(self, counts: impl Into<Indices<'a>>) -> Self {
        Self { joint_counts: Some(counts.into()), ..self }
    }

    /// These options with [`transitions`](Self::transitions).
    #[must_use]
    pub fn with_transitions(self, transitions: Transitions<'a>) -> Self {
        Self { transitions: Some(transitions), ..self }
    }

    /// These options with the given [`aims`](Self::aims).
    #[must_use]
    pub fn with_aims(self, aims: &'a [Aim<'a>]) -> Self {
        Self { aims, ..self }
    }

    /// These options with the given [`legs`](Self::legs).
    #[must_use]
    pub fn with_legs(self, legs: Legs<'a>) -> Self {
        Self { legs: Some(legs), ..self }
    }

    /// How many of a skeleton's `joints` a character animates.
    #[inline(always)]
    pub(super) fn animated_joints(&self, character: usize, joints: usize) -> usize {
        self.joint_counts.as_ref().map_or(joints, |counts| counts.get(character).min(joints))
    }

    #[inline(always)]
    pub(super) fn has_ik(&self) -> bool {
        !self.aims.is_empty() || !self.limbs.is_empty() || self.legs.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub out: &'a Outputs<'a>,
    pub skeleton: &'a Skeleton,
    pub layers: &'a [Layer<'a>],
    pub options: &'a AnimateOptions<'a>,
}

impl Arguments<'_> {
    /// Checks the shapes and the options, but not the values in any view. Returns the number of
    /// characters.
    pub fn check_shapes(self) -> Result<usize> {
        let Self { out, skeleton, layers, options } = self;
        let joints = skeleton.joint_count();
        let characters = out.checked_rows(joints)?;
        options.blend.check(joints)?;
        for layer in layers {
            layer.check_shape(characters, joints)?;
        }
        if let Some(transitions) = &options.transitions {
            transitions.check_shape(characters, joints)?;
        }
        options.kinematics.check(characters, joints)?;
        if let Some(legs) = &options.legs {
            legs.check(skeleton, characters)?;
        }
        for aim in options.aims {
            aim.check(skeleton, characters)?;
        }
        for limb in options.limbs {
            limb.check(skeleton, characters)?;
        }
        let [of_matrices, of_dual_quats] = out.palette_sizes();
        if let Some(entries) = of_matrices.or(of_dual_quats) {
            ErrorKind::JointCountMismatch
                .unless_equal(entries, of_dual_quats.unwrap_or(entries))?;
            let skin = options.skin.as_ref().filter(|_| options.kinematics.subtree.is_none());
            skin.ok_or(ErrorKind::NeedsSkin)?.check(entries, joints)?;
        }
        options.joint_counts.as_ref().map_or(Ok(()), |counts| counts.expect_len(characters))?;
        Ok(characters)
    }

    /// Checks the clip indices, mask indices and times of some characters.
    #[inline(always)]
    pub fn check_values(self, characters: Range<usize>) -> Result<()> {
        let Self { out, skeleton, layers, options } = self;
        let (joints, in_model_space) = (skeleton.joint_count(), out.reach_model_space());
        for layer in layers {
            let objection = |clip: &Clip| layer.objection(clip, skeleton, in_model_space);
            layer.check_clips(characters.clone(), joints, objection)?;
        }
        options.transitions.as_ref().map_or(Ok(()), |all| all.check_times(characters))
    }
}
