//! Triangles between points in a plane, and changing them by flipping edges.

use crate::Result;
use crate::types::{try_collect, try_extend};
use alloc::vec::Vec;
use core::iter::once;
use delaunator::{EMPTY, next_halfedge, prev_halfedge};

pub type Point = [f64; 2];

/// Points within this fraction of the examples' extent count as coincident, or as collinear.
pub const NEGLIGIBLE: f64 = 1e-5;
/// Four points are on one circle if two opposite angles sum to within this many radians of π.
const ON_CIRCLE: f64 = 1e-4;

pub fn offset_between(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn left_of([x, y]: Point) -> Point {
    [-y, x]
}

pub fn squared_distance(a: Point, b: Point) -> f64 {
    dot(offset_between(a, b), offset_between(a, b))
}

/// 1 if a point is to the left of the line through two others, −1 if it is to the right, and 0 if
/// it is on that line to within [`NEGLIGIBLE`] of their distance.
pub fn side_of(point: Point, [a, b]: [Point; 2]) -> i8 {
    let (area, least) = (
        dot(left_of(offset_between(a, b)), offset_between(a, point)),
        NEGLIGIBLE * squared_distance(a, b),
    );
    i8::from(area > least) - i8::from(area < -least)
}

/// Whether two segments cross: each has the ends of the other on opposite sides of it.
fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    let parts = |line, [a, b]: [Point; 2]| side_of(a, line) * side_of(b, line) < 0;
    parts(one, other) && parts(other, one)
}

/// A triangulation. Triangle `t` has the sides `3t`, `3t + 1` and `3t + 2`, which run clockwise.
pub struct Mesh<'a> {
    points: &'a [Point],
    /// The point at which each side starts.
    starts: Vec<usize>,
    /// The same edge as a side of the neighbouring triangle, or `EMPTY` on the boundary.
    pub twins: Vec<usize>,
    /// Edges that are never flipped.
    fixed: Vec<[usize; 2]>,
}

impl<'a> Mesh<'a> {
    pub fn delaunay(points: &'a [Point]) -> Result<Self> {
        let mesh = delaunator::triangulate(&try_collect(points.iter().map(|&at| at.into()))?);
        Ok(Self { points, starts: mesh.triangles, twins: mesh.halfedges, fixed: Vec::new() })
    }

    /// The start and the end of a side, and the third corner of its triangle.
    pub fn corners(&self, side: usize) -> [usize; 3] {
        [side, next_halfedge(side), prev_halfedge(side)].map(|own| self.starts[own])
    }

    /// The ends of each side. An inner edge comes twice.
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.starts.len()).map(|side| [side, next_halfedge(side)].map(|own| self.starts[own]))
    }

    fn places(&self, edge: [usize; 2]) -> [Point; 2] {
        edge.map(|point| self.points[point])
    }

    /// An inner side, and the other diagonal of the two triangles beside it, if it can be flipped.
    fn diagonals(&self, side: usize) -> Option<[[usize; 2]; 2]> {
        let twin = Some(self.twins[side]).filter(|&twin| twin != EMPTY)?;
        let ([a, b, c], [.., d]) = (self.corners(side), self.corners(twin));
        cross(self.places([a, b]), self.places([c, d])).then_some([[a, b], [c, d]])
    }

    /// Replaces an inner side by the other diagonal.
    fn flip(&mut self, side: usize) {
        let twin = self.twins[side];
        let (before, before_twin) = (prev_halfedge(side), prev_halfedge(twin));
        (self.starts[side], self.starts[twin]) = (self.starts[before_twin], self.starts[before]);
        let pairs = [(side, self.twins[before_twin]), (twin, self.twins[before])];
        for (own, other) in pairs.into_iter().chain(once((before, before_twin))) {
            self.twins[own] = other;
            if other != EMPTY {
                self.twins[other] = own;
            }
        }
    }

    /// Flips edges until the triangulation is Delaunay, apart from the fixed edges. Where four
    /// points are on a circle either diagonal would do, and it takes the one that avoids the last
    /// of the four in the order of `is_later`.
    pub fn settle(&mut self, is_later: &dyn Fn(usize, usize) -> bool) {
        let last = |[a, b]: [usize; 2]| if is_later(a, b) { a } else { b };
        for _ in 0..2 * self.points.len() {
            let mut is_settled = true;
            for side in 0..self.starts.len() {
                let Some([own @ [a, b], other]) = self.diagonals(side) else { continue };
                let flips = match self.is_delaunay(own, other) {
                    Some(is_delaunay) => !is_delaunay,
                    None => is_later(last(own), last(other)),
                };
                if flips && !self.fixed.contains(&[a, b]) && !self.fixed.contains(&[b, a]) {
                    self.flip(side);
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
    }

    /// Whether the two angles opposite an edge sum to less than π, or `None` if they sum to π.
    fn is_delaunay(&self, edge: [usize; 2], facing: [usize; 2]) -> Option<bool> {
        let [[cos_c, sin_c], [cos_d, sin_d]] = self.places(facing).map(|corner| {
            let [a, b] = self.places(edge).map(|end| offset_between(corner, end));
            [dot(a, b), dot(left_of(a), b).abs()]
        });
        let (cos, sin) = (cos_c * cos_d - sin_c * sin_d, sin_c * cos_d + cos_c * sin_d);
        (sin.abs() > -ON_CIRCLE * cos).then_some(sin > 0.0)
    }

    /// Joins two points by a fixed edge, unless another fixed edge is in the way. No point may lie
    /// between them. Each edge that crosses the new one is flipped, in as many passes as that
    /// takes.
    pub fn fix_edge(&mut self, edge: [usize; 2]) -> Result<()> {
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
                if let Some((side, [_, other])) = side.and_then(|s| Some((s, self.diagonals(s)?))) {
                    self.flip(side);
                    *waiting = other;
                }
                cross(line, self.places(*waiting))
            });
        }
        try_extend(&mut self.fixed, once(edge))
    }
}
