# shellcheck shell=bash
# What the scripts of .ci share. They run from the top of the checkout.

export WORK=$PWD/target/ci
export TOOLS=${QUATKERN_CI_TOOLS:-$HOME/.cache/quatkern-ci}
export PATH=$TOOLS/python/bin:$PATH

# Cargo.toml's rust-version, with the other targets. Building them with it proves both at once.
OLDEST_RUST=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
export OLDEST_RUST OLDEST_TOOLCHAIN=$TOOLS/rust-$OLDEST_RUST

use_oldest_rust() {
    export PATH=$OLDEST_TOOLCHAIN/bin:$PATH CARGO_TARGET_DIR=$WORK/$1
}

# Recorded motion, for the ignored tests.
if [[ -z ${QUATKERN_SHARED-} && -d ../shared/data ]]; then
    QUATKERN_SHARED=$(realpath ../shared)
    export QUATKERN_SHARED
fi
