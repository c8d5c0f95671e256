# cmake -DROOT=FOLDER -P CheckLayers.cmake: fails for each include under FOLDER that points up the
# layers.
cmake_minimum_required(VERSION 3.25)

# From the bottom up. A file belongs to the longest folder here that holds it. It may include those
# of its own folder and of earlier lines, but not of a folder beside its own on one line.
set(layers
  "profiler/core"
  "profiler/system"
  "profiler/engine/store profiler/analysis profiler/heap profiler/web"
  "profiler/engine profiler/capture profiler/report"
  "profiler/metrics profiler/native profiler/export"
  "profiler/recorder profiler/live"
  "profiler/session"
  "include lua"
  "introspection runtime"
  "vm/abi agent"
  "vm/chunk"
  "vm/compiler"
  "vm/interpreter"
  "vm/capi"
  "vm/auxlib"
  "vm/stdlib"
  "vm/probes"
  "tools")
# The two collectors know nothing of each other: no file of the first may include the second.
set(strangers "^agent/.* (runtime|vm)/" "^vm/.* agent/")

# What only Linux has stays in profiler/system, so that a port to another system is one folder.
set(linux_headers "^(linux/.*|sys/(auxv|epoll|eventfd|inotify|prctl|ptrace|syscall)|elf|link|malloc)\\.h$")

set(fragile_headers "^absl/(container/.*hash|strings/str_format)")
set(wrappers profiler/core/hash_table.h profiler/core/formatted.h)

set(level 0)
foreach(line IN LISTS layers)
  math(EXPR level "${level} + 1")
  string(REPLACE " " ";" folders ${line})
  foreach(folder IN LISTS folders)
    set(level_of_${folder} ${level})
  endforeach()
endforeach()

# Sets `layer` to the folder that `path` belongs to, or to nothing.
function(find_layer path)
  if(path MATCHES "(^|/)(lua|lauxlib|lualib|luaconf|luajit)\\.h(pp)?$" AND NOT EXISTS ${ROOT}/${path})
    set(path lua)
  elseif(path MATCHES "^perilune/")
    set(path include)
  endif()
  while(path MATCHES "^[^/]" AND NOT DEFINED level_of_${path})
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(layer "${path}" PARENT_SCOPE)
endfunction()

set(patterns)
foreach(folder IN ITEMS agent include introspection profiler runtime tools vm)
  list(APPEND patterns ${ROOT}/${folder}/*.h ${ROOT}/${folder}/*.cpp)
endforeach()
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${patterns})

foreach(source IN LISTS sources)
  find_layer(${source})
  set(own ${layer})
  if(NOT own)
    message(SEND_ERROR "${source} is in no layer; add its folder to cmake/CheckLayers.cmake")
    continue()
  endif()
  file(STRINGS ${ROOT}/${source} includes REGEX "^[ \t]*#[ \t]*include[ \t]*[\"<]")
  list(TRANSFORM includes REPLACE "^[^\"<]*.([^\">]*).*" "\\1")
  foreach(included IN LISTS includes)
    find_layer(${included})
    set(fault)
    if(included MATCHES "^\\.|^(tests|bench|examples)/")
      set(fault "which is not a path from the root to a layer")
    elseif(layer AND NOT layer STREQUAL own AND level_of_${layer} GREATER_EQUAL level_of_${own})
      set(fault "but the layer ${layer} is not below ${own}")
    elseif(included MATCHES ${linux_headers} AND NOT own STREQUAL "profiler/system")
      set(fault "but what is particular to Linux belongs in profiler/system")
    elseif(included MATCHES ${fragile_headers} AND NOT source IN_LIST wrappers)
      set(fault "which crashes if memory runs out; use one of ${wrappers}")
    endif()
    foreach(pattern IN LISTS strangers)
      if("${source} ${included}" MATCHES ${pattern})
        set(fault "but neither collector may include the other")
      endif()
    endforeach()
    if(fault)
      message(SEND_ERROR "${source} includes ${included}, ${fault}")
    endif()
  endforeach()
endforeach()
