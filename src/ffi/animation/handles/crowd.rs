//! A crowd, whose arguments are checked once for all of its frames.

use crate::crowd::{AnimateOptions, Crowd, Outputs};
use crate::ffi::*;
use crate::types::try_filled;
use alloc::vec::Vec;

/// The arguments of qk_animate for all of its characters, checked once, so that qk_animate_range can
/// do a few of them at little cost. Threads may share it.
pub struct qk_crowd {
    pub(crate) crowd: Crowd<'static>,
    /// Holds the layers, aims and limbs that the crowd borrows.
    _converted: Vec<u8>,
}

/// Checks the arguments of qk_animate once, and keeps them for qk_animate_range. The structs are
/// copied. The skeleton, the array of clips and the memory behind every view are not copied: they
/// must stay valid while the crowd is used, and each run reads their current contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_crowd_create(
    character_count: usize,
    layer_count: usize,
    out: *mut *mut qk_crowd,
    outputs: *const qk_outputs,
    skeleton: *const qk_skeleton,
    layers: *const qk_layer,
    options: *const qk_animate_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        create(out, || {
            let skeleton = &required(skeleton)?.0;
            let mut converted = try_filled(0, conversion_size(layer_count))?;
            let mut room = slice_mut(converted.as_mut_ptr(), converted.len())?;
            let (mut checked, mut stages) = (Outputs::default(), AnimateOptions::default());
            let given = GivenFrame { outputs, layers, layer_count, options };
            let shape = (character_count, skeleton.joint_count());
            let layers = given.check_into(&mut checked, &mut stages, shape, &mut room)?;
            let crowd = Crowd::new(&checked, skeleton, layers, &stages)?;
            Ok(qk_crowd { crowd, _converted: converted })
        })
    })
}

/// Frees the handle. Passing NULL does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_crowd_destroy(crowd: *mut qk_crowd) {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { destroy(crowd) }
}
