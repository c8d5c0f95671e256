# C modules like any other: they link no Lua library, so every interpreter can load them.
foreach(name IN ITEMS c_api machine states)
  add_library(bench_${name} MODULE ${name}.cpp)
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bench_${name} PRIVATE perilune_lua_headers)
  set_target_properties(bench_${name} PROPERTIES PREFIX "")
endforeach()
# Its thread outlives the state.
target_link_options(bench_machine PRIVATE -Wl,-z,nodelete)

add_executable(bench_idle_states idle_states.cpp)
target_include_directories(bench_idle_states PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_idle_states PRIVATE perilune::vm)
