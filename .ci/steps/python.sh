#!/usr/bin/env bash
# The numpy package: its lints, then the wheel, the sdist and a git URL, each in a clean environment.
set -euo pipefail
source .ci/env.sh
use_oldest_rust python
# What matters here is that it is whole and right, so nothing is optimised, and all builds share their
# dependencies. That needs one interpreter for all of them, so pip builds without isolation.
export CARGO_PROFILE_RELEASE_{OPT_LEVEL=0,DEBUG_ASSERTIONS=true} PIP_DISABLE_PIP_VERSION_CHECK=1
export PYTHONDONTWRITEBYTECODE=1 OPENBLAS_NUM_THREADS=1
root=$PWD outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

echo "== lints"
cargo fmt --manifest-path python/Cargo.toml --check
(cd python && ruff check . && ruff format --check . && mypy --cache-dir "$CARGO_TARGET_DIR/mypy")

# Installs into a new environment. Beyond the package, that sees only the pinned tools.
install_and_test() {
    local home=$outside/$1 source=$2 libraries='import sysconfig; print(sysconfig.get_path("purelib"))'
    python3 -m venv --without-pip "$home"
    pip install --quiet --no-index --no-deps --no-build-isolation --no-cache-dir --ignore-installed \
        --prefix "$home" "$source"
    python3 -c "$libraries" >"$("$home/bin/python" -c "$libraries")/tools.pth"
    (cd "$outside" && "$home/bin/python" -m pytest --quiet -p no:cacheprovider "${@:3}")
}

echo "== the wheel"
pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$outside" ./python
install_and_test wheel "$outside"/quatkern-*-abi3-*.whl "$root/python/tests"
(cd "$outside" && wheel/bin/python -m mypy.stubtest quatkern._native)

# The Rust and the Python are the wheel's, so the examples, which call every function, are enough.
echo "== the sdist"
maturin sdist --manifest-path python/Cargo.toml --out "$outside"
install_and_test sdist "$outside"/quatkern-*.tar.gz "$root"/python/tests/test_{docs,motion}.py

echo "== a git URL"
git clone --quiet . "$outside/clone"
git -C "$outside/clone" checkout --quiet -B tested
install_and_test git "git+file://$outside/clone@tested#subdirectory=python" "$root/python/tests/test_motion.py"

echo "== clippy"
cargo clippy --manifest-path python/Cargo.toml --locked --release -- -D warnings
