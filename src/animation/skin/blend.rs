//! The two stages that skin a run of vertices: blending a matrix for each vertex, and then applying
//! it to the vertex's attributes.

use super::Influences;
use super::entries::{Entry, PreparedPalette, gather_matrices};
use crate::animation::kernel::skin::DualQuaternion;
use crate::animation::run::influences::{InfluenceTile, MaskedList, RowSums};
use crate::animation::run::vertices::{AttributeRun, RUN, RUN_GROUPS};
use crate::animation::view::influences::MAX_INFLUENCES;
use crate::kernel::matrix::{Linear, times};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, Isa, Quad, Shuffles, dispatch, inlined, lane_starts};
use crate::view::{Block, Group};
use crate::{Mat3x4, Quat, Vec3};

/// A palette entry is *flat* if it has a scale of 0, and then its rotation is unknown. Its weight
/// is multiplied by this when the pivot is chosen, so that it wins only if no other entry has
/// weight.
const FLAT_PIVOT_SHARE: f32 = 1e-20;

/// The blended matrix of each vertex of a run.
pub struct BlendedMatrices {
    groups: usize,
    /// Whether `blocks` holds [`Group`]s of eight matrices, as after dual quaternion blending.
    /// Otherwise it holds one [`Entry`] per vertex.
    in_groups: bool,
    /// Whether each matrix's translation is already the skinned position, as after blending dual
    /// quaternions that have stretches.
    holds_positions: bool,
    blocks: [Block; 2 * RUN],
    /// After linear blending, 1 over the sum of each vertex's weights.
    gains: [f32; RUN],
    /// Working copies of the positions, the normals and the tangents.
    vectors: [[Group<Vec3>; RUN_GROUPS]; 3],
}

/// The attributes to transform in one pass.
#[derive(Clone, Copy, Default)]
pub struct RunAttributes<'a> {
    pub positions: Option<AttributeRun<'a>>,
    pub normals: Option<AttributeRun<'a>>,
    pub tangents: Option<AttributeRun<'a>>,
}

impl BlendedMatrices {
    pub const EMPTY: Self = Self {
        groups: 0,
        in_groups: false,
        holds_positions: false,
        blocks: [Block::ZERO; 2 * RUN],
        gains: [0.0; RUN],
        vectors: [[Group([Block::ZERO; 3]); RUN_GROUPS]; 3],
    };

    /// Blends the matrices of `palette` by linear blend skinning.
    pub fn linear(&mut self, isa: Isa, run: &Influences<'_>, palette: &[Entry]) {
        let Some(palette) = MaskedList::new(bytemuck::cast_slice(palette)) else { return };
        (self.groups, self.in_groups, self.holds_positions) =
            (run.len.div_ceil(BLOCK), false, false);
        let sums =
            RowSums { palette, sums: bytemuck::cast_mut(&mut self.blocks), gains: &mut self.gains };
        dispatch!(isa, move L => sums.fill::<L>(run));
    }

    /// Blends the dual quaternions of `entries`. The positions are read only if there are
    /// stretches.
    pub fn dual_quat(
        &mut self,
        isa: Isa,
        tile: &InfluenceTile,
        entries: &PreparedPalette<'_>,
        positions: &AttributeRun<'_>,
    ) {
        let (Some(palette), Some(stretches)) =
            (MaskedList::new(entries.dual_quats), MaskedList::new(entries.matrices))
        else {
            return;
        };
        (self.groups, self.in_groups, self.holds_positions) =
            (tile.shape().1, true, entries.needs.stretches);
        let groups = &mut self.blocks.as_chunks_mut().0[..self.groups];
        let stretches = entries.needs.stretches.then_some(Stretches {
            matrices: stretches,
            positions,
            any_flat: entries.needs.borrowed_rotations,
        });
        dispatch!(isa, move L => blend_dual_quats::<L>(groups, tile, palette, stretches));
    }

    /// Transforms the attributes by the blended matrices, and normalises the directions.
    pub fn apply(&mut self, isa: Isa, attributes: &RunAttributes<'_>) {
        let attributes = &[attributes.positions, attributes.normals, attributes.tangents];
        dispatch!(isa, move L => self.move_vertices::<L>(attributes));
    }

    /// All attributes are read before any is written, since they may share memory.
    #[inline(always)]
    fn move_vertices<L: Shuffles>(&mut self, attributes: &[Option<AttributeRun<'_>>; 3]) {
        let count = self.groups.min(RUN_GROUPS) * BLOCK;
        for attribute in 0..3 {
            let Some(memory) = attributes[attribute] else { continue };
            for first in lane_starts::<L>(count) {
                self.vectors[attribute][first / BLOCK].set(first % BLOCK, memory.read::<L>(first));
            }
        }
        let entries: &[Entry; RUN] = bytemuck::cast_ref(&self.blocks);
        for first in lane_starts::<L>(count) {
            let (group, lane) = (first / BLOCK, first % BLOCK);
            let ([x, y, z, translation], gain) = if self.in_groups {
                (Block::load::<Mat3x4, L>(&self.blocks[12 * group..], lane), L::one())
            } else {
                let matrices = gather_matrices::<L>(
                    #[inline(always)]
                    |lane| &entries[first + lane],
                );
                (matrices, L::load(&self.gains[first..]))
            };
            for attribute in 0..3 {
                if attributes[attribute].is_some() {
                    let vectors = &mut self.vectors[attribute][group];
                    let moved = times([x, y, z], vectors.get::<L>(lane));
                    let result = match attribute {
                        0 if self.holds_positions => translation,
                        0 => (moved + translation) * gain,
                        _ => moved,
                    };
                    vectors.set::<L>(lane, result);
                }
            }
        }
        for attribute in 0..3 {
            let (Some(memory), vectors) = (attributes[attribute], &mut self.vectors[attribute])
            else {
                continue;
            };
            for first in lane_starts::<L>(if attribute == 0 { 0 } else { count }) {
                let (group, lane) = (&mut vectors[first / BLOCK], first % BLOCK);
                group.set::<L>(lane, Vector::from_array(group.get::<L>(lane).rescale().unit()));
            }
            for first in lane_starts::<L>(count) {
                memory.write::<L>(first, vectors[first / BLOCK].get(first % BLOCK));
            }
        }
    }
}

type DualQuats<'a> = MaskedList<'a, [Quad; 2]>;

/// The stretches of a palette, and the positions that they move.
#[derive(Clone, Copy)]
struct Stretches<'a> {
    matrices: MaskedList<'a, Entry>,
    positions: &'a AttributeRun<'a>,
    any_flat: bool,
}

impl Stretches<'_> {
    /// The stretch of each lane's entry, and whether that entry is flat.
    #[inline(always)]
    fn gather<L: Shuffles>(&self, entry: impl Fn(usize) -> u16) -> (Linear<L>, L::Mask) {
        let [x, y, z, flatness] = gather_matrices::<L>(
            #[inline(always)]
            |lane| self.matrices.get(entry(lane)),
        );
        ([x, y, z], flatness.x.gt(L::zero()))
    }
}

/// Blends the dual quaternions of each vertex, and leaves the result in `groups` as a matrix. It
/// takes three passes:
///
/// 1. Each vertex's pivot is found: the rotation of its heaviest influence that is not flat.
/// 2. Its influences are summed on the pivot's hemisphere.
/// 3. The sum is normalised and becomes a matrix.
///
/// Until the last pass, a group's twelve blocks hold the sum's real part, its dual part, and the
/// pivot.
#[inline(always)]
fn blend_dual_quats<L: Shuffles>(
    groups: &mut [[Block; 12]],
    tile: &InfluenceTile,
    palette: DualQuats<'_>,
    stretches: Option<Stretches<'_>>,
) {
    let (slots, count) = (tile.shape().0, groups.len().min(RUN_GROUPS) * BLOCK);
    for first in lane_starts::<L>(count) {
        let (group, lane) = (first / BLOCK, first % BLOCK);
        let (joints, weights) = (&tile.joints[group], &tile.weights[group]);
        let claim = inlined(
            #[inline(always)]
            |slot: usize| {
                let weight = L::load(&weights[slot].0[lane..]);
                match stretches {
                    Some(stretches) if stretches.any_flat => {
                        let (_, is_flat) = stretches.gather::<L>(
                            #[inline(always)]
                            |i| joints[lane + i][slot],
                        );
                        L::select(is_flat, weight * FLAT_PIVOT_SHARE, weight)
                    }
                    _ => weight,
                }
            },
        );
        let (mut heaviest, mut most) = (L::zero(), claim(0));
        for slot in 1..slots {
            let weight = claim(slot);
            // The slot number travels as the bits of a float. A select copies bits, and does no
            // arithmetic on them.
            let number = L::splat(f32::from_bits(slot as u32));
            (heaviest, most) = (L::select(weight.gt(most), number, heaviest), most.max(weight));
        }
        let heaviest = heaviest.to_array();
        let pivot = L::from_rows(
            #[inline(always)]
            |i| palette.get(joints[lane + i][heaviest[i].to_bits() as usize % MAX_INFLUENCES])[0],
        );
        Block::store::<Quat, L>(&mut groups[group][8..], lane, Quaternion::from_array(pivot));
    }
    // Rigid palettes get a loop of their own, whose sums fit in the registers.
    match stretches {
        None => sum_dual_quats::<L>(groups, tile, palette, None),
        Some(_) => sum_dual_quats::<L>(groups, tile, palette, stretches),
    }
    for first in lane_starts::<L>(count) {
        let (blocks, lane) = (&mut groups[first / BLOCK], first % BLOCK);
        let (real, dual) =
            (Block::load::<Quat, L>(blocks, lane), Block::load::<Quat, L>(&blocks[4..], lane));
        Block::store::<Mat3x4, L>(blocks, lane, DualQuaternion { real, dual }.to_columns());
    }
}

/// Sums each vertex's dual quaternions.
///
/// With stretches, each influence first translates by its own stretched vertex, S·v. The sum then
/// takes the origin to the skinned position. Blending the stretches separately would pull the skin
/// off a scaled joint. Translating by S·v − v and then transforming v would lose digits where v is
/// far larger than S·v, as quantised positions are.
///
/// A flat entry still says where it takes the vertex, but not how it is turned. It borrows the
/// pivot's rotation, since any fixed one would make the result depend on the character's heading.
#[inline(always)]
fn sum_dual_quats<L: Shuffles>(
    groups: &mut [[Block; 12]],
    tile: &InfluenceTile,
    palette: DualQuats<'_>,
    stretches: Option<Stretches<'_>>,
) {
    for first in lane_starts::<L>(groups.len().min(RUN_GROUPS) * BLOCK) {
        let (group, lane, mut sum) = (first / BLOCK, first % BLOCK, DualQuaternion::zero());
        let (joints, blocks) = (&tile.joints[group], &mut groups[group]);
        for slot in 0..tile.shape().0 {
            let part = inlined(
                #[inline(always)]
                |part: usize| {
                    Quaternion::from_array(L::from_rows(
                        #[inline(always)]
                        |i| palette.get(joints[lane + i][slot])[part],
                    ))
                },
            );
            let mut term = DualQuaternion { real: part(0), dual: part(1) };
            let pivot = Block::load::<Quat, L>(&blocks[8..], lane);
            if let Some(stretches) = stretches {
                let (stretch, is_flat) = stretches.gather::<L>(
                    #[inline(always)]
                    |i| joints[lane + i][slot],
                );
                term = term.after(times(stretch, stretches.positions.read::<L>(first)));
                if stretches.any_flat {
                    term = term.with_rotation_if(is_flat, pivot);
                }
            }
            sum = term.added_to(sum, L::load(&tile.weights[group][slot].0[lane..]), pivot);
        }
        Block::store::<Quat, L>(blocks, lane, sum.real);
        Block::store::<Quat, L>(&mut blocks[4..], lane, sum.dual);
    }
}
