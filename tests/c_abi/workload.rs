//! Seeded calls of every C entry point. It needs only the library, so it builds for any target.

pub mod arguments;
pub mod case;
mod cooking;
mod curves;
mod generated;
mod kernels;
mod locomotion;
mod models;
mod plain;
mod retargeting;
mod rig;
mod skinning;
mod stages;
mod stored_rig;

use case::{Case, Handles, Mood, mix};
use quatkern::ffi::{qk_backend, qk_status};

pub struct Entry {
    pub name: &'static str,
    pub call: fn(&Case),
}

/// A row is a call, or a name and a block. In a call, `_` is any argument of its type, `[n]` one
/// of that length, and a word is a field of the case.
macro_rules! entries {
    ($case:ident; $($name:ident $row:tt;)*) => {
        pub const ENTRIES: &[super::Entry] = &[$(super::Entry {
            name: stringify!($name),
            // SAFETY: the case owns the memory behind each argument, at the sizes passed.
            #[allow(unused_unsafe, unused_variables)]
            call: |$case| unsafe { entries!(@row $case $name $row); },
        }),*];
    };
    (@row $case:ident $name:ident ($($argument:tt),*)) => {
        $case.check($name($(entries!(@argument $case $argument)),*))
    };
    (@row $case:ident $name:ident $block:block) => { $block };
    (@argument $case:ident _) => { $case.any() };
    (@argument $case:ident [$count:expr]) => { $case.view($count) };
    (@argument $case:ident $field:ident) => { $case.$field };
    (@argument $case:ident {$value:expr}) => { $value };
}
use entries;

/// Checks that an `_init` call writes only as many bytes as it is told the struct has.
fn init<T>(case: &Case, init: unsafe extern "C" fn(*mut T, u32) -> i32) {
    // The struct's size and padding depend on the target, so it is kept out of the hash.
    let (size, mut words) = (case.struct_size::<T>(), [u64::MAX; 128]);
    // SAFETY: the words are longer than any struct of options.
    let written = case.check(unsafe { init(words.as_mut_ptr().cast(), size) });
    assert_eq!(words[0] as u32, if written { size } else { u32::MAX });
    assert!(words[size.div_ceil(8) as usize..].iter().all(|&word| word == u64::MAX));
}

/// A copy of an array that a handle lends.
fn borrowed<T: Copy, H>(
    c: &Case,
    lend: unsafe extern "C" fn(*mut *const T, *mut usize, *const H) -> qk_status,
    handle: *const H,
) -> Vec<T> {
    let (mut first, mut count) = (std::ptr::null(), 0);
    // SAFETY: the handle is null or alive, and on success so is the array.
    unsafe {
        let lent = c.check(lend(&mut first, &mut count, handle));
        if lent { std::slice::from_raw_parts(first, count).to_vec() } else { Vec::new() }
    }
}

pub fn every_entry() -> impl Iterator<Item = &'static Entry> {
    [
        generated::ENTRIES,
        kernels::ENTRIES,
        rig::ENTRIES,
        stored_rig::ENTRIES,
        stages::ENTRIES,
        curves::ENTRIES,
        retargeting::ENTRIES,
        skinning::ENTRIES,
        cooking::ENTRIES,
        locomotion::ENTRIES,
        models::ENTRIES,
    ]
    .into_iter()
    .flatten()
}

impl Entry {
    /// Runs seeded cases, and gives a hash of each one's statuses and output bits.
    pub fn run(&self, cases: u64, mood: Mood, backend: qk_backend, handles: &Handles) -> Vec<u64> {
        let base = self.name.bytes().fold(mood as u64, |hash, byte| mix(hash, byte.into()));
        let one = |number| {
            let _context = NameOnPanic(self.name, mood, backend, number);
            let case = Case::new(mix(base, number), mood, backend, handles);
            (self.call)(&case);
            case.hash()
        };
        (0..cases).map(one).collect()
    }
}

struct NameOnPanic(&'static str, Mood, qk_backend, u64);

impl Drop for NameOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in {}: {:?} case {} on back end {}", self.0, self.1, self.3, self.2);
        }
    }
}
