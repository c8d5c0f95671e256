# A C module like any other: it links no Lua library, so every interpreter can load it.
add_library(bench_c_api MODULE c_api.cpp)
target_include_directories(bench_c_api PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_c_api PRIVATE perilune_lua_headers)
set_target_properties(bench_c_api PROPERTIES PREFIX "")
