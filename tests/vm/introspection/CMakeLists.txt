if(NOT TARGET perilune_vm)
  return()
endif()

# It looks inside the VM, so it has its own copy in place of the shared library.
perilune_test(introspection_test perilune_vm_contents perilune_introspection)

add_test(NAME introspection.scripts COMMAND ${PROJECT_SOURCE_DIR}/tests/lua/run
  $<TARGET_FILE:perilune> ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
