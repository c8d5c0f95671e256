# perilune_link_statically(PROGRAM) takes abseil and the C++ runtime from their archives, where the
# system has those. Abseil is some thirty shared libraries, and loading them takes several times as
# long as all the rest of starting up. Its archives are not position-independent, so libperilune.so
# can't do the same.

# Adds `target`'s archive, and those of all that it links, to the list `archives`.
function(perilune_collect_archives target)
  if(NOT TARGET ${target} OR target IN_LIST visited)
    return()
  endif()
  list(APPEND visited ${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    list(APPEND archives $<TARGET_FILE:${target}>)
  elseif(type STREQUAL "SHARED_LIBRARY" AND target MATCHES "^absl::(.*)")
    find_library(archive libabsl_${CMAKE_MATCH_1}.a NO_CACHE)
    if(archive)
      list(APPEND archives ${archive})
    endif()
    unset(archive)
  endif()
  get_target_property(dependencies ${target} INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM dependencies REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  foreach(dependency IN LISTS dependencies)
    perilune_collect_archives(${dependency})
  endforeach()
  return(PROPAGATE archives visited)
endfunction()

function(perilune_link_statically program)
  # A sanitizer needs the shared runtime, and some systems package the archive apart.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(PERILUNE_SANITIZE OR NOT IS_ABSOLUTE "${runtime}")
    return()
  endif()
  get_target_property(libraries ${program} LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    perilune_collect_archives(${library})
  endforeach()
  # The group comes first and leaves nothing undefined, so --as-needed drops the shared abseil.
  set_property(TARGET ${program} PROPERTY LINK_LIBRARIES
    -Wl,--start-group ${archives} -Wl,--end-group -Wl,--as-needed ${libraries})
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
endfunction()
