#!/usr/bin/env bash
# Installs whatever the steps need and this machine lacks.
set -euo pipefail
source .ci/env.sh
mkdir -p "$TOOLS"

retry() { "$@" || { sleep 5 && "$@"; } || { sleep 30 && "$@"; }; }

debian_packages() {
    local missing=() as_root=() package
    for package in binutils clang cmake g++ g++-mingw-w64-x86-64-posix gcc-aarch64-linux-gnu \
        libc6-dev-arm64-cross libeigen3-dev libglm-dev libx11-dev lld llvm make pkg-config \
        qemu-user shellcheck valgrind wine wine64; do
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
    local action=create targets=(
        aarch64-apple-darwin aarch64-unknown-linux-gnu wasm32-unknown-unknown x86_64-pc-windows-msvc
    )
    if [[ -e $OLDEST_TOOLCHAIN/complete ]]; then
        [[ $(<"$OLDEST_TOOLCHAIN/complete") == "${targets[*]} rust-src" ]] && return
        action=install
    else
        rm -rf "$OLDEST_TOOLCHAIN"
    fi
    if command -v micromamba >/dev/null; then
        retry micromamba "$action" --quiet --yes --prefix "$OLDEST_TOOLCHAIN" --channel conda-forge \
            "rust=$OLDEST_RUST.0" "rust-src=$OLDEST_RUST.0" "${targets[@]/#/rust-std-}"
    else
        rustup toolchain install "$OLDEST_RUST" --profile minimal --component rust-src \
            "${targets[@]/#/--target=}"
        ln -sfT "$(rustc "+$OLDEST_RUST" --print sysroot)" "$OLDEST_TOOLCHAIN"
    fi
    echo "${targets[*]} rust-src" >"$OLDEST_TOOLCHAIN/complete"
}

crates() {
    local package
    for package in "${PACKAGES[@]}"; do
        retry cargo fetch --manifest-path "$package" --locked --quiet
    done
}

# Each waits on a registry of its own, so they run together.
debian_packages & started=($!)
python_tools & started+=($!)
oldest_rust & started+=($!)
crates
for job in "${started[@]}"; do wait "$job"; done
