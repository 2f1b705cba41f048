#!/usr/bin/env bash
# The archive for MSVC, built by CMake, linked with MinGW's runtime and lld, and run under Wine.
set -euo pipefail
source .ci/env.sh
use_oldest_rust windows/cargo
use_no_optimiser
target=x86_64-pc-windows-msvc work=$WORK/windows/programs shims=tests/linking/windows
cc=x86_64-w64-mingw32-gcc-posix cxx=x86_64-w64-mingw32-g++-posix
strict=(-Wall -Wextra -pedantic -Werror -Iinclude)
rm -rf "$work"
mkdir -p "$work"

export WINEPREFIX=$WORK/windows/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
unset DISPLAY
trap 'wineserver --kill || true' EXIT

echo "== the archive"
cmake --log-level=WARNING -S . -B "$work/cmake" -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_C_COMPILER=clang -DCMAKE_C_COMPILER_TARGET=$target -DCMAKE_RC_COMPILER=llvm-rc \
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \
    -DQUATKERN_CARGO="$(command -v cargo)" -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR"
cmake --build "$work/cmake"
archive=$work/cmake/lib/quatkern.lib

$cc -c $shims/runtime.c -o "$work/runtime.o"
$cc -shared $shims/bcryptprimitives.c -ladvapi32 -o "$work/bcryptprimitives.dll"
llvm-dlltool -m i386:x86-64 -d $shims/vcruntime140.def -l "$work/vcruntime140.lib"
# MinGW's gcc always starts GNU ld, which takes minutes over this archive. Clang can start lld.
link() {
    clang++ --target=x86_64-w64-mingw32 -fuse-ld=lld -static -L"$(dirname "$($cc -print-libgcc-file-name)")" \
        "$@" "$work/runtime.o" "$work/vcruntime140.lib" -pthread -lntdll -luserenv -lws2_32 -ldbghelp \
        -o "$work/program.exe"
}

echo "== after windows.h"
$cc -std=c99 "${strict[@]}" -include windows.h -fsyntax-only tests/linking/one_kernel.c
$cxx -std=c++17 "${strict[@]}" -fsyntax-only tests/linking/beside_macros.cpp

for source in c_examples/*.c c_examples/*.cpp tests/linking/header.cpp; do
    echo "== $source"
    if [[ $source == *.c ]]; then compile=("$cc" -std=c99); else compile=("$cxx" -std=c++17); fi
    "${compile[@]}" "${strict[@]}" -c "$source" -o "$work/program.o"
    link "$work/program.o" "$archive"
    wine "$work/program.exe"
done

echo "== the hashes"
build_hashes "$CARGO_TARGET_DIR/$target/release" "$work/hashes.lib" --target $target --crate-type staticlib
$cc -c $shims/hashes.c -o "$work/program.o"
link "$work/program.o" "$work/hashes.lib"
wine "$work/program.exe" | tr -d '\r' >"$WORK/hashes/windows"
