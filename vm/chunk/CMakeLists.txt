perilune_library(perilune_chunk perilune_numerals absl::statusor ZLIB::ZLIB)
set_target_properties(perilune_chunk PROPERTIES UNITY_BUILD ON)
