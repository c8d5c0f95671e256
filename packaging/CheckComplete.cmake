# Run by `cpack`, which then refuses to package a build that lacks a feature or a licence.

foreach(library IN LISTS CPACK_PERILUNE_LEFT_OUT)
  message(FATAL_ERROR "This build was made without ${library}, which a package must have.")
endforeach()
foreach(notice IN LISTS CPACK_PERILUNE_NOTICES)
  if(NOT EXISTS ${notice})
    message(FATAL_ERROR "The licence notice ${notice} is missing.")
  endif()
endforeach()
