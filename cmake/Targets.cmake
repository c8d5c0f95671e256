# A folder is a target: these functions take every source file of the calling folder.

# Targets that generate sources add themselves to this one, so that linting needs no full build.
add_custom_target(perilune_generated_sources)

# Adds every folder below the calling one that has a CMakeLists.txt.
function(perilune_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# perilune_library(NAME DEPENDENCY...): a static library of this folder's sources.
function(perilune_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${name} PUBLIC ${ARGN})
  add_dependencies(${name} perilune_layers)
  perilune_precompile_when_sanitized(${name})
endfunction()

# perilune_add_folders(NAME FOLDER...): gives a library the sources of folders below its own.
function(perilune_add_folders name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${name} PRIVATE ${sources})
endfunction()

# perilune_test(NAME DEPENDENCY...): a GoogleTest program of this folder's sources.
function(perilune_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  # Test code spends its time in the compiler, not in running. The precompiled headers are
  # only used if these flags are theirs.
  target_compile_options(${name} PRIVATE -O0 -fPIC)
  target_precompile_headers(${name} REUSE_FROM perilune_test_headers)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# perilune_test_threads(NAME [TARGET...]): has a test also run under ThreadSanitizer, which then
# builds its targets. By default it is the program of its own name.
add_custom_target(perilune_thread_tests)
function(perilune_test_threads name)
  set(targets ${ARGN})
  if(NOT targets)
    set(targets ${name})
  endif()
  set_tests_properties(${name} PROPERTIES LABELS threads)
  # By default the sanitizer refuses to start a thread in a forked child.
  set_property(TEST ${name} APPEND PROPERTY
    ENVIRONMENT_MODIFICATION TSAN_OPTIONS=set:die_after_fork=0:halt_on_error=1)
  add_dependencies(perilune_thread_tests ${targets})
endfunction()

# perilune_thread_test(NAME PROGRAM ARGUMENT...): a test that also runs under ThreadSanitizer.
function(perilune_thread_test name program)
  add_test(NAME ${name} COMMAND ${program} ${ARGN})
  perilune_test_threads(${name} ${program})
endfunction()

# perilune_test_needing(NAME TOOLS TOOL... COMMAND WORD...): a test that uses outside programs. It is
# skipped where one is missing, and fails there under CI=true.
function(perilune_test_needing name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "TOOLS;COMMAND")
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/needs ${test_TOOLS} -- ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
