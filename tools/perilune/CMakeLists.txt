file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune ${sources})
target_link_libraries(perilune PRIVATE perilune_vm_contents perilune_profiler_core perilune_version
  perilune_lua_headers ${CMAKE_DL_LIBS})
if(TARGET mimalloc)
  # It replaces `malloc` for the whole process.
  target_link_libraries(perilune PRIVATE mimalloc)
endif()
perilune_link_statically(perilune)
