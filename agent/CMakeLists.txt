# The agent, with its own copy of introspection/ compiled against portable/lua.h.
file(GLOB sources CONFIGURE_DEPENDS *.cpp hooks/*.cpp names/*.cpp)
file(GLOB shared_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/introspection/*.cpp)
add_library(perilune_agent_library SHARED ${sources} ${shared_sources})
add_dependencies(perilune_agent_library perilune_layers)
perilune_precompile_when_sanitized(perilune_agent_library)
target_include_directories(perilune_agent_library PRIVATE portable)
target_link_libraries(perilune_agent_library PRIVATE perilune_profiler_session)
# A Lua unloads its modules when it closes, while its allocator and the profiler's threads are still
# in use.
target_link_options(perilune_agent_library PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed)
set_target_properties(perilune_agent_library PROPERTIES
  OUTPUT_NAME perilune-agent SOVERSION 0 EXPORT_NAME agent_library)

# For a host that vendors its Lua.
add_library(perilune_agent INTERFACE)
add_library(perilune::agent ALIAS perilune_agent)
target_link_libraries(perilune_agent INTERFACE perilune_agent_library)
target_include_directories(perilune_agent INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_sources(perilune_agent INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/vendored/perilune_agent.c>)
set_target_properties(perilune_agent PROPERTIES EXPORT_NAME agent)

# The same library is each of these C modules, for every Lua: LUA_CPATH=build/lib/?.so finds them.
set(PERILUNE_AGENT_FILE libperilune-agent.so.0 PARENT_SCOPE)
set(PERILUNE_AGENT_FILE libperilune-agent.so.0)
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/perilune)
file(MAKE_DIRECTORY ${folder})
foreach(module IN ITEMS agent profiler capture)
  file(CREATE_LINK ../${PERILUNE_AGENT_FILE} ${folder}/${module}.so SYMBOLIC)
endforeach()

# What perilune-run puts in LD_PRELOAD. It reaches processes that have no sanitizer's runtime.
file(GLOB sources CONFIGURE_DEPENDS preload/*.cpp)
add_library(perilune_preload MODULE ${sources})
add_dependencies(perilune_preload perilune_agent_library)
target_include_directories(perilune_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(perilune_preload PRIVATE PERILUNE_AGENT_FILE="${PERILUNE_AGENT_FILE}")
target_compile_options(perilune_preload PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(perilune_preload PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,nodelete)
set_target_properties(perilune_preload PROPERTIES
  OUTPUT_NAME preload PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})
