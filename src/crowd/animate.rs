//! The whole frame in one call.

use super::blender::Blender;
use super::{BlendOptions, Layer};
use crate::ik::{self, Limb};
use crate::pose::{self, PoseBlocks, Scratch};
use crate::simd::{BLOCK, Isa};
use crate::skeleton::{KinematicsOptions, ModelMatrices, Skeleton, Traversal};
use crate::skin::{Palette, Skin};
use crate::view::{AffineGridMut, Block, PosesMut, Transforms};
use crate::{ErrorKind, Kernels, Result};

/// What [`animate`](Kernels::animate) writes, each with a row per character. Only the stages that
/// these need are run.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Outputs<'a> {
    /// Poses relative to the parents, after the layers and the limbs.
    pub local: Option<PosesMut<'a>>,
    /// As [`local_to_model`](Kernels::local_to_model) gives them.
    pub model: Option<PosesMut<'a>>,
    /// As [`local_to_matrices`](Kernels::local_to_matrices) gives them.
    pub matrices: Option<AffineGridMut<'a>>,
    /// As [`skinning_matrices`](Kernels::skinning_matrices) gives them. They need
    /// [`AnimateOptions::skin`], and do not go with a subtree.
    pub skinning: Option<AffineGridMut<'a>>,
}

impl<'a> Outputs<'a> {
    /// Model matrices alone.
    pub fn matrices(matrices: impl Into<AffineGridMut<'a>>) -> Self {
        Self { matrices: Some(matrices.into()), ..Self::default() }
    }

    /// The number of characters, which all outputs must share.
    fn checked_rows(&self, joints: usize) -> Result<usize> {
        let rows = [
            self.local.as_ref().map(|local| local.checked_rows(joints)).transpose()?,
            self.model.as_ref().map(|model| model.checked_rows(joints)).transpose()?,
            self.matrices.as_ref().map(|matrices| matrices.shape().0),
            self.skinning.as_ref().map(|skinning| skinning.shape().0),
        ];
        let characters = *rows.iter().flatten().next().ok_or(ErrorKind::Empty)?;
        ErrorKind::LengthMismatch.unless(rows.iter().flatten().all(|&own| own == characters))?;
        ErrorKind::JointCountMismatch
            .unless(self.matrices.as_ref().is_none_or(|out| out.shape().1 == joints))?;
        Ok(characters)
    }
}

/// The options of each stage of [`animate`](Kernels::animate).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AnimateOptions<'a> {
    /// How layers are averaged.
    pub blend: BlendOptions<'a>,
    /// Two-bone IK to apply in order, after the layers.
    pub limbs: &'a [Limb<'a>],
    /// Roots, which the limbs' goals are then relative to as well, and a subtree.
    pub kinematics: KinematicsOptions<'a>,
    /// For [`Outputs::skinning`].
    pub skin: Option<Skin<'a>>,
}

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
}

impl Kernels {
    /// Samples and blends layers, solves limbs, and runs kinematics and skinning, a few characters
    /// at a time so that they stay in cache. `scratch` needs
    /// [`scratch_size`](super::scratch_size)`(joints, layers)` bytes.
    ///
    /// An error names a character whose clip index is out of range, whose time is not finite, or
    /// whose clip has another number of joints. Asking for no output is an error too.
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
    pub fn animate(
        self,
        out: &Outputs<'_>,
        skeleton: &Skeleton,
        layers: &[Layer<'_>],
        options: &AnimateOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        animate(
            self.isa,
            out,
            skeleton,
            layers,
            options,
            Scratch::new(scratch, skeleton.joint_count(), layers.len())?,
        )
    }

    /// Combines layers into local poses: [`animate`](Self::animate) with that output alone. A
    /// joint that no blend layer gives weight to starts from the rest pose. It may work in place.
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

fn animate<'a>(
    isa: Isa,
    out: &Outputs<'a>,
    skeleton: &'a Skeleton,
    layers: &'a [Layer<'a>],
    options: &AnimateOptions<'a>,
    mut scratch: Scratch<'a>,
) -> Result<()> {
    let (joints, len) = (skeleton.joint_count(), pose::block_count(skeleton.joint_count()));
    let characters = out.checked_rows(joints)?;
    let mut blender =
        Blender::new(isa, skeleton, layers, characters, &options.blend, &mut scratch)?;
    let traversal = Traversal::new(skeleton, characters, &options.kinematics, &mut scratch)?;
    options.limbs.iter().try_for_each(|limb| limb.check(skeleton, characters))?;
    let mut matrices = ModelMatrices::new(joints, &mut scratch)?;
    let mut palette = match (&out.skinning, &options.skin) {
        (None, _) => None,
        (Some(out), Some(skin)) if traversal.subtree.is_none() => {
            Some(Palette::new(*out, skin, joints, &mut scratch)?)
        }
        _ => return Err(ErrorKind::InvalidOption.into()),
    };

    let wants_matrices = out.matrices.is_some() || palette.is_some();

    let chunk = scratch.take::<Block>(BLOCK * len)?;
    // Only the stages that have a character in each lane need eight at a time.
    let together = if options.limbs.is_empty() && out.model.is_none() { 1 } else { BLOCK };
    for first in (0..characters).step_by(together) {
        let rows = first..characters.min(first + together);
        let mut unscaled = false;
        for (slot, character) in rows.clone().enumerate() {
            let pose = &mut chunk[slot * len..][..len];
            let partial = blender.blend(isa, character, pose)?;
            if together == 1 && out.local.is_none() {
                unscaled = partial.complete_unless_unscaled(pose);
            } else {
                partial.complete(pose);
            }
        }
        for limb in options.limbs {
            let poses = pose::poses_over(&mut chunk[..rows.len() * len], joints);
            ik::solve_limb(isa, &poses, skeleton, limb, options.kinematics.roots.as_ref(), first);
        }
        for (slot, character) in rows.clone().enumerate() {
            let pose = &chunk[slot * len..][..len];
            if let Some(local) = &out.local {
                PoseBlocks::new(pose).write_to(isa, local, character);
            }
            if wants_matrices {
                matrices.update(
                    isa,
                    &traversal,
                    character,
                    pose,
                    unscaled,
                    out.matrices.as_ref(),
                )?;
                palette
                    .as_mut()
                    .map_or(Ok(()), |palette| palette.write(isa, &matrices, character))?;
            }
        }
        if let Some(model) = &out.model {
            traversal.write_model(isa, model, chunk, first, rows.len())?;
        }
    }
    Ok(())
}
