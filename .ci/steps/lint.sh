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

cargo clippy --locked --all-targets --all-features -- -D warnings
RUSTDOCFLAGS="-D warnings -A rustdoc::broken_intra_doc_links" cargo doc --locked --no-deps --all-features
tools/header.sh --check
