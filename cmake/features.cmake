# Turns the QUATKERN_* options into two lists:
#   features      the Cargo features to build, which are also the package's components
#   definitions   a QK_NO_* macro for each feature whose calls are missing, so that the header can
#                 make the linker name the option that a call needs; and QK_FREESTANDING

set(features "")
set(definitions "")
foreach(feature avx512 doubles animation cook learned fit)
  string(TOUPPER ${feature} upper)
  if(QUATKERN_${upper})
    list(APPEND features ${feature})
  elseif(feature MATCHES "animation|cook|learned")
    list(APPEND definitions QK_NO_${upper})
  endif()
endforeach()

if(QUATKERN_FREESTANDING)
  list(APPEND definitions QK_FREESTANDING)
  if(QUATKERN_BUILD_SHARED)
    message(FATAL_ERROR "QUATKERN_FREESTANDING makes only an archive, which the engine links with its "
      "own qk_allocate. Turn QUATKERN_BUILD_SHARED off.")
  endif()
endif()
