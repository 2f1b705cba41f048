//! Triangles between points in a plane, and changing them by flipping edges.

use super::plane::{Point, cross, dot, left_of, offset_between};
use super::sweep::{NO_TWIN, find_twins, next_side, previous_side, sweep};
use crate::Result;
use crate::types::try_extend;
use alloc::vec::Vec;
use core::iter::once;

/// Four points are on one circle if two opposite angles sum to within this many radians of π.
const ON_CIRCLE: f64 = 1e-4;
/// The same margin for the first flips. It allows only for rounding, so that no sliver is left inside.
const ON_CIRCLE_BY_ROUNDING: f64 = 1e-12;

/// The points at the two ends.
type Edge = [usize; 2];

/// A triangulation. Triangle `t` has the sides `3t`, `3t + 1` and `3t + 2`, which run clockwise.
pub struct Mesh<'a> {
    points: &'a [Point],
    /// The point at which each side starts.
    starts: Vec<usize>,
    /// The same edge as a side of the neighbouring triangle, or `NO_TWIN` on the boundary.
    pub twins: Vec<usize>,
    /// Edges that are never flipped.
    fixed: Vec<Edge>,
}

impl<'a> Mesh<'a> {
    /// The Delaunay triangulation of distinct points that are sorted by x and then y.
    pub fn delaunay(points: &'a [Point]) -> Result<Self> {
        let starts = sweep(points)?;
        let mut mesh = Self { points, twins: find_twins(&starts)?, starts, fixed: Vec::new() };
        // The two triangles beside an edge that is not Delaunay always form a convex cell.
        mesh.flip_while(&|mesh, own, other| {
            mesh.is_delaunay(own, other, ON_CIRCLE_BY_ROUNDING) == Some(false)
        });
        Ok(mesh)
    }

    /// The start and the end of a side, and the third corner of its triangle.
    pub fn corners(&self, side: usize) -> [usize; 3] {
        [side, next_side(side), previous_side(side)].map(|own| self.starts[own])
    }

    /// The ends of each side. An inner edge comes twice.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        (0..self.starts.len()).map(|side| [side, next_side(side)].map(|own| self.starts[own]))
    }

    fn places(&self, edge: Edge) -> [Point; 2] {
        edge.map(|point| self.points[point])
    }

    /// The ends of an inner side, and of the other diagonal of the two triangles beside it.
    fn diagonals(&self, side: usize) -> Option<[Edge; 2]> {
        let twin = Some(self.twins[side]).filter(|&twin| twin != NO_TWIN)?;
        let ([a, b, c], [.., d]) = (self.corners(side), self.corners(twin));
        Some([[a, b], [c, d]])
    }

    /// Whether a flip from one diagonal to the other leaves two triangles that are not slivers.
    fn can_flip(&self, own: Edge, other: Edge) -> bool {
        cross(self.places(own), self.places(other))
    }

    /// Replaces an inner side by the other diagonal.
    fn flip(&mut self, side: usize) {
        let twin = self.twins[side];
        let (before, before_twin) = (previous_side(side), previous_side(twin));
        (self.starts[side], self.starts[twin]) = (self.starts[before_twin], self.starts[before]);
        let pairs = [(side, self.twins[before_twin]), (twin, self.twins[before])];
        for (own, other) in pairs.into_iter().chain(once((before, before_twin))) {
            self.twins[own] = other;
            if other != NO_TWIN {
                self.twins[other] = own;
            }
        }
    }

    /// Flips each edge for which `is_wrong` holds, in passes, until none is left. `is_wrong` gets the
    /// edge and the other diagonal. The passes are limited, since nearly equal choices could go round.
    fn flip_while(&mut self, is_wrong: &dyn Fn(&Self, Edge, Edge) -> bool) {
        for _ in 0..2 * self.points.len() {
            let mut is_settled = true;
            for side in 0..self.starts.len() {
                if self.diagonals(side).is_some_and(|[own, other]| is_wrong(self, own, other)) {
                    self.flip(side);
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
    }

    /// Flips edges until the triangulation is Delaunay, apart from the fixed edges. Where four
    /// points are on a circle either diagonal would do, and it takes the one that avoids the last
    /// of the four in the order of `is_later`.
    pub fn settle(&mut self, is_later: &dyn Fn(usize, usize) -> bool) {
        let last = |[a, b]: Edge| if is_later(a, b) { a } else { b };
        self.flip_while(&|mesh, own @ [a, b], other| {
            let is_worse = match mesh.is_delaunay(own, other, ON_CIRCLE) {
                Some(is_delaunay) => !is_delaunay,
                None => is_later(last(own), last(other)),
            };
            let is_fixed = || mesh.fixed.contains(&[a, b]) || mesh.fixed.contains(&[b, a]);
            is_worse && mesh.can_flip(own, other) && !is_fixed()
        });
    }

    /// Whether the two angles opposite an edge sum to less than π, or `None` if they sum to within
    /// `margin` radians of π.
    fn is_delaunay(&self, edge: Edge, facing: Edge, margin: f64) -> Option<bool> {
        let [[cos_c, sin_c], [cos_d, sin_d]] = self.places(facing).map(|corner| {
            let [a, b] = self.places(edge).map(|end| offset_between(corner, end));
            [dot(a, b), dot(left_of(a), b).abs()]
        });
        let (cos, sin) = (cos_c * cos_d - sin_c * sin_d, sin_c * cos_d + cos_c * sin_d);
        // Between slivers the sine may round to 0, so two acute angles are recognised by themselves.
        (sin.abs() > -margin * cos).then_some(sin > 0.0 || cos_c.min(cos_d) > 0.0)
    }

    /// Joins two points by a fixed edge, unless another fixed edge is in the way. No point may lie
    /// between them. Each edge that crosses the new one is flipped, in as many passes as that
    /// takes.
    pub fn fix_edge(&mut self, edge: Edge) -> Result<()> {
        let line = self.places(edge);
        if self.fixed.iter().any(|&other| cross(line, self.places(other))) {
            return Ok(());
        }
        let mut crossing = Vec::new();
        for other in self.edges().filter(|&[a, b]| a < b && cross(line, self.places([a, b]))) {
            try_extend(&mut crossing, once(other))?;
        }
        for _ in 0..self.points.len() {
            crossing.retain_mut(|waiting| {
                let side = self.edges().position(|other| other == *waiting);
                if let Some(side) = side
                    && let Some([own, other]) = self.diagonals(side)
                    && self.can_flip(own, other)
                {
                    self.flip(side);
                    *waiting = other;
                }
                cross(line, self.places(*waiting))
            });
        }
        try_extend(&mut self.fixed, once(edge))
    }
}
