#!/usr/bin/env bash
# Installs whatever the steps need and this machine lacks.
set -euo pipefail
source .ci/env.sh
mkdir -p "$TOOLS"

retry() { "$@" || { sleep 5 && "$@"; } || { sleep 30 && "$@"; }; }

debian_packages() {
    local missing=() as_root=() package
    for package in binutils clang cmake g++ gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
        libeigen3-dev libglm-dev make pkg-config qemu-user shellcheck valgrind; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
            missing+=("$package")
    done
    command -v node >/dev/null || missing+=(nodejs)
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    retry "${as_root[@]}" apt-get update -qq
    retry "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

python_tools() {
    cmp -s .ci/requirements.txt "$TOOLS/python/requirements.txt" && return
    python3 -m venv --clear "$TOOLS/python"
    retry "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check -r .ci/requirements.txt
    cp .ci/requirements.txt "$TOOLS/python/"
}

oldest_rust() {
    local targets=(aarch64-unknown-linux-gnu wasm32-unknown-unknown x86_64-pc-windows-msvc)
    [[ -e $OLDEST_TOOLCHAIN/complete ]] && return
    rm -rf "$OLDEST_TOOLCHAIN"
    if command -v micromamba >/dev/null; then
        retry micromamba create --quiet --yes --prefix "$OLDEST_TOOLCHAIN" --channel conda-forge \
            "rust=$OLDEST_RUST.0" "${targets[@]/#/rust-std-}"
    else
        rustup toolchain install "$OLDEST_RUST" --profile minimal "${targets[@]/#/--target=}"
        ln -s "$(rustc "+$OLDEST_RUST" --print sysroot)" "$OLDEST_TOOLCHAIN"
    fi
    touch "$OLDEST_TOOLCHAIN/complete"
}

debian_packages
python_tools
oldest_rust
for package in "${PACKAGES[@]}"; do
    retry cargo fetch --manifest-path "$package" --locked --quiet
done
