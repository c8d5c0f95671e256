perilune_optimise_when_sanitized()
perilune_add_subfolders()

perilune_library(perilune_runtime perilune_numerals Boost::headers)
# The collector, the heap and the tables inline into each other.
set_target_properties(perilune_runtime PROPERTIES UNITY_BUILD ON)
