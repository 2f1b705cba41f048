//! The translations of a character whose layers and outputs have them as doubles.
//!
//! The blender samples and blends such a character in floats, like any other, which gives its
//! rotations and scales. It also passes each sampled layer here, where the translations are blended
//! in `f64` by the same rules: first the weighted mean of the blend layers, and then each override
//! and additive layer in turn.

use super::{BlendOptions, Layer, Source, Transitions};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, PoseBlocks};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::kernel::Vector;
use crate::simd::BLOCK;
use crate::view::Block;
use crate::{AverageMethod, GridMut, Kernels, Result, Vec3sMut};

/// One joint's translation. Until the mean is taken it is a weighted sum, of this total weight.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct JointTranslation {
    translation: Vector<f64>,
    weight: f64,
}

/// The `f64` translations of one character, while its layers are being blended.
pub struct DoubleTranslations<'a> {
    kernels: Kernels,
    skeleton: &'a Skeleton,
    options: &'a BlendOptions<'a>,
    character: usize,
    /// One for each joint that the layers animate.
    joints: &'a mut [JointTranslation],
    /// The translations of the layer that is being added.
    of_layer: &'a mut [Vector<f64>],
}

/// Whether any layer that has weight gives the character translations in doubles.
#[inline(never)]
pub fn are_given(layers: &[Layer<'_>], character: usize, joints: usize) -> bool {
    let mut weighted = layers.iter().filter(|layer| layer.weight(character).is_some());
    weighted.any(|layer| match &layer.source {
        Source::Poses(poses) => poses.translations.is_double(),
        Source::Clips(playback) => {
            playback.cursor(character, joints).is_ok_and(|cursor| cursor.is_precise())
        }
    })
}

impl<'a> DoubleTranslations<'a> {
    /// Starts with no layers. The results go to `joints`, and `memory` needs room for a vector of
    /// doubles for each of them.
    pub fn new(
        kernels: Kernels,
        skeleton: &'a Skeleton,
        options: &'a BlendOptions<'a>,
        character: usize,
        joints: &'a mut [JointTranslation],
        memory: &'a mut [Block],
    ) -> Self {
        joints.fill(bytemuck::Zeroable::zeroed());
        let numbers = &mut bytemuck::cast_slice_mut::<_, f64>(memory)[..3 * joints.len()];
        let of_layer = bytemuck::cast_slice_mut(numbers);
        Self { kernels, skeleton, options, character, joints, of_layer }
    }

    /// Applies a layer, whose pose in floats is `sampled`. Blend layers must come before
    /// [`take_mean`](Self::take_mean), and the others after it.
    #[inline(never)]
    pub fn add_layer(&mut self, layer: &Layer<'_>, sampled: &[Block]) -> Result<()> {
        let Some(weight) = layer.weight(self.character) else { return Ok(()) };
        self.read_layer(layer, PoseBlocks::new(sampled))?;
        let mask = layer.mask_of(self.character);
        for (joint, (own, &other)) in self.joints.iter_mut().zip(&*self.of_layer).enumerate() {
            let mask = mask.and_then(|mask| mask.get(joint)).unwrap_or(1.0);
            let (so_far, weight) = (own.translation, f64::from(weight) * f64::from(mask));
            if weight == 0.0 {
                continue;
            }
            own.weight += weight;
            own.translation = match layer.mode.overrides() {
                false => so_far + other * weight,
                true if !weight.is_finite() => Vector::from_array([f64::NAN; 3]),
                true if weight >= 1.0 => other,
                true if weight > 0.0 => so_far + (other - so_far) * weight,
                true => so_far,
            };
        }
        Ok(())
    }

    /// Fills `of_layer`. A joint that a clip has no doubles for takes its `sampled` floats.
    fn read_layer(&mut self, layer: &Layer<'_>, sampled: PoseBlocks<'_>) -> Result<()> {
        match &layer.source {
            Source::Poses(poses) => {
                let given = poses.translations.row(self.character)?.exact_reader();
                for (joint, translation) in self.of_layer.iter_mut().enumerate() {
                    *translation = Vector::from_array(given(joint));
                }
                Ok(())
            }
            Source::Clips(playback) => {
                for (joint, translation) in self.of_layer.iter_mut().enumerate() {
                    *translation = sampled.get(joint).translation.into();
                }
                let cursor = playback.cursor(self.character, self.skeleton.joint_count())?;
                cursor.precise_translations(self.kernels, &mut |joint, exact, _| {
                    if let Some(translation) = self.of_layer.get_mut(joint) {
                        *translation = exact;
                    }
                    Ok(())
                })
            }
        }
    }

    /// Turns the sums of the blend layers into means. The rest pose makes up any missing weight.
    #[inline(never)]
    pub fn take_mean(&mut self) {
        let (options, rest) = (self.options, PoseBlocks::new(self.skeleton.rest_blocks()));
        for (joint, sum) in self.joints.iter_mut().enumerate() {
            let missing = match options.average.method {
                AverageMethod::Slime => 1.0 - sum.weight,
                _ if options.rest_threshold > 0.0 => {
                    (f64::from(options.rest_threshold) - sum.weight).max(0.0)
                }
                _ => 0.0,
            };
            let (rest, total) = (Vector::from(rest.get(joint).translation), sum.weight + missing);
            sum.translation = if total <= 0.0 {
                rest
            } else {
                (sum.translation + rest * missing) * total.recip()
            };
        }
    }

    /// Adds what is left of the character's transition, if it is in one.
    pub fn add_transition(&mut self, transitions: &Transitions<'_>) {
        let Some(running) = transitions.of(self.character) else { return };
        for (joint, own) in self.joints.iter_mut().enumerate() {
            own.translation = own.translation + running.displacement(joint);
        }
    }
}

/// A local pose with rotations and scales in floats, and translations in doubles.
pub struct DoublePose<'a> {
    /// The whole pose in blocks of floats.
    pub floats: &'a mut [Block],
    pub translations: &'a mut [JointTranslation],
}

impl<'a> DoublePose<'a> {
    /// Lays a pose of `joints` over the start of `memory`, and also returns the memory that is
    /// left.
    pub fn carve(memory: &'a mut [Block], joints: usize) -> (Self, &'a mut [Block]) {
        let (floats, memory) = memory.split_at_mut(pose::block_count(joints));
        let (translations, memory) =
            memory.split_at_mut(joints * size_of::<JointTranslation>() / size_of::<Block>());
        (Self { floats, translations: bytemuck::cast_slice_mut(translations) }, memory)
    }

    /// Copies the translations of the joints from `first` on from the floats.
    pub fn widen_from(&mut self, first: usize) {
        for (joint, own) in self.translations.iter_mut().enumerate().skip(first) {
            own.translation = PoseBlocks::new(self.floats).get(joint).translation.into();
        }
    }

    /// The pose as a view of one row, for IK to work on.
    pub fn view_mut(&mut self) -> Result<PosesMut<'_>> {
        let joints = self.translations.len();
        let all = Vec3sMut::of_padded_doubles(bytemuck::cast_slice_mut(self.translations));
        let translations = GridMut::new(all, joints)?;
        Ok(PosesMut { translations, ..pose::poses_over(self.floats, joints) })
    }

    pub fn get(&self, joint: usize) -> Placement<f64> {
        let floats = PoseBlocks::new(self.floats).load::<f32>(joint / BLOCK, joint % BLOCK);
        Placement { translation: self.translations[joint].translation, ..floats.into() }
    }
}
