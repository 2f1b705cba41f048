# An engine's project that builds quatkern with some features off. Each program but `kernels` calls
# one feature, and must link only if that feature is on.
cmake_minimum_required(VERSION 3.21)
project(engine C CXX)
add_subdirectory("${SOURCE}" quatkern)
link_libraries(quatkern::quatkern)
set(CMAKE_CXX_STANDARD 17)

add_executable(kernels kernels_only.cpp whole_header.cpp)
foreach(feature ANIMATION COOK LEARNED)
  add_executable(calls_${feature} EXCLUDE_FROM_ALL one_feature.cpp)
  target_compile_definitions(calls_${feature} PRIVATE CALL_${feature})
endforeach()
