//! A first triangulation of points in a plane, whose triangles may have any shape.
//!
//! The points are taken from left to right. Two chains hold the upper and the lower boundary of those
//! taken so far. Each new point makes a triangle with every edge of a chain that faces it.
//!
//! Triangulation crates abort when memory runs out, and a builder here must return an error.

use super::plane::{Point, signed_area};
use crate::Result;
use crate::types::{sorted_indices, try_extend, try_filled};
use alloc::vec::Vec;
use core::iter::once;

/// Stands for the twin of a side on the boundary.
pub const NO_TWIN: usize = usize::MAX;

/// The side that follows this one in its triangle.
pub fn next_side(side: usize) -> usize {
    side / 3 * 3 + (side + 1) % 3
}

pub fn previous_side(side: usize) -> usize {
    next_side(next_side(side))
}

/// The corners of each triangle, clockwise. The points must be distinct, and sorted by x and then y.
pub fn sweep(points: &[Point]) -> Result<Vec<usize>> {
    let (mut corners, mut upper, mut lower) = (Vec::new(), Vec::new(), Vec::new());
    for new in 0..points.len() {
        for (chain, is_upper) in [(&mut upper, true), (&mut lower, false)] {
            while let [.., before, last] = chain[..] {
                let area = signed_area([points[before], points[last]], points[new]);
                let triangle = match is_upper {
                    true if area > 0.0 => [last, before, new],
                    false if area < 0.0 => [before, last, new],
                    _ => break,
                };
                try_extend(&mut corners, triangle.into_iter())?;
                chain.pop();
            }
            try_extend(chain, once(new))?;
        }
    }
    Ok(corners)
}

/// For each side of the triangles, the same edge as a side of the neighbouring triangle.
pub fn find_twins(corners: &[usize]) -> Result<Vec<usize>> {
    let edge = |side: usize| {
        let (start, end) = (corners[side], corners[next_side(side)]);
        (start.min(end), start.max(end))
    };
    let mut twins = try_filled(NO_TWIN, corners.len())?;
    for pair in sorted_indices(corners.len(), &|a, b| edge(a).cmp(&edge(b)))?.windows(2) {
        if edge(pair[0]) == edge(pair[1]) {
            (twins[pair[0]], twins[pair[1]]) = (pair[1], pair[0]);
        }
    }
    Ok(twins)
}
