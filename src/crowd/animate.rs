//! The whole frame in one call, and its stages on their own.

use super::blend::Blender;
use super::{BlendOptions, Layer};
use crate::ik::{self, Limb};
use crate::layout::Block;
use crate::layout::rig::grid_over;
use crate::simd::{BLOCK, Isa};
use crate::skeleton::kinematics::Plan;
use crate::skeleton::matrices::{ModelMatrices, Palette};
use crate::skeleton::packed::{self, Packed};
use crate::skeleton::scratch::Scratch;
use crate::skeleton::{
    AffineGridMut, KinematicsOptions, Poses, PosesMut, Skeleton, Skin, Transforms,
};
use crate::{ErrorKind, Kernels, Result};
use core::cell::Cell;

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

    /// Forward kinematics to transforms in model space. It may work in place. `scratch` needs
    /// [`scratch_size`](super::scratch_size)`(joints, 0)` bytes.
    ///
    /// A transform cannot shear, so scales multiply axis by axis: a non-uniform scale moves its
    /// children as a matrix would, but stretches them along their own axes.
    pub fn local_to_model(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        local: Poses<'_>,
        options: &KinematicsOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        kinematics(
            self.isa,
            &Outputs { model: Some(out), ..Outputs::default() },
            skeleton,
            local,
            options,
            scratch,
        )
    }

    /// Forward kinematics to 3x4 or 4x4 matrices in model space, in either major order. `scratch`
    /// needs [`scratch_size`](super::scratch_size)`(joints, 0)` bytes.
    ///
    /// These are true products, as glTF defines them: a non-uniform scale shears rotated children.
    pub fn local_to_matrices<'a>(
        self,
        out: impl Into<AffineGridMut<'a>>,
        skeleton: &Skeleton,
        local: Poses<'_>,
        options: &KinematicsOptions<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        kinematics(self.isa, &Outputs::matrices(out), skeleton, local, options, scratch)
    }
}

fn kinematics(
    isa: Isa,
    out: &Outputs<'_>,
    skeleton: &Skeleton,
    local: Poses<'_>,
    options: &KinematicsOptions<'_>,
    scratch: &mut [u8],
) -> Result<()> {
    let options = AnimateOptions { kinematics: *options, ..Default::default() };
    animate(
        isa,
        out,
        skeleton,
        &[Layer::new(local)],
        &options,
        Scratch::new(scratch, skeleton.joint_count(), 0)?,
    )
}

fn animate<'a>(
    isa: Isa,
    out: &Outputs<'a>,
    skeleton: &'a Skeleton,
    layers: &'a [Layer<'a>],
    options: &AnimateOptions<'a>,
    mut scratch: Scratch<'a>,
) -> Result<()> {
    let (joints, len) = (skeleton.joint_count(), packed::len(skeleton.joint_count()));
    let characters = out.checked_rows(joints)?;
    let mut blender =
        Blender::new(isa, skeleton, layers, characters, &options.blend, &mut scratch)?;
    let plan = Plan::new(skeleton, characters, &options.kinematics, &mut scratch)?;
    options.limbs.iter().try_for_each(|limb| limb.check(skeleton, characters))?;
    let mut matrices = ModelMatrices::new(joints, &mut scratch)?;
    let mut palette = match (&out.skinning, &options.skin) {
        (None, _) => None,
        (Some(out), Some(skin)) if plan.subtree.is_none() => {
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
            let poses = poses_over(&mut chunk[..rows.len() * len], joints)?;
            ik::solve_limb(isa, &poses, skeleton, limb, options.kinematics.roots, first);
        }
        for (slot, character) in rows.clone().enumerate() {
            let pose = &chunk[slot * len..][..len];
            if let Some(local) = &out.local {
                Packed::new(pose).write_to(isa, local.row(character)?);
            }
            if wants_matrices {
                matrices.update(isa, &plan, character, pose, unscaled, out.matrices.as_ref())?;
                palette
                    .as_mut()
                    .map_or(Ok(()), |palette| palette.write(isa, &matrices, character))?;
            }
        }
        if let Some(model) = &out.model {
            plan.write_model(isa, model, chunk, first, rows.len())?;
        }
    }
    Ok(())
}

/// Packed poses, as views.
fn poses_over(chunk: &mut [Block], joints: usize) -> Result<PosesMut<'_>> {
    let (cells, len, groups) =
        (Cell::from_mut(chunk).as_slice_of_cells(), packed::len(joints), joints.div_ceil(BLOCK));
    let [rotations, translations, scales] = packed::starts(groups);
    Ok(PosesMut {
        rotations: grid_over(cells, len, rotations, joints)?,
        translations: grid_over(cells, len, translations, joints)?,
        scales: Some(grid_over(cells, len, scales, joints)?),
    })
}
