//! Moves one step's elements between lanes and the fields of structs.
//!
//! The components of an element are adjacent, so each is loaded as a row of four floats, and the rows
//! are transposed in registers. A matrix takes several rows, of which the last may overlap the others.

use crate::simd::{MOST_LANES, Moves, Quad, each, opaque};
use crate::view::{FLOAT, Value};

/// For each last element of a partial step, the element that each lane takes. A lookup needs half the
/// instructions of a comparison.
static ELEMENT_OF_LANE: [[u8; MOST_LANES]; MOST_LANES] = {
    let (mut table, mut entry) = ([[0; MOST_LANES]; MOST_LANES], 0);
    while entry < MOST_LANES * MOST_LANES {
        let (last, lane) = (entry / MOST_LANES, entry % MOST_LANES);
        table[last][lane] = if lane < last { lane } else { last } as u8;
        entry += 1;
    }
    table
};

/// The elements of one step.
#[derive(Clone, Copy)]
pub struct Records {
    /// The lowest address of the first element.
    pub first: *mut u8,
    pub stride: usize,
    /// Whether they are quaternions that are stored w, x, y, z.
    pub is_real_first: bool,
}

impl Records {
    /// The address of each lane's element. Unused lanes share that of the last one.
    #[inline(always)]
    fn addresses<L: Moves>(self, partial: Option<usize>) -> [*mut u8; MOST_LANES] {
        let mut addresses = [self.first; MOST_LANES];
        if let Some(count) = partial {
            let elements = &ELEMENT_OF_LANE[(count - 1) % MOST_LANES];
            for lane in 0..L::WIDTH {
                addresses[lane] =
                    self.first.wrapping_add(self.stride.wrapping_mul(elements[lane].into()));
            }
            return addresses;
        }
        // If the compiler saw through these, it would keep a pointer for every lane of every operand
        // from step to step. They would not fit the registers, and the loop would be three times slower.
        let mut next = self.first;
        for quad in 0..L::WIDTH.div_ceil(4) {
            let start = opaque(next);
            for i in 0..4 {
                addresses[4 * quad + i] = start.wrapping_add(i.wrapping_mul(self.stride));
            }
            next = start.wrapping_add(self.stride.wrapping_mul(4));
        }
        addresses
    }

    /// # Safety
    /// The elements are `T`s of adjacent floats. `L::WIDTH` of them are readable, or else `partial`
    /// of them, at least one.
    #[inline(always)]
    pub unsafe fn read<T: Value, L: Moves>(self, partial: Option<usize>) -> T::Array<L> {
        let (addresses, mut value) = (self.addresses::<L>(partial), T::repeat(L::zero()));
        if const { T::COUNT == 1 } {
            // SAFETY: each address is that of a readable element.
            value[0] = L::load(&each!(MOST_LANES, |lane| unsafe {
                addresses[lane % L::WIDTH].cast::<f32>().read()
            }));
            return value;
        }
        for window in 0..T::COUNT.div_ceil(4) {
            let skipped = window_start::<T>(window);
            let columns = L::from_rows(
                #[inline(always)]
                |lane| {
                    let from = addresses[lane].wrapping_add(skipped * FLOAT);
                    // SAFETY: the window is within a readable element.
                    unsafe {
                        if T::COUNT == 3 {
                            L::read_triple(from.cast())
                        } else {
                            from.cast::<Quad>().read_unaligned()
                        }
                    }
                },
            );
            let [w, x, y, z] = columns;
            let columns = if self.is_real_first { [x, y, z, w] } else { columns };
            for c in 0..T::COUNT.min(4) {
                value[skipped + c] = columns[c];
            }
        }
        value
    }

    /// The lanes are written from the last to the first, so the last element is written after the
    /// unused lanes that share its address.
    ///
    /// # Safety
    /// The elements are `T`s of adjacent floats. `L::WIDTH` of them are writable, or else `partial`
    /// of them, at least one.
    #[inline(always)]
    pub unsafe fn write<T: Value, L: Moves>(self, partial: Option<usize>, value: T::Array<L>) {
        let addresses = self.addresses::<L>(partial);
        if const { T::COUNT == 1 } {
            let mut numbers = [0.0; MOST_LANES];
            value[0].store(&mut numbers);
            for lane in (0..L::WIDTH).rev() {
                // SAFETY: each address is that of a writable element.
                unsafe { addresses[lane].cast::<f32>().write(numbers[lane]) };
            }
            return;
        }
        for window in 0..T::COUNT.div_ceil(4) {
            let skipped = window_start::<T>(window);
            let columns @ [x, y, z, w] = each!(4, |c| value[(skipped + c).min(T::COUNT - 1)]);
            L::to_rows(
                if self.is_real_first { [w, x, y, z] } else { columns },
                #[inline(always)]
                |lane, row| {
                    let to = addresses[lane].wrapping_add(skipped * FLOAT);
                    // SAFETY: the window is within a writable element.
                    unsafe {
                        if T::COUNT == 3 {
                            L::write_triple(to.cast(), row)
                        } else {
                            to.cast::<Quad>().write_unaligned(row)
                        }
                    }
                },
            );
        }
    }
}

/// The first of the four components in a window. The last window ends with the element.
#[inline(always)]
fn window_start<T: Value>(window: usize) -> usize {
    (4 * window).min(T::COUNT.saturating_sub(4))
}
