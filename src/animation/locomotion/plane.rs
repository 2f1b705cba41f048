//! Points and lines in a plane.

pub type Point = [f64; 2];

/// Points within this fraction of the examples' extent count as coincident, or as collinear.
pub const NEGLIGIBLE: f64 = 1e-5;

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

/// Twice the area of the triangle of a line and a point. It is positive if the point is on the left.
pub fn signed_area([a, b]: [Point; 2], point: Point) -> f64 {
    dot(left_of(offset_between(a, b)), offset_between(a, point))
}

/// 1 if a point is to the left of the line through two others, −1 if it is to the right, and 0 if
/// it is on that line to within [`NEGLIGIBLE`] of their distance.
pub fn side_of(point: Point, line @ [a, b]: [Point; 2]) -> i8 {
    let (area, least) = (signed_area(line, point), NEGLIGIBLE * squared_distance(a, b));
    i8::from(area > least) - i8::from(area < -least)
}

/// Whether two segments cross: each has the ends of the other on opposite sides of it.
pub fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    let parts = |line, [a, b]: [Point; 2]| side_of(a, line) * side_of(b, line) < 0;
    parts(one, other) && parts(other, one)
}
