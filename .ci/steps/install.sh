#!/usr/bin/env bash
# The CMake build and its install, used in every way that docs/c-and-cpp.md describes.
set -euo pipefail
source .ci/env.sh
root=$PWD work=$WORK/install prefix=$WORK/install/moved
archive=$prefix/lib/libquatkern.a
export CARGO_TARGET_DIR=$WORK/install-cargo
built=$CARGO_TARGET_DIR/$(rustc --print host-tuple)/release
strict=(-Wall -Wextra -pedantic -Werror)
valgrind="valgrind --quiet --error-exitcode=1 --leak-check=full --suppressions=$root/.ci/valgrind.supp"
rm -rf "$work"
mkdir -p "$work"

# Every project shares Cargo's folder, so the library is compiled once.
configure() {
    cmake --log-level=WARNING --no-warn-unused-cli -S "$1" -B "$work/$2" "${@:3}" \
        -DQUATKERN_BUILD_SHARED=ON -DQUATKERN_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" \
        -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build "$work/$2" >/dev/null
}

echo "== install, then move the tree"
configure . library -DCMAKE_INSTALL_LIBDIR=lib
touch "$work/compiled"
cmake --install "$work/library" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$prefix"
if grep -rlF "$root" "$prefix/lib/cmake" "$prefix/lib/pkgconfig"; then exit 1; fi

echo "== the archive exports the header's functions and nothing else"
python3 tools/abi.py --archive "$archive"

for via in find_package add_subdirectory FetchContent; do
    echo "== $via"
    configure tests/linking "$via" -DVIA="$via" -DSOURCE="$root"
    "$work/$via/one_kernel"
    "$work/$via/one_kernel_shared"
done
if [[ $built/libquatkern.a -nt $work/compiled ]]; then echo "the library was compiled again" && exit 1; fi

echo "== pkg-config"
read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs quatkern)
cc tests/linking/one_kernel.c "${flags[@]}" -o "$work/dynamic"
LD_LIBRARY_PATH=$prefix/lib "$work/dynamic"
cc -static tests/linking/one_kernel.c "${flags[@]}" -o "$work/static" 2>"$work/static.log"
"$work/static"

echo "== beside another Rust library"
for rustc in rustc "$OLDEST_TOOLCHAIN/bin/rustc"; do
    for lto in off fat; do
        "$rustc" --edition 2024 --crate-type staticlib -C lto=$lto tests/linking/neighbour.rs -o "$work/neighbour.a"
        link=(cc -DNEIGHBOUR -Iinclude tests/linking/one_kernel.c -o "$work/beside")
        "${link[@]}" "$archive" "$work/neighbour.a" -lm && "$work/beside" || exit 1
        "${link[@]}" "$work/neighbour.a" "$archive" -lm && "$work/beside" || exit 1
    done
done

echo "== sizes in bytes"
cc -O2 -s -Iinclude tests/linking/one_kernel.c "$archive" -lm -o "$work/whole_library"
cc -O2 -s -Iinclude tests/linking/one_kernel.c "$archive" -lm -Wl,--gc-sections -o "$work/one_kernel"
"$work/one_kernel"
stat -Lc '%s %n' "$built/libquatkern.a" "$archive" "$prefix/lib/libquatkern.so" \
    "$work/whole_library" "$work/one_kernel"
(($(stat -c %s "$work/one_kernel") * 3 < $(stat -c %s "$work/whole_library")))
shared_library_budget=7600000
(($(stat -Lc %s "$prefix/lib/libquatkern.so") <= shared_library_budget))

echo "== no stray calls in AVX2 code, and calls fit a small stack"
cc -Iinclude tests/linking/one_kernel.c "$archive" -lm -o "$work/with_names"
python3 tools/hot_calls.py "$work/with_names"
CARGO_MANIFEST_DIR=$root rustc --edition 2024 --test -C debug-assertions=off tests/c_abi/main.rs -o "$work/c_abi" \
    --extern quatkern="$built/libquatkern.rlib" -L "$built/deps" -L "$CARGO_TARGET_DIR/release/deps"
"$work/c_abi" stack --nocapture | tee "$work/stack.log"
grep -q " 1 passed" "$work/stack.log"

echo "== the hashes of this build, also on a CPU without AVX2"
build_hashes "$built" "$work/hashes"
"$work/hashes" >"$WORK/hashes/x86"
$OLD_CPU "$work/hashes" >"$WORK/hashes/x86-without-avx2"

for compilers in gcc:g++ clang:clang++; do
    cc=${compilers%:*} cxx=${compilers#*:}
    echo "== $cc: no warnings, and clean under valgrind"
    "$cxx" -std=c++11 "${strict[@]}" -fsyntax-only -x c++ - <<<'#include "include/quatkern.h"'
    "$cc" -std=c99 "${strict[@]}" -Iinclude -include X11/Xlib.h -fsyntax-only tests/linking/one_kernel.c
    "$cxx" -std=c++17 "${strict[@]}" -Iinclude -fsyntax-only tests/linking/beside_macros.cpp
    # Valgrind 3.19 cannot read clang's DWARF 5.
    options="-O1 -gdwarf-4 ${strict[*]}"
    make -s -C c_examples run ARCHIVE="$archive" BUILD="$work/$cc" RUNNER="$valgrind" \
        CC="$cc" CXX="$cxx" CFLAGS="$options" CXXFLAGS="$options"
    "$cxx" -std=c++17 "${strict[@]}" -Wshadow -Wconversion -fno-exceptions -fno-rtti \
        -I"$prefix/include" tests/linking/header.cpp "$archive" -o "$work/$cc/header"
    $valgrind "$work/$cc/header"
    configure c_examples/interop "$cc/interop" -DCMAKE_CXX_COMPILER="$cxx" -DCMAKE_CXX_FLAGS="${strict[*]}"
    $valgrind "$work/$cc/interop/eigen_glm"
    "$work/$cc/interop/eigen_glm_real_first"
done

echo "== gcc's programs on a CPU without AVX2"
make -s -C c_examples run ARCHIVE="$archive" BUILD="$work/gcc" RUNNER="$OLD_CPU"
