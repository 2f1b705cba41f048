//! A list on the stack that costs nothing to make, for work that is gathered in every call.

use core::mem::MaybeUninit;

pub struct ShortList<T: Copy, const N: usize> {
    /// The first `len` are initialised.
    items: [MaybeUninit<T>; N],
    len: usize,
}

impl<T: Copy, const N: usize> ShortList<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { items: [const { MaybeUninit::uninit() }; N], len: 0 }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len == N
    }

    /// The list must not be full.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.items[self.len].write(item);
        self.len += 1;
    }

    /// Empties the list, and lends what it held.
    #[inline(always)]
    pub fn take(&mut self) -> &mut [T] {
        let len = core::mem::take(&mut self.len);
        // SAFETY: `push` initialised the first `len` items, and the result borrows the list.
        unsafe { core::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), len) }
    }
}
