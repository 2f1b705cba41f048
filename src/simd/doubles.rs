//! Moving doubles between lanes and memory.
//!
//! Every back end has four lanes of doubles, so the order of a sum is the same on all of them.

use super::{Lanes, each};

/// The lanes in a value of [`DoubleLanes`].
pub const DOUBLES: usize = 4;

/// What the loops over doubles need of a back end, beyond arithmetic.
pub trait DoubleLanes: Lanes<Scalar = f64> {
    fn from_doubles(lanes: [f64; DOUBLES]) -> Self;
    fn to_doubles(self) -> [f64; DOUBLES];

    #[inline(always)]
    fn from_floats(lanes: [f32; DOUBLES]) -> Self {
        Self::from_doubles(each!(DOUBLES, |i| lanes[i].into()))
    }

    #[inline(always)]
    fn to_floats(self) -> [f32; DOUBLES] {
        each!(DOUBLES, |i| self.to_doubles()[i] as f32)
    }

    #[inline(always)]
    fn transpose(rows: [Self; DOUBLES]) -> [Self; DOUBLES] {
        let rows = each!(DOUBLES, |row| rows[row].to_doubles());
        each!(DOUBLES, |column| Self::from_doubles(each!(DOUBLES, |row| rows[row][column])))
    }
}
