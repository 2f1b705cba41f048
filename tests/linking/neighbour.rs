//! Another Rust static library in the same program, with its own allocator shims and unwinder.

#[unsafe(no_mangle)]
extern "C" fn neighbour_catches_a_panic() -> i32 {
    std::panic::set_hook(Box::new(|_| ()));
    std::panic::catch_unwind(|| panic!("{:?}", vec![1, 2, 3])).is_err().into()
}
