//! From a C back end to the kernels that run on it.

use crate::ffi::*;

/// This is inlined, since a call would be a tenth of the time of a short batch.
#[inline(always)]
pub fn kernels_for(backend: qk_backend) -> Result<Kernels> {
    choice(backend).map(Kernels::new).or(Err(ErrorKind::UnknownBackend.into()))
}
