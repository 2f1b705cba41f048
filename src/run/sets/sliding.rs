//! The sets under a window that slides along a track.
//!
//! Column `c` and row `r` hold key `c + r - reach`, so rows overlap: one copy of the keys, in an
//! array per component, serves them all.

use super::chunks::{CHUNK, Weighing};
use super::planar::GroupStream;
use super::reader::{SetReader, Window};
use crate::kernel::Quaternion;
use crate::run::tile::{self, Region};
use crate::simd::{BLOCK, Flat, FloatLanes, Isa, dispatch_moves, each, lane_starts};
use crate::view::{Block, FLOAT};
use crate::{Floats, Quat, Quats};
use core::mem::MaybeUninit;

/// The most columns in a region.
pub(super) const WIDEST: usize = 128;
/// The groups that such a region's keys can touch.
const GROUPS: usize = (WIDEST + CHUNK) / BLOCK + 1;

pub struct Sliding<'a> {
    isa: Isa,
    track: Quats<'a>,
    pub(super) keys: usize,
    window: Floats<'a>,
    pub(super) rows: usize,
    factor: f32,
}

impl<'a> Sliding<'a> {
    /// For a track of `keys` keys. The middle weight of the window is that of the column's own key.
    pub fn new(isa: Isa, (track, keys): (Quats<'a>, usize), window: Floats<'a>) -> Self {
        let rows = window.count().unwrap_or(1);
        let largest =
            (0..rows).filter_map(|row| window.get(row)).fold(0.0, |most, w| w.abs().max(most));
        Self { isa, track, keys, window, rows, factor: Weighing::Ratios.factor(largest) }
    }

    /// Moves both windows of `reader` to a region of at most [`WIDEST`] columns and [`CHUNK`]
    /// groups. Keys that are lost or beyond the ends get no weight, and a column whose own key is
    /// lost gets a weight of NaN.
    pub(super) fn open(&self, reader: &mut SetReader<'_, Quat>, region: &Region) {
        if region.rows == 0 {
            return;
        }
        let (reach, groups) = (self.rows / 2, region.count.div_ceil(BLOCK));
        // Keys are counted from a whole number of groups before the track.
        let lead = reach.next_multiple_of(BLOCK);
        let first = region.first + region.row + lead - reach;
        let (skip, mut present) = (first % BLOCK, [[0.0; BLOCK]; GROUPS]);
        let touched = (skip + groups * BLOCK + region.rows - 1).div_ceil(BLOCK);

        let mut loaded = [[Block::ZERO; 4]; GROUPS];
        let before = (lead.saturating_sub(first - skip) / BLOCK).min(touched);
        let from = (first - skip).saturating_sub(lead);
        let count = ((touched - before) * BLOCK).min(self.keys.saturating_sub(from));
        tile::load(self.isa, &self.track, (0, from), count, loaded[before..].as_flattened_mut());

        let mut window = [Block::ZERO; CHUNK / BLOCK];
        tile::load(self.isa, &self.window, (0, region.row), region.rows, &mut window);

        let (members, weights) = (reader.members.tile(), reader.weights.tile());
        let (loaded, window, present) = (&loaded[..touched], &window, &mut present);
        dispatch_moves!(self.isa, L => {
            unpack::<L>(members, present, loaded, count + before * BLOCK);
            self.weigh::<L>(weights, window, &present.flat()[skip..], region)
        });

        let pointers = each!(4, |c| reader.members.start().wrapping_add(c * GROUPS).cast());
        let along = GroupStream { pointers, offset: skip * FLOAT, step: size_of::<Block>() };
        reader.members.window = Window { along, down: FLOAT };
        reader.weights.window = Window::over(reader.weights.start(), region.count);
    }

    /// The weights of a region, given its part of the window and which of its keys are there.
    #[inline(always)]
    fn weigh<L: FloatLanes>(
        &self,
        weights: &mut [MaybeUninit<Block>],
        window: &[Block],
        present: &[f32],
        region: &Region,
    ) {
        let groups = region.count.div_ceil(BLOCK);
        for row in 0..region.rows {
            let weight = L::splat(window[row / BLOCK].0[row % BLOCK] * self.factor);
            let absent = L::splat(if region.row + row == self.rows / 2 { f32::NAN } else { 0.0 });
            for group in 0..groups {
                let mut block = Block::ZERO;
                for lane in lane_starts::<L>(BLOCK) {
                    let is_there = L::load(&present[row + group * BLOCK + lane..]).eq(L::one());
                    L::select(is_there, weight, absent).store(&mut block.0[lane..]);
                }
                weights[row * groups + group].write(block);
            }
        }
    }
}

/// Spreads groups of keys into an array per component, with the identity for each that is lost or
/// not among the first `count`. `present` gets 1 for the others.
#[inline(always)]
fn unpack<L: FloatLanes>(
    arrays: &mut [MaybeUninit<Block>],
    present: &mut [[f32; BLOCK]; GROUPS],
    keys: &[[Block; 4]],
    count: usize,
) {
    const LANES: [f32; BLOCK] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    for group in 0..keys.len() {
        let (left, mut blocks) = (count as f32 - (group * BLOCK) as f32, [Block::ZERO; 4]);
        for lane in lane_starts::<L>(BLOCK) {
            let key = Block::load::<Quat, L>(&keys[group], lane);
            let square = key.dot(key);
            let exists = L::load(&LANES[lane..]).lt(L::splat(left));
            let usable = exists & L::zero().lt(square) & square.lt(L::splat(f32::INFINITY));
            L::one().keep_if(usable).store(&mut present[group][lane..]);
            Block::store::<Quat, L>(
                &mut blocks,
                lane,
                Quaternion::select(usable, key, Quaternion::identity()),
            );
        }
        for c in 0..4 {
            arrays[c * GROUPS + group].write(blocks[c]);
        }
    }
}
