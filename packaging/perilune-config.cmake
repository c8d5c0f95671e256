# find_package(perilune) gives perilune::vm, which needs Lua 5.4's headers; perilune::profiler,
# which needs abseil and zlib; and perilune::agent, for a host with a Lua of its own. A target is left
# out if what it needs is missing; name it under COMPONENTS (vm, profiler, agent) to make that an error.

include(${CMAKE_CURRENT_LIST_DIR}/agent-targets.cmake)
set(perilune_agent_FOUND TRUE)
if(NOT CMAKE_C_COMPILER_LOADED)
  get_target_property(perilune_agent_source perilune::agent INTERFACE_SOURCES)
  set_source_files_properties(${perilune_agent_source} PROPERTIES LANGUAGE CXX)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/LuaHeaders.cmake)
if(PERILUNE_LUA_INCLUDE_DIR AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/vm-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/vm-targets.cmake)
  set_property(TARGET perilune::vm APPEND PROPERTY
    INTERFACE_INCLUDE_DIRECTORIES ${PERILUNE_LUA_INCLUDE_DIR})
  set(perilune_vm_FOUND TRUE)
endif()

if(CMAKE_CXX_COMPILER_LOADED AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/profiler-targets.cmake)
  find_package(Threads QUIET)
  find_package(absl QUIET)
  find_package(ZLIB QUIET)
  if(Threads_FOUND AND absl_FOUND AND ZLIB_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/profiler-targets.cmake)
    # A program may link any one part, and expect the profiler itself with it.
    set_property(TARGET perilune::profiler_analysis APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES perilune::profiler_core)
    set(perilune_profiler_FOUND TRUE)
  endif()
endif()

foreach(perilune_component IN LISTS perilune_FIND_COMPONENTS)
  if(perilune_FIND_REQUIRED_${perilune_component} AND NOT perilune_${perilune_component}_FOUND)
    set(perilune_FOUND FALSE)
    set(perilune_NOT_FOUND_MESSAGE "The component '${perilune_component}' is unavailable. \
'vm' needs Lua 5.4's headers. 'profiler' needs C++, abseil and zlib, and is not in the portable \
archive. ${perilune_lua_headers_fault}")
  endif()
endforeach()
