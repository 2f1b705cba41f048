//! The stages that skin a run of vertices: a blended matrix for each, and then its attributes.

use super::entries::{Entries, Entry, gather_matrices};
use crate::Mat3x4;
use crate::kernel::skin::DualQuaternion;
use crate::kernel::matrix::times;
use crate::kernel::{Quaternion, Vector};
use crate::run::vertices::{InfluenceTile, RUN, RUN_GROUPS, Stream};
use crate::simd::{BLOCK, Isa, Lanes, Quad, Shuffles, dispatch, inlined, lane_starts};
use crate::view::{Block, Group};

/// The matrix of each vertex of a run.
pub struct Blended {
    groups: usize,
    /// Whether they are [`Group`]s, and not [`Entry`]s.
    in_groups: bool,
    blocks: [Block; 2 * RUN],
}

/// The attributes that a stage moves.
#[derive(Clone, Copy, Default)]
pub struct Streams<'a> {
    pub positions: Option<Stream<'a>>,
    pub normals: Option<Stream<'a>>,
    pub tangents: Option<Stream<'a>>,
}

impl Blended {
    pub const EMPTY: Self = Self { groups: 0, in_groups: false, blocks: [Block::ZERO; 2 * RUN] };

    pub fn linear(&mut self, isa: Isa, tile: &InfluenceTile, palette: &[Entry]) {
        (self.groups, self.in_groups) = (tile.groups, false);
        let sums = bytemuck::cast_mut(&mut self.blocks);
        dispatch!(isa, move L => sum_matrices::<L>(sums, tile, palette));
    }

    /// The positions are read only if there are stretches.
    pub fn dual_quat(
        &mut self,
        isa: Isa,
        tile: &InfluenceTile,
        entries: &Entries<'_>,
        positions: &Stream<'_>,
    ) {
        (self.groups, self.in_groups) = (tile.groups, true);
        let sums = bytemuck::cast_slice_mut(&mut self.blocks[..12 * RUN_GROUPS]);
        dispatch!(isa, move L => sum_dual_quats::<L>(sums, tile, entries, positions));
    }

    pub fn apply(&self, isa: Isa, streams: &Streams<'_>) {
        dispatch!(isa, move L => self.move_vertices::<L>(streams));
    }

    #[inline(always)]
    fn move_vertices<L: Shuffles>(&self, streams: &Streams<'_>) {
        let entries: &[Entry; RUN] = bytemuck::cast_ref(&self.blocks);
        let Streams { positions, normals, tangents } = streams;
        for first in lane_starts::<L>(self.groups.min(RUN_GROUPS) * BLOCK) {
            let [x, y, z, translation] = if self.in_groups {
                Block::load::<Mat3x4, L>(&self.blocks[first / BLOCK * 12..], first % BLOCK)
            } else {
                gather_matrices::<L>(
                    #[inline(always)]
                    |lane| &entries[first + lane],
                )
            };
            // All are read before any is written, since they may share memory.
            let moved = inlined(
                #[inline(always)]
                |stream: &Option<Stream<'_>>| match stream {
                    Some(stream) => times([x, y, z], stream.read::<L>(first)),
                    None => Vector::zero(),
                },
            );
            let (position, normal, tangent) =
                (moved(positions) + translation, moved(normals), moved(tangents));
            if let Some(stream) = positions {
                stream.write(first, position);
            }
            if let Some(stream) = normals {
                stream.write(first, Vector::from_array(normal.rescale().unit()));
            }
            if let Some(stream) = tangents {
                stream.write(first, Vector::from_array(tangent.rescale().unit()));
            }
        }
    }
}

/// The lanes hold the entries of a matrix, so that a palette's are read whole.
#[inline(always)]
fn sum_matrices<L: Lanes>(
    sums: &mut [[[f32; 16]; BLOCK]; RUN_GROUPS],
    tile: &InfluenceTile,
    palette: &[Entry],
) {
    let Some(mask) = palette.len().checked_sub(1) else { return };
    let (slots, groups) = tile.shape();
    // As many vertices as there are registers for.
    let together = L::WIDTH.min(4);
    for group in 0..groups {
        for part in 0..BLOCK / together {
            let mut sum = [[L::zero(); 12]; 4];
            for slot in 0..slots {
                for i in 0..together {
                    let vertex = part * together + i;
                    let weight = L::splat(tile.weights[group][slot].0[vertex]);
                    let joint = usize::from(tile.joints[group][vertex][slot]) & mask;
                    let entry: &[f32; 16] = bytemuck::cast_ref(&palette[joint]);
                    for first in lane_starts::<L>(12) {
                        sum[i][first] = L::load(&entry[first..]).mul_add(weight, sum[i][first]);
                    }
                }
            }
            for i in 0..together {
                for first in lane_starts::<L>(12) {
                    sum[i][first].store(&mut sums[group][part * together + i][first..]);
                }
            }
        }
    }
}

/// Each influence's stretch of the vertex is a translation that joins its dual quaternion. Where a
/// vertex's joints stretch alike, that is to stretch it first. Where they do not, blending the
/// stretches apart would pull the skin off the joint, by more the further that is from the origin.
#[inline(always)]
fn sum_dual_quats<L: Shuffles>(
    sums: &mut [Group<Mat3x4>],
    tile: &InfluenceTile,
    entries: &Entries<'_>,
    positions: &Stream<'_>,
) {
    let palette: &[[Quad; 2]] = entries.dual_quats;
    let Some(mask) = palette.len().checked_sub(1) else { return };
    let ((slots, groups), stretches) = (tile.shape(), &entries.matrices[..palette.len()]);
    for group in 0..groups {
        let (joints, weights) = (&tile.joints[group], &tile.weights[group]);
        for first in lane_starts::<L>(BLOCK) {
            let joint = inlined(
                #[inline(always)]
                |lane: usize, slot: usize| usize::from(joints[first + lane][slot]) & mask,
            );
            let (mut heaviest, mut most) = (L::zero(), L::load(&weights[0].0[first..]));
            for slot in 1..slots {
                let weight = L::load(&weights[slot].0[first..]);
                // The bits of the slot's number, which a select moves without reading them.
                let number = L::splat(f32::from_bits(slot as u32));
                (heaviest, most) = (L::select(weight.gt(most), number, heaviest), most.max(weight));
            }
            let heaviest = heaviest.to_array();
            let pivot = Quaternion::from_array(L::from_rows(
                #[inline(always)]
                |lane| palette[joint(lane, heaviest[lane].to_bits() as usize % BLOCK)][0],
            ));
            let mut sum = DualQuaternion::zero();
            for slot in 0..slots {
                let part = inlined(
                    #[inline(always)]
                    |part: usize| {
                        Quaternion::from_array(L::from_rows(
                            #[inline(always)]
                            |lane| palette[joint(lane, slot)][part],
                        ))
                    },
                );
                let mut term = DualQuaternion { real: part(0), dual: part(1) };
                if entries.needs.stretches {
                    let [x, y, z, _] = gather_matrices::<L>(
                        #[inline(always)]
                        |lane| &stretches[joint(lane, slot)],
                    );
                    let position = positions.read::<L>(group * BLOCK + first);
                    term = term.after(times([x, y, z], position) - position);
                }
                sum = term.added_to(sum, L::load(&weights[slot].0[first..]), pivot);
            }
            sums[group].set::<L>(first, sum.to_columns());
        }
    }
}
