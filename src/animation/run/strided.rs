//! Moves a few evenly spaced elements straight between memory and lanes. A solver touches a few
//! joints of each pose, which is too little to pay for setting up a [`tile`](super::tile).

use crate::simd::{BLOCK, Quad, Shuffles, each};
use crate::view::{FLOAT, Form, Raw, Spacing};
use crate::{Grid, Value};

/// Elements 0 to `last` of `f32`s, which exist `offset + i * stride` bytes after the pointers of
/// `raw`. Spare lanes stand for the last one.
#[derive(Clone, Copy)]
pub struct Strided<'a, T: Value> {
    raw: &'a Raw<T>,
    offset: usize,
    stride: usize,
    last: usize,
}

impl<'a, T: Value> Strided<'a, T> {
    /// `count` elements of a view from `first`, if they are such elements.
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

    /// One column of `count` rows from `first`, if they are such elements.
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
        self.raw.pointers[component].wrapping_add(offset).cast()
    }

    /// Whether the components of an element are adjacent, in order, and fit a [`Quad`].
    #[inline(always)]
    fn are_rows(self) -> bool {
        matches!(T::COUNT, 3 | 4) && matches!(self.raw.layout.form, Form::Packed | Form::Records)
    }

    /// # Safety
    /// The elements are readable.
    #[inline(always)]
    pub unsafe fn read<L: Shuffles>(self) -> T::Lanes<L> {
        let (Self { raw, offset, stride, last }, mut components) = (self, T::repeat(L::zero()));
        // SAFETY: each way reads only the floats of the elements, in the layout that it tests for.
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

    /// Whether there is an element for every lane, and they are this far apart.
    #[inline(always)]
    fn fills_lanes<L: Shuffles>(self, stride: usize) -> bool {
        self.last == L::WIDTH - 1 && self.stride == stride
    }

    /// # Safety
    /// The elements are readable.
    #[inline(always)]
    unsafe fn gather<L: Shuffles>(self) -> T::Lanes<L> {
        let mut components = T::repeat(L::zero());
        if self.are_rows() {
            let columns = L::from_rows(
                #[inline(always)]
                // SAFETY: it is one of the elements.
                |lane| unsafe { read_row::<T>(self.float(0, lane)) },
            );
            for c in 0..T::COUNT.min(4) {
                components[c] = columns[c];
            }
        } else {
            for c in 0..T::COUNT {
                // SAFETY: each is a float of an element.
                let floats = unsafe { each!(BLOCK, |lane| self.float(c, lane).read()) };
                components[c] = L::load(&floats);
            }
        }
        T::assemble(components)
    }

    /// # Safety
    /// The elements are writable.
    #[inline(always)]
    pub unsafe fn write<L: Shuffles>(self, value: T::Lanes<L>) {
        let components = T::split(value);
        // SAFETY: each way writes only the floats of the elements, in the layout that it tests for.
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

    /// # Safety
    /// The elements are writable.
    #[inline(always)]
    unsafe fn scatter<L: Shuffles>(self, components: T::Array<L>) {
        if T::COUNT == 4 && self.are_rows() {
            return L::to_rows(
                each!(4, |c| components[c % T::COUNT]),
                #[inline(always)]
                // SAFETY: it is one whole element, and spare lanes are written before the last.
                |lane, row| unsafe { self.float(0, lane).cast::<Quad>().write_unaligned(row) },
            );
        }
        for c in 0..T::COUNT {
            let floats = components[c].to_array();
            for lane in 0..L::WIDTH.min(self.last + 1) {
                // SAFETY: it is a float of an element.
                unsafe { self.float(c, lane).write(floats[lane]) };
            }
        }
    }
}

/// A vector or a quaternion, and then zeros.
///
/// # Safety
/// Its components are adjacent and readable.
#[inline(always)]
pub unsafe fn read_row<T: Value>(from: *const f32) -> Quad {
    // SAFETY: it is one of those components.
    Quad::from(each!(4, |c| if c < T::COUNT { unsafe { from.add(c).read() } } else { 0.0 }))
}

/// The inverse of [`read_row`].
///
/// # Safety
/// Its components are adjacent and writable.
#[inline(always)]
pub unsafe fn write_row<T: Value>(to: *mut f32, row: Quad) {
    let [x, y, z, _] = row.to_array();
    // SAFETY: these are those components.
    unsafe {
        if T::COUNT == 4 {
            return to.cast::<Quad>().write_unaligned(row);
        }
        to.cast::<[f32; 2]>().write([x, y]);
        to.add(2).write(z);
    }
}
