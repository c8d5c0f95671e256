include(GNUInstallDirs)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perilune-run ${sources})
target_link_libraries(perilune-run PRIVATE perilune_profiler_session perilune_version)
perilune_link_statically(perilune-run)
file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(perilune-run PRIVATE
  PERILUNE_INSTALLED_LIBRARIES="${installed_libraries}")
add_dependencies(perilune-run perilune_preload perilune_agent_library)

# A folder on LD_LIBRARY_PATH, in which our VM has the names of Lua 5.4's library.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/perilune/vm)
file(MAKE_DIRECTORY ${folder})
foreach(name IN ITEMS liblua5.4.so.0 liblua-5.4.so liblua.so.5.4)
  file(CREATE_LINK ../../libperilune.so.0 ${folder}/${name} SYMBOLIC)
endforeach()
