#!/usr/bin/env bash
# The Rust interface against the last release. Only the breaks that the changelog explains may show.
set -euo pipefail
source .ci/env.sh
export CARGO_TARGET_DIR=$WORK/semver
release=1173367 version=0.51.0

if [[ $("$TOOLS/cargo/bin/cargo-semver-checks" --version 2>&1) != *" $version" ]]; then
    # Optimising it would take longer than all its runs, and its own profile optimises its dependencies.
    (
        use_no_optimiser
        export CARGO_PROFILE_DEV_DEBUG=false
        cargo install --quiet --debug --locked cargo-semver-checks --version $version \
            --root "$TOOLS/cargo" --config 'profile.dev.package."*".opt-level=0'
    )
fi

mkdir -p "$CARGO_TARGET_DIR"
report=$CARGO_TARGET_DIR/report
"$TOOLS/cargo/bin/cargo-semver-checks" semver-checks --baseline-rev $release --release-type minor \
    --default-features --color never >"$report" 2>&1 || true
cat "$report"
grep -q '^ *Summary ' "$report"
# Each break becomes the name of its lint and the item, without the file and the line.
awk '/^--- failure/ { lint = $3 } /^Failed in:/ { is_item = 1; next } !/^  [^ ]/ { is_item = 0 }
    is_item { sub(/,? (previously )?in (file )?[^ ]+$/, ""); $1 = $1; print lint, $0 }' "$report" |
    LC_ALL=C sort -u | diff -u tests/released/rust_breaks.txt -
