#!/usr/bin/env bash
# Formatting, lints, documentation, and that generated files are current.
set -euo pipefail
source .ci/env.sh
# With one profile, the packages share the dependencies that they have in common.
export CARGO_TARGET_DIR=$WORK/lint CARGO_PROFILE_DEV_{DEBUG=false,LTO=off}
# Nothing is linked, so libFuzzer's C++ need not be compiled.
export CUSTOM_LIBFUZZER_PATH=/dev/null

shellcheck --external-sources .ci/run .ci/*.sh .ci/steps/*.sh
ruff check tools
mypy --strict tools
python3 tools/coefficients.py --check

for package in "${PACKAGES[@]}"; do
    cargo fmt --manifest-path "$package" --check
    cargo clippy --manifest-path "$package" --locked --all-targets --all-features -- -D warnings
done
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --all-features
python3 tools/generate.py --check
cargo run --quiet --locked --manifest-path tools/source/Cargo.toml -- layers
