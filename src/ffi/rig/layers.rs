//! Layers.

use super::*;
use crate::Frame;
use crate::crowd::{BlendOptions, Layer, LayerMode, Source};
use core::ffi::c_void;

/// QK_LAYER_*: how a layer acts. Blend layers are averaged first; the others then apply in order.
pub type qk_layer_mode = u32;
/// One term of a weighted average. Only the ratios of the weights matter.
pub const QK_LAYER_BLEND: qk_layer_mode = 0;
/// Moves the pose towards the layer's by the weight, which is clamped to 0..1.
pub const QK_LAYER_OVERRIDE: qk_layer_mode = 1;
/// Adds a difference from qk_make_additive with QK_FRAME_BODY, scaled by any weight:
/// pose * difference.
pub const QK_LAYER_ADDITIVE_BODY: qk_layer_mode = 2;
/// The same with QK_FRAME_WORLD, which here is the parent's frame: difference * pose.
pub const QK_LAYER_ADDITIVE_WORLD: qk_layer_mode = 3;

/// Poses, and how much of them each character and joint takes. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_layer {
    pub size: u32,
    pub mode: qk_layer_mode,
    /// The clips to sample, if poses is omitted.
    pub playback: qk_playback,
    /// Local poses from elsewhere, with a row per character.
    pub poses: qk_poses,
    /// One per character; may be omitted, for 1. With 0, the layer is not even sampled.
    pub weights: qk_floats,
    /// One per joint, for all characters, which multiplies the weight. May be omitted.
    pub mask: qk_floats,
}

/// How blend layers are averaged. All zero but size is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_blend_options {
    pub size: u32,
    /// Where a joint's weights sum to less than this, the rest pose makes up the difference, so
    /// that a layer can fade out smoothly. With 0, a joint takes the rest pose only if the sum is
    /// not positive.
    pub rest_threshold: f32,
    /// For rotations. NULL is F-lerp, the quickest. The reference of the linear, logarithmic and
    /// slime methods is the rest pose unless one is given. Translations and scales take the
    /// weighted mean; with slime they are weighted offsets from the rest pose.
    pub average: *const qk_average_options,
}

growable!(qk_layer, qk_blend_options);

impl qk_layer {
    /// This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self, characters: usize, joints: usize) -> Result<Layer<'a>> {
        use LayerMode::*;
        let modes = [Blend, Override, Additive(Frame::Body), Additive(Frame::World)];
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(Layer {
                source: match self.poses.optional_grid(characters, joints)? {
                    Some(poses) => Source::Poses(poses),
                    None => Source::Clips(self.playback.checked(characters)?),
                },
                mode: choices::choose(self.mode, &modes)?,
                weights: self.weights.weights(characters)?,
                mask: self.mask.optional_view(joints)?,
            })
        }
    }
}

impl qk_blend_options {
    /// This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self, joints: usize) -> Result<BlendOptions<'a>> {
        let mut options =
            BlendOptions { rest_threshold: self.rest_threshold, ..Default::default() };
        if !self.average.is_null() {
            // SAFETY: the caller vouches for the struct and its view.
            options.average = unsafe { read_options(self.average)?.checked(joints) }?;
        }
        Ok(options)
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_options_init(
    options: *mut qk_blend_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Combines layers into local poses: qk_animate with that output alone. A joint that no blend
/// layer gives weight to starts from the rest pose. It may work in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend(
    backend: qk_backend,
    character_count: usize,
    layer_count: usize,
    out: qk_poses_mut,
    skeleton: *const qk_skeleton,
    layers: *const qk_layer,
    options: *const qk_blend_options,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let skeleton = &required(skeleton)?.0;
        let joints = skeleton.joint_count();
        let mut scratch = checked_scratch(scratch, scratch_size, joints, layer_count)?;
        let layers = convert_into(&mut scratch, layer_count, |index| {
            read_item(layers, index)?.checked(character_count, joints)
        })?;
        let options = read_options(options)?.checked(joints)?;
        with(backend)?.blend(
            out.grid(character_count, joints)?,
            skeleton,
            layers,
            &options,
            scratch,
        )
    })
}
