//! The stages that skin a run of vertices: a blended matrix for each, and then its attributes.

use super::Influences;
use super::entries::{Entries, Entry, gather_matrices};
use crate::Mat3x4;
use crate::kernel::matrix::times;
use crate::kernel::skin::DualQuaternion;
use crate::kernel::{Quaternion, Vector};
use crate::run::influences::{InfluenceTile, Masked, RowSums};
use crate::run::vertices::{RUN, RUN_GROUPS, Stream};
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, inlined, lane_starts};
use crate::view::{Block, Group};

/// The matrix of each vertex of a run.
pub struct Blended {
    groups: usize,
    /// Whether they are [`Group`]s, and not [`Entry`]s.
    in_groups: bool,
    blocks: [Block; 2 * RUN],
    /// For entries, the factor that makes their weights sum to 1.
    gains: [f32; RUN],
}

/// The attributes that a stage moves.
#[derive(Clone, Copy, Default)]
pub struct Streams<'a> {
    pub positions: Option<Stream<'a>>,
    pub normals: Option<Stream<'a>>,
    pub tangents: Option<Stream<'a>>,
}

impl Blended {
    pub const EMPTY: Self =
        Self { groups: 0, in_groups: false, blocks: [Block::ZERO; 2 * RUN], gains: [0.0; RUN] };

    pub fn linear(&mut self, isa: Isa, run: &Influences<'_>, palette: &[Entry]) {
        let Some(palette) = Masked::new(bytemuck::cast_slice(palette)) else { return };
        (self.groups, self.in_groups) = (run.len.div_ceil(BLOCK), false);
        let sums =
            RowSums { palette, sums: bytemuck::cast_mut(&mut self.blocks), gains: &mut self.gains };
        dispatch!(isa, move L => sums.fill::<L>(run));
    }

    /// The positions are read only if there are stretches.
    pub fn dual_quat(
        &mut self,
        isa: Isa,
        tile: &InfluenceTile,
        entries: &Entries<'_>,
        positions: &Stream<'_>,
    ) {
        (self.groups, self.in_groups) = (tile.shape().1, true);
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
                let gain = if self.in_groups { L::one() } else { L::load(&self.gains[first..]) };
                stream.write(first, position * gain);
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
    let (Some(palette), Some(stretches)) =
        (Masked::new(entries.dual_quats), Masked::new(entries.matrices))
    else {
        return;
    };
    let (slots, groups) = tile.shape();
    for group in 0..groups {
        let (joints, weights) = (&tile.joints[group], &tile.weights[group]);
        for first in lane_starts::<L>(BLOCK) {
            let joint = inlined(
                #[inline(always)]
                |lane: usize, slot: usize| joints[first + lane][slot],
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
                |lane| palette.get(joint(lane, heaviest[lane].to_bits() as usize % BLOCK))[0],
            ));
            let mut sum = DualQuaternion::zero();
            for slot in 0..slots {
                let part = inlined(
                    #[inline(always)]
                    |part: usize| {
                        Quaternion::from_array(L::from_rows(
                            #[inline(always)]
                            |lane| palette.get(joint(lane, slot))[part],
                        ))
                    },
                );
                let mut term = DualQuaternion { real: part(0), dual: part(1) };
                if entries.needs.stretches {
                    let [x, y, z, _] = gather_matrices::<L>(
                        #[inline(always)]
                        |lane| stretches.get(joint(lane, slot)),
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
