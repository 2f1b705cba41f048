#!/usr/bin/env bash
# The README's test command, then the tests on recorded motion and on a CPU without AVX2.
set -euo pipefail
source .ci/env.sh

grep -qw avx512dq /proc/cpuinfo ||
    echo "This CPU has no AVX-512: skipping its instructions. The step memory runs their stand-ins."
env -u QUATKERN_SHARED cargo test --locked
# In the same folder, it finds its dependencies compiled.
cargo test --manifest-path cli/Cargo.toml --target-dir target --locked
if [[ -n ${QUATKERN_SHARED-} ]]; then
    cargo test --locked --tests -- --ignored
    cargo test --manifest-path cli/Cargo.toml --target-dir target --locked -- --ignored
else
    echo "QUATKERN_SHARED is not set: skipping the tests on recorded motion"
    cargo test --locked --test programs -- --ignored manual
fi
# This calls every entry point on every back end, and compares their bits.
shorten_tests
CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=$OLD_CPU cargo test --locked --test c_abi
