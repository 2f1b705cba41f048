# Builds the library with Cargo and offers it as quatkern::quatkern. See docs/c-and-cpp.md.
cmake_minimum_required(VERSION 3.21)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(quatkern VERSION ${version} LANGUAGES C
  DESCRIPTION "Batched SIMD quaternion kernels for animation")

include(CMakeDependentOption)
include(GNUInstallDirs)

option(QUATKERN_AVX512 "Include the back end of sixteen lanes, on x86-64" ON)
option(QUATKERN_DOUBLES "Include outputs of doubles, which are computed as doubles" ON)
option(QUATKERN_ANIMATION "Include poses, skeletons, clips, skinning, IK and crowds" ON)
cmake_dependent_option(QUATKERN_COOK "Include cooking clips" ON QUATKERN_ANIMATION OFF)
cmake_dependent_option(QUATKERN_LEARNED "Include blend spaces, eigenpostures and expressive IK" ON
  QUATKERN_ANIMATION OFF)
cmake_dependent_option(QUATKERN_FIT "Include fitting models to motion" ON QUATKERN_LEARNED OFF)
option(QUATKERN_FREESTANDING "Leave out Rust's standard library, and take memory from qk_allocate" OFF)
option(QUATKERN_BUILD_SHARED "Also build the shared library, quatkern::shared" OFF)
option(QUATKERN_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(QUATKERN_SEAL "Hide every symbol of the archive but qk_*" ON
  "CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)
set(QUATKERN_RUST_TARGET "" CACHE STRING "Rust's name for the target; empty to follow the compiler")
set(QUATKERN_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

include(cmake/features.cmake)
include(cmake/cargo.cmake)

# The build tree and the installed package describe their targets with the same code.
configure_file(cmake/quatkernTargets.cmake.in quatkernTargets.cmake @ONLY)
set(_quatkern_include_dir "${PROJECT_SOURCE_DIR}/include")
set(_quatkern_lib_dir "${staging_dir}")
set(_quatkern_bin_dir "${staging_dir}")
set(_quatkern_scope GLOBAL)
include("${PROJECT_BINARY_DIR}/quatkernTargets.cmake")
add_dependencies(quatkern::quatkern quatkern_build)
if(QUATKERN_BUILD_SHARED)
  add_dependencies(quatkern::shared quatkern_build)
endif()

if(QUATKERN_INSTALL)
  include(cmake/install.cmake)
endif()
