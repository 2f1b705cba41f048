//! From a C back end to the kernels that run on it.

use crate::ffi::*;

/// The kernels of a back end, as in `with(backend)?.mul(..)`.
#[inline(always)]
pub fn with(backend: qk_backend) -> Result<Kernels> {
    /// Returns an `Option` because that comes back in a register, and a `Result` would not.
    #[inline(never)]
    fn known(backend: qk_backend) -> Option<Kernels> {
        choice(backend).ok().map(Kernels::new)
    }
    known(backend).ok_or(ErrorKind::UnknownBackend.into())
}
