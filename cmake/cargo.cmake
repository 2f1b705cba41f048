# Adds the target quatkern_build, which runs Cargo and leaves the libraries in staging_dir.
# Sets archive_name, shared_name, import_name and native_libraries for the platform.

find_program(QUATKERN_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
  NO_CMAKE_FIND_ROOT_PATH)
if(NOT QUATKERN_CARGO)
  message(FATAL_ERROR "quatkern is built by Cargo: install Rust, or set QUATKERN_CARGO")
endif()
get_filename_component(cargo_dir "${QUATKERN_CARGO}" DIRECTORY)
find_program(QUATKERN_RUSTC rustc HINTS "${cargo_dir}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/manifest.cmake")

# Keeps the checkout's path out of the library, so that it names its files as a plain build does.
set(rustc_flags "--remap-path-prefix=${PROJECT_SOURCE_DIR}=")

# One clang serves every target, so it has to be told which, and where that one's tools and libraries are.
set(target_flags "")
foreach(setting TARGET EXTERNAL_TOOLCHAIN)
  if(CMAKE_C_COMPILER_${setting} AND CMAKE_C_COMPILE_OPTIONS_${setting})
    list(APPEND target_flags "${CMAKE_C_COMPILE_OPTIONS_${setting}}${CMAKE_C_COMPILER_${setting}}")
  endif()
endforeach()
if(CMAKE_SYSROOT)
  list(APPEND target_flags "--sysroot=${CMAKE_SYSROOT}")
endif()
if(CMAKE_CROSSCOMPILING AND QUATKERN_BUILD_SHARED AND NOT MSVC)
  separate_arguments(link_flags NATIVE_COMMAND "${CMAKE_SHARED_LINKER_FLAGS}")
  list(PREPEND link_flags ${target_flags})
  list(TRANSFORM link_flags PREPEND -Clink-arg=)
  list(APPEND rustc_flags "-Clinker=${CMAKE_C_COMPILER}" ${link_flags})
endif()

# The system libraries that Rust's standard library needs vary by platform and version, so ask rustc.
set(probe "")
set(probe_flags "")
set(freestanding_environment "")
if(QUATKERN_FREESTANDING)
  set(probe "#![no_std]\n#[panic_handler]\nfn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n")
  set(probe_flags --edition=2024 -Cpanic=abort)
  # Rust's own `alloc` was compiled to unwind. The link-time pass takes that code out of it.
  set(freestanding_environment "RUSTFLAGS=$ENV{RUSTFLAGS} --cfg quatkern_freestanding"
    CARGO_PROFILE_RELEASE_PANIC=abort CARGO_PROFILE_RELEASE_LTO=thin)
endif()
file(WRITE "${PROJECT_BINARY_DIR}/probe/probe.rs" "${probe}")
execute_process(
  COMMAND "${QUATKERN_RUSTC}" --target "${rust_target}" --crate-type staticlib
          --print native-static-libs --color never ${probe_flags}
          --out-dir "${PROJECT_BINARY_DIR}/probe" "${PROJECT_BINARY_DIR}/probe/probe.rs"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  RESULT_VARIABLE failed ERROR_VARIABLE report)
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/probe")
if(failed OR NOT report MATCHES "native-static-libs:([^\r\n]*)")
  message(FATAL_ERROR "${QUATKERN_RUSTC} cannot build a static library for ${rust_target}. "
    "Try `rustup target add ${rust_target}`, or set QUATKERN_RUST_TARGET.\n${report}")
endif()
string(REGEX MATCHALL "(-framework )?[^ ]+" native_libraries "${CMAKE_MATCH_1}")
# The C runtime is the program's choice: static or shared, debug or release.
list(FILTER native_libraries EXCLUDE REGEX "^-l(c|gcc_s|System)$|msvcrt|libcmt")

set(staging_dir "${PROJECT_BINARY_DIR}/lib")
set(built_dir "${QUATKERN_CARGO_TARGET_DIR}/${rust_target}/release")
set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}quatkern${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(staged "${staging_dir}/${archive_name}")
if(rust_target MATCHES "-msvc$")
  set(built_archive "${built_dir}/quatkern.lib")
else()
  set(built_archive "${built_dir}/libquatkern.a")
endif()

if(QUATKERN_SEAL)
  # Sealing needs GNU ld, whichever linker the program uses.
  execute_process(COMMAND "${CMAKE_C_COMPILER}" ${target_flags} -print-prog-name=ld.bfd
    OUTPUT_VARIABLE gnu_ld OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_program(QUATKERN_GNU_LD NAMES "${gnu_ld}" ld.bfd NO_CMAKE_FIND_ROOT_PATH)
  if(NOT QUATKERN_GNU_LD OR NOT CMAKE_OBJCOPY OR NOT CMAKE_READELF)
    message(FATAL_ERROR "Sealing the archive needs GNU binutils: install them, or set QUATKERN_SEAL=OFF")
  endif()
  set(stage COMMAND "${CMAKE_COMMAND}" "-DINPUT=${built_archive}" "-DOUTPUT=${staged}"
    "-DLD=${QUATKERN_GNU_LD}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DREADELF=${CMAKE_READELF}"
    "-DAR=${CMAKE_AR}" -P "${CMAKE_CURRENT_LIST_DIR}/seal.cmake")
else()
  set(stage COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built_archive}" "${staged}")
endif()

set(crate_types rlib,staticlib)
if(QUATKERN_FREESTANDING)
  set(crate_types staticlib)
endif()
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
    list(APPEND rustc_flags "-Clink-arg=-Wl,-install_name,${soname}")
  else()
    set(built_name libquatkern.so)
    set(shared_name libquatkern.so.${PROJECT_VERSION_MAJOR})
    set(soname "${shared_name}")
    list(APPEND rustc_flags "-Clink-arg=-Wl,-soname,${soname}")
  endif()
  list(APPEND staged "${staging_dir}/${shared_name}")
  list(APPEND stage COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${built_dir}/${built_name}" "${staging_dir}/${shared_name}")
endif()

string(JOIN "," cargo_features capi ${features})

# Always the release profile: unoptimised SIMD is too slow even for a debug build of a game.
# Cargo knows what is out of date, so it runs every time.
add_custom_target(quatkern_build ALL
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${staging_dir}"
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${QUATKERN_RUSTC}" ${deployment_target}
          ${freestanding_environment}
          "${QUATKERN_CARGO}" rustc --lib --release --locked --crate-type ${crate_types}
          --manifest-path "${manifest}" --target-dir "${QUATKERN_CARGO_TARGET_DIR}"
          --target "${rust_target}" --no-default-features --features ${cargo_features}
          -- ${rustc_flags}
  ${stage}
  BYPRODUCTS ${staged}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
