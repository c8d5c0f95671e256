# Perilune as its users get it. A sanitized build is not one to package.
if(PERILUNE_SANITIZE)
  return()
endif()

add_test(NAME packaging.deb COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/deb.sh ${PROJECT_BINARY_DIR})
add_test(NAME packaging.fetch_content COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch_content.sh)
# It compiles the library again, so it should start first.
set_tests_properties(packaging.fetch_content PROPERTIES COST 1000 TIMEOUT 1500)
add_test(NAME packaging.configure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure.sh)
set_tests_properties(packaging.configure PROPERTIES COST 900)
