//! Layers: the poses or clips that a frame combines, with their weights, masks and modes.

use crate::animation::clip::{Clip, Playback};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::{Indices, Poses};
use crate::view::threads::shareable_options;
use crate::view::{ANY, Block};
use crate::{AverageMethod, AverageOptions, ErrorKind, Floats, Frame, Grid, Result, View};
use core::ops::Range;

/// Where a layer's poses come from. They are relative to the parents.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<'a> {
    /// Clips, sampled as they are needed.
    Clips(Playback<'a>),
    /// Poses from elsewhere, with a row per character.
    Poses(Poses<'a>),
}

/// How a layer acts. All `Blend` layers are averaged first; the others then apply in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerMode {
    /// One term of a weighted average. Only the ratios of the weights matter.
    #[default]
    Blend,
    /// Moves the pose towards the layer's by the weight, which is clamped to 0..1.
    Override,
    /// Adds a difference from [`make_additive`](crate::Kernels::make_additive), scaled by any
    /// weight. The rotation is pose·difference in [`Frame::Body`], and difference·pose in
    /// [`Frame::World`], which here is the parent's frame and not model space.
    ///
    /// A clip adds only the channels that it has keys for. If the clip is not marked additive and
    /// its keys may be whole poses, the error is [`ErrorKind::WrongLayerKind`]: see
    /// [`ClipOptions::additive`](crate::clip::ClipOptions::additive).
    Additive(Frame),
    /// As [`Override`](Self::Override), but the rotations move towards the layer's in model space, so
    /// a joint keeps its authored direction whatever its parents do. That direction comes from all
    /// the layer's joints above it, masked out or not. A joint of weight 0 keeps its local rotation.
    ModelOverride,
    /// Adds a difference from [`make_model_additive`](crate::Kernels::make_model_additive), which
    /// turns each joint about the axes of model space. A joint of weight 0 keeps its local rotation.
    /// In all else it is as [`Additive`](Self::Additive).
    ModelAdditive,
}

impl LayerMode {
    /// The frame in which the layer adds its rotations, if it adds them. For model space that is the
    /// world's, since both sides are first taken there.
    #[inline(always)]
    pub(super) fn added_in(self) -> Option<Frame> {
        match self {
            Self::Additive(frame) => Some(frame),
            Self::ModelAdditive => Some(Frame::World),
            Self::Blend | Self::Override | Self::ModelOverride => None,
        }
    }

    #[inline(always)]
    pub(super) fn overrides(self) -> bool {
        matches!(self, Self::Override | Self::ModelOverride)
    }

    #[inline(always)]
    pub(super) fn is_in_model_space(self) -> bool {
        matches!(self, Self::ModelOverride | Self::ModelAdditive)
    }
}

/// One layer of a blend: a source of local poses, with a weight for each character and an optional
/// mask over the joints.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layer<'a> {
    /// The poses.
    pub source: Source<'a>,
    /// The default is [`LayerMode::Blend`].
    pub mode: LayerMode,
    /// The layer's weight for each character. With a weight of 0, the character's clip index and
    /// time are not read.
    pub weights: Floats<'a>,
    /// A table with a mask in each row, and for each character the index of its row. A mask has one
    /// factor per joint, which multiplies the weight. With a weight of 0, the index is not read.
    pub masks: Option<(Grid<'a, f32>, Indices<'a>)>,
}

impl<'a> From<Playback<'a>> for Source<'a> {
    #[inline(always)]
    fn from(playback: Playback<'a>) -> Self {
        Self::Clips(playback)
    }
}

impl<'a> From<Poses<'a>> for Source<'a> {
    #[inline(always)]
    fn from(poses: Poses<'a>) -> Self {
        Self::Poses(poses)
    }
}

impl<'a> Layer<'a> {
    /// A blend layer with a weight of 1 and no mask.
    #[inline(always)]
    pub fn new(source: impl Into<Source<'a>>) -> Self {
        Self {
            source: source.into(),
            mode: LayerMode::Blend,
            weights: View::one(&1.0f32),
            masks: None,
        }
    }

    /// This layer with the given [`weights`](Self::weights).
    #[must_use]
    pub fn with_weights(self, weights: impl Into<Floats<'a>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// This layer with one mask for all characters: a factor per joint, which multiplies the
    /// weight. It replaces any earlier [`masks`](Self::masks).
    #[must_use]
    #[inline]
    pub fn with_mask(self, mask: impl Into<Floats<'a>>) -> Self {
        self.with_masks(Grid::shared(mask), 0)
    }

    /// This layer with a table of [`masks`](Self::masks), and each character's index into it.
    #[must_use]
    pub fn with_masks(self, masks: Grid<'a, f32>, indices: impl Into<Indices<'a>>) -> Self {
        Self { masks: Some((masks, indices.into())), ..self }
    }

    /// This layer with the given [`mode`](Self::mode).
    #[must_use]
    pub fn with_mode(self, mode: LayerMode) -> Self {
        Self { mode, ..self }
    }

    #[inline(always)]
    pub(super) fn check_shape(&self, characters: usize, joints: usize) -> Result<()> {
        self.weights.expect_len(characters)?;
        if let Some((masks, indices)) = &self.masks {
            ErrorKind::JointCountMismatch.unless_fits(joints, masks.shape().1)?;
            indices.expect_len(characters)?;
        }
        match &self.source {
            Source::Clips(playback) => playback.expect_len(characters),
            Source::Poses(poses) => poses.expect_shape(characters, joints),
        }
    }

    /// Checks the mask index, the clip index and the time of each of these characters whose weight
    /// is not 0. `objection` gives any reason why the layer may not play a clip.
    #[inline(always)]
    pub(super) fn check_clips(
        &self,
        characters: Range<usize>,
        joints: usize,
        objection: impl Fn(&Clip) -> Option<ErrorKind>,
    ) -> Result<()> {
        if self.is_masked() && self.shared_mask().is_none() {
            self.check_mask_indices(characters.clone())?;
        }
        let Source::Clips(playback) = &self.source else { return Ok(()) };
        playback.check_those(characters, Some(joints), |own| self.weight(own).is_some(), objection)
    }

    /// Any reason why this layer may not play a clip. An additive layer cannot play poses. Other
    /// layers may blend additive clips with each other, but the result is meaningless
    /// `in_model_space`.
    #[inline(always)]
    pub(super) fn objection(
        &self,
        clip: &Clip,
        skeleton: &Skeleton,
        in_model_space: bool,
    ) -> Option<ErrorKind> {
        let is_additive = self.mode.added_in().is_some();
        if !clip.fits_as(skeleton, is_additive) {
            return Some(ErrorKind::WrongSkeleton);
        }
        let is_wrong_kind = match is_additive {
            true => clip.content().is_poses_of(skeleton),
            false => {
                (in_model_space || self.mode.is_in_model_space()) && clip.content().is_differences()
            }
        };
        is_wrong_kind.then_some(ErrorKind::WrongLayerKind)
    }

    /// In an additive layer, resets to the identity each channel of a sampled `pose` that the clip
    /// has no keys for. Sampling filled those from the rest pose, which must not be added.
    #[inline(always)]
    pub(super) fn leave_out_rest(&self, character: usize, pose: &mut [Block]) -> Result<()> {
        if let (Some(_), Source::Clips(playback)) = (self.mode.added_in(), &self.source) {
            playback.of(character)?.0.content().leave_out_rest(pose);
        }
        Ok(())
    }

    #[inline(never)]
    fn check_mask_indices(&self, mut characters: Range<usize>) -> Result<()> {
        let out_of_range =
            characters.find(|&own| self.mask_of(own).is_none() && self.weight(own).is_some());
        out_of_range.map_or(Ok(()), |character| Err(ErrorKind::IndexOutOfRange.at(character)))
    }

    #[inline(always)]
    pub(super) fn is_masked(&self) -> bool {
        self.masks.is_some()
    }

    /// Whether this is a blend layer without masks.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.mode == LayerMode::Blend && !self.is_masked()
    }

    /// Whether each character has a mask index of its own, so that a mask must be loaded for each.
    #[inline(always)]
    pub(super) fn has_mask_per_character(&self) -> bool {
        self.masks.as_ref().is_some_and(|(_, indices)| indices.len() != ANY)
    }

    /// The mask that all characters use, if there is one. It only needs to be loaded once per call.
    #[inline(always)]
    pub(super) fn shared_mask(&self) -> Option<Floats<'a>> {
        if self.has_mask_per_character() { None } else { self.mask_of(0) }
    }

    /// The character's mask. It is `None` if the layer has none, or the index is out of range.
    #[inline(always)]
    pub(super) fn mask_of(&self, character: usize) -> Option<Floats<'a>> {
        let (masks, indices) = self.masks.as_ref()?;
        masks.row(indices.get(character)).ok()
    }

    /// The character's weight, unless it is 0.
    #[inline(always)]
    pub(super) fn weight(&self, character: usize) -> Option<f32> {
        self.weights.get(character).filter(|&weight| weight != 0.0)
    }
}

/// How [`LayerMode::Blend`] layers are averaged.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BlendOptions<'a> {
    /// How rotations are averaged. The default, and the quickest, is [`AverageMethod::Flerp`]. The
    /// reference of `Linear`, `Logarithmic` and `Slime` is the rest pose unless one is given.
    /// Translations and scales take the weighted mean; with `Slime` they are weighted offsets from
    /// the rest pose.
    pub average: AverageOptions<'a>,
    /// Where a joint's weights sum to less than this, the rest pose makes up the difference, so
    /// that a layer can fade out smoothly. With the default, 0, a joint takes the rest pose only
    /// if the sum is not positive.
    pub rest_threshold: f32,
}

shareable_options!(BlendOptions {
    plain: [rest_threshold],
    views: [],
    nested: [average],
    from: AverageMethod,
});

impl BlendOptions<'_> {
    #[inline(always)]
    pub(super) fn check(&self, joints: usize) -> Result<()> {
        self.average.settings(joints)?;
        ErrorKind::InvalidOption.unless((0.0..=f32::MAX).contains(&self.rest_threshold))
    }
}

impl From<AverageMethod> for BlendOptions<'_> {
    #[inline]
    fn from(method: AverageMethod) -> Self {
        Self { average: method.into(), rest_threshold: 0.0 }
    }
}

impl Default for BlendOptions<'_> {
    #[inline]
    fn default() -> Self {
        AverageMethod::Flerp.into()
    }
}
