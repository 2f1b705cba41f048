# Install rules. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/quatkern")
configure_package_config_file(cmake/quatkernConfig.cmake.in quatkernConfig.cmake
  INSTALL_DESTINATION "${package_dir}" NO_SET_AND_CHECK_MACRO
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(quatkernConfigVersion.cmake COMPATIBILITY SameMajorVersion)

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN native_libraries " " native_flags)
list(TRANSFORM definitions PREPEND " -D" OUTPUT_VARIABLE definition_flags)
list(JOIN definition_flags "" definition_flags)
configure_file(cmake/quatkern.pc.in quatkern.pc @ONLY)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${staging_dir}/${archive_name}" TYPE LIB)
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/quatkern")
install(FILES "${PROJECT_BINARY_DIR}/quatkern.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES
  "${PROJECT_BINARY_DIR}/quatkernConfig.cmake"
  "${PROJECT_BINARY_DIR}/quatkernConfigVersion.cmake"
  "${PROJECT_BINARY_DIR}/quatkernTargets.cmake"
  DESTINATION "${package_dir}")

if(QUATKERN_BUILD_SHARED AND WIN32)
  install(PROGRAMS "${staging_dir}/${shared_name}" TYPE BIN)
  install(FILES "${staging_dir}/${import_name}" TYPE LIB)
elseif(QUATKERN_BUILD_SHARED)
  file(CREATE_LINK "${shared_name}" "${PROJECT_BINARY_DIR}/${built_name}" SYMBOLIC)
  install(PROGRAMS "${staging_dir}/${shared_name}" "${PROJECT_BINARY_DIR}/${built_name}" TYPE LIB)
endif()

# The target `package`, which cmake/tarball.cmake builds.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "quatkern-${PROJECT_VERSION}-${rust_target}")
  if(QUATKERN_FREESTANDING)
    string(APPEND CPACK_PACKAGE_FILE_NAME -freestanding)
  endif()
  include(CPack)
endif()
