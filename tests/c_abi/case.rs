//! One seeded set of arguments, and the memory behind them.
//!
//! Values come from integers, `+ - * /` and `sqrt` alone, so they are the same on every target.

use quatkern::ffi::*;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Mutex;

thread_local! {
    /// The highest stack address from which a call was checked. A row makes its call and its check
    /// from one frame, so `stack.rs` measures the library's use of stack from here.
    pub static TOP_OF_CALLS: Cell<usize> = const { Cell::new(0) };
}

/// Fills the memory around and between elements. As floats or as a double it is finite and huge, so
/// a read outside a view shows in the results.
const GUARD: u64 = 0x7e5a_5a5a_7e5a_5a5a;
const GUARD_WORDS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    /// Every call must succeed.
    Tame,
    /// Valid memory, but any values, options and view descriptions.
    Wild,
}

/// A number in a buffer that the library may write.
#[derive(Clone, Copy)]
pub struct Slot {
    pub offset: usize,
    pub double: bool,
}

struct Buffer {
    memory: Box<[Cell<u64>]>,
    before: Vec<u64>,
    outputs: Vec<Slot>,
    written_on_error: bool,
    is_scratch: bool,
}

/// Handles by the seed that made them, so that threads running the same cases share them.
#[derive(Default)]
pub struct Handles(Mutex<HashMap<u64, Handle>>);

struct Handle {
    address: usize,
    destroy: Box<dyn Fn(usize) + Send>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        (self.destroy)(self.address);
    }
}

pub struct Case<'a> {
    pub backend: qk_backend,
    /// The number of elements in a view, or of joints in a grid.
    pub count: usize,
    /// The number of rows in a grid: poses, characters, keys or examples.
    pub rows: usize,
    pub mood: Mood,
    must_succeed: bool,
    /// One value in this many is wild.
    rarity: usize,
    /// The layout of every view, because some fast paths need them all alike. With `None`, each view
    /// draws its own.
    pub common_layout: Option<usize>,
    state: Cell<u64>,
    hash: Cell<u64>,
    buffers: RefCell<Vec<Buffer>>,
    handles: &'a Handles,
}

impl<'a> Case<'a> {
    pub fn new(seed: u64, mood: Mood, backend: qk_backend, handles: &'a Handles) -> Self {
        let mut case = Self {
            backend,
            count: 0,
            rows: 0,
            mood,
            must_succeed: mood == Mood::Tame,
            rarity: 1,
            common_layout: None,
            state: Cell::new(mix(0, seed)),
            hash: Cell::new(0),
            buffers: RefCell::default(),
            handles,
        };
        case.count = case.size(&[3, 4, 7, 8, 9, 16, 37, 70], &[0, 1, 2]);
        case.rows = case.size(&[2, 3, 5, 8, 9, 19], &[0, 1]);
        case.rarity = case.pick(&[1, 3, 40, 2000]);
        case.common_layout = case.one_in(2).then(|| case.below(1 << 16));
        if case.misbehaves(50) {
            case.backend = case.pick(&[99, u32::MAX]);
        }
        case
    }

    pub fn hash(&self) -> u64 {
        self.hash.get()
    }

    fn bits(&self) -> u64 {
        self.state.set(self.state.get().wrapping_add(1));
        mix(1, self.state.get())
    }

    pub fn below(&self, count: usize) -> usize {
        (self.bits() % count.max(1) as u64) as usize
    }

    pub fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn misbehaves(&self, one_in: usize) -> bool {
        self.mood == Mood::Wild && self.one_in(one_in)
    }

    pub fn size(&self, tame: &[usize], wild: &[usize]) -> usize {
        self.pick(if self.misbehaves(6) { wild } else { tame })
    }

    pub fn uniform(&self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Now and then, spoils one component of a value or the length of all of it.
    pub fn spoil(&self, value: &mut [f64]) {
        if !self.misbehaves(self.rarity) {
            return;
        }
        match self.below(3) {
            0 => value[self.below(value.len())] = self.wild_number(),
            1 => value.fill_with(|| self.wild_number()),
            _ => {
                let length = self.pick(&[0.0, -1.0, 1e-42, 1e-30, 1e-19, 1e3, 1e19, 1e30, 3e38]);
                value.iter_mut().for_each(|component| *component *= length);
            }
        }
    }

    fn wild_number(&self) -> f64 {
        let (most, least) = (f32::MAX.into(), f32::MIN_POSITIVE.into());
        let sizes =
            [f64::NAN, f64::INFINITY, 0.0, 1e-45, least, 1e-20, 1.0, 1e9, 2e19, most, 1e300];
        self.pick(&sizes) * self.pick(&[1.0, -1.0])
    }

    /// A number in a range, or a wild one.
    pub fn number(&self, low: f64, high: f64) -> f32 {
        (if self.misbehaves(8) { self.wild_number() } else { self.uniform(low, high) }) as f32
    }

    /// An integer in a range, or one outside it.
    pub fn integer(&self, range: std::ops::Range<u32>) -> u32 {
        if self.misbehaves(12) {
            return self.pick(&[range.start.wrapping_sub(1), range.end, 1 << 31, u32::MAX]);
        }
        range.start + self.below(range.len()) as u32
    }

    /// The seed of a random sequence, or a place in it.
    pub fn seed(&self) -> u64 {
        if self.misbehaves(4) { u64::MAX - self.below(9) as u64 } else { self.below(1000) as u64 }
    }

    /// Allocates memory between guards, of which the library may write `outputs` and nothing else.
    pub fn allocate(
        &self,
        bytes: usize,
        outputs: Vec<Slot>,
        fill: impl FnOnce(*mut u8),
    ) -> *mut u8 {
        let memory: Box<[_]> = vec![Cell::new(GUARD); bytes.div_ceil(8) + 2 * GUARD_WORDS].into();
        let mut buffers = self.buffers.borrow_mut();
        let buffer = Buffer {
            memory,
            before: Vec::new(),
            outputs,
            written_on_error: false,
            is_scratch: false,
        };
        buffers.push(buffer);
        let buffer = buffers.last_mut().unwrap();
        let first = buffer.memory[GUARD_WORDS..].as_ptr().cast_mut().cast();
        fill(first);
        buffer.before = buffer.memory.iter().map(Cell::get).collect();
        first
    }

    /// An array for the library to read.
    pub fn input<T: Copy>(&self, values: &[T]) -> *const T {
        self.array(values, Vec::new())
    }

    /// An array for the library to write, taken to be `f32`s or 32-bit integers.
    pub fn output<T: Copy>(&self, values: &[T]) -> *mut T {
        let words = (0..size_of_val(values)).step_by(4);
        self.array(values, words.map(|offset| Slot { offset, double: false }).collect())
    }

    /// An output of `count` doubles.
    pub fn double_output(&self, count: usize) -> *mut f64 {
        let slots = (0..count).map(|index| Slot { offset: 8 * index, double: true });
        self.array(&vec![0.0; count], slots.collect())
    }

    pub fn array<T: Copy>(&self, values: &[T], outputs: Vec<Slot>) -> *mut T {
        // SAFETY: the new buffer is as long as the values, and aligned to 8.
        let fill =
            |first: *mut u8| unsafe { first.cast::<T>().copy_from(values.as_ptr(), values.len()) };
        self.allocate(size_of_val(values), outputs, fill).cast()
    }

    /// Memory that may be written at will. It has any alignment, and ends where its guard starts.
    pub fn scratch(&self, bytes: usize) -> *mut u8 {
        let first = self.allocate(bytes, Vec::new(), |_| ());
        self.buffers.borrow_mut().last_mut().unwrap().is_scratch = true;
        first.wrapping_add(bytes.next_multiple_of(8) - bytes)
    }

    pub fn error_info(&self) -> *mut qk_error_info {
        let size = size_of::<qk_error_info>() as u32;
        let info = self.output(&[qk_error_info { size, ..Default::default() }]);
        self.buffers.borrow_mut().last_mut().unwrap().written_on_error = true;
        info
    }

    /// A handle from `create`, which gets a case of this one's sizes. If wild arguments make it fail,
    /// it runs again with valid ones.
    pub fn handle<T: 'static>(
        &self,
        create: impl Fn(&Case, *mut *mut T) -> qk_status,
        destroy: unsafe extern "C" fn(*mut T),
    ) -> *const T {
        let (seed, moods) = (self.bits(), [self.pick(&[self.mood, Mood::Tame]), Mood::Tame]);
        if let Some(handle) = self.handles.0.lock().unwrap().get(&seed) {
            return handle.address as *const T;
        }
        let mut made = std::ptr::null_mut();
        for mood in moods {
            let mut case = Case::new(seed, mood, QK_REPRODUCIBLE, self.handles);
            (case.count, case.rows) = (self.count, self.rows);
            // With too few joints or keys, even valid values fail. The handle then stays null.
            case.must_succeed = self.must_succeed;
            if case.check(create(&case, &mut made)) {
                break;
            }
        }
        // SAFETY: the address came from `create`, and is destroyed once.
        let destroy = Box::new(move |address| unsafe { destroy(address as *mut T) });
        let handle = Handle { address: made as usize, destroy };
        self.handles.0.lock().unwrap().entry(seed).or_insert(handle).address as *const T
    }

    pub fn record(&self, value: u64) {
        self.hash.set(mix(self.hash.get(), value));
    }

    /// Checks what a call did, and adds its status and outputs to the hash. True on success.
    #[track_caller]
    #[inline(never)]
    pub fn check(&self, status: qk_status) -> bool {
        let here = std::hint::black_box(0u8);
        TOP_OF_CALLS.set(TOP_OF_CALLS.get().max((&raw const here).addr()));
        std::hint::black_box(self.check_memory(status))
    }

    #[track_caller]
    #[inline(never)]
    fn check_memory(&self, status: qk_status) -> bool {
        assert_ne!(status, QK_ERROR_INTERNAL, "the library panicked");
        assert!(status == QK_OK || !self.must_succeed, "status {status} for valid arguments");
        self.record(status as u64);
        for buffer in self.buffers.borrow_mut().iter_mut() {
            let now: Vec<u64> = buffer.memory.iter().map(Cell::get).collect();
            let mut changes: Vec<u64> =
                now.iter().zip(&buffer.before).map(|(a, b)| a ^ b).collect();
            for slot in buffer.outputs.iter().filter(|_| status == QK_OK || buffer.written_on_error)
            {
                let (word, shift) = (GUARD_WORDS + slot.offset / 8, slot.offset % 8 * 8);
                let mask = if slot.double { u64::MAX } else { u32::MAX.into() };
                changes[word] &= !(mask << shift);
                let bits = (now[word] >> shift) & mask;
                let is_nan = match slot.double {
                    true => f64::from_bits(bits).is_nan(),
                    false => f32::from_bits(bits as u32).is_nan(),
                };
                self.record(if is_nan { u64::MAX } else { bits });
            }
            if buffer.is_scratch {
                changes[GUARD_WORDS..now.len() - GUARD_WORDS].fill(0);
            }
            let fault = if status == QK_OK { "outside its outputs" } else { "although it failed" };
            assert!(changes.iter().all(|&change| change == 0), "the call wrote {fault} ({status})");
            buffer.before = now;
        }
        status == QK_OK
    }
}

pub fn mix(hash: u64, value: u64) -> u64 {
    (0..3).fold(hash.rotate_left(23) ^ value ^ GUARD, |x, _| {
        (x ^ (x >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93)
    })
}
