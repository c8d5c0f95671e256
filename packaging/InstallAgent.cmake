# Installs the agent, for its three ways in.

# For perilune-run, which finds this beside the libraries.
install(TARGETS perilune_preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/perilune)

# For `require`. LuaJIT looks in the folders of 5.1.
set(links ${CMAKE_CURRENT_BINARY_DIR}/modules)
file(MAKE_DIRECTORY ${links})
foreach(module IN ITEMS agent profiler capture)
  file(CREATE_LINK ../../../${PERILUNE_AGENT_FILE} ${links}/${module}.so SYMBOLIC)
endforeach()
foreach(version IN ITEMS 5.1 5.2 5.3 5.4 5.5)
  install(DIRECTORY ${links}/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/lua/${version}/perilune)
  install(FILES ${PROJECT_SOURCE_DIR}/lua/perilune/profiler.lua
    DESTINATION ${CMAKE_INSTALL_DATADIR}/lua/${version}/perilune)
endforeach()

# For perilune::agent.
set(source_folder ${CMAKE_INSTALL_DATADIR}/perilune)
install(FILES ${PROJECT_SOURCE_DIR}/agent/vendored/perilune_agent.c DESTINATION ${source_folder})
target_sources(perilune_agent INTERFACE $<INSTALL_INTERFACE:${source_folder}/perilune_agent.c>)
install(TARGETS perilune_agent perilune_agent_library EXPORT agent-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT agent-targets NAMESPACE perilune:: DESTINATION ${package_folder})
