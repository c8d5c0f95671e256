# Perilune as its users get it. A sanitized build is not one to package.
if(PERILUNE_SANITIZE)
  return()
endif()

add_test(NAME packaging.deb COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/deb.sh ${PROJECT_BINARY_DIR})
add_test(NAME packaging.fetch_content COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch_content.sh)
add_test(NAME packaging.configure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure.sh)
# Without the cache of objects they compile everything again, so they should start first.
set_tests_properties(packaging.fetch_content packaging.configure PROPERTIES COST 1000 TIMEOUT 1800)
