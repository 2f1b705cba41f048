//! Finding the clips and weights for each query.
//!
//! Each lane holds one query, and the search is by brute force:
//!
//! 1. Project the query into every triangle, and keep the nearest result.
//! 2. If that misses the query, the query is outside, so find the nearest boundary edge.
//! 3. If the miss is still small but not zero, it may be the rounding of a thin triangle, so try
//!    the short sides of the triangles too.

use super::space::Cell;
use super::{ClipSpace, MixedClip, Mixes};
use crate::run::tile;
use crate::simd::{BLOCK, FloatLanes, Mask, dispatch, each, lane_starts};
use crate::view::Block;
use crate::{ErrorKind, Grid, Kernels, Result};

/// The groups of queries that are searched at once.
const GROUPS: usize = 8;
/// A weight, or a distance as a fraction of the extent, that is below this is rounding error.
const ROUNDING: f32 = 4e-7;
/// The same bound on a distance beside the short sides of a thin triangle, where the error is
/// larger.
const THIN_ROUNDING: f32 = 2e-3;
/// A query is scaled down to this distance at most, so that its squares stay finite.
const FURTHEST: f32 = 1e9;

impl Kernels {
    /// Fills each character's mix with clips and weights, largest weight first. `queries` has a row
    /// per character, with one value for each dimension of the space, such as the wanted speed.
    /// Slots that are left over get a weight of 0, and times stay as they are.
    ///
    /// The weights sum to 1 and none is negative. For a query inside the examples' hull, the
    /// weighted mean of their positions equals the query, to within 2e-6 of the space's extent. A
    /// query outside is clamped to the nearest point of the boundary. A query that is not finite
    /// gives its first slot a weight of NaN. It is an error if a mix has fewer slots than
    /// [`slot_count`](ClipSpace::slot_count).
    ///
    /// ```
    /// use quatkern::locomotion::{ClipSpace, MixedClip};
    /// use quatkern::{Grid, Kernels};
    /// let space = ClipSpace::new(Grid::new(&[0.0f32, 1.0, 3.0], 1)?, None)?;
    /// let mut mixes = [[MixedClip::default(); 2]];
    /// Kernels::fastest().locomotion_weights(&mut mixes, &space, Grid::new(&[2.5f32], 1)?)?;
    /// assert_eq!(mixes[0].map(|slot| (slot.clip, slot.weight)), [(2, 0.75), (1, 0.25)]);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn locomotion_weights<const N: usize>(
        self,
        out: &mut [[MixedClip; N]],
        space: &ClipSpace,
        queries: Grid<'_, f32>,
    ) -> Result<()> {
        locomotion_weights(self, Mixes::new(out), space, &queries)
    }
}

pub(crate) fn locomotion_weights(
    kernels: Kernels,
    out: Mixes<'_>,
    space: &ClipSpace,
    queries: &Grid<'_, f32>,
) -> Result<()> {
    let (isa, characters) = (kernels.isa, out.rows());
    queries.expect_shape(characters, space.dimension_count())?;
    if out.columns() < space.slot_count() {
        return Err(ErrorKind::OutputTooSmall.at(space.slot_count()));
    }
    let (mut axes, mut found) = ([[Block::ZERO; GROUPS]; 2], [[Block::ZERO; 4]; GROUPS]);
    for first in (0..characters).step_by(GROUPS * BLOCK) {
        let count = (characters - first).min(GROUPS * BLOCK);
        for axis in 0..space.dimension_count() {
            tile::load(isa, &queries.column(axis)?, (0, first), count, &mut axes[axis]);
        }
        dispatch!(isa, L => search_all::<L>(&mut found, space, &axes, count));
        for index in 0..count {
            let [cell, weights @ ..] = each!(4, |part| found[index / BLOCK][part].0[index % BLOCK]);
            write(out.row(first + index), space.cells[cell as usize].clips, weights);
        }
    }
    Ok(())
}

#[inline]
fn write(slots: &[core::cell::Cell<MixedClip>], clips: [u32; 3], weights: [f32; 3]) {
    // Ranks are counted, since the branches of a sort could not be predicted.
    let [a, b, c] = weights;
    let [ab, ac, bc] = [a < b, a < c, b < c].map(usize::from);
    let (ranks, mut sorted) = ([ab + ac, 1 - ab + bc, 2 - ac - bc], [(clips[0], 0.0); 4]);
    for corner in 0..3 {
        sorted[ranks[corner]] = (clips[corner], weights[corner]);
    }
    for (rank, slot) in slots.iter().enumerate() {
        let (clip, weight) = sorted[rank.min(3)];
        slot.set(MixedClip { clip, weight, ..slot.get() });
    }
}

/// Gives each query its cell, and the weights of that cell's corners.
#[inline(always)]
fn search_all<L: FloatLanes>(
    found: &mut [[Block; 4]; GROUPS],
    space: &ClipSpace,
    [x, y]: &[[Block; GROUPS]; 2],
    count: usize,
) {
    for start in lane_starts::<L>(count) {
        let (group, lane) = (start / BLOCK, start % BLOCK);
        let parts = search(space, [L::load(&x[group].0[lane..]), L::load(&y[group].0[lane..])]);
        for part in 0..4 {
            parts[part].store(&mut found[group][part].0[lane..]);
        }
    }
}

/// A point of a cell.
#[derive(Clone, Copy)]
struct Candidate<L> {
    cell: L,
    /// The point is the cell's origin plus these multiples of its base and of its apex.
    shares: [L; 2],
    /// Its squared distance from the query.
    miss: L,
}

impl<L: FloatLanes> Candidate<L> {
    #[inline(always)]
    fn replace_if(&mut self, better: L::Mask, other: Self) {
        self.cell = L::select(better, other.cell, self.cell);
        self.shares = each!(2, |i| L::select(better, other.shares[i], self.shares[i]));
        self.miss = L::select(better, other.miss, self.miss);
    }
}

#[inline(always)]
fn dot<L: FloatLanes>(a: [L; 2], b: [f32; 2]) -> L {
    a[0] * b[0] + a[1] * b[1]
}

/// `point - share * side`
#[inline(always)]
fn minus_scaled<L: FloatLanes>(point: [L; 2], share: L, side: [f32; 2]) -> [L; 2] {
    each!(2, |axis| point[axis] - share * side[axis])
}

#[inline(always)]
fn square<L: FloatLanes>([x, y]: [L; 2]) -> L {
    x * x + y * y
}

#[inline(always)]
fn search<L: FloatLanes>(space: &ClipSpace, [x, y]: [L; 2]) -> [L; 4] {
    let scale = (L::splat(FURTHEST) / x.abs().max(y.abs())).min(L::splat(space.scale));
    let (query, slack) = ([x * scale, y * scale], ROUNDING * space.extent);
    let none = Candidate { cell: L::zero(), shares: [L::zero(); 2], miss: L::splat(f32::INFINITY) };

    // The share of the base makes up for any error in that of the apex, so that even a thin
    // triangle reproduces the query.
    let mut best = none;
    for index in 0..space.triangles {
        let Cell { origin, base, apex, along, across, .. } = space.cells[index];
        let offset = [query[0] - origin[0], query[1] - origin[1]];
        let up = dot(offset, across).clamp(0.0, 1.0);
        let left = minus_scaled(offset, up, apex);
        let on = dot(left, along).max(L::zero()).min(L::one() - up);
        let miss = square(minus_scaled(left, on, base));
        let own = Candidate { cell: L::splat(index as f32), shares: [on, up], miss };
        best.replace_if(miss.lt(best.miss), own);
    }
    let outside = best.miss.gt(L::splat(slack * slack));
    if outside.any() {
        let edge = nearest_edge(space, query, none);
        best.replace_if(outside & edge.miss.le(best.miss * 1.001), edge);
        let near = THIN_ROUNDING * space.extent;
        let doubtful = best.miss.gt(L::splat(slack * slack)) & best.miss.lt(L::splat(near * near));
        if doubtful.any() {
            let side = nearest_short_side(space, query, none);
            best.replace_if(doubtful & side.miss.lt(best.miss * 0.25), side);
        }
    }

    let [on, up] = best.shares;
    let weights = [L::one() - up - on, on, up];
    let kept = each!(3, |i| weights[i].keep_if(weights[i].gt(L::splat(ROUNDING))));
    let (sum, finite) =
        (kept[0] + kept[1] + kept[2], L::zero().tainted_by(x).tainted_by(y).eq(L::zero()));
    [
        best.cell.keep_if(finite),
        L::select(finite, kept[0] / sum, L::splat(f32::NAN)),
        (kept[1] / sum).keep_if(finite),
        (kept[2] / sum).keep_if(finite),
    ]
}

#[inline(always)]
fn nearest_short_side<L: FloatLanes>(
    space: &ClipSpace,
    query: [L; 2],
    mut best: Candidate<L>,
) -> Candidate<L> {
    for side in 0..2 * space.triangles {
        let (Cell { origin, base, apex, .. }, from) = (space.cells[side / 2], (side % 2) as f32);
        let offset =
            minus_scaled([query[0] - origin[0], query[1] - origin[1]], L::splat(from), base);
        let way = [apex[0] - from * base[0], apex[1] - from * base[1]];
        let up = (dot(offset, way) / L::splat(way[0] * way[0] + way[1] * way[1])).clamp(0.0, 1.0);
        let (shares, miss) = ([(L::one() - up) * from, up], square(minus_scaled(offset, up, way)));
        best.replace_if(
            miss.lt(best.miss),
            Candidate { cell: L::splat((side / 2) as f32), shares, miss },
        );
    }
    best
}

/// The nearest point of the boundary. For a distant query the distances to the edges are too
/// similar to compare. But the boundary is convex, so an edge that the query projects onto from
/// outside is the nearest, and failing that a corner is.
#[inline(always)]
fn nearest_edge<L: FloatLanes>(
    space: &ClipSpace,
    query: [L; 2],
    none: Candidate<L>,
) -> Candidate<L> {
    let (mut best, mut least, centre) = (none, none.miss, space.centre);
    let twice_query = each!(2, |axis| (query[axis] - centre[axis]) * 2.0);
    for index in space.triangles..space.cells.len() {
        let Cell { origin, base, along, across, .. } = space.cells[index];
        let offset = [query[0] - origin[0], query[1] - origin[1]];
        let free = dot(offset, along);
        let on = free.clamp(0.0, 1.0);
        let faces = on.eq(free) & dot(offset, across).gt(L::splat(-ROUNDING * space.extent));
        let point = each!(2, |axis| on * base[axis] + (origin[axis] - centre[axis]));
        // The squared distance minus the query's own squared length, which is the same for all
        // edges.
        let rank = point[0] * (point[0] - twice_query[0]) + point[1] * (point[1] - twice_query[1]);
        let rank = L::select(faces, L::splat(f32::NEG_INFINITY), rank);
        let miss = square(minus_scaled(offset, on, base));
        let own = Candidate { cell: L::splat(index as f32), shares: [on, L::zero()], miss };
        best.replace_if(rank.lt(least) | (faces & miss.lt(best.miss)), own);
        least = rank.min(least);
    }
    best
}
