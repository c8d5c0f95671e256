perilune_library(perilune_profiler_model
  absl::flat_hash_map absl::hash absl::status absl::statusor absl::str_format absl::strings)
