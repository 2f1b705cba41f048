//! Filling in the lost readings of a log that is read from start to end.

use crate::{ErrorKind, Result, Value, View};

/// A valid reading and its index.
type Reading<T> = (usize, <T as crate::view::Components>::Array<f64>);

/// Reads a log at rising indices, and interpolates the readings that are not finite.
///
/// It remembers the valid reading on each side of a dropout. So it searches each dropout once, and
/// never looks back at memory that an output may have overwritten.
pub struct DropoutFiller<'a, T: Value> {
    log: View<'a, T>,
    len: usize,
    /// The latest valid reading that was read. Before there is one, it is the log's first.
    before: Reading<T>,
    /// The valid reading that ends the latest dropout.
    after: Reading<T>,
}

impl<'a, T: Value> DropoutFiller<'a, T> {
    /// Fails if none of the `len` readings is finite.
    pub fn new(log: View<'a, T>, len: usize) -> Result<Self> {
        let first = next_valid(&log, 0, len).ok_or(ErrorKind::NonFinite)?;
        Ok(Self { log, len, before: first, after: first })
    }

    /// The reading at `index`, or its interpolated value if it is lost. A caller may skip indices,
    /// but must read the one before each dropout.
    pub fn read(&mut self, index: usize) -> T::Array<f64> {
        if self.log.is_shared() || index < self.before.0 {
            return self.before.1;
        }
        if let Some(valid) = next_valid(&self.log, index, index + 1) {
            self.before = valid;
            return valid.1;
        }
        if self.after.0 <= index {
            // A dropout that runs to the end of the log holds the last valid reading.
            self.after =
                next_valid(&self.log, index, self.len).unwrap_or((self.len, self.before.1));
        }
        let ((from, mut value), (to, end)) = (self.before, self.after);
        let t = (index - from) as f64 / (to - from) as f64;
        for c in 0..T::COUNT {
            value[c] += (end[c] - value[c]) * t;
        }
        value
    }
}

/// The first finite reading in `from..to`.
fn next_valid<T: Value>(log: &View<'_, T>, from: usize, to: usize) -> Option<Reading<T>> {
    (from..to).find_map(|index| {
        let value = log.get_f64(index)?;
        value.as_ref().iter().all(|c| c.is_finite()).then_some((index, value))
    })
}
