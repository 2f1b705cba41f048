# A project of its own, which finds an installed quatkern. See docs/c-and-cpp.md.
cmake_minimum_required(VERSION 3.21)
project(quatkern_interop CXX)

find_package(quatkern REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(glm REQUIRED)

# The same source serves either order that GLM may store quaternions in.
foreach(program eigen_glm eigen_glm_real_first)
  add_executable(${program} eigen_glm.cpp)
  target_compile_features(${program} PRIVATE cxx_std_17)
  target_link_libraries(${program} PRIVATE quatkern::quatkern Eigen3::Eigen glm::glm)
endforeach()
target_compile_definitions(eigen_glm_real_first PRIVATE GLM_FORCE_QUAT_DATA_WXYZ)
