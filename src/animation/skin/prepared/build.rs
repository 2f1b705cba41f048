//! Checking a mesh, and choosing a form for each run of its vertices.

use super::storage::{PreparedMesh, RunForm};
use crate::animation::pose::MAX_JOINTS;
use crate::animation::run::influences::InfluenceTile;
use crate::animation::run::vertices::{Plane, RUN, copy_in};
use crate::animation::skin::terms::{JointList, MOST_SHARED, Weights};
use crate::animation::skin::{Influences, Vertices};
use crate::animation::view::influences::MAX_INFLUENCES;
use crate::simd::{Isa, Lanes, MOST_LANES};
use crate::types::{try_extend, try_filled};
use crate::{ErrorKind, Result, Vec3};
use alloc::vec::Vec;
use core::iter::{once, repeat_n};

/// Copying gives the same floats on every back end, and this one is on every CPU.
const COPIER: Isa = Isa::Portable4;

/// The most joints that the two halves of sixteen vertices can use between them, and still be
/// skinned sooner than with `per_vertex` joints of their own. It was measured on AVX2. Sharing costs
/// AVX-512 less, so a run that shares is the quicker form there too.
const fn break_even(per_vertex: usize) -> usize {
    3 * per_vertex + 4
}

/// Joints in ascending order, each once, with their summed weights.
#[derive(Clone, Copy)]
struct SortedJoints<const MOST: usize> {
    len: usize,
    items: [(u16, f32); MOST],
}

impl<const MOST: usize> SortedJoints<MOST> {
    const EMPTY: Self = Self { len: 0, items: [(0, 0.0); MOST] };

    fn items(&self) -> &[(u16, f32)] {
        &self.items[..self.len]
    }

    /// Where a joint is, or belongs.
    fn place_of(&self, joint: u16) -> usize {
        self.items().partition_point(|item| item.0 < joint)
    }

    /// Adds to a joint's weight. It is `None` if that would take more than `MOST` joints.
    fn add(&mut self, joint: u16, weight: f32) -> Option<()> {
        let place = self.place_of(joint);
        if self.items().get(place).is_none_or(|item| item.0 != joint) {
            self.items.get_mut(place..=self.len)?.rotate_right(1);
            (self.items[place], self.len) = ((joint, 0.0), self.len + 1);
        }
        self.items[place].1 += weight;
        Some(())
    }
}

type VertexJoints = SortedJoints<MAX_INFLUENCES>;

/// A vertex's influences of any weight, divided by the sum of the weights.
fn normalized(joints: &[u16], weights: &[f32]) -> VertexJoints {
    let (sum, mut sorted) = (weights.iter().sum::<f32>(), VertexJoints::EMPTY);
    for (&joint, &weight) in joints.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        sorted.add(joint, (weight / sum).tainted_by(sum));
    }
    sorted
}

impl PreparedMesh {
    /// Copies a mesh whose joints index a palette of `entry_count` entries. It allocates, and does
    /// not need its arguments to last.
    ///
    /// Weights are divided by their sum; where that is not positive, the vertex follows its first
    /// joint. An error names a vertex with an index outside the palette, whatever its weight.
    pub fn new(
        mesh: &Vertices<'_>,
        influences: Influences<'_>,
        entry_count: usize,
    ) -> Result<Self> {
        let (vertex_count, attributes) = (influences.len, mesh.attributes());
        ErrorKind::TooManyJoints.unless(entry_count <= MAX_JOINTS)?;
        mesh.expect_len(vertex_count, attributes)?;
        let runs_if = |is_there: bool| if is_there { vertex_count.div_ceil(RUN) } else { 0 };
        let planes = |is_there: bool| try_filled([Plane::ZERO; 3], runs_if(is_there));
        let mut prepared = Self {
            vertex_count,
            entry_count,
            attributes,
            vectors: [planes(true)?, planes(attributes[0])?, planes(attributes[1])?],
            handedness: try_filled(Plane::ZERO, runs_if(attributes[2]))?,
            runs: Vec::new(),
            lists: Vec::new(),
            shared_weights: Vec::new(),
            own_joints: Vec::new(),
            own_weights: Vec::new(),
        };
        influences.check_joints(entry_count)?;
        for first in (0..vertex_count).step_by(RUN) {
            let count = RUN.min(vertex_count - first);
            let form = prepared.add_influences(&influences.slice(first, count)?)?;
            prepared.copy_attributes(mesh, first, count, &form);
            try_extend(&mut prepared.runs, once(form))?;
        }
        // The loops take the most weights that there can be from the start of each list.
        try_extend(&mut prepared.shared_weights, repeat_n(Weights::ZERO, MOST_SHARED))?;
        Ok(prepared)
    }

    /// Stores the influences of a run in the quicker form. A short run is padded with its last vertex.
    fn add_influences(&mut self, run: &Influences<'_>) -> Result<RunForm> {
        let (mut tile, slots) = (InfluenceTile::EMPTY, run.per_vertex);
        tile.read(run);
        let mut vertices = [VertexJoints::EMPTY; RUN];
        for (index, vertex) in vertices.iter_mut().enumerate() {
            let row = index.min(run.len - 1);
            let (joints, weights) = (tile.joints[row], tile.weights_by_vertex()[row]);
            *vertex = normalized(&joints[..slots], &weights[..slots]);
        }
        let per_vertex = vertices.iter().map(|vertex| vertex.len).fold(1, usize::max);
        let (first_list, first_weights) = (self.lists.len(), self.shared_weights.len());
        if self.add_shared(&vertices[..run.len.next_multiple_of(MOST_LANES)])? {
            let lists = &self.lists[first_list..];
            let eights = lists.iter().flat_map(|list| list.used.as_chunks::<2>().0);
            let terms: u32 = eights.map(|[low, high]| (low | high).count_ones()).sum();
            if terms as usize <= break_even(per_vertex) * lists.len() {
                return Ok(RunForm::Shared { first_list });
            }
        }
        self.lists.truncate(first_list);
        self.shared_weights.truncate(first_weights);
        let start = self.own_joints.len();
        for vertex in &vertices {
            // The items past a vertex's own are joint 0 with a weight of 0.
            let items = vertex.items[..per_vertex].iter();
            try_extend(&mut self.own_joints, items.clone().map(|item| item.0))?;
            try_extend(&mut self.own_weights, items.map(|item| item.1))?;
        }
        Ok(RunForm::Own { start, per_vertex })
    }

    /// Stores a list of joints for each sixteen vertices. It returns false if some have too many.
    fn add_shared(&mut self, vertices: &[VertexJoints]) -> Result<bool> {
        for sixteen in vertices.chunks(MOST_LANES) {
            let mut shared = SortedJoints::<MOST_SHARED>::EMPTY;
            for &(joint, weight) in sixteen.iter().flat_map(VertexJoints::items) {
                if shared.add(joint, weight).is_none() {
                    return Ok(false);
                }
            }
            let start = self.shared_weights.len();
            try_extend(&mut self.shared_weights, repeat_n(Weights::ZERO, shared.len))?;
            let mut used = [0; 4];
            for (lane, vertex) in sixteen.iter().enumerate() {
                for &(joint, weight) in vertex.items() {
                    let slot = shared.place_of(joint);
                    self.shared_weights[start + slot].0[lane] = weight;
                    used[lane / 4] |= 1 << slot;
                }
            }
            let start = u32::try_from(start).map_err(|_| ErrorKind::SizeOverflow)?;
            let joints = shared.items.map(|item| item.0);
            try_extend(&mut self.lists, once(JointList { start, used, joints }))?;
        }
        Ok(true)
    }

    /// Copies the attributes of the run of `count` vertices from `first`, in the layout of its `form`.
    fn copy_attributes(&mut self, mesh: &Vertices<'_>, first: usize, count: usize, form: &RunForm) {
        let views = [Some(mesh.positions), mesh.normals, mesh.tangents];
        for (view, runs) in views.iter().zip(&mut self.vectors) {
            let Some(view) = view else { continue };
            let (mut packed, planes) = ([Vec3::ZERO; RUN], &mut runs[first / RUN]);
            copy_in(COPIER, &mut packed, view, &(first..first + count));
            *planes = match form {
                RunForm::Own { .. } => bytemuck::cast(packed),
                RunForm::Shared { .. } => [0, 1, 2].map(|c| Plane(packed.map(|v| v.to_array()[c]))),
            };
        }
        if let Some(view) = &mesh.handedness {
            self.handedness[first / RUN].read(COPIER, view, &(first..first + count));
        }
    }
}
