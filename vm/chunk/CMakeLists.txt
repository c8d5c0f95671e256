perilune_library(perilune_chunk perilune_numerals absl::statusor ZLIB::ZLIB)
