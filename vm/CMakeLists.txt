perilune_add_subfolders()

# The parts that define exported functions. Nothing here refers to most of those, so the archives
# are linked whole.
set(exporting_parts perilune_capi perilune_auxlib perilune_stdlib perilune_probes
  perilune_introspection)

# The whole VM and its exports, for the library and for the `perilune` command. The command has its
# own copy, which starts faster and calls the C API without indirection.
add_library(perilune_vm_contents INTERFACE)
foreach(part IN LISTS exporting_parts)
  target_link_options(perilune_vm_contents INTERFACE
    "LINKER:--push-state,--whole-archive,$<TARGET_FILE:${part}>,--pop-state")
endforeach()
target_link_libraries(perilune_vm_contents INTERFACE ${exporting_parts})
# A sanitized program must also export its `malloc`, or the C library would keep its own.
set(is_sanitized_program
  $<AND:$<BOOL:${PERILUNE_SANITIZE}>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>)
target_link_options(perilune_vm_contents INTERFACE
  $<$<NOT:${is_sanitized_program}>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/abi/exports.map>
  LINKER:--export-dynamic LINKER:--as-needed)

add_library(perilune_vm SHARED abi/preload_check.cpp)
add_library(perilune::vm ALIAS perilune_vm)
target_link_libraries(perilune_vm PRIVATE perilune_vm_contents absl::strings ${CMAKE_DL_LIBS})
target_include_directories(perilune_vm PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(perilune_vm SYSTEM PUBLIC $<BUILD_INTERFACE:${PERILUNE_LUA_INCLUDE_DIR}>)
# The profiler's threads can't be unloaded. The library's calls of its own functions
# stay within it, even in a process that also has stock Lua.
target_link_options(perilune_vm PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(perilune_vm PROPERTIES OUTPUT_NAME perilune SOVERSION 0)
