//! Skinning a prepared mesh.

use super::storage::{PreparedMesh, RunForm};
use crate::animation::pose::Scratch;
use crate::animation::run::vertices::{RUN, VectorRun};
use crate::animation::skin::entries::Entries;
use crate::animation::skin::moved::POSITIONS;
use crate::animation::skin::skinner::{Job, Skinner};
use crate::animation::skin::terms::SharedJoints;
use crate::animation::skin::{Influences, SkinningMethod, VerticesMut};
use crate::animation::view::AffineGrid;
use crate::simd::{Isa, MOST_LANES, each};
use crate::{ErrorKind, Kernels, Result};
use core::ops::Range;

impl Kernels {
    /// [`skin_vertices`](Self::skin_vertices) for a prepared mesh. It skins as many vertices as
    /// `out` has, starting with vertex `first` of the mesh. So several jobs can each skin part of
    /// one mesh. The results do not depend on how the mesh is split, but parts that start at
    /// multiples of 64 are quickest.
    ///
    /// `palette` is one row of the mesh's [`entry_count`](PreparedMesh::entry_count), and `scratch`
    /// needs [`scratch_size`](crate::crowd::scratch_size)`(entry_count, 0)` bytes. An error names an
    /// entry that is not finite. It is also an error to ask for a vertex or an attribute that the
    /// mesh lacks.
    pub fn skin_mesh<'a>(
        self,
        out: &VerticesMut<'_>,
        mesh: &PreparedMesh,
        first: usize,
        palette: impl Into<AffineGrid<'a>>,
        method: SkinningMethod,
        scratch: &mut [u8],
    ) -> Result<()> {
        skin_mesh(self.isa, out, mesh, first, &palette.into(), method, scratch)
    }
}

fn skin_mesh(
    isa: Isa,
    out: &VerticesMut<'_>,
    mesh: &PreparedMesh,
    first: usize,
    palette: &AffineGrid<'_>,
    method: SkinningMethod,
    scratch: &mut [u8],
) -> Result<()> {
    let count = out.positions.len();
    palette.expect_poses(1, mesh.entry_count)?;
    out.check(count, mesh.attributes)?;
    ErrorKind::IndexOutOfRange
        .unless(first <= mesh.vertex_count && count <= mesh.vertex_count - first)?;
    let mut scratch = Scratch::new(scratch, mesh.entry_count, 0)?;
    if count == 0 {
        return Ok(());
    }
    let entries = &Entries::new(isa, palette, mesh.entry_count, method, &mut scratch)?;
    skin_runs(&Job::new(isa, out, entries, method), mesh, first..first + count)
}

/// This is a function of its own, so that its tiles are not on the stack while the palette is
/// prepared.
#[inline(never)]
fn skin_runs(job: &Job<'_>, mesh: &PreparedMesh, part: Range<usize>) -> Result<()> {
    let mut skinner = Skinner::new();
    for index in part.start / RUN..part.end.div_ceil(RUN) {
        // A run is always moved from its start, but only the vertices of the part are written.
        let (start, end) = (part.start.max(index * RUN), part.end.min((index + 1) * RUN));
        let (skip, count) = (start - index * RUN, end - index * RUN);
        // The positions stand in for an attribute that the mesh lacks, which is never chosen.
        let positions = &mesh.vectors[POSITIONS][index];
        let vectors = each!(3, |attribute| mesh.vectors[attribute].get(index).unwrap_or(positions));
        if job.out.handedness.is_some() {
            skinner.moved.handedness = mesh.handedness[index];
        }
        match mesh.runs[index] {
            RunForm::Shared { first_list } => {
                let (lists, weights) =
                    (&mesh.lists[first_list..][..count.div_ceil(MOST_LANES)], &mesh.shared_weights);
                skinner.move_shared(job, &SharedJoints { lists, weights }, count, &vectors);
            }
            RunForm::Own { start, per_vertex } => {
                let all = start..start + count.next_multiple_of(MOST_LANES) * per_vertex;
                let (joints, weights) = (&mesh.own_joints[all.clone()], &mesh.own_weights[all]);
                let packed =
                    each!(3, |attribute| VectorRun::of(bytemuck::cast_ref(vectors[attribute])));
                skinner.move_own(
                    job,
                    &Influences::new(joints, weights, per_vertex)?,
                    true,
                    &packed,
                );
            }
        }
        skinner.write(job, &(start - part.start..end - part.start), skip);
    }
    Ok(())
}
