#!/usr/bin/env bash
# On the oldest supported Rust: no feature, each one alone, the C interface of each, and all of them.
set -euo pipefail
source .ci/env.sh
use_oldest_rust features
use_no_optimiser
RUSTFLAGS+=" -D warnings"

features=$(sed -n '/^\[features\]/,/^$/s/^\([a-z0-9-]*\) = .*/\1/p' Cargo.toml | grep -vx default)
for chosen in "" $features capi,{animation,cook,learned} "${features//$'\n'/,}"; do
    echo "== features: $chosen"
    cargo check --quiet --locked --lib --no-default-features --features "$chosen"
done

echo "== without the feature doubles, everything else builds, and an output of doubles is refused"
cargo build --quiet --locked --lib --no-default-features --features capi,cook,fit
built=$CARGO_TARGET_DIR/debug program=tests/linking/features/without_doubles
cc -Iinclude $program.c "$built/libquatkern.a" -lm -o "$built/without_doubles"
"$built/without_doubles"
if rustc --edition 2024 $program.rs --extern quatkern="$built/libquatkern.rlib" -L "$built/deps" \
    --out-dir "$built" 2>"$built/refusal"; then exit 1; fi
grep -q "needs quatkern's feature .doubles." "$built/refusal"

echo "== the tool's importers alone, and the whole tool"
cargo check --quiet --locked --manifest-path cli/Cargo.toml --no-default-features
cargo check --quiet --locked --manifest-path cli/Cargo.toml

echo "== an example builds the library as it is built alone, so the two share one build"
crates_and_features() {
    cargo tree --locked --edges "$1" --prefix none --format '{p} {f}' | sed 's/ (\*)$//' | sort -u
}
changed=$(comm -23 <(crates_and_features no-dev) <(crates_and_features normal,build,dev))
[[ -z $changed ]] || { echo "a dev-dependency adds features to: $changed" && exit 1; }
