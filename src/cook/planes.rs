//! Packs rows of integers into as few bits as hold them. It is the inverse of
//! [`unpack`](crate::animation::run::unpack).
//!
//! A *plane* is eight signed bit fields, one for each lane of a row. If a value needs more bits
//! than a field can have, further planes hold its higher bits.

use crate::Result;
use crate::animation::clip::cooked::write::ByteWriter;
use crate::animation::run::unpack::{FULL_WIDTH, MOST_PLANES, Widths};
use crate::simd::BLOCK;
use crate::types::try_extend;
use alloc::vec::Vec;
use wide::i32x8;

/// The planes that the frames of one segment share. Each has its row, its number among that row's
/// planes, and the width of each field.
#[derive(Default)]
pub struct Planes(Vec<(usize, u32, [u8; BLOCK])>);

/// What remains of a value for `plane` and later planes, once the earlier planes have each taken
/// their signed low bits.
fn remainder(value: i32, plane: u32) -> i32 {
    (0..plane).fold(value, |value, _| value.wrapping_add(1 << (FULL_WIDTH - 1)) >> FULL_WIDTH)
}

impl Planes {
    /// Chooses the narrowest planes that hold `keys`, which are frames of `rows` rows each.
    pub fn fit(&mut self, keys: &[i32x8], rows: usize) -> Result<()> {
        self.0.clear();
        for row in 0..rows {
            for plane in 0..MOST_PLANES {
                let mut bits = [0u32; BLOCK];
                for values in keys[row..].iter().step_by(rows) {
                    for (lane, bits) in bits.iter_mut().enumerate() {
                        let value = remainder(values.as_array()[lane], plane);
                        // The highest set bit of this shows how many bits the value needs, its sign
                        // included.
                        *bits |= (value ^ value << 1) as u32;
                    }
                }
                let widths =
                    bits.map(|bits| (u32::BITS - bits.leading_zeros()).min(FULL_WIDTH) as u8);
                try_extend(&mut self.0, [(row, plane, widths)].into_iter())?;
                if !widths.contains(&(FULL_WIDTH as u8)) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The number of bytes that one frame takes.
    pub fn key_len(&self) -> usize {
        self.0
            .iter()
            .flat_map(|(.., widths)| widths)
            .map(|&width| usize::from(width))
            .sum::<usize>()
            .div_ceil(8)
    }

    pub fn put_widths(&self, out: &mut ByteWriter) -> Result<()> {
        self.0.iter().try_for_each(|&(.., widths)| out.put(&Widths::to_bytes(widths)))
    }

    pub fn put_key(&self, out: &mut ByteWriter, key: &[i32x8]) -> Result<()> {
        let (mut waiting, mut count) = (0u128, 0);
        for &(row, plane, widths) in &self.0 {
            for (lane, width) in widths.into_iter().enumerate() {
                let field = remainder(key[row].as_array()[lane], plane) as u32 & ((1 << width) - 1);
                (waiting, count) =
                    (waiting | u128::from(field) << count, count + usize::from(width));
            }
            out.put(&waiting.to_le_bytes()[..count / 8])?;
            (waiting, count) = (waiting >> (count / 8 * 8), count % 8);
        }
        out.put(&[waiting as u8][..count.div_ceil(8)])
    }
}
