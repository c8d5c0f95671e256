perilune_library(perilune_profiler_core
  absl::flat_hash_map absl::status absl::statusor absl::strings Threads::Threads)
