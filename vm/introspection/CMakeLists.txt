perilune_library(perilune_introspection
  perilune_runtime perilune_lua_headers perilune::profiler ${CMAKE_DL_LIBS})
target_include_directories(perilune_introspection PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(perilune_introspection PROPERTIES UNITY_BUILD ON)
