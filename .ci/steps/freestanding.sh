#!/usr/bin/env bash
# The archive without Rust's standard library: its tarball, what it needs, the C programs on it, its
# hashes, and a build for a CPU with no operating system.
set -euo pipefail
source .ci/env.sh
use_oldest_rust freestanding/cargo
root=$PWD work=$WORK/freestanding/programs
rm -rf "$work"
mkdir -p "$work"

# An archive may need the engine's two functions, those that every C compiler assumes, and a pattern.
needs_only() {
    nm --undefined-only --just-symbols "$1" | tee "$work/needed"
    if grep -vxE "qk_(de)?allocate|mem(cpy|move|set|cmp)|bcmp|strlen|_GLOBAL_OFFSET_TABLE_|$2" "$work/needed"; then exit 1; fi
}

# Rust's `alloc` mentions an unwinder, which CMake's link-time pass drops. Optimising every
# feature takes minutes, so the kernels show that, and the whole archive is built without the optimiser.
echo "== a tarball of the kernels"
(cd "$work" && cmake -P "$root/cmake/tarball.cmake" -- \
    -DQUATKERN_FREESTANDING=ON -DQUATKERN_{ANIMATION,AVX512,DOUBLES}=OFF \
    -DQUATKERN_CARGO="$(command -v cargo)" -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR")
tar -xzf "$work"/quatkern-*-freestanding.tar.gz -C "$work" --strip-components=1
needs_only "$work/lib/libquatkern.a" ""
read -ra flags < <(PKG_CONFIG_PATH=$work/lib/pkgconfig pkg-config --cflags quatkern)
cc -Wall -Wmissing-prototypes -Werror "${flags[@]}" -c tests/linking/engine_allocator.c -o "$work/allocator.o"
cc "${flags[@]}" tests/linking/one_kernel.c "$work/allocator.o" "$work/lib/libquatkern.a" -o "$work/one_kernel"
"$work/one_kernel"
$OLD_CPU "$work/one_kernel"

echo "== the C and C++ programs, on the whole archive"
use_no_optimiser
RUSTFLAGS+=" --cfg quatkern_freestanding -D warnings"
CARGO_PROFILE_DEV_PANIC=abort cargo rustc --quiet --locked --lib --crate-type staticlib
cmake -DINPUT="$CARGO_TARGET_DIR/debug/libquatkern.a" -DOUTPUT="$work/whole.a" -P cmake/seal.cmake
needs_only "$work/whole.a" _Unwind_Resume
make -s -C c_examples run ARCHIVE="$work/whole.a" BUILD="$work/built" LDFLAGS="$work/allocator.o" CFLAGS= CXXFLAGS=

echo "== the hashes"
cargo rustc --quiet --locked --lib --crate-type rlib
build_hashes "$CARGO_TARGET_DIR/debug" "$work/hashes"
"$work/hashes" >"$WORK/hashes/freestanding"

echo "== 64-bit Arm with no operating system"
# Its `core` is compiled from source, which stable Cargo does only on request.
RUSTC_BOOTSTRAP=1 cargo rustc --quiet --locked --lib --crate-type staticlib -Zbuild-std=core,alloc \
    --target aarch64-unknown-none
