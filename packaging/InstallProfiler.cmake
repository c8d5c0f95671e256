# Installs perilune::profiler: its archives, and only the headers that embedding it needs.

set(pending perilune_profiler)
set(archives)
while(pending)
  list(POP_FRONT pending target)
  if(target MATCHES "^perilune_" AND NOT target IN_LIST archives)
    list(APPEND archives ${target})
    string(REPLACE perilune_ "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    get_target_property(dependencies ${target} INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM dependencies REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
    list(APPEND pending ${dependencies})
  endif()
endwhile()

set(include_root ${CMAKE_INSTALL_INCLUDEDIR}/perilune/embedding)
install(TARGETS ${archives} EXPORT profiler-targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/perilune INCLUDES DESTINATION ${include_root})
install(EXPORT profiler-targets NAMESPACE perilune:: DESTINATION ${package_folder})

# These are the interface. The headers that they include come along, so keep those few.
set(pending profiler/core/profiler.h profiler/core/flags.h profiler/export/output.h
  profiler/capture/input.h profiler/capture/recording_reader.h profiler/metrics/metrics.h
  profiler/native/native_stacks.h profiler/recorder/recorder.h)
set(headers)
while(pending)
  list(POP_FRONT pending header)
  if(NOT header IN_LIST headers)
    list(APPEND headers ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${PROJECT_SOURCE_DIR}/${header} DESTINATION ${include_root}/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
    file(STRINGS ${PROJECT_SOURCE_DIR}/${header} includes REGEX "^#include \"profiler/")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
    list(APPEND pending ${includes})
  endif()
endwhile()
