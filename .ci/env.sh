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
    export CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false CARGO_PROFILE_DEV_OVERFLOW_CHECKS=true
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

# `cargo test`, less the doctests and tests/programs.rs, which starts other programs. The
# longest runs are shortened.
emulated_tests() {
    local test selection=()
    if grep -rq '#\[test\]' src; then selection=(--lib); fi
    for test in tests/*.rs tests/*/main.rs; do
        test=${test#tests/} && test=${test%/main.rs} && test=${test%.rs}
        [[ $test == programs ]] || selection+=(--test "$test")
    done
    QUATKERN_BRIEF=1 QUATKERN_CASES=8 cargo test --locked "${selection[@]}" "$@"
}
