//! Views of values that are not floats, such as indices, read from a slice of the caller's own
//! type.

use crate::view::ANY;
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// A slice and a function that gets an `R` from each of its items, with the items' type erased.
#[derive(Clone, Copy)]
pub struct Lookup<'a, R> {
    first: *const u8,
    stride: usize,
    len: usize,
    /// The bytes of a function pointer, or of a closure that holds nothing.
    getter: MaybeUninit<*const ()>,
    /// Applies `getter` to an item. Calling it is sound for each of the `len` items.
    read: unsafe fn(*const u8, MaybeUninit<*const ()>) -> R,
    items: PhantomData<&'a ()>,
}

crate::view::threads::stays_on_its_thread!(Lookup<T>);

impl<'a, R> Lookup<'a, R> {
    #[inline(always)]
    pub fn new<S, Get: Fn(&'a S) -> R + Copy + 'a>(items: &'a [S], get: Get) -> Self {
        /// # Safety
        /// `item` must point to an `S` that is borrowed for `'a`, and `getter` must hold the bytes
        /// of a `Get`.
        unsafe fn read<'a, S: 'a, R, Get: Fn(&'a S) -> R>(
            item: *const u8,
            getter: MaybeUninit<*const ()>,
        ) -> R {
            debug_assert!(item.cast::<S>().is_aligned());
            // SAFETY: the caller guarantees both types, and `Get` is `Copy`, so it may be read
            // again.
            unsafe { getter.as_ptr().cast::<Get>().read_unaligned()(&*item.cast::<S>()) }
        }
        const { assert!(size_of::<Get>() <= size_of::<*const ()>()) };
        let mut getter = MaybeUninit::<*const ()>::uninit();
        // SAFETY: the assertion shows that a `Get` fits in `getter`, and the write needs no
        // alignment.
        unsafe { getter.as_mut_ptr().cast::<Get>().write_unaligned(get) };
        Self {
            first: items.as_ptr().cast(),
            stride: size_of::<S>(),
            len: items.len().min(ANY - 1),
            getter,
            read: read::<S, R, Get>,
            items: PhantomData,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<R> {
        let item = self.first.wrapping_add(index.wrapping_mul(self.stride));
        // SAFETY: `index` is below `len`, so `item` is one of the borrowed items. `read` and
        // `getter` were made together, for the items' type.
        (index < self.len).then(|| unsafe { (self.read)(item, self.getter) })
    }
}

/// Integers to read: a slice, array or `Vec` of `u8`, `u16`, `u32` or `usize`, a field of each
/// struct in a slice, or one integer for all elements.
#[derive(Clone, Copy)]
pub struct Indices<'a> {
    lookup: Lookup<'a, usize>,
    reading: Reading,
}

/// How an integer is read. The usual kinds spare the call of the lookup's function. It fills a word,
/// so that copying [`Indices`] never loads padding, which would stall the CPU.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
enum Reading {
    /// The items are `u32`s.
    U32,
    /// One integer serves all elements. The lookup is empty, and holds it in place of a stride.
    One,
    ByFunction,
}

impl<'a> Indices<'a> {
    /// An integer from each struct: `Indices::field(&agents, |agent| agent.clip.into())`.
    pub fn field<S>(items: &'a [S], get: fn(&'a S) -> usize) -> Self {
        Self { lookup: Lookup::new(items, get), reading: Reading::ByFunction }
    }

    /// [`Self::field`] of the first struct and of every `step`th after it.
    pub(crate) fn every_nth<S>(items: &'a [S], step: usize, get: fn(&'a S) -> usize) -> Self {
        let all = Lookup::new(items, get);
        let (stride, len) = (all.stride.saturating_mul(step), all.len.div_ceil(step));
        Self { lookup: Lookup { stride, len, ..all }, reading: Reading::ByFunction }
    }

    /// A view of `count` unsigned integers of `bytes` bytes each, `stride` bytes apart. A null or
    /// misaligned pointer, or a size that overflows, is an error.
    ///
    /// # Safety
    /// Unless it returns an error, those integers must be readable for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn strided(
        first: *const u8,
        stride: usize,
        bytes: usize,
        count: usize,
    ) -> Result<Self> {
        let Some(last) = count.checked_sub(1) else { return Ok(Self::field::<u8>(&[], |_| 0)) };
        let Self { lookup, reading } = match bytes {
            1 => integers::<u8>(&[]),
            2 => integers::<u16>(&[]),
            4 => integers::<u32>(&[]),
            8 => integers::<u64>(&[]),
            _ => return Err(ErrorKind::UnknownElement.into()),
        };
        ErrorKind::NullPointer.unless(!first.is_null())?;
        ErrorKind::Misaligned.unless((first.addr() | stride) & (bytes - 1) == 0)?;
        let reach =
            last.checked_mul(stride).filter(|&reach| (reach | count) <= isize::MAX as usize);
        ErrorKind::SizeOverflow
            .unless(reach.and_then(|reach| first.addr().checked_add(reach)).is_some())?;
        Ok(Self { lookup: Lookup { first, stride, len: count, ..lookup }, reading })
    }

    /// The number of integers, or [`ANY`] for one that serves all elements.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        if self.reading == Reading::One { ANY } else { self.lookup.len }
    }

    /// The integer of an element, or `usize::MAX` beyond the end.
    #[inline(always)]
    pub(crate) fn get(&self, element: usize) -> usize {
        let Lookup { first, stride, len, .. } = self.lookup;
        if self.reading == Reading::U32 && element < len {
            // SAFETY: the lookup borrows `len` items that are `stride` bytes apart, and with this
            // reading they are `u32`s.
            unsafe { first.add(element * stride).cast::<u32>().read() as usize }
        } else if self.reading == Reading::One {
            stride
        } else {
            self.lookup.get(element).unwrap_or(usize::MAX)
        }
    }

    #[inline]
    pub(crate) fn expect_len(&self, count: usize) -> Result<()> {
        ErrorKind::LengthMismatch.unless_fits(count, self.len())
    }
}

/// `I` is an unsigned integer.
#[inline(always)]
fn integers<I: Copy + TryInto<usize>>(integers: &[I]) -> Indices<'_> {
    let lookup = Lookup::new(integers, |&index| index.try_into().unwrap_or(usize::MAX));
    Indices {
        lookup,
        reading: if size_of::<I>() == 4 { Reading::U32 } else { Reading::ByFunction },
    }
}

macro_rules! from_one {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Indices<'_> {
            #[inline]
            fn from(index: $integer) -> Self {
                let stride = index.try_into().unwrap_or(usize::MAX);
                Self { lookup: Lookup { stride, ..integers::<u8>(&[]).lookup }, reading: Reading::One }
            }
        }
    )*};
}

// An integer literal is an `i32` by default. A negative one becomes an index that is out of any
// range.
from_one!(u8, u16, u32, usize, i32);

macro_rules! from_collections {
    ($($integer:ty),*) => {$(
        from_collections!(@one $integer, [] [$integer]);
        from_collections!(@one $integer, [] Vec<$integer>);
        from_collections!(@one $integer, [const N: usize] [$integer; N]);
    )*};
    (@one $integer:ty, [$($generics:tt)*] $collection:ty) => {
        impl<'a, $($generics)*> From<&'a $collection> for Indices<'a> {
            fn from(indices: &'a $collection) -> Self {
                integers::<$integer>(indices)
            }
        }
    };
}

from_collections!(u8, u16, u32, usize);

impl fmt::Debug for Indices<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.len() {
            ANY => self.get(0).fmt(f),
            len => f.debug_list().entries((0..len).map(|element| self.get(element))).finish(),
        }
    }
}
