#!/usr/bin/env bash
# The kernel tests with plain Rust in place of AVX-512, so that every machine checks the code for
# sixteen lanes. The tests of layouts and lengths then run again under valgrind, with no guard values
# around their buffers, so that it sees any access beyond a view.
set -euo pipefail
source .ci/env.sh
export CARGO_TARGET_DIR=$WORK/memory RUSTFLAGS="--cfg quatkern_emulate_avx512" QUATKERN_BRIEF=1
kernel_tests() { cargo test --locked --no-default-features --features avx512,capi,doubles --test kernels -- "$@"; }

kernel_tests
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER="valgrind --quiet --error-exitcode=1"
QUATKERN_CASES=8 kernel_tests layout views:: plain_pointers:: harness::each_input
