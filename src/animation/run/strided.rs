//! Moves a few evenly spaced elements straight between memory and lanes. A solver touches a few
//! joints of each pose, which is too little to pay for setting up a [`tile`](crate::run::tile).

use crate::simd::{BLOCK, Quad, Shuffles, each};
use crate::view::{FLOAT, Form, Raw, Spacing};
use crate::{Grid, Value};

/// Elements 0 to `last`, which are known to exist and to be of `f32`s. Element `i` is
/// `offset + i * stride` bytes after the pointers of `raw`. Spare lanes repeat the last element.
#[derive(Clone, Copy)]
pub struct Strided<'a, T: Value> {
    raw: &'a Raw<T>,
    offset: usize,
    stride: usize,
    last: usize,
}

impl<'a, T: Value> Strided<'a, T> {
    /// The `count` elements of a view from `first`. It is `None` unless they exist, are floats and
    /// are evenly spaced.
    #[inline(always)]
    pub fn along(raw: &'a Raw<T>, first: usize, count: usize) -> Option<Self> {
        let (spacing, last) = (raw.layout.spacing, count.checked_sub(1)?);
        let Spacing { stride, lanes, double } = spacing;
        if double || !raw.has(first + last) {
            return None;
        }
        let (offset, stride) = match lanes {
            1 => (first.wrapping_mul(stride), stride),
            BLOCK if first % BLOCK + last < BLOCK => (spacing.offset(first), spacing.size()),
            _ => return None,
        };
        Some(Self { raw, offset, stride, last })
    }

    /// One column of the `count` rows from `first`. It is `None` unless those elements exist and
    /// are floats.
    #[inline(always)]
    pub fn down(grid: &'a Grid<'_, T>, column: usize, first: usize, count: usize) -> Option<Self> {
        let (raw, stride, last) = (&grid.first_row, grid.outer_stride, count.checked_sub(1)?);
        let spacing = raw.layout.spacing;
        if spacing.double || !raw.has(column) || first + last >= grid.rows {
            return None;
        }
        let offset = spacing.offset(column).wrapping_add(first.wrapping_mul(stride));
        Some(Self { raw, offset, stride, last })
    }

    #[inline(always)]
    fn float(self, component: usize, lane: usize) -> *mut f32 {
        let offset = self.offset.wrapping_add(lane.min(self.last).wrapping_mul(self.stride));
        debug_assert!(self.raw.pointers[component].wrapping_add(offset).cast::<f32>().is_aligned());
        self.raw.pointers[component].wrapping_add(offset).cast()
    }

    /// Whether the components of an element are adjacent, in order, and fit a [`Quad`].
    #[inline(always)]
    fn are_rows(self) -> bool {
        matches!(T::COUNT, 3 | 4) && matches!(self.raw.layout.form, Form::Packed | Form::Records)
    }

    /// Reads an element into each lane.
    ///
    /// # Safety
    /// The memory of the view or grid that `self` was made from must be readable.
    #[inline(always)]
    pub unsafe fn read<L: Shuffles>(self) -> T::Lanes<L> {
        let (Self { raw, offset, stride, last }, mut components) = (self, T::repeat(L::zero()));
        // SAFETY: the constructors checked that the elements exist, and the caller guarantees that
        // they are readable. The branches that load whole registers first test that every lane has
        // an element, and that there are no gaps between them.
        unsafe {
            if L::WIDTH == 1 || last == 0 {
                for c in 0..T::COUNT {
                    components[c] = L::splat(self.float(c, 0).read());
                }
            } else if self.fills_lanes::<L>(FLOAT) {
                for c in 0..T::COUNT {
                    components[c] = L::read(self.float(c, 0));
                }
            } else if T::COUNT == 3 && self.fills_lanes::<L>(3 * FLOAT) && self.are_rows() {
                let columns = L::read_packed_triples(self.float(0, 0));
                for c in 0..3 {
                    components[c] = columns[c];
                }
            } else {
                return L::out_of_line(
                    #[inline(always)]
                    move || Self { raw, offset, stride, last }.gather::<L>(),
                );
            }
        }
        T::assemble(components)
    }

    /// Whether there is an element for every lane, and the elements are `stride` bytes apart.
    #[inline(always)]
    fn fills_lanes<L: Shuffles>(self, stride: usize) -> bool {
        self.last == L::WIDTH - 1 && self.stride == stride
    }

    /// The general case of [`Self::read`], for any stride.
    ///
    /// # Safety
    /// The memory of the view or grid that `self` was made from must be readable.
    #[inline(always)]
    unsafe fn gather<L: Shuffles>(self) -> T::Lanes<L> {
        let mut components = T::repeat(L::zero());
        if self.are_rows() {
            let columns = L::from_rows(
                #[inline(always)]
                // SAFETY: `float` clamps the lane to an element that exists, and `are_rows` shows
                // that its components are adjacent.
                |lane| unsafe { read_row::<T>(self.float(0, lane)) },
            );
            for c in 0..T::COUNT.min(4) {
                components[c] = columns[c];
            }
        } else {
            for c in 0..T::COUNT {
                // SAFETY: `float` clamps the lane to an element that exists, and gives one of its
                // components.
                let floats = unsafe { each!(BLOCK, |lane| self.float(c, lane).read()) };
                components[c] = L::load(&floats);
            }
        }
        T::assemble(components)
    }

    /// Writes each element from its lane.
    ///
    /// # Safety
    /// The memory of the view or grid that `self` was made from must be writable.
    #[inline(always)]
    pub unsafe fn write<L: Shuffles>(self, value: T::Lanes<L>) {
        let components = T::split(value);
        // SAFETY: the constructors checked that the elements exist, and the caller guarantees that
        // they are writable. The branch that stores whole registers first tests that every lane has
        // an element, and that there are no gaps between them.
        unsafe {
            if L::WIDTH == 1 || self.last == 0 {
                for c in 0..T::COUNT {
                    self.float(c, 0).write(components[c].first());
                }
            } else if self.fills_lanes::<L>(FLOAT) {
                for c in 0..T::COUNT {
                    components[c].write(self.float(c, 0));
                }
            } else {
                L::out_of_line(
                    #[inline(always)]
                    move || self.scatter::<L>(components),
                );
            }
        }
    }

    /// The general case of [`Self::write`], for any stride.
    ///
    /// # Safety
    /// The memory of the view or grid that `self` was made from must be writable.
    #[inline(always)]
    unsafe fn scatter<L: Shuffles>(self, components: T::Array<L>) {
        if T::COUNT == 4 && self.are_rows() {
            return L::to_rows(
                each!(4, |c| components[c % T::COUNT]),
                #[inline(always)]
                // SAFETY: `float` clamps the lane to an element that exists, whose four components
                // are adjacent. Spare lanes land on the last element, but `to_rows` writes its own
                // lane after them.
                |lane, row| unsafe { self.float(0, lane).cast::<Quad>().write_unaligned(row) },
            );
        }
        for c in 0..T::COUNT {
            let floats = components[c].to_array();
            for lane in 0..L::WIDTH.min(self.last + 1) {
                // SAFETY: `lane` is at most `last`, so this is a component of an element that
                // exists.
                unsafe { self.float(c, lane).write(floats[lane]) };
            }
        }
    }
}

/// Reads a vector or a quaternion into a [`Quad`], padded with zeros.
///
/// # Safety
/// `from` must be aligned, and point to `T::COUNT` adjacent floats that are readable.
#[inline(always)]
pub unsafe fn read_row<T: Value>(from: *const f32) -> Quad {
    debug_assert!(from.is_aligned());
    // SAFETY: `c` is below `T::COUNT`, and the caller guarantees that many floats.
    Quad::from(each!(4, |c| if c < T::COUNT { unsafe { from.add(c).read() } } else { 0.0 }))
}

/// Writes a vector or a quaternion from a [`Quad`].
///
/// # Safety
/// `T::COUNT` must be 3 or 4. `to` must be aligned, and point to that many adjacent floats that are
/// writable.
#[inline(always)]
pub unsafe fn write_row<T: Value>(to: *mut f32, row: Quad) {
    debug_assert!(matches!(T::COUNT, 3 | 4) && to.is_aligned());
    let [x, y, z, _] = row.to_array();
    // SAFETY: exactly `T::COUNT` floats are written, which the caller guarantees are writable.
    unsafe {
        if T::COUNT == 4 {
            return to.cast::<Quad>().write_unaligned(row);
        }
        to.cast::<[f32; 2]>().write([x, y]);
        to.add(2).write(z);
    }
}
