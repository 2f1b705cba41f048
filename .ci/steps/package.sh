#!/usr/bin/env bash
# The main job from outside the checkout: from the packaged crate, and as a git dependency.
set -euo pipefail
source .ci/env.sh
# What matters here is that nothing is missing, so nothing is optimised.
export CARGO_TARGET_DIR=$WORK/package CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_OPT_LEVEL=0
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

echo "== cargo package"
rm -f "$CARGO_TARGET_DIR"/package/*.crate
cargo package --quiet --locked --no-verify --allow-dirty
tar -xzmf "$CARGO_TARGET_DIR"/package/quatkern-*.crate -C "$outside"
mv "$outside"/quatkern-* "$outside/crate"
(cd "$outside/crate" && cargo run --quiet --locked --example average) >"$outside/packaged"
grep '^Hips ' "$outside/packaged"
make -s -C "$outside/crate/c_examples" run
cmake --log-level=WARNING -S "$outside/crate" -B "$outside/cmake"
ls "$outside"/crate/{LICENSE-MIT,LICENSE-APACHE,include/quatkern.hpp}

echo "== git dependency"
git clone --quiet . "$outside/clone"
git -C "$outside/clone" checkout --quiet -B tested
mkdir -p "$outside/user/src"
cp -r examples/support "$outside/user/src/"
cp examples/average.rs "$outside/user/src/main.rs"
cp Cargo.lock "$outside/user/"
cat >"$outside/user/Cargo.toml" <<TOML
[package]
name = "user"
edition = "2024"

[dependencies]
bytemuck = { version = "1", features = ["extern_crate_alloc"] }
quatkern = { git = "file://$outside/clone", branch = "tested", default-features = false }
TOML
(cd "$outside/user" && cargo run --quiet) >"$outside/depended"
diff <(grep gap "$outside/packaged") <(grep gap "$outside/depended")
