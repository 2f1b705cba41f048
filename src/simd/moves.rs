//! Moving elements between lanes and each of the layouts that the element loop reads in place.
//!
//! A step of that loop takes `WIDTH` elements, but for the last, which may take fewer. The methods
//! for that step touch no byte beyond its elements.

use super::{FloatLanes, each};

/// A row of four floats.
pub type Quad = wide::f32x4;

/// The most lanes that any back end has.
pub const MOST_LANES: usize = 16;

/// What the element loop needs of a back end, beyond arithmetic. Closures that are passed to these
/// methods must be `#[inline(always)]`.
pub trait Moves: FloatLanes {
    /// Whether [`Self::read_first`] and [`Self::write_first`] are single instructions.
    const HAS_MASKED_MOVES: bool = false;

    /// Transposes a row for each lane.
    fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4];

    /// The inverse of [`Self::from_rows`]. The last lane comes first, so that a lane of padding
    /// may be sent to the row of the last true one.
    fn to_rows(columns: [Self; 4], put: impl FnMut(usize, Quad));

    /// Reads the first `count` lanes, and takes the others from `padding`. A negative count reads none.
    ///
    /// # Safety
    /// `count` is at most 64, and `from` is readable for the lesser of `count` and `WIDTH` floats.
    #[inline(always)]
    unsafe fn read_first(from: *const f32, count: i32, padding: Self) -> Self {
        let mut lanes = [0.0; MOST_LANES];
        padding.store(&mut lanes);
        for lane in 0..Self::WIDTH {
            if (lane as i32) < count {
                // SAFETY: `lane` is below both `count` and `WIDTH`.
                lanes[lane] = unsafe { from.add(lane).read() };
            }
        }
        Self::load(&lanes)
    }

    /// Writes the first `count` lanes. A negative count writes none.
    ///
    /// # Safety
    /// `count` is at most 64, and `to` is writable for the lesser of `count` and `WIDTH` floats.
    #[inline(always)]
    unsafe fn write_first(self, to: *mut f32, count: i32) {
        let mut lanes = [0.0; MOST_LANES];
        self.store(&mut lanes);
        for lane in 0..Self::WIDTH {
            if (lane as i32) < count {
                // SAFETY: `lane` is below both `count` and `WIDTH`.
                unsafe { to.add(lane).write(lanes[lane]) };
            }
        }
    }

    /// # Safety
    /// `WIDTH` floats are writable where [`read_blocks`](super::Lanes::read_blocks) would read them.
    #[inline(always)]
    unsafe fn write_blocks(self, to: *mut f32, _gap: usize) {
        // SAFETY: up to eight lanes are adjacent floats, which the caller guarantees.
        unsafe { self.write(to) }
    }

    /// [`read_blocks`](super::Lanes::read_blocks) for the first `count` lanes. The others come from `padding`.
    ///
    /// # Safety
    /// `count` is at most `WIDTH`, and that many floats are readable there.
    #[inline(always)]
    unsafe fn read_first_of_blocks(
        from: *const f32,
        _gap: usize,
        count: usize,
        padding: Self,
    ) -> Self {
        // SAFETY: up to eight lanes are adjacent floats, and the caller guarantees `count` of them.
        unsafe { Self::read_first(from, count as i32, padding) }
    }

    /// [`Self::write_blocks`] for the first `count` lanes.
    ///
    /// # Safety
    /// `count` is at most `WIDTH`, and that many floats are writable there.
    #[inline(always)]
    unsafe fn write_first_of_blocks(self, to: *mut f32, _gap: usize, count: usize) {
        // SAFETY: up to eight lanes are adjacent floats, and the caller guarantees `count` of them.
        unsafe { self.write_first(to, count as i32) }
    }

    /// Transposes `WIDTH` adjacent rows of four floats.
    ///
    /// A back end may leave the elements in any order that is quicker to transpose, which is its
    /// *packed order*. `with_triples` asks for the order that [`Self::read_packed_triples`] gives.
    ///
    /// # Safety
    /// `from` is readable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn read_packed_quads(from: *const f32, _with_triples: bool) -> [Self; 4] {
        // SAFETY: the caller guarantees `4 * WIDTH` readable floats.
        unsafe { read_quads_in_order(from) }
    }

    /// # Safety
    /// `to` is writable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_packed_quads(columns: [Self; 4], to: *mut f32, _with_triples: bool) {
        // SAFETY: the caller guarantees `4 * WIDTH` writable floats.
        unsafe { write_quads_in_order(columns, to) }
    }

    /// Puts lanes that are in the order of their elements into packed order, or back if `BACK`.
    #[inline(always)]
    fn in_packed_order<const BACK: bool>(self, _with_triples: bool) -> Self {
        self
    }

    /// Transposes `WIDTH` adjacent rows of three floats. Up to eight lanes are in the order of their
    /// elements, and sixteen are in packed order.
    ///
    /// # Safety
    /// `from` is readable for `3 * WIDTH` floats.
    #[inline(always)]
    unsafe fn read_packed_triples(from: *const f32) -> [Self; 3] {
        // SAFETY: the index is below `3 * WIDTH`, and the caller guarantees that many floats.
        each!(3, |c| Self::load(&each!(MOST_LANES, |lane| unsafe {
            from.add(3 * (lane % Self::WIDTH) + c).read()
        })))
    }

    /// # Safety
    /// `to` is writable for `3 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_packed_triples(columns: [Self; 3], to: *mut f32) {
        let columns = each!(3, |c| columns[c].to_array());
        for lane in 0..Self::WIDTH {
            // SAFETY: `lane` is below `WIDTH`, and the caller guarantees that many rows.
            unsafe { to.cast::<[f32; 3]>().add(lane).write(each!(3, |c| columns[c][lane])) };
        }
    }

    /// Three adjacent floats, and then any value.
    ///
    /// # Safety
    /// `from` is readable for three floats.
    #[inline(always)]
    unsafe fn read_triple(from: *const f32) -> Quad {
        // SAFETY: the index is below 3, and the caller guarantees that many floats.
        Quad::from(each!(4, |c| if c < 3 { unsafe { from.add(c).read() } } else { 0.0 }))
    }

    /// Writes the first three floats of a row.
    ///
    /// # Safety
    /// `to` is writable for three floats.
    #[inline(always)]
    unsafe fn write_triple(to: *mut f32, row: Quad) {
        let [x, y, z, _] = row.to_array();
        // SAFETY: the caller guarantees three writable floats.
        unsafe { to.cast::<[f32; 3]>().write([x, y, z]) }
    }
}

/// Transposes `L::WIDTH` adjacent rows of four floats, with row `i` in lane `i`.
///
/// # Safety
/// `from` is readable for `4 * L::WIDTH` floats.
#[inline(always)]
pub unsafe fn read_quads_in_order<L: Moves>(from: *const f32) -> [L; 4] {
    L::from_rows(
        #[inline(always)]
        // SAFETY: `lane` is below `WIDTH`, and the caller guarantees that many rows.
        |lane| unsafe { from.cast::<Quad>().add(lane).read_unaligned() },
    )
}

/// # Safety
/// `to` is writable for `4 * L::WIDTH` floats.
#[inline(always)]
pub unsafe fn write_quads_in_order<L: Moves>(columns: [L; 4], to: *mut f32) {
    L::to_rows(
        columns,
        #[inline(always)]
        // SAFETY: `lane` is below `WIDTH`, and the caller guarantees that many rows.
        |lane, row| unsafe { to.cast::<Quad>().add(lane).write_unaligned(row) },
    );
}
