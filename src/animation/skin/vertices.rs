//! Skinning a mesh on the CPU.

use super::blend::{BlendedMatrices, RunAttributes};
use super::entries::PreparedPalette;
use super::{Influences, SkinningMethod, Vertices, VerticesMut};
use crate::animation::pose::Scratch;
use crate::animation::run::influences::InfluenceTile;
use crate::animation::run::vertices::{Attribute, AttributeRun, RUN, RUN_GROUPS, runs};
use crate::animation::view::AffineGrid;
use crate::run::tile;
use crate::simd::{BLOCK, Isa, dispatch_moves};
use crate::view::{ANY, Block};
use crate::{ErrorKind, Kernels, Result, Value, Vec3, View, ViewMut};

impl Kernels {
    /// Moves a mesh by one character's [skinning matrices](Self::skinning_matrices). `palette` is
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

/// The input and the output of an attribute, if it is wanted.
fn paired<'a, T: Value>(
    from: Option<View<'a, T>>,
    to: Option<ViewMut<'a, T>>,
    count: usize,
) -> Result<Option<(View<'a, T>, ViewMut<'a, T>)>> {
    let Some(to) = to else { return Ok(None) };
    let from = from.ok_or(ErrorKind::Empty)?;
    from.expect_len(count)?;
    to.expect_len(count).map(|()| Some((from, to)))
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
    mesh.positions.expect_len(count)?;
    out.positions.expect_len(count)?;
    let normals = paired(mesh.normals, out.normals, count)?;
    let tangents = paired(mesh.tangents, out.tangents, count)?;
    let handedness = paired(mesh.handedness, out.handedness, count)?;
    let mut scratch = Scratch::new(scratch, entry_count, 0)?;
    if count == 0 {
        return Ok(());
    }
    influences.check_joints(entry_count)?;
    let entries = PreparedPalette::new(isa, palette, entry_count, method, &mut scratch)?;

    // With these palettes, directions are transformed in a pass of their own. Their results are
    // held back, so that they cannot overwrite an input that a later pass has yet to read.
    let staged = entries.needs.stretches || entries.needs.normal_matrices;
    let [first_room, second_room, third_room] = &mut [[Vec3::ZERO; RUN + 1]; 3];
    let positions = Attribute::new((mesh.positions, out.positions), first_room, false);
    let normals = normals.map(|views| Attribute::new(views, second_room, staged));
    let tangents = tangents.map(|views| Attribute::new(views, third_room, staged));
    let shared_sign = handedness.and_then(|(from, _)| from.shared_f64()).map(|[sign]| sign);
    let handedness =
        handedness.map(|(from, to)| (shared_sign.as_ref().map_or(from, View::one), to));

    let (mut tile, mut blended) = (InfluenceTile::EMPTY, BlendedMatrices::EMPTY);
    let signs = &mut [Block::ZERO; RUN_GROUPS];
    for run in runs(count) {
        let (part, tile) = (influences.slice(run.start, run.len())?, &mut tile);
        if method == SkinningMethod::DualQuat || (handedness.is_some() && entries.needs.signs) {
            let (tile, part) = (&mut *tile, &part);
            dispatch_moves!(isa, L => tile.read::<L>(part));
        }
        if let Some((from, _)) = &handedness {
            tile::load(isa, from, (0, run.start), run.len(), signs);
        }
        let attributes = RunAttributes {
            positions: Some(positions.open(isa, &run)),
            normals: normals.as_ref().map(|normals| normals.open(isa, &run)),
            tangents: tangents.as_ref().map(|tangents| tangents.open(isa, &run)),
        };
        skin_run(isa, attributes, (&part, tile), &entries, method, &mut blended);
        for attribute in [Some(&positions), normals.as_ref(), tangents.as_ref()] {
            attribute.inspect(|attribute| attribute.close(isa, &run));
        }
        if let Some((_, to)) = &handedness {
            if entries.needs.signs {
                flip_mirrored(signs, tile, entries.signs);
            }
            tile::store(isa, to, (0, run.start), run.len(), signs);
        }
    }
    Ok(())
}

/// Skins one run of vertices, in up to three passes:
///
/// 1. If the palette changes angles, normals are transformed by the blended inverse transposes.
/// 2. With dual quaternions that have stretches, the other directions are transformed by the
///    blended stretches.
/// 3. The blended matrices or dual quaternions move the positions, and finish the directions.
fn skin_run(
    isa: Isa,
    mut attributes: RunAttributes<'_>,
    (run, tile): (&Influences<'_>, &InfluenceTile),
    entries: &PreparedPalette<'_>,
    method: SkinningMethod,
    blended: &mut BlendedMatrices,
) {
    let RunAttributes { positions, normals, tangents } = attributes;
    if entries.needs.normal_matrices && normals.is_some() {
        blended.linear(isa, run, entries.for_normals);
        blended.apply(
            isa,
            &RunAttributes { normals: attributes.normals.take(), ..RunAttributes::default() },
        );
    }
    let (SkinningMethod::DualQuat, Some(positions_run)) = (method, &positions) else {
        blended.linear(isa, run, entries.matrices);
        return blended.apply(isa, &attributes);
    };
    if entries.needs.stretches && (attributes.normals.is_some() || tangents.is_some()) {
        blended.linear(isa, run, entries.matrices);
        blended.apply(isa, &RunAttributes { positions: None, ..attributes });
    }
    // Directions that an earlier pass has stretched are rotated in place, in the output.
    let stretched = entries.needs.stretches;
    attributes.normals = if stretched || attributes.normals.is_none() {
        normals.map(AttributeRun::again)
    } else {
        normals
    };
    attributes.tangents = if stretched { tangents.map(AttributeRun::again) } else { tangents };
    blended.dual_quat(isa, tile, entries, positions_run);
    blended.apply(isa, &attributes);
}

/// Negates the handedness of the vertices that have most of their weight on mirrored joints.
fn flip_mirrored(handedness: &mut [Block; RUN_GROUPS], tile: &InfluenceTile, signs: &[f32]) {
    let (slots, groups) = tile.shape();
    for group in 0..groups {
        for lane in 0..BLOCK {
            let vote = |slot: usize| {
                let joint = usize::from(tile.joints[group][lane][slot]) & (signs.len() - 1);
                tile.weights[group][slot].0[lane] * signs[joint]
            };
            if (0..slots).map(vote).sum::<f32>() < 0.0 {
                handedness[group].0[lane] *= -1.0;
            }
        }
    }
}
