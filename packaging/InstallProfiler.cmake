# Installs perilune::profiler: its archives, and only the headers that embedding it needs.

set(pending perilune_profiler)
set(archives)
while(pending)
  list(POP_FRONT pending target)
  if(target MATCHES "^perilune_" AND NOT target IN_LIST archives)
    list(APPEND archives ${target})
    string(REPLACE perilune_ "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    get_property(dependencies TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM dependencies REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
    list(APPEND pending ${dependencies})
  endif()
endwhile()

set(include_root ${CMAKE_INSTALL_INCLUDEDIR}/perilune/embedding)
install(TARGETS ${archives} EXPORT profiler-targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/perilune INCLUDES DESTINATION ${include_root})
install(EXPORT profiler-targets NAMESPACE perilune:: DESTINATION ${package_folder})

# Every name in these headers is a promise, so adding one is a decision. They may include only each
# other, which tests/packaging checks by compiling each as installed.
foreach(header IN ITEMS
    analysis/time_range.h
    capture/byte_source.h capture/input.h capture/recording_reader.h
    core/call_counter.h core/clock.h core/companion.h core/config.h core/event.h core/flags.h
    core/histogram.h core/ids.h core/mode.h core/processor.h core/profile.h core/profiler.h
    core/runtime.h core/stack_walk.h
    export/output.h metrics/metrics.h native/native_stacks.h recorder/recorder.h
    report/report_options.h)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/profiler/${header}
    DESTINATION ${include_root}/profiler/${folder})
endforeach()
