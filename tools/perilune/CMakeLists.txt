file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune ${sources})
target_include_directories(perilune PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(perilune PRIVATE PERILUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(perilune PRIVATE
  perilune_vm_contents perilune_profiler_core perilune_lua_headers ${CMAKE_DL_LIBS})
# It replaces `malloc` for the whole process.
target_link_libraries(perilune PRIVATE mimalloc)
set_target_properties(perilune PROPERTIES UNITY_BUILD ON)

if(NOT PERILUNE_SANITIZE)
  include(StaticLinking.cmake)
  perilune_link_statically(perilune)
endif()
