perilune_optimise_when_sanitized()
perilune_library(perilune_stdlib perilune_auxlib ${CMAKE_DL_LIBS})
perilune_add_folders(perilune_stdlib pattern)
