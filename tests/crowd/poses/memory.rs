//! An argument laid out among guard values, and its views for the C interface.

use super::arguments::{Argument, Element, Kind, Shape};
use crate::buffers::{Buffer, LAYOUTS, Layout};
use quatkern::ffi::*;

#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// As in a slice of `Transform` or `Mat4`: whole values, and no gap between rows.
    Slice,
    /// Rotations, translations and scales each in a buffer of their own, with gaps between rows.
    Apart(Layout),
}

pub fn placements() -> Vec<Placement> {
    LAYOUTS.map(Placement::Apart).into_iter().chain([Placement::Slice]).collect()
}

pub struct Memory {
    kind: Kind,
    buffers: Vec<Buffer>,
    /// The bytes of a row, if the rows are not the buffer's own.
    row_bytes: Option<usize>,
}

impl Memory {
    /// `placement` is asked once for each buffer. Without `values`, it holds guards throughout.
    pub fn new(
        Argument(kind, extent): Argument,
        shape: Shape,
        values: &[Element],
        placement: &mut impl FnMut() -> Placement,
    ) -> Self {
        let (rows, columns) = extent.size(shape);
        let filled = |buffer: Buffer, start: usize| {
            let part = start..start + buffer.components;
            buffer.filled(values.iter().map(|value| &value.0[part.clone()]))
        };
        let mut buffers = Vec::new();
        for (&components, start) in kind.parts().iter().zip(kind.starts()) {
            let Placement::Apart(layout) = placement() else {
                let all = kind.parts().iter().sum();
                let buffers = vec![filled(Buffer::new(Layout::Packed, all, rows * columns), 0)];
                return Self { kind, buffers, row_bytes: Some(4 * all * columns) };
            };
            buffers.push(filled(Buffer::with_rows(layout, components, rows, columns), start));
        }
        Self { kind, buffers, row_bytes: None }
    }

    pub fn values(&self) -> Vec<Element> {
        let mut values = Vec::new();
        for buffer in &self.buffers {
            let floats = buffer.values();
            values.resize(floats.len() / buffer.components, Element(Vec::new()));
            for (value, part) in values.iter_mut().zip(floats.chunks(buffer.components)) {
                value.0.extend(part);
            }
        }
        values
    }

    pub fn guards_are_intact(&self) -> bool {
        self.buffers.iter().all(Buffer::guards_are_intact)
    }

    /// The buffer that holds a part, and the component at which the part starts there.
    fn part(&self, part: usize) -> (&Buffer, usize) {
        match self.row_bytes {
            Some(_) => (&self.buffers[0], self.kind.starts().nth(part).unwrap()),
            None => (&self.buffers[part], 0),
        }
    }

    fn outer_stride(&self, part: usize) -> usize {
        self.row_bytes.unwrap_or_else(|| self.buffers[part].outer_stride())
    }
}

macro_rules! views {
    ($($view:ident $(in $grid:ident)?),+) => {$(
        impl From<&Memory> for $view {
            fn from(memory: &Memory) -> Self {
                memory.part(0).0.into()
            }
        }
        $(impl From<&Memory> for $grid {
            fn from(memory: &Memory) -> Self {
                Self { row: memory.into(), outer_stride: memory.outer_stride(0) }
            }
        })?
    )+};
}

views!(qk_quats in qk_quat_grid, qk_vec3s in qk_vec3_grid, qk_floats in qk_float_grid);
views!(qk_quats_mut in qk_quat_grid_mut, qk_vec3s_mut in qk_vec3_grid_mut, qk_floats_mut in qk_float_grid_mut);
views!(qk_matrices in qk_matrix_grid, qk_matrices_mut in qk_matrix_grid_mut);

macro_rules! transforms {
    ($transforms:ident in $poses:ident, of $vec3s:ident in $grid:ident) => {
        impl From<&Memory> for $transforms {
            fn from(memory: &Memory) -> Self {
                let [translations, scales] = [1, 2].map(|part| {
                    let (buffer, first) = memory.part(part);
                    let [x, y, z] = [0, 1, 2].map(|c| buffer.start(first + c));
                    $vec3s { x, y, z, ..buffer.into() }
                });
                Self { rotations: memory.into(), translations, scales }
            }
        }

        impl From<&Memory> for $poses {
            fn from(memory: &Memory) -> Self {
                let row = $transforms::from(memory);
                let translations =
                    $grid { row: row.translations, outer_stride: memory.outer_stride(1) };
                let scales = $grid { row: row.scales, outer_stride: memory.outer_stride(2) };
                Self { rotations: memory.into(), translations, scales }
            }
        }
    };
}

transforms!(qk_transforms in qk_poses, of qk_vec3s in qk_vec3_grid);
transforms!(qk_transforms_mut in qk_poses_mut, of qk_vec3s_mut in qk_vec3_grid_mut);
