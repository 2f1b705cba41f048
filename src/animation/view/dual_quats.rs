//! Palettes of dual quaternions.

use crate::{GridMut, Mat3, Quat, Result, field_mut};
use core::cell::Cell;

/// The rigid transform that rotates by q and then translates by t, as q + ε·½(t, 0)·q. The default
/// is the identity.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct DualQuat {
    pub real: Quat,
    pub dual: Quat,
}

impl DualQuat {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { real: Quat::IDENTITY, dual: Quat::new(0.0, 0.0, 0.0, 0.0) };
}

impl Default for DualQuat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Palettes of dual quaternions to write, in any layout. A row is a character, and a column is an
/// entry.
#[derive(Clone, Copy, Debug)]
pub struct DualQuatGridMut<'a> {
    /// The real parts, which are the rotations, with w ≥ 0.
    pub real: GridMut<'a, Quat>,
    /// The dual parts: 0.5 * (t, 0) * q, for the translation t and the rotation q.
    pub dual: GridMut<'a, Quat>,
    /// The scale, shear and mirror that are applied to a vertex before each dual quaternion.
    /// Without them, it is an error, which names the character, if an entry mirrors or changes
    /// lengths by over 0.1%.
    pub stretches: Option<GridMut<'a, Mat3>>,
}

impl<'a> DualQuatGridMut<'a> {
    /// Cuts `values` into rows of `entries`, without stretches.
    pub fn new(values: &'a mut [DualQuat], entries: usize) -> Result<Self> {
        let cells = Cell::from_mut(values).as_slice_of_cells();
        Ok(Self {
            real: GridMut::new(field_mut!(cells, DualQuat, real), entries)?,
            dual: GridMut::new(field_mut!(cells, DualQuat, dual), entries)?,
            stretches: None,
        })
    }

    /// These palettes with [`stretches`](Self::stretches).
    #[must_use]
    pub fn with_stretches(self, stretches: GridMut<'a, Mat3>) -> Self {
        Self { stretches: Some(stretches), ..self }
    }

    /// `count` palettes from `first`.
    pub fn slice_rows(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self {
            real: self.real.slice_rows(first, count)?,
            dual: self.dual.slice_rows(first, count)?,
            stretches: self.stretches.map(|all| all.slice_rows(first, count)).transpose()?,
        })
    }

    /// The numbers of rows and of columns, which all parts must share.
    pub(crate) fn checked_shape(&self) -> Result<(usize, usize)> {
        let shape = self.real.0.shape();
        self.dual.0.expect_shape(shape.0, shape.1)?;
        self.stretches.map_or(Ok(()), |stretches| stretches.0.expect_shape(shape.0, shape.1))?;
        Ok(shape)
    }
}
