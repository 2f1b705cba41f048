# Sets rust_target, and deployment_target to the environment that tells rustc the oldest system.

# The target is found by compiling target.c, because that obeys everything that chooses one: the
# toolchain file, flags such as -m32, the generator's platform and CMAKE_OSX_ARCHITECTURES. A part of
# the name that target.c does not recognise is "other".
function(quatkern_compiler_target result)
  list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
  if(APPLE AND architectures GREATER 1)
    message(FATAL_ERROR "quatkern builds one architecture at a time, and CMAKE_OSX_ARCHITECTURES "
      "is ${CMAKE_OSX_ARCHITECTURES}. Install it once for each, join the archives with lipo, and "
      "use find_package.")
  endif()

  # A C++ project may have set its flags for that language alone.
  set(folder "${PROJECT_BINARY_DIR}/target-probe")
  set(source "${folder}/target.c")
  if(CMAKE_CXX_COMPILER_LOADED)
    set(source "${folder}/target.cpp")
  endif()
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/target.c" "${source}" COPYONLY)
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^(-m32|-m64|-mx32|--target=.*)$")
  if(NOT MSVC)
    # With link-time optimisation, the text would be hidden in bitcode.
    list(APPEND options -fno-lto)
  endif()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(quatkern_probe_compiled "${folder}/build" "${source}"
    COMPILE_DEFINITIONS ${options} COPY_FILE "${folder}/archive")

  set(${result} other PARENT_SCOPE)
  if(quatkern_probe_compiled)
    file(STRINGS "${folder}/archive" found REGEX "rust target <")
    if(found MATCHES "rust target <([a-z0-9_-]+)>")
      set(target "${CMAKE_MATCH_1}")
      # llvm-mingw links LLVM's unwinder, and lacks the libgcc that Rust's -gnu targets need.
      if(target MATCHES "-windows-gnu$" AND "unwind" IN_LIST CMAKE_C_IMPLICIT_LINK_LIBRARIES)
        string(APPEND target llvm)
      endif()
      set(${result} "${target}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Whether Rust's `target` matches the compiler's, ignoring the vendor, C library and CPU version.
function(quatkern_suits result target compiler)
  foreach(name target compiler)
    string(REGEX REPLACE "^i586-" "i686-" ${name} "${${name}}")
    string(REGEX REPLACE "^(arm|thumbv7neon)-" "armv7-" ${name} "${${name}}")
    string(REGEX REPLACE "-[^-]+-linux-(gnu|musl)" "-linux-" ${name} "${${name}}")
    string(REGEX REPLACE "-gnullvm$" "-gnu" ${name} "${${name}}")
  endforeach()
  string(COMPARE EQUAL "${target}" "${compiler}" equal)
  set(${result} ${equal} PARENT_SCOPE)
endfunction()

function(quatkern_choose_target result)
  quatkern_compiler_target(compiler)
  set(requested "$ENV{CARGO_BUILD_TARGET}")
  execute_process(COMMAND "${QUATKERN_RUSTC}" --print host-tuple
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    OUTPUT_VARIABLE host OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

  if(requested)
    quatkern_suits(suits "${requested}" "${compiler}")
    if(NOT suits AND NOT compiler MATCHES other)
      message(FATAL_ERROR "CARGO_BUILD_TARGET is ${requested}, but this project is compiled for "
        "${compiler}. Unset it, or set QUATKERN_RUST_TARGET.")
    endif()
    set(${result} "${requested}" PARENT_SCOPE)
  elseif(compiler MATCHES other)
    if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
      message(FATAL_ERROR "quatkern does not know Rust's name for this compiler's target. Set "
        "QUATKERN_RUST_TARGET to one that `rustc --print target-list` gives.")
    endif()
    set(${result} "${host}" PARENT_SCOPE)
  else()
    # A distribution's Rust may have a name of its own for the host, and no other target.
    quatkern_suits(suits "${host}" "${compiler}")
    if(suits AND NOT (compiler MATCHES "-musl" AND host MATCHES "-gnu"))
      set(${result} "${host}" PARENT_SCOPE)
    else()
      set(${result} "${compiler}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(rust_target "${QUATKERN_RUST_TARGET}")
if(NOT rust_target)
  quatkern_choose_target(rust_target)
endif()
message(STATUS "quatkern is built for ${rust_target}")

set(deployment_target "")
if(CMAKE_OSX_DEPLOYMENT_TARGET AND rust_target MATCHES "-apple-([a-z]+)")
  string(TOUPPER "${CMAKE_MATCH_1}" system)
  string(REGEX REPLACE "^DARWIN$" MACOSX system "${system}")
  string(REGEX REPLACE "^IOS$" IPHONEOS system "${system}")
  set(deployment_target "${system}_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()
