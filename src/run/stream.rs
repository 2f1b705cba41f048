//! A position in memory that a hot loop loads from or stores to with no further checks.

use crate::simd::{BLOCK, FloatLanes, Shuffles, Twice};
use crate::view::{Block, FLOAT, Raw, Value};
use core::marker::PhantomData;

/// Groups of eight elements, `step` bytes apart. In a planar stream each component of a group is
/// eight adjacent `f32`s. In a packed one, vectors and quaternions lie back to back from the
/// first pointer, and numbers are still planar.
#[derive(Clone, Copy)]
pub struct GroupStream<T: Value> {
    pub pointers: T::Array<*mut u8>,
    pub offset: usize,
    pub step: usize,
}

/// A [`GroupStream`] without its value type. `pointers` points to a pointer for each component.
#[derive(Clone, Copy)]
pub struct UntypedStream {
    pub pointers: *const *mut u8,
    pub offset: usize,
    pub step: usize,
}

impl<T: Value> GroupStream<T> {
    /// A planar stream over groups of `T::COUNT` blocks.
    #[inline(always)]
    pub fn over(blocks: *mut Block) -> Self {
        let pointers = Raw::<T>::over_blocks(blocks, 0, 0).pointers;
        Self { pointers, offset: 0, step: T::COUNT * size_of::<Block>() }
    }

    /// The same stream, advanced by a number of groups.
    #[inline(always)]
    pub fn after(self, groups: usize) -> Self {
        Self { offset: self.offset.wrapping_add(groups.wrapping_mul(self.step)), ..self }
    }

    /// # Safety
    /// The stream is planar, and `L::WIDTH` lanes are readable where it is.
    #[inline(always)]
    pub unsafe fn read<L: FloatLanes>(self) -> T::Lanes<L> {
        let mut value = T::repeat(L::zero());
        for c in 0..T::COUNT {
            // SAFETY: the caller guarantees `L::WIDTH` readable floats for each component.
            value[c] = unsafe { L::read(self.address(c, 0)) };
        }
        T::assemble(value)
    }

    #[inline(always)]
    fn address(&self, component: usize, floats: usize) -> *mut f32 {
        self.pointers[component].wrapping_add(self.offset).wrapping_add(floats * FLOAT).cast()
    }
}

/// How the streams of a loop are laid out.
pub type Packing = u8;
pub const UNPACKED: Packing = 0;
pub const IN_ORDER: Packing = 1;
/// Packed, with the lanes in the order of [`Shuffles::read_quads_even_odd`]. Three-vectors have no such order.
pub const EVEN_ODD: Packing = 2;

/// The elements of a stream that one step of a loop works on.
pub trait Step: Copy {
    type Lanes: FloatLanes;

    /// # Safety
    /// The elements of this step are readable, and have its packing.
    unsafe fn load<T: Value>(self, stream: GroupStream<T>) -> T::Lanes<Self::Lanes>;

    /// # Safety
    /// The elements of this step are writable, and have its packing.
    unsafe fn store<T: Value>(self, stream: GroupStream<T>, value: T::Lanes<Self::Lanes>);
}

/// `L::WIDTH` elements of the current group, from this lane.
#[derive(Clone, Copy)]
pub struct Part<L, const PACKING: Packing = UNPACKED>(usize, PhantomData<L>);

impl<L, const PACKING: Packing> Part<L, PACKING> {
    #[inline(always)]
    pub fn from_lane(lane: usize) -> Self {
        debug_assert!(lane < BLOCK);
        Self(lane, PhantomData)
    }
}

impl<L: Shuffles, const PACKING: Packing> Step for Part<L, PACKING> {
    type Lanes = L;

    #[inline(always)]
    unsafe fn load<T: Value>(self, stream: GroupStream<T>) -> T::Lanes<L> {
        let (mut value, rows) = (T::repeat(L::zero()), stream.address(0, T::COUNT * self.0));
        // SAFETY: the caller guarantees `L::WIDTH` readable elements with this packing, and each
        // branch reads exactly those.
        unsafe {
            if const { PACKING != UNPACKED && T::COUNT == 4 } {
                let even_odd = const { PACKING == EVEN_ODD };
                [value[0], value[1], value[2], value[3]] =
                    if even_odd { L::read_quads_even_odd(rows) } else { L::read_quads(rows) };
            } else if const { PACKING != UNPACKED && T::COUNT == 3 } {
                [value[0], value[1], value[2]] = L::read_triples(rows);
            } else {
                for c in 0..T::COUNT {
                    let lanes = L::read(stream.address(c, self.0));
                    value[c] = if const { PACKING == EVEN_ODD } {
                        lanes.even_odd::<false>()
                    } else {
                        lanes
                    };
                }
            }
        }
        T::assemble(value)
    }

    #[inline(always)]
    unsafe fn store<T: Value>(self, stream: GroupStream<T>, value: T::Lanes<L>) {
        let (v, rows) = (T::split(value), stream.address(0, T::COUNT * self.0));
        // SAFETY: the caller guarantees `L::WIDTH` writable elements with this packing, and each
        // branch writes exactly those.
        unsafe {
            if const { PACKING == EVEN_ODD && T::COUNT == 4 } {
                L::write_quads_even_odd([v[0], v[1], v[2], v[3]], rows);
            } else if const { PACKING == IN_ORDER && T::COUNT == 4 } {
                L::write_quads([v[0], v[1], v[2], v[3]], rows);
            } else if const { PACKING != UNPACKED && T::COUNT == 3 } {
                L::write_triples([v[0], v[1], v[2]], rows);
            } else {
                for c in 0..T::COUNT {
                    let lanes =
                        if const { PACKING == EVEN_ODD } { v[c].even_odd::<true>() } else { v[c] };
                    lanes.write(stream.address(c, self.0));
                }
            }
        }
    }
}

/// The current group and the next. If there is no next one, the current group stands in for it.
#[derive(Clone, Copy)]
pub struct Pair<Whole> {
    pub group: Whole,
    pub has_next: bool,
}

impl<Whole: Step> Step for Pair<Whole> {
    type Lanes = Twice<Whole::Lanes>;

    #[inline(always)]
    unsafe fn load<T: Value>(self, stream: GroupStream<T>) -> T::Lanes<Self::Lanes> {
        // SAFETY: the caller guarantees the current group, and the next one if `has_next`.
        T::paired(unsafe {
            [self.group.load(stream), self.group.load(stream.after(self.has_next.into()))]
        })
    }

    #[inline(always)]
    unsafe fn store<T: Value>(self, stream: GroupStream<T>, value: T::Lanes<Self::Lanes>) {
        let [low, high] = T::halves::<Whole::Lanes>(value);
        // SAFETY: the caller guarantees the current group, and the next one if `has_next`.
        unsafe {
            self.group.store(stream, low);
            if self.has_next {
                self.group.store(stream.after(1), high);
            }
        }
    }
}
