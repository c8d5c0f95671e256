perilune_optimise_when_sanitized()
perilune_library(perilune_stdlib perilune_auxlib ${CMAKE_DL_LIBS})
file(GLOB pattern_sources CONFIGURE_DEPENDS pattern/*.cpp)
target_sources(perilune_stdlib PRIVATE ${pattern_sources})
