# Everything that reads a Profile is tested by one program, which keeps the build short.
perilune_test(report_test perilune_profiler_export)
file(GLOB others CONFIGURE_DEPENDS ../analysis/*.cpp ../capture/*.cpp ../export/*.cpp)
target_sources(report_test PRIVATE ${others})
target_compile_definitions(report_test PRIVATE
  FIXTURES="${PROJECT_SOURCE_DIR}/tests/profiler/capture/")
