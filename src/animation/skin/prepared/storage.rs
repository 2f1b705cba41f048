//! What a prepared mesh holds.

use crate::animation::run::vertices::Plane;
use crate::animation::skin::mesh::Attributes;
use crate::animation::skin::terms::{JointList, Weights};
use alloc::vec::Vec;
use core::fmt;

/// A copy of a mesh that is checked once, and laid out so that it is quick to skin. It keeps the
/// order of the vertices, and serves every back end and both methods.
pub struct PreparedMesh {
    pub(super) vertex_count: usize,
    pub(super) entry_count: usize,
    pub(super) attributes: Attributes,
    pub(super) runs: Vec<RunForm>,
    /// The positions, the normals and the tangents of each run. A list is empty if the mesh lacks
    /// that attribute.
    pub(super) vectors: [Vec<[Plane; 3]>; 3],
    pub(super) handedness: Vec<Plane>,
    pub(super) lists: Vec<JointList>,
    pub(super) shared_weights: Vec<Weights>,
    pub(super) own_joints: Vec<u16>,
    pub(super) own_weights: Vec<f32>,
}

/// How the influences of a run are stored; see [`terms`](crate::animation::skin::terms). In either form a
/// vertex's weights sum to 1 and its joints ascend, so both give the same bits.
#[derive(Clone, Copy)]
pub enum RunForm {
    /// The run has a list for each sixteen vertices. Its vectors are planes of x, y and z.
    Shared { first_list: usize },
    /// The run has `RUN * per_vertex` own joints and weights from `start`. The memory of its planes
    /// holds packed vectors.
    Own { start: usize, per_vertex: usize },
}

impl PreparedMesh {
    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The number of entries that a palette for this mesh has.
    pub fn entry_count(&self) -> usize {
        self.entry_count
    }
}

impl fmt::Debug for PreparedMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("PreparedMesh");
        summary.field("vertices", &self.vertex_count).field("entries", &self.entry_count);
        summary.finish_non_exhaustive()
    }
}
