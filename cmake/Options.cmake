# Variants of the build. Each switch becomes a compile definition of the same name.

option(PERILUNE_SYSTEM_ALLOCATOR "Make one malloc call for each object, and leave out mimalloc" OFF)
option(PERILUNE_STRESS
  "Collect and move stacks at every chance when the environment has PERILUNE_STRESS=1" OFF)
option(PERILUNE_TRAMPOLINE "Dispatch instructions without relying on tail calls" OFF)
option(PERILUNE_NO_PROBES "Leave out the profiler's probes, as a baseline for benchmarks" OFF)
option(PERILUNE_FUZZ "Instrument for libFuzzer, under the address sanitizer" OFF)
option(PERILUNE_PORTABLE "Need nothing but the C library at run time; see scripts/release" OFF)
set(PERILUNE_SANITIZE "" CACHE STRING "address (with undefined behaviour) or thread")

if(PERILUNE_FUZZ)
  set(PERILUNE_SANITIZE address)
  add_compile_options(-fsanitize=fuzzer-no-link -O1)
endif()

if(PERILUNE_SANITIZE)
  if(PERILUNE_SANITIZE STREQUAL "address")
    set(perilune_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer-exceptions.txt)
    set(PERILUNE_STRESS ON)
  elseif(PERILUNE_SANITIZE STREQUAL "thread")
    set(perilune_sanitizer_flags -fsanitize=thread)
  else()
    message(FATAL_ERROR "PERILUNE_SANITIZE is '${PERILUNE_SANITIZE}': use address or thread")
  endif()
  add_compile_definitions(PERILUNE_SANITIZED)
  set(PERILUNE_SYSTEM_ALLOCATOR ON)
  set(PERILUNE_TRAMPOLINE ON)
  # Assertions stay on. Optimising instrumented code more than doubles the time to compile it, which
  # only pays for code that runs long: see perilune_optimise_when_sanitized.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
  add_compile_options(${perilune_sanitizer_flags} -fno-omit-frame-pointer)
  add_link_options(${perilune_sanitizer_flags})
  # A host written in C needs the sanitizer's C++ runtime too, for the library.
  add_link_options($<$<LINK_LANG_AND_ID:C,Clang>:--driver-mode=g++>)
endif()

if(PERILUNE_PORTABLE)
  set(ZLIB_USE_STATIC_LIBS ON)
  add_compile_options(-ffunction-sections -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)
endif()

foreach(switch IN ITEMS SYSTEM_ALLOCATOR STRESS NO_PROBES PORTABLE)
  if(PERILUNE_${switch})
    add_compile_definitions(PERILUNE_${switch})
  endif()
endforeach()

# Without the optimiser, g++ makes no tail calls.
add_compile_definitions("$<$<OR:$<BOOL:${PERILUNE_TRAMPOLINE}>,\
$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>>:PERILUNE_TRAMPOLINE>")

# For the calling folder and those below it.
macro(perilune_optimise_when_sanitized)
  if(PERILUNE_SANITIZE STREQUAL "address")
    add_compile_options(-O1)
  endif()
endmacro()
