#!/usr/bin/env bash
# The archive without Rust's standard library: its tarball, what it needs, the C programs on it, its
# hashes, and a build for a CPU with no operating system.
set -euo pipefail
source .ci/env.sh
use_oldest_rust freestanding/cargo
root=$PWD work=$WORK/freestanding/programs
rm -rf "$work"
mkdir -p "$work"

echo "== the tarball"
# The link-time pass drops the last mention of an unwinder from level 1 on.
(cd "$work" && CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cmake -P "$root/cmake/tarball.cmake" -- \
    -DQUATKERN_FREESTANDING=ON -DQUATKERN_CARGO="$(command -v cargo)" \
    -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR")
tar -xzf "$work"/quatkern-*-freestanding.tar.gz -C "$work" --strip-components=1
archive=$work/lib/libquatkern.a

echo "== it needs the engine's two functions, and those that every C compiler assumes"
nm --undefined-only --just-symbols "$archive" | tee "$work/needed"
if grep -vxE 'qk_(de)?allocate|mem(cpy|move|set|cmp)|bcmp|strlen|_GLOBAL_OFFSET_TABLE_' "$work/needed"; then exit 1; fi

echo "== the C and C++ programs"
read -ra flags < <(PKG_CONFIG_PATH=$work/lib/pkgconfig pkg-config --cflags quatkern)
cc -Wall -Wmissing-prototypes -Werror "${flags[@]}" -c tests/linking/engine_allocator.c -o "$work/allocator.o"
make -s -C c_examples run ARCHIVE="$archive" BUILD="$work/built" LDFLAGS="$work/allocator.o" CFLAGS= CXXFLAGS=
cc "${flags[@]}" tests/linking/one_kernel.c "$work/allocator.o" "$archive" -o "$work/one_kernel"
"$work/one_kernel"
$OLD_CPU "$work/one_kernel"

export CARGO_PROFILE_DEV_OPT_LEVEL=0 RUSTFLAGS="--cfg quatkern_freestanding -D warnings"
echo "== the hashes"
cargo rustc --quiet --locked --lib --crate-type rlib
build_hashes "$CARGO_TARGET_DIR/debug" "$work/hashes"
"$work/hashes" >"$WORK/hashes/freestanding"

echo "== 64-bit Arm with no operating system"
# Its `core` is compiled from source, which stable Cargo does only on request.
RUSTC_BOOTSTRAP=1 cargo rustc --quiet --locked --lib --crate-type staticlib -Zbuild-std=core,alloc \
    --target aarch64-unknown-none
