//! Packs rows of integers into as few bits as hold them: the inverse of `simd::unpack`.

use super::write::ByteWriter;
use crate::Result;
use crate::animation::run::unpack::{FULL_WIDTH, MOST_PLANES, Widths};
use crate::simd::BLOCK;
use crate::types::try_extend;
use wide::i32x8;

/// The planes that some keys share: the row of each, which of its planes it is, and its widths.
#[derive(Default)]
pub struct Planes(Vec<(usize, u32, [u8; BLOCK])>);

/// What is left of a value for a plane and those after it, when the planes before have taken
/// their signed share.
fn remainder(value: i32, plane: u32) -> i32 {
    (0..plane).fold(value, |value, _| value.wrapping_add(1 << (FULL_WIDTH - 1)) >> FULL_WIDTH)
}

impl Planes {
    /// The narrowest that hold some keys of `rows` rows each.
    pub fn fit(&mut self, keys: &[i32x8], rows: usize) -> Result<()> {
        self.0.clear();
        for row in 0..rows {
            for plane in 0..MOST_PLANES {
                let mut bits = [0u32; BLOCK];
                for values in keys[row..].iter().step_by(rows) {
                    for (lane, bits) in bits.iter_mut().enumerate() {
                        let value = remainder(values.as_array()[lane], plane);
                        // Its highest bit is as high as the value needs, with its sign.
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
