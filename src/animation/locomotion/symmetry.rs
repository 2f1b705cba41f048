//! Triangulating points so that the triangles share the points' mirror symmetry.
//!
//! Delaunay's triangles are symmetric wherever they are unique. But the corners of a grid's cell are
//! on one circle, and so are those of a cell between two rings, so either diagonal would do.
//!
//! 1. Look for a line about which the points are symmetric.
//! 2. Break each tie by an order of the points that mirroring does not change: their distance from
//!    the middle, and then from that line and from the one perpendicular to it.
//! 3. A cell that straddles the line can still be asymmetric, since each of its diagonals is the
//!    mirror image of the other. Force an edge along the line, between the points on the line
//!    before and after the cell. Beyond the last such point, use one triangle from that point to
//!    the boundary.
//!
//! If step 3 has no such points, or the triangle would hold other points, there are no symmetric
//! triangles at all.

use super::mesh::Mesh;
use super::plane::{NEGLIGIBLE, Point, dot, left_of, offset_between, side_of, squared_distance};
use crate::Result;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{sort_by, try_collect, try_extend};
use alloc::vec::Vec;
use core::iter::once;

/// Triangulates `points`, which are sorted by x and then y, and are not all on one line. `extent` is
/// the distance across them.
pub fn symmetric_mesh(points: &[Point], extent: f64) -> Result<Mesh<'_>> {
    let middle = [0, 1].map(|c| points.iter().map(|at| at[c]).sum::<f64>() / points.len() as f64);
    let upright = Axis { points, middle, along: [0.0, 1.0], slack: NEGLIGIBLE * extent };
    let mirror = upright.find_mirror();
    let axis = mirror.unwrap_or(upright);
    let is_later = |a, b| axis.is_later(a, b);

    let mut mesh = Mesh::delaunay(points)?;
    mesh.settle(&is_later);
    let second = mirror.map(Axis::perpendicular).filter(Axis::is_mirror);
    for mirror in mirror.into_iter().chain(second) {
        mirror.mend_crossings(&mut mesh)?;
        mesh.settle(&is_later);
    }
    Ok(mesh)
}

/// A line through the mean of some points.
#[derive(Clone, Copy)]
struct Axis<'a> {
    points: &'a [Point],
    middle: Point,
    /// The line's unit direction.
    along: Point,
    /// Distances that differ by less than this count as equal.
    slack: f64,
}

impl Axis<'_> {
    /// How far a point is from the line, with a sign, and how far along it.
    fn place(&self, point: usize) -> Point {
        let offset = offset_between(self.middle, self.points[point]);
        [dot(offset, left_of(self.along)), dot(offset, self.along)]
    }

    fn radius(&self, point: usize) -> f64 {
        squared_distance(self.middle, self.points[point]).sqrt()
    }

    fn perpendicular(self) -> Self {
        Self { along: left_of(self.along), ..self }
    }

    fn holds(&self, point: usize) -> bool {
        self.place(point)[0].abs() <= self.slack
    }

    fn are_images(&self, a: usize, b: usize) -> bool {
        let [aside, along] = self.place(a);
        squared_distance([-aside, along], self.place(b)) <= self.slack * self.slack
    }

    fn image_of(&self, point: usize) -> Option<usize> {
        (0..self.points.len()).find(|&other| self.are_images(point, other))
    }

    /// Whether the points are symmetric about this line, and at least one lies on it. Without such
    /// a point there are no symmetric triangles.
    fn is_mirror(&self) -> bool {
        let all = || 0..self.points.len();
        all().any(|point| self.holds(point)) && all().all(|point| self.image_of(point).is_some())
    }

    /// Finds a line of symmetry. The coordinate axes are tried first, starting with the one nearer
    /// to the origin, which most likely separates left from right. Any other line must mirror the
    /// outermost point onto one that is equally far out, which gives the remaining candidates.
    fn find_mirror(self) -> Option<Self> {
        let is_nearer = self.middle[0].abs() <= self.middle[1].abs() + self.slack;
        let first = if is_nearer { self } else { self.perpendicular() };
        let all = 0..self.points.len();
        let outermost = all.clone().max_by(|&a, &b| self.radius(a).total_cmp(&self.radius(b)))?;
        let as_far = all.filter(|&point| self.radius(outermost) - self.radius(point) <= self.slack);
        let slanted = as_far.map(|point| {
            let [a, b] =
                [outermost, point].map(|own| offset_between(self.middle, self.points[own]));
            let (sum, square) = ([a[0] + b[0], a[1] + b[1]], left_of(offset_between(a, b)));
            let along = if dot(sum, sum) > dot(square, square) { sum } else { square };
            Self { along: along.map(|c| c / dot(along, along).sqrt()), ..self }
        });
        [first, first.perpendicular()].into_iter().chain(slanted).find(Self::is_mirror)
    }

    /// Orders the points so that each ranks the same as its mirror images in this line and in the
    /// perpendicular one. The first two keys are also unchanged by mirroring in the diagonals.
    fn is_later(&self, a: usize, b: usize) -> bool {
        let keys = |point| {
            let [aside, along] = self.place(point).map(f64::abs);
            [self.radius(point), aside.min(along), aside]
        };
        let mut pairs = keys(a).into_iter().zip(keys(b));
        pairs.find(|(a, b)| (a - b).abs() > self.slack).map_or(a > b, |(a, b)| a > b)
    }

    /// Whether an edge that is not its own image crosses the line between two distances along it.
    fn is_lopsided(&self, mesh: &Mesh<'_>, [from, to]: [f64; 2]) -> bool {
        mesh.edges().any(|[a, b]| {
            let ([left, start], [right, end]) = (self.place(a), self.place(b));
            let crossing = start + (end - start) * left / (left - right);
            left.min(right) < -self.slack
                && left.max(right) > self.slack
                && !self.are_images(a, b)
                && (from + self.slack..to - self.slack).contains(&crossing)
        })
    }

    fn mend_crossings(self, mesh: &mut Mesh<'_>) -> Result<()> {
        let mut on_line = Vec::new();
        for point in (0..self.points.len()).filter(|&point| self.holds(point)) {
            try_extend(&mut on_line, once(point))?;
        }
        sort_by(&mut on_line, |&a, &b| self.place(a)[1].total_cmp(&self.place(b)[1]))?;
        for pair in on_line.windows(2).map(|pair| [pair[0], pair[1]]) {
            if self.is_lopsided(mesh, pair.map(|point| self.place(point)[1])) {
                mesh.fix_edge(pair)?;
            }
        }
        let (Some(&first), Some(&last)) = (on_line.first(), on_line.last()) else { return Ok(()) };
        self.mend_end(mesh, last)?;
        self.perpendicular().perpendicular().mend_end(mesh, first)
    }

    /// Covers the line beyond `apex`, which is the last point on it, by one triangle.
    fn mend_end(&self, mesh: &mut Mesh<'_>, apex: usize) -> Result<()> {
        let places = try_collect((0..self.points.len()).map(|point| self.place(point)))?;
        let end = places.iter().map(|place| place[1]).fold(f64::MIN, f64::max);
        if !self.is_lopsided(mesh, [places[apex][1], end]) {
            return Ok(());
        }
        let at_end = (0..places.len()).filter(|&point| end - places[point][1] <= self.slack);
        let corner = at_end.min_by(|&a, &b| places[a][0].abs().total_cmp(&places[b][0].abs()));
        let Some((corner, image)) = corner.and_then(|own| Some((own, self.image_of(own)?))) else {
            return Ok(());
        };
        let sides = [[apex, corner], [image, apex]].map(|side| side.map(|point| places[point]));
        let inward = side_of(places[image], sides[0]);
        let is_within = |point: usize| {
            ![apex, corner, image].contains(&point)
                && sides.iter().all(|&side| side_of(places[point], side) != -inward)
        };
        if (0..places.len()).any(is_within) {
            return Ok(());
        }
        mesh.fix_edge([apex, corner]).and_then(|()| mesh.fix_edge([apex, image]))
    }
}
