perilune_optimise_when_sanitized()
perilune_library(perilune_compiler perilune_numerals absl::flat_hash_map absl::statusor absl::strings)
# The phases call each other's small functions once for every token, node and instruction.
set_target_properties(perilune_compiler PROPERTIES UNITY_BUILD ON)
