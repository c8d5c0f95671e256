# The component `rock`, which the rockspec installs into the rock's own folder.
#
# LuaRocks copies links, and each copy of the agent would be a profiler of its own. So there is one
# file, in which every Lua looks for the modules perilune.NAME.
set(in_rock COMPONENT rock EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:perilune_agent_library> DESTINATION lib RENAME perilune.so ${in_rock})
install(TARGETS perilune-report DESTINATION bin ${in_rock})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICES.md
  ${PROJECT_SOURCE_DIR}/README.md DESTINATION doc ${in_rock})
