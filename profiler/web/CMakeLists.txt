file(GLOB_RECURSE modules CONFIGURE_DEPENDS modules/*.js)
file(GLOB styles CONFIGURE_DEPENDS styles/*.css)
if(PERILUNE_DYGRAPHS)
  set(plot_library ${PERILUNE_DYGRAPHS})
endif()
set(generated ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated} -DPLOT_LIBRARY=${plot_library}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake page.cpp.in page.html picture.js ${modules} ${styles} ${plot_library}
  COMMENT "Embedding the HTML report")
add_custom_target(perilune_page_source DEPENDS ${generated})
add_dependencies(perilune_generated_sources perilune_page_source)

add_library(perilune_profiler_web STATIC ${generated})
add_dependencies(perilune_profiler_web perilune_page_source)
target_include_directories(perilune_profiler_web PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
