//! Allocation that fails with an error, where the standard library would abort.

use super::{ErrorKind, Result};
use alloc::vec::Vec;
use core::cmp::Ordering;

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

/// A stable sort. It sorts indices, so that all callers share one copy of the standard library's
/// sort, which takes kilobytes of code for each type and comparison.
pub fn sort_by<E: Copy>(items: &mut [E], compare: impl Fn(&E, &E) -> Ordering) -> Result<()> {
    let order = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]))?;
    items.copy_from_slice(&try_collect(order.iter().map(|&index| items[index]))?);
    Ok(())
}

#[inline(never)]
pub fn sorted_indices(
    len: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> Result<Vec<usize>> {
    let mut order = try_collect(0..len)?;
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    Ok(order)
}
