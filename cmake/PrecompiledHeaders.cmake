# Unoptimised code spends half of its time in the compiler on the same library headers.

set(perilune_common_headers <algorithm> <atomic> <chrono> <cmath> <deque> <filesystem> <functional>
  <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
  <absl/strings/str_format.h>)

# A target that only precompiles those, and any more that are given.
function(perilune_header_target name)
  set(source ${PROJECT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_precompile_headers(${name} PRIVATE ${perilune_common_headers} ${ARGN})
  target_link_libraries(${name} PRIVATE absl::base Threads::Threads)
  target_compile_options(${name} PRIVATE -O0)
  # Or clang refuses the result after any package upgrade that rewrites a system header.
  target_compile_options(${name} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endfunction()

perilune_header_target(perilune_library_headers)
if(PERILUNE_BUILD_TESTS)
  perilune_header_target(perilune_test_headers <gtest/gtest.h> <gmock/gmock.h>)
  target_link_libraries(perilune_test_headers PRIVATE GTest::gmock)
endif()

# For a library. Its flags fit only where it is not optimised.
function(perilune_precompile_when_sanitized library)
  get_target_property(options ${library} COMPILE_OPTIONS)
  if(PERILUNE_SANITIZE AND NOT -O1 IN_LIST options)
    target_precompile_headers(${library} REUSE_FROM perilune_library_headers)
  endif()
endfunction()
