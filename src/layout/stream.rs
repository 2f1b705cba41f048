//! A position in memory that a hot loop loads from or stores to with no further checks.

use super::raw::FLOAT;
use super::{Block, Value};
use crate::simd::{Lanes, Twice};

/// Groups of eight elements, `step` bytes apart. In a planar stream each component of a group is
/// eight adjacent `f32`s. In a packed one, vectors and quaternions lie back to back from the
/// first pointer, and other values are still planar.
#[derive(Clone, Copy)]
pub struct Stream<T: Value> {
    pub pointers: T::Array<*mut u8>,
    pub offset: usize,
    pub step: usize,
}

/// How the streams of a loop are read and written.
pub type Packing = u8;
pub const PLANAR: Packing = 0;
pub const PACKED: Packing = 1;
/// Packed quaternions and planar numbers, in the lane order of [`Lanes::read_woven`].
pub const WOVEN: Packing = 2;

/// What a loop can know of its planar streams, to spare address registers.
#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    /// Each component's run follows the one before, so an operand needs one pointer.
    Blocks,
    /// Each component is a plain array, so all operands share one offset.
    Arrays,
}

impl<T: Value> Stream<T> {
    /// A planar stream over groups of `T::COUNT` blocks.
    #[inline(always)]
    pub fn over(blocks: *mut Block) -> Self {
        let mut pointers = T::repeat(blocks.cast());
        for c in 0..T::COUNT {
            pointers[c] = blocks.wrapping_add(c).cast();
        }
        Self { pointers, offset: 0, step: T::COUNT * size_of::<Block>() }
    }

    #[inline(always)]
    pub fn has(&self, shape: Shape) -> bool {
        let are_arrays = self.step == size_of::<Block>();
        let Shape::Blocks = shape else { return are_arrays || matches!(shape, Shape::Any) };
        // Separate arrays that happen to be adjacent must not be reached through one pointer.
        let (ideal, mut same) = (self.assuming(shape), T::COUNT == 1 || !are_arrays);
        for c in 1..T::COUNT {
            same &= self.pointers[c] == ideal.pointers[c];
        }
        same
    }

    /// The same stream, with the compiler told of a shape that it [`has`](Self::has).
    #[inline(always)]
    pub fn assuming(mut self, shape: Shape) -> Self {
        match shape {
            Shape::Any => self,
            Shape::Blocks => {
                Self { pointers: Self::over(self.pointers[0].cast()).pointers, ..self }
            }
            Shape::Arrays => {
                for c in 0..T::COUNT {
                    self.pointers[c] = self.pointers[c].wrapping_add(self.offset);
                }
                Self { offset: 0, step: size_of::<Block>(), ..self }
            }
        }
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.offset = self.offset.wrapping_add(self.step);
    }

    #[inline(always)]
    fn address(&self, component: usize, floats: usize) -> *mut f32 {
        self.pointers[component].wrapping_add(self.offset).wrapping_add(floats * FLOAT).cast()
    }

    /// # Safety
    /// Lanes `lane..lane + L::WIDTH` of the current group are readable, and `PACKING` is right.
    #[inline(always)]
    pub unsafe fn load<L: Lanes, const PACKING: Packing>(&self, lane: usize) -> T::Lanes<L> {
        let mut value = T::repeat(L::zero());
        // SAFETY: each arm reads those lanes and no more.
        unsafe {
            if PACKING != PLANAR && T::COUNT == 4 {
                let rows = self.address(0, 4 * lane);
                let columns = if PACKING == WOVEN {
                    L::read_woven(rows)
                } else {
                    L::read_quads(rows, 4 * FLOAT)
                };
                for c in 0..4 {
                    value[c] = columns[c];
                }
            } else if PACKING != PLANAR && T::COUNT == 3 {
                let columns = L::read_triples(self.address(0, 3 * lane));
                for c in 0..3 {
                    value[c] = columns[c];
                }
            } else {
                for c in 0..T::COUNT {
                    let lanes = L::read(self.address(c, lane));
                    value[c] = if PACKING == WOVEN { lanes.woven::<false>() } else { lanes };
                }
            }
        }
        T::assemble(value)
    }

    /// This group and the next, or without one, this group twice.
    #[inline(always)]
    fn pair(&self, has_next: bool) -> [Self; 2] {
        let step = if has_next { self.step } else { 0 };
        [*self, Self { offset: self.offset.wrapping_add(step), ..*self }]
    }

    /// # Safety
    /// As for [`Self::load`], for the whole of both groups of the [pair](Self::pair).
    #[inline(always)]
    pub unsafe fn load_pair<L: Lanes, const PACKING: Packing>(
        &self,
        has_next: bool,
    ) -> T::Lanes<Twice<L>> {
        let [low, high] = self.pair(has_next);
        // SAFETY: the caller vouches for both.
        T::paired::<L>(unsafe { [low.load::<L, PACKING>(0), high.load::<L, PACKING>(0)] })
    }

    /// # Safety
    /// As for [`Sink::store`], for the whole of both groups of the [pair](Self::pair).
    #[inline(always)]
    pub unsafe fn store_pair<L: Lanes, const PACKING: Packing>(
        &self,
        has_next: bool,
        values: T::Lanes<Twice<L>>,
    ) {
        let (pair, values) = (self.pair(has_next), T::halves::<L>(values));
        for i in 0..2 {
            // SAFETY: the caller vouches for both.
            unsafe { Sink::<L>::store::<PACKING>(&pair[i], 0, values[i]) };
        }
    }
}

/// One stream, or a pair of them, as the outputs of a loop.
pub trait Sink<L: Lanes> {
    type Values;

    /// # Safety
    /// Lanes `lane..lane + L::WIDTH` of the current group are writable, and `PACKING` is right.
    unsafe fn store<const PACKING: Packing>(&self, lane: usize, values: Self::Values);
}

impl<L: Lanes, T: Value> Sink<L> for Stream<T> {
    type Values = T::Lanes<L>;

    #[inline(always)]
    unsafe fn store<const PACKING: Packing>(&self, lane: usize, values: T::Lanes<L>) {
        let v = T::split(values);
        // SAFETY: each arm writes those lanes and no more.
        unsafe {
            if PACKING == WOVEN && T::COUNT == 4 {
                L::write_woven([v[0], v[1], v[2], v[3]], self.address(0, 4 * lane));
            } else if PACKING == PACKED && T::COUNT == 4 {
                L::write_quads([v[0], v[1], v[2], v[3]], self.address(0, 4 * lane), 4 * FLOAT);
            } else if PACKING != PLANAR && T::COUNT == 3 {
                L::write_triples([v[0], v[1], v[2]], self.address(0, 3 * lane));
            } else {
                for c in 0..T::COUNT {
                    let lanes = if PACKING == WOVEN { v[c].woven::<true>() } else { v[c] };
                    lanes.write(self.address(c, lane));
                }
            }
        }
    }
}

impl<L: Lanes, A: Sink<L>, B: Sink<L>> Sink<L> for (A, B) {
    type Values = (A::Values, B::Values);

    #[inline(always)]
    unsafe fn store<const PACKING: Packing>(&self, lane: usize, (a, b): Self::Values) {
        // SAFETY: the caller vouches for both.
        unsafe {
            self.0.store::<PACKING>(lane, a);
            self.1.store::<PACKING>(lane, b);
        }
    }
}
