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

emulated_tests --no-fail-fast "${options[@]}"
# Naming a test keeps the features as they were, so nothing is compiled again.
cargo build --locked --lib --test c_abi "${options[@]}"
build_hashes "$CARGO_TARGET_DIR/$target/debug" "$CARGO_TARGET_DIR/hashes" \
    --target $target -C linker=aarch64-linux-gnu-gcc
$qemu "$CARGO_TARGET_DIR/hashes" >"$WORK/hashes/neon"
