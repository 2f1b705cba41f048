#!/usr/bin/env bash
# The hashes from a wasm SIMD build, under Node.
set -euo pipefail
source .ci/env.sh
use_oldest_rust wasm
target=wasm32-unknown-unknown simd=-Ctarget-feature=+simd128
# The arm step proves an optimised build on this Rust; another would take minutes.
use_no_optimiser
RUSTFLAGS+=" $simd"

cargo build --locked --lib --target $target
build_hashes "$CARGO_TARGET_DIR/$target/debug" "$CARGO_TARGET_DIR/hashes.wasm" \
    --target $target --crate-type cdylib $simd
node tests/c_abi/hashes.mjs "$CARGO_TARGET_DIR/hashes.wasm" >"$WORK/hashes/wasm"

echo "== the back end's name says whether there is SIMD"
name_with() {
    rustc --edition 2024 --target $target --crate-type cdylib "$1" tests/linking/backend_name.rs \
        -o "$CARGO_TARGET_DIR/name.wasm"
    node tests/c_abi/hashes.mjs "$CARGO_TARGET_DIR/name.wasm"
}
[[ $(name_with $simd) == simd4 && $(name_with -Ctarget-feature=-simd128) == scalar ]]
