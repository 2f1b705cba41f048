# Turns the QUATKERN_* options into two lists:
#   features      the Cargo features to build, which are also the package's components
#   definitions   a QK_NO_* macro for each feature whose calls are missing, so that the header can
#                 make the linker name the option that a call needs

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
