//! Skinning a mesh in the caller's memory.

use super::entries::Entries;
use super::skinner::{Job, Skinner};
use super::{Influences, SkinningMethod, Vertices, VerticesMut};
use crate::animation::pose::Scratch;
use crate::animation::run::vertices::{Attribute, runs};
use crate::animation::view::AffineGrid;
use crate::simd::Isa;
use crate::view::ANY;
use crate::{Kernels, Result, View};

impl Kernels {
    /// Skins a mesh with one character's [skinning matrices](Self::skinning_matrices). `palette` is
    /// one row: `Grid::shared(&matrices)`, or `slice_rows(character, 1)` of a crowd's. `scratch`
    /// needs [`scratch_size`](crate::crowd::scratch_size)`(entries, 0)` bytes.
    ///
    /// Weights are divided by their sum; where that is not positive, the vertex follows its first
    /// joint. Normals stay perpendicular to the surface under any scale. Normals and tangents come
    /// out at unit length, or as the x axis if they collapse to zero.
    ///
    /// An error names a vertex with an index outside the palette, whatever its weight, or an entry
    /// of the palette that is not finite. It is also an error to ask for an attribute that the mesh
    /// lacks.
    ///
    /// A mesh that does not change from frame to frame is quicker as a [`PreparedMesh`](super::PreparedMesh).
    pub fn skin_vertices<'a>(
        self,
        out: &VerticesMut<'_>,
        mesh: &Vertices<'_>,
        influences: Influences<'_>,
        palette: impl Into<AffineGrid<'a>>,
        method: SkinningMethod,
        scratch: &mut [u8],
    ) -> Result<()> {
        skin_vertices(self.isa, out, mesh, &influences, &palette.into(), method, scratch)
    }
}

fn skin_vertices(
    isa: Isa,
    out: &VerticesMut<'_>,
    mesh: &Vertices<'_>,
    influences: &Influences<'_>,
    palette: &AffineGrid<'_>,
    method: SkinningMethod,
    scratch: &mut [u8],
) -> Result<()> {
    let count = influences.len;
    let entry_count = if palette.shape().1 == ANY { 1 } else { palette.shape().1 };
    palette.expect_poses(1, entry_count)?;
    out.check(count, mesh.attributes())?;
    mesh.expect_len(count, out.attributes())?;
    let mut scratch = Scratch::new(scratch, entry_count, 0)?;
    if count == 0 {
        return Ok(());
    }
    influences.check_joints(entry_count)?;
    let entries = &Entries::new(isa, palette, entry_count, method, &mut scratch)?;
    skin_runs(&Job::new(isa, out, entries, method), mesh, influences)
}

/// This is a function of its own, so that its tiles are not on the stack while the palette is
/// prepared.
#[inline(never)]
fn skin_runs(job: &Job<'_>, mesh: &Vertices<'_>, influences: &Influences<'_>) -> Result<()> {
    let (isa, out) = (job.isa, job.out);
    let (first_room, second_room, third_room) = (&mut None, &mut None, &mut None);
    let mut positions = Attribute::new(&mesh.positions, first_room);
    let mut normals = out
        .normals
        .as_ref()
        .and(mesh.normals.as_ref())
        .map(|view| Attribute::new(view, second_room));
    let mut tangents = out
        .tangents
        .as_ref()
        .and(mesh.tangents.as_ref())
        .map(|view| Attribute::new(view, third_room));
    // A value that all vertices share is read before anything is written.
    let handedness = out.handedness.as_ref().and(mesh.handedness.as_ref());
    let shared_sign = handedness.and_then(View::shared_f64).map(|[sign]| sign);
    let shared_sign = shared_sign.as_ref().map(View::one);
    let handedness = shared_sign.as_ref().or(handedness);

    let mut skinner = Skinner::new();
    for (run, skip) in runs(influences.len) {
        // The positions stand in for an attribute that is not wanted, which is never chosen.
        let positions = positions.open(isa, &run);
        let normals =
            if let Some(normals) = &mut normals { normals.open(isa, &run) } else { positions };
        let tangents =
            if let Some(tangents) = &mut tangents { tangents.open(isa, &run) } else { positions };
        let vectors = [positions, normals, tangents];
        if let Some(from) = handedness {
            skinner.moved.handedness.read(isa, from, &run);
        }
        skinner.move_own(job, &influences.slice(run.start, run.len())?, false, &vectors);
        skinner.write(job, &(run.start + skip..run.end), skip);
    }
    Ok(())
}
