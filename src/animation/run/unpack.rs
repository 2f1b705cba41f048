//! Unpacks the bit fields of cooked clips: rows of eight signed integers, each with its own width,
//! from two keys at once.
//!
//! A *plane* is eight fields back to back, lowest bit first. Its widths, from 0 to 15, are stored
//! in four bytes: those of lanes 0 to 3 in the low nibbles, and those of lanes 4 to 7 in the high
//! ones. A row is usually one plane. If any width is 15, another plane follows with the next 15
//! bits of each integer, up to three planes in all.

use crate::simd::{BLOCK, Integers, Plane, WINDOW, cold_path, each, prefetch};
use bytemuck::Pod;
use core::marker::PhantomData;
use core::ptr::NonNull;

/// A field of this width continues in the next plane.
pub const FULL_WIDTH: u32 = 15;
/// Three planes are enough for 32 bits.
pub const MOST_PLANES: u32 = 3;
/// How many readable bytes must follow the end of a key, because fields are loaded in wide windows.
pub const OVERRUN: usize = 64;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// For each bit at which a plane can start in its first byte, that plus 7 in every byte.
const END_OFFSETS: &[u64; 8] = &{
    let (mut offsets, mut bit) = ([0; 8], 0);
    while bit < 8 {
        offsets[bit] = (bit as u64 + 7) * EACH_BYTE;
        bit += 1;
    }
    offsets
};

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
        Self::any_carries_on([self])
    }

    /// [`Self::carry_on`] for several planes, with one test for all.
    #[inline(always)]
    fn any_carries_on<const N: usize>(planes: [Self; N]) -> bool {
        let mut sums = 0;
        for plane in 0..N {
            // Adding 1 to the full width carries out of its nibble.
            sums |= planes[plane].spread() + EACH_BYTE;
        }
        sums & (0x10 * EACH_BYTE) != 0
    }

    /// The number of bits in the plane.
    pub fn total(self) -> usize {
        (self.spread().wrapping_mul(EACH_BYTE) >> 56) as usize
    }
}

/// The bytes of one load, of which a row may use only the first few.
pub type Window = [u8; OVERRUN];

/// Where a file has the parts of a sample, as offsets.
pub struct StreamOffsets {
    pub records: usize,
    /// The segment's first knot and the next, which comes later in the file.
    pub knots: [usize; 2],
    /// The bit widths that the segment's frames share.
    pub widths: usize,
    /// The packed excess of each of the two frames.
    pub frames: [usize; 2],
}

/// Reads the parts of a sample side by side. A method returns `None` if the bytes run out, which they
/// do not in a stream that ends with [`OVERRUN`] spare bytes.
///
/// Each pointer lies in the file or at its end, since it moves only over bytes that were found to be
/// there. One comparison with `last` then shows that a whole window follows it.
#[derive(Clone, Copy)]
pub struct StreamReader<'a> {
    /// The start of the file's last window.
    last: NonNull<u8>,
    records: NonNull<u8>,
    /// They move together, so the first is never after the second.
    knots: [NonNull<u8>; 2],
    widths: NonNull<u8>,
    frames: [NonNull<u8>; 2],
    /// The bit of each frame's next byte at which the next plane starts.
    bit: usize,
    file: PhantomData<&'a [u8]>,
}

impl<'a> StreamReader<'a> {
    #[inline(always)]
    pub fn new(
        file: &'a [u8],
        StreamOffsets { records, knots, widths, frames }: StreamOffsets,
    ) -> Option<Self> {
        let (first, last) =
            (NonNull::from_ref(file).cast::<u8>(), file.len().checked_sub(OVERRUN)?);
        let is_inside = |offset: usize| offset <= last;
        (knots[0] <= knots[1] && is_inside(knots[1]) && is_inside(records)).then_some(())?;
        (is_inside(widths) && is_inside(frames[0]) && is_inside(frames[1])).then_some(())?;
        // SAFETY: every offset was just found to lie in the file.
        Some(unsafe {
            Self {
                last: first.add(last),
                records: first.add(records),
                knots: [first.add(knots[0]), first.add(knots[1])],
                widths: first.add(widths),
                frames: [first.add(frames[0]), first.add(frames[1])],
                bit: 0,
                file: PhantomData,
            }
        })
    }

    /// Prefetches what the first four groups will read. The CPU follows on by itself in a longer
    /// skeleton.
    #[inline(always)]
    pub fn prefetch(&self) {
        let ([from, to], [a, b]) = (self.knots, self.frames);
        for (start, lines) in [(self.widths, 2), (a, 1), (b, 2), (from, 3), (to, 4)] {
            for line in 0..lines {
                prefetch(start.as_ptr().wrapping_add(64 * line));
            }
        }
    }

    /// The next part of a record, which is made only of bytes.
    #[inline(always)]
    pub fn record<T: Pod>(&mut self) -> Option<&'a T> {
        const { assert!(align_of::<T>() == 1 && size_of::<T>() >= OVERRUN) };
        let start = self.records;
        let left = self.last.addr().get().wrapping_sub(start.addr().get()).cast_signed();
        (left >= (size_of::<T>() - OVERRUN).cast_signed()).then_some(())?;
        // SAFETY: the borrowed file has `left + OVERRUN` more bytes, and a `T` needs no alignment.
        unsafe {
            self.records = start.add(size_of::<T>());
            Some(start.cast().as_ref())
        }
    }

    /// The next bytes of both knots, of which `used` are passed.
    #[inline(always)]
    pub fn knots(&mut self, used: usize) -> Option<[&'a Window; 2]> {
        let ([from, to], used) = (self.knots, used.min(OVERRUN));
        (to <= self.last).then_some(())?;
        // SAFETY: both lie in the borrowed file, and no later than its last window.
        unsafe {
            self.knots = [from.add(used), to.add(used)];
            Some([from.cast().as_ref(), to.cast().as_ref()])
        }
    }

    /// Passes the next `planes` planes, up to three, if `unpack` takes them. It gets their widths, the
    /// bytes of each frame, and the bit at which they start. It also returns the bit at which they end.
    #[inline(always)]
    fn planes<R>(
        &mut self,
        planes: usize,
        unpack: impl FnOnce(&'a [u8; 16], [&'a Window; 2], usize) -> Option<(R, usize)>,
    ) -> Option<R> {
        let Self { last, widths, frames: [a, b], bit, .. } = *self;
        (widths <= last && a <= last && b <= last).then_some(())?;
        // SAFETY: all three lie in the borrowed file, and no later than its last window.
        let (found, frames) =
            unsafe { (widths.cast().as_ref(), [a.cast().as_ref(), b.cast().as_ref()]) };
        let (result, end) = unpack(found, frames, bit % 8)?;
        let bytes = end / 8 % OVERRUN;
        // SAFETY: each moves within the window that follows it.
        unsafe {
            (self.frames, self.bit) = ([a.add(bytes), b.add(bytes)], end % 8);
            self.widths = widths.add(planes.min(3) * size_of::<Widths>());
        }
        Some(result)
    }

    /// The next plane of each frame, and whether another follows for the same row.
    #[inline(always)]
    fn plane<I: Integers>(&mut self) -> Option<([I; 2], bool)> {
        self.planes(
            1,
            #[inline(always)]
            |widths, frames, first_bit| {
                let (widths, mut bit) = (Widths::from_bytes(*widths.first_chunk()?), first_bit);
                Some(((plane(frames, widths, &mut bit).unpack(), widths.carry_on()), bit))
            },
        )
    }

    /// The next row of each frame.
    #[inline(always)]
    pub fn row<I: Integers>(&mut self) -> Option<[I; 2]> {
        let ((mut row, mut carry_on), mut shift) = (self.plane::<I>()?, FULL_WIDTH);
        while carry_on && shift < MOST_PLANES * FULL_WIDTH {
            cold_path();
            let high;
            (high, carry_on) = self.plane::<I>()?;
            row = [row[0].add(high[0].shift_left(shift)), row[1].add(high[1].shift_left(shift))];
            shift += FULL_WIDTH;
        }
        Some(row)
    }

    /// Gives `take` the plane of each of the next three rows, and its number. That is quicker than reading
    /// one at a time. It passes nothing and returns `None` if any of them has more than one plane.
    #[inline(always)]
    pub fn three_planes(&mut self, mut take: impl FnMut(usize, Plane<'a>)) -> Option<()> {
        self.planes(
            3,
            #[inline(always)]
            |widths, frames, first_bit| {
                let widths: &[_; 4] = bytemuck::cast_ref(widths);
                let [x, y, z] = each!(3, |row| Widths::from_bytes(widths[row]));
                if Widths::any_carries_on([x, y, z]) {
                    return None;
                }
                let mut bit = first_bit;
                take(0, plane(frames, x, &mut bit));
                take(1, plane(frames, y, &mut bit));
                take(2, plane(frames, z, &mut bit));
                Some(((), bit))
            },
        )
    }
}

/// Finds the plane at `bit` of each key, and moves past it. A plane has at most 15 bytes, so each
/// of three in a row starts within the first 32.
#[inline(always)]
fn plane<'a>(keys: [&'a Window; 2], widths: Widths, bit: &mut usize) -> Plane<'a> {
    let (widths, byte) = (widths.spread(), *bit / 8 % 32);
    // Multiplying by `EACH_BYTE` makes each byte the running sum of the widths up to its lane.
    let sums = widths.wrapping_mul(EACH_BYTE);
    let ends = sums + END_OFFSETS[*bit % 8];
    *bit += (sums >> 56) as usize;
    let windows = each!(2, |key| keys[key][byte..].first_chunk().unwrap_or(&[0; WINDOW]));
    Plane { windows, widths, ends }
}
