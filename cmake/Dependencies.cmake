# Libraries that more than one folder uses.

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Boost REQUIRED)
find_package(ZLIB REQUIRED)

if(PERILUNE_SYSTEM_ALLOCATOR)
  # Merely linking mimalloc would replace the malloc that a sanitizer watches.
  add_library(mimalloc INTERFACE IMPORTED)
else()
  find_package(mimalloc REQUIRED)
endif()

# The system's Lua headers define the ABI. Its library is never linked.
find_path(PERILUNE_LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 REQUIRED)
add_library(perilune_lua_headers INTERFACE)
target_include_directories(perilune_lua_headers SYSTEM INTERFACE ${PERILUNE_LUA_INCLUDE_DIR})

if(PERILUNE_BUILD_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
