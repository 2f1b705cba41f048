//! Whole tracks at many times.

use super::*;
use crate::ResampleOptions;

/// Options of qk_resample and qk_resample_vectors. The views have an entry per key.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_resample_options {
    pub size: u32,
    /// The default is QK_INTERPOLATION_CATMULL_ROM.
    pub interpolation: qk_interpolation,
    /// The default is QK_ENDS_CLAMP.
    pub ends: qk_ends,
    /// For Catmull-Rom and Hermite through rotations. The default is QK_SPLINE_EXACT.
    pub form: qk_spline_form,
    /// For vectors. The default, and what glTF's cubic always uses, is QK_SPACE_POSITION.
    pub space: qk_vector_space,
    /// Must be 0.
    pub reserved: u32,
    /// The velocity on reaching each key, if it differs from that on leaving.
    pub arriving_velocities: qk_vec3s,
    /// The velocity on leaving each key, which Hermite needs, as does glTF's cubic for vectors.
    pub leaving_velocities: qk_vec3s,
    /// The in-tangent of each key, if it differs from the out-tangent.
    pub arriving_tangents: qk_quats,
    /// The out-tangent of each key, which glTF's cubic needs for rotations.
    pub leaving_tangents: qk_quats,
}

growable!(qk_resample_options);

impl Default for qk_resample_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            interpolation: QK_INTERPOLATION_CATMULL_ROM,
            ends: QK_ENDS_CLAMP,
            form: QK_SPLINE_EXACT,
            space: QK_SPACE_POSITION,
            reserved: 0,
            leaving_velocities: qk_vec3s::default(),
            arriving_velocities: qk_vec3s::default(),
            leaving_tangents: qk_quats::default(),
            arriving_tangents: qk_quats::default(),
        }
    }
}

impl qk_resample_options {
    /// This needs the contract of every export.
    unsafe fn checked<'a>(self, key_count: usize) -> Result<ResampleOptions<'a>> {
        ErrorKind::InvalidOption.unless(self.reserved == 0)?;
        // SAFETY: the caller vouches for the views.
        unsafe {
            Ok(ResampleOptions {
                interpolation: choices::interpolation(self.interpolation)?,
                ends: choices::ends(self.ends)?,
                form: choices::spline_form(self.form)?,
                space: choices::vector_space(self.space)?,
                leaving_velocities: self.leaving_velocities.optional_view(key_count)?,
                arriving_velocities: self.arriving_velocities.optional_view(key_count)?,
                leaving_tangents: self.leaving_tangents.optional_view(key_count)?,
                arriving_tangents: self.arriving_tangents.optional_view(key_count)?,
            })
        }
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_resample_options_init(
    options: *mut qk_resample_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// A track of key_count rotations at each of count times, which may come in any order. The
/// optional velocity is in the world frame, in radians per unit of time.
///
/// Pass times as doubles to keep clock timestamps exact. One key is enough, and keys may be
/// unevenly spaced. A key time that is not finite, or not later than the one before, is an error
/// whose index is the key's; error may be NULL. A time in times that is not finite gives NaN.
/// A result takes the sign of the key before it; qk_unroll the keys for continuous components.
/// It does not work in place: the outputs must not share memory with the keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_resample(
    backend: qk_backend,
    count: usize,
    key_count: usize,
    out: qk_quats_mut,
    velocity: qk_vec3s_mut,
    key_times: qk_floats,
    keys: qk_quats,
    times: qk_floats,
    options: *const qk_resample_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        with(backend)?.resample(
            out.view(count)?,
            velocity.optional_view(count)?,
            key_times.view(key_count)?,
            keys.view(key_count)?,
            times.view(count)?,
            &read_options(options)?.checked(key_count)?,
        )
    )
}

/// qk_resample for positions or scales.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_resample_vectors(
    backend: qk_backend,
    count: usize,
    key_count: usize,
    out: qk_vec3s_mut,
    velocity: qk_vec3s_mut,
    key_times: qk_floats,
    keys: qk_vec3s,
    times: qk_floats,
    options: *const qk_resample_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        with(backend)?.resample_vectors(
            out.view(count)?,
            velocity.optional_view(count)?,
            key_times.view(key_count)?,
            keys.view(key_count)?,
            times.view(count)?,
            &read_options(options)?.checked(key_count)?,
        )
    )
}
