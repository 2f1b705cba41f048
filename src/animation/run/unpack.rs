//! Unpacks the bit fields of cooked clips: rows of eight signed integers, each with its own width,
//! from two keys at once.
//!
//! A *plane* is eight fields back to back, lowest bit first. Its widths, from 0 to 15, are stored
//! in four bytes: those of lanes 0 to 3 in the low nibbles, and those of lanes 4 to 7 in the high
//! ones. A row is usually one plane. If any width is 15, another plane follows with the next 15
//! bits of each integer, up to three planes in all.

use crate::simd::{BLOCK, Integers, WINDOW, WithIntegers, cold_path};

/// A field of this width continues in the next plane.
pub const FULL_WIDTH: u32 = 15;
/// Three planes are enough for 32 bits.
pub const MOST_PLANES: u32 = 3;
/// How many readable bytes must follow the end of a key, because fields are loaded in wide windows.
pub const OVERRUN: usize = 64;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// The widths of a plane.
#[derive(Clone, Copy)]
pub struct Widths(u32);

impl Widths {
    #[inline(always)]
    pub fn from_bytes(bytes: [u8; 4]) -> Self {
        Self(u32::from_le_bytes(bytes))
    }

    pub fn to_bytes(widths: [u8; BLOCK]) -> [u8; 4] {
        core::array::from_fn(|lane| widths[lane] | widths[lane + 4] << 4)
    }

    /// The widths with one byte for each lane.
    #[inline(always)]
    fn spread(self) -> u64 {
        let nibbles = u64::from(self.0);
        (nibbles | nibbles << 28) & (0x0f * EACH_BYTE)
    }

    /// Whether any width is the [`FULL_WIDTH`], so that another plane follows.
    #[inline(always)]
    pub fn carry_on(self) -> bool {
        any_full(self.0.into())
    }

    /// The number of bits in the plane.
    pub fn total(self) -> usize {
        (self.spread().wrapping_mul(EACH_BYTE) >> 56) as usize
    }
}

/// Whether any nibble is 15.
#[inline(always)]
fn any_full(nibbles: u64) -> bool {
    let pairs = nibbles & nibbles >> 2;
    pairs & pairs >> 1 & (0x11 * EACH_BYTE) != 0
}

/// Reads the rows of two keys that have the same widths.
#[derive(Clone, Copy)]
pub struct KeyRows<'a> {
    widths: &'a [[u8; 4]],
    keys: [&'a [u8]; 2],
    /// A read may start at any bit below this, since both keys then have [`OVERRUN`] bytes left.
    starts: usize,
    /// The position of the next plane in both keys.
    bit: usize,
}

impl<'a> KeyRows<'a> {
    /// `widths` may be longer than needed. Each of `keys` must be followed, within its slice, by
    /// [`OVERRUN`] more bytes.
    #[inline(always)]
    pub fn new(widths: &'a [u8], keys: [&'a [u8]; 2]) -> Self {
        let bytes = keys[0].len().min(keys[1].len()).saturating_sub(OVERRUN - 1);
        Self { widths: widths.as_chunks().0, keys, starts: bytes.min(usize::MAX / 16) * 8, bit: 0 }
    }

    /// The next row of each key, or `None` if the bytes run out.
    #[inline(always)]
    pub fn next<I: Integers>(&mut self) -> Option<[I; 2]> {
        let (mut row, mut shift) = ([I::splat(0); 2], 0);
        loop {
            let widths = Widths::from_bytes(*self.widths.split_off_first()?);
            (self.bit < self.starts).then_some(())?;
            // SAFETY: `bit` was just checked to be below `starts`.
            let plane = unsafe { self.plane::<I>(widths) };
            row = [row[0].add(plane[0].shift_left(shift)), row[1].add(plane[1].shift_left(shift))];
            shift += FULL_WIDTH;
            if !widths.carry_on() || shift == MOST_PLANES * FULL_WIDTH {
                return Some(row);
            }
            cold_path();
        }
    }

    /// The next three rows, which is quicker than one at a time.
    #[inline(always)]
    pub fn next_three<L: WithIntegers>(&mut self) -> Option<[[L::Integers; 2]; 3]> {
        let ([x, y, z], rest) = self.widths.split_first_chunk()?;
        let [x, y, z] = [Widths::from_bytes(*x), Widths::from_bytes(*y), Widths::from_bytes(*z)];
        if any_full(u64::from(x.0) | u64::from(y.0) << 32)
            | z.carry_on()
            | (self.bit >= self.starts)
        {
            cold_path();
            let mut rows = [[Integers::splat(0); 2]; 3];
            for row in &mut rows {
                *row = self.next()?;
            }
            return Some(rows);
        }
        self.widths = rest;
        // SAFETY: `bit` is below `starts` for the first plane. A plane has at most 15 bytes, so the
        // third starts at most 30 bytes later.
        unsafe { Some([self.plane(x), self.plane(y), self.plane(z)]) }
    }

    /// Unpacks the next plane of each key, and moves past it.
    ///
    /// # Safety
    /// `self.starts` must not be 0, and `self.bit` must be less than 32 bytes beyond it.
    #[inline(always)]
    unsafe fn plane<I: Integers>(&mut self, widths: Widths) -> [I; 2] {
        const { assert!(32 + WINDOW <= OVERRUN) };
        let (widths, byte, [a, b]) = (widths.spread(), self.bit / 8, self.keys);
        debug_assert!(byte + WINDOW <= a.len() && byte + WINDOW <= b.len());
        // Multiplying by `EACH_BYTE` makes each byte the running sum of the widths up to its lane.
        let ends = (widths + self.bit as u64 % 8 + 7).wrapping_mul(EACH_BYTE);
        self.bit = 8 * byte + (ends >> 56) as usize - 7;
        // SAFETY: both keys have `OVERRUN` bytes from any bit below `starts`. The caller keeps
        // `byte` within 32 of such a bit, which leaves at least `WINDOW` bytes.
        let windows = unsafe { [&*a.as_ptr().add(byte).cast(), &*b.as_ptr().add(byte).cast()] };
        I::unpack(windows, widths, ends)
    }
}
