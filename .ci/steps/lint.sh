#!/usr/bin/env bash
# Formatting, lints, documentation, and that generated files are current.
set -euo pipefail
source .ci/env.sh
export CARGO_TARGET_DIR=$WORK/lint

cargo fmt --check
shellcheck --external-sources .ci/run .ci/*.sh .ci/steps/*.sh tools/*.sh
ruff check tools
mypy --strict tools
python3 tools/coefficients.py --check
python3 tools/abi.py --check

cargo clippy --locked --all-targets --all-features -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --all-features
tools/header.sh --check
