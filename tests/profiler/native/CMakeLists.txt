add_subdirectory(fixtures)
set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)

perilune_test(profiler_native_test perilune_profiler_native)
target_compile_definitions(profiler_native_test PRIVATE NATIVE_FIXTURES="${fixtures}")
add_dependencies(profiler_native_test native_host)

set(scenes descriptors loader stacks signals unloading replacing stripped long_call fork threads)
# A sanitizer has its own ideas of memory and signal stacks, and its locks don't survive a fork.
if(NOT PERILUNE_SANITIZE)
  list(APPEND scenes many_states signal_stack forks_beside_thread go)
endif()
set(tools_of_stripped strip nm)
set(tools_of_go go)
foreach(scene IN LISTS scenes)
  perilune_test_needing(native.${scene} TOOLS ${tools_of_${scene}}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scenes.sh ${scene} $<TARGET_FILE:perilune>
      $<TARGET_FILE:perilune_vm> ${fixtures} ${PERILUNE_LUA_INCLUDE_DIR})
  set_tests_properties(native.${scene} PROPERTIES TIMEOUT 120)
endforeach()
