# An engine's project in miniature. VIA chooses how it gets quatkern.
cmake_minimum_required(VERSION 3.21)
project(engine C CXX)

if(VIA STREQUAL "add_subdirectory")
  add_subdirectory("${SOURCE}" quatkern)
elseif(VIA STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(quatkern SOURCE_DIR "${SOURCE}")
  FetchContent_MakeAvailable(quatkern)
else()
  find_package(quatkern 2.0 REQUIRED COMPONENTS shared fit)
endif()

add_executable(one_kernel one_kernel.c)
target_link_libraries(one_kernel PRIVATE quatkern::quatkern)

add_executable(one_kernel_shared one_kernel.c)
target_link_libraries(one_kernel_shared PRIVATE quatkern::shared)

# An engine's plug-in, which needs the archive to be position-independent.
add_library(plugin SHARED one_kernel.c)
target_link_libraries(plugin PRIVATE quatkern::quatkern)
