# Makes a tarball of the archive, the headers and the CMake and pkg-config files, for a team that has no
# Rust. It is written to the current folder. The options after -- go to the build:
#
#   cmake -P cmake/tarball.cmake -- -DQUATKERN_FREESTANDING=ON --toolchain console.cmake
cmake_minimum_required(VERSION 3.21)

set(options "")
set(is_option FALSE)
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
  if(is_option)
    string(REPLACE ";" "\\;" option "${CMAKE_ARGV${index}}")
    list(APPEND options "${option}")
  elseif(CMAKE_ARGV${index} STREQUAL "--")
    set(is_option TRUE)
  endif()
endforeach()

# A new tree each time keeps the options of one tarball out of the next. Cargo's folder is kept.
get_filename_component(source "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(work "${source}/target/tarball")
file(REMOVE_RECURSE "${work}/build")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${work}/build" -DCMAKE_INSTALL_LIBDIR=lib
          "-DQUATKERN_CARGO_TARGET_DIR=${work}/cargo" "-DCPACK_PACKAGE_DIRECTORY=${work}/build" ${options}
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${work}/build" --target package --config Release
  COMMAND_ERROR_IS_FATAL ANY)
file(GLOB tarball "${work}/build/quatkern-*.tar.gz")
file(COPY "${tarball}" DESTINATION "${CMAKE_CURRENT_BINARY_DIR}")
get_filename_component(name "${tarball}" NAME)
message(STATUS "Wrote ${name}")
