# Turns Cargo's archive into one that holds a single object and exports only qk_*, so that its
# copy of Rust's standard library cannot clash with another's. For ELF targets:
#
#   cmake -DINPUT=target/release/libquatkern.a -DOUTPUT=sealed/libquatkern.a -P cmake/seal.cmake
#
# LD, OBJCOPY, READELF and AR choose tools other than the host's.
cmake_minimum_required(VERSION 3.21)

if(NOT EXISTS "${INPUT}" OR NOT OUTPUT)
  message(FATAL_ERROR "Set INPUT to Cargo's archive and OUTPUT to the archive to write")
endif()
foreach(tool LD OBJCOPY READELF AR)
  if(NOT ${tool})
    string(TOLOWER ${tool} ${tool})
  endif()
endforeach()

# An output that is up to date is left untouched, so that programs are not linked again.
set(stamp "${OUTPUT}.sha256")
file(SHA256 "${INPUT}" input_hash)
file(SHA256 "${CMAKE_CURRENT_LIST_FILE}" script_hash)
if(EXISTS "${OUTPUT}" AND EXISTS "${stamp}")
  file(SHA256 "${OUTPUT}" output_hash)
  file(READ "${stamp}" stamped)
  if(stamped STREQUAL "${input_hash} ${script_hash} ${output_hash}")
    return()
  endif()
endif()

# This uses readelf, because nm hands objects with embedded bitcode to any LLVM plug-in it finds.
execute_process(COMMAND "${READELF}" --file-header --syms --wide "${INPUT}"
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9] qk_[a-z0-9_]+\n" roots "${symbols}")
if(NOT roots)
  message(FATAL_ERROR "${INPUT} defines no qk_* symbol")
endif()
list(TRANSFORM roots REPLACE "^. (.*)\n" "--undefined=\\1")

# With -m32, the linker is still the one for x86-64.
set(emulation "")
if(symbols MATCHES "Intel 80386")
  set(emulation -m elf_i386)
endif()

get_filename_component(folder "${OUTPUT}" ABSOLUTE)
get_filename_component(folder "${folder}" DIRECTORY)
set(object "${folder}/quatkern.o")
file(MAKE_DIRECTORY "${folder}")
file(REMOVE "${OUTPUT}")

# Section groups are dissolved, or the final link would swap ours for another Rust library's.
execute_process(
  COMMAND "${LD}" ${emulation} -r --gc-sections --force-group-allocation ${roots}
          "${INPUT}" -o "${object}"
  COMMAND_ERROR_IS_FATAL ANY)
# Unneeded symbols must go: ld leaves the weak imports of discarded code behind as strong ones,
# which breaks another Rust library's use of them. Rust's function names stay, for profilers.
execute_process(
  COMMAND "${OBJCOPY}" --wildcard --keep-global-symbol=qk_* --strip-debug
          --strip-unneeded --keep-symbol=_ZN* --keep-symbol=_R*
          --remove-section=.llvmbc --remove-section=.llvmcmd "${object}"
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${AR}" rcsD "${OUTPUT}" "${object}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${object}")

file(SHA256 "${OUTPUT}" output_hash)
file(WRITE "${stamp}" "${input_hash} ${script_hash} ${output_hash}")
