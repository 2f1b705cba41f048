//! The eigenvectors and eigenvalues of a symmetric matrix, in memory that the caller owns.
//!
//! Householder reflections make the matrix tridiagonal, and implicit QR steps with Wilkinson's
//! shift then make it diagonal, as in Golub and Van Loan's *Matrix Computations*.

use super::matrix::add_scaled;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::{ErrorKind, Result};

/// The iteration takes two or three steps per eigenvalue.
const STEPS_PER_EIGENVALUE: usize = 100;

/// Replaces a positive semidefinite `matrix`, stored by columns, with its eigenvectors, and fills
/// `values` with its eigenvalues from largest to smallest. The largest entry of each eigenvector is
/// made positive, so that its sign does not depend on rounding. `work` must be as long as `values`.
pub fn principal_axes(matrix: &mut [f64], values: &mut [f64], work: &mut [f64]) -> Result<()> {
    let (size, largest) = (values.len(), matrix.iter().fold(0.0, |most, x| x.abs().max(most)));
    let scale = if largest >= f64::MIN_POSITIVE { largest } else { 1.0 };
    matrix.iter_mut().for_each(|entry| *entry /= scale);
    tridiagonalize(matrix, values, work);
    multiply_reflections(matrix, size);
    diagonalize(matrix, values, work)?;
    for place in 0..size {
        let top = (place..size).fold(place, |top, i| if values[i] > values[top] { i } else { top });
        values.swap(place, top);
        (0..size).for_each(|row| matrix.swap(place * size + row, top * size + row));
        values[place] = if values[place] > 0.0 { values[place] * scale } else { 0.0 };
        let axis = &mut matrix[place * size..][..size];
        if axis.iter().fold(0.0, |top: f64, &x| if x.abs() > top.abs() { x } else { top }) < 0.0 {
            axis.iter_mut().for_each(|entry| *entry = -*entry);
        }
    }
    Ok(())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    (0..a.len()).map(|i| a[i] * b[i]).sum()
}

/// Reduces the matrix to tridiagonal form. `diagonal` receives the diagonal, and `off_diagonal[k]` the
/// entry between rows k and k + 1. Below the diagonal, each column of `matrix` receives the vector
/// v of its reflection I − vvᵀ, which may be 0.
fn tridiagonalize(matrix: &mut [f64], diagonal: &mut [f64], off_diagonal: &mut [f64]) {
    let size = diagonal.len();
    for k in 0..size {
        let (done, rest) = matrix.split_at_mut((k + 1) * size);
        diagonal[k] = done[k * size + k];
        let v = &mut done[k * size + k + 1..];
        let length = dot(v, v).sqrt();
        if v.len() < 2 || length < 1e-100 {
            off_diagonal[k] = v.first().copied().unwrap_or(0.0);
            v.fill(0.0);
            continue;
        }
        off_diagonal[k] = -length.copysign(v[0]);
        v[0] -= off_diagonal[k];
        let shrink = (length * v[0].abs()).sqrt().recip();
        v.iter_mut().for_each(|entry| *entry *= shrink);

        // Applying the reflection to both sides of the remaining submatrix A subtracts vwᵀ + wvᵀ,
        // where w = Av − (vᵀAv/2)·v.
        let w = &mut off_diagonal[k + 1..];
        w.fill(0.0);
        for (column, &share) in rest.chunks_exact(size).zip(&*v) {
            add_scaled(w, share, &column[k + 1..]);
        }
        let half = 0.5 * dot(v, w);
        add_scaled(w, -half, v);
        for (i, column) in rest.chunks_exact_mut(size).enumerate() {
            add_scaled(&mut column[k + 1..], -w[i], v);
            add_scaled(&mut column[k + 1..], -v[i], w);
        }
    }
}

/// Replaces the reflections with their product, from the last to the first.
fn multiply_reflections(matrix: &mut [f64], size: usize) {
    for k in (0..size).rev() {
        let (done, rest) = matrix.split_at_mut((k + 1) * size);
        let own = &mut done[k * size..];
        for column in rest.chunks_exact_mut(size) {
            let along = dot(&own[k + 1..], &column[k + 1..]);
            add_scaled(&mut column[k + 1..], -along, &own[k + 1..]);
        }
        own.fill(0.0);
        own[k] = 1.0;
    }
}

/// Makes the tridiagonal matrix diagonal by QR steps, and applies the same Givens rotations to the
/// columns of `axes`. The matrix must have been scaled so that its largest entry is about 1.
fn diagonalize(axes: &mut [f64], diagonal: &mut [f64], off_diagonal: &mut [f64]) -> Result<()> {
    let size = diagonal.len();
    for _ in 0..STEPS_PER_EIGENVALUE * size {
        let coupled = |k: usize| {
            let neighbours = diagonal[k].abs() + diagonal[k + 1].abs();
            off_diagonal[k].abs() > f64::EPSILON * neighbours.max(f64::EPSILON)
        };
        let Some(last) = (1..size).rfind(|&k| coupled(k - 1)) else { return Ok(()) };
        let first = (1..last).rfind(|&k| !coupled(k - 1)).unwrap_or(0);
        // Set the negligible entries to 0, so that they stay negligible as their neighbours change.
        off_diagonal[last] = 0.0;
        if first > 0 {
            off_diagonal[first - 1] = 0.0;
        }
        let (gap, link) = (0.5 * (diagonal[last - 1] - diagonal[last]), off_diagonal[last - 1]);
        let shift = diagonal[last] - link * link / (gap + gap.hypot(link).copysign(gap));
        let (mut kept, mut bulge) = (diagonal[first] - shift, off_diagonal[first]);
        for k in first..last {
            let length = kept.hypot(bulge);
            let (cos, sin) =
                if length > 0.0 { (kept / length, bulge / length) } else { (1.0, 0.0) };
            if k > first {
                off_diagonal[k - 1] = length;
            }
            let (a, b, link) = (diagonal[k], diagonal[k + 1], off_diagonal[k]);
            let moved = sin * (sin * (b - a) + 2.0 * cos * link);
            (diagonal[k], diagonal[k + 1]) = (a + moved, b - moved);
            off_diagonal[k] = cos * sin * (b - a) + (cos * cos - sin * sin) * link;
            (kept, bulge) = (off_diagonal[k], sin * off_diagonal[k + 1]);
            off_diagonal[k + 1] *= cos;
            let (left, right) = axes[k * size..][..2 * size].split_at_mut(size);
            for i in 0..size {
                (left[i], right[i]) =
                    (cos * left[i] + sin * right[i], cos * right[i] - sin * left[i]);
            }
        }
    }
    Err(ErrorKind::Internal.into())
}
