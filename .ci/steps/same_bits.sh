#!/usr/bin/env bash
# Compares the hashes that the steps install, freestanding, arm, wasm and windows left behind.
set -euo pipefail
source .ci/env.sh
cd "$WORK/hashes"

test -s x86
for cpu in x86-without-avx2 freestanding neon wasm windows; do
    diff -U0 x86 "$cpu"
done
echo "$(wc -l <x86) entry points give the same bits on every CPU"
