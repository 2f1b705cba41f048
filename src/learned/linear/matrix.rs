//! A matrix of any size, with its product and its inverse.

use crate::types::try_filled;
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use core::slice::{ChunksExact, ChunksExactMut};

/// `to += factor·from`
pub fn add_scaled(to: &mut [f64], factor: f64, from: &[f64]) {
    let len = to.len().min(from.len());
    for i in 0..len {
        to[i] += factor * from[i];
    }
}

/// A matrix with at least one row.
pub struct Matrix {
    /// Column after column.
    pub entries: Vec<f64>,
    rows: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Result<Self> {
        Ok(Self { entries: try_filled(0.0, rows * columns)?, rows })
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.entries[column * self.rows + row]
    }

    pub fn column(&self, column: usize) -> &[f64] {
        &self.entries[column * self.rows..][..self.rows]
    }

    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.entries[column * self.rows..][..self.rows]
    }

    pub fn columns(&self) -> ChunksExact<'_, f64> {
        self.entries.chunks_exact(self.rows)
    }

    pub fn columns_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.entries.chunks_exact_mut(self.rows)
    }

    /// `self += a·b`. `a` is stored by columns, and `b(row, column)` gives an entry of b.
    pub fn add_product(&mut self, a: &[f64], b: impl Fn(usize, usize) -> f64) {
        let rows = self.rows;
        for (column, sum) in self.columns_mut().enumerate() {
            for (row, term) in a.chunks_exact(rows).enumerate() {
                add_scaled(sum, b(row, column), term);
            }
        }
    }

    /// The inverse of a square matrix. A singular one gives the error `Internal`.
    ///
    /// This is Gauss-Jordan elimination with partial pivoting. It works on whole columns, which are
    /// contiguous. Step k turns row k into a row of the identity, so that row is free to hold the
    /// inverse as it is built. Swapping two columns swaps the same two rows of the inverse, which
    /// is undone at the end.
    pub fn inverse(mut self) -> Result<Self> {
        let size = self.rows;
        let (mut swapped_with, mut pivot_column) = (try_filled(0, size)?, try_filled(0.0, size)?);
        for k in 0..size {
            let magnitude = |column: usize| self.at(k, column).abs();
            let best =
                (k..size).fold(k, |best, c| if magnitude(c) > magnitude(best) { c } else { best });
            swapped_with[k] = best;
            (0..size).for_each(|row| self.entries.swap(k * size + row, best * size + row));

            let pivot = self.at(k, k);
            ErrorKind::Internal.unless(pivot.is_normal())?;
            pivot_column.copy_from_slice(self.column(k));
            pivot_column[k] = 1.0;
            pivot_column.iter_mut().for_each(|entry| *entry /= pivot);
            for column in self.columns_mut() {
                let factor = core::mem::take(&mut column[k]);
                if factor != 0.0 {
                    add_scaled(column, -factor, &pivot_column);
                }
            }
            self.column_mut(k).copy_from_slice(&pivot_column);
        }
        for column in self.columns_mut() {
            (0..size).rev().for_each(|k| column.swap(k, swapped_with[k]));
        }
        Ok(self)
    }
}
