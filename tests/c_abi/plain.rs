//! Makes the arguments of the calls on plain pointers, with guards around each.

use super::arguments::Values;
use super::case::{Case, Slot};

impl Case<'_> {
    /// `count` values, back to back.
    pub fn packed(&self, components: usize, is_output: bool) -> *mut f32 {
        self.in_blocks_of(1, components, is_output)
    }

    /// `count` values in blocks of 8. The unused lanes of the last block are guards.
    pub fn blocks(&self, components: usize, is_output: bool) -> *mut f32 {
        self.in_blocks_of(8, components, is_output)
    }

    /// A list of arrays, which are the components of one long block.
    pub fn arrays(&self, components: usize, is_output: bool) -> *mut *mut f32 {
        let lanes = self.count + 1;
        let first = self.in_blocks_of(lanes, components, is_output);
        let start = |c: usize| if first.is_null() { first } else { first.wrapping_add(c * lanes) };
        let list = self.input(&Vec::from_iter((0..components).map(start)));
        if self.misbehaves(60) { std::ptr::null_mut() } else { list.cast_mut() }
    }

    fn in_blocks_of(&self, lanes: usize, components: usize, is_output: bool) -> *mut f32 {
        let kind = if components == 4 { Values::Rotations } else { Values::Signed };
        let (mut numbers, mut value) = (Vec::new(), vec![0.0; components]);
        for i in 0..self.count {
            self.element(kind, i, &mut value);
            let place = |c: usize| (i / lanes * components + c) * lanes + i % lanes;
            numbers.extend((0..components).map(|c| (place(c), value[c] as f32)));
        }
        let slot = |&(place, _): &(usize, f32)| Slot { offset: 4 * place, double: false };
        let outputs = numbers.iter().filter(|_| is_output).map(slot).collect();
        let bytes = 4 * components * self.count.next_multiple_of(lanes);
        let first = self.allocate(bytes, outputs, |first| {
            for &(place, number) in &numbers {
                // SAFETY: the buffer covers whole blocks for all the values.
                unsafe { first.cast::<f32>().add(place).write(number) };
            }
        });
        match self.misbehaves(40) {
            true => self.pick(&[std::ptr::null_mut(), first.wrapping_add(1)]).cast(),
            false => first.cast(),
        }
    }
}
