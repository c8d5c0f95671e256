perilune_library(perilune_introspection
  perilune_runtime perilune_lua_headers perilune::profiler ${CMAKE_DL_LIBS})
set_target_properties(perilune_introspection PROPERTIES UNITY_BUILD ON)
