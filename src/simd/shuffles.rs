//! Moving floats between lanes and the rows that they are stored in.

use super::{BLOCK, FloatLanes, each};

/// A row of four floats.
pub type Quad = wide::f32x4;

/// What the loops need of a back end, beyond arithmetic. Closures must be `#[inline(always)]`.
pub trait Shuffles: FloatLanes {
    /// Whether [`Self::read_picked`] makes a whole block in a few instructions.
    const HAS_QUICK_PICKS: bool = false;

    /// Permutes the block at `from`: lane `i` takes float `lanes[i] % 8`. A float whose entry in
    /// `wanted` is not negative is not read, and gives 0.
    ///
    /// # Safety
    /// The wanted floats are readable.
    #[inline(always)]
    unsafe fn read_picked(from: *const f32, wanted: &[i32; BLOCK], lanes: &[u32; BLOCK]) -> Self {
        Self::load(&each!(BLOCK, |lane| {
            let float = lanes[lane] as usize % BLOCK;
            // SAFETY: only a wanted float is read, and the caller guarantees those.
            if wanted[float] < 0 { unsafe { from.add(float).read() } } else { 0.0 }
        }))
    }

    /// Transposes a row for each lane.
    fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4];

    /// The inverse of [`Self::from_rows`]. The last lane comes first, so that a lane of padding
    /// may be sent to the row of the last true one.
    fn to_rows(columns: [Self; 4], put: impl FnMut(usize, Quad));

    /// Transposes two vectors to a row of two quads for each lane, whose fourth floats are
    /// unspecified.
    #[inline(always)]
    fn to_row_pairs(vectors: [[Self; 3]; 2], mut put: impl FnMut(usize, [f32; 8])) {
        let mut rows = [[Quad::ZERO; 2]; BLOCK];
        for half in 0..2 {
            let [x, y, z] = vectors[half];
            Self::to_rows(
                [x, y, z, z],
                #[inline(always)]
                |lane, row| rows[lane][half] = row,
            );
        }
        for lane in 0..Self::WIDTH {
            put(lane, bytemuck::cast(rows[lane]));
        }
    }

    /// `count` floats, with the last repeated through the other lanes.
    ///
    /// # Safety
    /// `from` is readable for `count` floats, which is from 1 to `WIDTH`.
    #[inline(always)]
    unsafe fn read_part(from: *const f32, count: usize) -> Self {
        debug_assert!((1..=Self::WIDTH).contains(&count));
        // SAFETY: the index is below `count`, and the caller guarantees that many floats.
        Self::load(&each!(BLOCK, |lane| unsafe { from.add(lane.min(count - 1)).read() }))
    }

    /// Floats `first..first + WIDTH` of a run of `count`, with `padding` for those beyond its end.
    ///
    /// # Safety
    /// The run is readable from `from`, and is at most a few blocks long.
    #[inline(always)]
    unsafe fn read_part_or(from: *const f32, first: usize, count: usize, padding: Self) -> Self {
        if first + Self::WIDTH <= count {
            // SAFETY: the last lane was just checked to be inside the readable run.
            return unsafe { Self::read(from.add(first)) };
        }
        let padding = padding.to_array();
        Self::load(&each!(BLOCK, |lane| if lane < Self::WIDTH - 1 && first + lane < count {
            // SAFETY: the index was just checked to be inside the readable run.
            unsafe { from.add(first + lane).read() }
        } else {
            padding[lane]
        }))
    }

    /// Transposes `WIDTH` adjacent rows of four floats.
    ///
    /// # Safety
    /// `from` is readable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn read_quads(from: *const f32) -> [Self; 4] {
        // SAFETY: `lane` is below `WIDTH`, and the caller guarantees that many rows.
        Self::from_rows(
            #[inline(always)]
            |lane| unsafe { from.cast::<Quad>().add(lane).read_unaligned() },
        )
    }

    /// # Safety
    /// `to` is writable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_quads(columns: [Self; 4], to: *mut f32) {
        // SAFETY: `lane` is below `WIDTH`, and the caller guarantees that many rows.
        Self::to_rows(
            columns,
            #[inline(always)]
            |lane, row| unsafe { to.cast::<Quad>().add(lane).write_unaligned(row) },
        );
    }

    /// [`Self::read_quads`], but with the even rows before the odd ones if that is quicker. On
    /// AVX2, nothing then crosses between the halves of a register.
    ///
    /// # Safety
    /// `from` is readable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn read_quads_even_odd(from: *const f32) -> [Self; 4] {
        // SAFETY: the caller guarantees `4 * WIDTH` readable floats.
        unsafe { Self::read_quads(from) }
    }

    /// # Safety
    /// `to` is writable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_quads_even_odd(columns: [Self; 4], to: *mut f32) {
        // SAFETY: the caller guarantees `4 * WIDTH` writable floats.
        unsafe { Self::write_quads(columns, to) }
    }

    /// The lanes in the order of [`Self::read_quads_even_odd`], or if `BACK`, out of it.
    #[inline(always)]
    fn even_odd<const BACK: bool>(self) -> Self {
        self
    }

    /// Transposes `WIDTH` adjacent rows of three floats.
    ///
    /// # Safety
    /// `from` is readable for `3 * WIDTH` floats.
    #[inline(always)]
    unsafe fn read_triples(from: *const f32) -> [Self; 3] {
        // SAFETY: the index is below `3 * WIDTH`, and the caller guarantees that many floats.
        each!(3, |c| Self::load(&each!(BLOCK, |lane| unsafe {
            from.add(3 * (lane % Self::WIDTH) + c).read()
        })))
    }

    /// # Safety
    /// `to` is writable for `3 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_triples(columns: [Self; 3], to: *mut f32) {
        let columns = each!(3, |c| columns[c].to_array());
        for lane in 0..Self::WIDTH {
            // SAFETY: `lane` is below `WIDTH`, and the caller guarantees that many rows.
            unsafe { to.cast::<[f32; 3]>().add(lane).write(each!(3, |c| columns[c][lane])) };
        }
    }

    /// Floats `first..first + WIDTH` of `quad` repeated without end.
    #[inline(always)]
    fn load_cycled(quad: &[f32; 4], first: usize) -> Self {
        Self::load(&each!(BLOCK, |lane| quad[(first + lane) % 4]))
    }

    /// Floats `first..first + WIDTH` of `quads`, each replaced by float `K` of its quad.
    #[inline(always)]
    fn load_spread<const K: usize>(quads: &[[f32; 4]], first: usize) -> Self {
        Self::load(&each!(BLOCK, |lane| quads[(first + lane % Self::WIDTH) / 4][K]))
    }
}
