# Libraries that more than one folder uses, and those that a build can do without.

find_package(PkgConfig QUIET)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
# It has only headers, and no package file of either kind.
find_path(PERILUNE_PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

# A user's build goes on without the feature, but no release is made from it.
function(perilune_leave_out feature library)
  message(WARNING "${library} was not found, so this build leaves out ${feature}.")
  set(perilune_left_out ${perilune_left_out} "${library}" PARENT_SCOPE)
endfunction()
set(perilune_left_out)

if(PERILUNE_PORTABLE)
  # Only the header: its package would also link TLS and compression, which the server doesn't use.
  find_path(PERILUNE_HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE ${PERILUNE_HTTPLIB_INCLUDE_DIR})
else()
  find_package(httplib QUIET)
endif()
if(NOT TARGET httplib::httplib AND PKG_CONFIG_FOUND)
  pkg_check_modules(httplib QUIET IMPORTED_TARGET GLOBAL cpp-httplib)
  if(TARGET PkgConfig::httplib)
    # Its header calls this library, which the package file counts as private.
    if(crypto IN_LIST httplib_STATIC_LIBRARIES)
      target_link_libraries(PkgConfig::httplib INTERFACE crypto)
    endif()
    add_library(httplib::httplib ALIAS PkgConfig::httplib)
  endif()
endif()
if(NOT TARGET httplib::httplib)
  perilune_leave_out("the live server, perilune-report --serve" cpp-httplib)
endif()

find_file(PERILUNE_DYGRAPHS dygraph.min.js PATH_SUFFIXES
  share/javascript/dygraphs share/nodejs/dygraphs/dist lib/node_modules/dygraphs/dist
  DOC "dygraph.min.js, which the HTML report embeds")
if(NOT PERILUNE_DYGRAPHS)
  perilune_leave_out("the HTML report's plots" "dygraphs (PERILUNE_DYGRAPHS)")
endif()

if(PERILUNE_BUILD_VM)
  # Merely linking mimalloc would replace the malloc that a sanitizer watches.
  if(NOT PERILUNE_SYSTEM_ALLOCATOR)
    find_package(mimalloc QUIET)
    if(NOT TARGET mimalloc)
      perilune_leave_out("the perilune command's faster malloc" mimalloc)
    endif()
  endif()

  # The system's Lua headers define the ABI. Its library is never linked.
  include(${CMAKE_CURRENT_LIST_DIR}/LuaHeaders.cmake)
  if(NOT PERILUNE_LUA_INCLUDE_DIR)
    message(FATAL_ERROR "${perilune_lua_headers_fault} To build without the VM, set \
PERILUNE_BUILD_VM=OFF.")
  endif()
  add_library(perilune_lua_headers INTERFACE)
  target_include_directories(perilune_lua_headers SYSTEM INTERFACE ${PERILUNE_LUA_INCLUDE_DIR})
endif()

if(PERILUNE_BUILD_TESTS)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
