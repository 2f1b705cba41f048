#!/usr/bin/env bash
# The tests and the hashes on NEON, under qemu.
set -euo pipefail
source .ci/env.sh
use_oldest_rust arm
target=aarch64-unknown-linux-gnu qemu="qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=$qemu
export CC_aarch64_unknown_linux_gnu=aarch64-linux-gnu-gcc
# The tests of other crates' types ride along, which saves compiling the library for them.
options=(--target "$target" --features "approx-0-7,glam-0-34,mint-0-5")

# tests/programs.rs and the doctests start other programs, which cannot be done under qemu.
tests=()
for test in tests/*.rs tests/*/main.rs; do
    test=${test#tests/} && test=${test%/main.rs} && test=${test%.rs}
    [[ $test == programs ]] || tests+=(--test "$test")
done
shorten_tests
cargo test --locked --no-fail-fast "${tests[@]}" "${options[@]}"
# Naming a test keeps the features as they were, so nothing is compiled again.
cargo build --locked --lib --test c_abi "${options[@]}"
build_hashes "$CARGO_TARGET_DIR/$target/debug" "$CARGO_TARGET_DIR/hashes" \
    --target $target -C linker=aarch64-linux-gnu-gcc
$qemu "$CARGO_TARGET_DIR/hashes" >"$WORK/hashes/neon"
