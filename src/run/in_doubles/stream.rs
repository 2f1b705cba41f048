//! Moves one operand's doubles straight between memory and lanes.

use super::tile::Tile;
use crate::Value;
use crate::run::operand::{Operand, Repeats};
use crate::run::tile::Region;
use crate::simd::{BLOCK, DoubleRows};
use crate::view::{Form, Spacing};

const DOUBLE: usize = size_of::<f64>();

/// The layouts that a formula's loop can use in place.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrangement {
    /// Each component of a group is eight adjacent doubles.
    Planar,
    /// Each element is three or four adjacent doubles, in order.
    Records,
    /// Each element is a quaternion with its real part first.
    RealFirst,
}

/// How the loop can use an operand's own memory, if it can.
#[inline(always)]
pub fn in_place(&Operand { pointers, layout, .. }: &Operand<'_>) -> Option<Arrangement> {
    let Spacing { stride, lanes, double } = layout.spacing;
    match *pointers {
        _ if !double => None,
        _ if lanes == BLOCK || (lanes, stride) == (1, DOUBLE) => Some(Arrangement::Planar),
        [_, _, _] | [_, _, _, _] if layout.form == Form::DoubleRecords => {
            Some(Arrangement::Records)
        }
        [x, y, z, w] if lanes == 1 && stride >= 4 * DOUBLE => {
            let follows = |a: *mut u8, b: *mut u8| a.wrapping_add(DOUBLE) == b;
            (follows(w, x) && follows(x, y) && follows(y, z)).then_some(Arrangement::RealFirst)
        }
        _ => None,
    }
}

/// A run of whole groups of one operand, which a loop loads from or stores to with no further checks.
#[derive(Clone, Copy)]
pub struct DoubleStream {
    /// If it is planar, this points to the address of each component of the first element. Otherwise
    /// it is the lowest address of the first element itself.
    start: *mut *mut f64,
    /// The bytes from one group to the next if it is planar, and else from one element to the next.
    step: usize,
    arrangement: Arrangement,
}

impl DoubleStream {
    /// # Safety
    /// `pointers` has room for each component, for as long as the stream is used.
    #[inline(always)]
    pub unsafe fn over(
        operand: &Operand<'_>,
        region: &Region,
        arrangement: Arrangement,
        pointers: *mut *mut f64,
    ) -> Self {
        let spacing = operand.layout.spacing;
        let along = (region.first / BLOCK).wrapping_mul(spacing.group_step());
        let offset = region.row.wrapping_mul(operand.outer_stride).wrapping_add(along);
        if arrangement != Arrangement::Planar {
            let lowest = if arrangement == Arrangement::RealFirst { 3 } else { 0 };
            let start = operand.pointers[lowest].wrapping_add(offset).cast();
            return Self { start, step: spacing.stride, arrangement };
        }
        for (c, pointer) in operand.pointers.iter().enumerate() {
            // SAFETY: the caller guarantees room for each component.
            unsafe { pointers.add(c).write(pointer.wrapping_add(offset).cast()) };
        }
        Self { start: pointers, step: spacing.group_step(), arrangement }
    }

    /// A shared input or a discarded output stays on the first group of its tile.
    ///
    /// # Safety
    /// `pointers` has room for each component, for as long as the stream is used.
    #[inline(always)]
    pub unsafe fn over_tile(operand: &Operand<'_>, tile: Tile, pointers: *mut *mut f64) -> Self {
        for c in 0..operand.pointers.len() {
            // SAFETY: the caller guarantees room for each component.
            unsafe { pointers.add(c).write(tile.component(c)) };
        }
        let step = if operand.repeats == Repeats::Everything { 0 } else { BLOCK * DOUBLE };
        Self { start: pointers, step, arrangement: Arrangement::Planar }
    }

    /// # Safety
    /// The stream is planar, and its values have this component.
    #[inline(always)]
    unsafe fn planar(&self, component: usize, index: usize) -> *mut f64 {
        // SAFETY: a planar stream has a pointer for each component.
        let first = unsafe { self.start.add(component).read() };
        first.wrapping_byte_add((index / BLOCK).wrapping_mul(self.step)).wrapping_add(index % BLOCK)
    }

    #[inline(always)]
    fn record(&self, index: usize) -> *mut f64 {
        self.start.cast::<f64>().wrapping_byte_add(index.wrapping_mul(self.step))
    }

    /// Whether it suits the loop for packed values, as single numbers always do.
    #[inline(always)]
    pub fn is_packed<T: Value>(&self) -> bool {
        T::COUNT == 1
            || (self.arrangement == Arrangement::Records && self.step == T::COUNT * DOUBLE)
    }

    #[inline(always)]
    fn packed<T: Value>(&self, index: usize) -> *mut f64 {
        self.start.cast::<f64>().wrapping_add(index * T::COUNT)
    }

    /// # Safety
    /// The stream is of `T`s, and [is packed](Self::is_packed) if `PACKED`. `index` is a multiple of
    /// `L::WIDTH`, and its group is readable.
    #[inline(always)]
    pub unsafe fn load<T: Value, L: DoubleRows, const PACKED: bool>(
        &self,
        index: usize,
    ) -> T::Lanes<L> {
        // SAFETY: the caller guarantees the group.
        unsafe { self.load_below::<T, L, PACKED>(0, index) }
    }

    /// [`Self::load`] from another row, which starts `bytes` after the stream's own.
    ///
    /// # Safety
    /// The stream is of `T`s, and [is packed](Self::is_packed) if `PACKED`. `index` is a multiple of
    /// `L::WIDTH`, and its group is readable in that row.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub unsafe fn load_below<T: Value, L: DoubleRows, const PACKED: bool>(
        &self,
        bytes: usize,
        index: usize,
    ) -> T::Lanes<L> {
        let mut value = T::repeat(L::zero());
        // SAFETY: each branch reads `L::WIDTH` elements of that group, as the stream arranges them.
        unsafe {
            if const { PACKED && T::COUNT == 4 } {
                [value[0], value[1], value[2], value[3]] =
                    L::read_packed_quads(self.packed::<T>(index).wrapping_byte_add(bytes));
            } else if const { PACKED && T::COUNT == 3 } {
                [value[0], value[1], value[2]] =
                    L::read_packed_triples(self.packed::<T>(index).wrapping_byte_add(bytes));
            } else if const { T::COUNT == 4 } && self.arrangement != Arrangement::Planar {
                let columns @ [w, x, y, z] =
                    L::read_quads(self.record(index).wrapping_byte_add(bytes), self.step);
                [value[0], value[1], value[2], value[3]] =
                    if self.arrangement == Arrangement::RealFirst { [x, y, z, w] } else { columns };
            } else if const { T::COUNT == 3 } && self.arrangement != Arrangement::Planar {
                [value[0], value[1], value[2]] =
                    L::read_triples(self.record(index).wrapping_byte_add(bytes), self.step);
            } else {
                for c in 0..T::COUNT {
                    value[c] = L::read(self.planar(c, index).wrapping_byte_add(bytes));
                }
            }
        }
        T::assemble(value)
    }

    /// # Safety
    /// The stream is of `T`s, and [is packed](Self::is_packed) if `PACKED`. `index` is a multiple of
    /// `L::WIDTH`, and its group is writable.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub unsafe fn store<T: Value, L: DoubleRows, const PACKED: bool>(
        &self,
        index: usize,
        value: T::Lanes<L>,
    ) {
        let value = T::split(value);
        // SAFETY: each branch writes `L::WIDTH` elements of that group, as the stream arranges them.
        unsafe {
            if const { PACKED && T::COUNT == 4 } {
                L::write_packed_quads(
                    [value[0], value[1], value[2], value[3]],
                    self.packed::<T>(index),
                );
            } else if const { PACKED && T::COUNT == 3 } {
                L::write_packed_triples([value[0], value[1], value[2]], self.packed::<T>(index));
            } else if const { T::COUNT == 4 } && self.arrangement != Arrangement::Planar {
                let columns @ [x, y, z, w] = [value[0], value[1], value[2], value[3]];
                let columns =
                    if self.arrangement == Arrangement::RealFirst { [w, x, y, z] } else { columns };
                L::write_quads(columns, self.record(index), self.step);
            } else if const { T::COUNT == 3 } && self.arrangement != Arrangement::Planar {
                L::write_triples([value[0], value[1], value[2]], self.record(index), self.step);
            } else {
                for c in 0..T::COUNT {
                    value[c].write(self.planar(c, index));
                }
            }
        }
    }
}
