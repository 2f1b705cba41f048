#!/usr/bin/env bash
# Regenerates include/quatkern.h, or with --check confirms that it is current.
# It is a step of tools/generate.py.
set -euo pipefail
cd "$(dirname "$0")/.."

generated=$(
    cargo check --quiet --no-default-features --features header --message-format=json-render-diagnostics |
        grep '"reason":"build-script-executed"' |
        sed -n 's/.*"out_dir":"\([^"]*\/quatkern-[^"/]*\/out\)".*/\1/p'
)/quatkern.h

case "${1-}" in
"") cp "$generated" include/quatkern.h ;;
--check)
    diff -u include/quatkern.h "$generated" ||
        { echo "include/quatkern.h is out of date: run tools/generate.py" >&2 && exit 1; }
    ;;
*) echo "usage: $0 [--check]" >&2 && exit 2 ;;
esac
