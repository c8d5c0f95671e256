# libunwind and libdw are loaded when a profile asks for them, so only their headers are needed.
find_path(PERILUNE_UNWIND_INCLUDE_DIR libunwind.h REQUIRED)
find_path(PERILUNE_DW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
perilune_library(perilune_profiler_native perilune_profiler_core ${CMAKE_DL_LIBS})
target_include_directories(perilune_profiler_native SYSTEM PRIVATE
  ${PERILUNE_UNWIND_INCLUDE_DIR} ${PERILUNE_DW_INCLUDE_DIR})
set_target_properties(perilune_profiler_native PROPERTIES UNITY_BUILD ON)
