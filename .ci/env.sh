# shellcheck shell=bash
# What the scripts of .ci share. They run from the top of the checkout.

export WORK=$PWD/target/ci
export TOOLS=${QUATKERN_CI_TOOLS:-$HOME/.cache/quatkern-ci}
export PATH=$TOOLS/python/bin:$PATH

# Cargo.toml's rust-version, with the other targets. Building them with it proves both at once.
OLDEST_RUST=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
export OLDEST_RUST OLDEST_TOOLCHAIN=$TOOLS/rust-$OLDEST_RUST

# shellcheck disable=SC2034 # An array cannot be exported.
PACKAGES=(Cargo.toml benches/Cargo.toml cli/Cargo.toml fuzz/Cargo.toml python/Cargo.toml tools/source/Cargo.toml)

# Everything is compiled once, which is quicker without.
export CARGO_INCREMENTAL=0
export OLD_CPU="qemu-x86_64 -cpu Nehalem"

use_oldest_rust() {
    export PATH=$OLDEST_TOOLCHAIN/bin:$PATH CARGO_TARGET_DIR=$WORK/$1
    # The native tests keep the debug assertions. Without them these builds are much quicker.
    export CARGO_PROFILE_DEV_{DEBUG_ASSERTIONS,OVERFLOW_CHECKS}=false
}

# For builds that only have to link and be right. Even at level 0, LLVM would carry out the library's forced
# inlining, which doubles the time.
use_no_optimiser() {
    export CARGO_PROFILE_{DEV,RELEASE}_OPT_LEVEL=0
    export RUSTFLAGS="-C no-prepopulate-passes -C passes=name-anon-globals -C codegen-units=1"
}

# Recorded motion, for the ignored tests.
if [[ -z ${QUATKERN_SHARED-} && -d ../shared/data ]]; then
    QUATKERN_SHARED=$(realpath ../shared)
    export QUATKERN_SHARED
fi

# Builds tests/c_abi/hashes.rs against the library in a Cargo output folder; the rest goes to rustc.
build_hashes() {
    local built=$1 output=$2
    shift 2
    rustc --edition 2024 tests/c_abi/hashes.rs --extern quatkern="$built/libquatkern.rlib" \
        -L "$built/deps" -L "$CARGO_TARGET_DIR/$(basename "$built")/deps" -o "$output" "$@"
}

# The tests run about thirty times as long under an emulator, so it gets fewer random cases.
shorten_tests() {
    export QUATKERN_BRIEF=1 QUATKERN_CASES=8 QUATKERN_SAMPLES=2048
}
