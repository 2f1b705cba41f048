//! The whole frame in one call: what it takes and gives.

use super::frame::{self, Arguments};
use super::{BlendOptions, Layer, Transitions};
use crate::animation::ik::{Aim, Limb};
use crate::animation::skeleton::{KinematicsOptions, Skeleton};
use crate::animation::skin::{DualQuatGridMut, Skin};
use crate::animation::view::{AffineGridMut, Indices, PosesMut};
use crate::view::threads::shareable_options;
use crate::view::{ANY, Transforms, agreed_len};
use crate::{ErrorKind, Kernels, Result};

/// What [`animate`](Kernels::animate) writes, each with a row per character. Only the stages that
/// these need are run.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Outputs<'a> {
    /// Poses relative to the parents, after the layers, the transitions and IK.
    pub local: Option<PosesMut<'a>>,
    /// As [`local_to_model`](Kernels::local_to_model) gives them.
    pub model: Option<PosesMut<'a>>,
    /// As [`local_to_matrices`](Kernels::local_to_matrices) gives them.
    pub matrices: Option<AffineGridMut<'a>>,
    /// As [`skinning_matrices`](Kernels::skinning_matrices) gives them. They need
    /// [`AnimateOptions::skin`], and do not go with a subtree.
    pub skinning: Option<AffineGridMut<'a>>,
    /// The same palettes as [`skinning_dual_quats`](Kernels::skinning_dual_quats) gives them, on the
    /// same conditions. They are worked out in floats.
    pub dual_quats: Option<DualQuatGridMut<'a>>,
}

impl<'a> Outputs<'a> {
    /// Model matrices alone.
    pub fn matrices(matrices: impl Into<AffineGridMut<'a>>) -> Self {
        Self { matrices: Some(matrices.into()), ..Self::default() }
    }

    /// The number of characters, which all outputs must share.
    #[inline(always)]
    pub(super) fn checked_rows(&self, joints: usize) -> Result<usize> {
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

    /// Whether they need kinematics, and not only local poses.
    #[inline(always)]
    pub(super) fn reach_model_space(&self) -> bool {
        let has_palette = self.skinning.is_some() || self.dual_quats.is_some();
        self.model.is_some() || self.matrices.is_some() || has_palette
    }

    /// The entries of each kind of palette that is wanted.
    #[inline(always)]
    pub(super) fn palette_sizes(&self) -> [Option<usize>; 2] {
        [
            self.skinning.as_ref().map(|out| out.shape().1),
            self.dual_quats.as_ref().map(|out| out.real.columns()),
        ]
    }
}

/// The options of each stage of [`animate`](Kernels::animate).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AnimateOptions<'a> {
    /// How layers are averaged.
    pub blend: BlendOptions<'a>,
    /// Two-bone IK to apply in order, after the aims.
    pub limbs: &'a [Limb<'a>],
    /// Roots, which the goals of IK are then relative to as well, and a subtree.
    pub kinematics: KinematicsOptions<'a>,
    /// For [`Outputs::skinning`] and [`Outputs::dual_quats`].
    pub skin: Option<Skin<'a>>,
    /// Level of detail: for each character, how many of the first joints to animate. Later joints
    /// count as being at rest, and only palettes are written for them. A count may
    /// exceed the skeleton's.
    pub joint_counts: Option<Indices<'a>>,
    /// Applied after the layers, and before IK.
    pub transitions: Option<Transitions<'a>>,
    /// Aim IK to apply in order, after the transitions and before the limbs.
    pub aims: &'a [Aim<'a>],
}

shareable_options!(AnimateOptions {
    plain: [],
    views: [limbs, aims, skin, joint_counts, transitions],
    nested: [blend, kinematics],
});

impl<'a> AnimateOptions<'a> {
    /// These options with other [`limbs`](Self::limbs).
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

    /// These options with other [`aims`](Self::aims).
    #[must_use]
    pub fn with_aims(self, aims: &'a [Aim<'a>]) -> Self {
        Self { aims, ..self }
    }
}

impl Kernels {
    /// Samples and blends layers, applies transitions, solves aims and limbs, and runs kinematics and skinning, a few characters
    /// at a time so that they stay in cache. `scratch` needs
    /// [`scratch_size`](super::scratch_size)`(joints, layers)` bytes.
    ///
    /// An error names a character whose clip index is out of range, whose time is not finite, or
    /// whose clip has another number of joints. It also names one who plays a clip of poses in an
    /// additive layer, or an additive clip in another layer when an output is in model space.
    /// Asking for no output is an error too.
    ///
    /// ```
    /// use quatkern::Ends;
    /// use quatkern::clip::{Clip, Playback};
    /// use quatkern::crowd::{self, Layer, Outputs};
    /// use quatkern::skeleton::{Poses, Skeleton, Transform};
    /// use quatkern::{GridMut, Kernels, Mat4};
    /// let skeleton = Skeleton::new(&[None, Some(0)], &Transform::IDENTITY)?;
    /// let frames = [Transform::IDENTITY; 2 * 31];
    /// let clips = [Clip::from_frames(Poses::new(&frames, 2)?, 30.0, &Ends::Loop.into())?];
    ///
    /// let (times, mut matrices) = (vec![0.3f32; 1000], vec![Mat4::ZERO; 1000 * 2]);
    /// let mut scratch = vec![0; crowd::scratch_size(2, 1)];
    /// let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 2)?);
    /// let layers = [Layer::new(Playback::new(&clips, 0, &times))];
    /// Kernels::fastest().animate(&out, &skeleton, &layers, &Default::default(), &mut scratch)?;
    /// assert_eq!(matrices[1999], Mat4::IDENTITY);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[inline]
    pub fn animate(
        self,
        out: &Outputs<'_>,
        skeleton: &Skeleton,
        layers: &[Layer<'_>],
        options: &AnimateOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let arguments = Arguments { out, skeleton, layers, options };
        frame::run(self.isa, arguments, 0..frame::check(arguments)?, scratch)
    }

    /// Combines layers into local poses: [`animate`](Self::animate) with that output alone. A
    /// joint that no blend layer gives weight to starts from the rest pose. It may work in place.
    #[inline]
    pub fn blend(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        layers: &[Layer<'_>],
        options: &BlendOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let out = Outputs { local: Some(out), ..Outputs::default() };
        self.animate(
            &out,
            skeleton,
            layers,
            &AnimateOptions { blend: *options, ..Default::default() },
            scratch,
        )
    }
}
