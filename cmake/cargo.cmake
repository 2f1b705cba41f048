# Adds the target quatkern_build, which runs Cargo and leaves the libraries in staging_dir.
# Sets archive_name, shared_name, import_name and native_libraries for the platform.

find_program(QUATKERN_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
  NO_CMAKE_FIND_ROOT_PATH)
if(NOT QUATKERN_CARGO)
  message(FATAL_ERROR "quatkern is built by Cargo: install Rust, or set QUATKERN_CARGO")
endif()
get_filename_component(cargo_dir "${QUATKERN_CARGO}" DIRECTORY)
find_program(QUATKERN_RUSTC rustc HINTS "${cargo_dir}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(target_flags "")
set(linker_flags "")
if(QUATKERN_RUST_TARGET)
  set(target_flags --target "${QUATKERN_RUST_TARGET}")
endif()
if(CMAKE_CROSSCOMPILING)
  if(NOT QUATKERN_RUST_TARGET)
    message(FATAL_ERROR "To cross-compile, set QUATKERN_RUST_TARGET, as in aarch64-unknown-linux-gnu")
  elseif(QUATKERN_BUILD_SHARED AND NOT MSVC)
    list(APPEND linker_flags "-Clinker=${CMAKE_C_COMPILER}")
  endif()
endif()

# Which system libraries Rust's own needs depends on the platform and the compiler, so ask it.
file(WRITE "${PROJECT_BINARY_DIR}/probe/probe.rs" "")
execute_process(
  COMMAND "${QUATKERN_RUSTC}" ${target_flags} --crate-type staticlib --print native-static-libs
          --color never --out-dir "${PROJECT_BINARY_DIR}/probe" "${PROJECT_BINARY_DIR}/probe/probe.rs"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  RESULT_VARIABLE failed ERROR_VARIABLE report)
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/probe")
if(failed OR NOT report MATCHES "native-static-libs:([^\r\n]*)")
  message(FATAL_ERROR "${QUATKERN_RUSTC} cannot build a static library:\n${report}")
endif()
string(REGEX MATCHALL "(-framework )?[^ ]+" native_libraries "${CMAKE_MATCH_1}")
# The C runtime is the program's choice: static or shared, debug or release.
list(FILTER native_libraries EXCLUDE REGEX "^-l(c|gcc_s|System)$|msvcrt|libcmt")

set(staging_dir "${PROJECT_BINARY_DIR}/lib")
set(built_dir "${QUATKERN_CARGO_TARGET_DIR}/${QUATKERN_RUST_TARGET}/release")
set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}quatkern${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(staged "${staging_dir}/${archive_name}")

if(QUATKERN_SEAL)
  # Sealing needs GNU ld, whichever linker the program uses.
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-prog-name=ld.bfd
    OUTPUT_VARIABLE gnu_ld OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_program(QUATKERN_GNU_LD NAMES "${gnu_ld}" ld.bfd NO_CMAKE_FIND_ROOT_PATH)
  if(NOT QUATKERN_GNU_LD OR NOT CMAKE_OBJCOPY OR NOT CMAKE_READELF)
    message(FATAL_ERROR "Sealing the archive needs GNU binutils: install them, or set QUATKERN_SEAL=OFF")
  endif()
  set(stage COMMAND "${CMAKE_COMMAND}" "-DINPUT=${built_dir}/${archive_name}" "-DOUTPUT=${staged}"
    "-DLD=${QUATKERN_GNU_LD}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DREADELF=${CMAKE_READELF}"
    "-DAR=${CMAKE_AR}" -P "${CMAKE_CURRENT_LIST_DIR}/seal.cmake")
else()
  set(stage COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built_dir}/${archive_name}" "${staged}")
endif()

set(crate_types rlib,staticlib)
if(QUATKERN_BUILD_SHARED)
  string(APPEND crate_types ,cdylib)
  if(WIN32)
    set(built_name quatkern.dll)
    set(shared_name quatkern.dll)
    if(MINGW)
      set(import_name libquatkern.dll.a)
    else()
      set(import_name quatkern.dll.lib)
    endif()
    list(APPEND staged "${staging_dir}/${import_name}")
    list(APPEND stage COMMAND "${CMAKE_COMMAND}" -E copy_if_different
      "${built_dir}/${import_name}" "${staging_dir}")
  elseif(APPLE)
    set(built_name libquatkern.dylib)
    set(shared_name libquatkern.${PROJECT_VERSION_MAJOR}.dylib)
    set(soname "@rpath/${shared_name}")
    list(APPEND linker_flags "-Clink-arg=-Wl,-install_name,${soname}")
  else()
    set(built_name libquatkern.so)
    set(shared_name libquatkern.so.${PROJECT_VERSION_MAJOR})
    set(soname "${shared_name}")
    list(APPEND linker_flags "-Clink-arg=-Wl,-soname,${soname}")
  endif()
  list(APPEND staged "${staging_dir}/${shared_name}")
  list(APPEND stage COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${built_dir}/${built_name}" "${staging_dir}/${shared_name}")
endif()

set(feature_flags "")
if(NOT QUATKERN_FIT)
  set(feature_flags --no-default-features --features capi)
endif()

# Always the release profile: unoptimised SIMD is too slow even for a debug build of a game.
# Cargo knows what is out of date, so it runs every time.
add_custom_target(quatkern_build ALL
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${staging_dir}"
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${QUATKERN_RUSTC}"
          "${QUATKERN_CARGO}" rustc --lib --release --locked --crate-type ${crate_types}
          --target-dir "${QUATKERN_CARGO_TARGET_DIR}" ${target_flags} ${feature_flags}
          -- ${linker_flags}
  ${stage}
  BYPRODUCTS ${staged}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
