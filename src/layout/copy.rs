//! The copy from `f64` to `f64`, which must not pass through a kernel's `f32`.

use super::{Value, View, ViewMut};
use crate::Result;

pub fn is_exact<T: Value>(out: &ViewMut<'_, T>, input: &View<'_, T>) -> bool {
    out.raw.spacing.double && input.is_double()
}

pub fn exactly<T: Value>(out: ViewMut<'_, T>, input: View<'_, T>) -> Result<()> {
    input.expect_len(out.len())?;
    let shared = input.raw.is_shared().then(|| input.get_f64(0)).flatten();
    for index in 0..out.len() {
        if let Some(value) = shared.or_else(|| input.get_f64(index)) {
            out.set_f64(index, value)?;
        }
    }
    Ok(())
}
