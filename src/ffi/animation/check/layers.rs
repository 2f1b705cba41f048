//! What characters play, and how that is layered.

use crate::animation::view::Lookup;
use crate::clip::{Clip, Playback, Velocities};
use crate::crowd::{BlendOptions, Layer, LayerMode, Source};
use crate::ffi::*;
use crate::{Frame, View};

/// A list of clips, and for each character an index into it and a time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_playback {
    /// An array of clip_count clips. An entry may be NULL, but playing it gives
    /// QK_ERROR_CLIP_OUT_OF_RANGE.
    pub clips: *const *const qk_clip,
    pub clip_count: usize,
    /// Each character's index into clips. If it is omitted, every character plays clip 0.
    pub indices: qk_indices,
    /// Each character's time, in seconds. It may be an ever-growing clock in doubles: a looping
    /// clip wraps the time before rounding it to a float, so no precision is lost.
    pub times: qk_floats,
}

impl qk_playback {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for
    /// `'a`.
    #[inline(always)]
    pub(crate) unsafe fn checked<'a>(&self, characters: usize) -> Result<Playback<'a>> {
        let mut playback = Playback::new::<Clip>(&[], 0, View::one(&0.0f32));
        // SAFETY: the caller keeps the same contract.
        unsafe { self.check_into(&mut playback, characters) }?;
        Ok(playback)
    }

    /// Fills a `playback` of clip 0 in place. Copying one whose fields have just been stored would
    /// stall the CPU.
    ///
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for as
    /// long as `playback` is used.
    #[inline(always)]
    unsafe fn check_into(&self, playback: &mut Playback<'_>, characters: usize) -> Result<()> {
        // SAFETY: the views, the list of clips and each clip in it keep the pointer contract.
        unsafe {
            playback.clips = Lookup::new(slice(self.clips, self.clip_count)?, |&clip| {
                Some(&required(clip).ok()?.0)
            });
            if let Some(indices) = self.indices.optional_view(characters)? {
                playback.indices = indices;
            }
            playback.times.view.raw.assign(self.times.view(characters)?.raw);
        }
        Ok(())
    }
}

/// Outputs for each joint's velocities, per second and in its parent's frame. Each grid has a row
/// per character and a column per joint. Any may be omitted. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_velocities {
    pub size: u32,
    /// The angular velocities, in radians per second.
    pub angular: qk_vec3_grid_mut,
    pub linear: qk_vec3_grid_mut,
    pub scale: qk_vec3_grid_mut,
}

/// The velocities to write, or `None` for a null pointer.
///
/// # Safety
/// `velocities` and the grids in it keep the [pointer contract](crate::ffi) for `rows` by `joints`,
/// and for `'a`.
pub(crate) unsafe fn optional_velocities<'a>(
    velocities: *const qk_velocities,
    rows: usize,
    joints: usize,
) -> Result<Option<Velocities<'a>>> {
    if velocities.is_null() {
        return Ok(None);
    }
    // SAFETY: the struct and its views keep the pointer contract.
    unsafe {
        let given = read_options(velocities)?;
        Ok(Some(Velocities {
            angular: given.angular.optional_grid(rows, joints)?,
            linear: given.linear.optional_grid(rows, joints)?,
            scale: given.scale.optional_grid(rows, joints)?,
        }))
    }
}

/// QK_LAYER_*: how a layer acts. Blend layers are averaged first; the others then apply in order.
pub type qk_layer_mode = u32;
/// One term of a weighted average. Only the ratios of the weights matter.
pub const QK_LAYER_BLEND: qk_layer_mode = 0;
/// Moves the pose towards the layer's by the weight, which is clamped to 0..1.
pub const QK_LAYER_OVERRIDE: qk_layer_mode = 1;
/// Adds a difference from qk_make_additive with QK_FRAME_BODY, scaled by any weight: pose *
/// difference. A clip adds only the channels that it has keys for. If the clip is not marked
/// additive and its keys may be whole poses, the error is QK_ERROR_WRONG_LAYER_KIND: see
/// qk_clip_options.additive.
pub const QK_LAYER_ADDITIVE_BODY: qk_layer_mode = 2;
/// Adds a difference from qk_make_additive with QK_FRAME_WORLD, which here is the parent's frame:
/// difference * pose. Otherwise it works as QK_LAYER_ADDITIVE_BODY does.
pub const QK_LAYER_ADDITIVE_WORLD: qk_layer_mode = 3;
/// As QK_LAYER_OVERRIDE, but the rotations move towards the layer's in model space, so a joint keeps
/// its authored direction whatever its parents do. That direction comes from all the layer's joints
/// above it, masked out or not. A joint of weight 0 keeps its local rotation.
pub const QK_LAYER_MODEL_OVERRIDE: qk_layer_mode = 4;
/// Adds a difference from qk_make_model_additive, which turns each joint about the axes of model
/// space. A joint of weight 0 keeps its local rotation. In all else it is as QK_LAYER_ADDITIVE_BODY.
pub const QK_LAYER_MODEL_ADDITIVE: qk_layer_mode = 5;

/// One layer of a blend: a source of local poses, with a weight for each character and an optional
/// mask over the joints. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_layer {
    pub size: u32,
    pub mode: qk_layer_mode,
    /// The clips to sample, if poses is omitted.
    pub playback: qk_playback,
    /// Local poses that you supply in place of clips, with a row per character.
    pub poses: qk_poses,
    /// The layer's weight for each character. If it is omitted, every weight is 1. With a weight of
    /// 0, the character's clip index and time are not read.
    pub weights: qk_floats,
    /// A factor for each joint, which multiplies the weight. All characters share it. May be
    /// omitted.
    pub mask: qk_floats,
    /// The number of rows in masks, or 0 if there are none.
    pub mask_count: usize,
    /// A table of masks, to use in place of mask. Each row is one mask, with a factor for each
    /// joint.
    pub masks: qk_float_grid,
    /// For each character, the index of its row in masks. If it is omitted, every character uses
    /// row 0. With a weight of 0, the index is not read.
    pub mask_indices: qk_indices,
}

/// Converts the layers into the front of `scratch`. A `Layer` is large, so each is built in place.
/// They are `stride` bytes apart, or back to back if that is 0.
///
/// # Safety
/// `layers` keeps the [pointer contract](crate::ffi) for `count` such structs, and so do the views and
/// clips in them, for `'a`. The bytes that are taken from `scratch` are not read as `u8`
/// afterwards.
#[inline(never)]
pub(crate) unsafe fn checked_layers<'a>(
    (layers, stride): (*const qk_layer, usize),
    count: usize,
    (characters, joints): (usize, usize),
    scratch: &mut &'a mut [u8],
) -> Result<&'a [Layer<'a>]> {
    use LayerMode::*;
    const MODES: &[LayerMode] = &[
        Blend,
        Override,
        Additive(Frame::Body),
        Additive(Frame::World),
        ModelOverride,
        ModelAdditive,
    ];
    // SAFETY: the layers and their views keep the pointer contract, and the caller does not read
    // `scratch` as bytes again.
    unsafe {
        convert_into(scratch, count, |index, slot| {
            let copy = &mut None;
            let given = match stride {
                0 => item(layers, index)?,
                _ => spaced_item(layers, stride, index)?,
            };
            let given = borrow_struct(given, copy)?;
            let layer = slot.write(Layer::new(Playback::new::<Clip>(&[], 0, View::one(&0.0f32))));
            match &mut layer.source {
                Source::Clips(playback) if given.poses.is_omitted() => {
                    given.playback.check_into(playback, characters)?
                }
                source => *source = given.poses.grid(characters, joints)?.into(),
            }
            layer.mode = choose(given.mode, MODES)?;
            if !given.weights.is_omitted() {
                layer.weights.raw.assign(given.weights.view(characters)?.raw);
            }
            if !given.mask.is_omitted() {
                *layer = layer.with_mask(given.mask.view(joints)?);
            }
            if given.mask_count > 0 || !given.masks.row.is_omitted() {
                ErrorKind::InvalidOption.unless(given.mask.is_omitted())?;
                let indices = given.mask_indices.optional_view(characters)?.unwrap_or(0.into());
                layer.masks = Some((given.masks.grid(given.mask_count, joints)?, indices));
            }
            Ok(layer)
        })
    }
}

/// How blend layers are averaged. By default every field but size is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_blend_options {
    pub size: u32,
    /// Where a joint's weights sum to less than this, the rest pose makes up the difference, so
    /// that a layer can fade out smoothly. With 0, a joint takes the rest pose only if the sum is
    /// not positive.
    pub rest_threshold: f32,
    /// How rotations are averaged. NULL means QK_AVERAGE_FLERP, which is the quickest. The
    /// reference of the linear, logarithmic and slime methods is the rest pose unless one is given.
    /// Translations and scales take the weighted mean; with slime they are weighted offsets from
    /// the rest pose.
    pub average: *const qk_average_options,
}

impl qk_blend_options {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `joints`, and for `'a`.
    pub(crate) unsafe fn checked<'a>(&self, joints: usize) -> Result<BlendOptions<'a>> {
        let mut options =
            BlendOptions { rest_threshold: self.rest_threshold, ..Default::default() };
        if !self.average.is_null() {
            // SAFETY: the struct and its view keep the pointer contract.
            options.average = unsafe { read_options(self.average)?.checked(joints) }?;
        }
        Ok(options)
    }
}

growable!(qk_velocities, qk_layer, qk_blend_options);
