perilune_library(perilune_profiler_core
  $<BUILD_INTERFACE:Boost::headers>
  absl::flat_hash_map absl::hash absl::status absl::statusor absl::strings Threads::Threads)
set_target_properties(perilune_profiler_core PROPERTIES UNITY_BUILD ON)
