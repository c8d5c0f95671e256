perilune_optimise_when_sanitized()
perilune_library(perilune_compiler perilune_numerals absl::flat_hash_map absl::statusor absl::strings)
