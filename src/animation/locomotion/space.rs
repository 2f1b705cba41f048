//! Clips placed on a line or in a plane, and the triangles and edges between them.

use super::plane::{NEGLIGIBLE, Point, dot, left_of, offset_between, side_of, squared_distance};
use super::sweep::{NO_TWIN, next_side, previous_side};
use super::symmetry::symmetric_mesh;
use crate::animation::clip::Indices;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{sort_by, try_collect, try_extend, try_filled};
use crate::{ErrorKind, Grid, Result};
use alloc::vec::Vec;
use core::fmt;

/// A 1D or 2D blend space of clips. Each example clip is placed at its parameter value, such as its
/// speed or its velocity.
#[derive(Clone)]
pub struct ClipSpace {
    dimensions: usize,
    /// A power of two that brings the examples' coordinates near 1. The fields below are in scaled
    /// units.
    pub(super) scale: f32,
    pub(super) centre: [f32; 2],
    pub(super) extent: f32,
    /// The triangles, and then the edges of their boundary.
    pub(super) cells: Vec<Cell>,
    pub(super) triangles: usize,
}

/// A triangle, with its longest side as the base, or a boundary edge, which has only a base.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The clips at the origin, at the end of the base, and at the apex.
    pub clips: [u32; 3],
    pub origin: [f32; 2],
    pub base: [f32; 2],
    pub apex: [f32; 2],
    /// The base divided by its squared length, so that a dot product gives a fraction of the base.
    pub along: [f32; 2],
    /// Perpendicular to the base. For a triangle, its dot product with `apex` is 1. For an edge, it
    /// is the outward unit normal, or 0 if both sides are outside.
    pub across: [f32; 2],
}

#[derive(Clone, Copy)]
struct Example {
    at: Point,
    clip: u32,
}

impl Example {
    fn to(self, other: Self) -> Point {
        offset_between(self.at, other.at)
    }

    fn square_to(self, other: Self) -> f64 {
        squared_distance(self.at, other.at)
    }

    fn is_in_line(self, [a, b]: [Self; 2]) -> bool {
        side_of(self.at, [a.at, b.at]) == 0
    }
}

/// `vector / divisor` as floats, or zero if the divisor is 0.
fn divided(vector: [f64; 2], divisor: f64) -> [f32; 2] {
    vector.map(|c| if divisor == 0.0 { 0.0 } else { (c / divisor) as f32 })
}

impl Cell {
    fn triangle([a, b, c]: [Example; 3]) -> Self {
        let (base, apex) = (a.to(b), a.to(c));
        Self {
            clips: [a.clip, b.clip, c.clip],
            origin: divided(a.at, 1.0),
            base: divided(base, 1.0),
            apex: divided(apex, 1.0),
            along: divided(base, dot(base, base)),
            across: divided(left_of(base), dot(left_of(base), apex)),
        }
    }

    /// An edge between examples on a line, with the outside on both sides.
    fn segment(a: Example, b: Example) -> Self {
        Self::triangle([a, b, a])
    }

    /// A boundary edge, with the outside on its left.
    fn edge(a: Example, b: Example) -> Self {
        Self { across: divided(left_of(a.to(b)), a.square_to(b).sqrt()), ..Self::segment(a, b) }
    }
}

impl ClipSpace {
    /// The most examples in a clip space.
    pub const MAX_EXAMPLES: usize = 1024;

    /// `positions` has a row for each example, of one number or two. `clips` gives the index of
    /// each example's clip, which defaults to its row. Examples in a plane are joined by a Delaunay
    /// triangulation, so give the two numbers comparable units. Examples that mirror each other get
    /// mirrored triangles wherever that is possible, and the order of the examples does not affect
    /// the triangles.
    ///
    /// If several examples are within 1e-5 of the whole extent of each other, only the first is
    /// used. If all are that close to one line, they are joined along it. An error names an example
    /// that is not finite, or whose clip index does not fit 32 bits.
    pub fn new(positions: Grid<'_, f32>, clips: Option<Indices<'_>>) -> Result<Self> {
        let (count, dimensions) = (positions.rows().unwrap_or(1), positions.columns().unwrap_or(1));
        ErrorKind::Empty.unless(count > 0 && dimensions > 0)?;
        ErrorKind::TooLarge.unless(count <= Self::MAX_EXAMPLES && dimensions <= 2)?;
        clips.map_or(Ok(()), |clips| clips.expect_len(count))?;
        let mut given = try_filled(Example { at: [0.0; 2], clip: 0 }, count)?;
        for (index, example) in given.iter_mut().enumerate() {
            let row = positions.row(index)?;
            for (axis, coordinate) in example.at[..dimensions].iter_mut().enumerate() {
                let finite = row.get(axis).filter(|number| number.is_finite());
                *coordinate = finite.ok_or(ErrorKind::NonFinite.at(index))?.into();
            }
            let clip = u32::try_from(clips.map_or(index, |clips| clips.get(index)));
            example.clip = clip
                .ok()
                .filter(|&clip| clip < u32::MAX)
                .ok_or(ErrorKind::ClipOutOfRange.at(index))?;
        }

        let largest = given.iter().flat_map(|own| own.at).fold(0.0, |most, c| c.abs().max(most));
        let power = f64::from_bits(largest.to_bits() >> 52 << 52);
        let scale =
            (1.0 / power).clamp(f32::MIN_POSITIVE.into(), 1.0 / f64::from(f32::MIN_POSITIVE));
        given.iter_mut().for_each(|example| example.at = example.at.map(|c| c * scale));

        let furthest = |from: Example| {
            let further = |a: Example, b: &Example| {
                if from.square_to(*b) > from.square_to(a) { *b } else { a }
            };
            given.iter().fold(from, further)
        };
        let end = furthest(given[0]);
        let ends = [end, furthest(end)];
        let extent = ends[0].square_to(ends[1]).sqrt();
        let mut examples: Vec<Example> = Vec::new();
        for &example in &given {
            if examples.iter().all(|kept| kept.square_to(example).sqrt() > NEGLIGIBLE * extent) {
                try_extend(&mut examples, [example].into_iter())?;
            }
        }

        let (cells, triangles) = if examples.iter().all(|example| example.is_in_line(ends)) {
            (join_along(&mut examples, ends[0].to(ends[1]))?, 0)
        } else {
            triangulate(&mut examples, extent)?
        };
        let centre = divided([0, 1].map(|axis| ends[0].at[axis] + ends[1].at[axis]), 2.0);
        Ok(Self {
            dimensions,
            scale: scale as f32,
            centre,
            extent: extent as f32,
            cells,
            triangles,
        })
    }

    /// The number of values in a query: 1 or 2.
    pub fn dimension_count(&self) -> usize {
        self.dimensions
    }

    /// The number of slots that each mix needs: 3 if there are triangles, and otherwise 2.
    pub fn slot_count(&self) -> usize {
        if self.triangles > 0 { 3 } else { 2 }
    }
}

fn join_along(examples: &mut [Example], line: [f64; 2]) -> Result<Vec<Cell>> {
    sort_by(examples, |a, b| dot(a.at, line).total_cmp(&dot(b.at, line)))?;
    let last = examples.len() - 1;
    try_collect((0..last.max(1)).map(|i| Cell::segment(examples[i], examples[last.min(i + 1)])))
}

/// The cells, and how many of them are triangles.
fn triangulate(examples: &mut [Example], extent: f64) -> Result<(Vec<Cell>, usize)> {
    // The sweep needs sorted points. Ties that symmetry does not settle go by their order too, so the
    // caller's order does not matter.
    sort_by(examples, |a, b| a.at.partial_cmp(&b.at).unwrap_or(core::cmp::Ordering::Equal))?;
    let points = try_collect(examples.iter().map(|example| example.at))?;
    let mesh = symmetric_mesh(&points, extent)?;
    let corners = |side: usize| mesh.corners(side).map(|point| examples[point]);
    let longest_side = |triangle: usize| {
        let square = |side: usize| corners(side)[0].square_to(corners(side)[1]);
        let longer = |a, b| if square(b) > square(a) { b } else { a };
        longer(longer(3 * triangle, 3 * triangle + 1), 3 * triangle + 2)
    };

    // Rounding leaves sliver triangles where examples lie along the boundary. A sliver would blend
    // its two ends and skip the example between them, so peel it off and make its other two sides
    // the boundary.
    let (mut peeled, mut exposed) = (try_filled(false, mesh.twins.len() / 3)?, Vec::new());
    for side in (0..mesh.twins.len()).filter(|&side| mesh.twins[side] == NO_TWIN) {
        try_extend(&mut exposed, [(side, corners(side))].into_iter())?;
    }
    let mut edges = Vec::new();
    while let Some((side, [a, b, apex])) = exposed.pop() {
        if side != NO_TWIN && side == longest_side(side / 3) && apex.is_in_line([a, b]) {
            peeled[side / 3] = true;
            let inner = [(previous_side(side), a, apex), (next_side(side), apex, b)];
            let behind = inner.map(|(own, from, to)| match mesh.twins[own] {
                twin if twin == NO_TWIN || peeled[twin / 3] => (NO_TWIN, [from, to, from]),
                twin => (twin, corners(twin)),
            });
            try_extend(&mut exposed, behind.into_iter())?;
        } else {
            try_extend(&mut edges, [Cell::edge(a, b)].into_iter())?;
        }
    }

    let mut cells = Vec::new();
    for triangle in (0..mesh.twins.len() / 3).filter(|&triangle| !peeled[triangle]) {
        try_extend(&mut cells, [Cell::triangle(corners(longest_side(triangle)))].into_iter())?;
    }
    let triangles = cells.len();
    try_extend(&mut cells, edges.into_iter()).map(|()| (cells, triangles))
}

impl fmt::Debug for ClipSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = f.debug_struct("ClipSpace");
        text.field("dimensions", &self.dimensions).field("triangles", &self.triangles);
        text.finish_non_exhaustive()
    }
}
