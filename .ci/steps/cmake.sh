#!/usr/bin/env bash
# The manual's CMake project under somebody's Cargo workspace: the target that it takes from each
# compiler, and the archive for macOS. Then a project that turns features off.
set -euo pipefail
source .ci/env.sh
use_oldest_rust macos
use_no_optimiser
game=$(mktemp -d)
trap 'rm -rf "$game"' EXIT
vendored=$game/third_party/quatkern build=$game/build log=$game/log

mkdir -p "$vendored" "$game/tool/src"
cp -a CMakeLists.txt Cargo.toml Cargo.lock build.rs cmake include src "$vendored"
awk '/^```/ { inside = /cmake/; next } inside' docs/c-and-cpp.md >"$game/CMakeLists.txt"
touch "$game/main.cpp" "$game/tool/src/lib.rs"
printf '[workspace]\nresolver = "3"\nmembers = ["tool"]\n' >"$game/Cargo.toml"
printf '[package]\nname = "tool"\nedition = "2024"\n' >"$game/tool/Cargo.toml"

# No other system's libraries are here, so nothing is linked.
configure() {
    rm -rf "$build"
    CC=clang CXX=clang++ cmake -S "$game" -B "$build" -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \
        -DCMAKE_{C,CXX}_COMPILER_WORKS=ON -DQUATKERN_SEAL=OFF -DQUATKERN_CARGO="$(command -v cargo)" \
        -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" "$@" >"$log" 2>&1
}
told() {
    tr -s ' \n' ' ' <"$log" | grep -F -- "$1" >/dev/null || { cat "$log" && echo "expected: $1" && exit 1; }
}
# Rust's library for most of these targets is not installed, which ends the run once one is chosen.
chooses() {
    configure "${@:2}" || told "rustup target add $1"
    told "quatkern is built for $1 "
}
refuses() {
    if configure "${@:2}"; then echo "accepted: $*" && exit 1; fi
    told "$1"
}
for_target() { echo -DCMAKE_SYSTEM_NAME="$1" -DCMAKE_{C,CXX}_COMPILER_TARGET="$2"; }
read -ra apple < <(for_target Darwin x86_64-apple-macos)
mkdir "$game/MacOSX.sdk"
apple+=(-DCMAKE_INSTALL_NAME_TOOL=/bin/false -DCMAKE_OSX_SYSROOT="$game/MacOSX.sdk")

echo "== the target follows the compiler"
chooses x86_64-unknown-linux-gnu
chooses i686-unknown-linux-gnu -DCMAKE_CXX_FLAGS=-m32
while read -r system compiler rust; do
    read -ra options < <(for_target "$system" "$compiler")
    chooses "$rust" "${options[@]}"
done <<TARGETS
Linux aarch64-linux-gnu aarch64-unknown-linux-gnu
Linux armv7-linux-gnueabihf armv7-unknown-linux-gnueabihf
Linux aarch64-linux-android aarch64-linux-android
Windows x86_64-w64-mingw32 x86_64-pc-windows-gnu
Windows aarch64-w64-mingw32 aarch64-pc-windows-gnullvm
TARGETS
CARGO_BUILD_TARGET=x86_64-unknown-linux-musl chooses x86_64-unknown-linux-musl
CARGO_BUILD_TARGET=aarch64-unknown-linux-gnu refuses "compiled for x86_64-unknown-linux-gnu"
refuses "one architecture at a time" "${apple[@]}" "-DCMAKE_OSX_ARCHITECTURES=arm64;x86_64"
refuses "Set QUATKERN_RUST_TARGET" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER_TARGET=powerpc64-linux-gnu

echo "== a 32-bit archive is sealed"
cc -m32 -c -x c - -o "$game/32.o" <<<'int qk_one(void) { return 1; }'
ar rc "$game/32.a" "$game/32.o"
cmake -DINPUT="$game/32.a" -DOUTPUT="$game/sealed.a" -P cmake/seal.cmake

echo "== macOS, with the checkout outside the workspace's members"
chooses aarch64-apple-darwin "${apple[@]}" -DCMAKE_OSX_ARCHITECTURES=arm64 -DCMAKE_OSX_DEPLOYMENT_TARGET=12.3
CARGO_BUILD_TARGET=wasm32-unknown-unknown cmake --build "$build" --target quatkern_build
archive=$build/third_party/quatkern/lib/libquatkern.a
llvm-ar p "$archive" "$(llvm-ar t "$archive" | grep '^quatkern-' | sed -n 1p)" >"$game/member.o"
llvm-objdump --macho --private-headers "$game/member.o" >"$log"
told " ARM64 " && told " minos 12.3 "
grep -qa _qk_slerp "$archive"

echo "== a shared library for Arm, linked by the same clang"
cmake -S . -B "$game/shared" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=clang \
    -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu -DQUATKERN_BUILD_SHARED=ON -DQUATKERN_ANIMATION=OFF \
    -DQUATKERN_CARGO="$(command -v cargo)" -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" >"$log"
cmake --build "$game/shared" >"$log"
clang --target=aarch64-linux-gnu -Iinclude tests/linking/one_kernel.c "$game"/shared/lib/libquatkern.so.* \
    -Wl,-rpath,"$game/shared/lib" -o "$game/shared/one_kernel"
clang --target=aarch64-linux-gnu -Iinclude tests/linking/one_kernel.c "$game/shared/lib/libquatkern.a" \
    -lm -o "$game/shared/sealed"
for program in one_kernel sealed; do qemu-aarch64 -L /usr/aarch64-linux-gnu "$game/shared/$program"; done

echo "== a change to Cargo.toml reconfigures"
echo "# changed" >>"$vendored/Cargo.toml"
cmake --build "$build" --target cmake_check_build_system >/dev/null
grep -q "^# changed" "$build/third_party/quatkern/package/Cargo.toml"

echo "== as a path dependency of that workspace"
printf '[dependencies]\nquatkern = { path = "../third_party/quatkern" }\n' >>"$game/tool/Cargo.toml"
cp Cargo.lock "$game"
cargo tree --quiet --manifest-path "$game/tool/Cargo.toml" --depth 1 | grep quatkern

# The first argument lists the features that must link. The others are CMake's options.
links_only() {
    cmake -S tests/linking/features -B "$game/features" -DSOURCE="$PWD" -DQUATKERN_SEAL=OFF \
        -DQUATKERN_CARGO="$(command -v cargo)" -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" \
        "${@:2}" >"$log"
    cmake --build "$game/features" >"$log"
    "$game/features/kernels"
    for feature in ANIMATION COOK LEARNED; do
        if [[ $1 == *$feature* ]]; then
            cmake --build "$game/features" --target "calls_$feature" >"$log"
            "$game/features/calls_$feature"
        elif cmake --build "$game/features" --target "calls_$feature" >"$log" 2>&1; then
            echo "a call of $feature links without it" && exit 1
        else
            told "_needs_QUATKERN_$feature"
        fi
    done
}
echo "== a call that was left out fails to link, and names its option"
links_only "" -DQUATKERN_ANIMATION=OFF -DQUATKERN_AVX512=OFF -DQUATKERN_DOUBLES=OFF
links_only "ANIMATION LEARNED" -DQUATKERN_ANIMATION=ON -DQUATKERN_COOK=OFF -DQUATKERN_FIT=OFF
