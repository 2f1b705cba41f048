#!/usr/bin/env bash
# The numpy package: its Python's lints, then the sdist, and a wheel that is built from a git URL. Each is
# tested in a clean environment. The step lint checks its Rust.
set -euo pipefail
source .ci/env.sh
# What matters here is that it is whole and right, so nothing is optimised. Both builds share their
# dependencies, which needs one interpreter for both, and so no isolation.
use_no_optimiser
export CARGO_TARGET_DIR=$WORK/python MATURIN_PEP517_ARGS="--profile dev"
export PIP_DISABLE_PIP_VERSION_CHECK=1 OPENBLAS_NUM_THREADS=1
offline=(--quiet --no-index --no-deps --no-build-isolation --no-cache-dir)
root=$PWD outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

echo "== lints"
(cd python && ruff check . && ruff format --check . && mypy)

# Beyond the package, the new environment sees only the pinned tools.
install_and_test() {
    local home=$outside/$1 libraries='import sysconfig; print(sysconfig.get_path("purelib"))'
    python3 -m venv --without-pip "$home"
    pip install "${offline[@]}" --ignore-installed --prefix "$home" "$2"
    python3 -c "$libraries" >"$("$home/bin/python" -c "$libraries")/tools.pth"
    (cd "$outside" && "$home/bin/python" -m pytest --quiet -p no:cacheprovider "$root/python/tests")
}

echo "== the sdist"
maturin sdist --manifest-path python/Cargo.toml --out "$outside"
install_and_test sdist "$outside"/quatkern-*.tar.gz
(cd "$outside" && sdist/bin/python -m mypy.stubtest quatkern._native)

echo "== a wheel, from a git URL"
git clone --quiet . "$outside/clone"
git -C "$outside/clone" checkout --quiet -B tested
pip wheel "${offline[@]}" --wheel-dir "$outside" "git+file://$outside/clone@tested#subdirectory=python"
install_and_test wheel "$outside"/quatkern-*-abi3-*.whl
