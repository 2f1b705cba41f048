#!/usr/bin/env bash
# The hashes from a wasm SIMD build, under Node.
set -euo pipefail
source .ci/env.sh
use_oldest_rust wasm
target=wasm32-unknown-unknown simd=-Ctarget-feature=+simd128

RUSTFLAGS=$simd cargo build --locked --lib --target $target
build_hashes "$CARGO_TARGET_DIR/$target/debug" "$CARGO_TARGET_DIR/hashes.wasm" \
    --target $target --crate-type cdylib $simd
node tests/c_abi/hashes.mjs "$CARGO_TARGET_DIR/hashes.wasm" >"$WORK/hashes/wasm"
