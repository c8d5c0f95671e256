# Makes the build fail if a file includes one from a layer above its own. CheckLayers.cmake has the
# layers.

set(patterns)
foreach(folder IN ITEMS agent include introspection profiler runtime tools vm)
  list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.h ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
endforeach()
file(GLOB_RECURSE layered_sources CONFIGURE_DEPENDS ${patterns})

set(layers_stamp ${PROJECT_BINARY_DIR}/layers.checked)
add_custom_command(OUTPUT ${layers_stamp}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
    -P ${CMAKE_CURRENT_LIST_DIR}/CheckLayers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch ${layers_stamp}
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/CheckLayers.cmake ${layered_sources}
  COMMENT "Checking that includes point down the layers")
add_custom_target(perilune_layers DEPENDS ${layers_stamp})
