perilune_optimise_when_sanitized()
perilune_add_subfolders()

perilune_library(perilune_runtime perilune_numerals Boost::headers)
