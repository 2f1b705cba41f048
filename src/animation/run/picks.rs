//! Gathers joints from a row in any order, as mirroring and retargeting need.

use super::rows::Rows;
use super::strided::read_row;
use crate::Value;
use crate::simd::{BLOCK, Shuffles, each};

/// The column that each of eight lanes reads, prepared so that gathering them is quick.
#[derive(Clone, Copy)]
pub struct Pick {
    columns: [u16; BLOCK],
    highest: usize,
    part_count: usize,
    parts: [Part; BLOCK],
}

/// What a pick takes from one group of eight columns, in the form that [`Shuffles::read_picked`]
/// needs. `wanted` masks the floats to load, and `lanes` gives each lane's float. A lane that takes
/// nothing from this group names a float that is masked out, and so gets 0.
#[derive(Clone, Copy, Default)]
struct Part {
    wanted: [i32; BLOCK],
    lanes: [u32; BLOCK],
    group: usize,
}

impl Pick {
    pub fn new(columns: [u16; BLOCK]) -> Self {
        let places =
            columns.map(|column| (usize::from(column) / BLOCK, usize::from(column) % BLOCK));
        let (mut parts, mut part_count) = ([Part::default(); BLOCK], 0);
        for (group, _) in places {
            if parts[..part_count].iter().all(|part| part.group != group) {
                let wanted = each!(BLOCK, |float| -i32::from(places.contains(&(group, float))));
                let zero = wanted.iter().position(|&mask| mask == 0).unwrap_or(0);
                let lanes =
                    places.map(|(own, float)| if own == group { float } else { zero } as u32);
                parts[part_count] = Part { wanted, lanes, group };
                part_count += 1;
            }
        }
        Self { columns, highest: columns.into_iter().max().unwrap_or(0).into(), part_count, parts }
    }
}

impl<T: Value> Rows<'_, T, false> {
    /// Reads the columns that lanes `first..first + L::WIDTH` of `pick` name. The result is 0 if
    /// the row or any column does not exist.
    #[inline(always)]
    pub fn pick<L: Shuffles>(&self, row: usize, pick: &Pick, first: usize) -> T::Lanes<L> {
        let (grid, mut components) = (&self.0, T::repeat(L::zero()));
        if pick.highest >= grid.len || row >= grid.rows {
            return T::assemble(components);
        }
        let column = |lane: usize| usize::from(pick.columns[(first + lane % L::WIDTH) % BLOCK]);
        debug_assert!(first + L::WIDTH <= BLOCK && grid.record(row, 0).is_aligned());
        // SAFETY: the test above shows that the row and every picked column exist. Each branch
        // reads only those columns: `read_picked` does not touch floats that are masked out.
        unsafe {
            if !grid.in_blocks {
                let columns = L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(grid.record(row, column(lane))),
                );
                for c in 0..T::COUNT {
                    components[c] = columns[c];
                }
            } else if L::HAS_QUICK_PICKS {
                for index in 0..pick.part_count.min(BLOCK) {
                    let Part { wanted, lanes, group } = &pick.parts[index];
                    for c in 0..T::COUNT {
                        let block = grid.record(row, *group).wrapping_add(c * BLOCK);
                        components[c] = components[c].or_bits(L::read_picked(block, wanted, lanes));
                    }
                }
            } else {
                let places = each!(BLOCK, |lane| grid.in_block(row, column(lane)));
                for c in 0..T::COUNT {
                    components[c] =
                        L::load(&each!(BLOCK, |lane| places[lane].add(c * BLOCK).read()));
                }
            }
        }
        T::assemble(components)
    }
}
