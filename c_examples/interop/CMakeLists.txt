# A project of its own, which finds an installed quatkern. See docs/c-and-cpp.md.
cmake_minimum_required(VERSION 3.21)
project(quatkern_interop CXX)

find_package(quatkern REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(glm REQUIRED)

add_executable(eigen_glm eigen_glm.cpp)
target_compile_features(eigen_glm PRIVATE cxx_std_17)
target_link_libraries(eigen_glm PRIVATE quatkern::quatkern Eigen3::Eigen glm::glm)
