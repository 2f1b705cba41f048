//! Allocation that fails with an error, where the standard library would abort.

use super::{ErrorKind, Result};

/// `vec![value; len]`
pub fn try_filled<E: Clone>(value: E, len: usize) -> Result<Vec<E>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| ErrorKind::OutOfMemory)?;
    values.resize(len, value);
    Ok(values)
}

pub fn try_extend<E>(values: &mut Vec<E>, more: impl ExactSizeIterator<Item = E>) -> Result<()> {
    values.try_reserve(more.len()).map_err(|_| ErrorKind::OutOfMemory)?;
    values.extend(more);
    Ok(())
}

/// `items.collect()`
pub fn try_collect<E>(items: impl ExactSizeIterator<Item = E>) -> Result<Vec<E>> {
    let mut values = Vec::new();
    try_extend(&mut values, items).map(|()| values)
}
