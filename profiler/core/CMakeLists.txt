perilune_library(perilune_profiler_model
  absl::flat_hash_map absl::hash absl::status absl::statusor absl::strings)
set_target_properties(perilune_profiler_model PROPERTIES UNITY_BUILD ON)
