#!/usr/bin/env bash
# The main job from outside the checkout: from the packaged crate, and as a git dependency.
set -euo pipefail
source .ci/env.sh
# What matters here is that nothing is missing, so nothing is optimised. All builds have one
# profile, and so share what they can.
use_no_optimiser
export CARGO_TARGET_DIR=$WORK/package CARGO_PROFILE_RELEASE_{LTO=off,STRIP=true}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

echo "== cargo package"
rm -f "$CARGO_TARGET_DIR"/package/*.crate
cargo package --quiet --locked --no-verify --allow-dirty
tar -xzmf "$CARGO_TARGET_DIR"/package/quatkern-*.crate -C "$outside"
mv "$outside"/quatkern-* "$outside/crate"
# The package has no examples, so one is added to it, with the importer that it includes.
git archive HEAD examples/average.rs examples/support cli/src/import >"$outside/average.tar"
tar -xmf "$outside/average.tar" -C "$outside/crate"
printf '\n[[example]]\nname = "average"\n' >>"$outside/crate/Cargo.toml"
(cd "$outside/crate" && cargo run --quiet --locked --release --example average) >"$outside/packaged"
grep '^Hips ' "$outside/packaged"
make -s -C "$outside/crate/c_examples" run CFLAGS= CXXFLAGS=
cmake --log-level=WARNING -S "$outside/crate" -B "$outside/cmake"
cargo tree --quiet --locked --depth 0 --manifest-path "$outside/cmake/package/Cargo.toml"
ls "$outside"/crate/{LICENSE-MIT,LICENSE-APACHE,include/quatkern.hpp}

echo "== git dependency"
git clone --quiet . "$outside/clone"
git -C "$outside/clone" checkout --quiet -B tested
mkdir "$outside/user"
tar -xmf "$outside/average.tar" -C "$outside/user"
cp Cargo.lock "$outside/user/"
cat >"$outside/user/Cargo.toml" <<TOML
[package]
name = "user"
edition = "2024"

[dependencies]
bytemuck = { version = "1", features = ["extern_crate_alloc"] }
quatkern = { git = "file://$outside/clone", branch = "tested", default-features = false }
TOML
(cd "$outside/user" && cargo run --quiet --release --example average) >"$outside/depended"
diff <(grep gap "$outside/packaged") <(grep gap "$outside/depended")
