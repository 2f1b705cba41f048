#!/usr/bin/env bash
# The README's test command, then the tests on recorded motion.
set -euo pipefail
source .ci/env.sh

env -u QUATKERN_SHARED cargo test --locked
if [[ -n ${QUATKERN_SHARED-} ]]; then
    cargo test --locked --tests -- --ignored
else
    echo "QUATKERN_SHARED is not set: skipping the tests on recorded motion"
fi
